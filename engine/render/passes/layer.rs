//! Draws a target's 2D layer over its views.

use super::{Buffers, spirv};
use crate::{
    Result,
    render::{Layer2d, Rect, gpu},
    vulkan::{Attachment, Canvas, Format, Image, Pipeline, PipelineLayout, Recorder},
};

pub(super) struct Layer(Pipeline);

impl Layer {
    pub fn new(layout: &PipelineLayout) -> Result<Self> {
        layout
            .graphics("2D layer", spirv::LAYER_VERT, spirv::LAYER_FRAG, Attachment::Blended(Format::RGBA8_UNORM))
            .map(Self)
    }

    /// `textures` has for each draw the index of its texture, and whether sampling that decodes sRGB.
    pub fn run(
        &self,
        recorder: &mut Recorder,
        buffers: &mut Buffers,
        (layer, textures): (&Layer2d, &[(u32, bool)]),
        (target, filtering): (&Image, u32),
    ) -> Result<()> {
        recorder.pass("upload");
        buffers.overlay.upload(recorder, &layer.corners)?;
        recorder.use_buffers(&[(gpu::BIND_OVERLAY, buffers.overlay.buffer())])?;
        recorder.pass("2D layer");
        let (whole, size) = (Rect::of_size(target.size()), target.size().as_vec2());
        for (draw, &(texture, is_srgb)) in layer.draws.iter().zip(textures) {
            let clip = draw.clip.map_or(whole, |clip| clip.intersection(whole));
            if !clip.is_empty() {
                let canvas = Canvas::color(target).within(clip.corner().as_uvec2(), clip.size());
                let constants = gpu::LayerConstants { size, texture, filtering, is_srgb: is_srgb.into() };
                recorder.draw(&canvas, &self.0, &constants, draw.corners.clone());
                recorder.barrier();
            }
        }
        Ok(())
    }
}
