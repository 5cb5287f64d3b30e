//! One drawn object of a snapshot: a mesh and a material, placed in the world.

use crate::assets::{Layers, ShadowCasting};
use glam::{DAffine3, DVec3, Mat3, Mat3A, Vec4};
use hecs::Entity;

/// How many object slots are copied, uploaded and culled together.
pub(crate) const CHUNK: usize = 64;

pub(crate) type Chunk = [Option<Object>; CHUNK];

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Object {
    pub translation: DVec3,
    /// Rotation, scale and shear are relative quantities, so f32 holds them.
    pub linear: Mat3,
    pub source: ObjectSource,
    /// Slots in the snapshot's asset tables.
    pub mesh: u32,
    pub material: u32,
    pub layers: Layers,
    pub shadows: ShadowCasting,
    pub is_traced: bool,
    /// Whether a section plane may pass through it.
    pub is_cut: bool,
}

/// What users' shaders know of one object. Few objects have any, so they are kept apart.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct ShaderInputs {
    pub value: Vec4,
    /// Its element of the simulation that places it.
    pub element: u32,
}

impl Object {
    /// The number that the id output shows for this object.
    pub fn id(&self) -> u32 {
        self.source.id()
    }

    pub fn transform(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.linear.as_dmat3(), self.translation)
    }

    /// Whether the transform is finite and in the range of f32. Other objects are not drawn.
    #[inline]
    pub fn is_finite(&self) -> bool {
        self.translation.abs().cmplt(DVec3::splat(f32::MAX.into())).all() && Mat3A::from(self.linear).is_finite()
    }

    /// Whether the object cannot be drawn, because its transform is not finite or scales it to a point.
    #[inline]
    pub fn is_degenerate(&self) -> bool {
        !self.is_finite() || self.linear == Mat3::ZERO
    }
}

/// What an object id stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ObjectSource {
    /// An entity of the world that the snapshot was extracted from.
    Entity(Entity),
    /// The key of a [`RenderObject`](crate::RenderObject).
    Key(u32),
}

impl ObjectSource {
    pub(crate) fn id(self) -> u32 {
        match self {
            Self::Entity(entity) => entity.id().wrapping_add(1),
            Self::Key(key) => key.wrapping_add(1),
        }
    }
}
