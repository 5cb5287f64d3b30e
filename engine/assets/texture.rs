//! Textures on the CPU, and the samplers that filter and repeat them.

use super::{Handle, basis::BlockImage};
use crate::{Error, Result};
use derive_setters::Setters;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A handle to a [`Texture`].
pub type TextureHandle = Handle<Texture>;

/// A picture that materials sample. Its mipmaps are made when it is uploaded, unless its file brought them.
///
/// ```
/// # use farview::{ColorSpace, Filter, MaterialTexture, Sampler, Texture, prelude::*};
/// let [black, white] = [[0, 0, 0, 255], [255; 4]];
/// let checker = Texture::from_rgba8(2, 2, [black, white, white, black].concat(), ColorSpace::Srgb)?;
/// let crisp = MaterialTexture::new(checker).with_sampler(Sampler::default().with_mag_filter(Filter::Nearest));
/// let material = Material::default().with_albedo_texture(crisp);
/// assert_eq!(material.texture_handles().count(), 1);
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone)]
pub struct Texture(pub(crate) TextureSource);

#[derive(Clone, PartialEq)]
pub(crate) enum TextureSource {
    Rgba8 {
        width: u32,
        height: u32,
        color_space: ColorSpace,
        pixels: Vec<u8>,
    },
    /// Linear data.
    Rgba16 {
        width: u32,
        height: u32,
        pixels: Vec<u16>,
    },
    Blocks {
        image: Arc<BlockImage>,
        color_space: ColorSpace,
    },
    /// What the offscreen target with this key last drew.
    Target(u64),
}

impl Texture {
    pub(crate) fn is_srgb(&self) -> bool {
        use {
            ColorSpace::Srgb,
            TextureSource::{Blocks, Rgba8},
        };
        matches!(self.0, Rgba8 { color_space: Srgb, .. } | Blocks { color_space: Srgb, .. })
    }

    /// A texture from four bytes a pixel, top row first.
    pub fn from_rgba8(width: u32, height: u32, pixels: Vec<u8>, color_space: ColorSpace) -> Result<Self> {
        check_length(pixels.len(), "bytes", width, height)?;
        Ok(Self(TextureSource::Rgba8 { width, height, color_space, pixels }))
    }

    /// A linear texture from four 16-bit values a pixel, top row first. It is for data that 8 bits would show in steps,
    /// such as the normals of a smooth, glossy surface.
    pub fn from_rgba16(width: u32, height: u32, pixels: Vec<u16>) -> Result<Self> {
        check_length(pixels.len(), "values", width, height)?;
        Ok(Self(TextureSource::Rgba16 { width, height, pixels }))
    }
}

fn check_length(length: usize, noun: &str, width: u32, height: u32) -> Result<()> {
    if length == 0 || length as u128 != u128::from(width) * u128::from(height) * 4 {
        return Err(Error::invalid("texture", format!("{length} {noun} are not {width}x{height} RGBA pixels")));
    }
    Ok(())
}

impl Default for Texture {
    /// One white pixel.
    fn default() -> Self {
        Self(TextureSource::Rgba8 { width: 1, height: 1, color_space: ColorSpace::Linear, pixels: vec![255; 4] })
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.0 {
            TextureSource::Rgba8 { width, height, color_space, .. } => {
                write!(f, "Texture({width}x{height}, {color_space:?})")
            }
            TextureSource::Rgba16 { width, height, .. } => write!(f, "Texture({width}x{height}, Linear, 16-bit)"),
            TextureSource::Blocks { image, color_space } => {
                write!(f, "Texture({}x{}, {color_space:?}, BC7)", image.width, image.height)
            }
            TextureSource::Target(_) => write!(f, "Texture(offscreen target)"),
        }
    }
}

/// How a texture's bytes encode its colour channels. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ColorSpace {
    /// For colours: albedo and emission.
    Srgb,
    /// For data: normals, roughness and occlusion.
    Linear,
}

/// How a texture is filtered and repeated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct Sampler {
    /// Across the picture.
    pub wrap_u: Wrap,
    /// Down the picture.
    pub wrap_v: Wrap,
    /// Where a texel is larger than a pixel.
    pub mag_filter: Filter,
    /// Where a texel is smaller than a pixel.
    pub min_filter: Filter,
    /// Between mipmap levels; `None` samples the full-size level only.
    pub mipmap_filter: Option<Filter>,
}

impl Default for Sampler {
    /// Repeating and trilinear.
    fn default() -> Self {
        Self {
            wrap_u: Wrap::Repeat,
            wrap_v: Wrap::Repeat,
            mag_filter: Filter::Linear,
            min_filter: Filter::Linear,
            mipmap_filter: Some(Filter::Linear),
        }
    }
}

/// What lies outside texture coordinates 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Wrap {
    /// The picture again.
    Repeat,
    /// The picture again, every other copy mirrored.
    Mirror,
    /// The picture's edge.
    Clamp,
}

/// How samples between texels are made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest texel.
    Nearest,
    /// A blend of the neighbours.
    Linear,
}
