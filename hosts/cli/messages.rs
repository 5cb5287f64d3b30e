//! Warnings and errors on standard error.

use std::{io::Write, path::Path};

pub fn warn(file: &Path, warning: &str) {
    print_message(&format!("warning: {}: {warning}", file.display()));
}

/// One line on standard error.
pub fn print_message(message: &str) {
    let _ = writeln!(std::io::stderr(), "farview: {}", escape_controls(message));
}

/// Escapes control characters. Names come from files, and must not be able to control the terminal.
pub fn escape_controls(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}
