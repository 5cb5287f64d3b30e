//! Order-independent transparency (OIT) by depth peeling (Everitt 2001, "Interactive Order-Independent Transparency").
//!
//! Each *peel* rasterises the blended and transmissive surfaces again, and finds in each pixel the nearest one that lies
//! behind the last peel's. That surface is shaded, and blended under those in front of it. So the order is right in every
//! pixel, within a mesh too, and nothing is sorted.

use super::{
    batch::Batch,
    lighting::Lighting,
    visibility::{GeometryPass, Visibility, WorkLists, draw_geometry, recorded_peels},
};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, ImageDesc, ViewBuffers, ViewImages, Views},
        scene::{GpuScene, Need},
        shaders,
    },
    vulkan::{Format, ImageUse},
};

const TRANSMITTANCE: ImageDesc = ImageDesc::storage("transmittance to the background", Format::RGBA16_FLOAT);
const BACKDROP: ImageDesc =
    ImageDesc { name: "refraction backdrop", format: Format::RGBA16_FLOAT, usage: ImageUse::Texture };

/// A flat background is composited after tone mapping. These images hold the tint that translucent surfaces give it.
pub(super) fn transmittance_images(graph: &mut Graph, scene: &GpuScene, views: &Views) -> Result<ViewImages> {
    let is_needed = scene.needs(Need::Translucent);
    graph.transient_images(TRANSMITTANCE, views, |view| (is_needed && !view.settings().reference).then(|| view.size()))
}

/// Blends the translucent surfaces over `radiance`. Where one is mostly opaque, it also takes its pixel in the
/// visibility buffer, for depths, normals, ids and motion vectors. `traced_light` is the indirect light of the opaque
/// surfaces behind, for each unit of albedo.
pub(super) fn draw(
    graph: &mut Graph,
    batch: &Batch,
    visibility: &Visibility,
    lighting: Lighting,
    traced_light: &ViewImages,
    radiance: &ViewImages,
    transmittance: &ViewImages,
) -> Result<()> {
    // The reference path tracer follows its camera rays through translucent surfaces itself.
    if !batch.scene.needs(Need::Translucent) || batch.bands[0].is_reference() {
        return Ok(());
    }
    let backdrop = blur_backdrop(graph, batch, radiance)?;
    let pixel_counts = batch.rows(|band| band.shaded.pixel_count());
    let peels = graph.transient_view_buffers::<gpu::Peel>("peels", &batch.views, pixel_counts)?;
    let mut pass = graph.pass_over("clear", &batch.views);
    pass.write(&peels);
    peels.clear(pass.transfer()?);

    let lists = WorkLists::new(graph, batch.scene, visibility, batch.views.len() as u32, false)?;
    let inputs = PeelInputs { batch, visibility, lighting, traced_light, backdrop: &backdrop, lists: &lists };
    // The GPU skips the peels that no pixel wants, through their indirect dispatches.
    for peel in 0..recorded_peels(graph) {
        draw_geometry(graph, batch, visibility, &lists, GeometryPass::Translucent { peel, peels: &peels })?;
        find_aerial_perspective(graph, &inputs, &peels)?;
        shade_peel(graph, &inputs, peel, &peels)?;
    }
    lists.send_feedback(graph)?;

    let earlier_samples = batch.rows(|band| band.subframe.sample.unwrap_or(0));
    let mut pass = graph.pass_over("composite peels", &batch.views);
    let constants = gpu::CompositePeelsConstants {
        visibility: pass.write(visibility),
        peels: pass.read(&peels),
        color: pass.write(radiance),
        transmittance: pass.write(transmittance),
        earlier_samples: pass.table(&earlier_samples),
    };
    pass.dispatch_pixels(shaders::COMPOSITE_PEELS_COMP, &constants)
}

/// What is the same for every peel.
struct PeelInputs<'a> {
    batch: &'a Batch<'a>,
    visibility: &'a Visibility<'a>,
    lighting: Lighting<'a>,
    traced_light: &'a ViewImages,
    backdrop: &'a ViewImages,
    lists: &'a WorkLists,
}

/// Copies the opaque radiance, with mipmaps, for thick and rough glass to refract.
fn blur_backdrop(graph: &mut Graph, batch: &Batch, radiance: &ViewImages) -> Result<ViewImages> {
    if !batch.scene.needs(Need::Backdrop) {
        return Ok(ViewImages::default());
    }
    let backdrop = graph.transient_images(BACKDROP, &batch.views, |view| Some(view.size()))?;
    let mut pass = graph.pass_over("blur backdrop", &batch.views);
    pass.read(radiance);
    pass.write(&backdrop);
    let recorder = pass.transfer()?;
    for band in &batch.bands {
        if let Some((source, destination)) = radiance.get(band.view).zip(backdrop.get(band.view)) {
            recorder.blit_rows(source, band.shaded.rows.clone(), destination);
            // This places its own barriers.
            recorder.make_mipmaps(destination);
        }
    }
    Ok(backdrop)
}

/// Finds what the atmosphere and fog do to the light of the surface that was just rasterised.
fn find_aerial_perspective(graph: &mut Graph, inputs: &PeelInputs, peels: &ViewBuffers) -> Result<()> {
    if !inputs.batch.views.iter().any(|view| inputs.lighting.atmosphere.is_enabled(view)) {
        return Ok(());
    }
    let mut pass = graph.pass_over("aerial perspective", &inputs.batch.views);
    pass.read(inputs.lighting.lights);
    pass.read(inputs.lists);
    let constants = gpu::PeelAerialPerspectiveConstants {
        visibility: pass.read(inputs.visibility),
        peels: pass.write(peels),
        exposure: pass.read(inputs.lighting.exposure),
        atmosphere: pass.read(inputs.lighting.atmosphere),
    };
    pass.dispatch_indirect(shaders::PEEL_AERIAL_PERSPECTIVE_COMP, &constants, inputs.lists.peel_dispatch())
}

fn shade_peel(graph: &mut Graph, inputs: &PeelInputs, peel: u32, peels: &ViewBuffers) -> Result<()> {
    let mut pass = graph.pass_over("shade peel", &inputs.batch.views);
    pass.read(inputs.lighting.lights);
    // It counts the peels that are still wanted there.
    pass.write(inputs.lists);
    let constants = gpu::ShadePeelConstants {
        visibility: pass.read(inputs.visibility),
        peels: pass.write(peels),
        clusters: pass.read(inputs.lighting.clusters),
        exposure: pass.read(inputs.lighting.exposure),
        atmosphere: pass.read(inputs.lighting.atmosphere),
        backdrop: pass.read(inputs.backdrop),
        traced_light: pass.read(inputs.traced_light),
        peel,
    };
    pass.dispatch_indirect(shaders::SHADE_PEEL_COMP, &constants, inputs.lists.peel_dispatch())
}
