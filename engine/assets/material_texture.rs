//! A texture slot of a material: the texture, its sampler and its UV transform.

use super::{Sampler, TextureHandle};
use derive_setters::Setters;
use glam::Affine2;
use serde::{Deserialize, Serialize};

/// A texture as a material uses it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct MaterialTexture {
    /// The picture.
    #[setters(into)]
    pub texture: TextureHandle,
    /// How it is filtered and repeated.
    pub sampler: Sampler,
    /// Which of the mesh's UVs it follows: 0 for the first, 1 for the second.
    pub uv_set: u32,
    /// From those UVs to the picture's coordinates.
    pub transform: Affine2,
}

impl MaterialTexture {
    /// The texture on the first UVs, repeated and filtered trilinearly.
    pub fn new(texture: impl Into<TextureHandle>) -> Self {
        Self { texture: texture.into(), sampler: Sampler::default(), uv_set: 0, transform: Affine2::IDENTITY }
    }
}
