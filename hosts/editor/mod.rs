//! `farview edit`: an egui application on the public API. `docs/editor.md` is its manual.

mod actions;
mod app;
mod bench;
mod checksum;
mod commands;
mod document;
mod file_names;
mod files;
mod fonts;
mod graphics;
mod headless;
mod layout;
mod notices;
mod panel_state;
mod panels;
mod state;
mod stored;
#[cfg(test)]
mod tests;
mod theme;
mod viewport;
mod window;
mod worker;

use crate::{options::DeviceOptions, parse, windowing};
use anyhow::{Context, Result};
use app::Setup;
use clap::Args;
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
use farview::glam::UVec2;
use state::Editor;
use std::{path::PathBuf, time::Duration};
use window::Host;
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;

#[derive(Args)]
#[command(after_help = "F1 in the editor lists its keys.")]
pub struct Arguments {
    /// A scene .ron, or a model to start a new scene with [default: a new scene]
    input: Option<PathBuf>,
    /// The size of the window in pixels [default: 1280x800 times the screen's scale factor, or what fits]
    #[arg(long, value_name = "WxH", value_parser = parse::size)]
    size: Option<UVec2>,
    /// How long after an edit a copy of the unsaved scene is kept for recovery
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = clap::value_parser!(u16))]
    recovery_interval: u16,
    /// Open no window: time the UI's work for a frame and print it as JSON [default scene: 100,000 entities]
    #[arg(long)]
    bench: bool,
    #[command(flatten)]
    device: DeviceOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let renderer = arguments.device.renderer_options();
    if arguments.bench {
        return bench::run(arguments.input.as_deref(), arguments.size, renderer);
    }

    let folders = choose_native_strategy().context("cannot find a home folder for the layout and recovery copies")?;
    let scene = arguments.input.as_ref().map_or("a scene".into(), |input| input.display().to_string());
    let mut events = windowing::open_display().with_context(|| format!("cannot edit {scene}"))?;
    let mut editor = Editor::new(Setup {
        renderer,
        layout_file: folders.config_dir().join("farview/layout.ron"),
        recovery_folder: folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("farview/recovery"),
        recovery_interval: Duration::from_secs(arguments.recovery_interval.into()),
    })?;
    editor.start(arguments.input.as_deref());

    let mut host = Host::new(editor, arguments.size);
    let ended = events.run_app_on_demand(&mut host);
    host.close(ended.context("the display failed"))
}
