//! Hands a target's picture to its window in one draw, with no second encode.

use super::spirv;
use crate::{
    Result,
    render::gpu,
    vulkan::{Attachment, Format, Image, Pipeline, PipelineLayout, Recorder, Swapchain},
};
use std::collections::{HashMap, hash_map::Entry};

/// A pipeline for each format that a window has had.
#[derive(Default)]
pub(super) struct Composite(HashMap<Format, Pipeline>);

impl Composite {
    /// The acquired image is left ready to present even if this fails.
    pub fn run(
        &mut self,
        recorder: &mut Recorder,
        layout: &PipelineLayout,
        picture: Option<&Image>,
        swapchain: &Swapchain,
        index: u32,
    ) -> Result<()> {
        let format = swapchain.format();
        let pipeline = match self.0.entry(format) {
            Entry::Occupied(built) => Ok(built.into_mut()),
            Entry::Vacant(missing) => layout
                .graphics("composite", spirv::FULLSCREEN_VERT, spirv::COMPOSITE_FRAG, Attachment::Color(format))
                .map(|pipeline| missing.insert(pipeline)),
        };
        recorder.pass("composite");
        swapchain.draw(recorder, index, |recorder, canvas| {
            if let (Ok(pipeline), Some(picture)) = (&pipeline, picture) {
                let (image, is_srgb) = (picture.texture_index(), format.is_srgb().into());
                recorder.draw(canvas, pipeline, &gpu::CompositeConstants { image, is_srgb }, 0..3);
            }
        });
        pipeline.map(drop)
    }
}
