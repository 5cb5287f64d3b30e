//! The hardware rasteriser. It draws opaque meshlets straight from their meshes, with a mesh shader where the device has
//! them and with indirect draws elsewhere. They are depth-tested against each view's depth attachment.
//! Cameras also write a triangle id, and shadow maps only depth.
//!
//! A compute pass then merges the attachments into the visibility buffers and shadow maps, which the compute rasteriser
//! writes directly.

use super::{attachments::Layers, cull::RoundInputs, handle::Visibility, rounds::Round};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, RenderConfig, tiles_of},
        passes::{lights::ShadowMaps, view_batch::ViewBatch},
        shaders::*,
    },
    vulkan::{ColorOutput, Draw, Format, Geometry, GraphicsDesc, PipelineDesc, Shader},
};
use glam::UVec3;
use std::mem::offset_of;

fn pipeline(config: &RenderConfig, is_shadow: bool, is_cut_out: bool) -> GraphicsDesc {
    let (geometry, fragment) = if config.device.info().capabilities.mesh_shaders {
        let (mesh, fragment) = match (is_shadow, is_cut_out) {
            (false, false) => (HARDWARE_RASTER_MESH, Some(HARDWARE_RASTER_FRAG_MESH)),
            (false, true) => (HARDWARE_RASTER_MESH_ALPHA_TESTED, Some(HARDWARE_RASTER_FRAG_MESH_ALPHA_TESTED)),
            (true, false) => (HARDWARE_RASTER_MESH_DEPTH_ONLY, None),
            (true, true) => {
                (HARDWARE_RASTER_MESH_ALPHA_TESTED_DEPTH_ONLY, Some(HARDWARE_RASTER_FRAG_MESH_ALPHA_TESTED_DEPTH_ONLY))
            }
        };
        (Geometry::Mesh(mesh), fragment)
    } else {
        let (vertex, fragment) = match (is_shadow, is_cut_out) {
            (false, false) => (HARDWARE_RASTER_VERT, Some(HARDWARE_RASTER_FRAG)),
            (false, true) => (HARDWARE_RASTER_VERT_ALPHA_TESTED, Some(HARDWARE_RASTER_FRAG_ALPHA_TESTED)),
            (true, false) => (HARDWARE_RASTER_VERT_DEPTH_ONLY, None),
            (true, true) => {
                (HARDWARE_RASTER_VERT_ALPHA_TESTED_DEPTH_ONLY, Some(HARDWARE_RASTER_FRAG_ALPHA_TESTED_DEPTH_ONLY))
            }
        };
        (Geometry::Vertex(vertex), fragment)
    };
    let color = (!is_shadow).then_some(ColorOutput { format: Format::R32_UINT, blends: false });
    GraphicsDesc { geometry, fragment, color, has_depth: true }
}

/// The pipelines that draw solid surfaces, or those that draw cut-outs.
pub(super) fn pipelines(config: &RenderConfig, is_cut_out: bool) -> impl Iterator<Item = PipelineDesc> {
    let compute = [
        CULL_INSTANCES_COMP_ORDERED,
        CULL_MESHLETS_COMP.in_mode(gpu::CULLS_FOR_HARDWARE),
        SCAN_RUNS_COMP,
        WRITE_DRAW_LIST_COMP,
        CULL_TRIANGLES_COMP,
        SCAN_TRIANGLES_COMP,
        SCAN_TRIANGLES_COMP_BLOCKS,
        WRITE_TRIANGLES_COMP,
        MERGE_ATTACHMENTS_COMP,
        MERGE_ATTACHMENTS_COMP_SHADOW_MAPS,
        MERGE_ATTACHMENTS_COMP_EXACT_DEPTHS,
    ];
    let graphics = [false, true].map(|is_shadow| PipelineDesc::Graphics(pipeline(config, is_shadow, is_cut_out)));
    compute.map(PipelineDesc::Compute).into_iter().chain(graphics)
}

/// Puts the meshlets that culling gave to the hardware in order; see shaders/visibility/draw_list.glsl.
pub(super) fn write_draw_list(graph: &mut Graph, inputs: RoundInputs, round: &Round) -> Result<()> {
    let view_count = round.views.len() as u32;
    let steps = [
        (SCAN_RUNS_COMP, UVec3::new(view_count, 1, 1)),
        (WRITE_DRAW_LIST_COMP, UVec3::new(round.chunks.len() as u32, view_count, 1)),
    ];
    for (shader, workgroups) in steps {
        let mut pass = graph.pass_over("write draw list", inputs.views);
        pass.read(inputs.visibility);
        pass.write(inputs.lists);
        pass.dispatch(shader, &inputs.constants, workgroups)?;
    }
    Ok(())
}

