use glam::DAffine3;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Bends the entity's mesh with other entities' frames, as [`Mesh::with_joints`](crate::Mesh::with_joints) weighs them.
///
/// As in glTF, the joints alone place the mesh: the entity's own frame does not. It stands in only for a
/// joint that is missing or despawned.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    joints: Arc<[(Entity, DAffine3)]>,
}

impl Skin {
    /// Each joint is an entity and its inverse bind matrix, which goes from the mesh's frame to that joint's.
    pub fn new(joints: impl IntoIterator<Item = (Entity, DAffine3)>) -> Self {
        Self { joints: joints.into_iter().collect() }
    }

    /// Each joint's entity and inverse bind matrix.
    pub fn joints(&self) -> &[(Entity, DAffine3)] {
        &self.joints
    }
}

/// How much of each of its mesh's [morph targets](crate::Mesh::with_morph_target) the entity shows.
/// Targets beyond the list have a weight of 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MorphWeights(pub Vec<f32>);
