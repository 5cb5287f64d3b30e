//! Lines and points. They are rasterised into buffers of their own, so that each pixel can then be tested once against the
//! plane of the face that it shows: a line that lies in a face is drawn over it.

use super::{
    geometry::{GeometryPass, draw_geometry},
    handle::Visibility,
    work_lists::WorkLists,
};
use crate::{
    Result,
    render::{gpu, graph::Graph, passes::view_batch::ViewBatch, shaders},
};

pub(super) fn draw(graph: &mut Graph, batch: &ViewBatch, visibility: &Visibility, lists: &WorkLists) -> Result<()> {
    if !batch.scenes.has_lines() {
        return Ok(());
    }
    let pixel_counts = batch.rows(|band| band.rasterized.pixel_count());
    let keys = graph.transient_view_buffers::<u64>("lines and points", &batch.views, pixel_counts)?;
    let mut pass = graph.pass_over("clear", &batch.views);
    pass.write(&keys);
    keys.clear(pass.transfer()?);
    draw_geometry(graph, batch, visibility, lists, GeometryPass::Lines(&keys))?;

    let rasterized = batch.views_covering(|band| Some(band.rasterized.clone()));
    let mut pass = graph.pass_over("merge lines", &rasterized);
    let constants = gpu::MergeLinesConstants { visibility: pass.write(visibility), lines: pass.read(&keys) };
    pass.dispatch_pixels(shaders::MERGE_LINES_COMP, &constants)
}
