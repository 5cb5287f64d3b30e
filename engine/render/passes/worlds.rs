//! What the frame adds for the views of a batch of worlds: it aims them, and writes their outputs. Each pass here does
//! nothing for other views. `render/worlds/` poses the worlds beforehand.

use super::{exposure::Exposures, lights::Lights, view_batch::ViewBatch, visibility::Visibility};
use crate::{
    Result,
    render::{
        frame_view::{FrameView, WorldView},
        gpu,
        graph::{Graph, Pass, RESIDENT, Region, Resource, ViewImages, Views, folded},
        shaders,
    },
    vulkan::Access,
};
use bytemuck::Zeroable;
use glam::UVec3;

/// The tables of a batch, with the poses of the group that is being drawn. Shaders find them through [`gpu::Worlds`].
pub(in crate::render) struct PosedWorlds;

/// The outputs of that group.
pub(in crate::render) struct GroupOutputs;

impl Resource for PosedWorlds {
    type Binding = ();

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) {
        pass.access(RESIDENT, access);
    }
}

impl Resource for GroupOutputs {
    type Binding = ();

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) {
        pass.access("outputs of a group of worlds", access);
    }
}

/// A dispatch of one of the shaders in shaders/worlds that have a thread for each item.
pub(in crate::render) fn threads(count: u32) -> UVec3 {
    folded(count.div_ceil(64))
}

pub(super) fn place_views(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    lights: &Lights,
) -> Result<()> {
    let Some(world) = first_world(&batch.views) else { return Ok(()) };
    let mut pass = graph.pass_over("place views", &batch.views);
    pass.read(lights);
    pass.rewrite_tables();
    let constants = gpu::PlaceViewsConstants {
        worlds: world.worlds,
        views: pass.per_view(row_of),
        visibility: pass.read(visibility),
    };
    pass.dispatch(shaders::PLACE_VIEWS_COMP, &constants, threads(batch.views.len() as u32))
}

/// Depths, normals, ids, classes, flow and ranges, from the first subframe.
pub(super) fn write_geometry(graph: &mut Graph, batch: &ViewBatch, visibility: &Visibility) -> Result<()> {
    let Some(world) = first_world(&batch.views).filter(|world| world.has_geometry) else { return Ok(()) };
    let views = batch.views_covering(|band| {
        let row = band.view.world.filter(|_| band.subframe.index == 0)?.row;
        Some(if has_rays(&row) { Region::whole(row.output_size) } else { band.shaded.clone() })
    });
    let needs_surfaces = world.has_surfaces || views.iter().any(|view| has_rays(&row_of(view)));
    let mut pass = graph.pass_over("write geometry", &views);
    pass.write(&GroupOutputs);
    let constants = gpu::WriteGeometryConstants {
        worlds: world.worlds,
        views: pass.per_view(row_of),
        visibility: pass.read(visibility),
        writes_only_ids: world.writes_only_ids.into(),
    };
    let shader = if needs_surfaces { shaders::WRITE_GEOMETRY_COMP_TEXTURED } else { shaders::WRITE_GEOMETRY_COMP };
    pass.dispatch_pixel_runs(shader, &constants)
}

/// Radiance, and the colours of the cameras that have a lens.
pub(super) fn write_colors(
    graph: &mut Graph,
    views: &Views,
    radiance: &ViewImages,
    exposure: &Exposures,
) -> Result<()> {
    let Some(world) = first_world(views) else { return Ok(()) };
    let views = views
        .sized(|view| Some(row_of(view)).filter(|row| world.has_radiance || has_rays(row)).map(|row| row.output_size));
    let mut pass = graph.pass_over("write colours", &views);
    pass.read(&PosedWorlds);
    pass.write(&GroupOutputs);
    let constants = gpu::WriteColorsConstants {
        worlds: world.worlds,
        views: pass.per_view(row_of),
        radiance: pass.read(radiance),
        exposure: pass.read(exposure),
    };
    pass.dispatch_pixels(shaders::WRITE_COLORS_COMP, &constants)
}

/// The views that are drawn together are all in one batch of worlds, or none is.
fn first_world<'a>(views: &Views<'a>) -> Option<&'a WorldView> {
    views.iter().next()?.world
}

fn row_of(view: &FrameView) -> gpu::WorldView {
    view.world.map_or_else(Zeroable::zeroed, |world| world.row)
}

fn has_rays(row: &gpu::WorldView) -> bool {
    row.rays.first != gpu::NONE
}
