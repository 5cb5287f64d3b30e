//! Gives a target its clear colour.

use super::{spirv, tiles_of};
use crate::{
    Result,
    render::gpu,
    vulkan::{Device, Image, Pipeline, PipelineLayout, Recorder},
};
use glam::Vec4;

/// A driver's own clear goes through the graphics pipeline, which on a compute accelerator is ten times slower.
pub(in crate::render) struct Clear(Option<Pipeline>);

impl Clear {
    pub(super) fn new(device: &Device, layout: &PipelineLayout) -> Result<Self> {
        device.info().is_accelerator().then(|| layout.compute("clear", spirv::CLEAR_COMP)).transpose().map(Self)
    }

    pub fn run(&self, recorder: &mut Recorder, target: &Image, color: Vec4) {
        let Some(pipeline) = &self.0 else { return recorder.clear(target, color) };
        let constants = gpu::ClearConstants { color: color.into(), image: target.storage_index() };
        recorder.dispatch(pipeline, &constants, tiles_of(target.size()));
    }
}
