//! Extracts what is placed in a world and is not drawn itself: cameras, lights, air and volumes.

use super::{
    CHUNK, Contents, PlacedCamera,
    hierarchy::{Hierarchy, Inherited},
    lamps::{Lamp, LampSlots},
    surroundings::{ByIndex, Placed},
};
use crate::world::{
    Camera, PointLight, SpotLight, Transform,
    changes::{BlockChanges, FIXTURES, set_bits},
    frames::Frames,
};
use hecs::{Component, EntityRef};
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Fixtures {
    /// For each block of entities, a bit for those that have such a component. Others may move unexamined.
    known: Vec<u64>,
    lamp_slots: LampSlots,
}

/// An entity that has such a component.
#[derive(Clone, Copy)]
struct Fixture<'a> {
    components: EntityRef<'a>,
    inherited: Inherited,
    pose: Transform,
}

impl Fixture<'_> {
    fn shown<T: Component + Clone>(self) -> Option<Placed<T>> {
        let value = T::clone(&*self.components.get::<&T>().filter(|_| self.inherited.visible)?);
        Some(Placed { value, frame: self.inherited.transform, pose: self.pose })
    }
}

impl Fixtures {
    /// Returns whether any [`Lighting`](crate::Lighting) may have changed.
    pub fn update(
        &mut self,
        (ecs, frames, hierarchy): (&hecs::World, &Frames, &Hierarchy),
        contents: &mut Contents,
        (block, marks): (usize, BlockChanges),
    ) -> bool {
        let (known, mut ambients_changed) = (self.known.get(block).copied().unwrap_or(0), false);
        let mut now_known = known;
        for bit in set_bits(marks.refitted | marks.any & known) {
            let index = (block * CHUNK + bit) as u32;
            let components = frames.entity(index).and_then(|entity| ecs.entity(entity).ok());
            let components = components.filter(|entity| entity.component_types().any(|kind| FIXTURES.contains(&kind)));
            if components.is_none() && known & 1 << bit == 0 {
                continue;
            }
            now_known = now_known & !(1 << bit) | u64::from(components.is_some()) << bit;
            let fixture = components.map(|components| {
                let inherited = hierarchy.resolve(ecs, frames, components.entity());
                Fixture { components, inherited, pose: Transform::pose_of(&inherited.transform) }
            });

            let camera = fixture.and_then(|Fixture { components, pose, .. }| {
                Some(PlacedCamera { entity: components.entity(), camera: *components.get::<&Camera>()?, pose })
            });
            set_entry(&mut contents.cameras, index, camera);
            let around = &mut contents.surroundings;
            set_entry(&mut around.suns, index, fixture.and_then(Fixture::shown));
            ambients_changed |= set_entry(&mut around.ambients, index, fixture.and_then(Fixture::shown));
            set_entry(&mut around.atmospheres, index, fixture.and_then(Fixture::shown));
            set_entry(&mut around.fogs, index, fixture.and_then(Fixture::shown));
            set_entry(&mut around.volumes, index, fixture.and_then(Fixture::shown));
            let point = fixture.and_then(Fixture::shown::<PointLight>).and_then(|at| Lamp::point(&at.value, at.pose));
            let spot = fixture.and_then(Fixture::shown::<SpotLight>).and_then(|at| Lamp::spot(&at.value, at.pose));
            self.lamp_slots.update(&mut contents.lamps, (index, false), point);
            self.lamp_slots.update(&mut contents.lamps, (index, true), spot);
        }
        if now_known != known {
            self.known.resize(self.known.len().max(block + 1), 0);
            self.known[block] = now_known;
        }
        ambients_changed
    }
}

/// Leaves the map shared with older snapshots unless it is written. Returns whether it was.
fn set_entry<T: Clone>(map: &mut ByIndex<T>, index: u32, value: Option<T>) -> bool {
    let is_written = value.is_some() || map.contains_key(&index);
    match value {
        Some(value) => drop(Arc::make_mut(map).insert(index, value)),
        None if is_written => drop(Arc::make_mut(map).remove(&index)),
        None => {}
    }
    is_written
}
