//! Anti-aliasing, in one of three ways for each view:
//!
//! - **Accumulation** averages the jittered subframes of one frame, or of many frames in which nothing changed.
//! - **Temporal anti-aliasing** (TAA; Karis 2014, "High-Quality Temporal Supersampling") blends one jittered sample into
//!   the last frame's result, which it follows along motion vectors.
//! - **FXAA** (Lottes 2009) smooths the edges that it finds in a single picture.
//!
//! All three write the same image, so an accumulated first frame becomes the history of TAA's second.

use super::{
    exposure::Exposures,
    post_color::PostColor,
    view_batch::{Band, ViewBatch},
    visibility::Visibility,
};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{Graph, ImageDesc, ViewImages, Views},
        shaders,
        subframes::Sampling,
    },
    settings::AntiAliasing,
    vulkan::Format,
};
use bytemuck::Zeroable;

const RESOLVED: ImageDesc = ImageDesc::storage("anti-aliased colour", Format::RGBA16_FLOAT);
const TAA_HISTORY: ImageDesc = ImageDesc::storage("TAA history", Format::RGBA16_FLOAT);
const MOTION: ImageDesc = ImageDesc::storage("motion vectors", Format::RGBA16_FLOAT);
const EXCESS_SUM: ImageDesc = ImageDesc::storage("excess of samples over white", Format::RGBA32_FLOAT);
const WEIGHTED_SUM: ImageDesc = ImageDesc::storage("weighted sum of samples", Format::RGBA32_FLOAT);
/// TAA's history stands for at most this many samples.
const MAX_TAA_SAMPLES: u32 = 16;

pub(super) struct AntiAliasingImages {
    pub resolved: ViewImages,
    taa_history: ViewImages,
    motion: ViewImages,
    /// In this sum a sample counts for less the more it exceeds white, or a bright edge would stay jagged.
    weighted_sum: ViewImages,
    /// What that lacks of the plain sum. Most samples add nothing to it, and so need not read it.
    excess_sum: ViewImages,
}

pub(super) fn prepare(graph: &mut Graph, views: &Views) -> Result<AntiAliasingImages> {
    for view in views.iter().filter(|view| blends_history(view)) {
        view.stack.history.swap_images(RESOLVED.name, TAA_HISTORY.name);
    }
    let is_resolved = |view: &FrameView| is_summed(view) || view.settings().anti_aliasing != AntiAliasing::None;
    Ok(AntiAliasingImages {
        resolved: graph.history_images(RESOLVED, views, is_resolved)?,
        taa_history: graph.history_images(TAA_HISTORY, views, blends_history)?,
        motion: graph.transient_images(MOTION, views, |view| blends_history(view).then(|| view.size()))?,
        excess_sum: graph.history_images(EXCESS_SUM, views, is_summed)?,
        weighted_sum: graph.history_images(WEIGHTED_SUM, views, is_summed)?,
    })
}

/// Takes from a subframe what [`resolve`] will need of it.
pub(super) fn gather(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    radiance: &ViewImages,
    images: &AntiAliasingImages,
) -> Result<()> {
    accumulate(graph, batch, radiance, images)?;
    draw_motion_vectors(graph, batch, visibility, &images.motion)
}

pub(super) fn resolve(
    graph: &mut Graph,
    views: &Views,
    radiance: &ViewImages,
    exposure: &Exposures,
    images: &AntiAliasingImages,
) -> Result<PostColor> {
    taa(graph, &views.only(blends_history), radiance, exposure, images)?;
    fxaa(graph, &views.only(|view| view.settings().anti_aliasing == AntiAliasing::Fxaa), radiance, &images.resolved)?;
    let shown = images.resolved.or(radiance, views);
    // Accumulation leaves the plain mean in `radiance`, which conserves energy as the weighted mean does not.
    let with_all_light = images.resolved.only(views, |view| !is_summed(view)).or(radiance, views);
    Ok(PostColor::new(views, shown, with_all_light))
}

