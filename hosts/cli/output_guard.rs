//! Refuses, before drawing, an output that cannot be written or that would replace an input or another output.

use crate::{
    interrupts::uninterrupted,
    output::{OutputFile, Sink, Stream, cannot_save},
};
use anyhow::{Context, Result, bail};
use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

#[derive(Default)]
pub struct OutputGuard {
    /// The inputs that exist, by their length, so that an output is compared with few of them.
    inputs: HashMap<u64, Vec<PathBuf>>,
    /// The real paths of the inputs that are missing. An output at one of them would be read by the next run.
    missing_inputs: HashSet<PathBuf>,
    /// The name under which each real path is an output.
    outputs: HashMap<PathBuf, PathBuf>,
    writable_folders: HashSet<PathBuf>,
}

impl OutputGuard {
    pub fn new<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let mut guard = Self::default();
        for input in inputs {
            match input.metadata() {
                Ok(metadata) => guard.inputs.entry(metadata.len()).or_default().push(input.clone()),
                Err(_) => guard.missing_inputs.extend(real_path_of_missing(input)),
            }
        }
        guard
    }

    /// Checks the outputs of one frame. Frames may share a stream, but the outputs of one may not.
    pub fn check<'a>(&mut self, frame: impl IntoIterator<Item = &'a OutputFile>) -> Result<()> {
        let mut streams = HashMap::<Stream, PathBuf>::new();
        let mut new_files = HashMap::new();
        for OutputFile { path, sink } in frame {
            if let Some(input) = self.input_at(path) {
                bail!("{}: it would replace the input {}", cannot_save(path), input.display());
            }
            let earlier = match sink {
                Sink::Stream(stream) => streams.insert(*stream, path.clone()),
                Sink::File(destination) => {
                    let real_path = destination.real_path();
                    if self.missing_inputs.contains(real_path) {
                        bail!("{}: the input names that file as one of its own", cannot_save(path));
                    }
                    self.check_folder(real_path).with_context(|| cannot_save(path))?;
                    // Two frames can meet only through a link, which needs a file that exists.
                    let known = if real_path.exists() { &mut self.outputs } else { &mut new_files };
                    known.insert(real_path.into(), path.clone())
                }
            };
            if let Some(earlier) = earlier {
                bail!("{}: another output, {}, goes to the same file", cannot_save(path), earlier.display());
            }
        }
        Ok(())
    }

    fn input_at(&self, path: &Path) -> Option<&PathBuf> {
        let length = path.metadata().ok().filter(|metadata| metadata.is_file())?.len();
        self.inputs.get(&length)?.iter().find(|input| same_file::is_same_file(input, path).unwrap_or(false))
    }

    /// Permissions do not tell of a read-only disk, so a file is made to find out.
    fn check_folder(&mut self, file: &Path) -> Result<()> {
        if let Some(folder) = file.parent().filter(|&folder| self.writable_folders.insert(folder.into())) {
            uninterrupted(|| tempfile::tempfile_in(folder))??;
        }
        Ok(())
    }
}

fn real_path_of_missing(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
