//! Cuts the work of drawing a scene in many views into rounds. A round's meshlet groups fit their list even if none is
//! culled, and its triangles fit one submission. Nearly every batch needs only one.

use crate::{
    render::{
        gpu,
        graph::RenderConfig,
        scene::{CHUNKS_PER_PAGE, DrawLoad, SceneSet},
    },
    vulkan::Work,
};
use std::ops::Range;

/// What a group can add to the hardware rasteriser's draw list, which is the longest of the lists.
pub(super) const DRAW_LIST_GROUP_BYTES: u64 = gpu::GROUP_MESHLETS as u64 * 4;
/// With an error of one pixel allowed, levels of detail add about this many triangles for each pixel to the coarsest.
const DETAIL_TRIANGLES_PER_PIXEL: f64 = 8.0;

/// Some of the scene's chunks in some raster views.
pub(super) struct Round {
    pub chunks: Range<u32>,
    pub views: Range<u32>,
    /// The most groups in each of the views.
    pub max_view_groups: u64,
    pub work: Work,
}

/// What the most demanding of a batch's raster views asks for.
#[derive(Clone, Copy, Default)]
pub(super) struct ViewDemand {
    pixels: u64,
    /// How many triangles its levels of detail may add to the coarsest.
    detail_triangles: u64,
}

impl ViewDemand {
    /// `detail_error` is in pixels.
    pub fn including(self, pixels: u64, detail_error: f32) -> Self {
        let detail_triangles = DETAIL_TRIANGLES_PER_PIXEL * pixels as f64 / f64::from(detail_error).powi(2);
        Self { pixels: self.pixels.max(pixels), detail_triangles: self.detail_triangles.max(detail_triangles as u64) }
    }

    fn work(self, load: DrawLoad) -> Work {
        let triangles = load.coarsest_triangles.saturating_add(self.detail_triangles).min(load.finest_triangles);
        Work::TRIANGLE * triangles + Work::PIXEL * self.pixels
    }
}

pub(super) fn plan_rounds(
    config: &RenderConfig,
    scenes: &SceneSet,
    all_views: Range<u32>,
    demand: ViewDemand,
) -> Vec<Round> {
    let fitting = config.max_buffer_bytes().min(config.allowances.list_bytes) / DRAW_LIST_GROUP_BYTES;
    let max_groups = fitting.min(config.limits.groups.into());
    // Filling a view's pixels cannot be cut up, so it is allowed on top.
    let max_work = config.device.max_submission() + demand.work(DrawLoad::default());
    let fits = |load: DrawLoad| load.groups <= max_groups && demand.work(load) <= max_work;

    // Spans of chunks that fit a round in one view. A page that does not fit one alone is taken chunk by chunk.
    let mut spans: Vec<(Range<u32>, DrawLoad)> = Vec::new();
    let mut add = |chunks: Range<u32>, load: DrawLoad| match spans.last_mut() {
        _ if load.groups == 0 => {}
        Some((span, sum)) if fits(*sum + load) && chunks.end - span.start <= u16::MAX.into() => {
            span.end = chunks.end;
            *sum = *sum + load;
        }
        _ => spans.push((chunks, load)),
    };
    for (first, load) in (0..).step_by(CHUNKS_PER_PAGE).zip(scenes.load_by_page()) {
        let chunks = first..scenes.chunk_count().min(first + CHUNKS_PER_PAGE as u32);
        if fits(load) {
            add(chunks, load);
        } else {
            chunks.for_each(|chunk| add(chunk..chunk + 1, scenes.chunk_load(chunk)));
        }
    }

    let mut rounds = Vec::new();
    for (chunks, load) in spans {
        // Each chunk has a run in each view, however few its groups.
        let fitting_lists = max_groups / load.groups.max(chunks.len() as u64);
        let view_work = demand.work(load);
        let views_at_once = fitting_lists.min(max_work.count_of(view_work)).clamp(1, u16::MAX.into()) as u32;
        for first in all_views.clone().step_by(views_at_once as usize) {
            let views = first..all_views.end.min(first + views_at_once);
            let work = view_work * views.len() as u64;
            rounds.push(Round { chunks: chunks.clone(), views, max_view_groups: load.groups, work });
        }
    }
    rounds
}
