//! The solid of revolution that a scene sweeps as it turns about the vertical through the centre of its bounds.

use crate::{entities, floor::catches_shadows};
use farview::{
    Bounds, MeshRenderer, MorphWeights, Skin, World,
    glam::{DQuat, DVec3, Vec3},
};

const SLICES: usize = 64;
/// Visiting more would hold up the first frame noticeably.
const MAX_VERTICES: usize = 1 << 25;

pub fn bounds_of_turn(bounds: Bounds) -> Bounds {
    let radius = radius_of(bounds.size() / 2.0);
    let half = DVec3::new(radius, bounds.size().y / 2.0, radius);
    Bounds { min: bounds.center() - half, max: bounds.center() + half }
}

/// Points whose convex hull is that solid, measured from the centre of `bounds`. They follow the meshes' vertices if
/// those are known, since the corners of a box would leave a round product small in the picture.
pub fn hull(world: &World, bounds: Bounds, is_animated: bool) -> Vec<DVec3> {
    let measured = if is_animated { None } else { slice_radii(world, bounds) };
    let radii = measured.unwrap_or_else(|| vec![radius_of(bounds.size() / 2.0)]);
    let height_of = |slice: usize| bounds.size().y * (slice as f64 / radii.len() as f64 - 0.5);
    let rims_of = |(slice, &radius): (usize, &f64)| [slice, slice + 1].map(|at| DVec3::new(radius, height_of(at), 0.0));
    let circle = |point| (0..360).map(move |degrees| DQuat::from_rotation_y(f64::from(degrees).to_radians()) * point);
    radii.iter().enumerate().flat_map(rims_of).flat_map(circle).collect()
}

/// How far from the axis each horizontal slice reaches, from the bottom up. `None` if a mesh is deformed, which happens
/// on the GPU, or if there are too many vertices.
fn slice_radii(world: &World, bounds: Bounds) -> Option<Vec<f64>> {
    let mut hidden = entities::hidden(world);
    let mut frames = entities::frames(world);
    let mut radii = vec![0.0_f64; SLICES];
    let mut budget = MAX_VERTICES;
    for entity in entities::all_with::<MeshRenderer>(world).into_iter().filter(|&entity| !hidden.of(entity)) {
        if world.get::<Skin>(entity).is_some() || world.get::<MorphWeights>(entity).is_some() {
            return None;
        }
        let Some(renderer) = world.get::<MeshRenderer>(entity).filter(|it| !catches_shadows(it)) else { continue };
        let mesh = renderer.geometry.mesh().get();
        budget = budget.checked_sub(mesh.positions().len())?;
        let frame = frames.of(entity);
        for &position in mesh.positions() {
            let point = frame.transform_point3(Vec3::from(position).as_dvec3()) - bounds.center();
            let slice = (((point.y / bounds.size().y + 0.5) * SLICES as f64) as usize).min(SLICES - 1);
            radii[slice] = radii[slice].max(radius_of(point));
        }
    }
    // A vertex that no triangle uses may lie anywhere.
    let most = radius_of(bounds.size() / 2.0);
    Some(radii.into_iter().map(|radius| radius.min(most)).collect())
}

fn radius_of(point: DVec3) -> f64 {
    point.with_y(0.0).length()
}
