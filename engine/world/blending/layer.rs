//! One animation's share of a blended pose.

use super::AnimationMask;
use crate::assets::Animation;
use derive_setters::Setters;

/// Small enough that any number of weights have a finite sum.
const MAX_WEIGHT: f64 = 1e100;

/// An animation at one moment, and how [`World::animate_layers`](crate::World::animate_layers) mixes it into a pose.
#[derive(Clone, Debug, Setters)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct AnimationLayer {
    /// The clip. What it does not animate is in the rest pose.
    #[setters(skip)]
    pub animation: Animation,
    /// The time in the clip. Before its first key and after its last, a track holds still. NaN is its start.
    pub seconds: f64,
    /// How much it counts. NaN counts as 0, and so does a negative weight unless the layer is additive.
    pub weight: f64,
    /// Multiplies the weight for each node. Without one, the layer is for the whole model.
    pub mask: Option<AnimationMask>,
    /// How it is mixed in.
    pub mode: LayerMode,
}

/// How an [`AnimationLayer`] is mixed into a pose.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum LayerMode {
    /// These layers are averaged by their weights, in any order, and the others are applied to the result. If the
    /// weights add up to less than 1, the rest pose makes up the difference.
    #[default]
    Blend,
    /// Moves the pose so far towards this layer's, and replaces it at a weight of 1 or more.
    Override,
    /// Adds the way in which this layer differs from a reference pose, times the weight.
    Additive(ReferencePose),
}

/// The pose in which an additive layer changes nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum ReferencePose {
    /// The model's rest pose, with a scene's overrides.
    #[default]
    Rest,
    /// An animation at a time in seconds. It is often the layer's own at 0.
    Frame(Animation, f64),
}

impl AnimationLayer {
    /// A [`LayerMode::Blend`] layer of weight 1 for the whole model.
    pub fn new(animation: &Animation, seconds: f64) -> Self {
        Self { animation: animation.clone(), seconds, weight: 1.0, mask: None, mode: LayerMode::Blend }
    }

    /// Whether all that it names belongs to the model with this id.
    pub(super) fn is_for(&self, model: u64) -> bool {
        let animations = std::iter::once(&self.animation).chain(self.reference().map(|(animation, _)| animation));
        let mut models = animations.map(|animation| animation.model).chain(self.mask.iter().map(AnimationMask::model));
        models.all(|id| id == model)
    }

    /// The animation and the time of its reference pose, unless that is the rest pose or it has none.
    pub(super) fn reference(&self) -> Option<(&Animation, f64)> {
        match &self.mode {
            LayerMode::Additive(ReferencePose::Frame(animation, seconds)) => Some((animation, *seconds)),
            _ => None,
        }
    }

    /// A finite weight in the range that the mode allows.
    pub(super) fn weight_at(&self, node: usize) -> f64 {
        let (least, most) = match self.mode {
            LayerMode::Blend => (0.0, MAX_WEIGHT),
            LayerMode::Override => (0.0, 1.0),
            LayerMode::Additive(_) => (-MAX_WEIGHT, MAX_WEIGHT),
        };
        within(self.weight, least, most) * self.mask.as_ref().map_or(1.0, |mask| mask.weight(node))
    }
}

fn within(weight: f64, least: f64, most: f64) -> f64 {
    if weight.is_nan() { 0.0 } else { weight.clamp(least, most) }
}
