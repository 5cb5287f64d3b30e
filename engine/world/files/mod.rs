//! Scenes, materials and project settings as RON. `docs/files.md` describes the format.
//!
//! Text becomes records, which name their assets by relative paths; then the assets are loaded. Saving goes back.

mod assets;
mod checks;
mod document;
mod load;
mod material;
mod mistake;
mod open;
mod outline;
mod project;
mod save;
mod schema;
mod spawn;

pub use load::{Scene, load_scene};
use mistake::{Checked, Mistake};
pub use open::{LoadedFile, SpawnedFile, load_file};
use project::Project;
pub use spawn::SpawnedScene;
