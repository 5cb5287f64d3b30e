//! Turns contacts into what the shaders need: a limit on each layer's level of detail, and each coplanar surface's rank.

use super::{
    contact::has_levels,
    entry::{entry_of, is_translucent, object_and_material},
    search::Search,
};
use crate::render::gpu;
use bytemuck::Zeroable;
use std::collections::BTreeMap;

const MAX_RANK: f32 = 64.0;

/// For each slot that needs one.
pub(super) fn overlaps(search: &Search) -> BTreeMap<u32, gpu::Overlap> {
    let snapshot = &search.snapshot;
    let mut overlaps = BTreeMap::<u32, gpu::Overlap>::new();
    let mut coplanar = Vec::new();
    let pairs = search
        .contacts
        .iter()
        .flat_map(|(&small, all)| all.iter().map(move |&(large, contact)| ([small, large], contact)));
    for (slots, contact) in pairs {
        for (slot, layers) in slots.into_iter().filter_map(|slot| Some((slot, contact.layers?))) {
            let (object, _) = object_and_material(snapshot, slot);
            if has_levels(snapshot.0.assets.mesh(object.mesh)) {
                let scale =
                    [0, 1, 2].map(|axis| object.linear.col(axis).as_dvec3().length()).into_iter().fold(0.0, f64::max);
                tighten(&mut overlaps.entry(slot).or_insert_with(Zeroable::zeroed).lod_limit, layers.lod_limit(scale));
            }
        }
        if let Some(extent) = contact.coplanar_extent {
            let order_of =
                |slot| Some((is_translucent(object_and_material(snapshot, slot).1), entry_of(snapshot, slot)?.order()));
            let mut pair = slots.map(|slot| (order_of(slot), slot));
            pair.sort_unstable();
            coplanar.push((pair, extent as f32));
        }
    }
    // From the bottom up, so that each one's rank is final before another is put on it.
    coplanar.sort_unstable_by_key(|&([below, _], _)| below);
    for ([(_, below), (_, above)], extent) in coplanar {
        let below = overlaps.entry(below).or_insert_with(Zeroable::zeroed);
        below.extent = below.extent.max(extent);
        let below = *below;
        let above = overlaps.entry(above).or_insert_with(Zeroable::zeroed);
        above.rank = above.rank.max(below.rank + 1.0).min(MAX_RANK);
        above.extent = above.extent.max(below.extent);
    }
    overlaps
}

fn tighten(limit: &mut gpu::LodLimit, other: gpu::LodLimit) {
    limit.max_error = if limit.release == 0.0 { other.max_error } else { limit.max_error.min(other.max_error) };
    limit.release = limit.release.max(other.release);
}
