//! A project's settings together with what its file left out.

use super::{document::Document, given_fields::GivenFields};
use crate::{Result, settings::RenderSettings};
use std::{collections::BTreeSet, path::Path};

/// A project as its file gives it. It is for a program with defaults of its own for the settings that are left out.
///
/// ```
/// # use farview::ProjectSettings;
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("project.ron");
/// std::fs::write(&path, "Project(shadows: (cascades: 2))").unwrap();
/// let project = ProjectSettings::load(&path)?;
/// assert_eq!(project.values.shadows.cascades, 2);
/// assert!(project.gives("shadows") && !project.gives("shadows.distance") && !project.gives("exposure"));
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ProjectSettings {
    /// Every setting, with the library's default where the file gives none.
    pub values: RenderSettings,
    pub(super) given: GivenFields,
}

impl ProjectSettings {
    /// Reads a project file.
    ///
    /// # Errors
    ///
    /// Those of [`RenderSettings::load`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let document = Document::read(path.as_ref())?;
        Ok(Self { values: document.parse()?, given: document.given_fields::<RenderSettings>(|_| true)? })
    }

    /// Whether the file sets this field, such as `exposure` or `shadows.distance`. A file of format version 1 sets all.
    pub fn gives(&self, field: &str) -> bool {
        self.given.contains(field)
    }
}

impl Default for ProjectSettings {
    /// A project that sets nothing.
    fn default() -> Self {
        Self { values: RenderSettings::default(), given: GivenFields::Only(BTreeSet::new()) }
    }
}
