//! One glyph at one size, and its rasterisation by `swash`.

use glam::{IVec2, UVec2};
use std::sync::Arc;
use swash::{
    scale::{
        Render, ScaleContext, Source, StrikeWith,
        image::{Content, Image},
    },
    zeno::{Join, Stroke, Vector},
};

const SOURCES: [Source; 3] = [Source::ColorOutline(0), Source::ColorBitmap(StrikeWith::BestFit), Source::Outline];
/// The weight that a variable font is shaped at.
const REGULAR: (&str, f32) = ("wght", 400.0);

#[derive(Clone, Debug)]
pub struct Glyph {
    pub face: Arc<cosmic_text::Font>,
    pub index: u16,
    pub size: f32,
    /// The quarters of a pixel by which it lies to the right of its origin. They keep the spacing of letters even.
    pub shift: f32,
    /// As a share of the size.
    pub emboldening: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Halo,
    Fill,
}

/// Identifies a bitmap without keeping its font alive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BitmapKey {
    face: u64,
    index: u16,
    size_and_shift: [u32; 2],
    part: Part,
}

pub struct Bitmap {
    /// From the glyph's origin to the top left texel.
    pub corner: IVec2,
    pub size: UVec2,
    /// Encoded sRGB, premultiplied by alpha. They are white unless the glyph has colours of its own.
    pub texels: Vec<[u8; 4]>,
    pub has_colors: bool,
}

impl Glyph {
    pub fn key(&self, part: Part) -> BitmapKey {
        let size_and_shift = [self.size, self.shift].map(f32::to_bits);
        BitmapKey { face: self.face.as_swash().key.value(), index: self.index, size_and_shift, part }
    }

    /// `None` if there is nothing to draw, as for a space.
    pub fn rasterize(&self, part: Part, context: &mut ScaleContext) -> Option<Bitmap> {
        let face = self.face.as_swash();
        let coordinates = face.variations().normalized_coords([REGULAR]).collect::<Vec<_>>();
        let mut scaler = context.builder(face).size(self.size).hint(true).normalized_coords(coordinates).build();
        let mut render = Render::new(if part == Part::Halo { &[Source::Outline] } else { &SOURCES });
        render.offset(Vector::new(self.shift, 0.0)).embolden(self.emboldening * self.size);
        if part == Part::Halo {
            let radius = 0.75 + self.size / 24.0;
            render.style(*Stroke::new(2.0 * radius).join(Join::Round));
        }
        render.render(&mut scaler, self.index).filter(|image| !image.data.is_empty()).and_then(Bitmap::of)
    }
}

impl Bitmap {
    fn of(image: Image) -> Option<Self> {
        let has_colors = image.content == Content::Color;
        let colors = image.data.as_chunks::<4>().0;
        let texels = match image.source {
            _ if !has_colors => image.data.iter().map(|&coverage| [coverage; 4]).collect(),
            Source::ColorBitmap(_) => colors.iter().copied().map(premultiplied).collect(),
            _ => colors.to_vec(),
        };
        let corner = IVec2::new(image.placement.left, -image.placement.top);
        let size = UVec2::new(image.placement.width, image.placement.height);
        (texels.len() as u64 == size.as_u64vec2().element_product()).then_some(Self {
            corner,
            size,
            texels,
            has_colors,
        })
    }
}

fn premultiplied([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    [red, green, blue, u8::MAX].map(|channel| ((u16::from(channel) * u16::from(alpha) + 127) / 255) as u8)
}
