//! A shaped text: its glyphs, each at a whole pixel.

use super::glyph::Glyph;
use cosmic_text::{Buffer, LayoutRun, fontdb::ID};
use glam::{IVec2, UVec2, Vec2};
use std::sync::Arc;

/// How the shorter lines of a text lie against its longest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextAlign {
    /// On the left, or on the right in a paragraph that is written from right to left.
    #[default]
    Start,
    /// On the left.
    Left,
    /// In the middle.
    Center,
    /// On the right.
    Right,
}

impl TextAlign {
    /// The share of a line's spare room that lies to its left.
    fn indent(self, is_right_to_left: bool) -> f32 {
        match self {
            Self::Start => f32::from(is_right_to_left),
            Self::Left => 0.0,
            Self::Center => 0.5,
            Self::Right => 1.0,
        }
    }
}

/// The part of a style, apart from its font, on which a layout depends.
#[derive(Clone, Copy)]
pub struct Paragraphs {
    pub size: f32,
    pub line_height: f32,
    pub wrap_width: Option<f32>,
    pub align: TextAlign,
}

#[derive(Debug, Default)]
pub struct Layout {
    /// Each glyph with its origin, from the top left corner of the lines.
    pub glyphs: Vec<(Glyph, IVec2)>,
    pub size: UVec2,
}

impl Layout {
    /// `face_of` gives a face of the buffer's, and the share of its size by which it is emboldened.
    pub fn of(
        buffer: &Buffer,
        align: TextAlign,
        mut face_of: impl FnMut(ID) -> Option<(Arc<cosmic_text::Font>, f32)>,
    ) -> Self {
        let far_corner = |line: LayoutRun| Vec2::new(line.line_w, line.line_top + line.line_height);
        let size = buffer.layout_runs().map(far_corner).fold(Vec2::ZERO, Vec2::max).ceil();
        let mut glyphs = Vec::new();
        for line in buffer.layout_runs() {
            // The buffer aligns each paragraph by itself, and against the wrap width.
            let left = line.glyphs.iter().map(|glyph| glyph.x).fold(f32::INFINITY, f32::min);
            let indent = (size.x - line.line_w) * align.indent(line.rtl);
            for shaped in line.glyphs {
                let Some((face, emboldening)) = face_of(shaped.font_id) else { continue };
                let placed = shaped.physical((indent - left, line.line_y.round()), 1.0);
                let shift = placed.cache_key.x_bin.as_float();
                let glyph = Glyph { face, index: shaped.glyph_id, size: shaped.font_size, shift, emboldening };
                glyphs.push((glyph, IVec2::new(placed.x, placed.y)));
            }
        }
        Self { glyphs, size: size.as_uvec2() }
    }

    pub fn has_missing_glyphs(&self) -> bool {
        self.glyphs.iter().any(|(glyph, _)| glyph.index == 0)
    }
}
