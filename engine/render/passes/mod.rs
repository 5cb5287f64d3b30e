//! The frame, and its passes. Each pass is a file or a folder here, and its shaders are in the folder of the same name
//! under shaders/. `lighting`, `lights`, `post_color`, `raster_view`, `split`, `target`, `view_batch` and `viewport` run no
//! shader: they are the handles and tables that passes share.
//!
//! It is a visibility-buffer renderer (Burns and Hunt 2013, "The Visibility Buffer: A Cache-Friendly Approach to
//! Deferred Shading"): geometry is rasterised to a depth and a triangle id for each pixel, and compute shaders do the rest.

mod aerial_perspective;
mod anti_aliasing;
mod atmosphere;
mod batching;
mod bloom;
mod camera_blur;
pub(super) mod clear;
mod color_grading;
pub(super) mod composite;
pub(super) mod crop;
mod environment_shadows;
mod exposure;
mod g_buffer;
mod gtao;
pub(super) mod layer_2d;
mod light_clusters;
mod lighting;
mod lights;
mod outline;
mod outputs;
mod overlay;
mod path_tracing;
mod post_color;
mod raster_view;
mod resolve_depth;
pub(super) mod setup;
mod shade;
mod split;
mod target;
#[cfg(feature = "text")]
mod text;
mod tone_map;
mod translucency;
mod unlit;
mod user_passes;
mod view_batch;
mod viewport;
mod visibility;
pub(super) mod worlds;

pub(super) use {
    batching::view_bytes,
    lights::shadow_detail_error,
    outline::needs_mask,
    path_tracing::ray_pipelines,
    split::Split,
    target::Target,
    visibility::{apply_feedback, list_lengths},
};

use super::{
    graph::{Graph, Views},
    scene::SceneSet,
};
use crate::Result;
use g_buffer::GBuffer;
use lighting::Lighting;
use translucency::Blended;
use user_passes::UserPasses;
use visibility::Visibility;

/// Draws views into their target, the later over the earlier. Their scenes are resident already.
pub(super) fn draw_views(graph: &mut Graph, scenes: &SceneSet, views: &Views, target: &Target) -> Result<()> {
    // What outlasts a subframe. The passes below fill these images.
    let radiance = shade::radiance_images(views);
    let exposure = exposure::prepare(graph, views)?;
    let atmosphere = atmosphere::update_luts(graph, scenes, views)?;
    let anti_aliasing = anti_aliasing::prepare(graph, views)?;
    crop::clear(graph, views, [&radiance, &anti_aliasing.resolved])?;
    let mut transmittance = translucency::transmittance_images(graph, scenes, views)?;
    let unlit = unlit::prepare(graph, scenes, views)?;
    let blended = Blended { radiance: &radiance, unlit_share: &unlit.current, transmittance: &transmittance };
    let outline_mask = outline::mask_images(graph, views)?;
    let opaque_g_buffer = GBuffer::new(graph, views, true)?;
    let g_buffer = GBuffer::new(graph, views, false)?;
    let user_passes = UserPasses::prepare(graph, views, &exposure, target)?;

    // From the scene to radiance. A realtime frame usually has one subframe, and all its views fit one batch.
    for subframe in 0..views.subframe_count() {
        path_tracing::submit_finished_subframes(graph, views, subframe)?;
        exposure::adapt(graph, views, subframe, &exposure)?;
        for batch in &batching::split(graph, scenes, views, subframe) {
            let lights = lights::gather(graph, batch, &atmosphere)?;
            let visibility = Visibility::new(graph, batch, &lights.shadow_maps)?;
            worlds::place_views(graph, batch, &visibility, &lights)?;
            visibility::rasterize(graph, batch, &visibility, &lights.shadow_maps)?;
            let clusters = light_clusters::build(graph, batch, &visibility)?;
            let ambient_occlusion = gtao::compute(graph, batch, &visibility)?;
            let blocked = environment_shadows::compute(graph, batch, &visibility, &lights)?;
            let lighting =
                Lighting { lights: &lights, clusters: &clusters, atmosphere: &atmosphere, exposure: &exposure };
            let shading =
                shade::shade_opaque(graph, batch, &visibility, lighting, ambient_occlusion, blocked, &radiance)?;
            unlit::mark(graph, batch, &visibility, &unlit)?;
            let traced_light = path_tracing::trace(graph, batch, &visibility, lighting, &radiance, &unlit.current)?;
            shading.catch_traced_shadows(graph, &traced_light)?;
            opaque_g_buffer.fill(graph, batch, &visibility)?;
            user_passes.after_opaque(graph, batch, &opaque_g_buffer, &radiance)?;
            aerial_perspective::apply(graph, batch, &visibility, lighting, &radiance)?;
            // This also writes to the visibility buffer, where a translucent surface shows.
            translucency::draw(graph, batch, &visibility, lighting, &traced_light, blended)?;

            // These need the visibility buffer, which lasts only as long as the batch.
            let depth = resolve_depth::resolve(graph, batch, &visibility)?;
            outputs::read_geometry(graph, batch, &visibility, &depth)?;
            worlds::write_geometry(graph, batch, &visibility)?;
            g_buffer.fill(graph, batch, &visibility)?;
            outline::draw_mask(graph, batch, &visibility, &lights, &outline_mask)?;
            exposure::measure(graph, batch, &visibility, &radiance, &exposure)?;
            anti_aliasing::gather(graph, batch, &visibility, &radiance, &anti_aliasing)?;
            unlit::gather(graph, batch, &unlit)?;
        }
    }

    // Post-processing.
    let mut color = anti_aliasing::resolve(graph, views, &radiance, &exposure, &anti_aliasing)?;
    color.unlit_share = unlit::resolve(graph, views, &unlit)?;
    camera_blur::apply(graph, views, &g_buffer, &mut color, &mut transmittance)?;
    user_passes.before_tone_map(graph, views, &g_buffer, &mut color)?;
    color = bloom::add(graph, views, color)?;
    color = color_grading::apply(graph, views, color)?;

    if views.iter().all(|view| view.world.is_some_and(|world| !world.has_colors)) {
        return Ok(());
    }

    // Into the target. A view that overlaps an earlier one has to wait until that is finished.
    for views in &views.disjoint_runs() {
        tone_map::draw(graph, views, &color, &transmittance, target)?;
        user_passes.after_tone_map(graph, views, &g_buffer)?;
        outline::draw(graph, views, &outline_mask, target)?;
        overlay::draw(graph, views, &outline_mask, target)?;
        outputs::read_colors(graph, views, &color.radiance, &exposure, target)?;
        worlds::write_colors(graph, views, &color.radiance, &exposure)?;
    }
    Ok(())
}

/// The part of the frame that views in a batch of worlds need if they have no colours. It does not serve translucent
/// surfaces, which reach the visibility buffer as they are shaded.
pub(super) fn draw_geometry_of_views(graph: &mut Graph, scenes: &SceneSet, views: &Views) -> Result<()> {
    for batch in &batching::split(graph, scenes, views, 0) {
        let lights = lights::gather(graph, batch, &atmosphere::Atmospheres::default())?;
        let visibility = Visibility::new(graph, batch, &lights.shadow_maps)?;
        worlds::place_views(graph, batch, &visibility, &lights)?;
        visibility::rasterize(graph, batch, &visibility, &lights.shadow_maps)?;
        worlds::write_geometry(graph, batch, &visibility)?;
    }
    Ok(())
}
