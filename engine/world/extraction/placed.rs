//! Extracts the components that have a place in the world but are not drawn as meshes: cameras, lights, air and
//! volumes.

use super::{hierarchy::Inherited, reader::Reader};
use crate::{
    assets::{Camera, PointLight, SpotLight, Transform},
    snapshot::{ByIndex, CHUNK, Contents, LightKind, LocalLight, LocalLightSlots, Placed, PlacedCamera},
    world::changes::{BlockChanges, PLACED_COMPONENTS, set_bits},
};
use hecs::{Component, EntityRef};
use std::sync::Arc;

#[derive(Default)]
pub(super) struct PlacedComponents {
    /// For each block of entities, a bit for those that have such a component. Other entities can move without being
    /// looked at.
    known: Vec<u64>,
    local_light_slots: LocalLightSlots,
}

/// An entity that has such a component.
#[derive(Clone, Copy)]
struct PlacedEntity<'a> {
    components: EntityRef<'a>,
    inherited: Inherited,
    pose: Transform,
}

impl PlacedEntity<'_> {
    fn shown<T: Component + Clone>(self) -> Option<Placed<T>> {
        let value = T::clone(&*self.components.get::<&T>().filter(|_| self.inherited.visible)?);
        Some(Placed { value, frame: self.inherited.transform, pose: self.pose })
    }
}

impl PlacedComponents {
    /// Whether a block's changes concern any such component. Those of most blocks do not.
    pub fn is_affected(&self, block: usize, dirty: BlockChanges) -> bool {
        dirty.placed != 0 || self.known.get(block).is_some_and(|known| dirty.any & known != 0)
    }

    /// Extracts the dirty entities of one block. Returns whether any [`Lighting`](crate::Lighting) may have changed.
    pub fn update(&mut self, world: Reader, contents: &mut Contents, block: usize, dirty: BlockChanges) -> bool {
        let known = self.known.get(block).copied().unwrap_or(0);
        let mut ambient_lights_changed = false;
        let mut now_known = known;
        for bit in set_bits(dirty.placed | dirty.any & known) {
            let index = (block * CHUNK + bit) as u32;
            let components = world.frames.entity(index).and_then(|entity| world.ecs.entity(entity).ok());
            let components =
                components.filter(|entity| entity.component_types().any(|kind| PLACED_COMPONENTS.contains(&kind)));
            if components.is_none() && known & 1 << bit == 0 {
                continue;
            }
            now_known = now_known & !(1 << bit) | u64::from(components.is_some()) << bit;
            let entity = components.map(|components| {
                let inherited = world.resolve(components.entity());
                PlacedEntity { components, inherited, pose: Transform::pose_of(&inherited.transform) }
            });

            let camera = entity.and_then(|PlacedEntity { components, pose, .. }| {
                Some(PlacedCamera { entity: components.entity(), camera: *components.get::<&Camera>()?, pose })
            });
            set_entry(&mut contents.cameras, index, camera);
            let surroundings = &mut contents.surroundings;
            set_entry(&mut surroundings.suns, index, entity.and_then(PlacedEntity::shown));
            ambient_lights_changed |=
                set_entry(&mut surroundings.ambient_lights, index, entity.and_then(PlacedEntity::shown));
            set_entry(&mut surroundings.atmospheres, index, entity.and_then(PlacedEntity::shown));
            set_entry(&mut surroundings.fogs, index, entity.and_then(PlacedEntity::shown));
            set_entry(&mut surroundings.volumes, index, entity.and_then(PlacedEntity::shown));
            let point =
                entity.and_then(PlacedEntity::shown::<PointLight>).and_then(|at| LocalLight::point(&at.value, at.pose));
            let spot =
                entity.and_then(PlacedEntity::shown::<SpotLight>).and_then(|at| LocalLight::spot(&at.value, at.pose));
            self.local_light_slots.update(&mut contents.local_lights, index, LightKind::Point, point);
            self.local_light_slots.update(&mut contents.local_lights, index, LightKind::Spot, spot);
        }
        if now_known != known {
            self.known.resize(self.known.len().max(block + 1), 0);
            self.known[block] = now_known;
        }
        ambient_lights_changed
    }
}

/// Inserts or removes an entry, and returns whether the map was written. An unwritten map stays shared with older
/// snapshots.
fn set_entry<T: Clone>(map: &mut ByIndex<T>, index: u32, value: Option<T>) -> bool {
    let is_written = value.is_some() || map.contains_key(&index);
    match value {
        Some(value) => drop(Arc::make_mut(map).insert(index, value)),
        None if is_written => drop(Arc::make_mut(map).remove(&index)),
        None => {}
    }
    is_written
}
