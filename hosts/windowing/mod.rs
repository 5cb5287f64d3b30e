//! What the viewer and the editor share.

pub mod controls;
pub mod device_losses;
pub mod input;
pub mod redraw_schedule;

use anyhow::{Result, anyhow};
use farview::{RenderTargetId, RenderTargetKind, Renderer, glam::UVec2};
use std::time::{Duration, Instant};
use winit::{
    dpi::PhysicalSize,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    monitor::MonitorHandle,
    window::Window,
};

const RETRY_AFTER: Duration = Duration::from_millis(50);

/// Opens the event loop. Run it with `run_app_on_demand`, so that the connection to the display outlives the swapchain.
pub fn open_display<T>() -> Result<EventLoop<T>> {
    EventLoop::with_user_event().build().map_err(|error| {
        // winit's message begins with a place in its own source.
        let error = error.to_string();
        let cause = error.split_once(": ").map_or(&*error, |(_, cause)| cause).trim_end_matches('.');
        anyhow!("no display could be opened ({cause})")
    })
}

/// The monitors, starting with the primary one.
pub fn monitors(events: &ActiveEventLoop) -> impl Iterator<Item = MonitorHandle> {
    // Without a monitor to ask about, winit describes one of a single pixel.
    events.primary_monitor().into_iter().chain(events.available_monitors()).filter(|it| it.size().width > 1)
}

/// Makes the event loop sleep until the earliest deadline, or until an event arrives.
pub fn sleep_until<const N: usize>(events: &ActiveEventLoop, deadlines: [Option<Instant>; N]) {
    events.set_control_flow(deadlines.into_iter().flatten().min().map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
}

/// When to draw again, if the last frame was not presented. `presents` is the count from before that frame. A timer is
/// needed, because Wayland withholds redraws until the announced frame has been presented.
pub fn retry_at(renderer: &Renderer, target: RenderTargetId, presents: u64) -> farview::Result<Option<Instant>> {
    let target = renderer.target(target)?;
    let is_shown = target.kind() == RenderTargetKind::Surface && !target.is_suspended();
    Ok((is_shown && renderer.statistics().presents == presents).then(|| Instant::now() + RETRY_AFTER))
}

pub fn pixels(size: PhysicalSize<u32>) -> UVec2 {
    UVec2::new(size.width, size.height)
}

/// A window's title, which goes to the display only when it changes.
#[derive(Default)]
pub struct Title(String);

impl Title {
    pub fn set(&mut self, window: &Window, title: String) {
        if self.0 != title {
            window.set_title(&title);
            self.0 = title;
        }
    }
}
