//! Copies depths from the visibility buffer to the depth attachment of each view whose depths are read.

use super::{
    batch::{Band, Batch},
    visibility::Visibility,
};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, ViewImages},
        readback::Output,
        shaders,
    },
    vulkan::{Draw, Framebuffer, GraphicsDesc},
};
use glam::UVec2;

/// A smaller view's depths are read from the visibility buffer, since a render pass would cost more than the whole view.
const MIN_RESOLVED_PIXELS: u32 = 160 * 160 + 1;

pub(super) fn pipeline() -> GraphicsDesc {
    GraphicsDesc {
        vertex: shaders::FULLSCREEN_VERT,
        fragment: shaders::RESOLVE_DEPTH_FRAG,
        color: None,
        has_depth: true,
    }
}

/// Returns the attachments that were filled.
pub(super) fn resolve(graph: &mut Graph, batch: &Batch, visibility: &Visibility) -> Result<ViewImages> {
    let is_first_subframe = batch.bands[0].subframe.index == 0;
    let depth = ViewImages::import("depth attachments", &batch.views, |view| {
        let is_read = view.readbacks.iter().flatten().any(|readback| readback.output == Output::Depth);
        let is_resolved = is_first_subframe && is_read && view.size().element_product() >= MIN_RESOLVED_PIXELS;
        is_resolved.then(|| view.attachments.depth.clone())
    });
    if depth.is_empty() {
        return Ok(depth);
    }
    let mut pass = graph.pass_over("resolve depth", &batch.views);
    pass.write(&depth);
    let constants = gpu::ResolveDepthConstants { visibility: pass.read(visibility) };
    // Each attachment takes a render pass of its own.
    for (index, Band { view, shaded, .. }) in (0..).zip(&batch.bands) {
        let Some(attachment) = depth.get(view) else { continue };
        let framebuffer = Framebuffer::new(view.size()).with_cleared_depth(attachment);
        let framebuffer = framebuffer.with_scissor(UVec2::Y * shaded.rows.start, shaded.size());
        pass.select_view(index);
        pass.draw(pipeline(), &constants, &framebuffer, Draw::Direct(0..3))?;
    }
    Ok(depth)
}
