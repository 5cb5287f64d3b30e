//! Shades each opaque pixel of each view once, kind of material by kind.

use super::{folded, spirv};
use crate::{
    Result,
    render::{
        gpu,
        scene::{GpuScene, Need},
    },
    vulkan::{Pipeline, PipelineLayout, Recorder},
};

pub(super) struct Shade {
    plain: Pipeline,
    textured: Pipeline,
    layered: Option<Pipeline>,
}

impl Shade {
    pub fn new(layout: &PipelineLayout) -> Result<Self> {
        let plain = layout.compute("shade plain", spirv::SHADE_COMP)?;
        Ok(Self { plain, textured: layout.compute("shade textured", spirv::SHADE_COMP_TEXTURED)?, layered: None })
    }

    pub fn build_for(&mut self, layout: &PipelineLayout, scene: &GpuScene) -> Result<()> {
        if self.layered.is_none() && scene.needs(Need::Layered) {
            self.layered = Some(layout.compute("shade layered", spirv::SHADE_COMP_TEXTURED_LAYERED)?);
        }
        Ok(())
    }

    pub fn run(&self, recorder: &mut Recorder, scene: &GpuScene, constants: gpu::ViewConstants) {
        let kinds = [
            ("shade plain", Some(&self.plain)),
            ("shade textured", Some(&self.textured).filter(|_| scene.needs(Need::Textured))),
            ("shade layered", self.layered.as_ref().filter(|_| scene.needs(Need::Layered))),
        ];
        for (name, pipeline) in kinds.into_iter().filter_map(|(name, pipeline)| Some((name, pipeline?))) {
            recorder.pass(name);
            recorder.dispatch(pipeline, &constants, folded(constants.tile_count));
        }
    }
}
