//! Textures and environments that know their files, and so can be named in saved ones.

use super::{ColorSpace, Environment, EnvironmentHandle, TextureHandle, import::pictures, read_file};
use crate::{Error, Result};
use std::path::Path;

impl TextureHandle {
    /// Reads a PNG, JPEG, WebP, KTX2, TIFF, BMP or TGA file. Saved scenes and materials name the texture by its path.
    pub fn load(path: impl AsRef<Path>, color_space: ColorSpace) -> Result<Self> {
        let path = path.as_ref();
        let handle = Self::of_file(path, Default::default());
        let decoded = pictures::decode_image(&handle, color_space, &read_file(path)?);
        decoded.map_err(|reason| Error::damaged(path, reason))?;
        handle.mark_loaded();
        Ok(handle)
    }

    /// Whether the picture is the one that was loaded, or has been replaced by what the file holds now.
    pub(crate) fn matches_its_file(&self) -> bool {
        let holds = |path, space| Self::load(path, space).is_ok_and(|file| file.get().0 == self.get().0);
        let spaces = [ColorSpace::Srgb, ColorSpace::Linear];
        !self.was_replaced() || self.path().is_some_and(|path| spaces.into_iter().any(|space| holds(path, space)))
    }
}

impl EnvironmentHandle {
    /// Reads a file as [`Environment::load`] does. Saved scenes name the environment by its path.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::of_file(path.as_ref(), Environment::load(&path)?))
    }

    /// Whether the picture is the one that was loaded, or has been replaced by what the file holds now.
    pub(crate) fn matches_its_file(&self) -> bool {
        let now = self.get();
        let is_same = |file: &Environment| file.nits == now.nits && file.texels == now.texels;
        !self.was_replaced() || self.path().is_some_and(|path| Self::load(path).is_ok_and(|file| is_same(&file.get())))
    }
}
