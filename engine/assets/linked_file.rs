//! Files that a setting names by their path.
//!
//! Settings are `Copy`, so they cannot own what such a file holds. Each distinct file is kept until the program ends
//! instead, and a setting refers to it. serde gives a value no context, so the folder that a document's paths are
//! relative to is passed through a thread-local.

use super::{paths, read_file};
use crate::{Error, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _, ser::Error as _};
use std::{
    any::{Any, TypeId},
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    fmt,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

/// What one kind of linked file holds.
pub(crate) trait FileContents: PartialEq + Send + Sync + Sized + 'static {
    /// The error is the reason, without the file's name.
    fn parse(bytes: &[u8]) -> Result<Self, String>;
}

/// Two are equal if they have the same path and the same contents.
pub(crate) struct LinkedFile<T: 'static>(&'static Kept<T>);

#[derive(PartialEq)]
struct Kept<T> {
    path: PathBuf,
    /// `None` if a document named the file and it could not be loaded. The path stays, so that a save does not lose it.
    contents: Option<T>,
}

type AnyKept = &'static (dyn Any + Sync + Send);

/// A file that a document names, and whether it could be loaded.
pub(crate) struct Link {
    pub path: PathBuf,
    pub loaded: Result<()>,
}

struct DocumentContext {
    folder: PathBuf,
    links: Vec<Link>,
    /// However often the document names a file, it is read once.
    known: HashMap<(TypeId, PathBuf), AnyKept>,
}

thread_local! {
    static DOCUMENT: RefCell<Option<DocumentContext>> = const { RefCell::new(None) };
}

/// Serialises or deserialises a document whose paths are relative to `folder`. Also returns the files that it named.
pub(crate) fn in_document<R>(folder: &Path, convert: impl FnOnce() -> R) -> (R, Vec<Link>) {
    let context = DocumentContext { folder: folder.into(), links: Vec::new(), known: HashMap::new() };
    let outer = DOCUMENT.replace(Some(context));
    let converted = convert();
    let links = DOCUMENT.replace(outer).map(|context| context.links);
    (converted, links.unwrap_or_default())
}

impl<T: FileContents> LinkedFile<T> {
    pub fn load(path: &Path) -> Result<Self> {
        let contents = T::parse(&read_file(path)?).map_err(|reason| Error::damaged(path, reason))?;
        Ok(Self::intern(Kept { path: paths::absolute(path), contents: Some(contents) }))
    }

    /// The absolute path.
    pub fn path(self) -> &'static Path {
        &self.0.path
    }

    pub fn contents(self) -> Option<&'static T> {
        self.0.contents.as_ref()
    }

    fn intern(new: Kept<T>) -> Self {
        static KEPT: Mutex<BTreeMap<PathBuf, Vec<AnyKept>>> = Mutex::new(BTreeMap::new());
        let mut by_path = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = by_path.entry(new.path.clone()).or_default();
        if let Some(same) = kept.iter().filter_map(|old| old.downcast_ref::<Kept<T>>()).find(|old| **old == new) {
            return Self(same);
        }
        let new = &*Box::leak(Box::new(new));
        kept.push(new);
        Self(new)
    }
}

impl DocumentContext {
    fn link<T: FileContents>(&mut self, name: &str) -> Result<LinkedFile<T>, String> {
        let path = paths::resolve(&self.folder, name)?;
        let key = (TypeId::of::<T>(), path.clone());
        if let Some(known) = self.known.get(&key).and_then(|known| known.downcast_ref()) {
            return Ok(LinkedFile(known));
        }
        let loaded = LinkedFile::load(&path);
        let placeholder = || LinkedFile::intern(Kept { path: path.clone(), contents: None });
        let file = loaded.as_ref().map_or_else(|_| placeholder(), |file| *file);
        self.known.insert(key, file.0);
        self.links.push(Link { path, loaded: loaded.map(drop) });
        Ok(file)
    }
}

impl<T> Serialize for LinkedFile<T> {
    /// As a path, which is absolute outside a document.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let path = &self.0.path;
        match DOCUMENT.with_borrow(|document| Some(paths::relative(&document.as_ref()?.folder, path))) {
            Some(name) => name.map_err(S::Error::custom)?.serialize(serializer),
            None => path.to_string_lossy().serialize(serializer),
        }
    }
}

impl<'de, T: FileContents> Deserialize<'de> for LinkedFile<T> {
    /// Outside a document, nothing could report a file that does not load, so that is an error.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let file = DOCUMENT.with_borrow_mut(|document| match document {
            Some(document) => document.link(&name),
            None => Self::load(Path::new(&name)).map_err(|error| error.to_string()),
        });
        file.map_err(D::Error::custom)
    }
}

impl<T> Clone for LinkedFile<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for LinkedFile<T> {}

impl<T> PartialEq for LinkedFile<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> fmt::Debug for LinkedFile<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.path.fmt(f)
    }
}
