//! The atmosphere and fog.

mod fog;
mod planet;
mod tables;

use super::{Lazy, Prefilter, folded, spirv};
use crate::{
    Result,
    render::{ViewProjection, describe::Batch, gpu},
    settings::{Background, EffectiveRenderStack},
    snapshot::Snapshot,
    vulkan::{Buffer, Memory, Pipeline, PipelineLayout, Recorder},
};
use bytemuck::Zeroable;
use glam::Vec3;
use planet::Outlook;
use std::sync::Arc;
use tables::{Tables, ViewTables};

/// What one view holds of its air.
pub(in crate::render) struct ViewAir {
    /// A `gpu::Air`.
    buffer: Buffer,
    tables: Option<ViewTables>,
}

impl ViewAir {
    /// What the shaders know it by.
    pub fn index(&self) -> u32 {
        self.buffer.index()
    }

    /// The light that its sky gives.
    pub fn sky_light(&self) -> Option<gpu::Environment> {
        self.tables.as_ref().map(ViewTables::sky_light)
    }
}

pub(in crate::render) struct Air {
    pipeline: Lazy,
    layer: Lazy,
    tables: Tables,
}

impl Air {
    pub(super) fn new(layout: &Arc<PipelineLayout>, prefilter: Prefilter, clamped_sampler: u32) -> Self {
        let tables = Tables::new(layout, prefilter, clamped_sampler);
        Self {
            pipeline: Lazy::new(layout, "air", spirv::AIR_COMP),
            layer: Lazy::new(layout, "air for layers", spirv::AIR_LAYER_COMP),
            tables,
        }
    }

    /// Brings a view's air up to date, once a frame and before any batch's buffers are bound.
    /// After an error it has none.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        slot: &mut Option<ViewAir>,
        (stack, projection): (&EffectiveRenderStack, &ViewProjection),
        snapshot: &Snapshot,
    ) -> Result<()> {
        let (kept, settings, around) = (slot.take(), &stack.settings, &snapshot.0.surroundings);
        if !settings.atmosphere && !settings.fog {
            return Ok(());
        }
        let ViewAir { buffer, tables: kept_tables } = match kept {
            Some(kept) => kept,
            None => ViewAir { buffer: air_buffer(recorder)?, tables: None },
        };

        let (mut air, mut tables) = (gpu::Air { up: Vec3::Y, ..Zeroable::zeroed() }, None);
        if let Some(atmosphere) = around.atmosphere(stack.layers).filter(|_| settings.atmosphere) {
            let outlook = Outlook::new(atmosphere, around.suns(stack.layers), projection.origin)?;
            // Parallel rays start from many places, and a table of the sky is for one.
            let wants_sky = settings.background == Background::Sky && !projection.is_parallel && outlook.is_near();
            let updated = tables.insert(self.tables.update(recorder, kept_tables, &outlook, wants_sky)?);
            air = updated.describe(&outlook);
        }
        if settings.fog {
            fog::describe(around.fogs(stack.layers), projection.origin, &mut air)?;
        }
        recorder.pass("upload");
        recorder.upload(&buffer, &[air])?;
        *slot = Some(ViewAir { buffer, tables });
        Ok(())
    }

    /// What finds the haze in front of a translucent layer, if any view has air.
    pub(super) fn layer_pipeline(&self, batch: &Batch) -> Result<Option<&Pipeline>> {
        batch.views.iter().any(|view| view.air != gpu::NONE).then(|| self.layer.get()).transpose()
    }

    /// Puts the air in front of the opaque surfaces and the background.
    pub(super) fn run(&self, recorder: &mut Recorder, batch: &Batch, constants: gpu::ViewConstants) -> Result<()> {
        if batch.views.iter().any(|view| view.air != gpu::NONE) {
            let pipeline = self.pipeline.get()?;
            recorder.pass("air");
            recorder.dispatch(pipeline, &constants, folded(constants.tile_count));
        }
        Ok(())
    }

    /// Lets go of what no view holds any more.
    pub(super) fn trim(&mut self) {
        self.tables.trim();
    }
}

fn air_buffer(recorder: &Recorder) -> Result<Buffer> {
    Buffer::new(recorder.device(), "air", size_of::<gpu::Air>() as u64, Memory::Table)
}
