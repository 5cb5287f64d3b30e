//! The folder that holds one recovery copy.

use crate::editor::{checksum::checksum, stored};
use anyhow::Result;
use std::{
    ffi::OsString,
    fs::{self, File},
    path::{Path, PathBuf},
};

/// A folder with one scene's recovery copy. A running editor holds the lock of its own.
pub struct Slot {
    folder: PathBuf,
    /// The file that the scene belongs in.
    pub origin: Option<PathBuf>,
    lock: File,
}

impl Slot {
    /// `on_disk` is the checksum of the original file.
    pub fn create(within: &Path, origin: Option<&Path>, on_disk: Option<u32>) -> Result<Self> {
        fs::create_dir_all(within)?;
        let folder = tempfile::Builder::new().prefix("scene-").tempdir_in(within)?;
        // The path is stored as an `OsString`, because it need not be UTF-8.
        stored::write(&folder.path().join("origin.ron"), &origin.map(Path::as_os_str))?;
        stored::write(&folder.path().join("checksum.ron"), &on_disk)?;
        let lock = File::create(folder.path().join("lock"))?;
        lock.lock()?;
        Ok(Self { folder: folder.keep(), origin: origin.map(Into::into), lock })
    }

    pub fn claim(folder: PathBuf) -> Option<Self> {
        let origin: Option<OsString> = stored::read(&folder.join("origin.ron")).ok()?;
        let lock = File::open(folder.join("lock")).ok().filter(|lock| lock.try_lock().is_ok())?;
        Some(Self { folder, origin: origin.map(Into::into), lock })
    }

    pub fn scene(&self) -> PathBuf {
        self.folder.join("scene.ron")
    }

    /// Someone may have cleared the folder out.
    pub fn exists(&self) -> bool {
        self.folder.is_dir()
    }

    /// The checksum of the file that the copy's changes are based on.
    pub fn on_disk(&self) -> Option<u32> {
        // Copies from the first release have no checksum, and are taken to be based on the file as it is.
        let current = || self.origin.as_deref().and_then(checksum);
        stored::read(&self.folder.join("checksum.ron")).unwrap_or_else(|_| current())
    }

    pub fn remove(self) {
        let _ = fs::remove_file(self.scene());
        drop(self.lock);
        let _ = fs::remove_dir_all(&self.folder);
    }
}
