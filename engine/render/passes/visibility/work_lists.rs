//! The lists that carry work from culling to rasterising, and how their sizes follow what frames have needed.
//!
//! No list ever drops work. That of meshlet groups, and the hardware rasteriser's draw list, are sized for the case that
//! nothing is culled. What does not fit a list of triangles or the draw list's cache is drawn in a slower way that gives
//! the same pixels, and the list grows for later frames.

use super::{
    handle::Visibility,
    rounds::{DRAW_LIST_GROUP_BYTES, Round, plan_rounds},
};
use crate::{
    Result,
    render::{
        gpu,
        graph::{BufferDesc, BufferHandle, Graph, GraphState, Pass, RenderConfig, Resource, Views},
        scene::SceneSet,
        shaders,
    },
    vulkan::{Access, Indirect},
};
use bytemuck::Zeroable;
use glam::UVec3;
use std::mem::offset_of;

const COUNTERS: BufferDesc = BufferDesc::bound("work list counters", gpu::BIND_COUNTERS);
const GROUPS: BufferDesc = BufferDesc::bound("visible meshlet groups", gpu::BIND_GROUPS);
const SPANS: BufferDesc = BufferDesc::bound("spans of triangles", gpu::BIND_SPANS);
const TRIANGLES: BufferDesc = BufferDesc::bound("listed triangles", gpu::BIND_TRIANGLES);
const RUNS: BufferDesc = BufferDesc::bound("runs of meshlet groups", gpu::BIND_RUNS);
const DRAWS: BufferDesc = BufferDesc::bound("meshlet draws", gpu::BIND_DRAWS);
const DRAW_LIST: BufferDesc = BufferDesc::bound("meshlet draw list", gpu::BIND_DRAW_LIST);
const DRAW_CACHE: BufferDesc = BufferDesc::bound("meshlet draw cache", gpu::BIND_DRAW_CACHE);
const KEPT_TRIANGLES: BufferDesc = BufferDesc::bound("drawn triangles", gpu::BIND_KEPT_TRIANGLES);
const BLOCK_STARTS: BufferDesc = BufferDesc::bound("counts of drawn triangles", gpu::BIND_BLOCK_STARTS);

/// The list of huge triangles is at most this many times shorter than that of the others.
const HUGE_LIST_RATIO: u32 = 8;

/// What later frames provide for. It grows with the feedback from earlier ones.
#[derive(Clone, Copy)]
pub(super) struct Capacities {
    pub spans: u32,
    pub listed: u32,
    pub huge: u32,
    pub cached_meshlets: u32,
    pub kept_triangles: u32,
    /// Translucent fragments in a batch.
    fragments: u32,
}

impl Default for Capacities {
    fn default() -> Self {
        Self {
            spans: 1 << 18,
            listed: 1 << 17,
            huge: 1 << 14,
            cached_meshlets: 1 << 16,
            kept_triangles: 1 << 19,
            fragments: 0,
        }
    }
}

impl Capacities {
    fn limited(self, config: &RenderConfig) -> Self {
        let max_bytes = config.max_buffer_bytes().min(config.allowances.list_bytes);
        let triangles = max_bytes / size_of::<gpu::ScreenTriangle>() as u64;
        let max_listed = (triangles as u32 / (HUGE_LIST_RATIO + 1) * HUGE_LIST_RATIO).min(config.limits.triangles);
        let max_cached = max_bytes / 2 / size_of::<gpu::DrawnMeshlet>() as u64;
        let max_kept = max_bytes / size_of::<gpu::KeptTriangle>() as u64;
        Self {
            spans: self.spans.min((max_bytes / size_of::<gpu::Span>() as u64) as u32).min(config.limits.triangles),
            listed: self.listed.min(max_listed),
            huge: self.huge.min(max_listed / HUGE_LIST_RATIO),
            cached_meshlets: self.cached_meshlets.min(max_cached as u32).min(config.limits.triangles),
            kept_triangles: self.kept_triangles.min(max_kept as u32).min(config.limits.triangles),
            ..self
        }
    }
}

