//! The glTF 2.0 importer. `docs/gltf.md` says what it reads.
//!
//! Bytes become a [`Document`] and its buffers; then the scene is walked, and what it uses is decoded.

mod accessor;
mod buffers;
mod cameras;
mod container;
mod extensions;
mod geometry;
mod hierarchy;
mod images;
mod instancing;
mod lights;
mod limits;
mod list;
mod materials;
mod meshes;
mod scene;
mod schema;
#[cfg(test)]
mod tests;
mod transforms;
mod uri;
mod warnings;

use super::Model;
use crate::{Error, Result};
use buffers::Buffers;
use container::Container;
use schema::{Document, Header};
use std::path::Path;
use warnings::Warnings;

/// Loads the default scene of a `.gltf` or `.glb` file, with the buffers and images that it names.
///
/// What cannot be drawn as authored, a missing texture included, is listed in [`Model::warnings`].
///
/// # Errors
///
/// [`Error::Read`] if the file cannot be read. [`Error::Gltf`] if it is damaged, is past a limit, or requires
/// an extension that farview lacks.
pub fn load_gltf(path: impl AsRef<Path>) -> Result<Model> {
    let path = path.as_ref();
    let bytes = uri::read_file(path).map_err(|cause| Error::Read { path: path.into(), cause })?;
    let file = path.display().to_string();
    import(&bytes, &file, path.parent()).map_err(|reason| Error::Gltf { file, reason })
}

/// Like [`load_gltf`], from the contents of a self-contained file. It opens no other file.
///
/// # Errors
///
/// [`Error::Gltf`] as for [`load_gltf`], and if a buffer is in another file.
pub fn load_gltf_slice(bytes: &[u8]) -> Result<Model> {
    let file = "glTF in memory";
    import(bytes, file, None).map_err(|reason| Error::Gltf { file: file.into(), reason })
}

/// The error names the part of the file at fault; the entry points add the file's name.
type Outcome<T> = std::result::Result<T, String>;

/// A parsed file, from which parts are decoded.
struct Source<'a> {
    name: &'a str,
    /// Where relative URIs start.
    folder: Option<&'a Path>,
    document: &'a Document,
    buffers: Buffers<'a>,
}

fn import(bytes: &[u8], name: &str, folder: Option<&Path>) -> Outcome<Model> {
    let Container { json, binary } = Container::split(bytes)?;
    let mut warnings = Warnings::default();
    // The header goes first, because another version or an extension may change what the rest looks like.
    let header: Header = parse(json)?;
    if !header.asset.version.starts_with("2.") {
        return Err(format!("it is glTF {}, and only 2.0 is read", quoted(&header.asset.version)));
    }
    extensions::check(&header, &mut warnings)?;
    let document: Document = parse(json)?;
    let buffers = Buffers::load(&document, binary, folder)?;
    scene::import(&Source { name, folder, document: &document, buffers }, warnings)
}

fn parse<T: serde::de::DeserializeOwned>(json: &[u8]) -> Outcome<T> {
    serde_json::from_slice(json)
        .map_err(|error| if error.is_data() { error.to_string() } else { format!("it is not valid JSON: {error}") })
}

/// Text from the file, made short and safe for a one-line message.
fn quoted(text: &str) -> String {
    format!("{:?}", format!("{text:.200}"))
}
