//! Writes files whole or not at all.

use crate::{Error, Result};
use std::{
    fs::{self, File, Metadata},
    io::{self, Write},
    path::{Path, PathBuf},
};

/// A path at which a file is to be made or replaced, in the way that farview saves its own.
///
/// A replaced file keeps its permissions, and a symbolic link is written through and stays a link.
///
/// ```
/// # use farview::FileDestination;
/// # let folder = tempfile::tempdir().unwrap();
/// let destination = FileDestination::new(folder.path().join("notes.txt"))?;
/// destination.write(b"whole")?;
/// assert_eq!(std::fs::read(destination.real_path()).unwrap(), b"whole");
/// assert!(FileDestination::new(folder.path()).is_err());
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FileDestination {
    path: PathBuf,
    real_path: PathBuf,
}

impl FileDestination {
    /// Checks the path, and changes nothing.
    ///
    /// # Errors
    ///
    /// [`Error::Save`] if its folder is missing, or if it is a read-only file, a folder, a device, a pipe or a broken
    /// symbolic link.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let real_path = resolve(path).map_err(|cause| failure(path, &cause))?;
        Ok(Self { path: path.into(), real_path })
    }

    /// The absolute path of the file itself, without any symbolic link.
    pub fn real_path(&self) -> &Path {
        &self.real_path
    }

    /// Makes or replaces the file atomically.
    ///
    /// # Errors
    ///
    /// [`Error::Save`] if it cannot be written. An old file is then unchanged.
    pub fn write(&self, contents: &[u8]) -> Result<()> {
        replace(&self.real_path, |file| file.write_all(contents)).map_err(|cause| failure(&self.path, &cause))
    }
}

fn failure(path: &Path, cause: &io::Error) -> Error {
    Error::Save { path: path.into(), reason: cause.to_string() }
}

/// A rename replaces anything without asking its permissions, so what must not be replaced is refused here.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let refuse = |reason| Err(io::Error::other(reason));
    match fs::metadata(path) {
        Ok(old) if old.is_dir() => refuse("it is a folder"),
        Ok(old) if !old.is_file() => refuse("it is not a regular file"),
        Ok(old) if old.permissions().readonly() => refuse("it is read-only"),
        // Opening it fails if it is writable only for another user.
        Ok(_) => File::options().append(true).open(path).and_then(|_| path.canonicalize()),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        Err(_) if path.is_symlink() => refuse("it is a broken symbolic link, not a regular file"),
        Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => refuse("it names a folder"),
        Err(cause) => {
            let path = std::path::absolute(path)?;
            let (folder, name) = path.parent().zip(path.file_name()).ok_or(cause)?;
            Ok(folder.canonicalize()?.join(name))
        }
    }
}

fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    // The temporary name is not made from the file's, which may already be as long as a name can be.
    let folder = path.parent().unwrap_or(path);
    let mut temporary = tempfile::Builder::new().prefix(".farview-").make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(path) {
        copy_access(&old, temporary.as_file());
    }
    write(temporary.as_file_mut())?;
    temporary.as_file().sync_all()?;
    temporary.persist(path)?;
    Ok(())
}

/// Failures are ignored: only root may give a file away, and some file systems have no permissions at all.
fn copy_access(old: &Metadata, new: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(new, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(new, None, Some(old.gid())));
    }
    let _ = new.set_permissions(old.permissions());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_leaves_the_old_file_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("report.json");
        fs::write(&path, "precious").unwrap();
        let outcome = replace(&path, |file| file.write_all(b"half").and(Err(io::ErrorKind::StorageFull.into())));
        assert_eq!(outcome.unwrap_err().kind(), io::ErrorKind::StorageFull);
        assert_eq!(fs::read(&path).unwrap(), b"precious");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    #[cfg(unix)]
    fn a_name_may_be_as_long_as_the_system_allows() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("n".repeat(255));
        FileDestination::new(&path).unwrap().write(b"whole").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"whole");
        assert!(FileDestination::new(folder.path().join("n".repeat(256))).is_err());
    }
}
