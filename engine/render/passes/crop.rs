//! Limits the subframes of an accumulated picture to the part of the view that its scene can cover.
//!
//! A model in front of a plain background often covers a small part of its picture. In the rest, every subframe would write
//! zeros and add them up, which takes a software driver a sixth of its time. So the results are cleared once instead.

use crate::{
    Result,
    assets::Bounds,
    render::{
        frame_view::FrameView,
        graph::{Graph, RenderConfig, ViewImages, Views},
        scene::{GpuScene, SceneSet},
    },
    settings::Background,
};
use glam::{BVec3, DVec2, DVec3, UVec2, Vec3, Vec4};

/// A sample lies up to half a pixel from its pixel's centre, and the filter of ambient occlusion reaches up to three pixels further.
const MARGIN: f64 = 4.0;
/// A model's box often covers twice as many pixels as its vertices do. Looking at those pays if they are few beside the pixels.
const PIXELS_PER_VERTEX: usize = 32;

/// The first pixel and the end of a rectangle, which may reach beyond the view. It is `None` if every pixel is needed.
pub(in crate::render) fn find(config: &RenderConfig, scenes: &SceneSet, view: &FrameView) -> Option<[UVec2; 2]> {
    let scene = scenes.of(view);
    if !config.profile.crops_subframes || view.stack.subframes.samples() == 1 || may_draw_outside_bounds(&scene, view) {
        return None;
    }
    let mut min = DVec2::INFINITY;
    let mut max = DVec2::NEG_INFINITY;
    let max_vertices = view.size().as_usizevec2().element_product() / PIXELS_PER_VERTEX;
    for point in vertices(&scene, max_vertices).unwrap_or_else(|| corners(scene.bounds())) {
        let pixel = view.projection.project(point).filter(|pixel| pixel.is_finite())?.truncate();
        min = min.min(pixel);
        max = max.max(pixel);
    }
    let start = (min - MARGIN).as_uvec2();
    let end = (max + MARGIN + 1.0).as_uvec2();
    (start != UVec2::ZERO || end.cmplt(view.size()).any()).then_some([start, end])
}

/// Clears the images that subframes would write outside the rectangle, in the views that have one.
pub(super) fn clear(graph: &mut Graph, views: &Views, images: [&ViewImages; 2]) -> Result<()> {
    let cropped = Vec::from_iter(views.iter().filter(|view| view.crop.is_some()));
    if cropped.is_empty() {
        return Ok(());
    }
    let mut pass = graph.pass_over("clear", views);
    for images in images {
        pass.write(images);
    }
    let recorder = pass.transfer()?;
    for view in cropped {
        images.iter().filter_map(|images| images.get(view)).for_each(|image| recorder.clear(image, Vec4::ZERO));
    }
    Ok(())
}

/// All of a scene's vertices in the world, unless there are more than `max_count` or the GPU may have others.
fn vertices(scene: &GpuScene, max_count: usize) -> Option<Vec<DVec3>> {
    let snapshot = scene.snapshot();
    let assets = &snapshot.0.assets;
    if scene.triangle_count() > 4 * max_count as u64 || scene.pending_assets() > 0 || assets.poses.end() > 0 {
        return None;
    }
    let mut vertices = Vec::new();
    for object in snapshot.objects().filter(|object| !object.is_degenerate()) {
        let positions = assets.mesh(object.mesh).positions();
        if vertices.len() + positions.len() > max_count {
            return None;
        }
        let transform = object.transform();
        vertices.extend(positions.iter().map(|&position| transform.transform_point3(Vec3::from(position).into())));
    }
    Some(vertices).filter(|vertices| !vertices.is_empty())
}

fn corners(bounds: Bounds) -> Vec<DVec3> {
    let is_greater = |corner: u32| BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
    (0..8).map(|corner| DVec3::select(is_greater(corner), bounds.max, bounds.min)).collect()
}

fn may_draw_outside_bounds(scene: &GpuScene, view: &FrameView) -> bool {
    let contents = &scene.snapshot().0;
    let has_air = !contents.surroundings.atmospheres.is_empty() || !contents.surroundings.fogs.is_empty();
    // Lines and points are widened on the screen, and only the GPU knows where a user's code moves things.
    let exceeds_bounds = scene.has_lines() || contents.assets.movers.iter().next().is_some();
    view.settings().background == Background::Sky
        || has_air
        || exceeds_bounds
        || view.rays.is_some()
        || !view.passes.is_empty()
}
