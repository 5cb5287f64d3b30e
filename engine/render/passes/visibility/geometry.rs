//! Culls and rasterises the scene once. Solid surfaces and cut-outs each take a *sweep* of the scene, and a sweep is cut
//! into *rounds* if it is too much at once; see `rounds.rs`.

use super::{
    compute_raster::{self, RasterTarget},
    cull::{RoundInputs, cull},
    handle::Visibility,
    hardware_raster,
    rounds::plan_rounds,
    work_lists::WorkLists,
};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, ViewBuffers},
        passes::{lights::ShadowMaps, view_batch::ViewBatch},
        scene::Need,
    },
};
use bytemuck::Zeroable;
use std::ops::Range;

pub(in crate::render::passes) use super::compute_raster::FragmentLists;

/// Which surfaces are drawn, and into what.
#[derive(Clone, Copy)]
pub(in crate::render::passes) enum GeometryPass<'a> {
    /// The early stage of occlusion culling. Shadow maps have no occlusion culling, so they are drawn whole here.
    OpaqueEarly(&'a ShadowMaps),
    /// The late stage of occlusion culling.
    OpaqueLate,
    /// Without 64-bit atomics the compute rasteriser writes only depths in the two stages. This then writes the id of the
    /// triangle at each depth.
    OpaqueIds,
    /// Translucent casters, into shadow maps that hold the opaque ones.
    TranslucentShadows(&'a ShadowMaps),
    /// Lines and points, into buffers like the visibility buffers.
    Lines(&'a ViewBuffers),
    /// The translucent surfaces in front of the opaque ones. A retry is drawn only for the pixels that have reserved room.
    Translucent { lists: &'a FragmentLists, phase: u32, is_retry: bool },
}

/// Surfaces that one pair of culling and rasterising passes draws.
struct Sweep {
    coverage: u32,
    stage: u32,
    phase: u32,
}

impl<'a> GeometryPass<'a> {
    fn sweeps(self, graph: &Graph, batch: &ViewBatch, visibility: &Visibility) -> Vec<Sweep> {
        // Solid surfaces and cut-outs have different pipelines, so that the solid ones do not pay for an alpha test. The
        // latter also take what the hardware cannot draw, if it has all other solid surfaces.
        let has_cut_outs =
            batch.scenes.needs(Need::CutOut) || batch.scenes.has_coplanar() && !visibility.split.uses_compute();
        let opaque = |stage, phase| {
            let coverages = [gpu::COVERAGE_SOLID].into_iter().chain(has_cut_outs.then_some(gpu::COVERAGE_CUT_OUT));
            coverages.map(|coverage| Sweep { coverage, stage, phase }).collect()
        };
        let after_opaque = |coverage, phase| Sweep { coverage, stage: gpu::STAGE_ALL, phase };
        match self {
            Self::OpaqueEarly(_) => opaque(gpu::STAGE_EARLY, gpu::PHASE_DEPTH),
            Self::OpaqueLate => opaque(gpu::STAGE_LATE, gpu::PHASE_DEPTH),
            Self::OpaqueIds => opaque(gpu::STAGE_ALL, gpu::PHASE_IDS),
            Self::TranslucentShadows(_) => vec![after_opaque(gpu::COVERAGE_TRANSLUCENT, gpu::PHASE_DEPTH)],
            Self::Lines(_) => {
                let ids = (!graph.config().device.info().capabilities.atomics_64).then_some(gpu::PHASE_IDS);
                [gpu::PHASE_DEPTH]
                    .into_iter()
                    .chain(ids)
                    .map(|phase| after_opaque(gpu::COVERAGE_LINES, phase))
                    .collect()
            }
            Self::Translucent { phase, .. } => vec![after_opaque(gpu::COVERAGE_TRANSLUCENT, phase)],
        }
    }

    fn target(self) -> RasterTarget<'a> {
        match self {
            Self::OpaqueEarly(shadow_maps) => RasterTarget::Opaque(Some(shadow_maps)),
            Self::OpaqueLate | Self::OpaqueIds => RasterTarget::Opaque(None),
            Self::TranslucentShadows(shadow_maps) => RasterTarget::Absorption(shadow_maps),
            Self::Lines(keys) => RasterTarget::Lines(keys),
            Self::Translucent { lists, .. } => RasterTarget::Lists(lists),
        }
    }

    /// The cameras come first among the raster views, and then the shadow maps that have to be drawn.
    fn views(self, batch: &ViewBatch) -> Range<u32> {
        let cameras = batch.views.len() as u32;
        match self {
            Self::OpaqueEarly(shadow_maps) => 0..cameras + shadow_maps.stale_count,
            Self::TranslucentShadows(shadow_maps) => cameras..cameras + shadow_maps.stale_count,
            _ => 0..cameras,
        }
    }
}

pub(in crate::render::passes) fn draw_geometry(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    lists: &WorkLists,
    geometry: GeometryPass,
) -> Result<()> {
    let target = geometry.target();
    let rounds = plan_rounds(graph.config(), batch.scenes, geometry.views(batch), visibility.demand);
    let split = visibility.split;
    let is_opaque = matches!(target, RasterTarget::Opaque(_));
    // The hardware settles a tie between two meshlets of one instance by their order, and merging by their ids. If the
    // two could be in different stages, a complete frame would depend on the frame before.
    let keeps_instances_whole = graph.frame.complete && split.uses_hardware();
    let is_retry = matches!(geometry, GeometryPass::Translucent { is_retry: true, .. });
    let common = gpu::RasterConstants {
        flags: if keeps_instances_whole { 0 } else { gpu::RASTER_DEFERS_MESHLETS }
            | if is_retry { gpu::RASTER_IS_RETRY } else { 0 },
        snap_steps: graph.config().device.subpixel_steps() as f32,
        hardware_area: if is_opaque { split.hardware_area } else { gpu::NO_HARDWARE },
        inline_area: split.inline_area,
        draws_per_view: lists.draws_per_view,
        cache_capacity: lists.capacities.cached_meshlets,
        span_capacity: lists.capacities.spans,
        listed_capacity: lists.capacities.listed,
        huge_capacity: lists.capacities.huge,
        kept_capacity: lists.capacities.kept_triangles,
        ..Zeroable::zeroed()
    };
    let mut clears = matches!(geometry, GeometryPass::OpaqueEarly(_));
    for Sweep { coverage, stage, phase } in geometry.sweeps(graph, batch, visibility) {
        let uses_compute = split.uses_compute() || coverage != gpu::COVERAGE_SOLID;
        let uses_hardware = split.uses_hardware() && is_opaque && phase == gpu::PHASE_DEPTH && lists.has_work();
        for round in rounds.iter().filter(|_| uses_compute || uses_hardware) {
            let constants = gpu::RasterConstants {
                coverage,
                stage,
                phase,
                first_view: round.views.start,
                view_count: round.views.len() as u32,
                first_chunk: round.chunks.start,
                chunk_count: round.chunks.len() as u32,
                ..common
            };
            let inputs = RoundInputs { views: &batch.views, visibility, lists, constants };
            graph.recorder().add_work(round.work);
            cull(graph, inputs, round)?;
            if uses_compute {
                compute_raster::rasterize(graph, inputs, target)?;
            }
            if uses_hardware {
                hardware_raster::write_draw_list(graph, inputs, round)?;
                hardware_raster::cull_triangles(graph, inputs)?;
                hardware_raster::draw(graph, inputs, round, std::mem::take(&mut clears))?;
            }
        }
        // The next sweep may overwrite an id with a lesser one at the same depth, so each is merged by itself.
        if uses_hardware {
            hardware_raster::merge_cameras(graph, batch, visibility)?;
        }
    }
    Ok(())
}
