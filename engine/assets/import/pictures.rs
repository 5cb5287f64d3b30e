//! Decodes image files into textures.

use super::{Outcome, limits};
use crate::assets::{ColorSpace, Texture, TextureHandle, TextureSource, basis::Ktx2, codec};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use std::{io::Cursor, sync::Arc};

/// Fills `handle` from the bytes of an image that stands alone.
pub fn decode_image(handle: &TextureHandle, space: ColorSpace, file: &[u8]) -> Outcome<()> {
    codec::catch_panics(|| decoded_size(file).and_then(|_| fill(&[(space, handle.clone())], file)))
}

pub fn decoded_size(file: &[u8]) -> Outcome<u64> {
    let ((width, height), quarter_bytes_per_pixel) = if file.starts_with(Ktx2::MAGIC) {
        let image = Ktx2::open(file)?;
        // BC7 takes one byte a pixel, and its mipmaps under half as much again.
        ((image.width, image.height), if image.has_mipmaps() { 6 } else { 16 })
    } else {
        let decoder = reader(file)?.into_decoder().map_err(undecodable)?;
        (decoder.dimensions(), if is_deep(decoder.color_type()) { 32 } else { 16 })
    };
    limits::check("pixels a side", width.max(height).into(), limits::IMAGE_SIDE.into())?;
    Ok(u64::from(width) * u64::from(height) * quarter_bytes_per_pixel / 4)
}

pub fn fill(textures: &[(ColorSpace, TextureHandle)], file: &[u8]) -> Outcome<()> {
    let ((width, height), pixels) = match file.starts_with(Ktx2::MAGIC).then(|| Ktx2::open(file)).transpose()? {
        Some(image) if image.has_mipmaps() => {
            let image = Arc::new(image.blocks()?);
            for (color_space, handle) in textures {
                handle.replace(Texture(TextureSource::Blocks { image: image.clone(), color_space: *color_space }));
            }
            return Ok(());
        }
        Some(image) => ((image.width, image.height), image.pixels()?),
        None => {
            let image = decode_picture(file)?;
            if is_deep(image.color()) {
                return fill_deep(textures, &image);
            }
            ((image.width(), image.height()), image.into_rgba8().into_raw())
        }
    };
    for ((space, handle), pixels) in textures.iter().zip(std::iter::repeat_n(pixels, textures.len())) {
        handle.replace(Texture::from_rgba8(width, height, pixels, *space).map_err(|error| error.to_string())?);
    }
    Ok(())
}

/// Linear data keeps 16 bits. Colours get 8, because no wider format decodes sRGB as it filters.
fn fill_deep(textures: &[(ColorSpace, TextureHandle)], image: &DynamicImage) -> Outcome<()> {
    for (space, handle) in textures {
        let texture = match space {
            ColorSpace::Linear => Texture::from_rgba16(image.width(), image.height(), image.to_rgba16().into_raw()),
            ColorSpace::Srgb => Texture::from_rgba8(image.width(), image.height(), image.to_rgba8().into_raw(), *space),
        };
        handle.replace(texture.map_err(|error| error.to_string())?);
    }
    Ok(())
}

/// Whether a channel has more than 8 bits.
fn is_deep(color: image::ColorType) -> bool {
    color.bytes_per_pixel() > color.channel_count()
}

pub fn decode_picture(file: &[u8]) -> Outcome<DynamicImage> {
    // There must be room for two copies: the decoder's own and the RGBA result.
    codec::check_allocatable(decoded_size(file)? as usize * 2)?;
    let mut reader = reader(file)?;
    let mut allowance = image::Limits::default();
    // The decoder's own allowance is too small for the largest image at 16 bits a channel.
    allowance.max_alloc = Some(u64::from(limits::IMAGE_SIDE).pow(2) * 9);
    reader.limits(allowance);
    reader.decode().map_err(undecodable)
}

fn reader(file: &[u8]) -> Outcome<ImageReader<Cursor<&[u8]>>> {
    // TGA is the one format without a signature, so it is what remains if no other is recognised.
    ImageReader::with_format(Cursor::new(file), ImageFormat::Tga).with_guessed_format().map_err(undecodable)
}

fn undecodable(error: impl std::fmt::Display) -> String {
    format!("it cannot be decoded as PNG, JPEG, WebP, TIFF, BMP or TGA ({})", error.to_string().trim_end())
}
