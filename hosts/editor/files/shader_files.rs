//! Reads the scene's surface shaders again when their files change.

use crate::editor::document::Document;
use anyhow::{Result, bail};
use farview::ShaderHandle;
use std::time::{Duration, Instant};

/// They are few and small, so reading them is simpler than watching their folders.
const READ_EVERY: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct ShaderFiles {
    /// Whether the scene has a shader, or may have gained one since the last look.
    is_watching: bool,
    next_read: Option<Instant>,
    mistakes: Vec<String>,
}

impl ShaderFiles {
    pub fn due(&self) -> Option<Instant> {
        self.next_read.filter(|_| self.is_watching)
    }

    /// Returns whether one has changed. It fails once for each new mistake, whose shader keeps its last good version.
    pub fn reload(&mut self, document: &mut Document, now: Instant) -> Result<bool> {
        if self.next_read.is_some_and(|due| now < due) {
            self.is_watching = true;
            return Ok(false);
        }
        self.next_read = Some(now + READ_EVERY);
        let shaders = document.catalog().shaders();
        self.is_watching = !shaders.is_empty();
        let outcomes = Vec::from_iter(shaders.iter().map(ShaderHandle::reload));
        let has_changed = outcomes.iter().any(|outcome| matches!(outcome, Ok(true)));
        if has_changed {
            document.note_outside_change();
        }
        let mistakes = outcomes.into_iter().filter_map(|outcome| Some(outcome.err()?.to_string())).collect();
        let known = std::mem::replace(&mut self.mistakes, mistakes);
        if let Some(mistake) = self.mistakes.iter().find(|mistake| !known.contains(mistake)) {
            bail!("{mistake}");
        }
        Ok(has_changed)
    }
}
