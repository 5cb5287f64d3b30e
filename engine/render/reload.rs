//! Compiles shaders again when their files change.

#[path = "../../shaders/compiler.rs"]
mod compiler;

use super::{Renderer, passes::spirv};
use crate::{Error, Result};
use compiler::{ShaderFolder, hash_of};
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::SystemTime,
};

pub(super) struct ShaderWatch {
    folder: PathBuf,
    /// Each file's time and length when the folder was last compiled.
    stamps: Vec<(SystemTime, u64)>,
    /// Of the shaders in use.
    fingerprints: HashMap<String, u64>,
}

impl ShaderWatch {
    pub fn new(folder: &Path) -> Result<Self> {
        stamps_of(folder).map_err(|cause| Error::Read { path: folder.into(), cause })?;
        let fingerprints = spirv::FINGERPRINTS.iter().map(|&(name, fingerprint)| (name.into(), fingerprint)).collect();
        Ok(Self { folder: folder.into(), stamps: Vec::new(), fingerprints })
    }

    /// The SPIR-V of the shaders that have changed: all of it or none, since they work together.
    fn changes(&mut self) -> compiler::Result<Vec<(String, Vec<u8>)>> {
        let stamps = stamps_of(&self.folder).unwrap_or_default();
        if std::mem::replace(&mut self.stamps, stamps) == self.stamps {
            return Ok(Vec::new());
        }
        let shaders = ShaderFolder::open(&self.folder)?;
        if hash_of(shaders.shared_declarations()?) != spirv::SHARED_FINGERPRINT {
            return Err("shared*.glsl is built into the host too, so a change to it takes a new build".into());
        }
        let (mut changes, mut fingerprints) = (Vec::new(), self.fingerprints.clone());
        for variant in shaders.variants()? {
            let fingerprint = shaders.fingerprint(&variant)?;
            if fingerprints.insert(variant.name.clone(), fingerprint) != Some(fingerprint) {
                changes.push((variant.name.clone(), shaders.compile(&variant)?));
            }
        }
        self.fingerprints = fingerprints;
        Ok(changes)
    }
}

impl Renderer {
    pub(super) fn reload_shaders(&mut self) -> Result<()> {
        match self.shader_watch.as_mut().map(ShaderWatch::changes) {
            Some(Ok(changes)) if !changes.is_empty() => {
                self.device.reloaded_shaders.lock().extend(changes);
                (self.passes, self.scenes) = Self::equip(&self.device, self.passes.layout().clone(), &self.options)?;
                self.views.values_mut().for_each(super::ViewState::release);
            }
            Some(Err(error)) => tracing::error!("the last good shaders stay in use: {error}"),
            _ => {}
        }
        Ok(())
    }
}

fn stamps_of(folder: &Path) -> std::io::Result<Vec<(SystemTime, u64)>> {
    let files = std::fs::read_dir(folder)?.map(|entry| entry?.metadata());
    files.map(|file| file.and_then(|file| Ok((file.modified()?, file.len())))).collect()
}
