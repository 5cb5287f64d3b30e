//! Loads files on other threads, so that the editor keeps responding.

use super::{recovery_slot::Slot, texture_slot::TextureSlot};
use crate::editor::document::Document;
use anyhow::Result;
use farview::{
    Entity, EnvironmentHandle, LoadOptions, LoadProgress, Model, ShaderHandle, TextureHandle, load_model_with,
};
use std::{
    path::{Path, PathBuf},
    sync::mpsc::{Receiver, channel},
};

pub enum Job {
    /// A scene, or a model in a new scene.
    Open,
    Recover(Slot),
    Import,
    /// A texture for the materials of these entities.
    Texture(Vec<Entity>, TextureSlot),
    Shader(Vec<Entity>),
    Environment(Vec<Entity>),
}

pub enum Loaded {
    /// A scene, its warnings, and the recovery slot that it came from, if any.
    Scene(Box<Document>, Vec<String>, Option<Slot>),
    Model(Box<Model>),
    Texture(Vec<Entity>, TextureSlot, TextureHandle),
    Shader(Vec<Entity>, ShaderHandle),
    Environment(Vec<Entity>, EnvironmentHandle),
}

pub struct Ended {
    pub path: PathBuf,
    pub outcome: Result<Loaded>,
    /// Whether the command line asked for it, so that its failure ends the program.
    pub is_essential: bool,
}

pub struct Running {
    pub path: PathBuf,
    pub progress: LoadProgress,
    /// Whether it will take the scene's place.
    pub is_opening: bool,
    end: Receiver<Ended>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

pub struct Jobs {
    /// A separate pool. In the global one, a frame's work would wait behind the decoding.
    pool: rayon::ThreadPool,
    /// The running jobs. Removing one cancels it.
    pub running: Vec<Running>,
}

impl Jobs {
    pub fn new() -> Result<Self> {
        Ok(Self { pool: rayon::ThreadPoolBuilder::new().build()?, running: Vec::new() })
    }

    pub fn start(&mut self, job: Job, path: &Path, is_essential: bool) {
        let (sender, end) = channel();
        let progress = LoadProgress::default();
        let is_opening = matches!(job, Job::Open | Job::Recover(_));
        let path = path.to_owned();
        self.running.push(Running { path: path.clone(), progress: progress.clone(), is_opening, end });
        // Sending fails if the job was cancelled, and then its result is not needed.
        self.pool.spawn(move || _ = sender.send(Ended { outcome: job.run(&path, progress), path, is_essential }));
    }

    pub fn is_opening(&self) -> bool {
        self.running.iter().any(|job| job.is_opening)
    }

    pub fn take_ended(&mut self, takes_edits: bool) -> Option<Ended> {
        let mut wanted = self.running.iter().enumerate().filter(|(_, job)| job.is_opening || takes_edits);
        let (index, ended) = wanted.find_map(|(index, job)| Some((index, job.end.try_recv().ok()?)))?;
        self.running.remove(index);
        Some(ended)
    }
}

impl Job {
    fn run(self, path: &Path, progress: LoadProgress) -> Result<Loaded> {
        let options = LoadOptions::default().with_progress(progress);
        let scene =
            |slot| Document::open(path, &options).map(|(scene, warnings)| Loaded::Scene(scene.into(), warnings, slot));
        Ok(match self {
            Self::Open => scene(None)?,
            Self::Recover(slot) => scene(Some(slot))?,
            Self::Import => Loaded::Model(Box::new(load_model_with(path, &options)?)),
            Self::Texture(entities, slot) => {
                let texture = TextureHandle::load(path, slot.color_space)?;
                Loaded::Texture(entities, slot, texture)
            }
            Self::Shader(entities) => Loaded::Shader(entities, ShaderHandle::load(path)?),
            Self::Environment(entities) => Loaded::Environment(entities, EnvironmentHandle::load(path)?),
        })
    }
}
