//! Assets remember their files by absolute path, and files name them by relative ones.

use std::path::{Component, Path, PathBuf};

/// Without `.` and `..`, whether or not the file exists. A link is followed only where `..` steps out of it.
pub fn absolute(path: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                whole = whole.canonicalize().unwrap_or(whole);
                whole.pop();
            }
            part => whole.push(part),
        }
    }
    whole
}

/// The absolute path of the folder that `file` is in.
pub fn folder_of(file: &Path) -> PathBuf {
    let mut folder = absolute(file);
    folder.pop();
    folder
}

/// The file that a file in `folder` means by `name`.
pub fn resolve(folder: &Path, name: &str) -> Result<PathBuf, String> {
    // Two leading slashes of either kind name a host.
    if name.is_empty() || name.contains("://") || matches!(name.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]) {
        return Err(format!("{name:?} is not the path of a local file"));
    }
    Ok(absolute(&folder.join(name)))
}

/// What a file in `folder` calls `asset`, with forward slashes. On another drive, that is its absolute path.
pub fn relative(folder: &Path, asset: &Path) -> Result<String, String> {
    // The system takes `..` from where the folder really is.
    let real = folder.canonicalize().ok().filter(|_| !asset.starts_with(folder));
    let folder = real.as_deref().unwrap_or(folder);
    let path = pathdiff::diff_paths(asset, folder).unwrap_or_else(|| asset.into());
    let name = path.to_str().ok_or_else(|| format!("the path {} is not UTF-8", asset.display()))?;
    Ok(if name.is_empty() { ".".into() } else { name.replace(std::path::MAIN_SEPARATOR, "/") })
}
