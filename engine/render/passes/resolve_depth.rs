//! Gives the depth attachment of each view whose depths are read its final depths. Until now it has only what the
//! hardware rasteriser drew.

use super::{
    view_batch::ViewBatch,
    visibility::{DEPTHS, Visibility},
};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{Graph, ViewImages},
        readback::Output,
        shaders,
    },
    vulkan::{Draw, Framebuffer, Geometry, GraphicsDesc},
};

/// A smaller view's depths are read from the visibility buffer, since on some devices this draw costs more than the whole view.
const MIN_RESOLVED_PIXELS: u32 = 160 * 160 + 1;

pub(super) fn pipeline() -> GraphicsDesc {
    GraphicsDesc {
        geometry: Geometry::Vertex(shaders::RESOLVE_DEPTH_VERT),
        fragment: Some(shaders::RESOLVE_DEPTH_FRAG),
        color: None,
        has_depth: true,
    }
}

/// Returns the attachments that were filled.
pub(super) fn resolve(graph: &mut Graph, batch: &ViewBatch, visibility: &Visibility) -> Result<ViewImages> {
    let mut resolved = vec![None; batch.bands.len()];
    let is_first_subframe = batch.bands[0].subframe.index == 0;
    for layers in visibility.attachments.iter().filter(|layers| is_first_subframe && !layers.is_shadow()) {
        let views =
            Vec::from_iter(layers.views.iter().copied().filter(|&view| is_wanted(batch.bands[view as usize].view)));
        if views.is_empty() {
            continue;
        }
        let mut pass = graph.pass_over("resolve depth", &batch.views);
        pass.write(&visibility.attachments);
        let constants = gpu::ResolveDepthConstants { visibility: pass.read(visibility), views: pass.table(&views) };
        let framebuffer = Framebuffer::new(layers.extent).with_depth(&layers.depths).cleared();
        pass.draw(
            pipeline(),
            &constants,
            &framebuffer,
            Draw::Instanced { vertices: 3, instances: views.len() as u32 },
        )?;
        views.into_iter().for_each(|view| resolved[view as usize] = Some(layers.depths.clone()));
    }
    Ok(ViewImages::from_parts(vec![DEPTHS], &batch.views, resolved))
}

fn is_wanted(view: &FrameView) -> bool {
    let is_read = view.readbacks.iter().flatten().any(|readback| readback.output == Output::Depth);
    is_read && view.size().element_product() >= MIN_RESOLVED_PIXELS
}
