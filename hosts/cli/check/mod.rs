//! `farview check`: draws scenes whose answers are known by formula, and reports which ones a device gets right.
//!
//! A scene in `scenes/` builds a world, and a formula for what any ray sees in it. `expected.rs` evaluates the formula
//! for each pixel, `draw.rs` has the device draw the world, and `judge.rs` compares the two. `runner.rs` does that in
//! each mode, and `table.rs` formats the results.

mod answer;
mod draw;
mod expected;
mod eye;
mod judge;
mod layout;
mod mode;
mod pictures;
mod runner;
mod scene;
mod scenes;
mod shapes;
mod surface;
mod table;
#[cfg(test)]
mod tests;

use crate::options::DeviceOptions;
use anyhow::Result;
use clap::{
    Args,
    builder::{PossibleValue, PossibleValuesParser},
};
use runner::Runner;
use scene::Scene;
use scenes::SCENES;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// The scenes to draw [default: all of them]
    #[arg(value_name = "SCENE", value_parser = scene_names())]
    scenes: Vec<String>,
    /// Save each picture here as SCENE.MODE.png, and the right one as SCENE.expected.png
    #[arg(long, value_name = "FOLDER")]
    pictures: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceOptions,
}

fn scene_names() -> PossibleValuesParser {
    PossibleValuesParser::new(SCENES.iter().map(|scene| PossibleValue::new(scene.name).help(scene.about)))
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let is_chosen =
        |scene: &&Scene| arguments.scenes.is_empty() || arguments.scenes.iter().any(|name| name == scene.name);
    let scenes: Vec<&Scene> = SCENES.iter().filter(is_chosen).collect();
    let runner = Runner::new(arguments.device.renderer_options(), arguments.pictures.as_deref())?;
    runner.run(&scenes, &mut std::io::stdout())
}
