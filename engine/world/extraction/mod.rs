//! Extraction: turns what changed in a world into its next snapshot.

mod hierarchy;
mod objects;
mod placed;
mod poses;
mod reader;

use super::{
    changes::{Change, Changes},
    frames::Frames,
};
use crate::{
    assets::unique_id,
    settings::RenderSettings,
    snapshot::{Contents, ObjectSource, Snapshot},
};
use hierarchy::Hierarchy;
use objects::Objects;
use placed::PlacedComponents;
use reader::Reader;
use std::{collections::BTreeSet, sync::Arc};

/// What a world remembers between extractions.
pub(super) struct Extraction {
    latest: Snapshot,
    hierarchy: Hierarchy,
    objects: Objects,
    placed: PlacedComponents,
}

impl Default for Extraction {
    fn default() -> Self {
        Self {
            latest: Snapshot(Arc::new(Contents { world_id: unique_id(), ..Contents::default() })),
            hierarchy: Hierarchy::default(),
            objects: Objects::default(),
            placed: PlacedComponents::default(),
        }
    }
}

impl Extraction {
    /// Applies the world's `changes` to a copy of the last snapshot, and clears them.
    pub fn extract(
        &mut self,
        ecs: &hecs::World,
        frames: &Frames,
        changes: &mut Changes,
        project_settings: &RenderSettings,
    ) -> Snapshot {
        let replaced_assets = self.objects.assets.replaced.take();
        if replaced_assets.is_empty() && self.latest.revision() == changes.revision {
            return self.latest.clone();
        }
        let contents = Arc::make_mut(&mut self.latest.0);
        contents.revision = changes.revision;
        contents.project_settings = *project_settings;
        let refresh = |&handle_id: &u64| self.objects.assets.refresh(&mut contents.assets, handle_id);
        let reprogrammed = replaced_assets.iter().flat_map(refresh).collect();
        mark_users(contents, &reprogrammed, changes);
        self.hierarchy.propagate(ecs, frames, changes);

        let world = Reader { ecs, frames, hierarchy: &self.hierarchy };
        let blocks = changes.take();
        self.objects.update_appearances(world, contents, &blocks);
        let mut environments_are_stale = !replaced_assets.is_empty();
        for &(block, dirty) in &blocks {
            if self.placed.is_affected(block, dirty) {
                environments_are_stale |= self.placed.update(world, contents, block, dirty);
            }
        }
        if environments_are_stale {
            contents.surroundings.refresh_environments(&self.objects.assets.replaced);
        }
        self.objects.update_transforms(world, contents, &blocks);
        self.objects.deformers.update(world, contents, &blocks, &replaced_assets);
        self.latest.clone()
    }
}

/// Has the objects with these material slots extracted again.
fn mark_users(contents: &Contents, materials: &BTreeSet<u32>, changes: &mut Changes) {
    if materials.is_empty() {
        return;
    }
    for object in contents.chunks.iter().flat_map(|(_, chunk)| chunk.iter().flatten()) {
        if let ObjectSource::Entity(entity) = object.source
            && materials.contains(&object.material)
        {
            changes.mark(entity, Change::APPEARANCE);
        }
    }
}
