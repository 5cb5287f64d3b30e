//! All that an entity has and a scene file keeps, as one value.

use crate::messages::escape_controls;
use farview::{
    Atmosphere, Camera, DirectionalLight, Entity, Fog, Geometry, JointValues, Lighting, MeshRenderer, Model,
    ModelInstance, MorphWeights, Name, ObjectValue, PointLight, PostProcessVolume, PrimitiveShape, RaytracingExcluded,
    SpawnedModel, SpotLight, Transform, Visibility, World, hecs::Component,
};

macro_rules! components {
    ($($field:ident: $kind:ty,)*) => {
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Components {
            pub transform: Transform,
            $(pub $field: Option<$kind>,)*
        }

        impl Components {
            pub fn read(world: &World, entity: Entity) -> Self {
                Self {
                    transform: world.get::<Transform>(entity).map_or(Transform::IDENTITY, |transform| *transform),
                    $($field: world.get::<$kind>(entity).as_deref().cloned(),)*
                }
            }

            /// Adds the components of `other` that this lacks, except the name.
            pub fn or(&self, other: &Self) -> Self {
                let merged = Self { transform: self.transform, $($field: self.$field.clone().or(other.$field.clone()),)* };
                Self { name: self.name.clone(), ..merged }
            }

            pub(super) fn write(&self, world: &mut World, entity: Entity) {
                // The transform is always written, because 0 and -0 compare equal but are saved differently.
                let _ = world.insert(entity, (self.transform,));
                $(write_if_changed(world, entity, &self.$field);)*
            }

            /// Whether the two have the same components, apart from those that the inspector shows as checkboxes.
            pub(super) fn has_same_kinds(&self, other: &Self) -> bool {
                let Self { visibility, raytracing_excluded, .. } = *self;
                let other = Self { visibility, raytracing_excluded, ..other.clone() };
                $(self.$field.is_some() == other.$field.is_some())&&*
            }

            /// Whether the hierarchy and the catalog show the two alike.
            pub(super) fn is_listed_like(&self, other: &Self) -> bool {
                let material = |it: &Self| it.mesh.as_ref().map(|mesh| mesh.material.clone());
                $(self.$field.is_some() == other.$field.is_some() &&)*
                self.name == other.name && self.visibility == other.visibility && material(self) == material(other)
            }
        }
    };
}

components! {
    name: Name,
    visibility: Visibility,
    raytracing_excluded: RaytracingExcluded,
    mesh: MeshRenderer,
    value: ObjectValue,
    morph_weights: MorphWeights,
    model: ModelInstance,
    joint_values: JointValues,
    camera: Camera,
    sun: DirectionalLight,
    point_light: PointLight,
    spot_light: SpotLight,
    lighting: Lighting,
    atmosphere: Atmosphere,
    fog: Fog,
    volume: PostProcessVolume,
}

impl Components {
    pub fn named(name: &str) -> Self {
        Self { name: Some(Name::new(name)), ..Self::default() }
    }

    /// An icon and a noun for the entity's main component.
    pub fn kind(&self) -> (&'static str, &'static str) {
        let is_shape = |shape| self.mesh.as_ref().is_some_and(|mesh| mesh.geometry == Geometry::Shape(shape));
        let kinds = [
            (self.model.is_some(), "📦", "Model"),
            (is_shape(PrimitiveShape::Sphere), "⏺", "Sphere"),
            (is_shape(PrimitiveShape::Plane), "➖", "Plane"),
            (self.mesh.is_some(), "⬛", "Mesh"),
            (self.camera.is_some(), "🎥", "Camera"),
            (self.sun.is_some(), "☀", "Sun"),
            (self.point_light.is_some(), "💡", "Point light"),
            (self.spot_light.is_some(), "🔦", "Spot light"),
            (self.lighting.is_some(), "🌐", "Ambient light"),
            (self.atmosphere.is_some(), "🌍", "Atmosphere"),
            (self.fog.is_some(), "☁", "Fog"),
            (self.volume.is_some(), "⛶", "Volume"),
        ];
        kinds.into_iter().find(|kind| kind.0).map_or(("○", "Empty"), |(_, icon, noun)| (icon, noun))
    }

    /// Its name as one short line, or else its kind.
    pub fn label(&self) -> String {
        let name = self.name.as_ref().filter(|name| !name.0.is_empty());
        name.map_or_else(|| self.kind().1.into(), |name| escape_controls(&format!("{:.200}", name.0)))
    }
}

fn write_if_changed<T: Component + Clone + PartialEq>(world: &mut World, entity: Entity, value: &Option<T>) {
    if world.get::<T>(entity).as_deref() != value.as_ref() {
        match value {
            Some(value) => _ = world.insert(entity, (value.clone(),)),
            None => _ = world.remove::<T>(entity),
        }
    }
}

/// The component on the root of each model that could be loaded.
#[derive(Clone)]
pub struct Spawned(pub Model, pub SpawnedModel);
