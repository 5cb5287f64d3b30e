//! Applies steps to the document, forwards and backwards.

use super::{Document, history::Change};
use anyhow::Result;
use farview::Entity;

impl Document {
    /// The labels of what undo and redo would do.
    pub fn next_steps(&self) -> [Option<&'static str>; 2] {
        self.history.next_labels()
    }

    /// Makes the next edit a step of its own. Until then, edits of the same things join the last one.
    pub fn end_gesture(&mut self) {
        self.history.close();
    }

    /// Takes back a gesture that is still going on, and forgets it.
    pub fn cancel_gesture(&mut self) {
        if self.history.is_open() && self.undo().is_ok() {
            self.history.forget_last_undone();
        }
    }

    pub fn undo(&mut self) -> Result<()> {
        self.check_stopped()?;
        if let Some(mut step) = self.history.take_done() {
            step.changes = self.apply(step.changes);
            self.selection.clone_from(&step.selections[0]);
            self.history.put_undone(step);
        }
        Ok(())
    }

    pub fn redo(&mut self) -> Result<()> {
        self.check_stopped()?;
        if let Some(mut step) = self.history.take_undone() {
            step.changes = self.apply(step.changes);
            self.selection.clone_from(&step.selections[1]);
            self.history.put_done(step);
        }
        Ok(())
    }

    /// Applies changes and records them as one step. The `created` entities wait in the trash until a change places
    /// them, and are selected.
    pub(super) fn commit(&mut self, label: &'static str, changes: Vec<Change>, created: Vec<Entity>) {
        if changes.is_empty() {
            return;
        }
        let before = self.selection.clone();
        let inverse = self.apply(changes);
        let kept = || before.iter().copied().filter(|&entity| self.contains(entity)).collect();
        self.selection = if created.is_empty() { kept() } else { created.clone() };
        for unreachable in self.history.record(label, inverse, created, [before, self.selection.clone()]) {
            let _ = self.world.despawn(unreachable);
        }
    }

    /// Applies changes, and returns those that undo them.
    fn apply(&mut self, changes: Vec<Change>) -> Vec<Change> {
        let is_structural = changes.iter().any(|change| change.is_structural(&self.world));
        let mut inverse: Vec<Change> = changes.into_iter().map(|change| change.apply(&mut self.world)).collect();
        inverse.reverse();
        self.revision += 1;
        if is_structural {
            self.restructure();
        }
        inverse
    }
}
