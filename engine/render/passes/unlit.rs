//! Finds how much of each pixel unlit surfaces cover. Their colours are meant for the display as they are, as those of a scan
//! or a diagram, so that share of a pixel is spared the tone curve, bloom and dither.

use super::{view_batch::ViewBatch, visibility::Visibility};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{Graph, ImageDesc, ViewImages, Views},
        scene::{Need, SceneSet},
        shaders,
        subframes::Sampling,
    },
    vulkan::Format,
};

const SHARE: ImageDesc = ImageDesc::storage("unlit share", Format::RGBA16_FLOAT);
const MEAN: ImageDesc = ImageDesc::storage("mean unlit share", Format::RGBA16_FLOAT);
/// A new sample's share of a temporal mean.
const TEMPORAL_WEIGHT: f32 = 0.1;

/// Both are empty in a scene without unlit surfaces.
pub(super) struct UnlitShares {
    /// That of the subframe that is being drawn.
    pub current: ViewImages,
    mean: ViewImages,
}

pub(super) fn prepare(graph: &mut Graph, scenes: &SceneSet, views: &Views) -> Result<UnlitShares> {
    let is_needed = scenes.needs(Need::Unlit) || scenes.has_lines();
    Ok(UnlitShares {
        current: graph.transient_images(SHARE, views, |view| is_needed.then(|| view.size()))?,
        mean: graph.history_images(MEAN, views, |view| is_needed && view.stack.subframes.is_averaged())?,
    })
}

/// Writes the share of the opaque surfaces.
pub(super) fn mark(graph: &mut Graph, batch: &ViewBatch, visibility: &Visibility, shares: &UnlitShares) -> Result<()> {
    if shares.current.is_empty() {
        return Ok(());
    }
    let mut pass = graph.pass_over("unlit share", &batch.views);
    let constants = gpu::MarkUnlitConstants { visibility: pass.read(visibility), share: pass.write(&shares.current) };
    pass.dispatch_pixels(shaders::MARK_UNLIT_COMP, &constants)
}

/// Adds a subframe to the means of the views that sum their samples.
pub(super) fn gather(graph: &mut Graph, batch: &ViewBatch, shares: &UnlitShares) -> Result<()> {
    let views = batch.views_where(|band| {
        shares.mean.has(band.view) && band.view.stack.subframes.is_summed() && band.subframe.sample.is_some()
    });
    let weights = batch.rows(|band| 1.0 / (band.subframe.sample.unwrap_or(0) + 1) as f32);
    average(graph, &views, shares, &weights, false)
}

/// Returns each view's share, anti-aliased as its colour is.
pub(super) fn resolve(graph: &mut Graph, views: &Views, shares: &UnlitShares) -> Result<ViewImages> {
    let is_temporal =
        |view: &FrameView| shares.mean.has(view) && matches!(view.stack.subframes.sampling, Sampling::Temporal { .. });
    average(graph, &views.only(is_temporal), shares, &vec![TEMPORAL_WEIGHT; views.len()], true)?;
    Ok(shares.mean.or(&shares.current, views))
}

fn average(graph: &mut Graph, views: &Views, shares: &UnlitShares, weights: &[f32], is_temporal: bool) -> Result<()> {
    if views.is_empty() {
        return Ok(());
    }
    let mut pass = graph.pass_over("unlit share", views);
    let constants = gpu::AverageUnlitConstants {
        share: pass.read(&shares.current),
        mean: pass.write(&shares.mean),
        weights: pass.table(weights),
        is_temporal: is_temporal.into(),
    };
    pass.dispatch_pixels(shaders::AVERAGE_UNLIT_COMP, &constants)
}
