//! What the world remembers of a scene's file, so that a save can keep the file's text.

use super::{Project, document::Document};
use crate::assets::{Material, WeakHandle};
use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

/// A scene file as it was loaded. It is a component of the entity that the scene was spawned under.
pub struct Source {
    /// The absolute path. The document's own is as it was given, and the working directory may change.
    pub path: PathBuf,
    pub document: Document,
    pub project: Option<Project>,
    /// The file's named materials. They are weak, so that remembering a file keeps no texture alive.
    pub materials: BTreeMap<String, WeakHandle<Material>>,
}

/// The component that says where in a file an entity is written.
#[derive(Clone)]
pub struct Written {
    pub source: Arc<Source>,
    /// The entity's index among all of the file's, in the order of the text.
    pub index: usize,
    /// Whether the file gives it no parent.
    pub is_root: bool,
    /// Grows with each scene that is spawned, which keeps the roots of several in order.
    pub copy: u64,
}
