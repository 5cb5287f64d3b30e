//! Blended and transmissive surfaces, peeled off each pixel from the nearest to the farthest.
//!
//! Each layer goes through the same culling, rasterising and shading as opaque surfaces do, so the order is right
//! for every pixel, within a mesh too, and nothing is sorted.

use super::{Buffers, Lazy, folded, spirv};
use crate::{
    Result,
    render::{batch::Band, gpu},
    vulkan::{Pipeline, PipelineLayout, Recorder},
};
use glam::UVec2;
use std::{mem::offset_of, sync::Arc};

const MOST_LAYERS: u32 = 64;
const FIRST_LAYERS: u32 = 8;

pub(super) struct Translucency {
    shade: Lazy,
    merge: Lazy,
    /// The GPU skips the layers that no pixel wants, but recording them is not free. So realtime frames
    /// record only somewhat more than have been wanted so far.
    realtime_layers: u32,
}

impl Translucency {
    pub fn new(layout: &Arc<PipelineLayout>) -> Self {
        Self {
            shade: Lazy::new(layout, "shade layer", spirv::SHADE_LAYER_COMP),
            merge: Lazy::new(layout, "merge layers", spirv::MERGE_LAYERS_COMP),
            realtime_layers: FIRST_LAYERS,
        }
    }

    pub fn grow(&mut self, feedback: gpu::Feedback) {
        if feedback.most_layers >= self.realtime_layers {
            self.realtime_layers = (self.realtime_layers * 2).min(MOST_LAYERS);
        }
    }

    /// `rasterize` finds the layer of that number for every pixel.
    pub fn run(
        &self,
        recorder: &mut Recorder,
        buffers: &Buffers,
        bands: &[Band<'_>],
        (constants, is_complete): (gpu::ViewConstants, bool),
        haze: Option<&Pipeline>,
        rasterize: impl Fn(&mut Recorder, u32),
    ) -> Result<()> {
        let (shade, merge) = (self.shade.get()?, self.merge.get()?);
        for band in bands {
            let Some(backdrop) = &band.view.images.backdrop else { continue };
            recorder.pass("blur backdrop");
            recorder.stretch(&band.view.images.radiance, (UVec2::Y * band.rows.start, band.size()), backdrop);
            recorder.make_mipmaps(backdrop);
        }
        for layer in 0..if is_complete { MOST_LAYERS } else { self.realtime_layers } {
            rasterize(recorder, layer);
            let (constants, counters) = (gpu::ViewConstants { layer, ..constants }, buffers.counters.buffer());
            for (name, pipeline) in haze.map(|haze| ("air", haze)).into_iter().chain([("shade layer", shade)]) {
                recorder.pass(name);
                recorder.dispatch_indirect(pipeline, &constants, counters, offset_of!(gpu::Counters, layer_dispatch));
            }
        }
        recorder.pass("merge layers");
        recorder.dispatch(merge, &constants, folded(constants.tile_count));
        Ok(())
    }
}
