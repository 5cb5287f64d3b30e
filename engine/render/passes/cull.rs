//! Culls instances, then meshlets, for many views at once.

use super::{Buffers, Twins, spirv};
use crate::{
    Result,
    render::{
        gpu,
        scene::{CHUNKS_PER_PAGE, GpuScene},
    },
    vulkan::{Device, Pipeline, PipelineLayout, Recorder},
};
use glam::UVec3;
use std::{mem::offset_of, ops::Range};

/// The list of groups takes at most 256 MiB, unless one page of chunks alone needs more.
const MOST_GROUPS: u32 = 1 << 23;
/// Their chunks fit one dimension of a dispatch.
const MOST_PAGES: u32 = u16::MAX as u32 / CHUNKS_PER_PAGE as u32;

/// Some chunks in some views, whose groups fit the list even if none is culled.
pub(super) struct Round {
    chunks: Range<u32>,
    views: Range<u32>,
}

pub(super) struct Rounds {
    pub rounds: Vec<Round>,
    /// The groups that the list must hold.
    pub capacity: u64,
}

pub(super) struct Cull {
    instances: Twins,
    meshlets: Twins,
    plan_dispatches: Pipeline,
    most_groups: u64,
}

impl Cull {
    pub fn new(device: &Device, layout: &PipelineLayout, most_groups: u32) -> Result<Self> {
        let fitting = device.info().capabilities.max_buffer_bytes / size_of::<gpu::Group>() as u64;
        Ok(Self {
            instances: Twins::new(
                device,
                layout,
                "cull instances",
                spirv::CULL_INSTANCES_COMP,
                Some(spirv::CULL_INSTANCES_COMP_UNIFORM),
            )?,
            meshlets: Twins::new(
                device,
                layout,
                "cull meshlets",
                spirv::CULL_MESHLETS_COMP,
                Some(spirv::CULL_MESHLETS_COMP_UNIFORM),
            )?,
            plan_dispatches: layout.compute("plan dispatches", spirv::PLAN_DISPATCHES_COMP)?,
            most_groups: fitting.min(most_groups.min(MOST_GROUPS).into()),
        })
    }

    pub fn plan(&self, scene: &GpuScene, view_count: u32) -> Rounds {
        let mut spans: Vec<(Range<u32>, u64)> = Vec::new();
        for (page, groups) in (0..).zip(scene.groups_by_page()).filter(|&(_, groups)| groups > 0) {
            match spans.last_mut() {
                Some((pages, sum)) if *sum + groups <= self.most_groups && page - pages.start < MOST_PAGES => {
                    (pages.end, *sum) = (page + 1, *sum + groups);
                }
                _ => spans.push((page..page + 1, groups)),
            }
        }
        let (mut rounds, mut capacity) = (Vec::new(), 0);
        for (pages, groups) in spans {
            let chunks =
                pages.start * CHUNKS_PER_PAGE as u32..scene.chunk_count().min(pages.end * CHUNKS_PER_PAGE as u32);
            let at_once = (self.most_groups / groups).clamp(1, view_count.into()) as u32;
            capacity = capacity.max(groups * u64::from(at_once));
            let views = (0..view_count).step_by(at_once as usize).map(|first| first..view_count.min(first + at_once));
            rounds.extend(views.map(|views| Round { chunks: chunks.clone(), views }));
        }
        Rounds { rounds, capacity }
    }

    pub fn run(&self, recorder: &mut Recorder, buffers: &Buffers, round: &Round, constants: gpu::RasterConstants) {
        let constants =
            gpu::RasterConstants { first_view: round.views.start, first_chunk: round.chunks.start, ..constants };
        let counters = buffers.counters.buffer();
        recorder.pass("cull instances");
        recorder.zero(counters, offset_of!(gpu::Counters, layers_wanted) as u64);
        recorder.barrier();
        recorder.dispatch(
            self.instances.fitting(buffers),
            &constants,
            UVec3::new(round.chunks.len() as u32, round.views.len() as u32, 1),
        );
        self.plan_dispatches(recorder, constants);

        recorder.pass("cull meshlets");
        recorder.dispatch_indirect(
            self.meshlets.fitting(buffers),
            &constants,
            counters,
            offset_of!(gpu::Counters, cull_meshlets_dispatch),
        );
    }

    /// Sizes the indirect commands from the lists that the pass so far has filled.
    pub fn plan_dispatches(&self, recorder: &mut Recorder, constants: gpu::RasterConstants) {
        recorder.barrier();
        recorder.dispatch(&self.plan_dispatches, &constants, UVec3::ONE);
    }
}
