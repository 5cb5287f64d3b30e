//! Notices when a model's files have changed and come to rest.

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

/// An exporter writes several files, each in pieces.
const QUIET: Duration = Duration::from_millis(200);

/// Folders are watched, not files, because a file that is saved by renaming is a new file.
pub struct Watch {
    watcher: RecommendedWatcher,
    folders: HashSet<PathBuf>,
    files: HashSet<PathBuf>,
    /// Changes since the last load began, kept until it has said which files it read.
    undecided: Option<HashSet<PathBuf>>,
    /// A file that failed may be waiting for a buffer, material or project that no earlier version named.
    wants_any_part: bool,
    due: Option<Instant>,
}

impl Watch {
    pub fn new(file: &Path, on_change: impl Fn(Vec<PathBuf>) + Send + 'static) -> notify::Result<Self> {
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if let Some(event) = event.ok().filter(|event| !matches!(event.kind, EventKind::Access(_))) {
                on_change(event.paths);
            }
        })?;
        let (folders, files) = Default::default();
        let mut watch = Self { watcher, folders, files, undecided: None, wants_any_part: false, due: None };
        watch.add(file)?;
        Ok(watch)
    }

    /// When to load the model again.
    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    pub fn load_begins(&mut self) {
        (self.due, self.undecided) = (None, Some(HashSet::new()));
    }

    /// `files` are those that the model names, or `None` if it failed.
    pub fn load_ends(&mut self, files: Option<&[PathBuf]>) -> notify::Result<()> {
        self.wants_any_part = files.is_none();
        let outcome = files.into_iter().flatten().try_for_each(|file| self.add(file));
        let undecided = self.undecided.take();
        undecided.into_iter().flatten().for_each(|path| self.note_change(path));
        outcome
    }

    pub fn note_change(&mut self, path: PathBuf) {
        if self.files.contains(&path)
            || (self.wants_any_part && path.extension().is_some_and(|end| end == "bin" || end == "ron"))
        {
            self.due = Some(Instant::now() + QUIET);
        } else if let Some(undecided) = &mut self.undecided {
            undecided.insert(path);
        }
    }

    /// A link counts as well as what it points to. A file in no existing folder is left out.
    fn add(&mut self, file: &Path) -> notify::Result<()> {
        let file = std::path::absolute(file)?;
        let itself = || Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?));
        for path in itself().into_iter().chain(file.canonicalize()) {
            if let Some(folder) = path.parent().filter(|&folder| self.folders.insert(folder.into())) {
                self.watcher.watch(folder, RecursiveMode::NonRecursive)?;
            }
            self.files.insert(path);
        }
        Ok(())
    }
}
