//! The JSON of animations and skins, under the specification's names.

use super::list::Uint;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Animation {
    pub name: String,
    pub channels: Vec<Channel>,
    pub samplers: Vec<AnimationSampler>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub sampler: Uint,
    pub target: ChannelTarget,
}

#[derive(Deserialize)]
pub struct ChannelTarget {
    pub node: Option<Uint>,
    pub path: String,
}

#[derive(Deserialize)]
pub struct AnimationSampler {
    pub input: Uint,
    pub output: Uint,
    pub interpolation: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skin {
    pub joints: Vec<Uint>,
    pub inverse_bind_matrices: Option<Uint>,
}
