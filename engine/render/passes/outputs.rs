//! Copies what tickets ask of views to the host, for all views at once.

use super::{Buffers, folded, resolve_depth::ResolveDepth, spirv};
use crate::{
    Result,
    render::{
        batch::{Band, ReadyView},
        gpu,
        readback::{Output, Readback},
    },
    vulkan::{Buffer, Pipeline, PipelineLayout, Recorder},
};
use glam::UVec2;
use std::ops::Range;

/// Jobs, in rounds that each fit the scratch buffer.
#[derive(Default)]
pub(super) struct OutputPlan<'a> {
    pub jobs: Vec<gpu::OutputJob>,
    rounds: Vec<Round<'a>>,
}

#[derive(Default)]
struct Round<'a> {
    jobs: Range<u32>,
    workgroups: u32,
    bytes: u64,
    /// Bytes of the scratch buffer, and where they go.
    copies: Vec<(Range<u64>, &'a Buffer, u64)>,
}

impl<'a> OutputPlan<'a> {
    pub fn scratch_bytes(&self) -> u64 {
        self.rounds.iter().map(|round| round.bytes).max().unwrap_or(0)
    }

    fn add(&mut self, most_bytes: u64, (source, image): (u32, u32), readback: &'a Readback, rows: Range<u32>) {
        let (width, index) = (readback.size.x, self.jobs.len() as u32);
        let (pixel_count, row_bytes) = (width * rows.len() as u32, u64::from(width) * readback.output.pixel_bytes());
        let bytes = row_bytes * rows.len() as u64;
        let round = match self.rounds.last_mut() {
            Some(round) if round.bytes + bytes <= most_bytes => round,
            _ => self.rounds.push_mut(Round { jobs: index..index, ..Round::default() }),
        };
        let mode = match readback.output {
            Output::Color => gpu::OUTPUT_COLOR,
            Output::Radiance => gpu::OUTPUT_RADIANCE,
            Output::Depth => gpu::OUTPUT_DEPTH,
            Output::Normal => gpu::OUTPUT_NORMAL,
            Output::Id => gpu::OUTPUT_ID,
            Output::Pick(_) => gpu::OUTPUT_PICK,
        };
        let corner = if let Output::Pick(pixel) = readback.output { pixel } else { UVec2::ZERO };
        let (first_workgroup, first_word) = (round.workgroups, (round.bytes / 4) as u32);
        self.jobs.push(gpu::OutputJob {
            first_workgroup,
            source,
            mode,
            image,
            width,
            first_row: corner.y + rows.start,
            first_column: corner.x,
            pixel_count,
            first_word,
        });

        let (from, to) = (round.bytes..round.bytes + bytes, readback.offset + row_bytes * u64::from(rows.start));
        (round.jobs.end, round.bytes) = (index + 1, from.end);
        round.workgroups += pixel_count.div_ceil(gpu::TILE * gpu::TILE);
        match round.copies.last_mut() {
            Some((last, buffer, start))
                if std::ptr::eq(*buffer, &*readback.buffer) && *start + last.end - last.start == to =>
            {
                last.end = from.end;
            }
            _ => round.copies.push((from, &readback.buffer, to)),
        }
    }

    fn run(&self, recorder: &mut Recorder, buffers: &Buffers, dispatch: impl Fn(&mut Recorder, &Round<'_>)) {
        for round in &self.rounds {
            recorder.pass("gather outputs");
            dispatch(recorder, round);
            recorder.pass("read back");
            for (from, buffer, to) in &round.copies {
                recorder.copy_buffer(buffers.output.buffer(), from.clone(), buffer, *to);
            }
        }
    }
}

pub(super) struct Outputs {
    geometry: Pipeline,
    pictures: Pipeline,
    /// Of the scratch buffer. Any band's widest output fits.
    most_bytes: u64,
}

impl Outputs {
    pub fn new(layout: &PipelineLayout, most_bytes: u64) -> Result<Self> {
        let geometry = layout.compute("outputs", spirv::OUTPUTS_COMP)?;
        Ok(Self { geometry, pictures: layout.compute("read pictures", spirv::READ_PICTURES_COMP)?, most_bytes })
    }

    /// For depths, normals and ids.
    pub fn plan_geometry<'a>(&self, bands: &[Band<'a>]) -> OutputPlan<'a> {
        let mut plan = OutputPlan::default();
        for (view, band) in (0..).zip(bands).filter(|(_, band)| band.take.index == 0) {
            let attachment = if ResolveDepth::fills(band) { band.view.images.depth.texture_index() } else { gpu::NONE };
            for readback in band.view.readbacks.iter().flatten().filter(|readback| readback.output.is_geometry()) {
                match readback.output {
                    Output::Pick(pixel) if !band.rows.contains(&pixel.y) => {}
                    Output::Pick(_) => plan.add(self.most_bytes, (view, attachment), readback, 0..1),
                    _ => plan.add(self.most_bytes, (view, attachment), readback, band.rows.clone()),
                }
            }
        }
        plan
    }

    /// For colour and radiance.
    pub fn plan_pictures<'a>(&self, views: &[ReadyView<'a>]) -> OutputPlan<'a> {
        let mut plan = OutputPlan::default();
        for (picture, view) in (0..).zip(views) {
            for readback in view.readbacks.iter().flatten().filter(|readback| !readback.output.is_geometry()) {
                let (size, row_bytes) = (readback.size, u64::from(readback.size.x) * readback.output.pixel_bytes());
                let at_once = (self.most_bytes / row_bytes).clamp(1, size.y.into()) as u32;
                for first in (0..size.y).step_by(at_once as usize) {
                    plan.add(self.most_bytes, (picture, gpu::NONE), readback, first..size.y.min(first + at_once));
                }
            }
        }
        plan
    }

    pub fn read_geometry(
        &self,
        recorder: &mut Recorder,
        buffers: &Buffers,
        plan: &OutputPlan<'_>,
        constants: gpu::ViewConstants,
    ) {
        plan.run(recorder, buffers, |recorder, round| {
            let constants =
                gpu::ViewConstants { first_job: round.jobs.start, job_count: round.jobs.len() as u32, ..constants };
            recorder.dispatch(&self.geometry, &constants, folded(round.workgroups));
        });
    }

    pub fn read_pictures(
        &self,
        recorder: &mut Recorder,
        buffers: &Buffers,
        plan: &OutputPlan<'_>,
        constants: gpu::PictureConstants,
    ) {
        plan.run(recorder, buffers, |recorder, round| {
            let constants =
                gpu::PictureConstants { first_job: round.jobs.start, job_count: round.jobs.len() as u32, ..constants };
            recorder.dispatch(&self.pictures, &constants, folded(round.workgroups));
        });
    }
}
