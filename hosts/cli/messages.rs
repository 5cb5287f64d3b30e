//! Warnings and errors on standard error.

use std::{io::Write, path::Path};

pub fn warn(file: &Path, warning: &str) {
    tell(&format!("warning: {}: {warning}", file.display()));
}

/// One line on standard error.
pub fn tell(message: &str) {
    let _ = writeln!(std::io::stderr(), "farview: {}", plain(message));
}

/// Names come from files, and must not be able to steer the terminal.
pub fn plain(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}
