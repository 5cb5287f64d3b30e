//! Reads back what tickets ask of views. One dispatch packs the pictures of all the views into a buffer, and a few
//! copies take that to the host.

use super::{exposure::Exposures, target::Target, view_batch::ViewBatch, visibility::Visibility};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{BufferDesc, BufferHandle, Graph, Pass, RenderConfig, ViewImages, Views, folded},
        readback::{Output, READBACK, Readback},
        shaders,
    },
    vulkan::{Access, Buffer},
};
use bytemuck::Zeroable;
use glam::UVec2;
use std::ops::Range;

const PACKED: BufferDesc = BufferDesc::bindless("packed outputs");

/// Depths, normals, flow, ids and picks, from a frame's first subframe. `depth` has the attachments that have been filled.
pub(super) fn read_geometry(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    depth: &ViewImages,
) -> Result<()> {
    let mut plan = Plan::new(graph.config());
    for (view, band) in (0..).zip(&batch.bands).filter(|(_, band)| band.subframe.index == 0) {
        for readback in band.view.readbacks.iter().flatten().filter(|readback| readback.output.is_geometry()) {
            match readback.output {
                Output::Pick(pixel) if !band.shaded.rows.contains(&pixel.y) => {}
                Output::Pick(_) => plan.add(view, readback, 0..1),
                _ => plan.add(view, readback, band.shaded.rows.clone()),
            }
        }
    }
    for round in &plan.rounds {
        let packed = graph.transient_buffer(PACKED, round.bytes)?;
        let mut pass = graph.pass_over("gather outputs", &batch.views);
        let constants = gpu::GeometryOutputConstants {
            round: round.declare(&mut pass, &packed),
            visibility: pass.read(visibility),
            depth: pass.read(depth),
            projections: pass.per_view(flow_projections),
        };
        pass.dispatch(shaders::GEOMETRY_OUTPUTS_COMP, &constants, folded(round.workgroups))?;
        round.copy_to_host(graph, &packed)?;
    }
    Ok(())
}

pub(super) fn flow_projections(view: &FrameView) -> gpu::FlowProjections {
    let Some(before) = view.stack.previous_projection else { return Zeroable::zeroed() };
    let [now, before] = [view.projection, before].map(|projection| projection.rows_to_pixels(view.projection.origin));
    gpu::FlowProjections { now, before }
}

/// Finished colours from the target, and radiance in nits.
pub(super) fn read_colors(
    graph: &mut Graph,
    views: &Views,
    radiance: &ViewImages,
    exposure: &Exposures,
    target: &Target,
) -> Result<()> {
    let mut plan = Plan::new(graph.config());
    for (index, view) in (0..).zip(views.iter()) {
        for readback in view.readbacks.iter().flatten().filter(|readback| !readback.output.is_geometry()) {
            plan.add(index, readback, 0..readback.size.y);
        }
    }
    for round in &plan.rounds {
        let packed = graph.transient_buffer(PACKED, round.bytes)?;
        let mut pass = graph.pass_over("gather outputs", views);
        let constants = gpu::ColorOutputConstants {
            round: round.declare(&mut pass, &packed),
            radiance: pass.read(radiance),
            exposure: pass.read(exposure),
            target: pass.read(target),
        };
        pass.dispatch(shaders::COLOR_OUTPUTS_COMP, &constants, folded(round.workgroups))?;
        round.copy_to_host(graph, &packed)?;
    }
    Ok(())
}

/// Jobs, in rounds that each fit one buffer.
struct Plan<'a> {
    rounds: Vec<Round<'a>>,
    max_round_bytes: u64,
}

#[derive(Default)]
struct Round<'a> {
    jobs: Vec<gpu::OutputJob>,
    workgroups: u32,
    bytes: u64,
    copies: Vec<HostCopy<'a>>,
}

struct HostCopy<'a> {
    packed_bytes: Range<u64>,
    destination: &'a Buffer,
    offset: u64,
}

impl<'a> Plan<'a> {
    fn new(config: &RenderConfig) -> Self {
        let widest_band = u64::from(config.limits.band_pixels) * Output::Radiance.pixel_bytes();
        Self {
            rounds: Vec::new(),
            max_round_bytes: config.max_buffer_bytes().min(config.allowances.list_bytes).min(widest_band),
        }
    }

    /// Adds these rows of a ticket's picture, in as many jobs as it takes.
    fn add(&mut self, view: u32, readback: &'a Readback, rows: Range<u32>) {
        let row_bytes = u64::from(readback.size.x) * readback.output.pixel_bytes();
        let rows_per_job = (self.max_round_bytes / row_bytes).clamp(1, rows.len() as u64) as u32;
        for first in rows.clone().step_by(rows_per_job as usize) {
            let part = first..rows.end.min(first + rows_per_job);
            let round = match self.rounds.last_mut() {
                Some(round) if round.bytes + row_bytes * part.len() as u64 <= self.max_round_bytes => round,
                _ => self.rounds.push_mut(Round::default()),
            };
            round.add(view, readback, part);
        }
    }
}

impl<'a> Round<'a> {
    fn add(&mut self, view: u32, readback: &'a Readback, rows: Range<u32>) {
        let width = readback.size.x;
        let pixel_count = width * rows.len() as u32;
        let corner = if let Output::Pick(pixel) = readback.output { pixel } else { UVec2::ZERO };
        self.jobs.push(gpu::OutputJob {
            first_workgroup: self.workgroups,
            view,
            mode: match readback.output {
                Output::Color => gpu::OUTPUT_COLOR,
                Output::Radiance => gpu::OUTPUT_RADIANCE,
                Output::Depth => gpu::OUTPUT_DEPTH,
                Output::Normal => gpu::OUTPUT_NORMAL,
                Output::Id => gpu::OUTPUT_ID,
                Output::Flow => gpu::OUTPUT_FLOW,
                Output::Pick(_) => gpu::OUTPUT_PICK,
            },
            width,
            first_row: corner.y + rows.start,
            first_column: corner.x,
            pixel_count,
            first_word: (self.bytes / 4) as u32,
        });
        self.workgroups += pixel_count.div_ceil(gpu::TILE * gpu::TILE);

        let pixel_bytes = readback.output.pixel_bytes();
        let packed_bytes = self.bytes..self.bytes + u64::from(pixel_count) * pixel_bytes;
        let offset = readback.offset + u64::from(width) * u64::from(rows.start) * pixel_bytes;
        self.bytes = packed_bytes.end;
        let continues = |copy: &&mut HostCopy| {
            std::ptr::eq(copy.destination, &*readback.buffer)
                && copy.offset + (copy.packed_bytes.end - copy.packed_bytes.start) == offset
        };
        match self.copies.last_mut().filter(continues) {
            Some(copy) => copy.packed_bytes.end = packed_bytes.end,
            None => self.copies.push(HostCopy { packed_bytes, destination: &readback.buffer, offset }),
        }
    }

    fn declare(&self, pass: &mut Pass, packed: &BufferHandle) -> gpu::OutputRound {
        gpu::OutputRound { jobs: pass.table(&self.jobs), job_count: self.jobs.len() as u32, words: pass.write(packed) }
    }

    fn copy_to_host(&self, graph: &mut Graph, packed: &BufferHandle) -> Result<()> {
        let mut pass = graph.pass("read back");
        pass.read(packed);
        pass.access(READBACK, Access::Write);
        let recorder = pass.transfer()?;
        for copy in &self.copies {
            recorder.copy_buffer(packed, copy.packed_bytes.clone(), copy.destination, copy.offset);
        }
        Ok(())
    }
}
