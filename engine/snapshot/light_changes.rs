//! Compares the lighting of two snapshots, so that temporal accumulation knows when its history is out of date.

use super::{LocalLight, Placed, Snapshot, surroundings::ByIndex};
use glam::Vec3;
use std::sync::Arc;

/// A change by more than this fraction from one frame to the next counts as abrupt, as when a light is switched.
const ABRUPT: f32 = 0.1;

#[derive(Clone, Copy, Default)]
pub(crate) struct LightChange {
    pub is_any: bool,
    pub is_abrupt: bool,
}

impl LightChange {
    const ABRUPT: Self = Self { is_any: true, is_abrupt: true };

    fn between(before: Vec3, now: Vec3) -> Self {
        Self { is_any: true, is_abrupt: (now - before).abs().max_element() > ABRUPT * now.max(before).max_element() }
    }

    fn and(self, other: Self) -> Self {
        Self { is_any: self.is_any || other.is_any, is_abrupt: self.is_abrupt || other.is_abrupt }
    }
}

impl Snapshot {
    /// How the lighting has changed since `before`. `emitted` is the total power of emissive surfaces, then and now.
    pub(crate) fn light_change_from(&self, before: &Self, emitted: [f64; 2]) -> LightChange {
        let local_lights = &self.0.local_lights.slots;
        let old_local_lights = &before.0.local_lights.slots;
        let local_lights = local_lights.differences(old_local_lights, LocalLight::eq).map(|slot| {
            match (old_local_lights.get(slot), local_lights.get(slot)) {
                (Some(old), Some(new)) if old.layers == new.layers => LightChange::between(old.candela, new.candela),
                _ => LightChange::ABRUPT,
            }
        });
        let surroundings = &self.0.surroundings;
        let old = &before.0.surroundings;
        let is_replaced =
            surroundings.environments.differences(&old.environments, |a, b| a.version.id == b.version.id).next();
        let [old_power, power] = emitted.map(|power| Vec3::splat(power as f32));
        let others = [
            change_of(&old.suns, &surroundings.suns, |sun| (sun.color.to_light(sun.illuminance), sun.layers.0)),
            change_of(&old.ambient_lights, &surroundings.ambient_lights, |light| {
                (light.color.to_light(light.intensity), light.layers.0)
            }),
            change_of(&old.atmospheres, &surroundings.atmospheres, |air| (Vec3::ONE, air.layers.0)),
            if is_replaced.is_some() { LightChange::ABRUPT } else { LightChange::default() },
            if old_power == power { LightChange::default() } else { LightChange::between(old_power, power) },
        ];
        local_lights.chain(others).fold(LightChange::default(), LightChange::and)
    }
}

/// Compares all lights of one kind. `light` gives a light's strength and its layer mask.
fn change_of<T>(before: &ByIndex<Placed<T>>, now: &ByIndex<Placed<T>>, light: fn(&T) -> (Vec3, u32)) -> LightChange {
    if Arc::ptr_eq(before, now) {
        return LightChange::default();
    }
    if !before.keys().eq(now.keys()) {
        return LightChange::ABRUPT;
    }
    let change = |(old, new): (&Placed<T>, &Placed<T>)| match (light(&old.value), light(&new.value)) {
        (old_light, new_light) if old_light == new_light && old.pose == new.pose => LightChange::default(),
        ((old, old_layers), (new, layers)) if old_layers == layers => LightChange::between(old, new),
        _ => LightChange::ABRUPT,
    };
    before.values().zip(now.values()).map(change).fold(LightChange::default(), LightChange::and)
}
