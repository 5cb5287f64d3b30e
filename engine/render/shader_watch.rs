//! Compiles shaders again when their files change.

use super::shaders::{self, compiler};
use crate::{Error, Result};
use compiler::{ShaderFolder, hash_of};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

pub(super) struct ShaderWatch {
    folder: PathBuf,
    /// It starts out set, because the folder may differ from the one that the library was built from.
    has_changed: Arc<AtomicBool>,
    /// Of the shaders in use.
    fingerprints: HashMap<String, u64>,
    _watcher: RecommendedWatcher,
}

impl ShaderWatch {
    pub fn new(folder: &Path) -> Result<Self> {
        let has_changed = Arc::new(AtomicBool::new(true));
        let flag = has_changed.clone();
        let on_event = move |event: notify::Result<notify::Event>| {
            // Compiling reads the files, which must not count as a change.
            if !event.is_ok_and(|event| matches!(event.kind, EventKind::Access(_))) {
                flag.store(true, Relaxed);
            }
        };
        let unreadable = |error| Error::Read { path: folder.into(), cause: io::Error::other(error) };
        let mut watcher = notify::recommended_watcher(on_event).map_err(unreadable)?;
        watcher.watch(folder, RecursiveMode::Recursive).map_err(unreadable)?;
        let fingerprints =
            shaders::FINGERPRINTS.iter().map(|&(name, fingerprint)| (name.into(), fingerprint)).collect();
        Ok(Self { folder: folder.into(), has_changed, fingerprints, _watcher: watcher })
    }

    /// The names and SPIR-V of the shaders that have changed: all of them or none, since they work together.
    pub fn changes(&mut self) -> compiler::Result<Vec<(String, Vec<u8>)>> {
        if !self.has_changed.swap(false, Relaxed) {
            return Ok(Vec::new());
        }
        let folder = ShaderFolder::open(&self.folder)?;
        if hash_of(folder.host_declarations()) != shaders::HOST_FINGERPRINT {
            return Err(
                "a `#pragma host` block is built into the host too, so a change to one takes a new build".into()
            );
        }
        let mut changes = Vec::new();
        let mut fingerprints = self.fingerprints.clone();
        for variant in folder.variants().into_iter().filter(|variant| !variant.needs_user_code) {
            let fingerprint = folder.fingerprint(&variant)?;
            if fingerprints.insert(variant.name.clone(), fingerprint) != Some(fingerprint) {
                changes.push((variant.name.clone(), folder.compile(&variant, None)?));
            }
        }
        self.fingerprints = fingerprints;
        Ok(changes)
    }
}
