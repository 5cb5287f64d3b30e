//! The atmosphere and fog.

use super::Prefilter;
use crate::{
    Result,
    render::{ViewProjection, describe::Batch, gpu},
    settings::EffectiveRenderStack,
    snapshot::Snapshot,
    vulkan::{PipelineLayout, Recorder},
};
use std::sync::Arc;

/// What one view holds of its air.
pub(in crate::render) struct ViewAir {}

impl ViewAir {
    /// What the shaders know it by.
    pub fn index(&self) -> u32 {
        gpu::NONE
    }

    /// The light that its sky gives.
    pub fn sky_light(&self) -> Option<gpu::Environment> {
        None
    }
}

pub(in crate::render) struct Air {}

impl Air {
    pub(super) fn new(_layout: &Arc<PipelineLayout>, _prefilter: Prefilter, _clamped_sampler: u32) -> Self {
        Self {}
    }

    /// Brings a view's air up to date, once a frame and before any batch's buffers are bound.
    pub fn prepare(
        &mut self,
        _recorder: &mut Recorder,
        _air: &mut Option<ViewAir>,
        _view: (&EffectiveRenderStack, &ViewProjection),
        _snapshot: &Snapshot,
    ) -> Result<()> {
        Ok(())
    }

    /// Puts the air in front of the opaque surfaces and the background.
    pub(super) fn run(&self, _recorder: &mut Recorder, _batch: &Batch, _constants: gpu::ViewConstants) -> Result<()> {
        Ok(())
    }

    /// Lets go of what no view holds any more.
    pub(super) fn trim(&mut self) {}
}
