//! The state of the editor's work with files: the file dialog, loads on other threads, and recovery copies.

mod chooser;
mod jobs;
mod recovery;

pub use chooser::{Answer, Chooser, Purpose};
pub use jobs::{Job, Jobs, Loaded, TextureSlot};
pub use recovery::Recovery;

use anyhow::Result;
use recovery::Slot;
use std::path::PathBuf;

/// What would take the scene away.
#[derive(Clone, Debug, PartialEq)]
pub enum Departure {
    New,
    Open(PathBuf),
    Quit,
}

pub struct Files {
    pub jobs: Jobs,
    pub recovery: Recovery,
    pub chooser: Chooser,
    /// Waits for an answer about the unsaved changes, or for the save that was the answer.
    pub departure: Option<Departure>,
    /// Work that an earlier editor left behind, while the user is asked about it.
    pub offer: Option<Slot>,
}

impl Files {
    pub fn new(recovery: Recovery) -> Result<Self> {
        Ok(Self { jobs: Jobs::new()?, recovery, chooser: Chooser::default(), departure: None, offer: None })
    }

    /// Whether a dialog has the user's attention.
    pub fn is_asking(&self) -> bool {
        self.chooser.is_open() || self.departure.is_some() || self.offer.is_some() || self.jobs.is_opening()
    }
}
