//! Reduces the depths that the early stage of rasterising left, so that culling can find what they hide.

use super::{Lazy, spirv, tiles_of};
use crate::{
    Result,
    render::{batch::Band, gpu},
    vulkan::{PipelineLayout, Recorder},
};
use std::sync::Arc;

pub(super) struct DepthPyramid(Lazy);

impl DepthPyramid {
    pub fn new(layout: &Arc<PipelineLayout>) -> Self {
        Self(Lazy::new(layout, "depth pyramid", spirv::DEPTH_PYRAMID_COMP))
    }

    pub fn run(&self, recorder: &mut Recorder, bands: &[Band<'_>], constants: gpu::ViewConstants) -> Result<()> {
        recorder.pass("depth pyramid");
        for level in 1..gpu::PYRAMID_LEVELS {
            if level > 1 {
                recorder.barrier();
            }
            let mut view = 0;
            for alike in bands.chunk_by(|a, b| a.size() == b.size()) {
                let size = alike[0].size().map(|pixels| pixels.div_ceil((gpu::PYRAMID_STEP as u32).pow(level)));
                let workgroups = tiles_of(size).with_z(alike.len() as u32);
                recorder.dispatch(self.0.get()?, &gpu::ViewConstants { view, layer: level, ..constants }, workgroups);
                view += alike.len() as u32;
            }
        }
        Ok(())
    }
}
