//! Keeps a copy of unsaved work where the next editor will find it. Another thread writes it.

use super::recovery_slot::Slot;
use crate::editor::{
    document::Document,
    worker::{Task, Worker},
};
use anyhow::{Context, Result};
use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

/// Writing copies may take at most this fraction of the time, so a large scene is written less often.
const SHARE_OF_TIME: f64 = 0.05;
/// The shortest wait after a failed write, so that an interval of zero does not spin on a full disk.
const SOONEST_RETRY: Duration = Duration::from_secs(1);

pub struct Recovery {
    folder: PathBuf,
    interval: Duration,
    last_write_took: Duration,
    /// A write in flight has it meanwhile.
    slot: Option<Slot>,
    /// The state of the document that the copy has.
    written: Option<u64>,
    due: Option<Instant>,
    pub worker: Worker,
    writing: Option<Writing>,
}

struct Writing {
    /// The state of the document that it writes, or `None` if the copy is no longer wanted.
    state: Option<u64>,
    task: Task<Written>,
}

struct Written {
    slot: Option<Slot>,
    path: Result<PathBuf>,
    took: Duration,
}

impl Recovery {
    pub fn new(folder: PathBuf, interval: Duration) -> Result<Self> {
        let worker = Worker::new()?;
        let last_write_took = Duration::ZERO;
        Ok(Self { folder, interval, last_write_took, slot: None, written: None, due: None, worker, writing: None })
    }

    /// The newest copy that no running editor holds, among those whose original file `is_wanted`.
    pub fn abandoned(&self, is_wanted: impl Fn(Option<&Path>) -> bool) -> Option<Slot> {
        let folders = fs::read_dir(&self.folder).ok()?.filter_map(|entry| Some(entry.ok()?.path()));
        let written = |folder: PathBuf| Some((folder.join("scene.ron").metadata().ok()?.modified().ok()?, folder));
        let mut copies: Vec<_> = folders.filter_map(written).collect();
        copies.sort();
        copies.into_iter().rev().filter_map(|(_, it)| Slot::claim(it)).find(|slot| is_wanted(slot.origin.as_deref()))
    }

    /// Takes over the slot that a document was recovered from, and gives the document its original path.
    pub fn adopt(&mut self, slot: Slot, document: &mut Document) {
        document.set_file(slot.origin.as_deref(), slot.on_disk());
        document.mark_unsaved();
        self.slot = Some(slot);
        self.written = Some(document.state());
    }

    /// When to call [`keep_up`](Self::keep_up) next.
    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    pub fn is_writing(&self) -> bool {
        self.writing.is_some()
    }

    /// Takes in a copy that has ended, and reports its failure.
    pub fn poll(&mut self, now: Instant) -> Result<()> {
        let Some(written) = self.writing.as_ref().and_then(|writing| writing.task.try_take()) else { return Ok(()) };
        self.finish(written).inspect_err(|_| self.due = Some(now + self.wait().max(SOONEST_RETRY)))
    }

    /// Starts a copy one interval after the first change that the last copy lacks, or after a try that failed.
    pub fn keep_up(&mut self, document: &mut Document, now: Instant) {
        let wait = self.wait();
        if !document.is_unsaved() {
            self.clear();
        } else if self.written == Some(document.state()) || self.is_writing() {
            self.due = None;
        } else if *self.due.get_or_insert(now + wait) <= now {
            self.start(document);
        }
    }

    /// Puts off the next copy. One that was newer than a save in flight would be removed when that save ends.
    pub fn postpone(&mut self) {
        self.due = None;
    }

    /// Writes a copy and waits for it, for when the editor may be about to end. Returns where it is.
    pub fn write_now(&mut self, document: &mut Document) -> Result<PathBuf> {
        self.wait_for_write();
        let written = self.task(document).wait();
        self.keep(written, document.state())
    }

    /// A failure is not reported, since the caller writes a newer copy or needs none.
    pub fn wait_for_write(&mut self) {
        if let Some(written) = self.writing.as_ref().map(|writing| writing.task.wait()) {
            let _ = self.finish(written);
        }
    }

    /// Removes the copy, or the one in flight once it has ended. Call it when the work has been saved or discarded.
    pub fn clear(&mut self) {
        self.slot.take().into_iter().for_each(Slot::remove);
        self.writing.iter_mut().for_each(|writing| writing.state = None);
        self.written = None;
        self.due = None;
    }

    fn wait(&self) -> Duration {
        self.interval.max(self.last_write_took.div_f64(SHARE_OF_TIME))
    }

    fn start(&mut self, document: &mut Document) {
        self.writing = Some(Writing { state: Some(document.state()), task: self.task(document) });
        self.due = None;
    }

    fn task(&mut self, document: &mut Document) -> Task<Written> {
        let mut slot = self.slot.take();
        let folder = self.folder.clone();
        let origin = document.path.clone();
        let on_disk = document.on_disk();
        let scene = document.freeze();
        let write = move |slot: &mut Option<Slot>| {
            let usable = match slot.take().filter(Slot::exists) {
                Some(slot) => slot,
                None => Slot::create(&folder, origin.as_deref(), on_disk)
                    .with_context(|| format!("cannot keep a recovery copy in {}", folder.display()))?,
            };
            let path = slot.insert(usable).scene();
            scene.save(&path).context("cannot keep a recovery copy")?;
            Ok(path)
        };
        self.worker.run(move || {
            let started = Instant::now();
            let path = write(&mut slot);
            Written { slot, path, took: started.elapsed() }
        })
    }

    fn finish(&mut self, written: Written) -> Result<()> {
        match self.writing.take().and_then(|writing| writing.state) {
            Some(state) => _ = self.keep(written, state)?,
            None => written.slot.into_iter().for_each(Slot::remove),
        }
        Ok(())
    }

    fn keep(&mut self, Written { slot, path, took }: Written, state: u64) -> Result<PathBuf> {
        self.slot = slot;
        self.last_write_took = took;
        path.inspect(|_| self.written = Some(state))
    }
}
