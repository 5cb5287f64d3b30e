//! Sizes the pool of a batch's translucent fragments, and decides what is recorded in case it runs out; see
//! shaders/translucency/fragment_lists.glsl.

use crate::render::{
    gpu,
    graph::Graph,
    passes::{view_batch::ViewBatch, visibility::wanted_fragments},
};

/// The least room for each pixel. A merging turn keeps at least this many fragments of each.
pub(in crate::render::passes) const FRAGMENTS_PER_PIXEL: u64 = 4;
/// The least room in all, with which a small view hardly ever needs a second turn.
const MIN_FRAGMENTS: u64 = 1 << 20;
const MAX_EXACT_TURNS: u64 = 8;

pub(super) struct PoolPlan {
    pub capacity: u32,
    pub may_run_out: bool,
    pub exact_turns: u32,
}

impl PoolPlan {
    /// A complete frame owes nothing to earlier ones, so it takes the least room and provides for the worst. A realtime
    /// frame takes the room that earlier ones needed, and has exact turns only if that is more than it may have.
    pub fn new(graph: &mut Graph, batch: &ViewBatch) -> Self {
        let pixels: u64 = batch.bands.iter().map(|band| band.shaded.pixel_count()).sum();
        let most_possible = pixels * batch.scenes.triangle_count();
        let measured = if graph.frame.complete { 0 } else { wanted_fragments(graph).into() };
        let config = graph.config();
        let fragment_bytes = size_of::<gpu::Fragment>() as u64;
        let least = (pixels * FRAGMENTS_PER_PIXEL).max(MIN_FRAGMENTS);
        let wanted = least.max(measured.min(config.allowances.list_bytes / fragment_bytes));
        let limit =
            (config.max_buffer_bytes() / fragment_bytes - 1).min(u64::from(config.limits.fragments).max(pixels));
        let capacity = wanted.min(limit).min(most_possible).max(1);

        let expected = if graph.frame.complete { most_possible } else { measured };
        let exact_turns = if expected > capacity { (expected / capacity + 2).min(MAX_EXACT_TURNS) } else { 0 };
        Self { capacity: capacity as u32, may_run_out: most_possible > capacity, exact_turns: exact_turns as u32 }
    }

    /// Index 0 is not used.
    pub fn bytes_of<T>(&self) -> u64 {
        (u64::from(self.capacity) + 1) * size_of::<T>() as u64
    }
}
