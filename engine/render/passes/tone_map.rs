//! Tone maps and encodes each view into its part of the target.

use super::{folded, spirv};
use crate::{
    Result,
    render::gpu,
    vulkan::{Image, Pipeline, PipelineLayout, Recorder},
};

pub(super) struct ToneMap(Pipeline);

impl ToneMap {
    pub fn new(layout: &PipelineLayout) -> Result<Self> {
        layout.compute("tone map", spirv::TONE_MAP_COMP).map(Self)
    }

    pub fn run(&self, recorder: &mut Recorder, target: &Image, constants: gpu::ViewConstants) {
        recorder.pass("tone map");
        let constants = gpu::ViewConstants { image: target.storage_index(), ..constants };
        recorder.dispatch(&self.0, &constants, folded(constants.tile_count));
    }
}
