//! Estimates how much a refitted top-level acceleration structure (TLAS) has lost. A refit keeps the tree, so an object that
//! moves away from its neighbours in it stretches all the boxes above it.

use crate::{
    parallel,
    snapshot::{CHUNK, Object, Snapshot},
};
use std::sync::Arc;

/// A TLAS is built again at this drift.
pub(super) const MAX_DRIFT: f64 = 1.0;
/// This many objects that appear, vanish or jump far add up to [`MAX_DRIFT`], however many others there are.
const JUMPS: f64 = 8.0;
const CHUNKS_PER_THREAD: usize = 64;

/// The mean distance that objects have moved from one snapshot to the next, each in units of its own size.
pub(super) fn drift_between(before: &Snapshot, now: &Snapshot, slot_count: u32) -> f64 {
    let drift_of = |old: Option<&Object>, new: Option<&Object>| match old.zip(new) {
        _ if old == new => 0.0,
        Some((old, new)) if old.mesh == new.mesh => {
            let size = (new.linear.abs() * now.0.assets.mesh(new.mesh).bounds().size().as_vec3()).length();
            // This is the limit for NaN too.
            (old.translation.distance(new.translation) / f64::from(size) / f64::from(slot_count)).min(MAX_DRIFT / JUMPS)
        }
        _ => MAX_DRIFT / JUMPS,
    };
    let mut chunks = Vec::from_iter(now.0.chunks.differences(&before.0.chunks, Arc::ptr_eq).map(|chunk| (chunk, 0.0)));
    parallel::for_each(&mut chunks, CHUNKS_PER_THREAD, |(chunk, drift)| {
        let slots = *chunk * CHUNK..(*chunk + 1) * CHUNK;
        *drift = slots.map(|slot| drift_of(before.0.slot(slot), now.0.slot(slot))).sum();
    });
    chunks.iter().map(|(_, drift)| drift).sum()
}
