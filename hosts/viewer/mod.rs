//! `farview view`: a window with orbit and fly controls.

mod controls;
mod input;
mod panes;
mod window;

use crate::{
    options::PictureOptions,
    stage::{Stage, cannot_draw},
};
use anyhow::{Context, Result, anyhow};
use clap::Args;
use window::ViewerWindow;
use winit::{
    application::ApplicationHandler,
    event::{StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    platform::run_on_demand::EventLoopExtRunOnDemand,
    window::WindowId,
};

const CONTROLS: &str = "\
Controls, for the view under the pointer:
  left drag             orbit
  right or middle drag  pan
  wheel                 zoom; closer in, flying is slower
  W A S D, Q E          fly, down and up; Shift hurries
  drag while flying     look around; Shift and drag does so on the spot
  F                     frame the scene
  Esc                   close

A window that would not fit the screen opens smaller, in the same shape.";

#[derive(Args)]
#[command(after_help = CONTROLS)]
pub struct Arguments {
    /// Show two views side by side, the right one moved and yawed
    #[arg(long)]
    split: bool,
    #[command(flatten)]
    picture: PictureOptions,
}

pub fn run(Arguments { split, picture }: &Arguments) -> Result<()> {
    let mut events = EventLoop::new().map_err(|error| {
        // winit's message begins with a place in its own source.
        let (error, input) = (error.to_string(), picture.input.display());
        let cause = error.split_once(": ").map_or(&*error, |(_, cause)| cause).trim_end_matches('.');
        anyhow!("cannot show {input}: no display could be opened ({cause}); `farview render` needs none")
    })?;
    let mut viewer = Viewer { stage: Stage::open(picture)?, split: *split, window: None, outcome: Ok(()) };
    // On demand, so that the connection to the display outlives the swapchain.
    events.run_app_on_demand(&mut viewer).with_context(|| cannot_draw(picture))?;
    viewer.outcome.with_context(|| cannot_draw(picture))?;
    viewer.stage.close()
}

struct Viewer {
    stage: Stage,
    split: bool,
    window: Option<ViewerWindow>,
    outcome: Result<()>,
}

impl Viewer {
    /// The first failure ends the program.
    fn attempt(&mut self, events: &ActiveEventLoop, step: impl FnOnce(&mut ViewerWindow, &mut Stage) -> Result<()>) {
        if let Some(window) = self.window.as_mut().filter(|_| !events.exiting()) {
            self.outcome = step(window, &mut self.stage).inspect_err(|_| events.exit());
        }
    }
}

impl ApplicationHandler for Viewer {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let opened = ViewerWindow::open(events, &mut self.stage, self.split).inspect_err(|_| events.exit());
        self.outcome = opened.map(|window| self.window = Some(window));
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        if matches!(cause, StartCause::ResumeTimeReached { .. }) {
            self.attempt(events, |window, stage| window.draw(events, stage));
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.attempt(events, |window, stage| window.handle(events, stage, event));
    }
}
