//! GPU-driven culling and rasterisation, into visibility buffers and shadow maps.
//!
//! Cameras, shadow cascades and the faces of local lights are all *raster views*, and go through it together, so its cost
//! follows the pixels and triangles and not the number of views.
//!
//! # Two rasterisers
//!
//! Culling gives each opaque meshlet to the compute rasteriser or to the hardware one, by the size of its triangles on the
//! screen, as in Nanite (Karis, Stubbe and Wihlidal 2021, "A Deep Dive into Nanite Virtualized Geometry"). `../split.rs` sets
//! the threshold. What the hardware draws into its attachments is merged into the buffers that the other writes.
//!
//! # Occlusion culling
//!
//! It is two-pass occlusion culling against a hierarchical Z-buffer (HZB), as in Haar and Aaltonen 2015, "GPU-Driven
//! Rendering Pipelines". Only cameras have it, and only in a scene with four triangles or more for each pixel; see `hzb.rs`.
//!
//! 1. The **early stage** tests each instance and meshlet, where it is now, against the HZB that this view built last
//!    time, as the camera stood then. It draws those that are not hidden there.
//! 2. A new HZB is built from the depths that the early stage drew. It is the only one built in the subframe, so it is
//!    also the one that the next subframe's early stage tests against.
//! 3. The **late stage** finds what the early stage left out, by repeating its test: no list or flag is kept for any
//!    object. It tests those against the new HZB, and draws the ones that are not hidden there.
//!
//! The old HZB therefore decides only in which stage something is drawn. Nothing is dropped unless the new one hides it,
//! so no camera cut or change of scene can make anything go missing.

mod attachments;
mod compute_raster;
mod cull;
mod geometry;
mod handle;
mod hardware_raster;
mod hzb;
mod lines;
mod rounds;
mod work_lists;

pub(super) use attachments::DEPTHS;
pub(super) use geometry::{FragmentLists, GeometryPass, draw_geometry};
pub(super) use handle::Visibility;
pub(super) use work_lists::{WorkLists, wanted_fragments};
pub(in crate::render) use work_lists::{apply_feedback, list_lengths};

use super::{lights::ShadowMaps, split::Split, view_batch::ViewBatch};
use crate::{
    Result,
    render::{
        graph::{Graph, RenderConfig},
        scene::Need,
    },
    vulkan::PipelineDesc,
};

/// Draws the opaque surfaces of a batch into its visibility buffers, and the shadow casters into its shadow maps.
pub(super) fn rasterize(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    shadow_maps: &ShadowMaps,
) -> Result<()> {
    // There is room for cached cascades too, so that the lists keep their sizes when one scrolls.
    let view_count = (batch.views.len() + shadow_maps.slots.len()) as u32;
    let lists = WorkLists::new(graph, batch.scenes, visibility, view_count, true)?;
    let uses_hardware = visibility.split.uses_hardware() && lists.has_work();
    let mut pass = graph.pass_over("clear", &batch.views);
    pass.write(&visibility.buffers);
    visibility.buffers.clear(pass.transfer()?);
    shadow_maps.clear_stale(graph)?;

    draw_geometry(graph, batch, visibility, &lists, GeometryPass::OpaqueEarly(shadow_maps))?;
    if shadow_maps.stale_count > 0 && uses_hardware {
        hardware_raster::merge_shadow_maps(graph, batch, visibility, shadow_maps)?;
    }
    if shadow_maps.stale_count > 0 && batch.scenes.needs(Need::Translucent) {
        draw_geometry(graph, batch, visibility, &lists, GeometryPass::TranslucentShadows(shadow_maps))?;
    }
    shadow_maps.mark_drawn(graph);
    hzb::build(graph, batch, visibility, &visibility.hzbs)?;
    if visibility.hzbs.has_previous() {
        draw_geometry(graph, batch, visibility, &lists, GeometryPass::OpaqueLate)?;
    }
    if !graph.config().device.info().capabilities.atomics_64 {
        draw_geometry(graph, batch, visibility, &lists, GeometryPass::OpaqueIds)?;
    }
    if uses_hardware {
        hardware_raster::recompute_depths(graph, batch, visibility)?;
    }
    lines::draw(graph, batch, visibility, &lists)?;
    lists.send_feedback(graph)
}

/// The pipelines that draw solid surfaces, or those that draw cut-outs and translucent ones.
pub(super) fn pipelines(config: &RenderConfig, split: Split, is_alpha_tested: bool) -> Vec<PipelineDesc> {
    let mut pipelines = Vec::new();
    if split.uses_compute() || is_alpha_tested {
        pipelines.extend(compute_raster::pipelines(config, is_alpha_tested));
    }
    if split.uses_hardware() {
        pipelines.extend(hardware_raster::pipelines(config, is_alpha_tested));
        pipelines.extend(is_alpha_tested.then(|| PipelineDesc::Graphics(compute_raster::translucent_pipeline())));
    }
    pipelines
}
