//! Writes the document, and never over a file that holds other work.

use super::Document;
use crate::editor::{checksum::checksum, file_names::is_model};
use anyhow::{Result, ensure};
use farview::FrozenScene;
use std::path::{Path, PathBuf};

/// The document as it was when a save was asked for. It can be written on any thread.
pub struct Save {
    scene: FrozenScene,
    sources: Vec<PathBuf>,
    /// The point in the undo history that it holds.
    pub state: u64,
}

impl Document {
    pub fn freeze(&mut self) -> FrozenScene {
        // The pose of an animation that is playing would be stored as overrides.
        self.restore_rest_poses();
        let scene = self.world.freeze_scene(Some(self.root));
        self.advance(0.0);
        scene
    }

    pub fn begin_save(&mut self) -> Save {
        // A gesture that went on would change the step that holds this state, and undo could not return to it.
        self.end_gesture();
        Save { scene: self.freeze(), sources: self.sources.clone(), state: self.state() }
    }

    /// Notes that a save has written `state`. Edits that were made since then are still unsaved.
    pub fn end_save(&mut self, state: u64, path: &Path, on_disk: Option<u32>) {
        self.history.mark_saved(state);
        self.set_file(Some(path), on_disk);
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

impl Save {
    /// Writes the file, and returns its new checksum.
    pub fn write(self, path: &Path) -> Result<Option<u32>> {
        // A save writes through symbolic links, so the checks apply to the real path.
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        let refusal = |reason| format!("cannot save {}: {reason}", path.display());
        ensure!(!is_model(&real), refusal("a scene is never written over a model's file"));
        let is_source = self.sources.iter().any(|source| source.canonicalize().is_ok_and(|source| source == real));
        ensure!(!is_source, refusal("the scene uses that file"));
        self.scene.save(path)?;
        Ok(checksum(path))
    }

    /// As [`write`](Self::write), unless another program has changed the file since its checksum was `on_disk`.
    pub fn write_if_unchanged(self, path: &Path, on_disk: Option<u32>) -> Result<Option<u32>> {
        ensure!(
            checksum(path).is_none_or(|now| Some(now) == on_disk),
            "cannot save {}: another program has changed it since it was opened; use Save as, with another name to \
             keep both, or with this name to replace it",
            path.display()
        );
        self.write(path)
    }
}
