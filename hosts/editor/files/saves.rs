//! Writes saves on another thread, one after another.

use crate::editor::{
    document::{Document, Save},
    worker::{Task, Worker},
};
use anyhow::Result;
use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
};

pub struct Request {
    pub save: Save,
    pub path: PathBuf,
    /// Whether the user chose the path, and so has agreed to replace whatever is there.
    pub is_chosen: bool,
}

struct Running {
    path: PathBuf,
    state: u64,
    task: Task<Result<Option<u32>>>,
}

pub struct Saves {
    pub worker: Worker,
    running: Option<Running>,
    /// They start only after the one before, whose checksum they need.
    waiting: VecDeque<Request>,
}

impl Saves {
    pub fn new() -> Result<Self> {
        Ok(Self { worker: Worker::new()?, running: None, waiting: VecDeque::new() })
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    /// The file of the last save that has not ended.
    pub fn path(&self) -> Option<&Path> {
        let running = self.running.as_ref().map(|running| &*running.path);
        self.waiting.back().map(|request| &*request.path).or(running)
    }

    pub fn request(&mut self, request: Request, document: &Document) {
        self.waiting.push_back(request);
        self.start_next(document);
    }

    /// If the running save has ended, marks the document as saved and returns the outcome.
    pub fn poll(&mut self, document: &mut Document) -> Option<Result<()>> {
        let written = self.running.as_ref()?.task.try_take()?;
        self.finish(written, document)
    }

    /// As [`poll`](Self::poll), after waiting for the running save.
    pub fn wait(&mut self, document: &mut Document) -> Option<Result<()>> {
        let written = self.running.as_ref()?.task.wait();
        self.finish(written, document)
    }

    fn finish(&mut self, written: Result<Option<u32>>, document: &mut Document) -> Option<Result<()>> {
        let Running { path, state, .. } = self.running.take()?;
        if written.is_err() {
            // Those that only followed it to its file would fail too, or write where the scene does not belong.
            while self.waiting.pop_front_if(|request| !request.is_chosen).is_some() {}
        }
        let outcome = written.map(|on_disk| document.end_save(state, &path, on_disk));
        self.start_next(document);
        Some(outcome)
    }

    fn start_next(&mut self, document: &Document) {
        if self.is_busy() {
            return;
        }
        let Some(Request { save, path, is_chosen }) = self.waiting.pop_front() else { return };
        let on_disk = document.on_disk();
        let state = save.state;
        let file = path.clone();
        let write = move || if is_chosen { save.write(&file) } else { save.write_if_unchanged(&file, on_disk) };
        self.running = Some(Running { path, state, task: self.worker.run(write) });
    }
}
