//! Maps each slot of a snapshot's mesh, texture or environment table to the GPU copy that is drawn for it.

use super::residency::{Residency, Upload};
use crate::{
    Result,
    assets::Version,
    snapshot::{AssetEntry, SharedVec},
    vulkan::Recorder,
};
use std::{collections::BTreeMap, sync::Arc};

/// The asset version that a slot currently draws with.
struct Bound<U> {
    handle_id: u64,
    version: u64,
    copy: Arc<U>,
}

pub(super) struct AssetSlots<U: Upload> {
    bound: Vec<Option<Bound<U>>>,
    /// The slots that lag behind the snapshot, each with the version that it is waiting for. That may be older than the
    /// snapshot's, so that an asset that is replaced faster than it can be prepared still makes progress.
    waiting: BTreeMap<usize, Option<AssetEntry<U::Asset>>>,
}

impl<U: Upload> AssetSlots<U> {
    pub fn new() -> Self {
        Self { bound: Vec::new(), waiting: BTreeMap::new() }
    }

    pub fn get(&self, slot: usize) -> Option<&U> {
        Some(&self.bound.get(slot)?.as_ref()?.copy)
    }

    /// Whether a slot holds the version that the snapshot names.
    pub fn is_current(&self, slot: usize) -> bool {
        !self.waiting.contains_key(&slot)
    }

    pub fn waiting_count(&self) -> usize {
        self.waiting.len()
    }

    pub fn evict(&mut self, version: u64) {
        for (slot, bound) in self.bound.iter_mut().enumerate() {
            if bound.take_if(|bound| bound.version == version).is_some() {
                self.waiting.entry(slot).or_default();
            }
        }
    }

    /// Requests the uploads for `now`. Returns the slots whose GPU copy may have changed, in ascending order.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        residency: &mut Residency<U>,
        before: &SharedVec<AssetEntry<U::Asset>>,
        now: &SharedVec<AssetEntry<U::Asset>>,
    ) -> Result<Vec<usize>> {
        for slot in now.differences(before, |a, b| a.version.id == b.version.id) {
            self.waiting.entry(slot).or_default();
        }
        self.bound.resize_with(self.bound.len().max(now.capacity()), || None);
        for (&slot, awaited) in &mut self.waiting {
            // While a new version loads, keep drawing the old version of the same asset, but never a different asset.
            let handle_id = now.get(slot).map(|entry| entry.handle_id);
            self.bound[slot].take_if(|bound| Some(bound.handle_id) != handle_id);
            let is_resident = now.get(slot).is_some_and(|entry| residency.get(entry.version.id).is_some());
            if residency.is_complete() || is_resident || awaited.as_ref().map(|entry| entry.handle_id) != handle_id {
                *awaited = now.get(slot).cloned();
            }
        }

        let mut wanted: Vec<&Arc<Version<U::Asset>>> =
            self.waiting.values().flatten().map(|entry| &entry.version).collect();
        // Each skinned or morphed object has its own slot, so several slots can name the same mesh.
        wanted.sort_unstable_by_key(|version| version.id);
        wanted.dedup_by_key(|version| version.id);
        residency.request(recorder, &wanted)?;

        let mut changed = Vec::new();
        self.waiting.retain(|&slot, awaited| {
            let arrived = awaited.take_if(|entry| residency.get(entry.version.id).is_some());
            if arrived.is_some() || self.bound[slot].is_none() {
                changed.push(slot);
            }
            if let Some(AssetEntry { handle_id, version }) = arrived {
                let copy = residency.get(version.id).cloned();
                self.bound[slot] = copy.map(|copy| Bound { handle_id, version: version.id, copy });
            }
            now.get(slot).map(|entry| entry.version.id) != self.bound[slot].as_ref().map(|bound| bound.version)
        });
        Ok(changed)
    }
}
