//! A file that holds a pipeline cache or a device's measured speeds between runs: a checksum, then the data.

use atomic_write_file::AtomicWriteFile;
use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

/// Drivers never evict a pipeline from a cache, so a file that has grown past this size is discarded.
const MAX_BYTES: u64 = 128 << 20;

pub(crate) struct CacheFile {
    folder: PathBuf,
    name: String,
}

impl CacheFile {
    pub fn new(folder: &Path, name: String) -> Self {
        Self { folder: folder.into(), name }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.name)
    }

    /// Returns the cached data, or `None` if the file is missing, too large or corrupt.
    pub fn read(&self) -> Option<Vec<u8>> {
        fs::metadata(self.path()).ok().filter(|file| file.is_file() && file.len() <= MAX_BYTES)?;
        let contents = fs::read(self.path()).ok()?;
        let (checksum, data) = contents.split_first_chunk()?;
        (*checksum == self.checksum(data)).then(|| data.to_vec())
    }

    /// Replaces the file atomically, so that another process never reads a partial one.
    pub fn write(&self, data: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = AtomicWriteFile::open(self.path())?;
        file.write_all(&self.checksum(data))?;
        file.write_all(data)?;
        file.commit()
    }

    /// The checksum includes the file's name, so that another device's cache is rejected even if it is renamed.
    fn checksum(&self, data: &[u8]) -> [u8; 4] {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(self.name.as_bytes());
        hasher.update(data);
        hasher.finalize().to_le_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_file_of_the_same_name_is_read() {
        let folder = tempfile::tempdir().unwrap();
        let [ours, foreign] = ["ours", "foreign"].map(|name| CacheFile::new(folder.path(), name.into()));
        assert_eq!(ours.read(), None);
        ours.write(b"pipelines").unwrap();
        assert_eq!(ours.read().unwrap(), b"pipelines");

        let whole = fs::read(ours.path()).unwrap();
        fs::write(foreign.path(), &whole).unwrap();
        assert_eq!(foreign.read(), None);
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped, &whole[..at], &vec![0; at]] {
                fs::write(ours.path(), damaged).unwrap();
                assert_eq!(ours.read(), None, "{damaged:?}");
            }
        }
    }

    #[test]
    fn writers_at_once_never_show_a_reader_part_of_a_file() {
        let folder = tempfile::tempdir().unwrap();
        let file = &CacheFile::new(folder.path(), "shared".into());
        std::thread::scope(|scope| {
            for writer in 1..4 {
                scope.spawn(move || {
                    for _ in 0..30 {
                        file.write(&vec![writer; usize::from(writer) << 16]).unwrap();
                        assert!(file.read().is_some());
                    }
                });
            }
        });
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
