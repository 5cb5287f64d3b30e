//! Reads what a URI names: embedded data or a local file, never the network.

use super::{Outcome, quoted, schema::Document};
use crate::assets::{
    file_finder::FileFinder,
    reading::{OnProgress, read_start},
};
use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT};
use percent_encoding::percent_decode_str;
use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

/// The files that a document's buffers and images name, by URI.
pub struct NamedFiles(HashMap<String, PathBuf>);

impl NamedFiles {
    /// `folder` is where relative URIs start, or `None` if no file may be opened.
    pub fn find(document: &Document, folder: Option<&Path>) -> Self {
        let buffers = document.buffers.all().iter().map(|buffer| &buffer.uri);
        let uris = buffers.chain(document.images.all().iter().map(|image| &image.uri)).flatten();
        let mut finder = FileFinder::default();
        let find = |uri: &String| Some((uri.clone(), finder.find(folder?, &local_path(uri).ok()?)));
        Self(uris.filter(|uri| !uri.starts_with("data:")).filter_map(find).collect())
    }

    /// Each file once.
    pub fn paths(&self) -> Arc<[PathBuf]> {
        BTreeSet::from_iter(self.0.values()).into_iter().cloned().collect()
    }

    /// Reads the data of a URI, and at most `max_bytes` of a file.
    pub fn read(&self, uri: &str, max_bytes: u64, on_progress: OnProgress) -> Outcome<Vec<u8>> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, encoded) = data.split_once(";base64,").ok_or("its data URI is not base64")?;
            return STANDARD_PAD_INDIFFERENT.decode(encoded).map_err(|_| "its data URI is not valid base64".into());
        }
        let name = quoted(&local_path(uri)?);
        let path = self.0.get(uri).ok_or_else(|| format!("{name} cannot be opened by a model loaded from memory"))?;
        read_start(path, max_bytes, on_progress).map_err(|cause| format!("cannot read {name}: {cause}"))
    }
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
