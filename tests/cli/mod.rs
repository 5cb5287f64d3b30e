//! The `farview` program, run as a user runs it.

mod animation;
mod bench_and_info;
mod cameras;
mod check;
mod choices;
mod corpus;
mod failures;
pub mod hand;
mod labels_and_sensors;
mod outputs;
mod overwriting;
mod product_shots;
mod projects;
mod ray_tracing;
mod renderdoc;
mod reports;
mod robots;
mod scene;
mod scene_files;
mod settings;
mod view;
mod wayland;

use exr::prelude::{FlatSamples, read_first_flat_layer_from_file};
use image::RgbaImage;
use serde_json::Value;
use std::{path::PathBuf, process::Command};
use tempfile::TempDir;

/// Small enough to be quick on a software driver, and plain enough to work out by hand.
/// A test's own options replace these.
const DEFAULTS: [[&str; 2]; 8] = [
    ["--size", "64x64"],
    ["--shadow-size", "256"],
    ["--cascades", "1"],
    ["--gi", "raster"],
    ["--aa", "none"],
    ["--ao", "off"],
    ["--bloom", "off"],
    ["--dither", "off"],
];

/// A working directory that holds [`scene::courtyard`] as scene.gltf.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self::with(&scene::courtyard(0.0))
    }

    fn with(scene: &Value) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("scene.gltf", scene.to_string());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn listing(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The program with exactly these arguments, and no display.
    fn farview(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_farview"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// The same for a command that draws: small, and validated.
    fn drawing(&self, arguments: &str) -> Command {
        let mut command = self.farview(arguments);
        let sets = |word, option| word == option || option == "--gi" && matches!(word, "--reference" | "--project");
        let is_given = |option| arguments.split_whitespace().any(|word| sets(word, option));
        command.arg("--validate").args(DEFAULTS.into_iter().filter(|&[option, _]| !is_given(option)).flatten());
        command
    }

    #[track_caller]
    fn render(&self, options: &str) {
        succeeds(&mut self.drawing(&format!("render scene.gltf {options}")));
    }

    #[track_caller]
    fn picture(&self, options: &str) -> RgbaImage {
        self.render(&format!("-o out.png {options}"));
        self.png("out.png")
    }

    fn png(&self, name: &str) -> RgbaImage {
        image::load_from_memory_with_format(&self.read(name), image::ImageFormat::Png).unwrap().into_rgba8()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    fn exr(&self, name: &str) -> Exr {
        let layer = read_first_flat_layer_from_file(self.path(name)).unwrap().layer_data;
        let channels =
            layer.channel_data.list.into_iter().map(|channel| (channel.name.to_string(), channel.sample_data));
        Exr { width: layer.size.0, channels: channels.collect() }
    }
}

struct Exr {
    width: usize,
    channels: std::collections::BTreeMap<String, FlatSamples>,
}

impl Exr {
    fn names(&self) -> Vec<&str> {
        self.channels.keys().map(String::as_str).collect()
    }

    #[track_caller]
    fn f32(&self, channel: &str, (x, y): (u32, u32)) -> f32 {
        let FlatSamples::F32(samples) = &self.channels[channel] else { panic!("{channel} is not f32") };
        samples[y as usize * self.width + x as usize]
    }

    #[track_caller]
    fn u32(&self, channel: &str, (x, y): (u32, u32)) -> u32 {
        let FlatSamples::U32(samples) = &self.channels[channel] else { panic!("{channel} is not u32") };
        samples[y as usize * self.width + x as usize]
    }
}

/// Returns its standard output.
#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Exit status 1, and one line on standard error that says all of these.
#[track_caller]
fn fails_saying(command: &mut Command, words: &[&str]) {
    let output = command.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{command:?}: {message}");
    assert!(words.iter().all(|word| message.contains(word)), "{message} should say {words:?}");
}

fn at(picture: &RgbaImage, (x, y): (u32, u32)) -> [u8; 4] {
    picture.get_pixel(x, y).0
}

/// Within one 8-bit step, bar isolated pixels on edges.
#[track_caller]
fn assert_alike(a: &RgbaImage, b: &RgbaImage) {
    assert_eq!(a.dimensions(), b.dimensions());
    let differs = |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 1);
    let count = a.pixels().zip(b.pixels()).filter(differs).count();
    assert!(count * 1000 <= a.pixels().len(), "{count} pixels differ");
}
