//! The window's frames, and when the next one is due.

use super::panes::Panes;
use crate::{
    capture::capture_next_frame,
    messages::tell,
    stage::Stage,
    windowing::{self, losses::Losses, settling::Settling},
};
use anyhow::Result;
use farview::{EffectiveRenderStack, Error, RenderTargetId};
use std::time::{Duration, Instant};

const SHADER_POLL: Duration = Duration::from_millis(300);

pub struct Drawing {
    pub target: RenderTargetId,
    pub settling: Settling,
    /// When to draw again, after a frame that was not shown.
    pub retry_at: Option<Instant>,
    /// When to ask the window for a frame although no event has.
    pub follow_up_at: Option<Instant>,
    losses: Losses,
}

impl Drawing {
    pub fn new(target: RenderTargetId) -> Self {
        // On any device, so that the raster picture that stays is the one that `render` draws.
        let settling = Settling::new(true);
        Self { target, settling, retry_at: None, follow_up_at: None, losses: Losses::default() }
    }

    /// Plans another frame only if the picture is still changing or was not shown. Returns what the active pane got.
    pub fn draw(&mut self, stage: &mut Stage, panes: &Panes, is_moving: bool) -> Result<EffectiveRenderStack> {
        let (presents, mut frame) = (stage.session.renderer.statistics().presents, self.settling.begin());
        if stage.scene.player.is_some() && std::mem::take(&mut stage.options.capture) {
            frame.complete = true;
            capture_next_frame(&mut stage.session);
        }
        self.retry_at = match stage.session.run_frame(frame) {
            Ok(()) => windowing::retry_at(&stage.session.renderer, self.target, presents)?,
            Err(Error::DeviceLost) => {
                self.losses.reopen(&mut stage.session.renderer)?;
                tell("warning: the Vulkan device was lost, and has been opened anew");
                self.settling.note_change();
                Some(Instant::now())
            }
            Err(error) => return Err(error.into()),
        };

        let (stacks, renderer) = (panes.stacks(stage)?, &stage.session.renderer);
        // The resize that restores a suspended window wakes the loop.
        if self.retry_at.is_none() && !renderer.target(self.target)?.is_suspended() {
            self.settling.end(&stacks, renderer.statistics().pending_assets);
            if is_moving {
                self.settling.note_change();
            }
            let poll = || stage.options.watches_shaders().then(|| Instant::now() + SHADER_POLL);
            self.follow_up_at = self.settling.next_frame().or_else(poll);
        }
        Ok(stacks[0])
    }
}
