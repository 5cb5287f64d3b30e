//! Snapshots for programs that keep their scene in a store of their own.

use super::{
    Atmosphere, ByIndex, CHUNK, Contents, DirectionalLight, Fog, Lamp, Layers, Lighting, Object, ObjectSource, Placed,
    ShadowCasting, Snapshot, Transform, asset_tables::AssetUsers,
};
use crate::{
    Error, Result,
    assets::{MaterialHandle, MeshHandle},
    world::{PointLight, SpotLight},
};
use glam::{DAffine3, DQuat, DVec3};
use std::sync::Arc;

/// No world has this lineage.
pub(super) const LINEAGE: u64 = 0;

/// A mesh placed in the world, without an entity.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RenderObject {
    /// Unique in its list and below `u32::MAX`. An object that keeps its key keeps its id.
    pub key: u32,
    /// What is drawn.
    pub mesh: MeshHandle,
    /// How it looks.
    pub material: MaterialHandle,
    /// From the mesh's frame to the world's.
    pub transform: DAffine3,
    /// Which views see it and its shadow.
    pub layers: Layers,
    /// Whether it is seen, casts shadows, or both.
    pub shadows: ShadowCasting,
    /// As [`RaytracingExcluded`](crate::RaytracingExcluded) does for an entity.
    pub is_raytracing_excluded: bool,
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
        }
    }
}

/// A light, or the air that it passes through, placed in the world, without an entity.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum RenderLight {
    /// A sun, and the way that its light travels.
    Directional(DirectionalLight, DVec3),
    /// A point light, and its position.
    Point(PointLight, DVec3),
    /// A spot light, its position, and the way that it points.
    Spot(SpotLight, DVec3, DVec3),
    /// Light from all around.
    Ambient(Lighting),
    /// The same, with its panorama turned.
    Environment(Lighting, DQuat),
    /// An atmosphere, and the pose of its frame.
    Atmosphere(Atmosphere, Transform),
    /// Fog, and the pose of its frame.
    Fog(Fog, Transform),
}

impl Snapshot {
    /// A snapshot of a plain list. The objects' order makes no difference.
    ///
    /// It has the default project settings and no cameras: give its views a
    /// [`ViewCamera::Fixed`](crate::ViewCamera::Fixed) and settings of their own.
    pub fn from_objects(objects: &[RenderObject], lights: &[RenderLight]) -> Result<Self> {
        let mut objects: Vec<&RenderObject> = objects.iter().collect();
        objects.sort_unstable_by_key(|object| object.key);
        if let Some(pair) = objects.windows(2).find(|pair| pair[0].key == pair[1].key) {
            return Err(Error::invalid("object list", format!("key {} is used twice", pair[0].key)));
        }
        if objects.last().is_some_and(|object| object.key == u32::MAX) {
            return Err(Error::invalid("object list", format!("key {} is reserved", u32::MAX)));
        }

        let (mut contents, mut assets) = (Contents { lineage: LINEAGE, ..Contents::default() }, AssetUsers::default());
        for (index, objects) in objects.chunks(CHUNK).enumerate() {
            let chunk = std::array::from_fn(|slot| {
                let RenderObject { key, mesh, material, transform, layers, shadows, is_raytracing_excluded } =
                    *objects.get(slot)?;
                let (mesh, material) = assets.acquire(&mut contents.assets, mesh, material, None);
                let (translation, linear) = (transform.translation, transform.matrix3.as_mat3());
                let (source, layers, shadows) = (ObjectSource::Key(*key), *layers, *shadows);
                Some(Object {
                    translation,
                    linear,
                    source,
                    mesh,
                    material,
                    layers,
                    shadows,
                    is_traced: !is_raytracing_excluded,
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

fn add_light(contents: &mut Contents, index: u32, light: RenderLight) -> Result<()> {
    let aimed = |position: DVec3, direction: DVec3| {
        let no_direction = || Error::invalid("light list", format!("light {index} has no direction"));
        let aim = Transform::IDENTITY.looking_at(direction.try_normalize().ok_or_else(no_direction)?, DVec3::Y);
        Ok::<_, Error>(Transform { translation: position, ..aim })
    };
    fn place<T: Clone>(map: &mut ByIndex<Placed<T>>, index: u32, pose: Transform, value: T) {
        Arc::make_mut(map).insert(index, Placed::at(pose, value));
    }
    let (around, lamps, slot) = (&mut contents.surroundings, &mut contents.lamps, index as usize);
    match light {
        RenderLight::Directional(sun, direction) => place(&mut around.suns, index, aimed(DVec3::ZERO, direction)?, sun),
        RenderLight::Point(light, at) => lamps.set(slot, Lamp::point(&light, Transform::from_translation(at))),
        RenderLight::Spot(light, at, direction) => lamps.set(slot, Lamp::spot(&light, aimed(at, direction)?)),
        RenderLight::Ambient(lighting) => place(&mut around.ambients, index, Transform::IDENTITY, lighting),
        RenderLight::Environment(lighting, turn) => {
            place(&mut around.ambients, index, Transform::IDENTITY.with_rotation(turn), lighting);
        }
        RenderLight::Atmosphere(air, pose) => place(&mut around.atmospheres, index, pose, air),
        RenderLight::Fog(fog, pose) => place(&mut around.fogs, index, pose, fog),
    }
    Ok(())
}
