//! Keeps a copy of unsaved work where the next editor will find it.

use crate::editor::{checksum::checksum, document::Document, stored};
use anyhow::{Context, Result};
use std::{
    ffi::OsString,
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

/// Writing copies may take at most this fraction of the time, so a large scene is written less often.
const SHARE_OF_TIME: f64 = 0.05;
/// The shortest wait after a failed write, so that an interval of zero does not spin on a full disk.
const SOONEST_RETRY: Duration = Duration::from_secs(1);

/// A folder with one scene's recovery copy. A running editor holds the lock of its own.
pub struct Slot {
    folder: PathBuf,
    /// The file that the scene belongs in.
    pub origin: Option<PathBuf>,
    lock: File,
}

impl Slot {
    fn create(within: &Path, document: &Document) -> Result<Self> {
        let origin = document.path.as_deref();
        fs::create_dir_all(within)?;
        let folder = tempfile::Builder::new().prefix("scene-").tempdir_in(within)?;
        // The path is stored as an `OsString`, because it need not be UTF-8.
        stored::write(&folder.path().join("origin.ron"), &origin.map(Path::as_os_str))?;
        stored::write(&folder.path().join("checksum.ron"), &document.on_disk())?;
        let lock = File::create(folder.path().join("lock"))?;
        lock.lock()?;
        Ok(Self { folder: folder.keep(), origin: origin.map(Into::into), lock })
    }

    fn claim(folder: PathBuf) -> Option<Self> {
        let origin: Option<OsString> = stored::read(&folder.join("origin.ron")).ok()?;
        let lock = File::open(folder.join("lock")).ok().filter(|lock| lock.try_lock().is_ok())?;
        Some(Self { folder, origin: origin.map(Into::into), lock })
    }

    pub fn scene(&self) -> PathBuf {
        self.folder.join("scene.ron")
    }

    pub fn remove(self) {
        let _ = fs::remove_file(self.scene());
        drop(self.lock);
        let _ = fs::remove_dir_all(&self.folder);
    }
}

pub struct Recovery {
    folder: PathBuf,
    interval: Duration,
    last_write_took: Duration,
    slot: Option<Slot>,
    /// The state of the document that the copy has.
    written: Option<u64>,
    due: Option<Instant>,
}

impl Recovery {
    pub fn new(folder: PathBuf, interval: Duration) -> Self {
        Self { folder, interval, last_write_took: Duration::ZERO, slot: None, written: None, due: None }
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
        // Copies from the first release have no checksum, and are taken to be based on the file as it is.
        let current = || slot.origin.as_deref().and_then(checksum);
        let on_disk = stored::read(&slot.folder.join("checksum.ron")).unwrap_or_else(|_| current());
        document.set_file(slot.origin.as_deref(), on_disk);
        document.mark_unsaved();
        self.slot = Some(slot);
        self.written = Some(document.state());
    }

    /// When to call [`keep_up`](Self::keep_up) next.
    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    /// Writes a copy one interval after the first change that the last copy lacks, or after a try that failed.
    pub fn keep_up(&mut self, document: &mut Document, now: Instant) -> Result<()> {
        let interval = self.interval.max(self.last_write_took.div_f64(SHARE_OF_TIME));
        if !document.is_unsaved() {
            self.clear();
        } else if self.written == Some(document.state()) {
            self.due = None;
        } else if *self.due.get_or_insert(now + interval) <= now {
            self.write(document).inspect_err(|_| self.due = Some(now + interval.max(SOONEST_RETRY)))?;
        }
        Ok(())
    }

    /// Writes a copy now, and returns where it is.
    pub fn write(&mut self, document: &mut Document) -> Result<PathBuf> {
        let started = Instant::now();
        // Someone may have cleared the folder out meanwhile.
        let slot = match self.slot.take().filter(|slot| slot.folder.is_dir()) {
            Some(slot) => slot,
            None => Slot::create(&self.folder, document)
                .with_context(|| format!("cannot keep a recovery copy in {}", self.folder.display()))?,
        };
        let path = self.slot.insert(slot).scene();
        let outcome = document.write(&path);
        self.last_write_took = started.elapsed();
        outcome.context("cannot keep a recovery copy")?;
        self.written = Some(document.state());
        self.due = None;
        Ok(path)
    }

    /// Removes the copy. Call it when the work has been saved or discarded.
    pub fn clear(&mut self) {
        self.slot.take().into_iter().for_each(Slot::remove);
        self.written = None;
        self.due = None;
    }
}
