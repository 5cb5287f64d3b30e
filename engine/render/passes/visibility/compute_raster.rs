//! The compute rasteriser, or software rasteriser in the words of Nanite's authors.
//!
//! One pass transforms, clips and snaps every triangle, and rasterises the small ones on the spot. It lists the others
//! for a second pass. Each pixel is written with an atomic maximum of its depth and id, so their order does not matter.
//!
//! Where the graphics pipeline is in use, it fills the listed translucent triangles instead of that second pass. It has
//! no attachments then, and its fragment shader does the same atomics.

use super::{
    attachments::viewport_size_for,
    cull::{RoundInputs, write_indirect_args},
};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, Pages, Pass, RenderConfig, ViewBuffers},
        shaders::*,
    },
    vulkan::{Draw, Framebuffer, Geometry, GraphicsDesc, PipelineDesc, Shader},
};
use glam::Vec2;
use std::mem::offset_of;

/// What a round writes.
#[derive(Clone, Copy)]
pub(super) enum RasterTarget<'a> {
    /// The visibility buffers, and these shadow maps.
    Opaque(Option<&'a Pages>),
    /// The surfaces are tested against the visibility buffers, and written here.
    Peels(&'a ViewBuffers),
}

struct RasterShaders {
    setup: Shader,
    fill: Shader,
}

impl RasterShaders {
    /// The alpha-tested ones draw cut-outs, lines, points and translucent surfaces.
    fn choose(config: &RenderConfig, is_alpha_tested: bool) -> Self {
        let [setup, fill] = match (is_alpha_tested, config.device.info().capabilities.atomics_64) {
            (false, true) => [TRIANGLE_SETUP_COMP, SOFTWARE_RASTER_COMP],
            (true, true) => [TRIANGLE_SETUP_COMP_ALPHA_TESTED, SOFTWARE_RASTER_COMP_ALPHA_TESTED],
            (false, false) => [TRIANGLE_SETUP_COMP_ATOMICS_32, SOFTWARE_RASTER_COMP_ATOMICS_32],
            (true, false) => {
                [TRIANGLE_SETUP_COMP_ALPHA_TESTED_ATOMICS_32, SOFTWARE_RASTER_COMP_ALPHA_TESTED_ATOMICS_32]
            }
        };
        Self { setup, fill }
    }
}

pub(super) fn pipelines(config: &RenderConfig, is_alpha_tested: bool) -> [PipelineDesc; 2] {
    let RasterShaders { setup, fill } = RasterShaders::choose(config, is_alpha_tested);
    [setup, fill].map(PipelineDesc::Compute)
}

pub(super) fn translucent_pipeline(config: &RenderConfig) -> GraphicsDesc {
    let has_wide_atomics = config.device.info().capabilities.atomics_64;
    let fragment = if has_wide_atomics { LISTED_TRIANGLES_FRAG } else { LISTED_TRIANGLES_FRAG_ATOMICS_32 };
    GraphicsDesc {
        geometry: Geometry::Vertex(LISTED_TRIANGLES_VERT),
        fragment: Some(fragment),
        color: None,
        has_depth: false,
    }
}

pub(super) fn rasterize(graph: &mut Graph, inputs: RoundInputs, target: RasterTarget) -> Result<()> {
    let shaders = RasterShaders::choose(graph.config(), inputs.constants.coverage != gpu::COVERAGE_SOLID);
    let counters = &inputs.lists.counters;
    let mut pass = graph.pass_over("triangle setup", inputs.views);
    pass.write(inputs.lists);
    let constants = declare(&mut pass, inputs, target);
    pass.dispatch_indirect(
        shaders.setup,
        &constants,
        counters.arguments_at(offset_of!(gpu::Counters, setup_dispatch)),
    )?;
    write_indirect_args(graph, "triangle setup", inputs)?;

    if matches!(target, RasterTarget::Peels(_)) && inputs.visibility.split.uses_hardware() {
        return draw_listed(graph, inputs, target);
    }
    // The two dispatches may overlap, since both only take atomic maxima.
    let mut pass = graph.pass_over("software raster", inputs.views);
    let listed = declare(&mut pass, inputs, target);
    let huge = gpu::RasterConstants { fills_huge: 1, ..listed };
    pass.dispatch_indirect(shaders.fill, &listed, counters.arguments_at(offset_of!(gpu::Counters, listed_dispatch)))?;
    pass.dispatch_indirect(shaders.fill, &huge, counters.arguments_at(offset_of!(gpu::Counters, huge_dispatch)))
}

fn draw_listed(graph: &mut Graph, inputs: RoundInputs, target: RasterTarget) -> Result<()> {
    let pipeline = translucent_pipeline(graph.config());
    let extent = inputs.visibility.extent;
    let viewport_size = viewport_size_for(graph.config(), extent) as f32;
    let corner = Vec2::splat(-gpu::GUARD_PIXELS as f32);
    let framebuffer = Framebuffer::new(extent).with_viewport(corner, Vec2::splat(viewport_size));
    let first = inputs.lists.counters.arguments_at(offset_of!(gpu::Counters, listed_draw));
    let mut pass = graph.pass_over("hardware raster", inputs.views);
    let constants = gpu::RasterConstants { viewport_size, ..declare(&mut pass, inputs, target) };
    pass.draw(
        pipeline,
        &constants,
        &framebuffer,
        Draw::Indirect { first, count: 1, stride: size_of::<[u32; 4]>() as u32 },
    )
}

/// Declares what every pass that writes pixels accesses, and completes its constants.
fn declare(pass: &mut Pass, inputs: RoundInputs, target: RasterTarget) -> gpu::RasterConstants {
    pass.read(inputs.lists);
    match target {
        RasterTarget::Opaque(shadow_maps) => {
            pass.write(inputs.visibility);
            shadow_maps.into_iter().for_each(|pages| pass.write(pages));
            gpu::RasterConstants { peels: pass.read(&ViewBuffers::default()), ..inputs.constants }
        }
        RasterTarget::Peels(peels) => {
            pass.read(inputs.visibility);
            gpu::RasterConstants { peels: pass.write(peels), ..inputs.constants }
        }
    }
}
