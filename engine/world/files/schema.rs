//! The records of a scene file. In a record, a texture's or an environment's handle holds only a name, which is its
//! relative path.

use super::material_changes::{self, MaterialChanges};
use crate::{
    assets::{
        Atmosphere, Camera, Choice, DirectionalLight, Fog, Layers, Lighting, Material, PointLight, ShadowCasting,
        SpotLight, UpAxis,
    },
    settings::{PostProcessVolume, RenderSettings},
    world::{ObjectValue, World},
};
use glam::DVec3;
use hecs::{Entity, EntityBuilder};
use serde::{Deserialize, Deserializer, Serialize, de};
use std::{collections::BTreeMap, marker::PhantomData};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SceneRecord {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<ProjectRecord>,
    #[serde(deserialize_with = "distinct_names", skip_serializing_if = "BTreeMap::is_empty")]
    pub materials: BTreeMap<String, Material>,
    pub entities: Vec<EntityRecord>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Project")]
pub enum ProjectRecord {
    File(String),
    Inline(RenderSettings),
}

/// Declares `EntityRecord`. The listed components are stored in the file exactly as they are in the world.
macro_rules! entity_record {
    ($($field:ident: $component:ty,)*) => {
        /// Components are boxed, since most entities have few and the parser's stack holds a record for each level.
        #[derive(Default, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct EntityRecord {
            #[serde(skip_serializing_if = "Option::is_none")]
            pub name: Option<String>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub id: Option<String>,
            /// The `id` of an earlier entity.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub parent: Option<String>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub translation: Option<DVec3>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub rotation: Option<Rotation>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub scale: Option<DVec3>,
            #[serde(skip_serializing_if = "std::ops::Not::not")]
            pub hidden: bool,
            #[serde(skip_serializing_if = "std::ops::Not::not")]
            pub raytracing_excluded: bool,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub mesh: Option<MeshRecord>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub model: Option<Box<ModelRecord>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub lighting: Option<Box<Lighting>>,
            $(#[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<Box<$component>>,)*
            #[serde(skip_serializing_if = "Vec::is_empty")]
            pub children: Vec<EntityRecord>,
        }

        impl EntityRecord {
            pub fn with_plain_components_of(world: &World, entity: Entity) -> Self {
                Self { $($field: world.get::<$component>(entity).as_deref().cloned().map(Box::new),)* ..Self::default() }
            }

            pub fn add_plain_components(&self, components: &mut EntityBuilder) {
                $(if let Some(component) = self.$field.as_deref().cloned() {
                    components.add(component);
                })*
            }
        }
    };
}

entity_record! {
    camera: Camera,
    directional_light: DirectionalLight,
    point_light: PointLight,
    spot_light: SpotLight,
    atmosphere: Atmosphere,
    fog: Fog,
    volume: PostProcessVolume,
    value: ObjectValue,
}

/// Declares `PartRecord`. The listed components replace the part's own.
macro_rules! part_record {
    ($($field:ident: $component:ty,)*) => {
        /// An override: how one part of a model differs from the model's file.
        #[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct PartRecord {
            #[serde(skip_serializing_if = "Option::is_none")]
            pub translation: Option<DVec3>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub rotation: Option<Rotation>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub scale: Option<DVec3>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub hidden: Option<bool>,
            #[serde(skip_serializing_if = "std::ops::Not::not")]
            pub raytracing_excluded: bool,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub material: Option<MaterialRecord>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub layers: Option<Layers>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub shadows: Option<ShadowCasting>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub morph_weights: Option<Vec<f32>>,
            $(#[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<Box<$component>>,)*
        }

        impl PartRecord {
            pub fn add_plain_components(&self, components: &mut EntityBuilder) {
                $(if let Some(component) = self.$field.as_deref().cloned() {
                    components.add(component);
                })*
            }
        }
    };
}

part_record! {
    camera: Camera,
    directional_light: DirectionalLight,
    point_light: PointLight,
    spot_light: SpotLight,
    value: ObjectValue,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Rotation {
    Quaternion(f64, f64, f64, f64),
    /// Degrees about X, Y and Z: pitch, yaw and roll. Roll is applied first, and yaw last.
    Euler(f64, f64, f64),
    /// A point in the parent's frame that -Z points at, with the parent's +Y up.
    LookAt(f64, f64, f64),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MeshRecord {
    pub shape: Shape,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub material: Option<MaterialRecord>,
    #[serde(skip_serializing_if = "is_default")]
    pub layers: Layers,
    #[serde(skip_serializing_if = "is_default")]
    pub shadows: ShadowCasting,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Shape {
    #[default]
    Cube,
    Sphere,
    Plane,
    UvSphere(Tessellation),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tessellation {
    pub sectors: u32,
    pub stacks: u32,
}

impl Default for Tessellation {
    fn default() -> Self {
        Self { sectors: 256, stacks: 128 }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Material")]
pub enum MaterialRecord {
    /// One of the scene's `materials`.
    Named(String),
    File(String),
    Inline(Box<Material>),
    /// For a part: the material that its model gives it, with some fields changed.
    Changed(#[serde(deserialize_with = "material_changes::deserialize")] Box<MaterialChanges>),
    /// For a part: the material that the model gives the part with this path.
    OfPart(String),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelRecord {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scene: Option<Choice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<Choice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up: Option<UpAxis>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub package_paths: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub collision: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub lights: Included,
    #[serde(skip_serializing_if = "is_default")]
    pub cameras: Included,
    #[serde(deserialize_with = "distinct_names", skip_serializing_if = "BTreeMap::is_empty")]
    pub joints: BTreeMap<String, f64>,
    /// Overrides, by the paths of their parts.
    #[serde(deserialize_with = "distinct_names", skip_serializing_if = "BTreeMap::is_empty")]
    pub parts: BTreeMap<String, PartRecord>,
}

/// A flag that is true unless the file says otherwise.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Included(pub bool);

impl Default for Included {
    fn default() -> Self {
        Self(true)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Refuses a name that is given twice. serde's maps would silently keep the last.
fn distinct_names<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, T>, D::Error> {
    struct Table<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Table<T> {
        type Value = BTreeMap<String, T>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("values by name")
        }

        fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut table = BTreeMap::new();
            while let Some(name) = entries.next_key()? {
                if table.contains_key(&name) {
                    return Err(de::Error::custom("it is given twice"));
                }
                table.insert(name, entries.next_value()?);
            }
            Ok(table)
        }
    }

    deserializer.deserialize_map(Table(PhantomData))
}
