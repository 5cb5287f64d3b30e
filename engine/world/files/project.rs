//! Project files.

use super::{
    ProjectSettings,
    document::{self, Document},
    schema::ProjectRecord,
};
use crate::{Result, assets::paths, settings::RenderSettings, world::World};
use hecs::Entity;
use std::path::{Path, PathBuf};

/// The project settings that a scene file gave. It is added as a component to the scene's parent, or else to its roots,
/// so that a later save can name the same project file.
#[derive(Clone)]
pub struct Project {
    /// The project file, or `None` if the settings are written in the scene itself.
    pub file: Option<PathBuf>,
    /// `None` if the file is missing.
    pub settings: Option<ProjectSettings>,
}

impl RenderSettings {
    /// Reads a project file.
    ///
    /// # Errors
    ///
    /// [`Error::Read`](crate::Error::Read) if it, or a file that it names, cannot be read.
    /// [`Error::Mistake`](crate::Error::Mistake) for a mistake in it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Document::read(path.as_ref())?.parse()
    }

    /// Writes a project file, whole or not at all.
    ///
    /// # Errors
    ///
    /// [`Error::Save`](crate::Error::Save) if a setting is out of range, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        document::save(path.as_ref(), |_| Ok(*self))
    }
}

impl World {
    /// The project's record for a saved scene. It names the project file if that file still holds the current settings,
    /// and otherwise has them inline.
    pub(super) fn project_record(&self, holders: &[Entity], folder: &Path) -> Result<Option<ProjectRecord>, String> {
        let now = self.project_settings;
        let project = holders.iter().find_map(|&holder| self.get::<Project>(holder));
        Ok(match project.as_deref() {
            None if now == RenderSettings::default() => None,
            Some(Project { file: Some(file), settings })
                if settings.clone().unwrap_or_default().values == now
                    || RenderSettings::load(file).ok() == Some(now) =>
            {
                Some(ProjectRecord::File(paths::relative(folder, file)?))
            }
            _ => Some(ProjectRecord::Inline(now)),
        })
    }
}
