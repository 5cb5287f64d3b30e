//! The poses of skinned and morphed objects, worked out again only when a joint or a weight has changed.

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

/// The objects that deform, and who depends on which joints.
#[derive(Default)]
pub(super) struct Deformers {
    by_index: BTreeMap<u32, Deformed>,
    /// For a block of entities: each deformed object's index, and a bit for each of its joints there.
    dependents: HashMap<usize, BTreeMap<u32, u64>>,
}

impl Deformers {
    /// Notes that the object with this index now is, or is not, this entity deforming this mesh.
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
            let (Deformed { entity, skin, .. }, slot) =
                (self.by_index.get(&index)?, contents.slot(index as usize)?.mesh);
            let (own, mesh) = (placed(*entity)?, contents.assets.mesh(slot));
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
                (object.translation, object.linear) = (frame.translation, frame.matrix3.as_mat3());
            }
        }
    }
}

/// A skinned object takes its first joint's frame, so that its palette holds no absolute position and a mirrored
/// skeleton turns its faces over. A joint that is squashed nearly flat lends only its place.
fn frame_near(joint: &DAffine3) -> DAffine3 {
    let largest = [0, 1, 2].map(|axis| joint.matrix3.col(axis).length()).into_iter().fold(0.0, f64::max);
    let is_sound = largest > 1e-9 && joint.matrix3.determinant().abs() > largest.powi(3) * 1e-3;
    DAffine3 { matrix3: if is_sound { joint.matrix3 } else { DMat3::IDENTITY }, ..*joint }
}
