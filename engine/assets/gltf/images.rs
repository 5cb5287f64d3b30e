//! Decodes the images that materials ask for, in parallel.

use super::{Outcome, Phase, Source, Warnings, limits, list::Uint};
use crate::assets::{
    ColorSpace, Texture, TextureHandle, codec,
    import::pictures::{decoded_size, fill},
};
use rayon::prelude::*;
use std::{
    borrow::Cow,
    collections::{BTreeMap, HashSet},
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

fn read<'a>(source: &'a Source, image: Uint) -> Outcome<Cow<'a, [u8]>> {
    let image = source.document.images.get(image)?;
    match (image.buffer_view, &image.uri) {
        (Some(view), _) => Ok(Cow::Borrowed(source.buffers.view(view)?.bytes)),
        (None, Some(uri)) => Ok(Cow::Owned(source.files.read(uri, u64::MAX, &|_| Ok(()))?)),
        (None, None) => Err("it has neither a URI nor a buffer view".into()),
    }
}
