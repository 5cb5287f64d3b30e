//! A mesh's surface as the search for overlaps needs it: points spread evenly over it, and a BVH for short rays.

use super::bvh::{Bvh, touch};
use crate::assets::{Bounds, Mesh};
use glam::{DVec2, DVec3};
use std::{ops::ControlFlow, sync::OnceLock};

pub(super) const SAMPLES: usize = 128;
/// A ray gives up after this many triangles, so that a heap of them in one place cannot take quadratic time.
const MAX_TESTED_TRIANGLES: u32 = 4096;

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub point: DVec3,
    pub normal: DVec3,
    pub triangle: u32,
}

/// Where a ray meets a triangle.
pub(super) struct Hit {
    /// In lengths of the ray's direction, and negative behind its origin.
    pub distance: f64,
    /// Not of unit length.
    pub normal: DVec3,
    pub triangle: u32,
}

pub(super) struct Surface {
    /// Empty if it has no area.
    pub samples: Vec<Sample>,
    pub area: f64,
    bvh: OnceLock<Bvh>,
}

pub(super) fn corners(mesh: &Mesh, triangle: u32) -> [DVec3; 3] {
    let vertices: [u32; 3] = mesh.indices().as_chunks().0[triangle as usize];
    vertices.map(|vertex| glam::Vec3::from(mesh.positions()[vertex as usize]).as_dvec3())
}

/// Along its normal, and twice as long as its area.
pub(super) fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

impl Surface {
    /// The mesh must be of triangles.
    pub fn new(mesh: &Mesh) -> Self {
        let areas =
            || (0..mesh.triangle_count() as u32).map(|triangle| area_vector(corners(mesh, triangle)).length() / 2.0);
        let area: f64 = areas().sum();
        let mut samples = Vec::with_capacity(SAMPLES);
        let mut covered = 0.0;
        for (triangle, own_area) in (0..).zip(areas()) {
            covered += own_area;
            while samples.len() < SAMPLES && (samples.len() as f64 + 0.5) / SAMPLES as f64 * area < covered {
                // The R2 sequence, folded into the triangle.
                let spot = (DVec2::new(0.754_877_666, 0.569_840_291) * samples.len() as f64 + 0.3).fract();
                let spot = if spot.element_sum() > 1.0 { 1.0 - spot } else { spot };
                let [a, b, c] = corners(mesh, triangle);
                let point = a + (b - a) * spot.x + (c - a) * spot.y;
                samples.push(Sample { point, normal: area_vector([a, b, c]).normalize_or_zero(), triangle });
            }
        }
        Self { samples, area, bvh: OnceLock::new() }
    }

    /// Visits the triangles that a line meets within `reach` lengths of `direction` either way from `origin`.
    pub fn cast(&self, mesh: &Mesh, origin: DVec3, direction: DVec3, reach: f64, mut visit: impl FnMut(Hit)) {
        let extent = Bounds::around(origin, direction.abs() * reach);
        if !touch(&extent, &mesh.bounds()) {
            return;
        }
        let enters = |node: &Bounds| {
            let offset = node.center() - origin;
            // The separating axes across the line.
            let half = node.size() * 0.500_001;
            let along = direction.abs();
            let across = DVec3::new(
                half.y * along.z + half.z * along.y,
                half.z * along.x + half.x * along.z,
                half.x * along.y + half.y * along.x,
            );
            touch(node, &extent) && offset.cross(direction).abs().cmple(across + 1e-9 * across.max_element()).all()
        };
        let mut tested = 0;
        let _ = self.bvh(mesh).visit(enters, |triangle| {
            let hit = intersect(mesh, triangle, origin, direction);
            hit.filter(|hit| hit.distance.abs() <= reach).into_iter().for_each(&mut visit);
            tested += 1;
            if tested < MAX_TESTED_TRIANGLES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
    }

    /// It is built outside the lock, because a thread that waits for rayon may take up another job that wants it.
    pub fn bvh(&self, mesh: &Mesh) -> &Bvh {
        if self.bvh.get().is_none() {
            let bounds_of = |triangle| corners(mesh, triangle).into_iter().fold(Bounds::EMPTY, Bounds::including);
            let _ = self.bvh.set(Bvh::new(0..mesh.triangle_count() as u32, bounds_of));
        }
        self.bvh.get().expect("it was just built")
    }
}

/// Möller and Trumbore 1997, "Fast, Minimum Storage Ray-Triangle Intersection".
fn intersect(mesh: &Mesh, triangle: u32, origin: DVec3, direction: DVec3) -> Option<Hit> {
    let [a, b, c] = corners(mesh, triangle);
    let normal = area_vector([a, b, c]);
    let scale = -direction.dot(normal).recip();
    let across = (origin - a).cross(direction);
    let u = (c - a).dot(across) * scale;
    let v = -(b - a).dot(across) * scale;
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then(|| Hit { distance: (origin - a).dot(normal) * scale, normal, triangle })
}
