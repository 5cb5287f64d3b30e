//! `farview view`: a window with orbit and fly controls.

mod drawing;
mod gi_status;
mod loader;
mod panes;
mod playback;
mod watch;
mod window;

use crate::{
    messages::{escape_controls, print_message},
    options::PictureOptions,
    player::InitialAnimation,
    stage::{Scene, Stage, cannot_draw},
    windowing,
};
use anyhow::{Context, Result, anyhow};
use clap::Args;
use farview::{Choice, World};
use loader::{Loader, Message};
use std::{path::PathBuf, time::Instant};
use window::ViewerWindow;
use winit::{
    application::ApplicationHandler, event::WindowEvent, event_loop::ActiveEventLoop,
    platform::run_on_demand::EventLoopExtRunOnDemand, window::WindowId,
};

const CONTROLS: &str = "\
Controls, for the view under the pointer:
  left drag             orbit
  right or middle drag  pan
  wheel                 zoom; closer in, flying is slower
  W A S D, Q E          fly, down and up; Shift hurries
  drag while flying     look around; Shift and drag does so on the spot
  F                     frame the scene
  Space                 pause or resume the animation
  N                     play the next animation
  F12                   under RenderDoc, capture a frame
  Esc                   close

Drop a file on the window to open it. A file that changes on disk is loaded again.
A window that would not fit the screen opens smaller, in the same shape.";

#[derive(Args)]
#[command(after_help = CONTROLS)]
pub struct Arguments {
    /// Show two views side by side, the right one moved and yawed
    #[arg(long)]
    split: bool,
    /// The animation to loop, as `farview info` lists it [default: the first]
    #[arg(long, value_name = "INDEX|NAME")]
    animation: Option<Choice>,
    #[command(flatten)]
    picture: PictureOptions,
}

pub fn run(Arguments { split, animation, picture }: &Arguments) -> Result<()> {
    let mut events = windowing::open_display()
        .map_err(|error| anyhow!("cannot show {}: {error}; `farview render` needs none", picture.input.display()))?;
    let initial_animation = animation.clone().map_or(InitialAnimation::First, InitialAnimation::Chosen);
    let loader = Loader::start(picture, initial_animation, events.create_proxy())?;
    let stage = Stage::empty(picture)?;
    let mut viewer =
        Viewer { stage, loader, split: *split, window: None, shown: None, has_failed: false, outcome: Ok(()) };
    let ended = events.run_app_on_demand(&mut viewer);
    viewer.loader.cancel();
    ended.with_context(|| cannot_draw(picture))?;
    viewer.outcome?;
    viewer.stage.close()
}

struct Viewer {
    stage: Stage,
    loader: Loader,
    split: bool,
    window: Option<ViewerWindow>,
    /// The file that the stage holds.
    shown: Option<PathBuf>,
    /// Whether the last load failed.
    has_failed: bool,
    outcome: Result<()>,
}

impl Viewer {
    /// Runs a step on the window, if that is open. A failure ends the program.
    fn attempt(&mut self, events: &ActiveEventLoop, step: impl FnOnce(&mut ViewerWindow, &mut Stage) -> Result<()>) {
        if let Some(window) = self.window.as_mut().filter(|_| !events.exiting()) {
            let outcome = step(window, &mut self.stage).inspect_err(|_| events.exit());
            self.outcome = outcome.with_context(|| cannot_draw(&self.stage.options));
        }
    }

    fn show(&mut self, events: &ActiveEventLoop, loaded: Result<(World, Scene)>) {
        self.has_failed = loaded.is_err();
        match loaded {
            Ok((world, scene)) => {
                let file = self.loader.file().to_owned();
                scene.print_warnings(&file);
                self.stage.options.input.clone_from(&file);
                let is_reload = self.shown.replace(file.clone()) == Some(file);
                self.attempt(events, |window, stage| window.show(events, stage, world, scene, is_reload));
            }
            Err(error) if self.shown.is_some() => print_message(&format!("{error:#}")),
            Err(error) => {
                self.outcome = Err(error);
                events.exit();
            }
        }
    }

    fn title(&self, window: &ViewerWindow) -> String {
        let state = match self.loader.progress() {
            Some(fraction) => Some(format!("loading, {:.0}%", fraction * 100.0)),
            None if self.has_failed => Some("failed to load".into()),
            None => window.describe_playback(&self.stage),
        };
        let name = self.loader.file().file_name().unwrap_or_default().display();
        let state = state.map(|state| format!(" ({state})")).unwrap_or_default();
        let gi = window.describe_gi().map(|gi| format!(" [GI {gi}]")).unwrap_or_default();
        escape_controls(&format!("{name}{state} - farview{gi}"))
    }
}

impl ApplicationHandler<Message> for Viewer {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let opened = ViewerWindow::open(events, &mut self.stage, self.split).inspect_err(|_| events.exit());
        self.outcome =
            opened.map(|window| self.window = Some(window)).with_context(|| cannot_draw(&self.stage.options));
    }

    fn user_event(&mut self, events: &ActiveEventLoop, message: Message) {
        match message {
            Message::Loaded(loaded) => {
                if let Some(loaded) = self.loader.finish(*loaded).filter(|_| !events.exiting()) {
                    self.show(events, loaded);
                }
            }
            Message::Changed(paths) => self.loader.note_changes(paths),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::DroppedFile(file) => self.loader.open(file),
            event => self.attempt(events, |window, stage| window.handle(events, stage, event)),
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let now = Instant::now();
        if self.window.as_ref().and_then(ViewerWindow::next_wake).is_some_and(|due| due <= now) {
            self.attempt(events, ViewerWindow::wake);
        }
        let deadlines = [self.loader.next_wake(now), self.window.as_ref().and_then(ViewerWindow::next_wake)];
        windowing::sleep_until(events, deadlines);
        if let Some(title) = self.window.as_ref().map(|window| self.title(window))
            && let Some(window) = &mut self.window
        {
            window.set_title(title);
        }
    }
}
