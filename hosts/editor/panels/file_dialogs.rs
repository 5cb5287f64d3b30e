//! The dialogs that stand between the user and a loss of work.

use super::dialog::{ask, wait};
use crate::{
    editor::{
        file_names::name_of,
        files::{Answer, Job},
        state::Editor,
    },
    messages::escape_controls,
};
use egui::Context;

impl Editor {
    pub fn show_file_dialogs(&mut self, ctx: &Context) {
        if self.files.chooser.is_open() {
            match self.files.chooser.show(ctx) {
                Some(Answer::Chosen(purpose, path)) => self.take_chosen(purpose, path),
                Some(Answer::Cancelled) => self.files.pending_close = None,
                None => {}
            }
        } else if let Some(path) = self.files.saves.path().filter(|_| self.files.pending_close.is_some()) {
            // Cancelling keeps the scene open, and the save goes on.
            if wait(ctx, &format!("Waiting for {} to be saved…", name_of(path))) {
                self.files.pending_close = None;
            }
        } else if self.files.pending_close.is_some() {
            self.ask_about_changes(ctx);
        } else if self.files.offer.is_some() {
            self.offer_recovery(ctx);
        } else if let Some(index) = self.files.jobs.running.iter().position(|job| job.is_opening) {
            // Modal, since an edit made now would go with the old scene.
            if wait(ctx, &format!("Opening {}…", name_of(&self.files.jobs.running[index].path))) {
                self.files.jobs.running.remove(index);
            }
        }
    }

    fn ask_about_changes(&mut self, ctx: &Context) {
        let text = format!("{} has changes that are not saved.", self.document.title());
        match ask(ctx, "Save the changes?", &text, &["Save", "Discard", "Cancel"]) {
            Some("Save") => self.save(),
            Some("Discard") => self.files.pending_close.take().into_iter().for_each(|it| self.close_without_asking(it)),
            Some(_) => self.files.pending_close = None,
            None => {}
        }
    }

    fn offer_recovery(&mut self, ctx: &Context) {
        let origin = self.files.offer.as_ref().and_then(|slot| slot.origin.as_deref());
        let scene = origin.map_or("an untitled scene".into(), |path| escape_controls(&path.display().to_string()));
        let text = format!("The editor ended with unsaved changes to {scene}. No file changes until you save.");
        let Some(answer) = ask(ctx, "Recover the changes?", &text, &["Recover", "Discard", "Later"]) else { return };
        match (answer, self.files.offer.take()) {
            ("Recover", Some(slot)) => {
                let scene = slot.scene();
                self.files.jobs.start(Job::Recover(slot), &scene, false);
            }
            ("Discard", Some(slot)) => slot.remove(),
            _ => {}
        }
    }
}
