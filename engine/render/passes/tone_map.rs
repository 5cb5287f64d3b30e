//! Tone maps and encodes each view into its part of the target.

use super::{dispatch_pictures, spirv};
use crate::{
    Result,
    render::gpu,
    vulkan::{Pipeline, PipelineLayout, Recorder},
};

pub(super) struct ToneMap(Pipeline);

impl ToneMap {
    pub fn new(layout: &PipelineLayout) -> Result<Self> {
        layout.compute("tone map", spirv::TONE_MAP_COMP).map(Self)
    }

    pub fn run(&self, recorder: &mut Recorder, pictures: &[gpu::Picture], constants: gpu::PictureConstants) {
        recorder.pass("tone map");
        dispatch_pictures(recorder, &self.0, pictures, constants);
    }
}
