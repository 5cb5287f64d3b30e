//! Finds the files that a robot names, without ROS.

use crate::assets::{
    codec::quoted,
    import::{ModelBuilder, Outcome},
    paths,
};
use std::{
    collections::HashSet,
    env,
    path::{Path, PathBuf},
};

/// The file that `uri` names, or else an error that lists the paths tried.
pub fn find(uri: &str, builder: &mut ModelBuilder) -> Outcome<PathBuf> {
    let folder = paths::folder_of(builder.path);
    let in_package = uri.strip_prefix("package://").or(uri.strip_prefix("model://"));
    let Some(in_package) = in_package else {
        let name = uri.strip_prefix("file://").unwrap_or(uri);
        if name.contains("://") {
            return Err(format!("{} is not a local file, and nothing is fetched from a network", quoted(uri)));
        }
        let path = builder.find_file(&folder, name);
        return if path.is_file() { Ok(path) } else { Err(not_found(uri, &[path])) };
    };

    let (package, name) = in_package.split_once('/').unwrap_or((in_package, ""));
    let mut seen = HashSet::new();
    let folders = package_folders(package, &folder, &builder.options.package_paths);
    let mut tried = Vec::new();
    for folder in folders.into_iter().filter(|folder| seen.insert(folder.clone())) {
        let path = builder.finder.find(&folder, name.trim_start_matches(['/', '\\']));
        if path.is_file() {
            builder.files.insert(paths::absolute(&path));
            return Ok(paths::absolute(&path));
        }
        tried.push(path);
    }
    Err(format!("{}; give the folder of {} as a package path", not_found(uri, &tried), quoted(package)))
}

fn not_found(uri: &str, tried: &[PathBuf]) -> String {
    let tried = Vec::from_iter(tried.iter().map(|path| format!("{path:?}")));
    format!("there is no file {}; tried {}", quoted(uri), tried.join(", "))
}

/// The folders that may be the package, in the order in which they are tried.
fn package_folders(package: &str, own_folder: &Path, given: &[PathBuf]) -> Vec<PathBuf> {
    let at_or_in = |folder: &Path| {
        if folder.ends_with(package) { vec![folder.into(), folder.join(package)] } else { vec![folder.join(package)] }
    };
    let listed_in = |variable| Vec::from_iter(env::var_os(variable).iter().flat_map(env::split_paths));
    let mut folders = Vec::new();
    // A folder that the user gives may be the package under another name, as a download often is.
    folders.extend(given.iter().flat_map(|folder| [folder.join(package), folder.clone()]));
    folders.extend(own_folder.ancestors().flat_map(at_or_in));
    folders.extend(listed_in("ROS_PACKAGE_PATH").iter().flat_map(|folder| at_or_in(folder)));
    folders.extend(listed_in("AMENT_PREFIX_PATH").iter().map(|prefix| prefix.join("share").join(package)));
    folders
}
