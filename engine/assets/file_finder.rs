//! Finds a file whose path was written on another system. Windows separates with `\`, Windows and macOS ignore letter
//! case, and macOS takes composed and decomposed accents for the same.

use std::{
    collections::HashMap,
    ffi::OsString,
    path::{Component, Path, PathBuf},
};
use unicode_normalization::UnicodeNormalization;

/// Links that lead back to their own folder could otherwise double the matches with each part of a path.
const MAX_MATCHES: usize = 64;

/// It lists a folder once, however many files are looked for there.
#[derive(Default)]
pub(super) struct FileFinder {
    /// The names in each folder, by their folded form.
    listings: HashMap<PathBuf, HashMap<String, Vec<OsString>>>,
}

impl FileFinder {
    /// The path of the file that `name` means in `folder`. A file of exactly that name is preferred. If no file or more
    /// than one matches, it is the path as it was written.
    pub fn find(&mut self, folder: &Path, name: &str) -> PathBuf {
        let exact = folder.join(name);
        if exact.exists() {
            return exact;
        }
        let written = folder.join(name.replace('\\', "/"));
        match self.matches(&written).as_slice() {
            [only] => only.clone(),
            _ => written,
        }
    }

    /// The files whose paths differ from this one only in case and in how accents are encoded, in order.
    pub fn matches(&mut self, path: &Path) -> Vec<PathBuf> {
        // The start of the path is taken as it is, as far as it exists.
        let start = path.ancestors().find(|start| start.exists()).unwrap_or(Path::new(""));
        let mut found = vec![start.to_owned()];
        for part in path.components().skip(start.components().count()) {
            found = found.iter().flat_map(|folder| self.entries(folder, part)).take(MAX_MATCHES).collect();
        }
        found.retain(|path| path.is_file());
        found.sort();
        found
    }

    fn entries(&mut self, folder: &Path, part: Component) -> Vec<PathBuf> {
        let Component::Normal(name) = part else { return vec![folder.join(part)] };
        let listing = self.listings.entry(folder.into()).or_insert_with(|| list(folder));
        let names = name.to_str().and_then(|name| listing.get(&fold(name)));
        names.into_iter().flatten().map(|name| folder.join(name)).collect()
    }
}

fn list(folder: &Path) -> HashMap<String, Vec<OsString>> {
    let mut listing = HashMap::<_, Vec<_>>::new();
    // An empty path is the working directory, but cannot be opened as it is.
    for entry in folder.join(".").read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        if let Some(folded) = name.to_str().map(fold) {
            listing.entry(folded).or_default().push(name);
        }
    }
    listing
}

fn fold(name: &str) -> String {
    name.chars().flat_map(char::to_lowercase).nfd().collect()
}
