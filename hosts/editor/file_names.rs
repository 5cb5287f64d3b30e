//! What a file's name says about its kind, and how the name is shown.

use crate::messages::escape_controls;
use farview::MODEL_EXTENSIONS;
use std::path::Path;

pub fn is_model(path: &Path) -> bool {
    has_extension(path, MODEL_EXTENSIONS)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|extension| crate::parse::with_extension(path, extension).is_ok())
}

pub fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The last part of a path, as plain text.
pub fn name_of(path: &Path) -> String {
    escape_controls(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}
