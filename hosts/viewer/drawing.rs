//! The window's frames, and when the next one is due.

use super::panes::Panes;
use crate::{
    capture::capture_next_frame,
    messages::print_message,
    stage::Stage,
    windowing::{self, device_losses::DeviceLosses, redraw_schedule::RedrawSchedule},
};
use anyhow::Result;
use farview::{EffectiveRenderStack, Error, RenderTargetId};
use std::time::{Duration, Instant};

const SHADER_POLL: Duration = Duration::from_millis(300);

pub struct Drawing {
    pub target: RenderTargetId,
    pub redraw_schedule: RedrawSchedule,
    /// When to draw again, after a frame that was not shown.
    pub retry_at: Option<Instant>,
    /// When to ask the window for a frame although no event has.
    pub follow_up_at: Option<Instant>,
    device_losses: DeviceLosses,
}

impl Drawing {
    pub fn new(target: RenderTargetId) -> Self {
        // TAA ends with a complete frame on any device, so that the settled picture is the one that `render` draws.
        let redraw_schedule = RedrawSchedule::new(true);
        Self { target, redraw_schedule, retry_at: None, follow_up_at: None, device_losses: DeviceLosses::default() }
    }

    /// Draws a frame, and returns the active pane's stack. Another is scheduled only if the picture is still changing
    /// or was not presented.
    pub fn draw(&mut self, stage: &mut Stage, panes: &Panes, is_moving: bool) -> Result<EffectiveRenderStack> {
        let presents = stage.session.renderer.statistics().presents;
        let mut frame = self.redraw_schedule.begin();
        if stage.scene.player.is_some() && std::mem::take(&mut stage.options.capture) {
            frame.complete = true;
            capture_next_frame(&mut stage.session);
        }
        self.retry_at = match stage.session.run_frame(frame) {
            Ok(()) => windowing::retry_at(&stage.session.renderer, self.target, presents)?,
            Err(Error::DeviceLost) => {
                self.device_losses.reopen(&mut stage.session.renderer)?;
                print_message("warning: the Vulkan device was lost, and has been opened anew");
                self.redraw_schedule.note_change();
                Some(Instant::now())
            }
            Err(error) => return Err(error.into()),
        };

        let stacks = panes.stacks(stage)?;
        let renderer = &stage.session.renderer;
        // The resize that restores a suspended window wakes the loop.
        if self.retry_at.is_none() && !renderer.target(self.target)?.is_suspended() {
            self.redraw_schedule.end(&stacks, renderer.statistics().pending_assets);
            if is_moving {
                self.redraw_schedule.note_change();
            }
            let poll = || stage.options.watches_shaders().then(|| Instant::now() + SHADER_POLL);
            self.follow_up_at = self.redraw_schedule.next_frame().or_else(poll);
        }
        Ok(stacks[0])
    }
}
