//! Draws a target's 2D layer over its views.

use super::target::Target;
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, RESIDENT},
        layer_2d::Layer2d,
        rect::Rect,
        scene::ResidentTexture,
        shaders,
    },
    vulkan::{Access, ColorOutput, Draw, Format, Framebuffer, Geometry, GraphicsDesc},
};

pub(super) fn pipeline() -> GraphicsDesc {
    let color = Some(ColorOutput { format: Format::RGBA8_UNORM, blends: true });
    GraphicsDesc {
        geometry: Geometry::Vertex(shaders::LAYER_2D_VERT),
        fragment: Some(shaders::LAYER_2D_FRAG),
        color,
        has_depth: false,
    }
}

/// `textures` has an entry for each of the layer's draws.
pub(in crate::render) fn draw(
    graph: &mut Graph,
    layer: &Layer2d,
    textures: &[ResidentTexture],
    target: &Target,
) -> Result<()> {
    let vertices = graph.table(&layer.vertices)?;
    let size = target.0.size();
    let whole = Rect::of_size(size);
    for (draw, texture) in layer.draws.iter().zip(textures) {
        let clip = draw.clip.map_or(whole, |clip| clip.intersection(whole));
        if clip.is_empty() {
            continue;
        }
        if !draw.vertices.is_empty() {
            let mut pass = graph.pass("2D layer");
            pass.access(RESIDENT, Access::Read);
            pass.write(target);
            let constants = gpu::Layer2dConstants {
                vertices: pass.read(&vertices),
                size: size.as_vec2(),
                texture: texture.index,
                is_srgb: texture.is_srgb.into(),
            };
            let framebuffer =
                Framebuffer::new(size).with_color(target.0).with_scissor(clip.corner().as_uvec2(), clip.size());
            pass.draw(pipeline(), &constants, &framebuffer, Draw::Direct(draw.vertices.clone()))?;
        }
        #[cfg(feature = "text")]
        super::text::draw(graph, &draw.texts, clip, target)?;
    }
    Ok(())
}
