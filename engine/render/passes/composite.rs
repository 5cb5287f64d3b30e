//! Copies a target's picture to its window in one draw, with no second sRGB encode.

use super::target::Target;
use crate::{
    Result,
    render::{gpu, graph::Graph, shaders},
    vulkan::{ColorOutput, Draw, Format, Framebuffer, Geometry, GraphicsDesc, Swapchain},
};

pub(super) fn pipeline(format: Format) -> GraphicsDesc {
    GraphicsDesc {
        geometry: Geometry::Vertex(shaders::FULLSCREEN_VERT),
        fragment: Some(shaders::COMPOSITE_FRAG),
        color: Some(ColorOutput { format, blends: false }),
        has_depth: false,
    }
}

/// The acquired image is left ready to present, even if this fails or there is no picture.
pub(in crate::render) fn draw(
    graph: &mut Graph,
    target: Option<&Target>,
    swapchain: &Swapchain,
    image: u32,
) -> Result<()> {
    let framebuffer = swapchain.begin_drawing(graph.recorder(), image);
    let outcome = target.map_or(Ok(()), |target| copy(graph, target, swapchain, &framebuffer));
    swapchain.end_drawing(graph.recorder(), image);
    outcome
}

fn copy(graph: &mut Graph, target: &Target, swapchain: &Swapchain, framebuffer: &Framebuffer) -> Result<()> {
    let format = swapchain.format();
    let mut pass = graph.pass("composite");
    pass.read(target);
    let constants = gpu::CompositeConstants { image: target.0.texture_index(), is_srgb: format.is_srgb().into() };
    pass.draw(pipeline(format), &constants, framebuffer, Draw::Direct(0..3))
}
