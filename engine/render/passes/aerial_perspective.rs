//! Puts the atmosphere and fog in front of the opaque surfaces and the background, and draws the suns' discs.

use super::{lighting::Lighting, view_batch::ViewBatch, visibility::Visibility};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, ViewImages},
        shaders,
    },
};

pub(super) fn apply(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    lighting: Lighting,
    radiance: &ViewImages,
) -> Result<()> {
    let views = batch.views.only(|view| lighting.atmosphere.is_enabled(view));
    if views.is_empty() {
        return Ok(());
    }
    let mut pass = graph.pass_over("aerial perspective", &views);
    // Fog is lit by the suns and the environments.
    pass.read(lighting.lights);
    let constants = gpu::AerialPerspectiveConstants {
        visibility: pass.read(visibility),
        exposure: pass.read(lighting.exposure),
        atmosphere: pass.read(lighting.atmosphere),
        color: pass.write(radiance),
    };
    pass.dispatch_pixels(shaders::AERIAL_PERSPECTIVE_COMP, &constants)
}
