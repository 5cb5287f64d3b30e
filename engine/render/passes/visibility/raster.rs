//! Rasterises the meshlet groups that culling listed, with a hybrid of software (compute) and hardware rasterisation as
//! in Nanite (Karis, Stubbe and Wihlidal 2021, "A Deep Dive into Nanite Virtualized Geometry").
//!
//! One compute pass transforms, clips and snaps every triangle, and rasterises the small ones on the spot. It lists the
//! others, for a second compute pass or for the graphics pipeline. Every path writes a pixel with the same formula and the
//! same atomic maximum, and none has a depth attachment, so all give the same bytes.

use super::cull::{RoundInputs, write_indirect_args};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, Pages, Pass, RenderConfig, ViewBuffers},
        options::Rasterizer,
        shaders::*,
    },
    vulkan::{Draw, Framebuffer, GraphicsDesc, PipelineDesc, Shader},
};
use glam::Vec2;
use std::mem::offset_of;

/// Fixed-point positions in a viewport of this size are still exact in f32.
const MAX_VIEWPORT_SIZE: u32 = 1 << 14;
/// In compute, many workgroups share a triangle whose bounding box has more pixels than this.
const HUGE_AREA: i32 = 128 * 128;

/// What a round writes.
#[derive(Clone, Copy)]
pub(super) enum RasterTarget<'a> {
    /// The visibility buffers, and these shadow maps.
    Opaque(Option<&'a Pages>),
    /// The surfaces are tested against the visibility buffers, and written here.
    Peels(&'a ViewBuffers),
}

/// Which rasteriser takes which triangles, by the pixels in their bounding boxes.
pub(super) struct Split {
    /// Triangle setup rasterises those up to this area itself.
    pub inline_area: i32,
    /// Whether the graphics pipeline takes the larger ones.
    pub uses_hardware: bool,
}

impl Split {
    pub fn choose(config: &RenderConfig) -> Self {
        let inline_area = config.profile.inline_raster_area;
        match config.rasterizer {
            Rasterizer::Hardware => Self { inline_area: 0, uses_hardware: true },
            Rasterizer::Compute => Self { inline_area, uses_hardware: false },
            Rasterizer::Auto => Self { inline_area, uses_hardware: !config.profile.prefers_compute_raster },
        }
    }

    pub fn huge_area(&self) -> i32 {
        if self.uses_hardware { i32::MAX } else { HUGE_AREA }
    }
}

struct RasterShaders {
    setup: Shader,
    software: Shader,
    fragment: Shader,
}

impl RasterShaders {
    /// The alpha-tested ones draw cut-outs, lines, points and translucent surfaces.
    fn choose(config: &RenderConfig, is_alpha_tested: bool) -> Self {
        let [setup, software, fragment] = match (is_alpha_tested, config.device.info().capabilities.atomics_64) {
            (false, true) => [TRIANGLE_SETUP_COMP, SOFTWARE_RASTER_COMP, HARDWARE_RASTER_FRAG],
            (true, true) => {
                [TRIANGLE_SETUP_COMP_ALPHA_TESTED, SOFTWARE_RASTER_COMP_ALPHA_TESTED, HARDWARE_RASTER_FRAG_ALPHA_TESTED]
            }
            (false, false) => {
                [TRIANGLE_SETUP_COMP_ATOMICS_32, SOFTWARE_RASTER_COMP_ATOMICS_32, HARDWARE_RASTER_FRAG_ATOMICS_32]
            }
            (true, false) => [
                TRIANGLE_SETUP_COMP_ALPHA_TESTED_ATOMICS_32,
                SOFTWARE_RASTER_COMP_ALPHA_TESTED_ATOMICS_32,
                HARDWARE_RASTER_FRAG_ALPHA_TESTED_ATOMICS_32,
            ],
        };
        Self { setup, software, fragment }
    }

    fn hardware(&self) -> GraphicsDesc {
        GraphicsDesc { vertex: HARDWARE_RASTER_VERT, fragment: self.fragment, color: None, has_depth: false }
    }

    fn overflow(&self) -> GraphicsDesc {
        GraphicsDesc { vertex: HARDWARE_RASTER_VERT_OVERFLOW, ..self.hardware() }
    }
}

/// The pipelines that every scene needs.
pub(in crate::render::passes) fn solid_pipelines(config: &RenderConfig) -> [PipelineDesc; 3] {
    let shaders = RasterShaders::choose(config, false);
    let listed = match Split::choose(config).uses_hardware {
        true => PipelineDesc::Graphics(shaders.hardware()),
        false => PipelineDesc::Compute(shaders.software),
    };
    [PipelineDesc::Compute(shaders.setup), listed, PipelineDesc::Graphics(shaders.overflow())]
}

/// The side of the one square viewport that all views are drawn through. It is a power of two.
pub(super) fn viewport_size(config: &RenderConfig) -> u32 {
    let device = &config.device;
    1 << device.max_viewport_size().min(device.info().capabilities.max_image_size).min(MAX_VIEWPORT_SIZE).ilog2()
}

/// A view and its guard band must fit that viewport.
pub(in crate::render::passes) fn max_view_size(config: &RenderConfig) -> u32 {
    viewport_size(config) - 2 * gpu::GUARD_PIXELS as u32
}

pub(super) fn rasterize(graph: &mut Graph, inputs: RoundInputs, target: RasterTarget) -> Result<()> {
    let shaders = RasterShaders::choose(graph.config(), inputs.constants.coverage != gpu::COVERAGE_SOLID);
    let counters = &inputs.lists.counters;
    let guard_band = Vec2::splat(-gpu::GUARD_PIXELS as f32);
    let viewport_size = Vec2::splat(inputs.constants.viewport_size);
    let framebuffer = Framebuffer::new(inputs.visibility.extent).with_viewport(guard_band, viewport_size);

    let mut pass = graph.pass_over("triangle setup", inputs.views);
    pass.write(inputs.lists);
    let constants = declare(&mut pass, inputs, target);
    pass.dispatch_indirect(
        shaders.setup,
        &constants,
        counters.arguments_at(offset_of!(gpu::Counters, setup_dispatch)),
    )?;
    write_indirect_args(graph, "triangle setup", inputs)?;

    if Split::choose(graph.config()).uses_hardware {
        let mut pass = graph.pass_over("hardware raster", inputs.views);
        let constants = declare(&mut pass, inputs, target);
        let arguments = counters.arguments_at(offset_of!(gpu::Counters, listed_draw));
        pass.draw(shaders.hardware(), &constants, &framebuffer, Draw::Indirect(arguments))?;
    } else {
        // The two dispatches may overlap, since both only take atomic maxima.
        let mut pass = graph.pass_over("software raster", inputs.views);
        let listed = declare(&mut pass, inputs, target);
        pass.dispatch_indirect(
            shaders.software,
            &listed,
            counters.arguments_at(offset_of!(gpu::Counters, listed_dispatch)),
        )?;
        let huge = gpu::RasterConstants { fills_huge: 1, ..listed };
        pass.dispatch_indirect(
            shaders.software,
            &huge,
            counters.arguments_at(offset_of!(gpu::Counters, huge_dispatch)),
        )?;
    }

    // Each group starts with an indirect draw of itself, which is empty unless its triangles overflowed a list.
    let mut pass = graph.pass_over("overflow raster", inputs.views);
    let constants = declare(&mut pass, inputs, target);
    let count = counters.arguments_at(offset_of!(gpu::Counters, overflow_draws));
    let draws = Draw::IndirectCount { commands: &inputs.lists.groups, stride: size_of::<gpu::Group>() as u32, count };
    pass.draw(shaders.overflow(), &constants, &framebuffer, draws)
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
