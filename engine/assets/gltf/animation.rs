//! Reads animations into tracks on the model's nodes.

use super::{
    Outcome, Source,
    accessor::Accessor,
    animation_schema as schema,
    limits::{self, Budget},
    list::Uint,
    morphs, quoted,
};
use crate::assets::{
    Animation, Property, Track,
    animation::{Curve, Interpolation},
    codec,
    model::ModelNode,
};
use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

/// Reads all animations. `positions` maps each node of the file to its index in `nodes`. Tracks of nodes that are not
/// in the scene are left out.
pub fn import(
    source: &Source,
    model: u64,
    nodes: &[ModelNode],
    positions: &[Option<usize>],
    budget: &mut Budget,
) -> Outcome<Arc<[Animation]>> {
    let mut reader = Reader { source, nodes, positions, budget, times: HashMap::new(), values: HashMap::new() };
    let animations = source.document.animations.all().iter().enumerate();
    animations
        .map(|(index, animation)| {
            reader.animation(animation, model).map_err(|reason| format!("animation {index}, {reason}"))
        })
        .collect()
}

struct Reader<'a> {
    source: &'a Source<'a>,
    nodes: &'a [ModelNode],
    positions: &'a [Option<usize>],
    budget: &'a mut Budget,
    /// Decoded times, cached by accessor because many tracks share one.
    times: HashMap<Uint, Arc<[f32]>>,
    /// Decoded values, cached by accessor and number of components.
    values: HashMap<(Uint, usize), Arc<[f32]>>,
}

impl Reader<'_> {
    fn animation(&mut self, animation: &schema::Animation, model: u64) -> Outcome<Animation> {
        // Where two channels have one target, the last wins.
        let mut tracks = BTreeMap::new();
        let mut duration = 0f64;
        for (index, channel) in animation.channels.iter().enumerate() {
            let at = |reason| format!("channel {index}: {reason}");
            let sampler = animation.samplers.get(channel.sampler.0);
            let sampler = sampler.ok_or_else(|| at(format!("sampler {} does not exist", channel.sampler)))?;
            let times = self.times(sampler.input).map_err(at)?;
            duration = duration.max(times[times.len() - 1].into());
            let track = self.track(&channel.target, sampler, times).map_err(at)?;
            tracks.extend(track.map(|track| ((track.node, &channel.target.path), track)));
        }
        let name = animation.name[..animation.name.floor_char_boundary(limits::NAME_BYTES)].into();
        Ok(Animation { name, duration, model, tracks: tracks.into_values().collect() })
    }

    fn track(
        &mut self,
        target: &schema::ChannelTarget,
        sampler: &schema::AnimationSampler,
        times: Arc<[f32]>,
    ) -> Outcome<Option<Track>> {
        // A channel without a node animates something of an extension, which is not supported.
        let Some(index) = target.node else { return Ok(None) };
        let in_file = self.source.document.nodes.get(index)?;
        let Some(node) = self.positions[index.0] else { return Ok(None) };
        let ModelNode { transform, weights, .. } = &self.nodes[node];
        let output = sampler.output;
        let (rest, width, values) = match (target.path.as_str(), weights) {
            ("translation", _) => (Property::Translation(transform.translation), 3, self.values::<3>(output)?),
            ("rotation", _) => (Property::Rotation(transform.rotation), 4, self.values::<4>(output)?),
            ("scale", _) => (Property::Scale(transform.scale), 3, self.values::<3>(output)?),
            ("weights", Some(rest)) => (Property::Weights(rest.clone()), rest.len(), self.values::<1>(output)?),
            // This node is outside the scene and was imported only as a joint, without its mesh.
            ("weights", None) if morphs::target_count(self.source.document, in_file)? > 0 => return Ok(None),
            ("weights", None) => return Err(format!("node {index} has no morph targets")),
            (path, _) => return Err(format!("the path {} is unknown", quoted(path))),
        };
        let (interpolation, elements) = match sampler.interpolation.as_deref() {
            Some("STEP") => (Interpolation::Step, 1),
            Some("LINEAR") | None => (Interpolation::Linear, 1),
            Some("CUBICSPLINE") => (Interpolation::CubicSpline, 3),
            Some(other) => return Err(format!("the interpolation {} is unknown", quoted(other))),
        };
        let found = values.len();
        let keys = times.len();
        let needed = keys.saturating_mul(elements * width);
        if found != needed {
            return Err(format!("accessor {output} has {found} numbers, where {keys} keys need {needed}"));
        }
        Ok(Some(Track { node, rest, curve: Curve { interpolation, times, values, width } }))
    }

    fn times(&mut self, accessor: Uint) -> Outcome<Arc<[f32]>> {
        if let Some(known) = self.times.get(&accessor) {
            return Ok(known.clone());
        }
        let times = self.values::<1>(accessor)?;
        if times.is_empty() {
            return Err(format!("accessor {accessor} holds no times"));
        }
        // Equal times are allowed, because exporters repeat a time to make a jump.
        if !times.is_sorted() {
            return Err(format!("accessor {accessor} holds times that do not ascend"));
        }
        self.times.insert(accessor, times.clone());
        Ok(times)
    }

    fn values<const N: usize>(&mut self, index: Uint) -> Outcome<Arc<[f32]>> {
        if let Some(known) = self.values.get(&(index, N)) {
            return Ok(known.clone());
        }
        let accessor = Accessor::<N>::open(self.source, index, self.budget)?;
        self.budget.spend(accessor.count, size_of::<[f32; N]>())?;
        let values = codec::collect((0..accessor.count).map(|element| accessor.floats(element)))?.into_flattened();
        if !values.iter().all(|value| value.is_finite()) {
            return Err(format!("accessor {index} holds a number that is not finite"));
        }
        Ok(self.values.entry((index, N)).or_insert(values.into()).clone())
    }
}
