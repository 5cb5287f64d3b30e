//! The glTF 2.0 importer. `docs/gltf.md` says what it reads.
//!
//! The bytes become a [`Document`] and its buffers; then the scene is walked, and what it uses is decoded.

mod accessor;
mod animation;
mod animation_schema;
mod buffers;
mod cameras;
mod container;
mod draco;
mod extensions;
mod geometry;
mod hierarchy;
mod images;
mod instancing;
mod lights;
mod limits;
mod list;
mod material_extensions;
mod material_factors;
mod material_schema;
mod material_textures;
mod materials;
mod meshes;
mod meshopt_views;
mod morphs;
mod scene;
mod schema;
mod skins;
mod source;
#[cfg(test)]
mod tests;
mod uri;
mod uv_sets;
mod variants;

use super::{
    Choice, Model,
    codec::quoted,
    import::{LoadOptions, LoadProgress, Outcome, Phase, Warnings},
    reading::{read_start, refuse_lfs_pointer},
};
use crate::{Error, Result};
use buffers::Buffers;
use container::Container;
use limits::Budget;
use schema::{Document, Header};
use source::Source;
use std::path::Path;
use uri::NamedFiles;

/// Loads the default scene of a `.gltf` or `.glb` file, with the buffers and images that it names.
///
/// What cannot be drawn as authored, a missing texture included, is listed in [`Model::warnings`].
///
/// # Errors
///
/// [`Error::Read`] if the file cannot be read. [`Error::Gltf`] if it is damaged, is past a limit, needs more
/// memory than there is, or requires an extension that farview lacks.
pub fn load_gltf(path: impl AsRef<Path>) -> Result<Model> {
    load_gltf_with(path, &LoadOptions::default())
}

/// Like [`load_gltf`], with a choice of scene and material variant, and with progress.
///
/// # Errors
///
/// As for [`load_gltf`]. [`Error::Gltf`] also if the file lacks the scene or the variant, and
/// [`Error::Cancelled`] after [`LoadProgress::cancel`].
pub fn load_gltf_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Model> {
    let path = path.as_ref();
    let progress = &options.progress;
    progress.set(0.0);
    let phase = progress.phase(Phase::FILE, path.metadata().map_or(0, |metadata| metadata.len()));
    let bytes = read_start(path, u64::MAX, &|bytes| phase.advance(bytes));
    let model = bytes.map_err(|cause| Error::Read { path: path.into(), cause }).and_then(|bytes| {
        let file = path.display().to_string();
        import(&bytes, &file, path.parent(), options).map_err(|reason| Error::Gltf { file, reason })
    });
    if progress.is_cancelled() {
        return Err(Error::Cancelled);
    }
    let source = Some(options.instance_of(path));
    model.map(|model| Model { source, ..model }).inspect(|_| progress.set(1.0))
}

/// Like [`load_gltf`], from the contents of a self-contained file. It opens no other file.
///
/// # Errors
///
/// [`Error::Gltf`] as for [`load_gltf`], and if a buffer is in another file.
pub fn load_gltf_slice(bytes: &[u8]) -> Result<Model> {
    let file = "glTF in memory";
    import(bytes, file, None, &LoadOptions::default()).map_err(|reason| Error::Gltf { file: file.into(), reason })
}

fn import(bytes: &[u8], name: &str, folder: Option<&Path>, options: &LoadOptions) -> Outcome<Model> {
    refuse_lfs_pointer(bytes)?;
    let Container { json, binary } = Container::split(bytes)?;
    let mut warnings = Warnings::default();
    // The header goes first, because another version or an extension may change what the rest looks like.
    let header: Header = parse(json)?;
    if !header.asset.version.starts_with("2.") {
        return Err(format!("it is glTF {}, and only 2.0 is read", quoted(&header.asset.version)));
    }
    extensions::check(&header, &mut warnings)?;
    let mut document: Document = parse(json)?;
    let scene = find(options.scene.as_ref(), "scene", &hierarchy::scene_names(&document))?;
    let variant = find(options.variant.as_ref(), "variant", &variants::names(&document))?;
    let progress = &options.progress;
    let visits = hierarchy::walk_scene(&document, scene)?;
    let meshes = scene::find_used_meshes(&document, &visits)?;

    let files = NamedFiles::find(&document, folder);
    let mut buffers = Buffers::load(&mut document, binary, &files, progress)?;
    let mut budget = Budget::for_decompression(buffers.stored_bytes());
    buffers.decompress(&mut budget, progress)?;
    draco::decompress(&mut document, &mut buffers, &meshes, &mut budget, progress)?;
    let source = Source { name, files, document: &document, buffers, progress, variant, up: options.up };
    Ok(Model { files: source.files.paths(), ..scene::import(&source, &visits, &meshes, warnings)? })
}

fn find(choice: Option<&Choice>, noun: &str, names: &[String]) -> Outcome<Option<usize>> {
    choice.map(|choice| choice.find(noun, names)).transpose().map_err(|error| error.to_string())
}

fn parse<T: serde::de::DeserializeOwned>(json: &[u8]) -> Outcome<T> {
    serde_json::from_slice(json)
        .map_err(|error| if error.is_data() { error.to_string() } else { format!("it is not valid JSON: {error}") })
}
