//! Poses a spawned model.

use super::{MorphWeights, SpawnedModel, World};
use crate::assets::{Animation, Property, Track, Transform};
use hecs::Entity;
use std::collections::HashMap;

/// The component on a model's root that has the poses which a scene's overrides give its parts.
#[derive(Default)]
pub(super) struct RestPose {
    transforms: HashMap<Entity, Transform>,
    weights: HashMap<Entity, MorphWeights>,
}

impl RestPose {
    /// Makes the part's present pose its rest pose.
    pub fn remember(&mut self, world: &World, part: Entity) {
        self.transforms.extend(world.get::<Transform>(part).map(|transform| (part, *transform)));
        self.weights.extend(world.get::<MorphWeights>(part).map(|weights| (part, MorphWeights::clone(&weights))));
    }

    /// The rest value of one of a part's properties. `of_model` is the model's own.
    fn value(&self, part: Entity, of_model: &Property) -> Option<Property> {
        Some(match of_model {
            Property::Translation(_) => Property::Translation(self.transforms.get(&part)?.translation),
            Property::Rotation(_) => Property::Rotation(self.transforms.get(&part)?.rotation),
            Property::Scale(_) => Property::Scale(self.transforms.get(&part)?.scale),
            Property::Weights(_) => Property::Weights(self.weights.get(&part)?.0.as_slice().into()),
        })
    }
}

impl World {
    /// Poses `spawned` as `animation` has it at `seconds`. Before its first key and after its last, a track holds
    /// still.
    ///
    /// It sets only the translations, rotations, scales and [`MorphWeights`] that the animation has tracks for,
    /// whatever they were before. Despawned entities, and an animation of another model, are ignored.
    pub fn animate(&mut self, spawned: &SpawnedModel, animation: &Animation, seconds: f64) {
        for track in tracks(spawned, animation) {
            let value = track.at(seconds);
            for &part in moved_parts(spawned, track) {
                self.set_property(part, &value);
            }
        }
    }

    /// Gives all that `animation` moves its value from the model's file again, or from the scene's if that overrides
    /// it. Call it before playing another animation.
    pub fn restore_rest_pose(&mut self, spawned: &SpawnedModel, animation: &Animation) {
        for track in tracks(spawned, animation) {
            for &part in moved_parts(spawned, track) {
                self.set_property(part, &self.rest_value(spawned, part, track));
            }
        }
    }

    /// The value at rest of the property that `track` moves.
    pub(super) fn rest_value(&self, spawned: &SpawnedModel, part: Entity, track: &Track) -> Property {
        let overridden = self.get::<RestPose>(spawned.root).and_then(|pose| pose.value(part, &track.rest));
        overridden.unwrap_or_else(|| track.rest.clone())
    }

    pub(super) fn set_property(&mut self, part: Entity, value: &Property) {
        match value {
            Property::Translation(to) => self.edit(part, |frame: &mut Transform| frame.translation = *to),
            Property::Rotation(to) => self.edit(part, |frame: &mut Transform| frame.rotation = *to),
            Property::Scale(to) => self.edit(part, |frame: &mut Transform| frame.scale = *to),
            Property::Weights(to) => self.edit(part, |weights: &mut MorphWeights| to[..].clone_into(&mut weights.0)),
        }
    }

    fn edit<T: hecs::Component>(&mut self, entity: Entity, change: impl FnOnce(&mut T)) {
        if let Some(component) = self.get_mut(entity) {
            change(component);
        }
    }
}

/// The animation's tracks, or none if it is another model's.
fn tracks<'a>(spawned: &SpawnedModel, animation: &'a Animation) -> &'a [Track] {
    if spawned.model == animation.model { &animation.tracks } else { &[] }
}

pub(super) fn moved_parts<'a>(spawned: &'a SpawnedModel, track: &Track) -> &'a [Entity] {
    match track.rest {
        Property::Weights(_) => spawned.morphed.get(&track.node).map_or(&[], Vec::as_slice),
        _ => std::slice::from_ref(&spawned.nodes[track.node]),
    }
}