/// Grows what a completed submission nearly filled, so that a steady scene overflows a list only once.
pub(in crate::render) fn apply_feedback(state: &mut GraphState, feedback: &gpu::Feedback) {
    let grown = |capacity: u32, used: u32| {
        if used > capacity - capacity / 8 { used.saturating_add(used / 2) } else { capacity }
    };
    let capacities = state.pass_state::<Capacities>();
    capacities.spans = grown(capacities.spans, feedback.max_spans);
    capacities.listed = grown(capacities.listed, feedback.max_listed);
    capacities.huge = grown(capacities.huge, feedback.max_huge);
    capacities.cached_meshlets = grown(capacities.cached_meshlets, feedback.max_drawn_meshlets);
    capacities.kept_triangles = grown(capacities.kept_triangles, feedback.max_kept_triangles);
    capacities.fragments = grown(capacities.fragments, feedback.max_fragments);
}

/// The lengths that a complete frame would now give its lists.
pub(in crate::render) fn list_lengths(state: &mut GraphState) -> [u32; 5] {
    let capacities = *state.pass_state::<Capacities>();
    let Capacities { spans, listed, huge, cached_meshlets, kept_triangles, .. } = capacities.limited(&state.config);
    [spans, listed, huge, cached_meshlets, kept_triangles]
}

/// How many translucent fragments a batch should provide for, to judge by earlier frames.
pub(in crate::render::passes) fn wanted_fragments(graph: &mut Graph) -> u32 {
    graph.pass_state::<Capacities>().fragments
}

pub(in crate::render::passes) struct WorkLists {
    /// A [`gpu::Counters`].
    pub(super) counters: BufferHandle,
    groups: BufferHandle,
    spans: BufferHandle,
    triangles: BufferHandle,
    // The hardware rasteriser's, which are empty where it is not used.
    runs: BufferHandle,
    pub(super) draws: BufferHandle,
    draw_list: BufferHandle,
    draw_cache: BufferHandle,
    kept_triangles: BufferHandle,
    block_starts: BufferHandle,
    pub(super) draws_per_view: u32,
    pub(super) capacities: Capacities,
}

impl WorkLists {
    /// With room for up to `view_count` raster views of the scene. Translucent surfaces need no draw list.
    pub fn new(
        graph: &mut Graph,
        scenes: &SceneSet,
        visibility: &Visibility,
        view_count: u32,
        is_opaque: bool,
    ) -> Result<Self> {
        let capacities = *graph.pass_state::<Capacities>();
        let capacities = capacities.limited(graph.config());
        let rounds = plan_rounds(graph.config(), scenes, 0..view_count, visibility.demand);
        let most = |count: fn(&Round) -> u64| rounds.iter().map(count).max().unwrap_or(0);
        let groups = most(|round| round.max_view_groups * round.views.len() as u64);
        let runs = most(|round| (round.chunks.len() * round.views.len()) as u64);
        let view_meshlets = most(|round| round.max_view_groups) * u64::from(gpu::GROUP_MESHLETS);
        let draws_per_view = view_meshlets.div_ceil(gpu::MAX_DRAW_MESHLETS.into()) as u32;
        // A draw's arguments start in the middle of its struct, so the last needs room for one more.
        let draws = u64::from(view_count * draws_per_view) + 1;
        let cached = u64::from(capacities.cached_meshlets);
        let kept_bytes = u64::from(capacities.kept_triangles) * size_of::<gpu::KeptTriangle>() as u64;
        let if_hardware = |bytes: u64| if is_opaque && visibility.split.uses_hardware() { bytes } else { 0 };
        let triangles = u64::from(capacities.listed + capacities.huge);
        let lists = Self {
            counters: graph.transient_buffer(COUNTERS, size_of::<gpu::Counters>() as u64)?,
            groups: graph.transient_buffer(GROUPS, groups * size_of::<gpu::Group>() as u64)?,
            spans: graph.transient_buffer(SPANS, u64::from(capacities.spans) * size_of::<gpu::Span>() as u64)?,
            triangles: graph.transient_buffer(TRIANGLES, triangles * size_of::<gpu::ScreenTriangle>() as u64)?,
            runs: graph.transient_buffer(RUNS, if_hardware(runs * size_of::<gpu::Run>() as u64))?,
            draws: graph.transient_buffer(DRAWS, if_hardware(draws * size_of::<gpu::MeshletDraw>() as u64))?,
            draw_list: graph.transient_buffer(DRAW_LIST, if_hardware(groups * DRAW_LIST_GROUP_BYTES))?,
            draw_cache: graph
                .transient_buffer(DRAW_CACHE, if_hardware(cached * size_of::<gpu::DrawnMeshlet>() as u64))?,
            kept_triangles: graph.transient_buffer(KEPT_TRIANGLES, if_hardware(kept_bytes))?,
            block_starts: graph
                .transient_buffer(BLOCK_STARTS, if_hardware(cached.div_ceil(gpu::BLOCK_ENTRIES.into()) * 4))?,
            draws_per_view,
            capacities,
        };
        let mut pass = graph.pass("clear");
        pass.write(&lists.counters);
        pass.transfer()?.zero(&lists.counters, size_of::<gpu::Counters>() as u64);
        Ok(lists)
    }

