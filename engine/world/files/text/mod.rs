//! Edits RON text in place, so that a save changes only the values that differ and keeps every other byte.
//!
//! Nothing here knows what a scene is. All the text that it is given has been parsed before, so it is valid RON.

mod blanks;
mod encoding;
mod group;
mod merge;
mod printer;
mod style;

pub use encoding::Encoding;
pub use group::{Group, Item};
pub use merge::Merger;
pub use style::Style;
