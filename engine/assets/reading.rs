//! Reads local files into memory, within a size limit and with progress.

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

/// Called with the size of each piece before it is read. An error stops the reading.
pub(super) type OnProgress<'a> = &'a dyn Fn(u64) -> Result<(), String>;

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_start(path, u64::MAX, &|_| Ok(())).map_err(|cause| Error::Read { path: path.into(), cause })
}

/// Reads the first `max_bytes` of a file. Only regular files are read, because a pipe or a device may never end.
pub(super) fn read_start(path: &Path, max_bytes: u64, on_progress: OnProgress) -> io::Result<Vec<u8>> {
    // This is checked before the file is opened, because opening a pipe blocks.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let length = metadata.len().min(max_bytes);
    if length > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it needs at least {length} bytes, and the limit is {MAX_FILE_BYTES}")));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize)?;
    let file = File::open(path)?;
    for start in (0..length).step_by(PIECE_BYTES as usize) {
        let piece = PIECE_BYTES.min(length - start);
        on_progress(piece).map_err(io::Error::other)?;
        (&file).take(piece).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
