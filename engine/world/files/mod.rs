//! Reads and writes scenes, materials and project settings as RON. `docs/files.md` describes the format.
//!
//! Loading parses the text into records, which name their assets by relative paths, and then loads those assets. Saving
//! takes the same steps in reverse, and then edits the old text where the new records differ from the old.

mod assets;
mod checks;
mod document;
mod draft;
mod entity_text;
mod frozen;
mod given_fields;
mod joint_values;
mod load;
mod material;
mod material_changes;
mod material_table;
mod mistake;
mod nesting;
mod open;
mod original;
mod outline;
mod overrides;
mod part_paths;
mod placement;
mod project;
mod project_file;
mod save;
mod save_entity;
mod save_parts;
mod schema;
#[cfg(test)]
mod schema_tests;
mod shared_inline;
mod source;
mod spawn;
mod text;

pub use frozen::FrozenScene;
pub use load::{Scene, load_scene};
use mistake::{Checked, Mistake};
pub use open::{LoadedFile, SpawnedFile, load_file};
use project::Project;
pub use project_file::ProjectSettings;
pub use spawn::SpawnedScene;
