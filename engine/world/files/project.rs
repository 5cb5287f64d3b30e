//! Project files.

use super::{ProjectSettings, document::Document, draft, schema::ProjectRecord};
use crate::{Result, assets::paths, settings::RenderSettings, world::World};
use std::path::{Path, PathBuf};

/// The project settings that a scene file gave. They are remembered, so that a later save can name the same project
/// file.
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

    /// Writes a project file, whole or not at all. If the file holds a project already, only the values that differ
    /// are rewritten.
    ///
    /// # Errors
    ///
    /// [`Error::Save`](crate::Error::Save) if a setting is out of range, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        draft::save(path.as_ref(), |_| Ok(*self))
    }
}

impl World {
    /// Sets the project settings for a scene that has none of its own. They are the program's choice and not the
    /// user's, so [`save_scene`](Self::save_scene) writes them only once they have been changed.
    pub fn set_fallback_settings(&mut self, settings: RenderSettings) {
        *self.project_settings_mut() = settings;
        self.fallback_settings = Some(settings);
    }

    /// The project's record for a saved scene. It names the project file if that file still holds the current settings,
    /// and otherwise has them inline.
    pub(super) fn project_record<'a>(
        &self,
        loaded: impl IntoIterator<Item = &'a Project>,
        folder: &Path,
    ) -> Result<Option<ProjectRecord>, String> {
        let now = self.project_settings;
        Ok(match loaded.into_iter().next() {
            None if now == RenderSettings::default() || Some(now) == self.fallback_settings => None,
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
