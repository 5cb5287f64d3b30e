//! Gives a view's depth attachment its final depth, whichever rasteriser drew it, if a later pass reads it.

use super::spirv;
use crate::{
    Result,
    render::{batch::Band, gpu, readback::Output},
    vulkan::{Attachment, Canvas, Pipeline, PipelineLayout, Recorder},
};
use glam::UVec2;

pub(super) struct ResolveDepth(Pipeline);

impl ResolveDepth {
    pub fn new(layout: &PipelineLayout) -> Result<Self> {
        layout.graphics("resolve depth", spirv::FULLSCREEN_VERT, spirv::RESOLVE_DEPTH_FRAG, Attachment::Depth).map(Self)
    }

    /// A small view's depths are read where they are, since a render pass would cost more than all the rest of it.
    pub fn fills(band: &Band<'_>) -> bool {
        const LARGEST_SMALL_VIEW: u32 = 160 * 160;
        let is_read = band.take.index == 0
            && band.view.readbacks.iter().flatten().any(|readback| readback.output == Output::Depth);
        is_read && band.view.viewport.size().element_product() > LARGEST_SMALL_VIEW
    }

    pub fn run(&self, recorder: &mut Recorder, bands: &[Band<'_>], constants: gpu::ViewConstants) {
        if !bands.iter().any(Self::fills) {
            return;
        }
        recorder.pass("resolve depth");
        for (view, band) in (0..).zip(bands).filter(|(_, band)| Self::fills(band)) {
            let canvas = Canvas::cleared_depth(&band.view.images.depth).within(UVec2::Y * band.rows.start, band.size());
            recorder.draw(&canvas, &self.0, &gpu::ViewConstants { view, ..constants }, 0..3);
        }
    }
}
