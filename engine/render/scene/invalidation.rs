//! Where the shadow casters changed in a scene's last update, so that cached shadow maps are drawn again only there.

use super::gpu_mesh::MeshExtent;
use crate::{
    assets::Bounds,
    snapshot::{CHUNK, Chunk, Object, ShadowCasting, SharedVec},
};
use std::sync::Arc;

/// Every cached map is tested against every region. Beyond this many, it is cheaper to draw the maps again.
const MAX_REGIONS: usize = 256;

/// A mesh slot that an update changed.
#[derive(Clone, Copy)]
pub(super) struct ChangedMesh {
    pub slot: usize,
    pub old_bounds: Bounds,
}

impl ChangedMesh {
    /// `changed` is in the order of the slots.
    pub fn find(changed: &[Self], slot: u32) -> Option<&Self> {
        let index = changed.binary_search_by_key(&(slot as usize), |mesh| mesh.slot).ok()?;
        Some(&changed[index])
    }
}

/// The boxes in the world that casters have left or entered. It is `None` if there are too many.
pub(super) fn changed_regions(
    [before, now]: [&SharedVec<Arc<Chunk>>; 2],
    changed_chunks: &[usize],
    meshes: &[MeshExtent],
    changed_meshes: &[ChangedMesh],
) -> Option<Vec<Bounds>> {
    let bounds_of = |object: &Object| meshes.get(object.mesh as usize).map_or(Bounds::EMPTY, |mesh| mesh.bounds.exact);
    let is_caster = |object: &&Object| object.shadows != ShadowCasting::Off && !object.is_degenerate();
    // The boxes are transformed only once it is known that they are few.
    let mut casters = Vec::with_capacity(MAX_REGIONS + 2 * CHUNK);
    for &chunk in changed_chunks {
        for place in 0..CHUNK {
            let [old, new] = [before, now].map(|chunks| chunks.get(chunk).and_then(|chunk| chunk[place].as_ref()));
            let changed_mesh = old.and_then(|object| ChangedMesh::find(changed_meshes, object.mesh));
            if old == new && changed_mesh.is_none() {
                continue;
            }
            if let Some(object) = old.filter(is_caster) {
                let bounds = changed_mesh.map_or(bounds_of(object), |mesh| mesh.old_bounds);
                casters.push((bounds, object));
            }
            casters.extend(new.filter(is_caster).map(|object| (bounds_of(object), object)));
        }
        if casters.len() > MAX_REGIONS {
            return None;
        }
    }
    let regions = casters.iter().map(|(bounds, object)| bounds.transformed(&object.transform()));
    Some(regions.filter(|region| !region.is_empty()).collect())
}

/// The step from a scene's last version to its present one.
#[derive(Default)]
pub(super) struct Invalidation {
    pub from_version: u64,
    /// `None` if any shadow may have changed.
    pub regions: Option<Vec<Bounds>>,
}
