//! The `farview` program.

mod annotations;
mod bench;
mod cameras;
mod capture;
mod check;
mod content;
#[cfg(feature = "editor")]
#[path = "../editor/mod.rs"]
mod editor;
mod effects;
mod entities;
mod entity_paths;
mod floor;
mod framing;
mod indirect;
mod info;
mod interrupts;
mod joints;
mod labels;
mod lighting;
mod messages;
mod metering;
mod one_world;
mod options;
mod output;
mod output_guard;
mod parse;
mod player;
mod project;
mod render;
mod report;
mod shot;
mod stage;
mod sweep;
mod timeline;
mod turntable;
#[path = "../viewer/mod.rs"]
mod viewer;
#[path = "../windowing/mod.rs"]
mod windowing;

use clap::{CommandFactory, Parser};
use messages::print_message;
use std::{io::Write, process::ExitCode};
use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

/// Draws models and scenes with Vulkan, exact a billion metres from the origin.
#[derive(Parser)]
#[command(name = "farview", version)]
enum Command {
    /// Draw a picture without any display
    Render(Box<render::Arguments>),
    /// Open a window with orbit and fly controls
    View(viewer::Arguments),
    /// Build, light and play a scene
    #[cfg(feature = "editor")]
    Edit(editor::Arguments),
    /// Time the frame loop and print the result as JSON
    Bench(bench::Arguments),
    /// List the devices, and what a file holds
    Info(info::Arguments),
    /// Draw scenes with known answers, and report which ones this device gets right
    Check(check::Arguments),
    /// Print the script with which a shell completes these commands
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let command = Command::parse();
    // winit warns about the desktop's settings, which are nothing that a user of farview can mend.
    let levels = Targets::new().with_default(Level::WARN).with_target("winit", Level::ERROR);
    tracing_subscriber::fmt().with_writer(std::io::stderr).without_time().finish().with(levels).init();
    let outcome = match command {
        Command::Render(arguments) => render::run(&arguments),
        Command::View(arguments) => viewer::run(&arguments),
        #[cfg(feature = "editor")]
        Command::Edit(arguments) => editor::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Completions { shell } => print_completions(shell),
    };
    outcome.inspect_err(|error| print_message(&format!("{error:#}"))).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // Through memory, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "farview", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
