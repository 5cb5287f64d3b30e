//! Project files.

use super::{
    document::{self, Document},
    schema::ProjectRecord,
};
use crate::{Result, assets::paths, settings::RenderSettings, world::World};
use hecs::Entity;
use std::path::{Path, PathBuf};

/// The settings that a scene file gave. For a later save, it is a component of the scene's parent, or else of its roots.
#[derive(Clone)]
pub struct Project {
    /// `None` if they stand in the scene itself.
    pub file: Option<PathBuf>,
    /// `None` if the file is missing.
    pub settings: Option<RenderSettings>,
}

impl RenderSettings {
    /// Reads a project file.
    ///
    /// # Errors
    ///
    /// [`Error::Read`](crate::Error::Read) or [`Error::Mistake`](crate::Error::Mistake).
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
    /// A project file stays a reference for as long as that loses no change.
    pub(super) fn project_record(&self, holders: &[Entity], folder: &Path) -> Result<Option<ProjectRecord>, String> {
        let now = self.project_settings;
        let project = holders.iter().find_map(|&holder| self.get::<Project>(holder));
        Ok(match project.as_deref() {
            None if now == RenderSettings::default() => None,
            Some(Project { file: Some(file), settings })
                if settings.unwrap_or_default() == now || RenderSettings::load(file).ok() == Some(now) =>
            {
                Some(ProjectRecord::File(paths::relative(folder, file)?))
            }
            _ => Some(ProjectRecord::Inline(now)),
        })
    }
}
