//! Blurs a panorama for each roughness.

use super::{Lazy, spirv};
use crate::{
    Result,
    render::{gpu, scene::GpuEnvironment},
    vulkan::{PipelineLayout, Recorder},
};
use glam::UVec2;
use std::sync::{Arc, atomic::Ordering::Relaxed};

pub(in crate::render) struct Prefilter {
    pipeline: Lazy,
    panorama_sampler: u32,
}

impl Prefilter {
    pub(super) fn new(layout: &Arc<PipelineLayout>, panorama_sampler: u32) -> Self {
        Self { pipeline: Lazy::new(layout, "prefilter", spirv::PREFILTER_COMP), panorama_sampler }
    }

    /// Makes the mipmaps and the blurs from the panorama's first level.
    pub fn run(&self, recorder: &mut Recorder, environment: &GpuEnvironment) -> Result<()> {
        let (pipeline, first_level_size) = (self.pipeline.get()?, environment.blurred.size().y);
        recorder.pass("prefilter");
        recorder.make_mipmaps(&environment.panorama);
        recorder.barrier();
        for level in 0..gpu::ENVIRONMENT_LEVELS {
            let (panorama, blurred) = (environment.panorama.texture_index(), environment.blurred.storage_index());
            let constants = gpu::PrefilterConstants {
                panorama,
                filtering: self.panorama_sampler,
                blurred,
                first_level_size,
                level,
            };
            let size = if level == 0 { first_level_size } else { first_level_size / 2 };
            recorder.dispatch(pipeline, &constants, UVec2::splat(size / gpu::TILE).extend(1));
        }
        environment.is_blurred.store(true, Relaxed);
        recorder.pass("upload");
        Ok(())
    }
}
