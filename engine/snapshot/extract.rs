//! Turns what changed in a world into its next snapshot.

use super::{
    CHUNK, Chunk, Contents, Object, ObjectSource, Snapshot,
    asset_tables::AssetUsers,
    fixtures::Fixtures,
    hierarchy::{Hierarchy, Inherited},
    poses::{Deformers, Deforming},
    recycling::Recycler,
};
use crate::{
    assets::unique_id,
    world::{
        MeshRenderer, RaytracingExcluded, Transform, Visibility, World,
        changes::{BlockChanges, set_bits},
        frames::Frames,
    },
};
use glam::{DVec3, Mat3};
use hecs::Entity;
use std::sync::Arc;

/// What a world remembers between extractions.
pub(crate) struct Extraction {
    latest: Snapshot,
    hierarchy: Hierarchy,
    assets: AssetUsers,
    deformers: Deformers,
    fixtures: Fixtures,
    /// For each block, a bit for the entities that are objects, to tell without reading its chunk.
    drawn: Vec<u64>,
    recycler: Recycler<Chunk>,
}

impl Default for Extraction {
    fn default() -> Self {
        let latest = Snapshot(Arc::new(Contents { lineage: unique_id(), ..Contents::default() }));
        let (hierarchy, assets, deformers, fixtures, drawn, recycler) = Default::default();
        Self { latest, hierarchy, assets, deformers, fixtures, drawn, recycler }
    }
}

impl World {
    /// Extracts the world as it is now. The cost follows what changed since the last call, and the
    /// result shares the rest with the last snapshot.
    pub fn snapshot(&mut self) -> Snapshot {
        let Self { ecs, frames, changes, extraction, project_settings } = self;
        let Extraction { latest, hierarchy, assets, deformers, fixtures, drawn, recycler } = extraction;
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
        reader.restyle_objects(contents, (assets, deformers, drawn, recycler), &blocks);
        for &(block, marks) in &blocks {
            environments_are_stale |= fixtures.update((ecs, frames, hierarchy), contents, (block, marks));
        }
        if environments_are_stale {
            contents.surroundings.refresh_environments(&assets.replaced);
        }
        reader.place_objects(contents, recycler, drawn, &blocks);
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

impl<'a> Reader<'a> {
    /// Adds, removes and redresses objects. They get their transforms afterwards.
    fn restyle_objects(
        self,
        contents: &mut Contents,
        (assets, deformers, drawn, recycler): (&mut AssetUsers, &mut Deformers, &mut Vec<u64>, &mut Recycler<Chunk>),
        blocks: &[(usize, BlockChanges)],
    ) {
        let mut blocks = blocks.iter().filter(|(_, marks)| marks.restyled != 0).peekable();
        if blocks.peek().is_none() {
            return;
        }
        let styles = self.ecs.view::<(&MeshRenderer, Option<&Visibility>, Option<&RaytracingExcluded>, Deforming)>();
        let mut above = self.parents();
        for &(block, marks) in blocks {
            drawn.resize(drawn.len().max(block + 1), 0);
            let mut chunk = contents.chunks.get(block).map_or([None; CHUNK], |chunk| **chunk);
            let was_drawn = drawn[block];
            for bit in set_bits(marks.restyled) {
                let (index, mut deformed) = ((block * CHUNK + bit) as u32, None);
                let object = self.frames.entity(index).and_then(|entity| {
                    let (renderer, visibility, excluded, deforms) = styles.get(entity)?;
                    let is_traced = above(entity).is_traced && excluded.is_none();
                    above(entity).shows(visibility).then(|| {
                        let (mesh, owner) = (renderer.geometry.mesh(), deforms.then_some(entity));
                        deformed = owner.map(|entity| (entity, mesh.id()));
                        let (mesh, material) = assets.acquire(&mut contents.assets, mesh, &renderer.material, owner);
                        let (source, layers, shadows) =
                            (ObjectSource::Entity(entity), renderer.layers, renderer.shadows);
                        Object {
                            translation: DVec3::ZERO,
                            linear: Mat3::ZERO,
                            source,
                            mesh,
                            material,
                            layers,
                            shadows,
                            is_traced,
                        }
                    })
                });
                deformers.track(self.ecs, index, deformed);
                drawn[block] = drawn[block] & !(1 << bit) | u64::from(object.is_some()) << bit;
                if let Some(old) = std::mem::replace(&mut chunk[bit], object) {
                    assets.release(&mut contents.assets, old.mesh, old.material);
                }
            }
            if (was_drawn | drawn[block]) & marks.restyled != 0 {
                *contents.chunks.slot_mut(block) = (drawn[block] != 0).then(|| Arc::new(chunk));
                recycler.forget(block);
            }
        }
    }

    /// Gives every changed object its world transform, chunks in parallel.
    fn place_objects(
        self,
        contents: &mut Contents,
        recycler: &mut Recycler<Chunk>,
        drawn: &[u64],
        blocks: &[(usize, BlockChanges)],
    ) {
        let mut moved = Vec::with_capacity(blocks.len());
        let objects = blocks.iter().filter_map(|&(block, marks)| Some((block, (marks.any, *drawn.get(block)?))));
        moved.extend(objects.filter(|&(_, (changed, drawn))| changed & drawn != 0));

        let (locals, landmarks) = (self.ecs.view::<&Transform>(), &mut contents.landmarks);
        let all_moved = |&(changed, drawn): &(u64, u64)| changed & drawn == drawn;
        let in_new_regions = recycler.rewrite(&mut contents.chunks, &moved, all_moved, |chunk, &(changed, drawn)| {
            let (mut above, mut in_new_region) = (self.parents(), false);
            for bit in set_bits(changed & drawn) {
                let Some(object) = &mut chunk[bit] else { continue };
                let ObjectSource::Entity(entity) = object.source else { continue };
                let transform = above(entity).transform_of(locals.get(entity));
                (object.translation, object.linear) = (transform.translation, transform.matrix3.as_mat3());
                in_new_region |= landmarks.lacks(object.translation);
            }
            in_new_region
        });

        for (&(block, _), _) in moved.iter().zip(in_new_regions).filter(|&(_, is_new)| is_new) {
            let objects = contents.chunks.get(block).into_iter().flat_map(|chunk| chunk.iter().flatten());
            objects.for_each(|object| landmarks.cover(object.translation));
        }
    }

    /// Looks up what an entity inherits. Siblings are usually neighbours, so the last parent is worth remembering.
    fn parents(self) -> impl FnMut(Entity) -> &'a Inherited {
        let mut last = (None, &Inherited::ROOT);
        move |entity| {
            let parent = self.frames.parent_index(entity);
            if parent != last.0 {
                last = (parent, self.hierarchy.under(self.frames.parent(entity)));
            }
            last.1
        }
    }
}
