//! Soft shadows from the bright parts of an environment map. `lights/` gives each of its brightest lobes a sun's shadow maps,
//! and this finds the share of the environment's light that they keep from each pixel.

use super::{
    lights::{Lights, environment_lobes},
    view_batch::{Band, ViewBatch},
    visibility::Visibility,
};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, ViewBuffers},
        shaders,
    },
};

/// The result is noisy, and has the form of GTAO's. Shading filters it as it reads it.
pub(super) fn compute(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    lights: &Lights,
) -> Result<Option<ViewBuffers>> {
    let is_shadowed = |band: &Band| !environment_lobes(batch.scenes, band.view).is_empty();
    if !batch.bands.iter().any(is_shadowed) {
        return Ok(None);
    }
    let views = batch.views_covering(|band| is_shadowed(band).then(|| band.cropped(&band.rasterized)));
    let pixels = batch.rows(|band| if is_shadowed(band) { band.rasterized.pixel_count() } else { 0 });
    let blocked = graph.transient_view_buffers::<u32>("environment shadows", &views, pixels)?;
    let mut pass = graph.pass_over("environment shadows", &views);
    pass.read(lights);
    let constants =
        gpu::EnvironmentShadowConstants { visibility: pass.read(visibility), blocked: pass.write(&blocked) };
    pass.dispatch_pixels(shaders::ENVIRONMENT_SHADOWS_COMP, &constants)?;
    Ok(Some(blocked))
}
