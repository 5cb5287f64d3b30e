//! The components that deform a mesh: a skin, and morph weights.

use glam::DAffine3;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Bends the entity's mesh with other entities' frames, as [`Mesh::with_joints`](crate::Mesh::with_joints) weighs them.
///
/// As in glTF, only the joints place the mesh, and the entity's own frame does not. That frame is used only in place of
/// a joint that is missing or despawned.
///
/// ```
/// # use farview::{Skin, glam::DAffine3, prelude::*};
/// let mut world = World::new();
/// let bone = world.spawn((Transform::from_xyz(0.0, 3.0, 0.0),));
/// let mesh = Mesh::plane(1.0).with_joints(vec![[0; 4]; 4], vec![[1.0, 0.0, 0.0, 0.0]; 4])?;
/// world.spawn((MeshRenderer::with_material(mesh, Material::default()), Skin::new([(bone, DAffine3::IDENTITY)])));
/// assert_eq!(world.snapshot().bounds().center().y, 3.0);
/// # Ok::<(), farview::Error>(())
/// ```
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
