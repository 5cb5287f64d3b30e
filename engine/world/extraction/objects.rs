//! Extracts the entities that have a `MeshRenderer` into the snapshot's chunks of objects.

use super::{
    poses::{Deformers, Deforming},
    reader::Reader,
};
use crate::{
    assets::{Bounds, Transform},
    prefetch::prefetch_beyond,
    snapshot::{AssetUse, AssetUsers, CHUNK, Chunk, Contents, Object, ObjectSource, Recycler, ShaderInputs},
    world::{
        MeshRenderer, ObjectValue, RaytracingExcluded, Simulated, Visibility,
        changes::{BlockChanges, set_bits},
    },
};
use glam::{DVec3, Mat3, Vec4};
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Objects {
    pub assets: AssetUsers,
    pub deformers: Deformers,
    /// For each block, a bit for each entity that is an object. This saves reading the chunk to find out.
    drawn: Vec<u64>,
    recycler: Recycler<Chunk>,
}

/// The objects of one chunk whose transforms must be written, as a bit for each.
struct Moved {
    objects: u64,
    /// Whether those are all the objects that the chunk has.
    is_whole_chunk: bool,
}

impl Objects {
    /// Adds and removes objects, and sets their meshes, materials and flags. Their transforms are written afterwards.
    pub fn update_appearances(&mut self, world: Reader, contents: &mut Contents, blocks: &[(usize, BlockChanges)]) {
        let mut blocks = blocks.iter().filter(|(_, dirty)| dirty.appearance != 0).peekable();
        if blocks.peek().is_none() {
            return;
        }
        let Self { assets, deformers, drawn, recycler } = self;
        let components =
            world.ecs.view::<(&MeshRenderer, Option<&Visibility>, Option<&RaytracingExcluded>, Deforming)>();
        let shader_components = world.ecs.view::<(Option<&ObjectValue>, Option<&Simulated>)>();
        let mut inherited = world.inherited();
        for &(block, dirty) in blocks {
            drawn.resize(drawn.len().max(block + 1), 0);
            let mut chunk = contents.chunks.get(block).map_or([None; CHUNK], |chunk| **chunk);
            let was_drawn = drawn[block];
            for bit in set_bits(dirty.appearance) {
                let index = (block * CHUNK + bit) as u32;
                let mut deformed = None;
                let mut inputs = None;
                let object = world.frames.entity(index).and_then(|entity| {
                    let (renderer, visibility, excluded, deforms) = components.get(entity)?;
                    if !inherited(entity).shows(visibility) {
                        return None;
                    }
                    let mesh = renderer.geometry.mesh();
                    deformed = deforms.then_some((entity, mesh.id()));
                    let (value, simulated) = shader_components.get(entity)?;
                    inputs = (value.is_some() || simulated.is_some()).then(|| ShaderInputs {
                        value: value.map_or(Vec4::ZERO, |value| value.0),
                        element: simulated.map_or(0, |simulated| simulated.element),
                    });
                    let simulation = simulated.map(|simulated| &simulated.simulation);
                    let used =
                        AssetUse { object: index, mesh, material: &renderer.material, is_posed: deforms, simulation };
                    let (mesh, material) = assets.acquire(&mut contents.assets, used);
                    if !deforms {
                        // It may have kept the mesh slot that it had while it was posed.
                        contents.assets.poses.set_unless_empty(mesh as usize, None);
                    }
                    Some(Object {
                        translation: DVec3::ZERO,
                        linear: Mat3::ZERO,
                        source: ObjectSource::Entity(entity),
                        mesh,
                        material,
                        layers: renderer.layers,
                        shadows: renderer.shadows,
                        is_traced: inherited(entity).is_traced && excluded.is_none(),
                        is_cut: false,
                    })
                });
                contents.shader_inputs.set_unless_empty(index as usize, inputs);
                deformers.track(world.ecs, index, deformed);
                drawn[block] = drawn[block] & !(1 << bit) | u64::from(object.is_some()) << bit;
                if let Some(old) = std::mem::replace(&mut chunk[bit], object) {
                    assets.release(&mut contents.assets, old.mesh, old.material);
                }
            }
            if (was_drawn | drawn[block]) & dirty.appearance != 0 {
                *contents.chunks.slot_mut(block) = (drawn[block] != 0).then(|| Arc::new(chunk));
                recycler.forget(block);
            }
        }
    }

    /// Gives every changed object its world transform. The chunks are written in parallel.
    pub fn update_transforms(&mut self, world: Reader, contents: &mut Contents, blocks: &[(usize, BlockChanges)]) {
        let mut jobs = Vec::with_capacity(blocks.len());
        for &(block, dirty) in blocks {
            let drawn = self.drawn.get(block).copied().unwrap_or(0);
            let objects = dirty.any & drawn;
            if objects != 0 {
                jobs.push((block, Moved { objects, is_whole_chunk: objects == drawn }));
            }
        }

        let local_transforms = world.ecs.view::<&Transform>();
        let shadow_anchors = &mut contents.shadow_anchors;
        let write_chunk = |chunk: &mut Chunk, moved: &Moved| {
            let mut inherited = world.inherited();
            let mut positions = Bounds::EMPTY;
            for bit in set_bits(moved.objects) {
                let Some(object) = &mut chunk[bit] else { continue };
                let ObjectSource::Entity(entity) = object.source else { continue };
                let local = local_transforms.get(entity).inspect(|&local| prefetch_beyond(local));
                prefetch_beyond(object);
                let transform = inherited(entity).transform_of(local);
                object.translation = transform.translation;
                object.linear = transform.matrix3.as_mat3();
                positions = positions.including(transform.translation);
            }
            let is_in_new_region = |object: &Object| shadow_anchors.lacks(object.translation);
            !shadow_anchors.covers(positions) && chunk.iter().flatten().any(is_in_new_region)
        };
        let in_new_regions =
            self.recycler.rewrite(&mut contents.chunks, &jobs, |moved| moved.is_whole_chunk, write_chunk);

        for (&(block, _), _) in jobs.iter().zip(in_new_regions).filter(|&(_, is_new)| is_new) {
            let objects = contents.chunks.get(block).into_iter().flat_map(|chunk| chunk.iter().flatten());
            objects.for_each(|object| shadow_anchors.cover(object.translation));
        }
    }
}
