//! Textures and environments that know their files, and so can be named in saved ones.

use super::{ColorSpace, Environment, EnvironmentHandle, TextureHandle, gltf, read_file};
use crate::{Error, Result};
use std::path::Path;

impl TextureHandle {
    /// Reads a PNG, JPEG, WebP or KTX2 file. Saved scenes and materials name the texture by its path.
    pub fn load(path: impl AsRef<Path>, color_space: ColorSpace) -> Result<Self> {
        let path = path.as_ref();
        let handle = Self::of_file(path, Default::default());
        let decoded = gltf::decode_image(&handle, color_space, &read_file(path)?);
        decoded.map(|()| handle).map_err(|reason| Error::damaged(path, reason))
    }
}

impl EnvironmentHandle {
    /// Reads a file as [`Environment::load`] does. Saved scenes name the environment by its path.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::of_file(path.as_ref(), Environment::load(&path)?))
    }
}
