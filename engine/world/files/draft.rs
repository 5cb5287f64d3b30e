//! The new text of a file, made by editing its old text.

use super::{
    document::{self, Document, Record},
    given_fields::DEPENDENT_FIELDS,
    text::{Group, Merger, Style},
};
use crate::{
    Error, Result,
    assets::{Environment, Material, MaterialTexture, Texture, TextureHandle, linked_file::in_document, paths},
};
use serde::Serialize;
use std::path::Path;

/// The fields and enum variants that hold a path.
const PATHS: [&str; 5] = ["path", "texture", "environment", "lut", "File"];

/// A record as RON without blanks, which is the form that a [`Merger`] compares.
pub fn compact(record: &impl Serialize) -> Result<String, String> {
    document::options().to_string(record).map_err(|error| error.to_string())
}

/// Saves a material or a project. If the file holds one already, only the values that differ are rewritten.
pub fn save<T: Record>(path: &Path, record: impl FnOnce(&Path) -> Result<T, String>) -> Result<()> {
    let existing = Document::read(path).ok().and_then(|document| {
        let (record, _) = document.parse_with_links::<T>().ok()?;
        let (values, _) = in_document(&document.folder(), || compact(&record));
        Some((document, values.ok()?))
    });
    let (original, old) = existing.unwrap_or_else(|| (Document::empty::<T>(path), "()".into()));
    save_edited::<T>(path, &original, |root, merger, folder| {
        merger.merge_fields(root, &old, &compact(&record(folder)?)?);
        Ok(())
    })
}

/// Saves the text of `original` at `path`, after `edit` has changed its fields. `edit` also gets the new file's folder.
/// After a failure, the old file is unchanged.
pub fn save_edited<'a, T: Record>(
    path: &Path,
    original: &'a Document,
    edit: impl FnOnce(&mut Group<'a>, &Merger, &Path) -> Result<(), String>,
) -> Result<()> {
    let failure = |reason: String| Error::Save { path: path.into(), reason };
    let folder = paths::folder_of(path);
    let (preamble, body) = original.split::<T>()?;
    let mut root = Group::parse(body, "").ok_or_else(|| failure("its text has no brackets".into()))?;
    root.is_spread |= root.items.is_empty();
    let are_synonyms = |field: &str, a: &str, b: &str| PATHS.contains(&field) && is_same_file(&folder, a, b);
    let style = Style::of(body, defaults().map_err(failure)?);
    let merger = Merger { style, are_synonyms: &are_synonyms, dependent_fields: &DEPENDENT_FIELDS };
    let (edited, _) = in_document(&folder, || edit(&mut root, &merger, &folder));
    edited.map_err(failure)?;
    original.copy(path, [preamble, &root.print(&merger.style)].concat()).write::<T>()
}

fn defaults() -> Result<Vec<String>, String> {
    let texture = MaterialTexture::new(TextureHandle::named("", Texture::default()));
    Ok(vec![compact(&Material::default())?, compact(&texture)?])
}

/// Whether a file in `folder` means one file by both names.
fn is_same_file(folder: &Path, a: &str, b: &str) -> bool {
    let real_path = |name: &str| {
        let path = paths::resolve(folder, name).ok().filter(|_| name != Environment::STUDIO)?;
        Some(path.canonicalize().unwrap_or(path))
    };
    a == b || real_path(a).is_some_and(|path| Some(path) == real_path(b))
}
