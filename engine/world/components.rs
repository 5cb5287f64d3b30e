//! The components that name an entity, hide it, or give it a mesh.

use crate::assets::{Layers, MaterialHandle, Mesh, MeshHandle, PrimitiveShape, ShadowCasting};
use derive_setters::Setters;
use serde::{Deserialize, Serialize};

/// A label for people and reports.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name(pub String);

impl Name {
    /// A name from any text.
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }
}

/// Whether an entity's meshes and lights take part in the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Visibility {
    /// Shown unless an ancestor is hidden; the same as having no `Visibility`.
    #[default]
    Visible,
    /// Hidden, with all its descendants.
    Hidden,
}

/// Keeps an entity and its descendants out of the ray-traced scene. They are still drawn and lit, but rays pass
/// through them: they cast no traced shadow, bounce no light and show in no mirror.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RaytracingExcluded;

/// The geometry that a [`MeshRenderer`] names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Geometry {
    /// A built-in shape.
    Shape(PrimitiveShape),
    /// A mesh asset.
    Mesh(MeshHandle),
}

impl Geometry {
    /// The mesh that is drawn.
    pub fn mesh(&self) -> &MeshHandle {
        match self {
            Self::Shape(shape) => shape.mesh(),
            Self::Mesh(mesh) => mesh,
        }
    }
}

impl Default for Geometry {
    fn default() -> Self {
        Self::Shape(PrimitiveShape::default())
    }
}

impl From<PrimitiveShape> for Geometry {
    fn from(shape: PrimitiveShape) -> Self {
        Self::Shape(shape)
    }
}

impl From<MeshHandle> for Geometry {
    fn from(mesh: MeshHandle) -> Self {
        Self::Mesh(mesh)
    }
}

impl From<&MeshHandle> for Geometry {
    fn from(mesh: &MeshHandle) -> Self {
        Self::Mesh(mesh.clone())
    }
}

impl From<Mesh> for Geometry {
    fn from(mesh: Mesh) -> Self {
        Self::Mesh(mesh.into())
    }
}

/// Makes an entity visible.
///
/// ```
/// # use farview::{ShadowCasting, prelude::*};
/// let floor = MeshRenderer::with_material(Mesh::plane(10.0), Material::diffuse(Color::WHITE));
/// let mut world = World::new();
/// world.spawn((floor.with_shadows(ShadowCasting::Off), Transform::IDENTITY));
/// assert_eq!(world.snapshot().triangle_count(), 2);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct MeshRenderer {
    /// What is drawn.
    #[setters(into)]
    pub geometry: Geometry,
    /// How it looks.
    #[setters(skip)]
    pub material: MaterialHandle,
    /// Which views see it and its shadow.
    pub layers: Layers,
    /// Whether it is seen, casts shadows, or both.
    pub shadows: ShadowCasting,
}

impl MeshRenderer {
    /// A shape or mesh in a material. Pass a handle to share the material between entities.
    pub fn with_material(geometry: impl Into<Geometry>, material: impl Into<MaterialHandle>) -> Self {
        let geometry = geometry.into();
        let material = material.into();
        Self { geometry, material, layers: Layers::DEFAULT, shadows: ShadowCasting::On }
    }
}
