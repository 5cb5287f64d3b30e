//! The parsed file that the importer's steps read from.

use super::{LoadProgress, buffers::Buffers, schema::Document, uri::NamedFiles};
use crate::assets::UpAxis;

/// A parsed file, from which parts are decoded.
pub struct Source<'a> {
    pub name: &'a str,
    pub files: NamedFiles,
    pub document: &'a Document,
    pub buffers: Buffers<'a>,
    pub progress: &'a LoadProgress,
    /// The chosen material variant.
    pub variant: Option<usize>,
    pub up: Option<UpAxis>,
}