/// Lists those of the draw list's triangles that may cover a pixel.
pub(super) fn cull_triangles(graph: &mut Graph, inputs: RoundInputs) -> Result<()> {
    inputs.lists.size_dispatches(graph, "cull triangles", inputs.views)?;
    let each_entry = Some(offset_of!(gpu::Counters, entry_dispatch));
    let steps = [
        (CULL_TRIANGLES_COMP, each_entry),
        (SCAN_TRIANGLES_COMP, Some(offset_of!(gpu::Counters, block_dispatch))),
        (SCAN_TRIANGLES_COMP_BLOCKS, None),
        (WRITE_TRIANGLES_COMP, each_entry),
    ];
    // Culling gives the same answers through a viewport of any size that holds the view.
    let viewport_size = inputs.visibility.attachments.iter().map(|layers| layers.viewport_size(graph.config())).max();
    let constants = gpu::RasterConstants { viewport_size: viewport_size.unwrap_or(1) as f32, ..inputs.constants };
    for (shader, arguments) in steps {
        let mut pass = graph.pass_over("cull triangles", inputs.views);
        pass.read(inputs.visibility);
        pass.write(inputs.lists);
        match arguments {
            Some(offset) => pass.dispatch_indirect(shader, &constants, inputs.lists.counters.arguments_at(offset))?,
            None => pass.dispatch(shader, &constants, UVec3::ONE)?,
        }
    }
    Ok(())
}

/// Draws the round's views. The first round of a batch clears the attachments of all its views.
pub(super) fn draw(graph: &mut Graph, inputs: RoundInputs, round: &Round, clears: bool) -> Result<()> {
    let config = graph.config().clone();
    let is_cut_out = inputs.constants.coverage == gpu::COVERAGE_CUT_OUT;
    let draws_per_view = inputs.constants.draws_per_view;
    let mut pass = graph.pass_over("hardware raster", inputs.views);
    pass.read(inputs.visibility);
    pass.read(inputs.lists);
    pass.write(&inputs.visibility.attachments);
    for layers in inputs.visibility.attachments.iter() {
        let [start, end] =
            [round.views.start, round.views.end].map(|view| layers.views.partition_point(|&other| other < view) as u32);
        if start == end && !clears {
            continue;
        }
        let pipeline = pipeline(&config, layers.is_shadow(), is_cut_out);
        let command = match pipeline.geometry {
            Geometry::Mesh(_) => offset_of!(gpu::MeshletDraw, workgroups),
            Geometry::Vertex(_) => offset_of!(gpu::MeshletDraw, vertices),
        };
        let first_draw = (layers.first_draw + start) * draws_per_view;
        let stride = size_of::<gpu::MeshletDraw>();
        let first = inputs.lists.draws.arguments_at(first_draw as usize * stride + command);
        let draws = Draw::Indirect { first, count: (end - start) * draws_per_view, stride: stride as u32 };
        let viewport_size = layers.viewport_size(&config) as f32;
        let constants = gpu::RasterConstants { first_draw, viewport_size, ..inputs.constants };
        let framebuffer = layers.framebuffer(&config);
        pass.draw(pipeline, &constants, &if clears { framebuffer.cleared() } else { framebuffer }, draws)?;
    }
    Ok(())
}

/// Merges the cameras' attachments into their visibility buffers.
pub(super) fn merge_cameras(graph: &mut Graph, batch: &ViewBatch, visibility: &Visibility) -> Result<()> {
    merge(graph, batch, visibility, MERGE_ATTACHMENTS_COMP, None)
}

pub(super) fn merge_shadow_maps(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    maps: &ShadowMaps,
) -> Result<()> {
    merge(graph, batch, visibility, MERGE_ATTACHMENTS_COMP_SHADOW_MAPS, Some(maps))
}

/// Replaces the hardware's interpolated depths in the visibility buffers with exact ones.
pub(super) fn recompute_depths(graph: &mut Graph, batch: &ViewBatch, visibility: &Visibility) -> Result<()> {
    merge(graph, batch, visibility, MERGE_ATTACHMENTS_COMP_EXACT_DEPTHS, None)
}

/// Runs a shader over the shadow maps if they are given, and otherwise over the cameras.
fn merge(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    shader: Shader,
    shadow_maps: Option<&ShadowMaps>,
) -> Result<()> {
    let mut pass = graph.pass_over("merge attachments", &batch.views);
    pass.read(visibility);
    pass.read(&visibility.attachments);
    match shadow_maps {
        Some(maps) => pass.write(maps),
        None => _ = pass.write(&visibility.buffers),
    }
    let describe = |layers: &Layers| {
        let constants = gpu::MergeConstants {
            views: pass.table(&layers.views),
            depths: layers.depths.texture_index(),
            ids: layers.ids.as_ref().map_or(gpu::NONE, |ids| ids.texture_index()),
        };
        (constants, tiles_of(layers.extent).with_z(layers.views.len() as u32))
    };
    let images = visibility.attachments.iter().filter(|layers| layers.is_shadow() == shadow_maps.is_some());
    for (constants, workgroups) in Vec::from_iter(images.map(describe)) {
        pass.dispatch(shader, &constants, workgroups)?;
    }
    Ok(())
}