/// Adds the subframe to the sums, and after the last one writes the means. It also clamps views without HDR.
fn accumulate(graph: &mut Graph, batch: &ViewBatch, radiance: &ViewImages, images: &AntiAliasingImages) -> Result<()> {
    let sample_of = |band: &Band| band.subframe.sample.filter(|_| is_summed(band.view));
    let is_needed = |band: &Band| sample_of(band).is_some() || !band.view.settings().hdr;
    let views = batch.views_covering(|band| is_needed(band).then(|| band.cropped(&band.shaded)));
    if views.is_empty() {
        return Ok(());
    }
    let samples = batch.rows(|band| gpu::AccumulatedSample {
        index: sample_of(band).unwrap_or(gpu::NONE),
        is_last: band.subframe.is_last.into(),
        clamps_color: (!band.view.settings().hdr).into(),
        has_lens: (band.view.settings().reference && band.view.settings().depth_of_field.aperture > 0.0).into(),
    });
    let mut pass = graph.pass_over("accumulate", &views);
    let constants = gpu::AccumulateConstants {
        color: pass.write(radiance),
        excess_sum: pass.write(&images.excess_sum),
        weighted_sum: pass.write(&images.weighted_sum),
        resolved: pass.write(&images.resolved),
        samples: pass.table(&samples),
    };
    pass.dispatch_pixels(shaders::ACCUMULATE_COMP, &constants)
}

fn draw_motion_vectors(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    motion: &ViewImages,
) -> Result<()> {
    let views = batch.views_where(|band| motion.has(band.view) && band.subframe.sample.is_some());
    if views.is_empty() {
        return Ok(());
    }
    let mut pass = graph.pass_over("motion vectors", &views);
    let reprojections = pass.per_view(|view| match view.stack.subframes.sampling {
        Sampling::Temporal { previous, .. } => {
            gpu::Reprojection { rows: previous.rows_to_pixels(view.projection.origin) }
        }
        _ => Zeroable::zeroed(),
    });
    let constants =
        gpu::MotionConstants { visibility: pass.read(visibility), motion: pass.write(motion), reprojections };
    pass.dispatch_pixels(shaders::MOTION_VECTORS_COMP, &constants)
}

fn taa(
    graph: &mut Graph,
    views: &Views,
    radiance: &ViewImages,
    exposure: &Exposures,
    images: &AntiAliasingImages,
) -> Result<()> {
    if views.is_empty() {
        return Ok(());
    }
    let mut pass = graph.pass_over("TAA", views);
    let history_weights = pass.per_view(|view| match view.stack.subframes.sampling {
        Sampling::Temporal { number, .. } => 1.0 - 1.0 / (number + 1).min(MAX_TAA_SAMPLES) as f32,
        _ => 0.0,
    });
    let constants = gpu::TaaConstants {
        color: pass.read(radiance),
        motion: pass.read(&images.motion),
        history: pass.read(&images.taa_history),
        resolved: pass.write(&images.resolved),
        history_weights,
        exposure: pass.read(exposure),
    };
    pass.dispatch_pixels(shaders::TAA_COMP, &constants)
}

fn fxaa(graph: &mut Graph, views: &Views, radiance: &ViewImages, resolved: &ViewImages) -> Result<()> {
    if views.is_empty() {
        return Ok(());
    }
    let mut pass = graph.pass_over("FXAA", views);
    let constants = gpu::FxaaConstants { color: pass.read(radiance), resolved: pass.write(resolved) };
    pass.dispatch_pixels(shaders::FXAA_COMP, &constants)
}

/// Whether it blends into a history in this frame. A view that asks for TAA and has no history accumulates instead.
fn blends_history(view: &FrameView) -> bool {
    matches!(view.stack.subframes.sampling, Sampling::Temporal { .. })
}

fn is_summed(view: &FrameView) -> bool {
    view.stack.subframes.is_summed()
}
