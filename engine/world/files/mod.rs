//! Reads and writes scenes, materials and project settings as RON. `docs/files.md` describes the format.
//!
//! Loading parses the text into records, which name their assets by relative paths, and then loads those assets. Saving
//! takes the same steps in reverse.

mod assets;
mod checks;
mod document;
mod given_fields;
mod load;
mod material;
mod mistake;
mod open;
mod outline;
mod project;
mod project_file;
mod save;
mod schema;
mod spawn;

pub use load::{Scene, load_scene};
use mistake::{Checked, Mistake};
pub use open::{LoadedFile, SpawnedFile, load_file};
use project::Project;
pub use project_file::ProjectSettings;
pub use spawn::SpawnedScene;
