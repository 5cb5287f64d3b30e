//! Material files.

use super::{
    assets::AssetCache,
    document::{self, Document},
};
use crate::{
    Result,
    assets::{Material, MaterialHandle, Texture, TextureHandle, paths},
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

    /// Writes a material file, whole or not at all.
    ///
    /// # Errors
    ///
    /// [`Error::Save`](crate::Error::Save) if a texture has no [file](crate::Handle::path), a value is out of range,
    /// or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        document::save(path.as_ref(), |folder| record(self, folder))
    }
}

impl MaterialHandle {
    /// Reads a file as [`Material::load`] does. Saved scenes name the material by its path, unless it has been
    /// replaced by something that the file does not hold.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::of_file(path.as_ref(), Material::load(&path)?))
    }
}

/// The material's record for a file in `folder`: its textures are replaced by their relative paths.
pub fn record(material: &Material, folder: &Path) -> Result<Material, String> {
    let mut record = material.clone();
    for (field, _, texture) in record.textures_mut() {
        let path = texture.path().ok_or_else(|| format!("the `{field}` of a material has no file of its own"))?;
        *texture = TextureHandle::named(paths::relative(folder, path)?, Texture::default());
    }
    Ok(record)
}

/// The material's file, if that file still holds the material's current value.
pub fn current_file(handle: &MaterialHandle) -> Option<&Path> {
    let file = handle.path()?;
    let text = |material: Material| document::options().to_string(&material).ok();
    let is_saved = || {
        let on_disk = text(Document::read(file).ok()?.parse().ok()?)?;
        Some(on_disk == text(record(&handle.get(), &paths::folder_of(file)).ok()?)?)
    };
    (!handle.was_replaced() || is_saved() == Some(true)).then_some(file)
}
