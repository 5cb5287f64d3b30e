//! Makes a view's smooth radiance: from many samples in one frame, from its history, or from the picture alone.

use super::{dispatch_pictures, folded, spirv};
use crate::{
    Result,
    render::{describe::Batch, gpu},
    vulkan::{Pipeline, PipelineLayout, Recorder},
};

pub(super) struct AntiAliasing {
    accumulate: Pipeline,
    motion: Pipeline,
    taa: Pipeline,
    fxaa: Pipeline,
}

impl AntiAliasing {
    pub fn new(layout: &PipelineLayout) -> Result<Self> {
        Ok(Self {
            accumulate: layout.compute("accumulate", spirv::ACCUMULATE_COMP)?,
            motion: layout.compute("motion", spirv::MOTION_COMP)?,
            taa: layout.compute("taa", spirv::TAA_COMP)?,
            fxaa: layout.compute("fxaa", spirv::FXAA_COMP)?,
        })
    }

    /// Keeps what is needed of a take, while its visibility buffer lasts.
    pub fn gather(&self, recorder: &mut Recorder, batch: &Batch, constants: gpu::ViewConstants) {
        if batch.views.iter().any(|view| view.sum_image != gpu::NONE || view.flags & gpu::CLAMPS_COLOR != 0) {
            recorder.pass("accumulate");
            recorder.dispatch(&self.accumulate, &constants, folded(constants.tile_count));
        }
        if batch.views.iter().any(|view| view.motion_image != gpu::NONE) {
            recorder.pass("motion");
            recorder.dispatch(&self.motion, &constants, folded(constants.tile_count));
        }
    }

    pub fn resolve(&self, recorder: &mut Recorder, pictures: &[gpu::Picture], constants: gpu::PictureConstants) {
        for (smoothing, name, pipeline) in [(gpu::SMOOTH_TAA, "taa", &self.taa), (gpu::SMOOTH_FXAA, "fxaa", &self.fxaa)]
        {
            if pictures.iter().any(|picture| picture.smoothing == smoothing) {
                recorder.pass(name);
                dispatch_pictures(recorder, pipeline, pictures, constants);
            }
        }
    }
}
