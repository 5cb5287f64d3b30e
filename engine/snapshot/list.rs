//! Snapshots for programs that keep their scene in a store of their own.

use super::{
    CHUNK, Contents, DirectionalLight, Layers, Lighting, Object, ObjectSource, ShadowCasting, Snapshot, Sun,
    asset_tables::AssetUsers,
};
use crate::{
    Error, Result,
    assets::{MaterialHandle, MeshHandle},
};
use glam::{DAffine3, DVec3};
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
}

impl RenderObject {
    /// An object on the default layer that casts shadows.
    pub fn new(key: u32, mesh: MeshHandle, material: MaterialHandle, transform: DAffine3) -> Self {
        Self { key, mesh, material, transform, layers: Layers::DEFAULT, shadows: ShadowCasting::On }
    }
}

/// A light placed in the world, without an entity.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum RenderLight {
    /// A sun, and the way that its light travels.
    Directional(DirectionalLight, DVec3),
    /// Light from all around.
    Ambient(Lighting),
}

impl Snapshot {
    /// A snapshot of a plain list. The objects' order makes no difference.
    ///
    /// It has no cameras: give its views a [`ViewCamera::Fixed`](crate::ViewCamera::Fixed).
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
                let RenderObject { key, mesh, material, transform, layers, shadows } = *objects.get(slot)?;
                let (mesh, material) = assets.acquire(&mut contents.assets, mesh, material, None);
                let (translation, linear) = (transform.translation, transform.matrix3.as_mat3());
                let (source, layers, shadows) = (ObjectSource::Key(*key), *layers, *shadows);
                Some(Object { translation, linear, source, mesh, material, layers, shadows })
            });
            *contents.chunks.slot_mut(index) = Some(Arc::new(chunk));
        }
        for (index, light) in (0..).zip(lights) {
            match light.clone() {
                RenderLight::Directional(light, direction) => {
                    let no_direction = || Error::invalid("light list", format!("light {index} has no direction"));
                    let direction = direction.try_normalize().ok_or_else(no_direction)?;
                    Arc::make_mut(&mut contents.suns).insert(index, Sun { light, direction });
                }
                RenderLight::Ambient(lighting) => {
                    Arc::make_mut(&mut contents.ambients).insert(index, lighting);
                }
            }
        }
        Ok(Self(Arc::new(contents)))
    }
}
