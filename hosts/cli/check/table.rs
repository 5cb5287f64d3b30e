//! The report's text, in Markdown.

use super::mode::Mode;
use crate::messages::escape_controls;
use farview::DeviceInfo;
use std::{env::consts, time::Duration};

/// The validation layer's messages run to thousands of characters. Standard error has them whole.
const MAX_MESSAGE_CHARACTERS: usize = 200;

/// The outcome of one scene in one mode.
pub enum Cell {
    /// The picture is right, and a frame took this long.
    Right(Duration),
    Wrong(String),
    /// The picture could not be drawn, or validation found a fault.
    Error(String),
    /// The mode traces rays, and the device cannot.
    NoRayTracing,
    /// The scene's formula does not hold in this mode.
    NotApplicable,
}

impl Cell {
    fn text(&self) -> String {
        match self {
            Self::Right(time) => format!("ok {:.1} ms", time.as_secs_f64() * 1e3),
            Self::Wrong(fault) => format!("**WRONG** {}", fit_in_cell(fault)),
            Self::Error(cause) => format!("**ERROR** {}", fit_in_cell(cause)),
            Self::NoRayTracing => "no ray tracing".into(),
            Self::NotApplicable => "n/a".into(),
        }
    }
}

/// The program, the system and the device, and then the head of the table.
pub fn heading(device: &DeviceInfo, is_validated: bool) -> String {
    let DeviceInfo { name, kind, driver, api_version, capabilities, .. } = device;
    let yes_or_no = |has| if has { "yes" } else { "no" };
    let lines = [
        format!("- farview {} on {}", env!("CARGO_PKG_VERSION"), operating_system()),
        format!("- Device: {name} ({kind:?})"),
        format!("- Driver: {driver}, Vulkan {api_version}"),
        format!(
            "- Ray tracing: {}; 64-bit atomics: {}; compressed textures: {}; anisotropy: {}; windows: {}",
            yes_or_no(capabilities.ray_tracing),
            yes_or_no(capabilities.atomics_64),
            yes_or_no(capabilities.block_compression),
            capabilities.max_anisotropy,
            yes_or_no(capabilities.presentation),
        ),
        format!(
            "- Images up to {} pixels; buffers up to {} MiB",
            capabilities.max_image_size,
            capabilities.max_buffer_bytes >> 20
        ),
        format!("- Validation: {}", yes_or_no(is_validated)),
        String::new(),
        line("scene", Mode::ALL.iter().map(|mode| mode.name().into())),
        line("---", Mode::ALL.iter().map(|_| "---".into())),
    ];
    lines.map(|line| escape_controls(&line)).join("\n")
}

pub fn row(scene: &str, cells: &[Cell]) -> String {
    line(scene, cells.iter().map(Cell::text))
}

/// The columns have a fixed width, because each row is printed before the later ones are known.
fn line(first: &str, cells: impl Iterator<Item = String>) -> String {
    cells.fold(format!("| {first:<14} |"), |line, cell| format!("{line} {cell:<14} |"))
}

/// Shortens a message, and keeps it from ending its cell or its row.
fn fit_in_cell(message: &str) -> String {
    let mut shortened: String = message.chars().take(MAX_MESSAGE_CHARACTERS).collect();
    if shortened.len() < message.len() {
        shortened.push_str("...");
    }
    escape_controls(&shortened).replace('|', "\\|")
}

fn operating_system() -> String {
    let platform = format!("{} {}", consts::OS, consts::ARCH);
    // A Linux distribution names itself in this file. Other systems do not have it.
    let release = std::fs::read_to_string("/etc/os-release").unwrap_or_default();
    match release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME=")) {
        Some(name) => format!("{platform}, {}", name.trim_matches('"')),
        None => platform,
    }
}
