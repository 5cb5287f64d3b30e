//! Extracts the poses of skinned and morphed objects. A pose is computed again only if a joint or a weight has changed.

use super::reader::Reader;
use crate::{
    snapshot::{CHUNK, Contents, Pose},
    world::{
        MorphWeights, Skin,
        changes::{BlockChanges, set_bits},
    },
};
use glam::{DAffine3, DMat3};
use hecs::{Entity, Or, Satisfies};
use rayon::prelude::*;
use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

/// A query for whether an entity needs a mesh slot of its own.
pub(super) type Deforming = Satisfies<Or<&'static Skin, &'static MorphWeights>>;

struct Deformed {
    entity: Entity,
    mesh_id: u64,
    skin: Option<Skin>,
}

/// The objects that deform, and the joints that each depends on.
#[derive(Default)]
pub(super) struct Deformers {
    by_index: BTreeMap<u32, Deformed>,
    /// For each block of entities, the objects that have joints in it, each with a bit for those joints.
    dependents: HashMap<usize, BTreeMap<u32, u64>>,
}

impl Deformers {
    /// Records the entity and the mesh id of the deforming object with this index, or with `None` that it does not
    /// deform.
    pub fn track(&mut self, ecs: &hecs::World, index: u32, now: Option<(Entity, u64)>) {
        if now.is_none() && !self.by_index.contains_key(&index) {
            return;
        }
        let joints = |skin: Option<Skin>| -> Vec<usize> {
            skin.iter().flat_map(Skin::joints).map(|(joint, _)| joint.id() as usize).collect()
        };
        for joint in joints(self.by_index.remove(&index).and_then(|old| old.skin)) {
            self.dependents.entry(joint / CHUNK).or_default().remove(&index);
        }
        let Some((entity, mesh_id)) = now else { return };
        let skin = ecs.get::<&Skin>(entity).ok().map(|skin| Skin::clone(&skin));
        for joint in joints(skin.clone()) {
            *self.dependents.entry(joint / CHUNK).or_default().entry(index).or_default() |= 1 << (joint % CHUNK);
        }
        self.by_index.insert(index, Deformed { entity, mesh_id, skin });
    }

    /// Poses the objects that changed, whose joints did, or whose meshes are among the `replaced` assets.
    pub fn update(
        &self,
        world: Reader,
        contents: &mut Contents,
        blocks: &[(usize, BlockChanges)],
        replaced: &BTreeSet<u64>,
    ) {
        if self.by_index.is_empty() {
            return;
        }
        let mut stale = BTreeSet::new();
        for &(block, dirty) in blocks {
            let own = set_bits(dirty.any).map(|bit| (block * CHUNK + bit) as u32);
            stale.extend(own.filter(|index| self.by_index.contains_key(index)));
            let dependents = self.dependents.get(&block).into_iter().flatten();
            stale.extend(dependents.filter(|&(_, joints)| joints & dirty.any != 0).map(|(&index, _)| index));
        }
        if !replaced.is_empty() {
            stale
                .extend(self.by_index.iter().filter(|(_, it)| replaced.contains(&it.mesh_id)).map(|(&index, _)| index));
        }

        let placed = |entity: Entity| {
            (world.frames.entity(entity.id()) == Some(entity)).then(|| world.resolve(entity).transform)
        };
        let pose = |index: u32| {
            let Deformed { entity, skin, .. } = self.by_index.get(&index)?;
            let slot = contents.slot(index as usize)?.mesh;
            let own = placed(*entity)?;
            let mesh = contents.assets.mesh(slot);
            let joint = |number: usize| {
                let &(joint, inverse_bind) = skin.as_ref()?.joints().get(number)?;
                Some(placed(joint)? * inverse_bind)
            };
            let joint_count = if skin.is_some() { mesh.deformation().joint_count() } else { 0 };
            let joints: Vec<DAffine3> = (0..joint_count).map(|number| joint(number).unwrap_or(own)).collect();
            let weights = world.ecs.get::<&MorphWeights>(*entity).map(|weights| weights.0.clone()).unwrap_or_default();
            let frame = joints.first().map_or(own, frame_near);
            Some((index as usize, slot as usize, frame, Pose::new(mesh, &frame, &joints, weights)))
        };
        let poses: Vec<_> = Vec::from_iter(stale).into_par_iter().with_min_len(16).filter_map(pose).collect();

        for (index, slot, frame, pose) in poses {
            if contents.assets.poses.get(slot).is_none_or(|old| **old != pose) {
                *contents.assets.poses.slot_mut(slot) = Some(Arc::new(pose));
            }
            let chunk = contents.chunks.slot_mut(index / CHUNK).as_mut().map(Arc::make_mut);
            if let Some(object) = chunk.and_then(|chunk| chunk[index % CHUNK].as_mut()) {
                object.translation = frame.translation;
                object.linear = frame.matrix3.as_mat3();
            }
        }
    }
}

/// The frame of a skinned object, which is that of its first joint. So its palette holds no absolute position, and a
/// mirrored skeleton flips the winding. If the joint's matrix is nearly singular, only its position is used.
fn frame_near(joint: &DAffine3) -> DAffine3 {
    let largest = [0, 1, 2].map(|axis| joint.matrix3.col(axis).length()).into_iter().fold(0.0, f64::max);
    let is_sound = largest > 1e-9 && joint.matrix3.determinant().abs() > largest.powi(3) * 1e-3;
    DAffine3 { matrix3: if is_sound { joint.matrix3 } else { DMat3::IDENTITY }, ..*joint }
}
