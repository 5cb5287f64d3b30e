//! The small files that the editor keeps for itself. Each starts with a format version.

use crate::output::OutputFile;
use anyhow::{Context, Result, ensure};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use std::{fs, io::Write, path::Path};

const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u64,
    contents: T,
}

pub fn read<T: DeserializeOwned>(file: &Path) -> Result<T> {
    ensure!(file.is_file(), "it is not a file");
    let text = fs::read_to_string(file)?;
    // The version goes first, since a newer file may hold anything.
    let Stored::<IgnoredAny> { version, .. } = ron::from_str(&text)?;
    ensure!(version <= FORMAT_VERSION, "format version {version} is newer than this farview's {FORMAT_VERSION}");
    Ok(ron::from_str::<Stored<T>>(&text)?.contents)
}

/// Replaces the file atomically, and makes its folder if that is missing.
pub fn write(file: &Path, contents: &impl Serialize) -> Result<()> {
    let folder = file.parent().context("it is in no folder")?;
    let text = ron::ser::to_string_pretty(&Stored { version: FORMAT_VERSION, contents }, Default::default())?;
    fs::create_dir_all(folder)?;
    OutputFile::create(file)?.save(|file| Ok(file.write_all(text.as_bytes())?))
}
