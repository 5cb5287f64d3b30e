//! Finds from a view's depths how much of its surroundings each pixel sees. Shading filters the result.

use super::{spirv, tiles_of};
use crate::{
    Result,
    render::{batch::Band, gpu},
    vulkan::{Pipeline, PipelineLayout, Recorder},
};

pub(super) struct AmbientOcclusion(Pipeline);

impl AmbientOcclusion {
    pub fn new(layout: &PipelineLayout) -> Result<Self> {
        layout.compute("ambient occlusion", spirv::AMBIENT_OCCLUSION_COMP).map(Self)
    }

    pub fn run(&self, recorder: &mut Recorder, bands: &[Band<'_>], constants: gpu::ViewConstants) {
        let mut occluded = (0..).zip(bands).filter(|(_, band)| band.view.has_occlusion()).peekable();
        if occluded.peek().is_some() {
            recorder.pass("ambient occlusion");
        }
        for (view, band) in occluded {
            recorder.dispatch(&self.0, &gpu::ViewConstants { view, ..constants }, tiles_of(band.rasterized_size()));
        }
    }
}
