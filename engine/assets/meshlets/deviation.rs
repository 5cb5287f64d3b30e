//! Measures the error of a simplification, in position and in UVs, as a one-sided Hausdorff distance sampled at the
//! vertices.

use crate::assets::Mesh;
use glam::{Vec2, Vec3, Vec4};

#[derive(Clone, Copy)]
struct Point {
    position: Vec3,
    /// Both UV sets, scaled to the mesh's units of length.
    uvs: Vec4,
}

struct Face {
    center: Vec3,
    radius: f32,
    corners: [Point; 3],
}

/// The greatest distance from a vertex of the triangles `before` to the surface `after`. A shift of UVs counts as
/// distance too.
pub(super) fn deviation(mesh: &Mesh, before: &[u32], after: &[u32]) -> f32 {
    let sets = [mesh.uvs(), mesh.second_uvs()].map(|uvs| uvs.map(|uvs| (uvs, length_per_uv(mesh, uvs, before))));
    let point = |vertex: u32| {
        let [first, second] =
            sets.map(|set| set.map_or(Vec2::ZERO, |(uvs, scale)| Vec2::from(uvs[vertex as usize]) * scale));
        Point { position: mesh.positions()[vertex as usize].into(), uvs: (first, second).into() }
    };
    let faces: Vec<Face> = after.as_chunks().0.iter().map(|triangle| Face::new(triangle.map(point))).collect();
    let mut seen: std::collections::HashSet<u32> = after.iter().copied().collect();

    let mut worst = 0.0_f32;
    let mut last = 0;
    for lost in before.iter().filter(|&&vertex| seen.insert(vertex)).map(|&vertex| point(vertex)) {
        let is_within = |face: &Face, distance: f32| {
            face.center.distance_squared(lost.position) <= (face.radius + distance).powi(2)
        };
        // Most vertices are within the worst distance so far, and lie near the face that the previous vertex matched.
        // So the search starts at that face and stops at the first match.
        let mut outwards = (last..faces.len()).chain(0..last);
        if let Some(near) =
            outwards.find(|&index| is_within(&faces[index], worst) && faces[index].distance(lost) <= worst)
        {
            last = near.saturating_sub(16);
            continue;
        }
        worst = faces
            .iter()
            .fold(f32::MAX, |least, face| if is_within(face, least) { least.min(face.distance(lost)) } else { least });
    }
    worst
}

/// The mean length that one unit of UV covers. It is measured along edges, so it also works for UVs that cover no area.
fn length_per_uv(mesh: &Mesh, uvs: &[[f32; 2]], indices: &[u32]) -> f32 {
    let edge = |pair: &[u32]| {
        let [a, b] = [pair[0], pair[1]].map(|vertex| vertex as usize);
        Vec2::new(
            Vec3::from(mesh.positions()[a]).distance(mesh.positions()[b].into()),
            Vec2::from(uvs[a]).distance(uvs[b].into()),
        )
    };
    let sums: Vec2 = indices.chunks(3).flat_map(|triangle| triangle.windows(2)).map(edge).sum();
    if sums.y > 0.0 { sums.x / sums.y } else { 0.0 }
}

impl Face {
    fn new(corners: [Point; 3]) -> Self {
        let center = corners.iter().map(|corner| corner.position).sum::<Vec3>() / 3.0;
        let radius = corners.iter().map(|corner| corner.position.distance(center)).fold(0.0, f32::max);
        Self { center, radius, corners }
    }

    /// The distance from `point` to the nearest point of the face, in position or in UVs, whichever is greater.
    fn distance(&self, point: Point) -> f32 {
        let [a, b, c] = self.corners;
        let off = |weights: Vec3| {
            let position = a.position * weights.x + b.position * weights.y + c.position * weights.z;
            let uvs = a.uvs * weights.x + b.uvs * weights.y + c.uvs * weights.z;
            position.distance(point.position).max(uvs.distance(point.uvs))
        };
        let u = b.position - a.position;
        let v = c.position - a.position;
        let to_point = point.position - a.position;
        let normal = u.cross(v);
        let inside = Vec2::new(to_point.cross(v).dot(normal), u.cross(to_point).dot(normal)) / normal.length_squared();
        if inside.cmpge(Vec2::ZERO).all() && inside.element_sum() <= 1.0 {
            return off(Vec3::new(1.0 - inside.element_sum(), inside.x, inside.y));
        }
        let on_edge = |from: usize| {
            let to = (from + 1) % 3;
            let start = self.corners[from].position;
            let along = self.corners[to].position - start;
            let share =
                ((point.position - start).dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            off(Vec3::AXES[from].lerp(Vec3::AXES[to], share))
        };
        (0..3).map(on_edge).fold(f32::MAX, f32::min)
    }
}
