//! All the state of an editor. `actions` change it, `panels` show it, and `app` runs both in each frame.

use super::{
    commands::Command,
    document::Document,
    files::Files,
    fonts::SystemFonts,
    graphics::Graphics,
    layout::Layout,
    notices::Notices,
    panel_state::Panels,
    viewport::{Tools, VIEWPORTS, Viewport},
};
use anyhow::Result;
use egui::Context;
use farview::glam::DVec3;
use std::time::{Duration, Instant};

pub struct Editor {
    pub ctx: Context,
    pub document: Document,
    pub files: Files,
    pub fonts: SystemFonts,
    pub graphics: Graphics,
    pub layout: Layout,
    pub panels: Panels,
    pub notices: Notices,
    pub tools: Tools,
    pub viewports: [Viewport; VIEWPORTS],
    /// The viewport that the pointer was last over.
    pub active: usize,
    /// During play, the viewport that shows the scene's camera.
    pub possessed: Option<usize>,
    /// The direction in which the held keys fly the camera.
    pub fly_direction: DVec3,
    /// The time since the last update.
    pub step_seconds: f64,
    /// Commands to run at the end of this update, after the field that is being typed in has committed its value.
    pub commands: Vec<Command>,
    /// Set once the editor is to end.
    pub outcome: Option<Result<()>>,
    /// The CPU time of the last frame, apart from the renderer's.
    pub ui_time: Duration,
    /// The CPU time of the updates since the last frame.
    pub update_time: Duration,
    pub last_time: f64,
    /// The document's state at the end of the last gesture.
    pub last_state: u64,
    pub next_update: Option<Instant>,
}
