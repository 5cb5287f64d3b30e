//! Save and Save as. They return at once, and what was waiting for them goes on when they end.

use crate::editor::{
    file_names::{has_extension, is_model},
    files::{Purpose, Request},
    state::Editor,
};
use anyhow::{Result, ensure};
use std::path::PathBuf;

impl Editor {
    pub fn save(&mut self) {
        // A Save as in flight is about to give the scene its path.
        match self.files.saves.path().or(self.document.path.as_deref()) {
            Some(path) => self.request_save(path.into(), false),
            None => self.choose_file(Purpose::SaveAs),
        }
    }

    pub fn save_as(&mut self, path: PathBuf) {
        match scene_path(path) {
            Ok(path) => self.request_save(path, true),
            Err(error) => self.end_save(Err(error)),
        }
    }

    /// Takes in a save that has ended, and returns whether there was one.
    pub fn finish_saves(&mut self) -> bool {
        self.files.saves.poll(&mut self.document).map(|outcome| self.end_save(outcome)).is_some()
    }

    /// Blocks until no file is being written.
    pub fn wait_for_writes(&mut self) {
        while let Some(outcome) = self.files.saves.wait(&mut self.document) {
            self.end_save(outcome);
        }
        self.files.recovery.wait_for_write();
    }

    fn request_save(&mut self, path: PathBuf, is_chosen: bool) {
        let request = Request { save: self.document.begin_save(), path, is_chosen };
        self.files.saves.request(request, &self.document);
        self.ctx.request_repaint();
    }

    /// A failure cancels the action that was waiting for the save.
    fn end_save(&mut self, outcome: Result<()>) {
        let pending_close = self.files.pending_close.take();
        if outcome.is_err() {
            return self.notices.alert(outcome);
        }
        // Even if there are newer edits, the copy is older than the file and is based on what that held before.
        self.files.recovery.clear();
        self.notices.say(format!("Saved {}", self.document.title()));
        pending_close.into_iter().for_each(|pending_close| self.request_close(pending_close));
    }
}

/// The path to save to, with `.ron` added if it is missing.
fn scene_path(path: PathBuf) -> Result<PathBuf> {
    if has_extension(&path, &["ron"]) || is_model(&path) {
        return Ok(path);
    }
    let path = path.with_added_extension("ron");
    // The dialog asked about the name as it was typed, and not about this one.
    ensure!(!path.exists(), "cannot save {}: it exists; choose it by its whole name to replace it", path.display());
    Ok(path)
}
