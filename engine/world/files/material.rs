//! Material files.

use super::{assets::AssetCache, document::Document, draft};
use crate::{
    Result,
    assets::{
        ColorSpace, Material, MaterialHandle, MaterialShader, ShaderHandle, SurfaceShader, Texture, TextureHandle,
        TextureRole, paths,
    },
};
use std::path::Path;

impl Material {
    /// Reads a material file and its textures.
    ///
    /// A texture that cannot be read is logged as a warning. It then changes nothing in the picture, and keeps its
    /// path.
    ///
    /// # Errors
    ///
    /// [`Error::Read`](crate::Error::Read) or [`Error::Mistake`](crate::Error::Mistake).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let mut assets = AssetCache::default();
        let material = assets.read_material(path.as_ref())?;
        assets.warnings.iter().for_each(|warning| tracing::warn!("{warning:?}"));
        Ok(material)
    }

    /// Writes a material file, whole or not at all. If the file holds a material already, only the values that differ
    /// are rewritten.
    ///
    /// # Errors
    ///
    /// [`Error::Save`](crate::Error::Save) if a texture has no [file](crate::Handle::path) or has been replaced by a
    /// picture that its file does not hold, a value is out of range, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        draft::save(path.as_ref(), |folder| {
            let record = record(self, folder)?;
            self.texture_handles().try_for_each(check_texture)?;
            Ok(record)
        })
    }
}

impl MaterialHandle {
    /// Reads a file as [`Material::load`] does. Saved scenes name the material by its path, unless it has been
    /// replaced by something that the file does not hold.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::of_file(path.as_ref(), Material::load(&path)?))
    }
}

/// The material's record for a file in `folder`: its textures and shader are replaced by their relative paths.
pub fn record(material: &Material, folder: &Path) -> Result<Material, String> {
    let mut record = material.clone();
    for (field, role, texture) in record.textures_mut() {
        *texture = texture_record(field, role, texture, folder)?;
    }
    record.shader.iter_mut().try_for_each(|shader| name_shader(shader, folder))?;
    Ok(record)
}

/// Replaces a shader's code by its relative path.
pub fn name_shader(shader: &mut MaterialShader, folder: &Path) -> Result<(), String> {
    let path = shader.code.path().filter(|_| !shader.code.was_replaced());
    let path = path.ok_or("the `shader` of a material has no file of its own; write it to one, and load that")?;
    shader.code = ShaderHandle::named(paths::relative(folder, path)?, SurfaceShader::default());
    Ok(())
}

/// The record of the texture in a material's `field`, which is its relative path.
pub fn texture_record(
    field: &str,
    role: TextureRole,
    texture: &TextureHandle,
    folder: &Path,
) -> Result<TextureHandle, String> {
    let path = texture.path().ok_or_else(|| format!("the `{field}` of a material has no file of its own"))?;
    let space = if role == TextureRole::Color { ColorSpace::Srgb } else { ColorSpace::Linear };
    if !texture.was_replaced() && texture.get().is_srgb() != (space == ColorSpace::Srgb) {
        let file = path.display();
        return Err(format!(
            "a file's `{field}` is read as `{space:?}`, and {file} was loaded in the other colour space"
        ));
    }
    Ok(TextureHandle::named(paths::relative(folder, path)?, Texture::default()))
}

/// Checks that loading the texture again would give its current picture.
pub fn check_texture(texture: &TextureHandle) -> Result<(), String> {
    if texture.matches_its_file() {
        return Ok(());
    }
    let name = texture.name().unwrap_or_default();
    Err(format!("the texture {name:?} has been replaced by a picture that no file holds; save that, and load it"))
}

/// A record from a file in `old_folder`, with its paths relative to `folder`.
pub fn moved(record: &Material, old_folder: &Path, folder: &Path) -> Result<Material, String> {
    let mut record = record.clone();
    for (_, _, texture) in record.textures_mut() {
        let path = paths::resolve(old_folder, texture.name().unwrap_or_default())?;
        *texture = TextureHandle::named(paths::relative(folder, &path)?, Texture::default());
    }
    if let Some(MaterialShader { code, .. }) = &mut record.shader {
        let path = paths::resolve(old_folder, code.name().unwrap_or_default())?;
        *code = ShaderHandle::named(paths::relative(folder, &path)?, SurfaceShader::default());
    }
    Ok(record)
}

/// The material's file, if that file still holds the material's current value.
pub fn current_file(handle: &MaterialHandle) -> Option<&Path> {
    let file = handle.path()?;
    if !handle.was_replaced() {
        return Some(file);
    }
    let folder = paths::folder_of(file);
    let now = draft::compact(&record(&handle.get(), &folder).ok()?).ok()?;
    // A missing file loads as the default material.
    let on_disk = Document::read(file).map_or(Ok(Material::default()), |document| document.parse()).ok()?;
    (draft::compact(&moved(&on_disk, &folder, &folder).ok()?).ok()? == now).then_some(file)
}
