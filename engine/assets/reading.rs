//! Reads local files into memory, within a size limit and with progress.

use super::file_finder::FileFinder;
use crate::{Error, Result};
use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

/// The most that is read from any one file.
const MAX_FILE_BYTES: u64 = 4 << 30;
/// Progress is reported, and a load can be cancelled, after each piece of this size.
const PIECE_BYTES: u64 = 8 << 20;

/// A Git LFS pointer is smaller than this.
const MAX_POINTER_BYTES: u64 = 1024;

/// Called with the size of each piece before it is read. An error stops the reading.
pub(super) type OnProgress<'a> = &'a dyn Fn(u64) -> Result<(), String>;

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_start(path, u64::MAX, &|_| Ok(())).map_err(|cause| Error::Read { path: path.into(), cause })
}

/// Opens a file, and returns how many of its first `max_bytes` it has. Only regular files are opened, because a pipe or a
/// device may never end.
pub(super) fn open(path: &Path, max_bytes: u64) -> io::Result<(File, u64)> {
    // This is checked before the file is opened, because opening a pipe blocks.
    let metadata = fs::metadata(path).map_err(|cause| explain_absence(path, cause))?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let length = metadata.len().min(max_bytes);
    if length > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it needs at least {length} bytes, and the limit is {MAX_FILE_BYTES}")));
    }
    Ok((File::open(path)?, length))
}

/// Reads the first `max_bytes` of a file.
pub(super) fn read_start(path: &Path, max_bytes: u64, on_progress: OnProgress) -> io::Result<Vec<u8>> {
    let (file, length) = open(path, max_bytes.max(MAX_POINTER_BYTES))?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize)?;
    for start in (0..length).step_by(PIECE_BYTES as usize) {
        let piece = PIECE_BYTES.min(length - start);
        on_progress(piece).map_err(io::Error::other)?;
        (&file).take(piece).read_to_end(&mut bytes)?;
    }
    refuse_lfs_pointer(&bytes).map_err(io::Error::other)?;
    bytes.truncate(usize::try_from(max_bytes).unwrap_or(usize::MAX));
    Ok(bytes)
}

/// A repository that was cloned without Git LFS has a few lines of text in the place of each large file.
pub(super) fn refuse_lfs_pointer(bytes: &[u8]) -> Result<(), &'static str> {
    if bytes.starts_with(b"version https://git-lfs.github.com/spec/") {
        return Err("it is a Git LFS pointer, not the file itself; `git lfs pull` fetches that");
    }
    Ok(())
}

/// Names the files that could be meant, if there are several.
fn explain_absence(path: &Path, cause: io::Error) -> io::Error {
    match FileFinder::default().matches(path).as_slice() {
        [first, second, ..] if cause.kind() == io::ErrorKind::NotFound => {
            let reason = format!("no file has exactly that name, and both {first:?} and {second:?} match it");
            io::Error::new(cause.kind(), reason)
        }
        _ => cause,
    }
}
