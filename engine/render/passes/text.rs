//! Draws texts into a target, as one quad for each glyph. The 2D layer and the overlays both use it.

use super::target::Target;
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, RESIDENT},
        rect::Rect,
        shaders,
        text::{Atlas, PlacedText},
    },
    vulkan::{Access, ColorOutput, Draw, Format, Framebuffer, Geometry, GraphicsDesc},
};

pub(super) fn pipeline() -> GraphicsDesc {
    let color = Some(ColorOutput { format: Format::RGBA8_UNORM, blends: true });
    let geometry = Geometry::Vertex(shaders::TEXT_VERT);
    GraphicsDesc { geometry, fragment: Some(shaders::TEXT_FRAG), color, has_depth: false }
}

/// `clip` must lie within the target.
pub(super) fn draw(graph: &mut Graph, texts: &[PlacedText], clip: Rect, target: &Target) -> Result<()> {
    if texts.is_empty() {
        return Ok(());
    }
    // The atlas is taken out, because recording borrows the whole graph.
    let mut atlas = graph.pass_state::<Option<Atlas>>().take().unwrap_or_default();
    let outcome = quads_of(graph, &mut atlas, texts, clip).and_then(|quads| draw_quads(graph, &quads, clip, target));
    atlas.end_draw();
    // After a failure it starts afresh, which frees what may have filled it.
    *graph.pass_state() = outcome.is_ok().then_some(atlas);
    outcome
}

/// Also uploads the glyphs that are new.
fn quads_of(graph: &mut Graph, atlas: &mut Atlas, texts: &[PlacedText], clip: Rect) -> Result<Vec<gpu::TextQuad>> {
    let mut quads = Vec::new();
    for text in texts {
        text.add_quads(atlas, clip, &mut quads)?;
    }
    if atlas.has_changed() {
        let mut pass = graph.pass("glyph upload");
        pass.access(RESIDENT, Access::Write);
        atlas.upload(pass.transfer()?)?;
    }
    for quad in &mut quads {
        quad.texture = atlas.texture_index(quad.texture).unwrap_or(gpu::NONE);
    }
    Ok(quads)
}

fn draw_quads(graph: &mut Graph, quads: &[gpu::TextQuad], clip: Rect, target: &Target) -> Result<()> {
    let size = target.0.size();
    let framebuffer = Framebuffer::new(size).with_color(target.0).with_scissor(clip.corner().as_uvec2(), clip.size());
    // This many fit the smallest storage buffer that a device may have.
    for quads in quads.chunks(1 << 20) {
        let table = graph.table(quads)?;
        let mut pass = graph.pass("text");
        pass.access(RESIDENT, Access::Read);
        pass.write(target);
        let constants = gpu::TextConstants { quads: pass.read(&table), size: size.as_vec2() };
        pass.draw(pipeline(), &constants, &framebuffer, Draw::Direct(0..6 * quads.len() as u32))?;
    }
    Ok(())
}
