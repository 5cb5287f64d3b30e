//! Which GPU copy each slot of a snapshot's mesh or texture table shows.

use super::residency::{Residency, Upload};
use crate::{
    Result,
    assets::Version,
    snapshot::{AssetEntry, SharedVec},
    vulkan::Recorder,
};
use std::{collections::BTreeMap, sync::Arc};

struct Shown<U> {
    handle_id: u64,
    version: u64,
    copy: Arc<U>,
}

pub(super) struct AssetSlots<U: Upload> {
    shown: Vec<Option<Shown<U>>>,
    /// The slots that do not show their snapshot's version yet, each with the version that it waits for.
    /// That may be an older one: an asset replaced faster than it can be prepared must still advance.
    waiting: BTreeMap<usize, Option<AssetEntry<U::Asset>>>,
}

impl<U: Upload> AssetSlots<U> {
    pub fn new() -> Self {
        Self { shown: Vec::new(), waiting: BTreeMap::new() }
    }

    pub fn get(&self, slot: usize) -> Option<&U> {
        Some(&self.shown.get(slot)?.as_ref()?.copy)
    }

    /// Whether a slot shows its snapshot's own version.
    pub fn is_current(&self, slot: usize) -> bool {
        !self.waiting.contains_key(&slot)
    }

    pub fn waiting_count(&self) -> usize {
        self.waiting.len()
    }

    pub fn evict(&mut self, version: u64) {
        for (slot, shown) in self.shown.iter_mut().enumerate() {
            if shown.take_if(|shown| shown.version == version).is_some() {
                self.waiting.entry(slot).or_default();
            }
        }
    }

    /// Returns the slots that may show something else than before, in ascending order.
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
        self.shown.resize_with(self.shown.len().max(now.capacity()), || None);
        for (&slot, awaited) in &mut self.waiting {
            // A replaced asset shows its last version meanwhile; another asset's would be a wrong picture.
            let handle_id = now.get(slot).map(|entry| entry.handle_id);
            self.shown[slot].take_if(|shown| Some(shown.handle_id) != handle_id);
            let is_at_hand = now.get(slot).is_some_and(|entry| residency.get(entry.version.id).is_some());
            if residency.is_complete() || is_at_hand || awaited.as_ref().map(|entry| entry.handle_id) != handle_id {
                *awaited = now.get(slot).cloned();
            }
        }

        let mut wanted: Vec<&Arc<Version<U::Asset>>> =
            self.waiting.values().flatten().map(|entry| &entry.version).collect();
        // Objects that deform have a slot each, for one mesh.
        wanted.sort_unstable_by_key(|version| version.id);
        wanted.dedup_by_key(|version| version.id);
        residency.request(recorder, &wanted)?;

        let mut changed = Vec::new();
        self.waiting.retain(|&slot, awaited| {
            let arrived = awaited.take_if(|entry| residency.get(entry.version.id).is_some());
            if arrived.is_some() || self.shown[slot].is_none() {
                changed.push(slot);
            }
            if let Some(AssetEntry { handle_id, version }) = arrived {
                let copy = residency.get(version.id).cloned();
                self.shown[slot] = copy.map(|copy| Shown { handle_id, version: version.id, copy });
            }
            now.get(slot).map(|entry| entry.version.id) != self.shown[slot].as_ref().map(|shown| shown.version)
        });
        Ok(changed)
    }
}
