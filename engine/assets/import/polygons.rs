//! Triangulates the concave polygons of a geometry by ear clipping. A convex one stays the fan that it was read as.

use super::{Geometry, Outcome, limits};
use earcut::Earcut;
use glam::DVec3;

impl Geometry {
    pub(super) fn triangulate(&mut self) -> Outcome<()> {
        let mut corners = Vec::new();
        let mut points = Vec::new();
        let mut ears: Vec<u32> = Vec::new();
        let mut earcut = Earcut::new();
        for range in std::mem::take(&mut self.shapes.polygons) {
            let range = range.start as usize..range.end as usize;
            let fan = &self.shapes.triangles.indices[range.clone()];
            corners.clear();
            corners.extend(fan[..2].iter().chain(fan.iter().skip(2).step_by(3)));
            points.clear();
            points.extend(corners.iter().map(|&vertex| self.position(vertex) - self.position(fan[0])));
            let areas = points[1..].windows(2).map(|edge| edge[0].cross(edge[1]));
            let Some(normal) = areas.clone().sum::<DVec3>().try_normalize() else { continue };
            // The fan covers the polygon exactly if none of its triangles is turned over.
            if areas.clone().all(|area| area.dot(normal) >= 0.0) {
                continue;
            }

            limits::check("corners in a concave polygon", corners.len() as u64, limits::CONCAVE_CORNERS)?;
            let (right, up) = normal.any_orthonormal_pair();
            earcut.earcut(points.iter().map(|point| [point.dot(right), point.dot(up)]), &[], &mut ears);
            let triangles = self.shapes.triangles.indices[range].as_chunks_mut().0;
            // Collinear corners give fewer ears, and the triangles that are left over get no area.
            triangles.fill([corners[0]; 3]);
            for (triangle, ear) in triangles.iter_mut().zip(ears.as_chunks::<3>().0) {
                let [a, b, c] = ear.map(|corner| points[corner as usize]);
                *triangle = ear.map(|corner| corners[corner as usize]);
                if (b - a).cross(c - a).dot(normal) < 0.0 {
                    triangle.swap(1, 2);
                }
            }
        }
        Ok(())
    }
}
