//! Turns what changed in a world into its next snapshot.

use super::{
    CHUNK, Chunk, Contents, Object, ObjectSource, Snapshot,
    asset_tables::AssetUsers,
    fixtures::Fixtures,
    hierarchy::{Hierarchy, Inherited},
    poses::Deformers,
};
use crate::{
    assets::unique_id,
    world::{
        MeshRenderer, Transform, World,
        changes::{BlockChanges, set_bits},
        frames::Frames,
    },
};
use glam::{DVec3, Mat3};
use rayon::prelude::*;
use std::sync::Arc;

/// Fewer chunks than this are not worth another thread's waking.
const CHUNKS_PER_TASK: usize = 32;

/// What a world remembers between extractions.
pub(crate) struct Extraction {
    latest: Snapshot,
    hierarchy: Hierarchy,
    assets: AssetUsers,
    deformers: Deformers,
    fixtures: Fixtures,
}

impl Default for Extraction {
    fn default() -> Self {
        let latest = Snapshot(Arc::new(Contents { lineage: unique_id(), ..Contents::default() }));
        let (hierarchy, assets, deformers, fixtures) = Default::default();
        Self { latest, hierarchy, assets, deformers, fixtures }
    }
}

impl World {
    /// Extracts the world as it is now. The cost follows what changed since the last call, and the
    /// result shares the rest with the last snapshot.
    pub fn snapshot(&mut self) -> Snapshot {
        let Self { ecs, frames, changes, extraction, project_settings } = self;
        let Extraction { latest, hierarchy, assets, deformers, fixtures } = extraction;
        let replaced = assets.replaced.take();
        if replaced.is_empty() && latest.revision() == changes.revision {
            return latest.clone();
        }
        let contents = Arc::make_mut(&mut latest.0);
        (contents.revision, contents.project_settings) = (changes.revision, *project_settings);
        for &handle_id in &replaced {
            assets.refresh(&mut contents.assets, handle_id);
        }
        hierarchy.propagate(ecs, frames, changes);

        let reader = Reader { ecs, frames, hierarchy };
        let (blocks, mut environments_are_stale) = (changes.take(), !replaced.is_empty());
        for &(block, marks) in &blocks {
            reader.restyle_objects(contents, assets, deformers, block, marks.restyled);
            environments_are_stale |= fixtures.update((ecs, frames, hierarchy), contents, (block, marks));
        }
        if environments_are_stale {
            contents.surroundings.refresh_environments(&assets.replaced);
        }
        reader.place_objects(contents, &blocks);
        deformers.update((ecs, frames, hierarchy), contents, &blocks, &replaced);
        latest.clone()
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    ecs: &'a hecs::World,
    frames: &'a Frames,
    hierarchy: &'a Hierarchy,
}

impl Reader<'_> {
    /// Adds, removes and redresses objects. They get their transforms afterwards.
    fn restyle_objects(
        self,
        contents: &mut Contents,
        assets: &mut AssetUsers,
        deformers: &mut Deformers,
        block: usize,
        restyled: u64,
    ) {
        for bit in set_bits(restyled) {
            let (index, mut deformed) = ((block * CHUNK + bit) as u32, None);
            let object = self.frames.entity(index).and_then(|entity| {
                let renderer = self.ecs.get::<&MeshRenderer>(entity).ok()?;
                self.hierarchy.is_visible(self.ecs, self.frames, entity).then(|| {
                    let (mesh, owner) =
                        (renderer.geometry.mesh(), Deformers::deforms(self.ecs, entity).then_some(entity));
                    deformed = owner.map(|entity| (entity, mesh.id()));
                    let (mesh, material) = assets.acquire(&mut contents.assets, mesh, &renderer.material, owner);
                    let (source, layers, shadows) = (ObjectSource::Entity(entity), renderer.layers, renderer.shadows);
                    Object { translation: DVec3::ZERO, linear: Mat3::ZERO, source, mesh, material, layers, shadows }
                })
            });
            deformers.track(self.ecs, index, deformed);
            if object.is_none() && contents.chunks.get(block).is_none_or(|chunk| chunk[bit].is_none()) {
                continue;
            }
            let slot = contents.chunks.slot_mut(block);
            let chunk = Arc::make_mut(slot.get_or_insert_with(|| Arc::new([None; CHUNK])));
            if let Some(old) = std::mem::replace(&mut chunk[bit], object) {
                assets.release(&mut contents.assets, old.mesh, old.material);
                if chunk.iter().all(Option::is_none) {
                    *slot = None;
                }
            }
        }
    }

    /// Gives every changed object its world transform, chunks in parallel.
    fn place_objects(self, contents: &mut Contents, blocks: &[(usize, BlockChanges)]) {
        let mut work: Vec<(usize, u64, Arc<Chunk>)> = Vec::with_capacity(blocks.len());
        for &(block, marks) in blocks {
            let has_moved = |chunk: &Arc<Chunk>| set_bits(marks.any).any(|bit| chunk[bit].is_some());
            if contents.chunks.get(block).is_some_and(has_moved) {
                work.extend(contents.chunks.slot_mut(block).take().map(|chunk| (block, marks.any, chunk)));
            }
        }

        let (locals, landmarks) = (self.ecs.view::<&Transform>(), &contents.landmarks);
        let in_new_regions: Vec<bool> = (work.par_iter_mut().with_min_len(CHUNKS_PER_TASK))
            .map(|(_, moved, chunk)| {
                let (chunk, mut in_new_region) = (Arc::make_mut(chunk), false);
                // Siblings are usually neighbours, so the last parent is worth remembering.
                let mut above = (None, &Inherited::ROOT);
                for bit in set_bits(*moved) {
                    let Some(object) = &mut chunk[bit] else { continue };
                    let ObjectSource::Entity(entity) = object.source else { continue };
                    let parent = self.frames.parent(entity);
                    if parent != above.0 {
                        above = (parent, self.hierarchy.under(parent));
                    }
                    let transform = above.1.transform_of(locals.get(entity));
                    (object.translation, object.linear) = (transform.translation, transform.matrix3.as_mat3());
                    in_new_region |= landmarks.lacks(object.translation);
                }
                in_new_region
            })
            .collect();

        for ((block, _, chunk), in_new_region) in work.into_iter().zip(in_new_regions) {
            if in_new_region {
                chunk.iter().flatten().for_each(|object| contents.landmarks.cover(object.translation));
            }
            *contents.chunks.slot_mut(block) = Some(chunk);
        }
    }
}
