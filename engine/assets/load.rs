//! Chooses the importer for a model file.

use super::{
    LoadOptions, Model, UpAxis, collada,
    import::{Input, ModelBuilder, Outcome},
    load_gltf_with, obj, ply, stl, urdf,
};
use crate::{Error, Result};
use std::path::Path;

/// The extensions of the files that [`load_model`] reads.
pub const MODEL_EXTENSIONS: &[&str] = &["gltf", "glb", "obj", "stl", "ply", "dae", "urdf"];

/// Loads a glTF, OBJ, STL, PLY, COLLADA or URDF file with the files that it names. The extension chooses the format, in
/// any letter case. A file with any other extension is tried as glTF.
///
/// The model has +Y up, and is in metres. What cannot be drawn as authored, a missing texture included, is listed in
/// [`Model::warnings`].
///
/// ```
/// # use farview::prelude::*;
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("square.obj");
/// std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n").unwrap();
/// assert_eq!(load_model(&path)?.summary().triangles, 2);
/// # Ok::<(), farview::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Read`] if the file cannot be read. If it is damaged or past a limit, [`Error::Gltf`] for glTF and
/// [`Error::Model`] for the other formats.
pub fn load_model(path: impl AsRef<Path>) -> Result<Model> {
    load_model_with(path, &LoadOptions::default())
}

/// Like [`load_model`], with options and progress.
///
/// # Errors
///
/// As for [`load_model`], which includes options that the file has nothing for. [`Error::Cancelled`] after
/// [`LoadProgress::cancel`](crate::LoadProgress::cancel).
pub fn load_model_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Model> {
    let path = path.as_ref();
    let extension = extension_of(path);
    let refusal = |reason: &str| Err(Error::Model { path: path.into(), reason: reason.into() });
    if options.collision && extension != "urdf" {
        return refusal("only a URDF file has collision geometry");
    }
    let read: fn(&mut Input, &mut ModelBuilder) -> Outcome<()> = match extension.as_str() {
        "obj" => obj::read,
        "stl" => stl::read,
        "ply" => ply::read,
        "dae" => collada::read,
        "urdf" => |input, builder| urdf::read(input, builder, load_link_mesh),
        "xacro" => return refusal(urdf::EXPAND_XACRO),
        "gltf" | "glb" => return load_gltf_with(path, options),
        _ => return load_gltf_with(path, options).map_err(list_formats),
    };
    if options.scene.is_some() || options.variant.is_some() {
        return refusal("only a glTF file has scenes and variants to choose from");
    }
    options.progress.set(0.0);
    let mut input = Input::open(path, &options.progress).map_err(|cause| Error::Read { path: path.into(), cause })?;
    if input.length() == 0 {
        return refusal("the file is empty");
    }
    let mut builder = ModelBuilder::new(path, options);
    let model = read(&mut input, &mut builder).and_then(|()| builder.finish());
    if options.progress.is_cancelled() {
        return Err(Error::Cancelled);
    }
    model.inspect(|_| options.progress.set(1.0)).map_err(|reason| Error::Model { path: path.into(), reason })
}

fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// A robot's mesh keeps its own axes, as in ROS.
fn load_link_mesh(path: &Path) -> Outcome<Model> {
    if extension_of(path) == "urdf" {
        return Err(format!("{path:?} is a robot, not a mesh"));
    }
    load_model_with(path, &LoadOptions::default().with_up(UpAxis::Y)).map_err(|error| error.to_string())
}

fn list_formats(error: Error) -> Error {
    let Error::Gltf { file, reason } = error else { return error };
    let known = MODEL_EXTENSIONS.join(", .");
    Error::Gltf { file, reason: format!("its name ends in none of .{known}, and read as glTF, {reason}") }
}
