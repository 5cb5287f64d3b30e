//! The compute rasteriser, or software rasteriser in the words of Nanite's authors.
//!
//! One pass transforms, clips and snaps every triangle, and rasterises the small ones on the spot. It lists the others
//! for a second pass. Each pixel is written with an atomic maximum of its depth and id, so their order does not matter.
//!
//! Where the graphics pipeline is in use, it fills the listed translucent triangles instead of that second pass. It has
//! no attachments then, and its fragment shader does the same atomics.

use super::cull::RoundInputs;
use crate::{
    Result,
    render::{
        gpu,
        graph::{BufferHandle, Graph, Pass, RenderConfig, Resource, ViewBuffers},
        passes::{lights::ShadowMaps, viewport::viewport_size_for},
        shaders::*,
    },
    vulkan::{Access, Draw, Framebuffer, Geometry, GraphicsDesc, PipelineDesc, Shader},
};
use glam::Vec2;
use std::mem::offset_of;

/// The per-pixel lists of a batch's translucent surfaces; see shaders/translucency/fragment_lists.glsl.
pub(in crate::render::passes) struct FragmentLists {
    /// A [`gpu::PixelList`] for each shaded pixel, and then one for each tile.
    pub pixels: ViewBuffers,
    pub pool: BufferHandle,
    pub capacity: u32,
}

impl Resource for FragmentLists {
    type Binding = (gpu::ViewBuffer, gpu::FragmentPool);

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) -> Self::Binding {
        let pool = gpu::FragmentPool { storage: self.pool.declare(pass, access), capacity: self.capacity };
        (self.pixels.declare(pass, access), pool)
    }
}

/// What a round writes.
#[derive(Clone, Copy)]
pub(super) enum RasterTarget<'a> {
    /// The visibility buffers, and these shadow maps.
    Opaque(Option<&'a ShadowMaps>),
    Absorption(&'a ShadowMaps),
    Lines(&'a ViewBuffers),
    /// The surfaces are tested against the visibility buffers, and written here.
    Lists(&'a FragmentLists),
}

#[derive(Clone, Copy)]
struct RasterShaders {
    setup: Shader,
    fill: Shader,
}

impl RasterShaders {
    const ABSORPTION: Self = Self { setup: TRIANGLE_SETUP_COMP_ABSORPTION, fill: SOFTWARE_RASTER_COMP_ABSORPTION };
    const LISTS: Self = Self { setup: TRIANGLE_SETUP_COMP_FRAGMENT_LISTS, fill: SOFTWARE_RASTER_COMP_FRAGMENT_LISTS };

    fn lines(config: &RenderConfig) -> Self {
        match config.device.info().capabilities.atomics_64 {
            true => Self { setup: TRIANGLE_SETUP_COMP_LINES, fill: SOFTWARE_RASTER_COMP_LINES },
            false => Self { setup: TRIANGLE_SETUP_COMP_LINES_ATOMICS_32, fill: SOFTWARE_RASTER_COMP_LINES_ATOMICS_32 },
        }
    }

    fn uncut(config: &RenderConfig) -> Self {
        match config.device.info().capabilities.atomics_64 {
            true => {
                Self { setup: TRIANGLE_SETUP_COMP_ALPHA_TESTED_UNCUT, fill: SOFTWARE_RASTER_COMP_ALPHA_TESTED_UNCUT }
            }
            false => Self::opaque(config, true),
        }
    }

    fn opaque(config: &RenderConfig, is_alpha_tested: bool) -> Self {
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

/// Those for solid surfaces, or those for all others.
pub(super) fn pipelines(config: &RenderConfig, is_alpha_tested: bool) -> impl Iterator<Item = PipelineDesc> {
    let others =
        [RasterShaders::ABSORPTION, RasterShaders::LISTS, RasterShaders::lines(config), RasterShaders::uncut(config)]
            .into_iter()
            .filter(move |_| is_alpha_tested);
    let all = others.chain([RasterShaders::opaque(config, is_alpha_tested)]);
    all.flat_map(|shaders| [shaders.setup, shaders.fill]).map(PipelineDesc::Compute)
}

pub(super) fn translucent_pipeline() -> GraphicsDesc {
    GraphicsDesc {
        geometry: Geometry::Vertex(LISTED_TRIANGLES_VERT),
        fragment: Some(LISTED_TRIANGLES_FRAG),
        color: None,
        has_depth: false,
    }
}

pub(super) fn rasterize(graph: &mut Graph, inputs: RoundInputs, target: RasterTarget) -> Result<()> {
    let shaders = match target {
        RasterTarget::Absorption(_) => RasterShaders::ABSORPTION,
        RasterTarget::Lists(_) => RasterShaders::LISTS,
        RasterTarget::Lines(_) => RasterShaders::lines(graph.config()),
        RasterTarget::Opaque(_) if inputs.constants.coverage == gpu::COVERAGE_SOLID => {
            RasterShaders::opaque(graph.config(), false)
        }
        RasterTarget::Opaque(_) if inputs.visibility.has_sections => RasterShaders::opaque(graph.config(), true),
        RasterTarget::Opaque(_) => RasterShaders::uncut(graph.config()),
    };
    let counters = &inputs.lists.counters;
    if graph.config().profile.lists_spans {
        inputs.lists.size_dispatches(graph, "triangle setup", inputs.views)?;
    }
    let mut pass = graph.pass_over("triangle setup", inputs.views);
    pass.write(inputs.lists);
    let constants = declare(&mut pass, inputs, target);
    pass.dispatch_indirect(
        shaders.setup,
        &constants,
        counters.arguments_at(offset_of!(gpu::Counters, setup_dispatch)),
    )?;
    inputs.lists.size_dispatches(graph, "triangle setup", inputs.views)?;

    if matches!(target, RasterTarget::Lists(_)) && inputs.visibility.split.uses_hardware() {
        return draw_listed(graph, inputs, target);
    }
    // The two dispatches may overlap, unless they count fragments in the buffer that holds their arguments.
    let lists = [
        (0, offset_of!(gpu::Counters, listed_dispatch)),
        (gpu::RASTER_FILLS_HUGE, offset_of!(gpu::Counters, huge_dispatch)),
    ];
    for dispatches in lists.chunks(if matches!(target, RasterTarget::Lists(_)) { 1 } else { 2 }) {
        let mut pass = graph.pass_over("software raster", inputs.views);
        let constants = declare(&mut pass, inputs, target);
        for &(flag, arguments) in dispatches {
            let constants = gpu::RasterConstants { flags: constants.flags | flag, ..constants };
            pass.dispatch_indirect(shaders.fill, &constants, counters.arguments_at(arguments))?;
        }
    }
    Ok(())
}

fn draw_listed(graph: &mut Graph, inputs: RoundInputs, target: RasterTarget) -> Result<()> {
    let pipeline = translucent_pipeline();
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
    pass.read(inputs.visibility);
    let mut constants = gpu::RasterConstants { pixels: pass.read(&ViewBuffers::default()), ..inputs.constants };
    match target {
        RasterTarget::Opaque(shadow_maps) => {
            pass.write(inputs.visibility);
            shadow_maps.into_iter().for_each(|maps| pass.write(maps));
        }
        RasterTarget::Absorption(shadow_maps) => pass.write(shadow_maps),
        RasterTarget::Lines(keys) => constants.pixels = pass.write(keys),
        RasterTarget::Lists(lists) => {
            // Fragments are counted there.
            pass.write(&inputs.lists.counters);
            (constants.pixels, constants.pool) = pass.write(lists);
        }
    }
    constants
}
