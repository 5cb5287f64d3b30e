//! The mesh that closes a solid where a plane cuts it.

use crate::assets::Mesh;
use earcut::Earcut;
use glam::{DVec2, DVec3, DVec4, Vec3};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// An edge that the plane crosses: its vertex that is kept, and its vertex that is removed.
type Crossing = [u32; 2];

pub struct Solid<'a> {
    pub mesh: &'a Mesh,
    pub positions: &'a [[f32; 3]],
    /// Those of its watertight parts.
    pub triangles: &'a [[u32; 3]],
    /// Whether it may be wound either way.
    pub is_double_sided: bool,
}

/// A closed outline in the plane. It runs anticlockwise around material, and clockwise around a hole.
struct Ring {
    points: Vec<DVec2>,
    area: f64,
    min: DVec2,
    max: DVec2,
    /// A vertex of the solid beside it.
    vertex: u32,
}

/// The planes are in the mesh's frame. The cap lies in the first, and is trimmed by the others.
pub fn cap_of(solid: &Solid, plane: DVec4, others: &[DVec4]) -> Option<Mesh> {
    let normal = plane.truncate().try_normalize()?;
    let origin = normal * -plane.w / plane.truncate().length();
    let right = normal.any_orthonormal_vector();
    let up = normal.cross(right);
    let position = |vertex: u32| Vec3::from(solid.positions[vertex as usize]).as_dvec3();
    let height = |vertex| plane.dot(position(vertex).extend(1.0));
    let flatten = |[kept, removed]: Crossing| {
        let point = position(kept).lerp(position(removed), height(kept) / (height(kept) - height(removed)));
        DVec2::new(point.dot(right), point.dot(up))
    };
    let outlines = trace_outlines(solid.triangles, |vertex| height(vertex) > 0.0);
    let rings = outlines.iter().map(|edges| Ring::new(edges.iter().copied().map(flatten).collect(), edges[0][0]));
    let mut rings = Vec::from_iter(rings.filter(|ring| ring.area.is_normal()));
    if solid.is_double_sided && rings.iter().map(|ring| ring.area).sum::<f64>() < 0.0 {
        rings.iter_mut().for_each(|ring| ring.area = -ring.area);
    }

    let mut positions = Vec::new();
    let mut sources = Vec::new();
    for (corners, vertex) in triangulate(rings) {
        let polygon = corners.map(|corner| origin + right * corner.x + up * corner.y).into();
        let polygon = others.iter().fold(polygon, |polygon, &other| trim(polygon, other));
        for edge in polygon.windows(2).skip(1) {
            positions.extend([polygon[0], edge[0], edge[1]].map(|corner| corner.as_vec3().to_array()));
            sources.extend([vertex as usize; 3]);
        }
    }
    assemble(solid.mesh, positions, &sources, normal).ok().filter(|mesh| mesh.triangle_count() > 0)
}

/// Each piece of the cap takes the UV and the colour of one of the solid's vertices.
fn assemble(solid: &Mesh, positions: Vec<[f32; 3]>, sources: &[usize], normal: DVec3) -> crate::Result<Mesh> {
    let mut mesh = Mesh::from_positions(positions, (0..sources.len() as u32).collect())?;
    mesh = mesh.with_normals(vec![normal.as_vec3().into(); sources.len()])?;
    if let Some(uvs) = solid.uvs() {
        mesh = mesh.with_uvs(sources.iter().map(|&vertex| uvs[vertex]).collect())?;
    }
    if let Some(colors) = solid.colors() {
        mesh = mesh.with_colors(sources.iter().map(|&vertex| colors[vertex]).collect())?;
    }
    Ok(mesh)
}

