//! Reads what a URI names: embedded data or a local file, never the network.

use super::{Outcome, quoted, schema::Document};
use crate::assets::reading::{OnProgress, read_start};
use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT};
use percent_encoding::percent_decode_str;
use std::{
    borrow::Cow,
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

/// Reads the data of a URI, and at most `max_bytes` of a file. `folder` is `None` if no file may be opened.
pub fn read(uri: &str, folder: Option<&Path>, max_bytes: u64, on_progress: OnProgress) -> Outcome<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) = data.split_once(";base64,").ok_or("its data URI is not base64")?;
        return STANDARD_PAD_INDIFFERENT.decode(encoded).map_err(|_| "its data URI is not valid base64".into());
    }
    let path = local_path(uri)?;
    let folder = folder.ok_or_else(|| format!("{} cannot be opened by a model loaded from memory", quoted(&path)))?;
    read_start(&folder.join(&*path), max_bytes, on_progress)
        .map_err(|cause| format!("cannot read {}: {cause}", quoted(&path)))
}

/// The files that the document's buffers and images name, each once.
pub fn named_files(document: &Document, folder: Option<&Path>) -> Arc<[PathBuf]> {
    let buffers = document.buffers.all().iter().map(|buffer| &buffer.uri);
    let uris = buffers.chain(document.images.all().iter().map(|image| &image.uri)).flatten();
    let uris = uris.filter(|uri| !uri.starts_with("data:"));
    let files: BTreeSet<PathBuf> = uris.filter_map(|uri| Some(folder?.join(&*local_path(uri).ok()?))).collect();
    files.into_iter().collect()
}

fn local_path(uri: &str) -> Outcome<Cow<'_, str>> {
    let path = percent_decode_str(uri).decode_utf8().map_err(|_| format!("{} is not UTF-8", quoted(uri)))?;
    let has_scheme = uri.split('/').next().is_some_and(|first| first.contains(':'));
    // Two leading slashes of either kind name a host.
    let has_host = matches!(path.as_bytes(), [b'/' | b'\\', b'/' | b'\\' | b'?', ..]);
    if has_scheme || has_host {
        return Err(format!("{} is not the path of a local file", quoted(uri)));
    }
    Ok(path)
}
