//! Copies what tickets ask of a view to the host.

use super::{Buffers, folded, spirv, tiles_of};
use crate::{
    Result,
    render::{
        batch::{Band, ReadyView},
        gpu,
        readback::{Output, Readback},
    },
    vulkan::{Image, Pipeline, PipelineLayout, Recorder},
};
use glam::UVec2;
use std::ops::Range;

pub(super) struct Outputs {
    geometry: Pipeline,
    radiance: Pipeline,
    /// How many of a picture's pixels fit the scratch buffer at once.
    most_pixels: u32,
}

impl Outputs {
    pub fn new(layout: &PipelineLayout, most_pixels: u32) -> Result<Self> {
        let geometry = layout.compute("outputs", spirv::OUTPUTS_COMP)?;
        Ok(Self { geometry, radiance: layout.compute("read radiance", spirv::READ_RADIANCE_COMP)?, most_pixels })
    }

    /// The most that one band's depths, normals or ids take on their way to the host.
    pub fn geometry_bytes(bands: &[Band<'_>]) -> u64 {
        let bytes =
            |(_, band, readback): (u32, &Band<'_>, &Readback)| row_bytes(band.view, readback) * band.rows.len() as u64;
        geometry_readbacks(bands).map(bytes).max().unwrap_or(0)
    }

    /// The same for radiance.
    pub fn picture_bytes(&self, views: &[ReadyView<'_>]) -> u64 {
        let radiant =
            views.iter().filter(|view| view.readbacks.iter().any(|readback| readback.output == Output::Radiance));
        let pixels = radiant.map(|view| u64::from(self.rows_at_once(view)) * u64::from(view.viewport.width));
        pixels.max().unwrap_or(0) * Output::Radiance.pixel_bytes()
    }

    pub fn read_geometry(
        &self,
        recorder: &mut Recorder,
        buffers: &Buffers,
        bands: &[Band<'_>],
        constants: gpu::ViewConstants,
    ) {
        for (view, band, readback) in geometry_readbacks(bands) {
            let mode = match readback.output {
                Output::Depth => gpu::OUTPUT_DEPTH,
                Output::Normal => gpu::OUTPUT_NORMAL,
                _ => gpu::OUTPUT_ID,
            };
            let constants =
                gpu::ViewConstants { view, image: band.view.images.depth.texture_index(), mode, ..constants };
            recorder.pass("read back");
            recorder.dispatch(&self.geometry, &constants, folded(band.tile_count(gpu::TILE)));
            copy_rows(recorder, buffers, band.view, readback, band.rows.clone());
        }
    }

    pub fn read_pictures(
        &self,
        recorder: &mut Recorder,
        buffers: &Buffers,
        (views, target): (&[ReadyView<'_>], &Image),
        constants: gpu::PictureConstants,
    ) {
        if views.iter().any(|view| !view.readbacks.is_empty()) {
            recorder.pass("read back");
        }
        for (picture, view) in (0..).zip(views) {
            let asked_for = |output| view.readbacks.iter().filter(move |readback| readback.output == output);
            asked_for(Output::Color).for_each(|readback| copy_color(recorder, view, target, readback));
            for readback in asked_for(Output::Radiance) {
                let (size, at_once) = (view.viewport.size(), self.rows_at_once(view));
                for rows in (0..size.y).step_by(at_once as usize).map(|first| first..size.y.min(first + at_once)) {
                    let (first_row, end_row) = (rows.start as i32, rows.end as i32);
                    let constants = gpu::PictureConstants { picture, first_row, end_row, ..constants };
                    recorder.barrier();
                    recorder.dispatch(&self.radiance, &constants, tiles_of(UVec2::new(size.x, rows.len() as u32)));
                    copy_rows(recorder, buffers, view, readback, rows);
                }
            }
        }
    }

    fn rows_at_once(&self, view: &ReadyView<'_>) -> u32 {
        (self.most_pixels / view.viewport.width).clamp(1, view.viewport.height)
    }
}

/// Each with its band, and that band's place in the batch.
fn geometry_readbacks<'a>(bands: &'a [Band<'a>]) -> impl Iterator<Item = (u32, &'a Band<'a>, &'a Readback)> {
    (0..).zip(bands).filter(|(_, band)| band.take.index == 0).flat_map(|(index, band)| {
        band.view
            .readbacks
            .iter()
            .filter(|readback| readback.output.is_geometry())
            .map(move |readback| (index, band, readback))
    })
}

fn row_bytes(view: &ReadyView<'_>, readback: &Readback) -> u64 {
    u64::from(view.viewport.width) * readback.output.pixel_bytes()
}

fn copy_rows(recorder: &mut Recorder, buffers: &Buffers, view: &ReadyView<'_>, readback: &Readback, rows: Range<u32>) {
    let row = row_bytes(view, readback);
    recorder.barrier();
    recorder.copy_buffer(
        buffers.output.buffer(),
        0..row * rows.len() as u64,
        &readback.buffer,
        row * u64::from(rows.start),
    );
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
