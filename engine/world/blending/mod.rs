//! Poses a model with several animations at once. `docs/animation.md` describes the rules.

mod layer;
mod mask;
mod mix;
mod player;
mod pose;

pub use layer::{AnimationLayer, LayerMode, ReferencePose};
pub use mask::AnimationMask;
pub use player::AnimationPlayer;
