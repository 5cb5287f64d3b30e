//! New, open, import and quit. None of them loses work without asking.

use crate::editor::{
    document::Document,
    file_names::{has_extension, is_model, name_of, stem_of},
    files::{Chooser, CloseAction, Job, Loaded, Purpose},
    panel_state::Panels,
    state::Editor,
};
use anyhow::{Result, bail, ensure};
use farview::{Entity, Material, MaterialShader};
use std::path::{Path, PathBuf};

impl Editor {
    /// Opens what the command line names, or else offers the last work that was left behind.
    pub fn start(&mut self, input: Option<&Path>) {
        match input {
            Some(path) => self.files.jobs.start(Job::Open, path, true),
            None => self.files.offer = self.files.recovery.abandoned(|_| true),
        }
    }

    pub fn choose_file(&mut self, purpose: Purpose) {
        self.files.chooser.open(purpose, self.document.path.as_deref());
    }

    /// Closes the scene once the saves in flight have ended, and asks first if that would lose changes.
    pub fn request_close(&mut self, pending_close: CloseAction) {
        if self.document.is_unsaved() || self.files.saves.is_busy() {
            self.files.chooser = Chooser::default();
            self.files.pending_close = Some(pending_close);
        } else {
            self.close_without_asking(pending_close);
        }
    }

    /// Handles a dropped file: a model is imported, and a scene is opened.
    pub fn take_dropped(&mut self, path: PathBuf) -> Result<()> {
        ensure!(!self.files.is_asking(), "{} was not opened, since a dialog is waiting", name_of(&path));
        if has_extension(&path, &["ron"]) {
            self.request_close(CloseAction::Open(path));
        } else if is_model(&path) {
            self.files.jobs.start(Job::Import, &path, false);
        } else {
            bail!(
                "cannot use {}: drop a glTF, OBJ, STL, PLY, COLLADA or URDF file to import it, or a .ron scene to open it",
                path.display()
            );
        }
        Ok(())
    }

    /// Applies the results of finished loads. One that edits the scene waits until play or a drag has ended.
    pub fn finish_jobs(&mut self, is_dragging: bool) {
        while let Some(ended) = self.files.jobs.take_ended(!self.document.is_playing() && !is_dragging) {
            match ended.outcome.and_then(|loaded| self.take_loaded(loaded, &ended.path)) {
                Err(error) if ended.is_essential => self.outcome = Some(Err(error)),
                outcome => self.notices.alert(outcome),
            }
            self.document.end_gesture();
        }
    }

    pub fn replace_document(&mut self, document: Document) {
        self.files.jobs.running.clear();
        self.files.recovery.clear();
        self.document = document;
        self.panels = Panels::default();
        self.possessed = None;
        self.graphics.forget_scene();
        self.reset_cameras();
    }

    fn take_loaded(&mut self, loaded: Loaded, path: &Path) -> Result<()> {
        match loaded {
            Loaded::Scene(document, warnings, slot) => {
                self.replace_document(*document);
                self.notices.say(if slot.is_some() { "Recovered".into() } else { format!("Opened {}", name_of(path)) });
                self.notices.warn_of(path, &warnings);
                match slot {
                    Some(slot) => self.files.recovery.adopt(slot, &mut self.document),
                    None => self.files.offer = self.files.recovery.abandoned(|origin| is_of(origin, path)),
                }
            }
            Loaded::Model(model) => {
                self.document.add_model(&model, &stem_of(path), self.ground())?;
                // Models come in any unit, and one that is far too large or small is hard to make out.
                let size = self.selection_bounds().map_or(0.0, |bounds| bounds.size().max_element());
                self.notices.say(format!("Imported {}, which is {size:.2} m across; F frames it", name_of(path)));
                self.notices.warn_of(path, model.warnings());
            }
            Loaded::Texture(entities, slot, texture) => {
                self.change_materials(entities, |material| slot.fill(material, texture.clone()))?;
            }
            Loaded::Shader(entities, code) => self.change_materials(entities, |material| {
                material.shader = Some(MaterialShader::new(&code));
                Ok(())
            })?,
            Loaded::Environment(entities, environment) => {
                let mut edits = Vec::from_iter(entities.into_iter().map(|it| (it, self.document.components(it))));
                for lighting in edits.iter_mut().filter_map(|(_, components)| components.lighting.as_mut()) {
                    lighting.environment = Some(environment.clone());
                }
                self.document.edit("Edit", edits)?;
            }
        }
        Ok(())
    }

    fn change_materials(&mut self, entities: Vec<Entity>, change: impl Fn(&mut Material) -> Result<()>) -> Result<()> {
        let changed = |entity| {
            let mesh = self.document.components(entity).mesh.unwrap_or_default();
            let mut material = Material::clone(&mesh.material.get());
            change(&mut material).map(|()| (entity, material))
        };
        let edits = entities.into_iter().map(changed).collect::<Result<Vec<_>>>()?;
        self.document.edit_materials_of(edits)
    }

    pub fn take_chosen(&mut self, purpose: Purpose, path: PathBuf) {
        match purpose {
            Purpose::Open => self.request_close(CloseAction::Open(path)),
            Purpose::SaveAs => self.save_as(path),
            Purpose::Load(job) => self.files.jobs.start(job, &path, false),
        }
    }

    /// Leaves the scene without asking. It stays open until its replacement has loaded.
    pub fn close_without_asking(&mut self, pending_close: CloseAction) {
        match pending_close {
            CloseAction::New => self.replace_document(Document::new()),
            CloseAction::Open(path) => self.files.jobs.start(Job::Open, &path, false),
            CloseAction::Quit => {
                self.files.recovery.clear();
                self.outcome = Some(Ok(()));
            }
        }
    }
}

/// Whether a recovery copy of the file `origin` belongs to the file that was opened. A model opens as an untitled
/// scene.
fn is_of(origin: Option<&Path>, opened: &Path) -> bool {
    origin.map_or(is_model(opened), |origin| origin.canonicalize().ok() == opened.canonicalize().ok())
}
