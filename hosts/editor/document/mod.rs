//! The scene that is being edited. Every change to it goes through the history, and nothing here knows the UI.

mod catalog;
mod components;
mod edits;
mod history;
mod parts;
mod play;
mod saving;
mod scene;
mod templates;
mod tree;
mod undo;

pub use catalog::Catalog;
pub use components::{Components, Spawned};
pub use saving::Save;
pub use scene::Document;
pub use templates::Template;
pub use tree::next_sibling;
