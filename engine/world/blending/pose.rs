//! Evaluates a list of layers, one property at a time.

use super::{AnimationLayer, LayerMode, mix};
use crate::{
    assets::{Property, Track},
    world::{SpawnedModel, World, animate::moved_parts},
};
use std::collections::HashMap;

/// What the layers have for one property of one node.
struct Channel<'a> {
    /// Any of its tracks, for the node and the model's rest value.
    first: &'a Track,
    /// The track of each layer's animation, and of its reference pose.
    tracks: Vec<Option<&'a Track>>,
    references: Vec<Option<&'a Track>>,
}

impl World {
    /// Poses `spawned` with several animations at once, over its rest pose. [`LayerMode`] says how each is mixed in.
    ///
    /// It sets every translation, rotation, scale and [`MorphWeights`](crate::MorphWeights) that any layer has a track
    /// for, even at a weight of 0, whatever they were before. Despawned entities are ignored, and so is a layer whose
    /// animation, mask or reference pose is another model's.
    pub fn animate_layers(&mut self, spawned: &SpawnedModel, layers: &[AnimationLayer]) {
        let layers = Vec::from_iter(layers.iter().filter(|layer| layer.is_for(spawned.model)));
        for channel in channels(&layers) {
            for &part in moved_parts(spawned, channel.first) {
                let rest = self.rest_value(spawned, part, channel.first);
                self.set_property(part, &channel.value(&layers, &rest));
            }
        }
    }
}

fn channels<'a>(layers: &[&'a AnimationLayer]) -> impl Iterator<Item = Channel<'a>> {
    let target = |track: &Track| (track.node, std::mem::discriminant(&track.rest));
    let mut channels = HashMap::with_hasher(foldhash::fast::FixedState::default());
    for (index, layer) in layers.iter().enumerate() {
        for track in layer.animation.tracks.iter() {
            let none = || vec![None; layers.len()];
            let new = || Channel { first: track, tracks: none(), references: none() };
            channels.entry(target(track)).or_insert_with(new).tracks[index] = Some(track);
        }
        for track in layer.reference().iter().flat_map(|&(animation, _)| animation.tracks.iter()) {
            channels.entry(target(track)).and_modify(|channel| channel.references[index] = Some(track));
        }
    }
    channels.into_values()
}

impl Channel<'_> {
    fn value(&self, layers: &[&AnimationLayer], rest: &Property) -> Property {
        let sample = |track: Option<&Track>, seconds| track.map_or_else(|| rest.clone(), |track| track.at(seconds));
        let weighted = layers.iter().enumerate().map(|(index, layer)| (index, layer, layer.weight_at(self.first.node)));
        let weighted = weighted.filter(|&(_, _, weight)| weight != 0.0);

        let blended = weighted.clone().filter(|(_, layer, _)| matches!(layer.mode, LayerMode::Blend));
        let blended = blended.map(|(index, layer, weight)| (weight, sample(self.tracks[index], layer.seconds)));
        let mut samples = Vec::from_iter(blended);
        let total: f64 = samples.iter().map(|(weight, _)| weight).sum();
        if total < 1.0 {
            samples.push((1.0 - total, rest.clone()));
        }

        weighted.fold(mix::mean(&samples), |value, (index, layer, weight)| match (&layer.mode, self.tracks[index]) {
            (LayerMode::Blend, _) | (LayerMode::Additive(_), None) => value,
            (LayerMode::Override, track) => mix::interpolate(&value, &sample(track, layer.seconds), weight),
            (LayerMode::Additive(_), Some(track)) => {
                let reference = sample(self.references[index], layer.reference().map_or(0.0, |(_, seconds)| seconds));
                mix::add(&value, &reference, &track.at(layer.seconds), weight)
            }
        })
    }
}
