//! A snapshot's objects as the search for overlaps sees them.

use super::contact::{REACH, has_levels};
use crate::{
    assets::{AlphaMode, Bounds, Material, Topology},
    snapshot::{CHUNK, Object, ShadowCasting, Snapshot},
};
use std::cmp::Reverse;

/// An object that can lie on another.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub slot: u32,
    /// With the margin within which layers are looked for.
    pub bounds: Bounds,
    pub size: f64,
}

impl Entry {
    /// Smaller objects come later. Sizes are rounded, so that copies of one object go by their slots.
    pub fn order(&self) -> (Reverse<i64>, u32) {
        (Reverse((self.size.log2() * 1024.0).round() as i64), self.slot)
    }
}

/// `None` for what is not seen, has no faces, or deforms.
pub(super) fn entry_of(snapshot: &Snapshot, slot: u32) -> Option<Entry> {
    let object = snapshot.0.slot(slot as usize)?;
    let assets = &snapshot.0.assets;
    let mesh = assets.mesh(object.mesh);
    if object.shadows == ShadowCasting::Only
        || object.is_degenerate()
        || assets.is_moved(object.mesh as usize)
        || mesh.topology() != Topology::Triangles
    {
        return None;
    }
    let transform = object.transform();
    let scales = glam::DVec3::from([0, 1, 2].map(|axis| transform.matrix3.col(axis).length()));
    let size = (scales * mesh.bounds().size()).length();
    let bounds = mesh.bounds().transformed(&transform);
    let margin = size * if has_levels(mesh) { REACH } else { 1e-6 };
    let bounds = Bounds { min: bounds.min - margin, max: bounds.max + margin };
    (size > 0.0 && size.is_finite()).then_some(Entry { slot, bounds, size })
}

pub(super) fn entries_in(snapshot: &Snapshot, chunk: usize) -> impl Iterator<Item = Entry> {
    (chunk * CHUNK..(chunk + 1) * CHUNK).filter_map(|slot| entry_of(snapshot, slot as u32))
}

pub(super) fn object_and_material(snapshot: &Snapshot, slot: u32) -> (&Object, &Material) {
    let object = snapshot.0.slot(slot as usize).expect("an entry has an object");
    let entry = snapshot.0.assets.materials.get(object.material as usize).expect("objects keep their materials");
    (object, &entry.version.value)
}

pub(super) fn is_translucent(material: &Material) -> bool {
    material.alpha_mode == AlphaMode::Blend || material.transmission.as_ref().is_some_and(|glass| glass.strength > 0.0)
}
