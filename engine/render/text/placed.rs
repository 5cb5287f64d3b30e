//! A shaped text with its colours and its place, and the quads that draw it.

use super::{atlas::Atlas, glyph::Part, layout::Layout, style::TextStyle};
use crate::{
    Result,
    assets::Color,
    render::{gpu, rect::Rect},
};
use glam::{DVec2, IVec2, UVec2};
use std::sync::Arc;

/// Positions are clamped to this, which is far outside any target and keeps their sums within an `i32`.
const MAX_COORDINATE: f64 = (1 << 28) as f64;
/// No part of a glyph is further from its origin than this many times its size. It allows for Arabic's long ligatures.
const GLYPH_REACH: f32 = 12.0;

#[derive(Clone, Debug)]
pub struct PlacedText {
    layout: Arc<Layout>,
    pub bounds: Rect,
    margin: IVec2,
    color: Color,
    halo: Option<Color>,
    backing: Option<Color>,
}

impl PlacedText {
    /// The text with its position at the origin.
    pub fn new(text: &str, style: &TextStyle) -> Result<Self> {
        let layout = style.lay_out(text)?;
        let size = style.box_size(&layout);
        let corner = whole_pixels(style.offset.as_dvec2() - style.anchor.within(size).as_dvec2());
        let bounds = Rect::new(corner.x, corner.y, size.x, size.y);
        let TextStyle { color, halo, backing, .. } = *style;
        Ok(Self { layout, bounds, margin: style.margin(), color, halo, backing })
    }

    /// It moves by whole pixels, which keeps its glyphs crisp and their bitmaps the same.
    pub fn moved_by(&self, pixels: DVec2) -> Self {
        let corner = self.bounds.corner() + whole_pixels(pixels);
        Self { bounds: Rect { x: corner.x, y: corner.y, ..self.bounds }, ..self.clone() }
    }

    /// Appends the quads that reach into `clip`, from back to front. Their textures are numbers of the atlas's pages.
    pub fn add_quads(&self, atlas: &mut Atlas, clip: Rect, quads: &mut Vec<gpu::TextQuad>) -> Result<()> {
        let backed = self.bounds.intersection(clip);
        if let Some(color) = self.backing.filter(|_| !backed.is_empty()) {
            quads.push(quad(backed, gpu::NONE, UVec2::ZERO, color));
        }
        let lines = self.bounds.corner() + self.margin;
        // All the halos come first, so that none covers the glyph before its own.
        for (part, color) in self.halo.map(|halo| (Part::Halo, halo)).into_iter().chain([(Part::Fill, self.color)]) {
            for (glyph, origin) in &self.layout.glyphs {
                let origin = lines.saturating_add(*origin);
                let reach = (glyph.size * GLYPH_REACH) as u32;
                if rect_at(origin, IVec2::splat(-(reach as i32)), UVec2::splat(2 * reach)).intersection(clip).is_empty()
                {
                    continue;
                }
                let Some(entry) = atlas.entry(glyph, part)? else { continue };
                let place = rect_at(origin, entry.corner, entry.size);
                if !place.intersection(clip).is_empty() {
                    let tint = if entry.has_colors { Color { a: color.a, ..Color::WHITE } } else { color };
                    quads.push(quad(place, entry.page, entry.texel, tint));
                }
            }
        }
        Ok(())
    }
}

fn whole_pixels(pixels: DVec2) -> IVec2 {
    // Halves round the same way on both sides of zero.
    (pixels + 0.5).floor().map(|pixel| pixel.clamp(-MAX_COORDINATE, MAX_COORDINATE)).as_ivec2()
}

fn rect_at(origin: IVec2, offset: IVec2, size: UVec2) -> Rect {
    let corner = origin.saturating_add(offset);
    Rect::new(corner.x, corner.y, size.x, size.y)
}

fn quad(place: Rect, texture: u32, texel: UVec2, color: Color) -> gpu::TextQuad {
    let color = u32::from_le_bytes((color.to_stored() * 255.0).round().as_u8vec4().to_array());
    gpu::TextQuad { corner: place.corner(), size: place.size(), texel, texture, color }
}
