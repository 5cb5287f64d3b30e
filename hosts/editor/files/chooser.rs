//! The dialog in which a file is chosen.

use super::Job;
use crate::editor::file_names::{has_extension, name_of};
use egui::{Align2, Context, Key};
use egui_file_dialog::{DialogState, FileDialog};
use farview::MODEL_EXTENSIONS;
use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

pub enum Purpose {
    Open,
    SaveAs,
    Load(Job),
}

#[derive(Default)]
pub struct Chooser {
    open: Option<(FileDialog, Purpose)>,
    last_folder: Option<PathBuf>,
}

pub enum Answer {
    Chosen(Purpose, PathBuf),
    Cancelled,
}

static SCENES_AND_MODELS: LazyLock<Vec<&str>> = LazyLock::new(|| [&["ron"], MODEL_EXTENSIONS].concat());

impl Chooser {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn open(&mut self, purpose: Purpose, scene: Option<&Path>) {
        let (title, kind, extensions): (_, _, &[&str]) = match purpose {
            Purpose::Open => ("Open", "Scenes and models", &SCENES_AND_MODELS),
            Purpose::SaveAs => ("Save as", "Scenes", &["ron"]),
            Purpose::Load(Job::Texture(..)) => {
                ("Choose a texture", "Images", &["png", "jpg", "jpeg", "webp", "ktx2", "tif", "tiff", "bmp", "tga"])
            }
            Purpose::Load(Job::Shader(_)) => ("Choose a shader", "GLSL", &["glsl"]),
            Purpose::Load(Job::Environment(_)) => ("Choose a panorama", "Panoramas", &["hdr", "exr"]),
            Purpose::Load(_) => ("Import", "Models", MODEL_EXTENSIONS),
        };
        let mut dialog = FileDialog::new()
            .title(title)
            .anchor(Align2::CENTER_CENTER, [0.0, 0.0])
            .add_file_filter(kind, Arc::new(|path| has_extension(path, extensions)))
            .default_file_filter(kind)
            .default_file_name(&scene.map_or("scene.ron".into(), name_of));
        let is_saving = matches!(purpose, Purpose::SaveAs);
        let beside_scene = scene.and_then(Path::parent);
        let last = self.last_folder.as_deref();
        if let Some(folder) = if is_saving { beside_scene.or(last) } else { last.or(beside_scene) } {
            dialog = dialog.initial_directory(folder.into());
        }
        if is_saving {
            dialog.save_file()
        } else {
            dialog.pick_file()
        }
        self.open = Some((dialog, purpose));
    }

    pub fn show(&mut self, ctx: &Context) -> Option<Answer> {
        // Escape is handled here, because the dialog would use the first press only to leave its name field.
        let escapes = ctx.input(|input| input.key_pressed(Key::Escape));
        let state = if escapes { DialogState::Cancelled } else { self.open.as_mut()?.0.update(ctx).state().clone() };
        if state != DialogState::Open {
            ctx.request_repaint();
        }
        let (_, purpose) = self.open.take_if(|_| state != DialogState::Open)?;
        let DialogState::Picked(path) = state else { return Some(Answer::Cancelled) };
        self.last_folder = path.parent().map(Into::into);
        Some(Answer::Chosen(purpose, path))
    }
}
