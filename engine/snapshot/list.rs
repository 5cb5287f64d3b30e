//! Snapshots for programs that keep their scene in a store of their own.

use super::{
    AssetUse, AssetUsers, ByIndex, CHUNK, Contents, LocalLight, Object, ObjectSource, Placed, ShaderInputs, Snapshot,
    contents::LIST_WORLD_ID,
};
use crate::{
    Error, Result,
    assets::{
        Atmosphere, DirectionalLight, Fog, Layers, Lighting, MaterialHandle, MeshHandle, PointLight, ShadowCasting,
        SpotLight, Transform,
    },
};
use derive_setters::Setters;
use glam::{DAffine3, DQuat, DVec4, Vec4};
use std::sync::Arc;

/// A mesh placed in the world, without an entity.
///
/// ```
/// # use farview::{RenderObject, ShadowCasting, Snapshot, glam::DAffine3, prelude::*};
/// let cube = RenderObject::new(7, Mesh::cube().into(), Material::default().into(), DAffine3::IDENTITY);
/// let snapshot = Snapshot::from_objects(&[cube.with_shadows(ShadowCasting::Off)], &[])?;
/// assert_eq!(snapshot.triangle_count(), 12);
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Debug, Setters)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct RenderObject {
    /// Unique in its list. An object that keeps its key keeps its id.
    ///
    /// `u32::MAX` is refused: ids have 32 bits, and one of them is the background's.
    pub key: u32,
    /// What is drawn.
    #[setters(into)]
    pub mesh: MeshHandle,
    /// How it looks.
    #[setters(into)]
    pub material: MaterialHandle,
    /// From the mesh's frame to the world's.
    pub transform: DAffine3,
    /// Which views see it and its shadow.
    pub layers: Layers,
    /// Whether it is seen, casts shadows, or both.
    pub shadows: ShadowCasting,
    /// As [`RaytracingExcluded`](crate::RaytracingExcluded) does for an entity.
    pub is_raytracing_excluded: bool,
    /// What its material's shader reads as `value`.
    pub value: Vec4,
}

impl RenderObject {
    /// An object on the default layer that casts shadows.
    pub fn new(key: u32, mesh: MeshHandle, material: MaterialHandle, transform: DAffine3) -> Self {
        Self {
            key,
            mesh,
            material,
            transform,
            layers: Layers::DEFAULT,
            shadows: ShadowCasting::On,
            is_raytracing_excluded: false,
            value: Vec4::ZERO,
        }
    }
}

/// A light, or the air that it passes through, placed in the world, without an entity.
///
/// ```
/// # use farview::{RenderLight, prelude::*};
/// let from_above = Transform::from_xyz(1.0, 3.0, 2.0).looking_at(DVec3::ZERO, DVec3::Y);
/// let lights = [
///     RenderLight::new(DirectionalLight::default(), from_above),
///     RenderLight::new(Lighting::default(), Transform::IDENTITY),
/// ];
/// ```
#[derive(Clone, Debug, Setters)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct RenderLight {
    /// The component that an entity would have.
    #[setters(into)]
    pub kind: RenderLightKind,
    /// Its frame in the world, whose scale is ignored. Suns and spot lights shine along its -Z.
    pub pose: Transform,
}

impl RenderLight {
    /// One of the components of [`RenderLightKind`] at a pose.
    pub fn new(kind: impl Into<RenderLightKind>, pose: Transform) -> Self {
        Self { kind: kind.into(), pose }
    }
}