/// Follows the triangles that the plane crosses from one to the next, until each walk is back at its start.
fn trace_outlines(triangles: &[[u32; 3]], is_removed: impl Fn(u32) -> bool + Sync) -> Vec<Vec<Crossing>> {
    let segment = |&[a, b, c]: &[u32; 3]| {
        let sides = [a, b, c].map(&is_removed);
        let edges = [([a, b], [sides[0], sides[1]]), ([b, c], [sides[1], sides[2]]), ([c, a], [sides[2], sides[0]])];
        let (leaving, _) = edges.into_iter().find(|&(_, sides)| sides == [false, true])?;
        let ([removed, kept], _) = edges.into_iter().find(|&(_, sides)| sides == [true, false])?;
        Some(([kept, removed], leaving))
    };
    let mut next = BTreeMap::<Crossing, Vec<Crossing>>::new();
    for (from, to) in triangles.par_iter().with_min_len(4096).filter_map(segment).collect::<Vec<_>>() {
        next.entry(from).or_default().push(to);
    }
    let mut outlines = Vec::new();
    for start in Vec::from_iter(next.keys().copied()) {
        let walk = std::iter::successors(Some(start), |from| next.get_mut(from)?.pop());
        outlines.push(Vec::from_iter(walk.skip(1)));
    }
    outlines.retain(|outline| outline.len() >= 3);
    outlines
}

impl Ring {
    fn new(mut points: Vec<DVec2>, vertex: u32) -> Self {
        points.dedup();
        let area = points.windows(2).map(|edge| (edge[0] - points[0]).perp_dot(edge[1] - points[0])).sum::<f64>() / 2.0;
        let min = points.iter().copied().fold(DVec2::INFINITY, DVec2::min);
        let max = points.iter().copied().fold(DVec2::NEG_INFINITY, DVec2::max);
        Self { points, area, min, max, vertex }
    }

    fn surrounds(&self, other: &Self) -> bool {
        let point = other.points[0];
        let crosses = |(a, b): &(&DVec2, &DVec2)| {
            (a.y > point.y) != (b.y > point.y) && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
        };
        let edges = self.points.iter().zip(self.points.iter().cycle().skip(1));
        self.min.cmple(other.min).all() && self.max.cmpge(other.max).all() && edges.filter(crosses).count() % 2 == 1
    }
}

/// Anticlockwise triangles, each with the vertex of its ring.
fn triangulate(mut rings: Vec<Ring>) -> Vec<([DVec2; 3], u32)> {
    rings.sort_by(|a, b| a.area.total_cmp(&b.area));
    let (holes, outers) = rings.split_at(rings.partition_point(|ring| ring.area < 0.0));
    let mut holes_of = vec![Vec::new(); outers.len()];
    for hole in holes {
        if let Some(smallest) = outers.iter().position(|outer| outer.surrounds(hole)) {
            holes_of[smallest].push(hole);
        }
    }
    let mut triangles = Vec::new();
    let mut earcut = Earcut::new();
    let mut ears: Vec<u32> = Vec::new();
    for (outer, holes) in outers.iter().zip(holes_of) {
        let mut points = outer.points.clone();
        let mut hole_starts = Vec::new();
        for hole in holes {
            hole_starts.push(points.len() as u32);
            points.extend(&hole.points);
        }
        earcut.earcut(points.iter().map(DVec2::to_array), &hole_starts, &mut ears);
        for ear in ears.as_chunks::<3>().0 {
            let [a, b, c] = ear.map(|corner| points[corner as usize]);
            triangles.push((if (b - a).perp_dot(c - a) < 0.0 { [a, c, b] } else { [a, b, c] }, outer.vertex));
        }
    }
    triangles
}

/// The part of a convex polygon that a plane keeps.
fn trim(polygon: Vec<DVec3>, plane: DVec4) -> Vec<DVec3> {
    let height = |point: DVec3| plane.dot(point.extend(1.0));
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        kept.extend((height(from) <= 0.0).then_some(from));
        if (height(from) <= 0.0) != (height(to) <= 0.0) {
            kept.push(from.lerp(to, height(from) / (height(from) - height(to))));
        }
    }
    kept
}
