//! A snapshot's point and spot lights. Each keeps its slot, so that moving one of thousands copies little.

use super::SharedVec;
use crate::assets::{Layers, PointLight, SpotLight, Transform};
use glam::{DQuat, DVec3, Vec3};
use std::collections::BTreeMap;

/// A point or spot light whose values have been brought into range.
#[derive(Clone, PartialEq)]
pub(crate) struct LocalLight {
    pub position: DVec3,
    pub rotation: DQuat,
    pub candela: Vec3,
    /// In metres. It is infinite for a light without a range.
    pub range: f32,
    pub radius: f32,
    /// A spot light's inner and outer angles from its axis, in radians.
    pub cone: Option<[f32; 2]>,
    pub casts_shadows: bool,
    pub layers: Layers,
}

impl LocalLight {
    /// `None` for a light that lights nothing.
    pub fn point(light: &PointLight, pose: Transform) -> Option<Self> {
        let PointLight { color, intensity, range, radius, casts_shadows, layers } = *light;
        let candela = color.to_light(intensity);
        let range = range.unwrap_or(f32::INFINITY);
        let radius = if radius > 1e-6 { radius.min(1e15) } else { 1e-6 };
        let Transform { translation: position, rotation, .. } = pose;
        let is_placed = position.as_vec3().is_finite() && rotation.is_finite();
        let light = Self { position, rotation, candela, range, radius, cone: None, casts_shadows, layers };
        (is_placed && candela != Vec3::ZERO && range > 0.0).then_some(light)
    }

    pub fn spot(light: &SpotLight, pose: Transform) -> Option<Self> {
        let SpotLight { color, intensity, range, radius, casts_shadows, layers, .. } = *light;
        let point = Self::point(&PointLight { color, intensity, range, radius, casts_shadows, layers }, pose)?;
        let outer = Some(light.outer_degrees).filter(|&outer| outer > 0.0)?.min(90.0);
        Some(Self { cone: Some([light.inner_degrees.max(0.0).min(outer), outer].map(f32::to_radians)), ..point })
    }
}

#[derive(Clone, Default)]
pub(crate) struct LocalLights {
    pub slots: SharedVec<LocalLight>,
    /// For each layer mask, the number of lights with that mask that cast shadows.
    casting: BTreeMap<u32, u32>,
}

impl LocalLights {
    pub fn casting_count(&self, layers: Layers) -> u32 {
        self.casting.iter().filter(|&(&mask, _)| layers.intersects(Layers(mask))).map(|(_, count)| count).sum()
    }

    pub(super) fn set(&mut self, slot: usize, light: Option<LocalLight>) {
        if self.slots.get(slot) == light.as_ref() {
            return;
        }
        let casting_mask =
            |light: &Option<LocalLight>| light.as_ref().filter(|light| light.casts_shadows).map(|light| light.layers.0);
        if let Some(mask) = casting_mask(&light) {
            *self.casting.entry(mask).or_default() += 1;
        }
        if let Some(mask) = casting_mask(&std::mem::replace(self.slots.slot_mut(slot), light)) {
            self.casting.entry(mask).and_modify(|count| *count -= 1);
            self.casting.retain(|_, count| *count > 0);
        }
    }
}

/// An entity can have one light of each kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LightKind {
    Point,
    Spot,
}

/// Which slot each entity's lights have.
#[derive(Default)]
pub(crate) struct LocalLightSlots {
    /// The slots in use, by entity index and kind of light.
    taken: BTreeMap<(u32, LightKind), usize>,
    free: Vec<usize>,
}

impl LocalLightSlots {
    pub fn update(
        &mut self,
        local_lights: &mut LocalLights,
        entity_index: u32,
        kind: LightKind,
        light: Option<LocalLight>,
    ) {
        let key = (entity_index, kind);
        if light.is_some() {
            let unused = self.taken.len();
            local_lights.set(*self.taken.entry(key).or_insert_with(|| self.free.pop().unwrap_or(unused)), light);
        } else if let Some(slot) = self.taken.remove(&key) {
            self.free.push(slot);
            local_lights.set(slot, None);
        }
    }
}
