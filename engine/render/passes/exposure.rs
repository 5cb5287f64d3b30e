//! Automatic exposure. It stays on the GPU: each picture is metered for the next one.

use super::spirv;
use crate::{
    Result,
    render::{batch::ReadyView, describe::Batch, gpu},
    vulkan::{Pipeline, PipelineLayout, Recorder},
};
use glam::{UVec2, UVec3};

pub(super) struct Exposure {
    meter: Pipeline,
    adapt: Pipeline,
}

impl Exposure {
    pub fn new(layout: &PipelineLayout) -> Result<Self> {
        let meter = layout.compute("meter", spirv::METER_COMP)?;
        Ok(Self { meter, adapt: layout.compute("adapt exposure", spirv::ADAPT_COMP)? })
    }

    /// Settles the exposure of the views for which this take is the first that is kept.
    pub fn adapt(&self, recorder: &mut Recorder, views: &[ReadyView<'_>], take: u32) {
        let starting =
            views.iter().filter(|view| view.stack.takes.get(take).is_some_and(|take| take.sample == Some(0)));
        let mut meters = starting.filter_map(|view| view.stack.meter.as_ref()).peekable();
        if meters.peek().is_some() {
            recorder.pass("auto exposure");
        }
        meters.for_each(|meter| recorder.dispatch(&self.adapt, &meter.adaptation, UVec3::ONE));
    }

    pub fn meter(&self, recorder: &mut Recorder, batch: &Batch, constants: gpu::ViewConstants) {
        if batch.views.iter().any(|view| view.flags & gpu::IS_METERED != 0) {
            recorder.pass("auto exposure");
            let workgroups = UVec2::splat(gpu::METER_GRID / gpu::TILE).extend(constants.view_count);
            recorder.dispatch(&self.meter, &constants, workgroups);
        }
    }
}
