//! Keyframe animation with glTF's three kinds of interpolation: step, linear (slerp for rotations) and cubic Hermite
//! spline.

use super::components::unit_rotation;
use glam::{DQuat, DVec3, DVec4};
use std::sync::Arc;

/// One of a [`Model`](crate::Model)'s animations, which [`World::animate`](crate::World::animate) applies.
///
/// Clones share its keys.
///
/// ```
/// # use farview::{load_gltf_slice, prelude::*};
/// # let gltf = br#"{"asset": {"version": "2.0"}, "nodes": [{}],
/// #     "animations": [{"channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
/// #         "samplers": [{"input": 0, "output": 1}]}],
/// #     "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"},
/// #         {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"}],
/// #     "bufferViews": [{"buffer": 0, "byteLength": 32}],
/// #     "buffers": [{"byteLength": 32, "uri": "data:;base64,AAAAAAAAAEAAAAAAAAAAAAAAAAAAAAAAAACAQAAAAAA="}]}"#;
/// // This file has one node, which rises 4 m in 2 s.
/// let model = load_gltf_slice(gltf)?;
/// let mut world = World::new();
/// let spawned = world.spawn_model(&model, Transform::IDENTITY);
/// let rise = &model.animations()[0];
/// world.animate(&spawned, rise, rise.duration() / 2.0);
///
/// let node = world.children(spawned.root).next().unwrap();
/// assert_eq!(world.world_transform(node)?.translation.y, 2.0);
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone)]
pub struct Animation {
    pub(super) name: String,
    pub(super) duration: f64,
    /// The id of the model whose nodes the tracks name.
    pub(crate) model: u64,
    pub(crate) tracks: Arc<[Track]>,
}

impl Animation {
    /// Empty where the file gives none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Seconds from 0 to its last key.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// An animation of the same model that leaves all of it at rest.
    pub(crate) fn without_tracks(&self) -> Self {
        Self { name: String::new(), duration: 0.0, model: self.model, tracks: Arc::new([]) }
    }
}

impl std::fmt::Debug for Animation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Animation").field("name", &self.name).field("duration", &self.duration).finish_non_exhaustive()
    }
}

/// How one property of one node changes.
pub(crate) struct Track {
    /// An index into the model's nodes.
    pub node: usize,
    pub rest: Property,
    pub curve: Curve,
}

#[derive(Clone)]
pub(crate) enum Property {
    Translation(DVec3),
    Rotation(DQuat),
    Scale(DVec3),
    Weights(Arc<[f32]>),
}

impl Track {
    pub fn at(&self, seconds: f64) -> Property {
        let position = self.curve.at(seconds);
        let vector = || DVec3::from_array(std::array::from_fn(|component| position.component(component)));
        match self.rest {
            Property::Translation(_) => Property::Translation(vector()),
            Property::Rotation(_) => Property::Rotation(position.rotation()),
            Property::Scale(_) => Property::Scale(vector()),
            Property::Weights(_) => {
                Property::Weights((0..self.curve.width).map(|component| position.component(component) as f32).collect())
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

pub(crate) struct Curve {
    pub interpolation: Interpolation,
    /// The times of the keys, in seconds. There is at least one, and they never decrease.
    pub times: Arc<[f32]>,
    /// `width` numbers for each key. A spline has three times as many: the in-tangent, the value and the out-tangent.
    pub values: Arc<[f32]>,
    pub width: usize,
}

impl Curve {
    fn at(&self, seconds: f64) -> CurvePosition<'_> {
        // The comparison is in f32, so that a frame lands on a key whose time was rounded from that frame's.
        let next = self.times.partition_point(|&time| time <= seconds as f32);
        let key = next.saturating_sub(1);
        let is_between = next > 0 && next < self.times.len() && self.interpolation != Interpolation::Step;
        if !is_between {
            return CurvePosition { curve: self, key, t: 0.0, span: 0.0 };
        }
        let start = f64::from(self.times[key]);
        let span = f64::from(self.times[next]) - start;
        CurvePosition { curve: self, key, t: ((seconds - start) / span).max(0.0), span }
    }

    fn value(&self, key: usize, component: usize) -> f64 {
        self.number(if self.interpolation == Interpolation::CubicSpline { 3 * key + 1 } else { key }, component)
    }

    fn number(&self, element: usize, component: usize) -> f64 {
        self.values[element * self.width + component].into()
    }
}

/// A time on a curve: the fraction `t` of the `span` seconds from `key` to the next key. If `t` is 0, there may be no
/// next key.
struct CurvePosition<'a> {
    curve: &'a Curve,
    key: usize,
    t: f64,
    span: f64,
}

impl CurvePosition<'_> {
    fn component(&self, component: usize) -> f64 {
        let Self { curve, key, t, span } = *self;
        let from = curve.value(key, component);
        if t == 0.0 {
            return from;
        }
        let change = curve.value(key + 1, component) - from;
        if curve.interpolation == Interpolation::Linear {
            return from + change * t;
        }
        let out_tangent = curve.number(3 * key + 2, component);
        let in_tangent = curve.number(3 * key + 3, component);
        from + change * t * t * (3.0 - 2.0 * t) + span * t * (1.0 - t) * (out_tangent * (1.0 - t) - in_tangent * t)
    }

    fn rotation(&self) -> DQuat {
        let unit = |component: &dyn Fn(usize) -> f64| unit_rotation(DVec4::from_array(std::array::from_fn(component)));
        if self.t == 0.0 || self.curve.interpolation != Interpolation::Linear {
            return unit(&|component| self.component(component));
        }
        let [from, to] = [self.key, self.key + 1].map(|key| unit(&|component| self.curve.value(key, component)));
        from.slerp(to, self.t).normalize()
    }
}
