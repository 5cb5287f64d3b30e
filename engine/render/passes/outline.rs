//! Selection outlines and debug views.
//!
//! Both come from the visibility buffer, and are drawn after tone mapping, when that is gone. A mask carries them from
//! the one to the other: a debug colour in RGB, and in alpha whether the pixel shows an object, and an outlined one.

use super::{lights::Lights, target::Target, view_batch::ViewBatch, visibility::Visibility};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{Graph, ImageDesc, ViewImages, Views},
        overlay::Overlay,
        shaders,
    },
    settings::{DebugView, RenderSettings},
    vulkan::Format,
};

const MASK: ImageDesc = ImageDesc::storage("outline mask", Format::RGBA8_UNORM);

pub(in crate::render) fn needs_mask(overlay: &Overlay, settings: &RenderSettings) -> bool {
    overlay.needs_object_mask() || settings.debug_view != DebugView::Off
}

pub(super) fn mask_images(graph: &mut Graph, views: &Views) -> Result<ViewImages> {
    graph.transient_images(MASK, views, |view| needs_mask(view.overlay, view.settings()).then(|| view.size()))
}

/// Fills the masks in a frame's first subframe, which is never jittered for a view that has one.
pub(super) fn draw_mask(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    lights: &Lights,
    mask: &ViewImages,
) -> Result<()> {
    let views = batch.views_where(|band| band.subframe.index == 0 && mask.has(band.view));
    if views.is_empty() {
        return Ok(());
    }
    let mut ids = Vec::new();
    let mut pass = graph.pass_over("outline mask", &views);
    // The debug view of cascades needs the suns.
    pass.read(lights);
    let settings = pass.per_view(|view| {
        let first_id = ids.len() as u32;
        ids.extend(&view.overlay.outlined);
        gpu::OutlineMaskSettings {
            debug_view: debug_view(view),
            first_id,
            id_count: view.overlay.outlined.len() as u32,
        }
    });
    let constants = gpu::OutlineMaskConstants {
        visibility: pass.read(visibility),
        mask: pass.write(mask),
        settings,
        ids: pass.table::<u32>(&ids),
    };
    let needs_surfaces = views.iter().any(shows_debug_view);
    let shader = if needs_surfaces { shaders::OUTLINE_MASK_COMP_TEXTURED } else { shaders::OUTLINE_MASK_COMP };
    pass.dispatch_pixels(shader, &constants)
}

/// Puts the debug colours in the place of each view's picture, and the outlines over that.
pub(super) fn draw(graph: &mut Graph, views: &Views, mask: &ViewImages, target: &Target) -> Result<()> {
    let views = views.only(|view| shows_debug_view(view) || !view.overlay.outlined.is_empty());
    if views.is_empty() {
        return Ok(());
    }
    let mut pass = graph.pass_over("outline", &views);
    let styles = pass.per_view(|view| gpu::OutlineStyle {
        color: view.overlay.outline_color.to_stored().into(),
        shows_debug_view: shows_debug_view(view).into(),
    });
    let constants = gpu::OutlineConstants { mask: pass.read(mask), styles, target: pass.write(target) };
    pass.dispatch_pixels(shaders::DRAW_OUTLINE_COMP, &constants)
}

fn shows_debug_view(view: &FrameView) -> bool {
    view.settings().debug_view != DebugView::Off
}

fn debug_view(view: &FrameView) -> u32 {
    match view.settings().debug_view {
        DebugView::Off => gpu::DEBUG_OFF,
        DebugView::Normals => gpu::DEBUG_NORMALS,
        DebugView::Depth => gpu::DEBUG_DEPTH,
        DebugView::Meshlets => gpu::DEBUG_MESHLETS,
        DebugView::Cascades => gpu::DEBUG_CASCADES,
    }
}
