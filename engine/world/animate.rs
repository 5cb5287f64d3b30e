//! Poses a spawned model.

use super::{MorphWeights, SpawnedModel, World};
use crate::assets::{Animation, Property, Track, Transform};

impl World {
    /// Poses `spawned` as `animation` has it at `seconds`. Before its first key and after its last, a track holds
    /// still.
    ///
    /// It sets only the translations, rotations, scales and [`MorphWeights`] that the animation has tracks for,
    /// whatever they were before. Despawned entities, and an animation of another model, are ignored.
    pub fn animate(&mut self, spawned: &SpawnedModel, animation: &Animation, seconds: f64) {
        self.apply_tracks(spawned, animation, |track| track.at(seconds));
    }

    /// Gives all that `animation` moves its value from the file again. Call it before playing another one.
    pub fn restore_rest_pose(&mut self, spawned: &SpawnedModel, animation: &Animation) {
        self.apply_tracks(spawned, animation, |track| track.rest.clone());
    }

    fn apply_tracks(&mut self, spawned: &SpawnedModel, animation: &Animation, value: impl Fn(&Track) -> Property) {
        if spawned.model != animation.model {
            return;
        }
        for track in animation.tracks.iter() {
            let node = spawned.nodes[track.node];
            match value(track) {
                Property::Translation(to) => self.edit(node, |frame: &mut Transform| frame.translation = to),
                Property::Rotation(to) => self.edit(node, |frame: &mut Transform| frame.rotation = to),
                Property::Scale(to) => self.edit(node, |frame: &mut Transform| frame.scale = to),
                Property::Weights(to) => {
                    for &entity in spawned.morphed.get(&track.node).into_iter().flatten() {
                        self.edit(entity, |weights: &mut MorphWeights| (*to).clone_into(&mut weights.0));
                    }
                }
            }
        }
    }

    fn edit<T: hecs::Component>(&mut self, entity: hecs::Entity, change: impl FnOnce(&mut T)) {
        if let Some(component) = self.get_mut(entity) {
            change(component);
        }
    }
}
