//! Textures and environments that know their files, and so can be named in saved ones.

use super::{ColorSpace, Environment, EnvironmentHandle, TextureHandle, gltf};
use crate::{Error, Result};
use std::{io, path::Path};

impl TextureHandle {
    /// Reads a PNG, JPEG, WebP or KTX2 file. Saved scenes and materials name the texture by its path.
    pub fn load(path: impl AsRef<Path>, color_space: ColorSpace) -> Result<Self> {
        let path = path.as_ref();
        let handle = Self::of_file(path, Default::default());
        let decoded = gltf::decode_image(&handle, color_space, &read_file(path)?);
        let damaged =
            |reason| Error::Read { path: path.into(), cause: io::Error::new(io::ErrorKind::InvalidData, reason) };
        decoded.map(|()| handle).map_err(damaged)
    }
}

impl EnvironmentHandle {
    /// Reads a file as [`Environment::load`] does. Saved scenes name the environment by its path.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        gltf::read_start(path, 0, &|_| Ok(())).map_err(|cause| Error::Read { path: path.into(), cause })?;
        Ok(Self::of_file(path, Environment::load(path)?))
    }
}

/// Refuses what is not a regular file, since a pipe or a device may never end.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    gltf::read_start(path, u64::MAX, &|_| Ok(())).map_err(|cause| Error::Read { path: path.into(), cause })
}
