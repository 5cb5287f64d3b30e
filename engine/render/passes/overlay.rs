//! Draws views' overlays over their finished pictures.

use super::spirv;
use crate::{
    Result,
    render::{Rect, batch::ReadyView, gpu},
    vulkan::{Attachment, Canvas, Format, Image, Pipeline, PipelineLayout, Recorder},
};
use std::ops::Range;

#[derive(Default)]
pub(super) struct Tessellated {
    pub vertices: Vec<gpu::OverlayVertex>,
    /// A view's viewport, its visible part, some of its vertices, and the marks that hide them.
    draws: Vec<(Rect, Rect, Range<u32>, u32)>,
}

pub(super) fn tessellate(views: &[ReadyView<'_>]) -> Tessellated {
    let mut all = Tessellated::default();
    for view in views {
        if !view.overlay.is_empty() && !view.visible.is_empty() {
            let first = all.vertices.len() as u32;
            let background_end = view.overlay.tessellate(&view.projection, &mut all.vertices) as u32;
            let marks = view.images.marks.as_ref().map_or(gpu::NONE, Image::texture_index);
            for (vertices, marks) in
                [(first..background_end, marks), (background_end..all.vertices.len() as u32, gpu::NONE)]
            {
                all.draws.extend((!vertices.is_empty()).then_some((view.viewport, view.visible, vertices, marks)));
            }
        }
    }
    all
}

pub(super) struct Overlays(Pipeline);

impl Overlays {
    pub fn new(layout: &PipelineLayout) -> Result<Self> {
        let attachment = Attachment::Blended(Format::RGBA8_UNORM);
        layout.graphics("overlay", spirv::OVERLAY_VERT, spirv::OVERLAY_FRAG, attachment).map(Self)
    }

    pub fn run(&self, recorder: &mut Recorder, target: &Image, overlays: &Tessellated) {
        for (viewport, visible, vertices, marks) in &overlays.draws {
            recorder.pass("overlay");
            let canvas = Canvas::color(target)
                .within(visible.corner().as_uvec2(), visible.size())
                .with_viewport(viewport.corner().as_vec2(), viewport.size().as_vec2());
            let constants = gpu::OverlayConstants { corner: viewport.corner(), marks: *marks };
            recorder.draw(&canvas, &self.0, &constants, vertices.clone());
        }
    }
}
