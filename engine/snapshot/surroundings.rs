//! What affects a view as a whole: suns, ambient and environment light, air and post-process volumes. There are few of
//! each.

use super::{AssetEntry, SharedVec};
use crate::{
    assets::{Atmosphere, DirectionalLight, Environment, Fog, Inbox, Layers, Lighting, Transform},
    settings::PostProcessVolume,
};
use glam::DAffine3;
use std::{collections::BTreeMap, sync::Arc};

/// A component, and where its frame is in the world.
#[derive(Clone)]
pub(crate) struct Placed<T> {
    pub value: T,
    pub frame: DAffine3,
    /// The frame without its scale.
    pub pose: Transform,
}

impl<T> Placed<T> {
    pub(super) fn at(pose: Transform, value: T) -> Self {
        Self { value, frame: pose.to_affine(), pose }
    }
}

/// A shared map whose keys are entity indices, or positions in a list of lights.
pub(crate) type ByIndex<T> = Arc<BTreeMap<u32, T>>;

#[derive(Clone, Default)]
pub(crate) struct Surroundings {
    pub suns: ByIndex<Placed<DirectionalLight>>,
    pub ambient_lights: ByIndex<Placed<Lighting>>,
    /// The environment map of each light in `ambient_lights`, in the slot of that light's position there.
    pub environments: SharedVec<AssetEntry<Environment>>,
    pub atmospheres: ByIndex<Placed<Atmosphere>>,
    pub fogs: ByIndex<Placed<Fog>>,
    pub volumes: ByIndex<Placed<PostProcessVolume>>,
}

impl Surroundings {
    /// The suns that light a view with these layers.
    pub fn suns(&self, layers: Layers) -> impl Iterator<Item = &Placed<DirectionalLight>> {
        let shines = move |sun: &&Placed<DirectionalLight>| {
            sun.value.layers.intersects(layers) && sun.value.illuminance > 0.0 && sun.pose.rotation.is_finite()
        };
        self.suns.values().filter(shines)
    }

    pub fn atmosphere(&self, layers: Layers) -> Option<&Placed<Atmosphere>> {
        self.atmospheres.values().find(|air| air.value.layers.intersects(layers))
    }

    pub fn fogs(&self, layers: Layers) -> impl Iterator<Item = &Placed<Fog>> {
        self.fogs.values().filter(move |fog| fog.value.layers.intersects(layers) && fog.value.extinction > 0.0)
    }

    /// Stores the current version of each environment map. `replaced` is notified when one is replaced.
    pub fn refresh_environments(&mut self, replaced: &Inbox) {
        self.environments = SharedVec::default();
        for (slot, ambient) in self.ambient_lights.values().enumerate() {
            if let Some(handle) = &ambient.value.environment {
                let entry = AssetEntry { handle_id: handle.id(), version: handle.watch(replaced) };
                *self.environments.slot_mut(slot) = Some(entry);
            }
        }
    }
}
