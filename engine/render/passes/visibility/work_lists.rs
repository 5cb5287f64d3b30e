//! The lists that carry work from culling to rasterising, and how their sizes follow what frames have needed.
//!
//! No list ever drops work. That of meshlet groups is sized for the case that nothing is culled. When a list of triangles
//! is full, the rest of a group is drawn straight from its mesh, which is slower, and the list grows for later frames.

use crate::{
    Result,
    render::{
        gpu,
        graph::{BufferDesc, BufferHandle, Graph, GraphState, Pass, RenderConfig, Resource},
        scene::{CHUNKS_PER_PAGE, GpuScene},
    },
    vulkan::{Access, Indirect},
};
use std::{mem::offset_of, ops::Range};

const COUNTERS: BufferDesc = BufferDesc::bound("work list counters", gpu::BIND_COUNTERS);
const GROUPS: BufferDesc = BufferDesc::bound("visible meshlet groups", gpu::BIND_GROUPS);
const TRIANGLES: BufferDesc = BufferDesc::bound("listed triangles", gpu::BIND_TRIANGLES);

/// The list of groups takes at most 256 MiB, unless one page of chunks alone needs more.
const MAX_GROUPS: u32 = 1 << 23;
/// So many pages of chunks fit one dimension of a dispatch.
const MAX_ROUND_PAGES: u32 = u16::MAX as u32 / CHUNKS_PER_PAGE as u32;
const MAX_TRIANGLE_LIST_BYTES: u64 = 512 << 20;
/// The list of huge triangles is at most this many times shorter than that of the others.
const HUGE_LIST_RATIO: u32 = 8;
const MAX_PEELS: u32 = 64;

/// What later frames provide for. It grows with the feedback from earlier ones.
#[derive(Clone, Copy)]
pub(super) struct Capacities {
    pub listed: u32,
    pub huge: u32,
    /// The GPU skips a peel that no pixel wants, but recording it is not free.
    realtime_peels: u32,
}

impl Default for Capacities {
    fn default() -> Self {
        Self { listed: 1 << 17, huge: 1 << 14, realtime_peels: 8 }
    }
}

impl Capacities {
    fn limited(self, config: &RenderConfig) -> Self {
        let triangles =
            config.max_buffer_bytes().min(MAX_TRIANGLE_LIST_BYTES) / size_of::<gpu::ScreenTriangle>() as u64;
        let max_listed = (triangles as u32 / (HUGE_LIST_RATIO + 1) * HUGE_LIST_RATIO).min(config.limits.triangles);
        Self { listed: self.listed.min(max_listed), huge: self.huge.min(max_listed / HUGE_LIST_RATIO), ..self }
    }
}

/// Grows what a completed submission nearly filled, so that a steady scene overflows a list only once. Returns how many
/// times one overflowed.
pub(in crate::render) fn apply_feedback(state: &mut GraphState, bytes: &[u8]) -> u64 {
    let feedback: gpu::Feedback = bytemuck::pod_read_unaligned(bytes);
    let grown = |capacity: u32, used: u32| {
        if used > capacity - capacity / 8 { used.saturating_add(used / 2) } else { capacity }
    };
    let capacities = state.pass_state::<Capacities>();
    capacities.listed = grown(capacities.listed, feedback.max_listed);
    capacities.huge = grown(capacities.huge, feedback.max_huge);
    if feedback.max_peels >= capacities.realtime_peels {
        capacities.realtime_peels = (capacities.realtime_peels * 2).min(MAX_PEELS);
    }
    feedback.overflows.into()
}

/// How many peels of translucent surfaces this frame records.
pub(in crate::render::passes) fn recorded_peels(graph: &mut Graph) -> u32 {
    if graph.frame.complete { MAX_PEELS } else { graph.pass_state::<Capacities>().realtime_peels }
}

/// Some of the scene's chunks in some raster views, whose groups fit the list even if none is culled. Nearly every batch
/// needs only one round.
pub(super) struct Round {
    pub chunks: Range<u32>,
    pub views: Range<u32>,
    max_groups: u64,
}

pub(super) fn plan_rounds(config: &RenderConfig, scene: &GpuScene, view_count: u32) -> Vec<Round> {
    let fitting = config.max_buffer_bytes() / size_of::<gpu::Group>() as u64;
    let max_groups = fitting.min(MAX_GROUPS.min(config.limits.groups).into());
    // Runs of pages, each with its groups in one view.
    let mut runs: Vec<(Range<u32>, u64)> = Vec::new();
    for (page, groups) in (0..).zip(scene.groups_by_page()).filter(|&(_, groups)| groups > 0) {
        match runs.last_mut() {
            Some((pages, sum)) if *sum + groups <= max_groups && page - pages.start < MAX_ROUND_PAGES => {
                pages.end = page + 1;
                *sum += groups;
            }
            _ => runs.push((page..page + 1, groups)),
        }
    }
    let mut rounds = Vec::new();
    for (pages, groups) in runs {
        let chunks = pages.start * CHUNKS_PER_PAGE as u32..scene.chunk_count().min(pages.end * CHUNKS_PER_PAGE as u32);
        let views_at_once = (max_groups / groups).clamp(1, view_count.into()) as u32;
        for first in (0..view_count).step_by(views_at_once as usize) {
            let views = first..view_count.min(first + views_at_once);
            rounds.push(Round { chunks: chunks.clone(), max_groups: groups * views.len() as u64, views });
        }
    }
    rounds
}

pub(in crate::render::passes) struct WorkLists {
    /// A [`gpu::Counters`].
    pub(super) counters: BufferHandle,
    pub(super) groups: BufferHandle,
    triangles: BufferHandle,
    pub(super) capacities: Capacities,
}

impl WorkLists {
    /// With room for up to `view_count` raster views of the scene.
    pub fn new(graph: &mut Graph, scene: &GpuScene, view_count: u32) -> Result<Self> {
        let capacities = *graph.pass_state::<Capacities>();
        let capacities = capacities.limited(graph.config());
        let groups =
            plan_rounds(graph.config(), scene, view_count).iter().map(|round| round.max_groups).max().unwrap_or(0);
        let triangles = u64::from(capacities.listed + capacities.huge);
        let lists = Self {
            counters: graph.transient_buffer(COUNTERS, size_of::<gpu::Counters>() as u64)?,
            groups: graph.transient_buffer(GROUPS, groups * size_of::<gpu::Group>() as u64)?,
            triangles: graph.transient_buffer(TRIANGLES, triangles * size_of::<gpu::ScreenTriangle>() as u64)?,
            capacities,
        };
        let mut pass = graph.pass("clear");
        pass.write(&lists.counters);
        pass.transfer()?.zero(&lists.counters, size_of::<gpu::Counters>() as u64);
        Ok(lists)
    }

    /// The arguments of a dispatch with a workgroup for each tile if any pixel wants the current peel, and else none.
    pub fn peel_dispatch(&self) -> Indirect<'_> {
        self.counters.arguments_at(offset_of!(gpu::Counters, peel_dispatch))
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
        for buffer in [&self.counters, &self.groups, &self.triangles] {
            buffer.declare(pass, access);
        }
    }
}
