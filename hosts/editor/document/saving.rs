//! Writes the document, and never over a file that holds other work.

use super::Document;
use crate::editor::{checksum::checksum, file_names::is_model};
use anyhow::{Result, ensure};
use std::path::Path;

impl Document {
    /// Writes a copy, and leaves the document as it is.
    pub fn write(&mut self, path: &Path) -> farview::Result<()> {
        // The pose of an animation that is playing would be stored as overrides.
        self.restore_rest_poses();
        let written = self.world.save_scene(path, Some(self.root));
        self.advance(0.0);
        written
    }

    pub fn save(&mut self, path: &Path) -> Result<()> {
        // A save writes through symbolic links, so the checks apply to the real path.
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        let refusal = |reason| format!("cannot save {}: {reason}", path.display());
        ensure!(!is_model(&real), refusal("a scene is never written over a model's file"));
        let is_source = self.sources.iter().any(|source| source.canonicalize().is_ok_and(|source| source == real));
        ensure!(!is_source, refusal("the scene uses that file"));
        self.write(path)?;
        self.history.mark_saved();
        self.set_file(Some(path), checksum(path));
        Ok(())
    }

    /// Fails if another program has changed the scene's file since it was opened or saved here.
    pub fn check_file_is_unchanged(&self) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        ensure!(
            checksum(path).is_none_or(|now| Some(now) == self.on_disk),
            "cannot save {}: another program has changed it since it was opened; use Save as, with another name to \
             keep both, or with this name to replace it",
            path.display()
        );
        Ok(())
    }

    /// The checksum of the file that the document's changes are based on.
    pub fn on_disk(&self) -> Option<u32> {
        self.on_disk
    }

    pub fn set_file(&mut self, path: Option<&Path>, on_disk: Option<u32>) {
        self.path = path.map(Into::into);
        self.on_disk = on_disk;
    }
}
