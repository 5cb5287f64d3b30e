//! The immutable picture of a world that the renderer draws, and how it is made. Nothing here touches the GPU.

mod asset_tables;
mod extract;
mod fixtures;
mod hierarchy;
mod lamps;
mod landmarks;
mod light_changes;
mod list;
mod poses;
mod recycling;
mod shared_vec;
mod surroundings;

pub(crate) use asset_tables::{AssetEntry, AssetTables, MaterialEntry};
pub(crate) use extract::Extraction;
pub(crate) use lamps::Lamp;
pub use list::{RenderLight, RenderLightKind, RenderObject};
pub(crate) use poses::Pose;
pub(crate) use shared_vec::{PAGE, SharedVec};
pub(crate) use surroundings::Placed;

// The plain values that a snapshot carries; the renderer takes them from here, not from the world.
pub(crate) use crate::world::{Atmosphere, Camera, DirectionalLight, Fog, Layers, Lighting, ShadowCasting, Transform};

use crate::{assets::Bounds, settings::RenderSettings};
use glam::{DAffine3, DVec3, Mat3};
use hecs::Entity;
use lamps::Lamps;
use landmarks::Landmarks;
use std::sync::Arc;
use surroundings::{ByIndex, Surroundings};

/// How many object slots are copied, uploaded and culled together.
pub(crate) const CHUNK: usize = crate::world::changes::BLOCK;

/// Everything that is drawn, at one moment. It never changes, is cheap to clone, and can go to any thread.
///
/// It comes from [`World::snapshot`](crate::World::snapshot) or [`Snapshot::from_objects`].
#[derive(Clone, Default)]
pub struct Snapshot(pub(crate) Arc<Contents>);

#[derive(Clone, Default)]
pub(crate) struct Contents {
    /// The same for all snapshots of one world, which therefore share most of their parts.
    pub lineage: u64,
    pub revision: u64,
    /// An object's slot is its entity's index, or its key's rank.
    pub chunks: SharedVec<Arc<Chunk>>,
    pub assets: AssetTables,
    pub cameras: ByIndex<PlacedCamera>,
    pub lamps: Lamps,
    pub surroundings: Surroundings,
    pub project_settings: RenderSettings,
    pub landmarks: Landmarks,
}

impl Contents {
    fn slot(&self, index: usize) -> Option<&Object> {
        self.chunks.get(index / CHUNK)?[index % CHUNK].as_ref()
    }
}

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
}

impl Object {
    /// What the id output shows.
    pub fn id(&self) -> u32 {
        self.source.id()
    }

    pub fn transform(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.linear.as_dmat3(), self.translation)
    }

    /// An object that is nowhere is not drawn.
    pub fn is_finite(&self) -> bool {
        self.translation.abs().max_element() < f64::from(f32::MAX)
            && !self.translation.is_nan()
            && self.linear.is_finite()
    }

    /// Nor is one that is scaled to a point.
    pub fn is_degenerate(&self) -> bool {
        !self.is_finite() || self.linear == Mat3::ZERO
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PlacedCamera {
    pub entity: Entity,
    pub camera: Camera,
    pub pose: Transform,
}

/// What an object id stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ObjectSource {
    /// An entity of the world that the snapshot was extracted from.
    Entity(Entity),
    /// The key of a [`RenderObject`].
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

impl Snapshot {
    /// The world's [revision](crate::World::revision) when this was extracted; 0 for a list.
    pub fn revision(&self) -> u64 {
        self.0.revision
    }

    /// A camera's projection and its pose in the world.
    pub fn camera(&self, entity: Entity) -> Option<(Camera, Transform)> {
        let placed = self.0.cameras.get(&entity.id()).filter(|placed| placed.entity == entity)?;
        Some((placed.camera, placed.pose))
    }

    /// The entity or key behind a pixel of the id output; `None` for the background.
    pub fn object(&self, id: u32) -> Option<ObjectSource> {
        let index = id.checked_sub(1)? as usize;
        if self.0.lineage != list::LINEAGE {
            return Some(self.0.slot(index)?.source);
        }
        // A list's objects fill the first slots, in order of key.
        let (mut low, mut high) = (0, self.0.chunks.capacity() * CHUNK);
        while low < high {
            let middle = low.midpoint(high);
            match self.0.slot(middle) {
                Some(object) if object.id() == id => return Some(object.source),
                Some(object) if object.id() < id => low = middle + 1,
                _ => high = middle,
            }
        }
        None
    }

    /// The triangles of all objects that are not hidden, every instance counted. Visits each object.
    pub fn triangle_count(&self) -> u64 {
        self.objects().map(|object| self.0.assets.mesh(object.mesh).triangle_count() as u64).sum()
    }

    /// A box in the world around all objects that are not hidden. Visits each object.
    pub fn bounds(&self) -> Bounds {
        self.objects()
            .filter(|object| object.is_finite())
            .map(|object| self.0.assets.bounds(object.mesh).transformed(&object.transform()))
            .fold(Bounds::EMPTY, Bounds::union)
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn has_emission(&self) -> bool {
        self.0.assets.materials.iter().any(|(_, entry)| entry.emission() != glam::Vec3::ZERO)
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = &Object> {
        self.0.chunks.iter().flat_map(|(_, chunk)| chunk.iter().flatten())
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Snapshot").field("revision", &self.0.revision).finish_non_exhaustive()
    }
}
