//! How a text looks, and where it lies relative to its position.

use super::{
    font::Font,
    layout::{Layout, Paragraphs, TextAlign},
};
use crate::{Error, Result, assets::Color};
use derive_setters::Setters;
use glam::{IVec2, UVec2, Vec2};
use std::{ops::RangeInclusive, sync::Arc};

const MAX_BYTES: u64 = 1 << 16;
const SIZES: RangeInclusive<f32> = 1.0..=1024.0;
const LINE_HEIGHTS: RangeInclusive<f32> = 0.1..=10.0;

/// How [`Layer2d::text`](crate::Layer2d::text) and [`Overlay::label`](crate::Overlay::label) draw. Lengths are in
/// physical pixels. The default is white with a black halo, which can be read over any picture.
///
/// ```
/// use farview::{Color, TextAnchor, TextStyle};
///
/// let title = TextStyle::default().with_size(32.0).with_anchor(TextAnchor::Top).with_backing(Color::BLACK);
/// assert!(title.measure("Piston")?.x > TextStyle::default().measure("Piston")?.x);
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Setters)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct TextStyle {
    /// The system's fonts supply the characters that it lacks.
    pub font: Font,
    /// The em size, from 1 to 1024.
    pub size: f32,
    /// Colour glyphs, such as emoji, take only its alpha.
    pub color: Color,
    /// The point of the text's box that lies at its position.
    pub anchor: TextAnchor,
    /// Moves the text right and down from its position.
    #[setters(into)]
    pub offset: Vec2,
    /// How shorter lines lie against the longest.
    pub align: TextAlign,
    /// Lines break between words to fit this width, or within a word that is too long by itself.
    #[setters(into)]
    pub wrap_width: Option<f32>,
    /// From one baseline to the next, as a multiple of the size from 0.1 to 10.
    pub line_height: f32,
    /// The colour of a thin outline around the glyphs.
    #[setters(into)]
    pub halo: Option<Color>,
    /// The colour of a rectangle behind the text. It adds a margin to the text's box.
    #[setters(into)]
    pub backing: Option<Color>,
}

impl Default for TextStyle {
    fn default() -> Self {
        Self {
            font: Font::default(),
            size: 16.0,
            color: Color::WHITE,
            anchor: TextAnchor::default(),
            offset: Vec2::ZERO,
            align: TextAlign::default(),
            wrap_width: None,
            line_height: 1.25,
            halo: Some(Color::BLACK),
            backing: None,
        }
    }
}

impl TextStyle {
    /// The width and height of the box that `text` takes. It needs no device.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if a number of the style is out of range or the font is damaged, and [`Error::Limit`] for a
    /// text of more than 65,536 bytes.
    pub fn measure(&self, text: &str) -> Result<UVec2> {
        Ok(self.box_size(&*self.lay_out(text)?))
    }

    pub(super) fn lay_out(&self, text: &str) -> Result<Arc<Layout>> {
        Error::check_limit("a text", text.len() as u64, "bytes", MAX_BYTES)?;
        self.check()?;
        let Self { size, line_height, wrap_width, align, .. } = *self;
        self.font.lay_out(text, Paragraphs { size, line_height, wrap_width, align })
    }

    /// The room between the lines and each side of the box.
    pub(super) fn margin(&self) -> IVec2 {
        let share = if self.backing.is_some() { Vec2::new(0.35, 0.12) } else { Vec2::ZERO };
        (share * self.size).round().as_ivec2()
    }

    pub(super) fn box_size(&self, layout: &Layout) -> UVec2 {
        if layout.size == UVec2::ZERO { UVec2::ZERO } else { layout.size + 2 * self.margin().as_uvec2() }
    }

    fn check(&self) -> Result<()> {
        let invalid = |reason: String| Err(Error::invalid("text style", reason));
        for (name, value, range) in [("size", self.size, SIZES), ("line height", self.line_height, LINE_HEIGHTS)] {
            if !range.contains(&value) {
                return invalid(format!("a {name} of {value} is not between {} and {}", range.start(), range.end()));
            }
        }
        if let Some(width) = self.wrap_width.filter(|width| !(width.is_finite() && *width > 0.0)) {
            return invalid(format!("a wrap width of {width} is not a positive number"));
        }
        if !self.offset.is_finite() {
            return invalid(format!("an offset of {} is not finite", self.offset));
        }
        Ok(())
    }
}

/// A point of a text's box. With `Bottom`, for example, the text stands centred above its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the places need no words")]
pub enum TextAnchor {
    #[default]
    TopLeft,
    Top,
    TopRight,
    Left,
    Center,
    Right,
    BottomLeft,
    Bottom,
    BottomRight,
}

impl TextAnchor {
    /// Where it is in a box of this size.
    pub(super) fn within(self, size: UVec2) -> UVec2 {
        // The variants are the cells of a grid of three by three, row by row.
        let cell = self as u32;
        size * UVec2::new(cell % 3, cell / 3) / 2
    }
}