macro_rules! light_kinds {
    ($(#[doc = $doc:literal] $variant:ident($component:ty),)*) => {
        /// What a [`RenderLight`] is. Each component converts into it.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub enum RenderLightKind {
            $(#[doc = $doc] $variant($component),)*
        }

        $(impl From<$component> for RenderLightKind {
            fn from(component: $component) -> Self {
                Self::$variant(component)
            }
        })*
    };
}

light_kinds! {
    /// A sun.
    Directional(DirectionalLight),
    /// A point light.
    Point(PointLight),
    /// A spot light.
    Spot(SpotLight),
    /// Light from all around, uniform or from a panorama.
    Lighting(Lighting),
    /// A planet's air.
    Atmosphere(Atmosphere),
    /// Fog.
    Fog(Fog),
}

impl Snapshot {
    /// A snapshot of a plain list. The objects' order makes no difference.
    ///
    /// It has the default project settings and no cameras: give its views a
    /// [`ViewCamera::Fixed`](crate::ViewCamera::Fixed) and settings of their own.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if a key is used twice or is `u32::MAX`, or a light's quaternion is zero or not finite.
    pub fn from_objects(objects: &[RenderObject], lights: &[RenderLight]) -> Result<Self> {
        let mut objects: Vec<&RenderObject> = objects.iter().collect();
        objects.sort_unstable_by_key(|object| object.key);
        if let Some(pair) = objects.windows(2).find(|pair| pair[0].key == pair[1].key) {
            return Err(Error::invalid("object list", format!("key {} is used twice", pair[0].key)));
        }
        if objects.last().is_some_and(|object| object.key == u32::MAX) {
            return Err(Error::invalid("object list", format!("key {} is reserved", u32::MAX)));
        }

        let mut contents = Contents { world_id: LIST_WORLD_ID, ..Contents::default() };
        let mut assets = AssetUsers::default();
        for (index, objects) in objects.chunks(CHUNK).enumerate() {
            let chunk = std::array::from_fn(|slot| {
                let RenderObject { key, mesh, material, transform, layers, shadows, is_raytracing_excluded, value } =
                    *objects.get(slot)?;
                let object = index * CHUNK + slot;
                let inputs = (*value != Vec4::ZERO).then_some(ShaderInputs { value: *value, element: 0 });
                contents.shader_inputs.set_unless_empty(object, inputs);
                let used = AssetUse { object: object as u32, mesh, material, is_posed: false, simulation: None };
                let (mesh, material) = assets.acquire(&mut contents.assets, used);
                let translation = transform.translation;
                let linear = transform.matrix3.as_mat3();
                let source = ObjectSource::Key(*key);
                let layers = *layers;
                let shadows = *shadows;
                Some(Object {
                    translation,
                    linear,
                    source,
                    mesh,
                    material,
                    layers,
                    shadows,
                    is_traced: !is_raytracing_excluded,
                    is_cut: false,
                })
            });
            *contents.chunks.slot_mut(index) = Some(Arc::new(chunk));
        }
        for (index, light) in (0..).zip(lights) {
            add_light(&mut contents, index, light.clone())?;
        }
        contents.surroundings.refresh_environments(&assets.replaced);
        Ok(Self(Arc::new(contents)))
    }
}

fn add_light(contents: &mut Contents, index: u32, RenderLight { kind, pose }: RenderLight) -> Result<()> {
    let no_rotation = || Error::invalid("light list", format!("the quaternion of light {index} is no rotation"));
    let rotation = DVec4::from(pose.rotation).try_normalize().ok_or_else(no_rotation)?;
    let pose = Transform::from_translation(pose.translation).with_rotation(DQuat::from_vec4(rotation));
    fn place<T: Clone>(map: &mut ByIndex<Placed<T>>, index: u32, pose: Transform, value: T) {
        Arc::make_mut(map).insert(index, Placed::at(pose, value));
    }
    let surroundings = &mut contents.surroundings;
    let local_lights = &mut contents.local_lights;
    let slot = index as usize;
    match kind {
        RenderLightKind::Directional(sun) => place(&mut surroundings.suns, index, pose, sun),
        RenderLightKind::Point(light) => local_lights.set(slot, LocalLight::point(&light, pose)),
        RenderLightKind::Spot(light) => local_lights.set(slot, LocalLight::spot(&light, pose)),
        RenderLightKind::Lighting(lighting) => place(&mut surroundings.ambient_lights, index, pose, lighting),
        RenderLightKind::Atmosphere(air) => place(&mut surroundings.atmospheres, index, pose, air),
        RenderLightKind::Fog(fog) => place(&mut surroundings.fogs, index, pose, fog),
    }
    Ok(())
}
