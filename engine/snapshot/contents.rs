//! The snapshot itself, and the questions that it answers.

use super::{
    AssetTables, CHUNK, Chunk, MaterialEntry, Object, ObjectSource, SectionPlane, ShaderInputs, SharedVec,
    local_lights::LocalLights,
    shadow_anchors::ShadowAnchors,
    surroundings::{ByIndex, Surroundings},
};
use crate::{
    assets::{Bounds, Camera, Transform},
    settings::RenderSettings,
};
use glam::DVec3;
use hecs::Entity;
use std::sync::Arc;

/// The world id of snapshots that are made from lists. No world has it.
pub(super) const LIST_WORLD_ID: u64 = 0;

/// Everything that is drawn, at one moment. It never changes, is cheap to clone, and can go to any thread.
///
/// It comes from [`World::snapshot`](crate::World::snapshot) or [`Snapshot::from_objects`].
///
/// ```
/// # use farview::prelude::*;
/// let mut world = World::new();
/// let cube = world.spawn((MeshRenderer::default(),));
/// let before = world.snapshot();
/// world.despawn(cube)?;
/// assert_eq!(before.triangle_count(), 12);
/// assert_eq!(world.snapshot().triangle_count(), 0);
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Snapshot(pub(crate) Arc<Contents>);

#[derive(Clone, Default)]
pub(crate) struct Contents {
    /// Identifies the world. Snapshots of one world share most of their parts.
    pub world_id: u64,
    pub revision: u64,
    /// The objects, in chunks. An object's slot is its entity's index, or for a list its position in the order of keys.
    pub chunks: SharedVec<Arc<Chunk>>,
    /// By object slot.
    pub shader_inputs: SharedVec<ShaderInputs>,
    pub assets: AssetTables,
    pub cameras: ByIndex<PlacedCamera>,
    pub local_lights: LocalLights,
    pub surroundings: Surroundings,
    pub project_settings: RenderSettings,
    pub shadow_anchors: ShadowAnchors,
    /// This and the next two are set only in the copy of a snapshot that one view draws; see `sections/mod.rs`.
    pub sections: Vec<SectionPlane>,
    /// The mesh slots of its caps.
    pub caps: std::ops::Range<usize>,
    pub eye: Option<DVec3>,
}

impl Contents {
    pub fn slot(&self, index: usize) -> Option<&Object> {
        self.chunks.get(index / CHUNK)?[index % CHUNK].as_ref()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct PlacedCamera {
    pub entity: Entity,
    pub camera: Camera,
    pub pose: Transform,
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
        if self.0.world_id != LIST_WORLD_ID {
            return Some(self.0.slot(index)?.source);
        }
        // A list's objects fill the first slots, in order of key.
        let mut low = 0;
        let mut high = self.0.chunks.capacity() * CHUNK;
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

    /// A box in the world around all objects that are drawn, other than shadow catchers. Visits each object, and the vertices of the skinned and
    /// morphed ones that may reach its sides.
    pub fn bounds(&self) -> Bounds {
        let assets = &self.0.assets;
        let mut all = Bounds::EMPTY;
        let mut deformed = Vec::new();
        let is_catcher = |object: &Object| {
            assets.materials.get(object.material as usize).is_some_and(|it| it.version.value.shadow_catcher)
        };
        for object in self.objects().filter(|object| !object.is_degenerate() && !is_catcher(object)) {
            let bounds = assets.bounds(object.mesh).transformed(&object.transform());
            match assets
                .poses
                .get(object.mesh as usize)
                .filter(|pose| pose.deforms() && assets.movers.get(object.mesh as usize).is_none())
            {
                Some(pose) => deformed.push((object, pose, bounds)),
                None => all = all.union(bounds),
            }
        }
        // The outermost go first, so that the inside of a crowd can be skipped.
        let middle = deformed.iter().fold(all, |all, &(.., loose)| all.union(loose)).center();
        deformed.sort_by(|(.., a), (.., b)| b.center().distance(middle).total_cmp(&a.center().distance(middle)));
        for (object, pose, loose) in deformed {
            if all.union(loose) != all {
                all = all.union(pose.exact_bounds(assets.mesh(object.mesh), &object.transform()));
            }
        }
        all
    }

    /// The objects that are not drawn because their transform has a scale of zero or is not finite. Visits each object.
    pub fn degenerate_objects(&self) -> impl Iterator<Item = ObjectSource> {
        self.objects().filter(|object| object.is_degenerate()).map(|object| object.source)
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn has_emission(&self) -> bool {
        let may_emit =
            |entry: &MaterialEntry| entry.code_of("surface").is_some_and(|code| code.mentions(&["emission"]));
        self.0.assets.materials.iter().any(|(_, entry)| entry.emission() != glam::Vec3::ZERO || may_emit(entry))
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
