//! Culls instances, and then their meshlets, for many raster views at once. What is left is the list of meshlet groups.
//!
//! The tests are against the frustum, the level of detail, the meshlet's normal cone, the pixel centres and the HZB; see
//! shaders/visibility/culling.glsl.

use super::{handle::Visibility, rounds::Round, work_lists::WorkLists};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, Views},
        shaders,
    },
};
use glam::UVec3;
use std::mem::offset_of;

/// What all the passes of one round work on.
#[derive(Clone, Copy)]
pub(super) struct RoundInputs<'a> {
    pub views: &'a Views<'a>,
    pub visibility: &'a Visibility<'a>,
    pub lists: &'a WorkLists,
    pub constants: gpu::RasterConstants,
}

pub(super) fn cull(graph: &mut Graph, inputs: RoundInputs, round: &Round) -> Result<()> {
    let RoundInputs { views, visibility, lists, constants } = inputs;
    // The fields from `fragments` on last for the whole batch.
    let mut pass = graph.pass("cull instances");
    pass.write(&lists.counters);
    pass.transfer()?.zero(&lists.counters, offset_of!(gpu::Counters, fragments) as u64);

    let mut pass = graph.pass_over("cull instances", views);
    pass.read(visibility);
    pass.read(&visibility.hzbs);
    pass.write(lists);
    let workgroups = UVec3::new(round.chunks.len() as u32, round.views.len() as u32, 1);
    let is_ordered = constants.hardware_area < gpu::NO_HARDWARE;
    let shader = if is_ordered { shaders::CULL_INSTANCES_COMP_ORDERED } else { shaders::CULL_INSTANCES_COMP };
    pass.dispatch(shader, &constants, workgroups)?;
    lists.size_dispatches(graph, "cull instances", views)?;

    let mut pass = graph.pass_over("cull meshlets", views);
    pass.read(visibility);
    pass.read(&visibility.hzbs);
    pass.write(lists);
    let arguments = lists.counters.arguments_at(offset_of!(gpu::Counters, cull_meshlets_dispatch));
    let mode = if is_ordered { gpu::CULLS_FOR_HARDWARE } else { 0 };
    pass.dispatch_indirect(shaders::CULL_MESHLETS_COMP.in_mode(mode), &constants, arguments)
}