    /// False for a scene with nothing to draw. It has no round, so nothing clears its attachments.
    pub(super) fn has_work(&self) -> bool {
        self.draws_per_view > 0
    }

    /// The arguments for [`Pass::dispatch_pixels_indirect`].
    pub fn tile_dispatch(&self) -> Indirect<'_> {
        self.counters.arguments_at(offset_of!(gpu::Counters, tile_dispatch))
    }

    /// The same if the pool of translucent fragments ran out, and otherwise of no workgroup.
    pub fn retry_dispatch(&self) -> Indirect<'_> {
        self.counters.arguments_at(offset_of!(gpu::Counters, retry_dispatch))
    }

    /// Sizes every indirect command from the lists as they are now, and updates the feedback.
    pub fn size_dispatches(&self, graph: &mut Graph, name: &'static str, views: &Views) -> Result<()> {
        let Capacities { listed, huge, cached_meshlets, .. } = self.capacities;
        let constants = gpu::RasterConstants {
            listed_capacity: listed,
            huge_capacity: huge,
            cache_capacity: cached_meshlets,
            ..Zeroable::zeroed()
        };
        let mut pass = graph.pass_over(name, views);
        pass.write(self);
        pass.count_tiles_of_one_dispatch();
        pass.dispatch(shaders::INDIRECT_ARGS_COMP, &constants, UVec3::ONE)
    }

    /// Makes the whole pool of translucent fragments free again.
    pub fn start_turn(&self, graph: &mut Graph) -> Result<()> {
        let counts = offset_of!(gpu::Counters, fragments) as u64..offset_of!(gpu::Counters, has_overflowed) as u64;
        let mut pass = graph.pass("clear");
        pass.write(&self.counters);
        pass.transfer()?.zero_range(&self.counters, counts);
        Ok(())
    }

    /// Has [`apply_feedback`] told how full the lists were, once the submission has completed.
    pub fn send_feedback(&self, graph: &mut Graph) -> Result<()> {
        let start = offset_of!(gpu::Counters, feedback) as u64;
        let mut pass = graph.pass("read back");
        pass.read(&self.counters);
        pass.transfer()?.send_feedback(&self.counters, start..start + size_of::<gpu::Feedback>() as u64)
    }
}

impl Resource for WorkLists {
    type Binding = ();

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) {
        for buffer in [
            &self.counters,
            &self.groups,
            &self.spans,
            &self.triangles,
            &self.runs,
            &self.draws,
            &self.draw_list,
            &self.draw_cache,
            &self.kept_triangles,
            &self.block_starts,
        ] {
            buffer.declare(pass, access);
        }
    }
}
