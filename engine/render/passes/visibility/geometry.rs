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
        passes::{batch::Batch, lights::ShadowMaps},
        scene::Need,
    },
};
use bytemuck::Zeroable;

/// Which surfaces are drawn, and into what.
#[derive(Clone, Copy)]
pub(in crate::render::passes) enum GeometryPass<'a> {
    /// The early stage of occlusion culling. Shadow maps have no occlusion culling, so they are drawn whole here.
    OpaqueEarly { shadow_maps: Option<&'a ShadowMaps> },
    /// The late stage of occlusion culling.
    OpaqueLate,
    /// Without 64-bit atomics the compute rasteriser writes only depths in the two stages. This then writes the id of the triangle at each depth.
    OpaqueIds,
    /// The translucent surfaces that lie behind the first `peel` of them.
    Translucent { peel: u32, peels: &'a ViewBuffers },
}

/// Surfaces that one pair of culling and rasterising passes draws.
struct Sweep {
    coverage: u32,
    stage: u32,
    phase: u32,
}

impl GeometryPass<'_> {
    fn sweeps(self, graph: &Graph, batch: &Batch) -> Vec<Sweep> {
        // Solid surfaces and cut-outs have different pipelines, so that the solid ones do not pay for an alpha test.
        let opaque = |stage, phase| {
            let cut_outs = batch.scene.needs(Need::CutOut).then_some(gpu::COVERAGE_CUT_OUT);
            let coverages = [gpu::COVERAGE_SOLID].into_iter().chain(cut_outs);
            coverages.map(|coverage| Sweep { coverage, stage, phase }).collect()
        };
        match self {
            Self::OpaqueEarly { .. } => opaque(gpu::STAGE_EARLY, gpu::PHASE_DEPTH),
            Self::OpaqueLate => opaque(gpu::STAGE_LATE, gpu::PHASE_DEPTH),
            Self::OpaqueIds => opaque(gpu::STAGE_ALL, gpu::PHASE_IDS),
            Self::Translucent { .. } => {
                let ids = (!graph.config().device.info().capabilities.atomics_64).then_some(gpu::PHASE_IDS);
                let phases = [gpu::PHASE_DEPTH].into_iter().chain(ids);
                phases
                    .map(|phase| Sweep { coverage: gpu::COVERAGE_TRANSLUCENT, stage: gpu::STAGE_ALL, phase })
                    .collect()
            }
        }
    }
}

pub(in crate::render::passes) fn draw_geometry(
    graph: &mut Graph,
    batch: &Batch,
    visibility: &Visibility,
    lists: &WorkLists,
    geometry: GeometryPass,
) -> Result<()> {
    let shadow_maps = if let GeometryPass::OpaqueEarly { shadow_maps } = geometry { shadow_maps } else { None };
    let (target, peel) = match geometry {
        GeometryPass::Translucent { peel, peels } => (RasterTarget::Peels(peels), peel),
        _ => (RasterTarget::Opaque(shadow_maps.map(|maps| &maps.pages)), 0),
    };
    let view_count = batch.views.len() + shadow_maps.map_or(0, |maps| maps.views.len());
    let rounds = plan_rounds(graph.config(), batch.scene, view_count as u32, visibility.demand);
    let split = visibility.split;
    let is_opaque = matches!(target, RasterTarget::Opaque(_));
    // The hardware settles a tie between two meshlets of one instance by their order, and merging by their ids. If the
    // two could be in different stages, a complete frame would depend on the frame before.
    let keeps_instances_whole = graph.frame.complete && split.uses_hardware();
    let common = gpu::RasterConstants {
        defers_meshlets: (!keeps_instances_whole).into(),
        snap_steps: graph.config().device.subpixel_steps() as f32,
        hardware_area: if is_opaque { split.hardware_area } else { gpu::NO_HARDWARE },
        inline_area: split.inline_area,
        draws_per_view: lists.draws_per_view,
        cache_capacity: lists.capacities.cached_meshlets,
        listed_capacity: lists.capacities.listed,
        huge_capacity: lists.capacities.huge,
        peel,
        ..Zeroable::zeroed()
    };
    let mut clears = matches!(geometry, GeometryPass::OpaqueEarly { .. });
    for Sweep { coverage, stage, phase } in geometry.sweeps(graph, batch) {
        let uses_compute = split.uses_compute() || coverage != gpu::COVERAGE_SOLID;
        let uses_hardware = split.uses_hardware() && is_opaque && phase == gpu::PHASE_DEPTH && lists.has_work();
        for round in rounds.iter().filter(|_| uses_compute || uses_hardware) {
            let constants = gpu::RasterConstants {
                coverage,
                stage,
                phase,
                first_view: round.views.start,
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
