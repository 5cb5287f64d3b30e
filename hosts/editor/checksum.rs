//! Tells whether a file has changed. Its time of modification would not do, because version control rewrites it.

use std::{fs, path::Path};

/// The checksum of a regular file that can be read.
pub fn checksum(path: &Path) -> Option<u32> {
    // Reading a pipe might never end.
    path.is_file().then(|| fs::read(path).ok()).flatten().map(|bytes| crc32fast::hash(&bytes))
}
