//! Draws each view's overlay of lines, triangles and labels over its finished picture.

use super::target::Target;
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, ViewImages, Views},
        shaders,
    },
    vulkan::{ColorOutput, Draw, Format, Framebuffer, Geometry, GraphicsDesc},
};

pub(super) fn pipeline() -> GraphicsDesc {
    let color = Some(ColorOutput { format: Format::RGBA8_UNORM, blends: true });
    GraphicsDesc {
        geometry: Geometry::Vertex(shaders::OVERLAY_VERT),
        fragment: Some(shaders::OVERLAY_FRAG),
        color,
        has_depth: false,
    }
}

/// `object_mask` tells where objects hide the overlay's background lines.
pub(super) fn draw(graph: &mut Graph, views: &Views, object_mask: &ViewImages, target: &Target) -> Result<()> {
    // Each view needs its own viewport and scissor, and so its own draws.
    for view in views.iter().filter(|view| !view.overlay.is_empty() && !view.visible.is_empty()) {
        let mut vertices = Vec::new();
        let background_end = view.overlay.tessellate(&view.projection, &mut vertices) as u32;
        let table = graph.table(&vertices)?;
        let framebuffer = Framebuffer::new(target.0.size())
            .with_color(target.0)
            .with_scissor(view.visible.corner().as_uvec2(), view.visible.size())
            .with_viewport(view.viewport.corner().as_vec2(), view.size().as_vec2());
        let alone = Views::whole([view]);
        let unmasked = ViewImages::default();
        for (range, mask) in [(0..background_end, object_mask), (background_end..vertices.len() as u32, &unmasked)] {
            if !range.is_empty() {
                let mut pass = graph.pass_over("overlay", &alone);
                pass.write(target);
                let constants = gpu::OverlayConstants {
                    vertices: pass.read(&table),
                    mask: pass.read(mask),
                    corner: view.viewport.corner(),
                };
                pass.draw(pipeline(), &constants, &framebuffer, Draw::Direct(range))?;
            }
        }
        #[cfg(feature = "text")]
        super::text::draw(graph, &view.overlay.labels.project(&view.projection, view.viewport), view.visible, target)?;
    }
    Ok(())
}
