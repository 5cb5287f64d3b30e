//! Converts between absolute paths, which loaded assets remember, and the relative paths by which files name each
//! other.

use super::file_finder::FileFinder;
use std::path::{Component, Path, PathBuf};

/// The absolute path without `.` and `..`, whether or not the file exists. A symbolic link is resolved only if `..`
/// follows it, because that is where the operating system would go.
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

/// The absolute path of the asset that a file in `folder` calls `name`, which may be spelled as on another system.
/// URLs and network paths are refused.
pub fn resolve(folder: &Path, name: &str) -> Result<PathBuf, String> {
    // Two leading slashes of either kind name a host.
    if name.is_empty() || name.contains("://") || matches!(name.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]) {
        return Err(format!("{name:?} is not the path of a local file"));
    }
    Ok(absolute(&FileFinder::default().find(folder, name)))
}

/// The name by which a file in `folder` refers to `asset`: a relative path with forward slashes, or an absolute one if
/// the asset is on another drive.
pub fn relative(folder: &Path, asset: &Path) -> Result<String, String> {
    // If the folder is reached through a symbolic link, `..` starts from its real location.
    let real = folder.canonicalize().ok().filter(|_| !asset.starts_with(folder));
    let folder = real.as_deref().unwrap_or(folder);
    let path = pathdiff::diff_paths(asset, folder).unwrap_or_else(|| asset.into());
    let name = path.to_str().ok_or_else(|| format!("the path {} is not UTF-8", asset.display()))?;
    Ok(if name.is_empty() { ".".into() } else { name.replace(std::path::MAIN_SEPARATOR, "/") })
}
