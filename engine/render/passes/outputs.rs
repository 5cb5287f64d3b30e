//! Copies what tickets ask of a view to the host.

use super::{Buffers, folded, spirv};
use crate::{
    Result,
    render::{
        batch::{Band, ReadyView},
        gpu,
        readback::{Output, Readback},
    },
    vulkan::{Image, Pipeline, PipelineLayout, Recorder},
};

/// The most that one band's output takes on its way to the host.
pub(super) fn scratch_bytes(bands: &[Band<'_>]) -> u64 {
    let outputs = bands.iter().flat_map(|band| band.view.readbacks.iter().map(move |readback| (band, readback.output)));
    outputs
        .filter(|&(_, output)| output != Output::Color)
        .map(|(band, output)| band_bytes(band, output))
        .max()
        .unwrap_or(0)
}

fn band_bytes(band: &Band<'_>, output: Output) -> u64 {
    band.size().as_u64vec2().element_product() * output.pixel_bytes()
}

pub(super) struct Outputs(Pipeline);

impl Outputs {
    pub fn new(layout: &PipelineLayout) -> Result<Self> {
        layout.compute("outputs", spirv::OUTPUTS_COMP).map(Self)
    }

    pub fn run(
        &self,
        recorder: &mut Recorder,
        buffers: &Buffers,
        bands: &[Band<'_>],
        target: &Image,
        constants: gpu::ViewConstants,
    ) {
        if bands.iter().all(|band| band.view.readbacks.is_empty()) {
            return;
        }
        recorder.pass("read back");
        for (view, band) in (0..).zip(bands) {
            for readback in band.view.readbacks {
                let mode = match readback.output {
                    Output::Color if band.is_last() => {
                        copy_color(recorder, band.view, target, readback);
                        continue;
                    }
                    Output::Color => continue,
                    Output::Radiance => gpu::OUTPUT_RADIANCE,
                    Output::Depth => gpu::OUTPUT_DEPTH,
                    Output::Normal => gpu::OUTPUT_NORMAL,
                    Output::Id => gpu::OUTPUT_ID,
                };
                let image = band.view.images.depth.texture_index();
                recorder.dispatch(
                    &self.0,
                    &gpu::ViewConstants { view, image, mode, ..constants },
                    folded(band.tile_count()),
                );
                recorder.barrier();
                let start = u64::from(band.rows.start) * u64::from(band.size().x) * readback.output.pixel_bytes();
                recorder.copy_buffer(
                    buffers.output.buffer(),
                    0..band_bytes(band, readback.output),
                    &readback.buffer,
                    start,
                );
                recorder.barrier();
            }
        }
    }
}

fn copy_color(recorder: &mut Recorder, view: &ReadyView<'_>, target: &Image, readback: &Readback) {
    let ReadyView { viewport, visible, .. } = *view;
    if visible != viewport {
        recorder.zero(&readback.buffer, readback.buffer.size());
        recorder.barrier();
    }
    if !visible.is_empty() {
        let at = (visible.corner() - viewport.corner()).as_uvec2();
        recorder.copy_from_image(
            target,
            (visible.corner().as_uvec2(), visible.size()),
            &readback.buffer,
            at,
            viewport.width,
        );
    }
}
