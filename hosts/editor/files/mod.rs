//! The state of the editor's work with files: the file dialog, loads and saves on other threads, and recovery copies.

mod chooser;
mod jobs;
mod recovery;
mod recovery_slot;
mod saves;
mod shader_files;
mod texture_slot;

pub use chooser::{Answer, Chooser, Purpose};
pub use jobs::{Job, Jobs, Loaded};
pub use recovery::Recovery;
pub use saves::{Request, Saves};
pub use texture_slot::TextureSlot;

use anyhow::Result;
use recovery_slot::Slot;
use shader_files::ShaderFiles;
use std::path::PathBuf;

/// An action that closes the current scene.
#[derive(Clone, Debug, PartialEq)]
pub enum CloseAction {
    New,
    Open(PathBuf),
    Quit,
}

pub struct Files {
    pub jobs: Jobs,
    pub saves: Saves,
    pub recovery: Recovery,
    pub shaders: ShaderFiles,
    pub chooser: Chooser,
    /// The action that is waiting for an answer about unsaved changes, or for the saves in flight.
    pub pending_close: Option<CloseAction>,
    /// Work that an earlier editor left behind, while the user is asked about it.
    pub offer: Option<Slot>,
}

impl Files {
    pub fn new(recovery: Recovery) -> Result<Self> {
        Ok(Self {
            jobs: Jobs::new()?,
            saves: Saves::new()?,
            recovery,
            shaders: ShaderFiles::default(),
            chooser: Chooser::default(),
            pending_close: None,
            offer: None,
        })
    }

    /// Whether a save or a recovery copy is being written.
    pub fn is_writing(&self) -> bool {
        self.saves.is_busy() || self.recovery.is_writing()
    }

    /// Whether a dialog has the user's attention.
    pub fn is_asking(&self) -> bool {
        self.chooser.is_open() || self.pending_close.is_some() || self.offer.is_some() || self.jobs.is_opening()
    }
}
