//! Tone maps and encodes each view into its part of the target.

use super::{folded, spirv};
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

    pub fn run(&self, recorder: &mut Recorder, constants: gpu::PictureConstants) {
        recorder.pass("tone map");
        recorder.dispatch(&self.0, &constants, folded(constants.tile_count));
    }
}
