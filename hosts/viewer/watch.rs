//! Watches the files of what the viewer shows.

use notify::{RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{DebounceEventResult, DebouncedEventBatch, DebouncedEventKind, Debouncer, new_debouncer};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    time::Duration,
};

/// A change is reported once the file has been left alone for this long, because exporters write files in pieces.
const DEBOUNCE: Duration = Duration::from_millis(200);

/// It watches folders and not files, because a file that is saved by renaming is a new file.
pub struct Watch {
    debouncer: Debouncer<RecommendedWatcher>,
    folders: HashSet<PathBuf>,
    files: HashSet<PathBuf>,
    /// Other files that changed during the running load. Only its end tells whether the model uses them.
    changed_during_load: Option<Vec<PathBuf>>,
    /// A file that failed to load may be waiting for a buffer, material or project that no earlier version named.
    has_load_failed: bool,
}

impl Watch {
    /// `on_change` is called on another thread, with the files that have changed in any of the watched folders.
    pub fn new(file: &Path, on_change: impl Fn(Vec<PathBuf>) + Send + 'static) -> notify::Result<Self> {
        let debouncer = new_debouncer(DEBOUNCE, move |batch: DebounceEventResult| {
            if let Ok(DebouncedEventBatch::Events(events)) = batch {
                let finished = events.into_iter().filter(|event| event.kind == DebouncedEventKind::Any);
                on_change(finished.map(|event| event.path).collect());
            }
        })?;
        let mut watch = Self {
            debouncer,
            folders: HashSet::new(),
            files: HashSet::new(),
            changed_during_load: None,
            has_load_failed: false,
        };
        watch.add(file)?;
        Ok(watch)
    }

    pub fn begin_load(&mut self) {
        self.changed_during_load = Some(Vec::new());
    }

    /// `files` are those that the model names, or `None` if it failed to load. Returns whether to load it again.
    pub fn end_load(&mut self, files: Option<&[PathBuf]>) -> notify::Result<bool> {
        self.has_load_failed = files.is_none();
        let changed = self.changed_during_load.take().unwrap_or_default();
        files.into_iter().flatten().try_for_each(|file| self.add(file))?;
        Ok(self.note_changes(changed))
    }

    /// Returns whether the model must be loaded again.
    pub fn note_changes(&mut self, paths: Vec<PathBuf>) -> bool {
        let could_be_part = |path: &PathBuf| path.extension().is_some_and(|end| end == "bin" || end == "ron");
        let matters =
            paths.iter().any(|path| self.files.contains(path) || (self.has_load_failed && could_be_part(path)));
        if let Some(changed) = &mut self.changed_during_load {
            changed.extend(paths);
        }
        matters
    }

    /// Watches a symbolic link as well as what it points to. A file whose folder does not exist is left out.
    fn add(&mut self, file: &Path) -> notify::Result<()> {
        let file = std::path::absolute(file)?;
        let itself = || Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?));
        for path in itself().into_iter().chain(file.canonicalize()) {
            if let Some(folder) = path.parent().filter(|&folder| self.folders.insert(folder.into())) {
                self.debouncer.watcher().watch(folder, RecursiveMode::NonRecursive)?;
            }
            self.files.insert(path);
        }
        Ok(())
    }
}
