//! What the topics share: a validated renderer, small scenes, and ways to compare pictures.

mod harness;

pub use harness::*;
