//! Clustered light culling (Olsson, Billeter and Assarsson 2012, "Clustered Deferred and Forward Shading"): lists the
//! point and spot lights that reach each screen tile, each with the range of the tile's depth slices that it touches.

use super::{view_batch::ViewBatch, visibility::Visibility};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, ViewBuffers},
        scene::Need,
        shaders,
    },
};
use glam::UVec3;

pub(super) fn build(graph: &mut Graph, batch: &ViewBatch, visibility: &Visibility) -> Result<ViewBuffers> {
    if batch.scenes.local_light_count() == 0 {
        return Ok(ViewBuffers::default());
    }
    let tile_counts = batch.rows(|band| band.shaded.tile_count(gpu::CLUSTER_TILE));
    let words = tile_counts.iter().map(|&tiles| u64::from(tiles * gpu::CLUSTER_WORDS));
    let clusters = graph.transient_view_buffers::<u32>("light clusters", &batch.views, words)?;

    let mut pass = graph.pass_over("cluster lights", &batch.views);
    let constants = gpu::ClusterConstants {
        visibility: pass.read(visibility),
        clusters: pass.write(&clusters),
        has_translucency: batch.scenes.needs(Need::Translucent).into(),
    };
    let max_tiles = tile_counts.into_iter().max().unwrap_or(0);
    pass.dispatch(shaders::CLUSTER_LIGHTS_COMP, &constants, UVec3::new(max_tiles, batch.views.len() as u32, 1))?;
    Ok(clusters)
}
