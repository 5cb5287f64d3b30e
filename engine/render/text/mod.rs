//! Text for the 2D layer and for overlays. `docs/text.md` is its manual.
//!
//! Text is shaped when it is added, by `cosmic-text`, into a `Layout` that needs no device. The glyphs that a frame shows
//! are rasterised into the renderer's atlas, and `passes/text.rs` draws them.

mod atlas;
mod font;
mod glyph;
mod labels;
mod layout;
mod layout_cache;
mod placed;
mod printable;
mod style;
mod typesetter;

pub(super) use {atlas::Atlas, labels::Labels, placed::PlacedText};
pub use {
    font::Font,
    layout::TextAlign,
    style::{TextAnchor, TextStyle},
};
