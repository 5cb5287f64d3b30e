//! Loads the viewer's file on other threads, and again whenever it changes.

use super::watch::Watch;
use crate::{
    messages::warn,
    options::{ContentOptions, PictureOptions},
    player::InitialAnimation,
    stage::Scene,
};
use anyhow::Result;
use farview::{LoadProgress, World};
use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};
use winit::event_loop::EventLoopProxy;

const PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// What other threads tell the event loop.
pub enum Message {
    Loaded(Box<Loaded>),
    Changed(Vec<PathBuf>),
}

/// The result of one load.
pub struct Loaded {
    number: u64,
    outcome: Result<(World, Scene)>,
}

pub struct Loader {
    /// A separate pool. In the global one, a frame's work would wait behind the decoding.
    pool: rayon::ThreadPool,
    proxy: EventLoopProxy<Message>,
    options: PictureOptions,
    initial_animation: InitialAnimation,
    /// The number of the newest load. The results of earlier ones are dropped.
    number: u64,
    running: Option<LoadProgress>,
    watch: Option<Watch>,
}

impl Loader {
    pub fn start(
        options: &PictureOptions,
        initial_animation: InitialAnimation,
        proxy: EventLoopProxy<Message>,
    ) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().build()?;
        let options = options.clone();
        let mut loader = Self { pool, proxy, options, initial_animation, number: 0, running: None, watch: None };
        loader.watch_and_load();
        Ok(loader)
    }

    /// Opens another file. The choices of scene, variant, camera and animation applied to the first file, so they are
    /// reset.
    pub fn open(&mut self, file: PathBuf) {
        let content = ContentOptions { project: self.options.content.project.take(), ..Default::default() };
        self.options = PictureOptions { input: file, content, camera: None, ..self.options.clone() };
        self.options.eye = None;
        self.initial_animation = InitialAnimation::First;
        self.watch_and_load();
    }

    pub fn file(&self) -> &Path {
        &self.options.input
    }

    /// From 0 to 1, while a load runs.
    pub fn progress(&self) -> Option<f32> {
        self.running.as_ref().map(LoadProgress::fraction)
    }

    /// Loads the file again if it, or a file that it names, is among those that have changed.
    pub fn note_changes(&mut self, paths: Vec<PathBuf>) {
        if self.watch.as_mut().is_some_and(|watch| watch.note_changes(paths)) {
            self.load();
        }
    }

    /// When to show the progress next, while a load runs.
    pub fn next_wake(&self, now: Instant) -> Option<Instant> {
        self.running.as_ref().map(|_| now + PROGRESS_EVERY)
    }

    /// Takes the result of a load. `None` if a newer load has taken its place.
    pub fn finish(&mut self, Loaded { number, outcome }: Loaded) -> Option<Result<(World, Scene)>> {
        self.running.take_if(|_| number == self.number)?;
        let files = outcome.as_ref().ok().map(|(_, scene)| scene.files.as_slice());
        match self.watch.as_mut().map(|watch| watch.end_load(files)) {
            Some(Ok(true)) => self.load(),
            Some(Err(error)) => self.warn_unwatched(&error),
            Some(Ok(false)) | None => {}
        }
        Some(outcome)
    }

    pub fn cancel(&mut self) {
        self.running.take().inspect(|progress| progress.cancel());
    }

    fn watch_and_load(&mut self) {
        let proxy = self.proxy.clone();
        // Sending fails only once the window has closed.
        let on_change = move |paths| _ = proxy.send_event(Message::Changed(paths));
        self.watch = Watch::new(self.file(), on_change).inspect_err(|error| self.warn_unwatched(error)).ok();
        self.load();
    }

    fn warn_unwatched(&self, error: &notify::Error) {
        warn(self.file(), &format!("changes to it may go unnoticed: {error}"));
    }

    fn load(&mut self) {
        self.cancel();
        self.watch.iter_mut().for_each(Watch::begin_load);
        let progress = LoadProgress::default();
        self.number += 1;
        self.running = Some(progress.clone());
        let number = self.number;
        let options = self.options.clone();
        let initial_animation = self.initial_animation.clone();
        let proxy = self.proxy.clone();
        self.pool.spawn(move || {
            let outcome = Scene::load(&options, &initial_animation, progress);
            // This fails only once the window has closed.
            let _ = proxy.send_event(Message::Loaded(Box::new(Loaded { number, outcome })));
        });
    }
}
