//! The scene that is being edited. Every change to it goes through the history, and nothing here knows the UI.

mod additions;
mod catalog;
mod components;
mod edits;
mod history;
mod play;
mod scene;
mod tree;
mod undo;

pub use additions::Addition;
pub use catalog::Catalog;
pub use components::{Components, Spawned};
pub use scene::Document;
pub use tree::next_sibling;
