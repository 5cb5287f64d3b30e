//! Cuts one subframe of many views into batches whose transient memory is bounded.

use super::{
    gtao, lights,
    path_tracing::FILTER_BYTES,
    split::Split,
    translucency::FRAGMENTS_PER_PIXEL,
    view_batch::{Band, ViewBatch},
};
use crate::render::{
    frame_view::FrameView,
    gpu,
    graph::{Graph, Region, RenderConfig, Views},
    scene::{Need, SceneSet},
    subframes::Subframe,
};
use crate::{
    settings::{EffectiveRenderStack, RenderSettings},
    snapshot::Snapshot,
};

/// A pixel of the visibility buffer, and its share of the light clusters.
const VISIBILITY_BYTES: u64 = 9;
/// The widest element that any pass keeps for each pixel in one buffer, rays and translucency aside.
const WIDEST_PIXEL_BYTES: u64 = 16;
/// A depth and an id.
const ATTACHMENT_BYTES: u64 = 8;
/// A pixel's share of the pool of translucent fragments, which is one buffer.
const FRAGMENT_BYTES: u64 = FRAGMENTS_PER_PIXEL * size_of::<gpu::Fragment>() as u64;
/// The shaders number a band's tiles in single precision.
const MAX_BAND_PIXELS: u64 = 1 << 24;

/// Keeps the views' order, and leaves out those that have fewer subframes.
pub(super) fn split<'a>(
    graph: &Graph,
    scenes: &'a SceneSet<'a>,
    views: &Views<'a>,
    subframe: u32,
) -> Vec<ViewBatch<'a>> {
    let config = graph.config();
    let shadow_copies = shadow_copies(graph);
    let max_bytes = config.allowances.batch_bytes.min(config.limits.batch_bytes);
    let mut batches: Vec<Vec<Band<'a>>> = Vec::new();
    let mut batch_bytes = 0;
    let mut raster_views = 0;
    for view in views.iter() {
        let Some(subframe) = view.stack.subframes.get(subframe) else { continue };
        let shadows = lights::shadow_budget(scenes, view, graph.frame.complete);
        let pixel_bytes = pixel_bytes(graph, scenes, view.settings(), view.world.is_none());
        for band in bands(config, scenes, view, subframe) {
            let bytes = band.rasterized.pixel_count() * pixel_bytes + shadows.bytes * shadow_copies;
            let has_room =
                batch_bytes + bytes <= max_bytes && raster_views + shadows.maps < config.profile.max_raster_views;
            // A batch holds each view once, so only a view's first band can join one. Translucency is drawn for a whole batch,
            // so views of the reference path tracer, which traces it, get batches of their own.
            let can_join =
                |batch: &Vec<Band>| band.shaded.rows.start == 0 && batch[0].is_reference() == band.is_reference();
            match batches.last_mut().filter(|batch| has_room && can_join(batch)) {
                Some(batch) => batch.push(band),
                None => {
                    batches.push(vec![band]);
                    batch_bytes = 0;
                    raster_views = 0;
                }
            }
            batch_bytes += bytes;
            raster_views += 1 + shadows.maps;
        }
    }
    batches.into_iter().map(|bands| ViewBatch::new(scenes, bands)).collect()
}

/// At most what a world's view with this many pixels adds to a batch: its bytes of transient memory, and its raster views. Its
/// shadows must have a distance.
pub(in crate::render) fn view_bytes(
    graph: &Graph,
    scenes: &SceneSet,
    snapshot: &Snapshot,
    stack: &EffectiveRenderStack,
    pixels: u64,
) -> (u64, u64) {
    let shadows = lights::budget_within_distance(scenes, snapshot, stack);
    (
        pixels * pixel_bytes(graph, scenes, &stack.settings, false) + shadows.bytes * shadow_copies(graph),
        1 + shadows.maps,
    )
}

/// `may_resolve_depth` is whether the view's depth attachment can be read, which then exists with either rasteriser.
fn pixel_bytes(graph: &Graph, scenes: &SceneSet, settings: &RenderSettings, may_resolve_depth: bool) -> u64 {
    let parts = [
        (true, VISIBILITY_BYTES),
        (may_resolve_depth || uses_hardware(graph), ATTACHMENT_BYTES),
        (settings.ambient_occlusion.strength > 0.0, size_of::<u32>() as u64),
        (settings.environment_shadows, size_of::<u32>() as u64),
        (scenes.has_lines(), size_of::<u64>() as u64),
        (scenes.needs(Need::Translucent), FRAGMENT_BYTES),
    ];
    parts.into_iter().filter_map(|(is_used, bytes)| is_used.then_some(bytes)).sum()
}

fn uses_hardware(graph: &Graph) -> bool {
    Split::choose(graph.config(), graph.frame.complete).uses_hardware()
}

/// The hardware rasteriser draws each shadow map into an attachment first.
fn shadow_copies(graph: &Graph) -> u64 {
    if uses_hardware(graph) { 2 } else { 1 }
}

fn bands<'a>(
    config: &RenderConfig,
    scenes: &SceneSet,
    view: &'a FrameView<'a>,
    subframe: Subframe,
) -> impl Iterator<Item = Band<'a>> {
    let width = view.size().x;
    let height = view.size().y;
    let rows_that_fit = |pixel_bytes: u64| {
        let pixels = (config.max_buffer_bytes() / pixel_bytes).min(MAX_BAND_PIXELS) as u32;
        (pixels.min(config.limits.band_pixels) / width).max(1)
    };
    let apron = gtao::reach_in_rows(view);
    let mut rows = rows_that_fit(WIDEST_PIXEL_BYTES);
    if rows < height {
        rows = rows.saturating_sub(2 * apron).max(8).min(rows);
    }
    if view.rays.is_some() {
        rows = rows.min(rows_that_fit(FILTER_BYTES));
    }
    if scenes.needs(Need::Translucent) {
        rows = rows.min(rows_that_fit(FRAGMENT_BYTES));
    }
    (0..height).step_by(rows as usize).map(move |first| {
        let end = height.min(first + rows);
        let rasterized = Region::of_rows(width, first.saturating_sub(apron)..height.min(end + apron));
        Band { view, subframe, shaded: Region::of_rows(width, first..end), rasterized }
    })
}
