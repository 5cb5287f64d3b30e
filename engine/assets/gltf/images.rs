//! Decodes the images that materials ask for, in parallel.

use super::{Outcome, Source, limits, list::Uint, options::Phase, warnings::Warnings};
use crate::assets::{ColorSpace, Texture, TextureHandle, TextureSource, basis::Ktx2, codec};
use image::{DynamicImage, ImageDecoder, ImageReader};
use rayon::prelude::*;
use std::{
    borrow::Cow,
    collections::{BTreeMap, HashSet},
    io::Cursor,
    sync::Arc,
};

/// The textures wanted of each image: one for each colour space that it is used in.
#[derive(Default)]
pub struct Images(BTreeMap<Uint, Vec<(ColorSpace, TextureHandle)>>);

impl Images {
    /// A handle that [`decode`](Self::decode) fills.
    pub fn request(&mut self, source: &Source, image: Uint, space: ColorSpace) -> TextureHandle {
        let textures = self.0.entry(image).or_default();
        if let Some((_, known)) = textures.iter().find(|(known, _)| *known == space) {
            return known.clone();
        }
        let suffix = if space == ColorSpace::Srgb { "srgb" } else { "linear" };
        let handle = TextureHandle::named(format!("{}#image{image}/{suffix}", source.name), Texture::default());
        textures.push((space, handle.clone()));
        handle
    }

    /// Returns the ids of the handles that were filled. An image that fails is a warning.
    pub fn decode(self, source: &Source, warnings: &mut Warnings) -> Outcome<HashSet<u64>> {
        // The headers are read first, so that too large a total is refused before anything is decoded.
        let phase = source.progress.phase(Phase::IMAGES, 0);
        let size =
            |(&image, _)| phase.advance(0).and_then(|()| codec::catch_panics(|| decoded_size(&read(source, image)?)));
        let sizes: Vec<_> = self.0.par_iter().map(size).collect();
        let wanted: Vec<_> = self.0.into_iter().zip(sizes).collect();
        let total =
            wanted.iter().map(|((_, textures), size)| size.as_ref().unwrap_or(&0) * textures.len() as u64).sum();
        limits::check("bytes of decoded textures", total, limits::TEXTURE_BYTES)?;

        let phase = source.progress.phase(Phase::IMAGES, total);
        let decode = |((image, textures), size): &((Uint, Vec<_>), Outcome<u64>)| {
            phase.advance(size.clone()? * textures.len() as u64)?;
            codec::catch_panics(|| fill(textures, &read(source, *image)?))
        };
        let outcomes: Vec<_> = wanted.par_iter().map(decode).collect();
        let mut filled = HashSet::new();
        for (((image, textures), _), outcome) in wanted.iter().zip(outcomes) {
            match outcome {
                Ok(()) => filled.extend(textures.iter().map(|(_, handle)| handle.id())),
                Err(reason) => warnings.add(&format!("image {image} is left out: {reason}")),
            }
        }
        Ok(filled)
    }
}

/// Fills `handle` from the bytes of an image that stands alone.
pub fn decode_image(handle: &TextureHandle, space: ColorSpace, file: &[u8]) -> Outcome<()> {
    codec::catch_panics(|| decoded_size(file).and_then(|_| fill(&[(space, handle.clone())], file)))
}

fn read<'a>(source: &'a Source, image: Uint) -> Outcome<Cow<'a, [u8]>> {
    let image = source.document.images.get(image)?;
    match (image.buffer_view, &image.uri) {
        (Some(view), _) => Ok(Cow::Borrowed(source.buffers.view(view)?.bytes)),
        (None, Some(uri)) => Ok(Cow::Owned(source.files.read(uri, u64::MAX, &|_| Ok(()))?)),
        (None, None) => Err("it has neither a URI nor a buffer view".into()),
    }
}

fn decoded_size(file: &[u8]) -> Outcome<u64> {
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

fn fill(textures: &[(ColorSpace, TextureHandle)], file: &[u8]) -> Outcome<()> {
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

fn decode_picture(file: &[u8]) -> Outcome<DynamicImage> {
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
    ImageReader::new(Cursor::new(file)).with_guessed_format().map_err(undecodable)
}

fn undecodable(error: impl std::fmt::Display) -> String {
    format!("it cannot be decoded as PNG, JPEG or WebP ({})", error.to_string().trim_end())
}
