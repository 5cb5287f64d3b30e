//! Shades each pixel of each view once, kind of material by kind.

use super::{folded, spirv};
use crate::{
    Result,
    render::{gpu, scene::GpuScene},
    vulkan::{Pipeline, PipelineLayout, Recorder},
};

pub(super) struct Shade {
    plain: Pipeline,
    textured: Pipeline,
}

impl Shade {
    pub fn new(layout: &PipelineLayout) -> Result<Self> {
        let plain = layout.compute("shade plain", spirv::SHADE_COMP)?;
        Ok(Self { plain, textured: layout.compute("shade textured", spirv::SHADE_COMP_TEXTURED)? })
    }

    pub fn run(&self, recorder: &mut Recorder, scene: &GpuScene, constants: gpu::ViewConstants) {
        recorder.pass("shade plain");
        recorder.dispatch(&self.plain, &constants, folded(constants.tile_count));
        if scene.has_textured_materials() {
            recorder.pass("shade textured");
            recorder.dispatch(&self.textured, &constants, folded(constants.tile_count));
        }
    }
}
