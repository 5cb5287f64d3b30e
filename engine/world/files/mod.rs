//! Scenes, materials and project settings as RON. `docs/files.md` describes the format.
//!
//! Text becomes records, which name their assets by relative paths; then the assets are loaded. Saving goes back.

mod assets;
mod checks;
mod document;
mod load;
mod material;
mod outline;
mod project;
mod save;
mod schema;
mod spawn;

pub use load::{Scene, load_scene};
use project::Project;
pub use spawn::SpawnedScene;

/// What is wrong with a record, before it is known where in the text that is.
struct Mistake {
    /// Like `entities[2].mesh.material`.
    field: String,
    reason: String,
}

impl Mistake {
    fn new(field: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { field: field.into(), reason: reason.into() }
    }

    /// The same, seen from the record that holds this one in its field `outer`.
    fn within(self, outer: &str) -> Self {
        Self { field: format!("{outer}.{}", self.field), ..self }
    }
}

type Checked<T = ()> = Result<T, Mistake>;
