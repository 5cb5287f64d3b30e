//! Decodes the images that materials ask for, in parallel.

use super::{Outcome, Source, limits, list::Uint, uri, warnings::Warnings};
use crate::assets::{ColorSpace, Texture, TextureHandle};
use image::{ImageReader, RgbaImage};
use rayon::prelude::*;
use std::{
    borrow::Cow,
    collections::{BTreeMap, HashSet},
    io::Cursor,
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
        // Headers first, so that too much is refused before any of it is decoded.
        let sizes: Vec<_> = self.0.par_iter().map(|(&image, _)| decoded_size(source, image)).collect();
        let wanted: Vec<_> = self.0.into_iter().zip(sizes).collect();
        let total =
            wanted.iter().map(|((_, textures), size)| size.as_ref().unwrap_or(&0) * textures.len() as u64).sum();
        limits::check("bytes of decoded textures", total, limits::TEXTURE_BYTES)?;

        let outcomes: Vec<_> = wanted
            .par_iter()
            .map(|((image, textures), size)| size.clone().and_then(|_| fill(textures, pixels(source, *image)?)))
            .collect();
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

fn fill(textures: &[(ColorSpace, TextureHandle)], image: RgbaImage) -> Outcome<()> {
    let (width, height) = image.dimensions();
    for ((space, handle), pixels) in textures.iter().zip(std::iter::repeat_n(image.into_raw(), textures.len())) {
        handle.replace(Texture::from_rgba8(width, height, pixels, *space).map_err(|error| error.to_string())?);
    }
    Ok(())
}

fn decoded_size(source: &Source, image: Uint) -> Outcome<u64> {
    let (width, height) = reader(source, image)?.into_dimensions().map_err(undecodable)?;
    limits::check("pixels a side", width.max(height).into(), limits::IMAGE_SIDE.into())?;
    Ok(u64::from(width) * u64::from(height) * 4)
}

fn pixels(source: &Source, image: Uint) -> Outcome<RgbaImage> {
    let mut reader = reader(source, image)?;
    let mut allowance = image::Limits::default();
    // The decoder's own allowance is too small for the largest image at 16 bits a channel.
    allowance.max_alloc = Some(u64::from(limits::IMAGE_SIDE).pow(2) * 9);
    reader.limits(allowance);
    Ok(reader.decode().map_err(undecodable)?.into_rgba8())
}

fn reader<'a>(source: &'a Source, image: Uint) -> Outcome<ImageReader<Cursor<Cow<'a, [u8]>>>> {
    let image = source.document.images.get(image)?;
    let bytes = match (image.buffer_view, &image.uri) {
        (Some(view), _) => Cow::Borrowed(source.buffers.view(view)?.bytes),
        (None, Some(uri)) => Cow::Owned(uri::read(uri, source.folder, u64::MAX)?),
        (None, None) => return Err("it has neither a URI nor a buffer view".into()),
    };
    ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(undecodable)
}

fn undecodable(error: impl std::fmt::Display) -> String {
    format!("it cannot be decoded as PNG or JPEG ({})", error.to_string().trim_end())
}
