//! Cuts a mesh into small, compact runs of triangles that are culled as one.

use super::{Bounds, Mesh, Topology};
use glam::Vec3;
use meshopt::VertexDataAdapter;
use std::ops::Range;

pub(crate) struct Meshlet {
    pub center: Vec3,
    pub radius: f32,
    /// The mean facing of its triangles.
    pub cone_axis: Vec3,
    /// The sine of the angle by which they stray from it; 1 where they face every way.
    pub cone_cutoff: f32,
    pub triangles: Range<u32>,
}

/// The meshlets, and the mesh's triangles in their order. A line or a point repeats its last corner.
pub(crate) fn build(mesh: &Mesh, max_triangles: usize) -> (Vec<Meshlet>, Vec<[u32; 3]>) {
    const CONE_WEIGHT: f32 = 0.25;
    // Vertices are not shared within a meshlet on the GPU, so their count need not be tight.
    const MAX_VERTICES: usize = 255;

    if mesh.topology() != Topology::Triangles {
        return split_in_order(mesh, max_triangles);
    }
    let (mut meshlets, mut triangles) = (Vec::new(), Vec::with_capacity(mesh.triangle_count()));
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(mesh.positions()), size_of::<[f32; 3]>(), 0);
    let (Ok(positions), false) = (positions, mesh.indices().is_empty()) else { return (meshlets, triangles) };
    for meshlet in meshopt::build_meshlets(mesh.indices(), &positions, MAX_VERTICES, max_triangles, CONE_WEIGHT).iter()
    {
        let first = triangles.len();
        triangles.extend(meshlet.triangles.as_chunks::<3>().0.iter().map(|t| t.map(|i| meshlet.vertices[i as usize])));
        let bounds = meshopt::compute_meshlet_bounds(meshlet, &positions);
        meshlets.push(Meshlet {
            center: bounds.center.into(),
            radius: bounds.radius,
            cone_axis: bounds.cone_axis.into(),
            cone_cutoff: bounds.cone_cutoff,
            triangles: first as u32..triangles.len() as u32,
        });
    }
    (meshlets, triangles)
}

fn split_in_order(mesh: &Mesh, max_count: usize) -> (Vec<Meshlet>, Vec<[u32; 3]>) {
    let last = mesh.topology().corners() - 1;
    let shapes: Vec<[u32; 3]> =
        mesh.indices().chunks(last + 1).map(|shape| [shape[0], shape[last], shape[last]]).collect();
    let meshlet = |(first, run): (u32, &[[u32; 3]])| {
        let points = run.as_flattened().iter().map(|&vertex| Vec3::from(mesh.positions()[vertex as usize]).as_dvec3());
        let bounds = points.fold(Bounds::EMPTY, Bounds::including);
        let (center, radius) = (bounds.center().as_vec3(), bounds.size().length() as f32 / 2.0);
        Meshlet { center, radius, cone_axis: Vec3::ZERO, cone_cutoff: 1.0, triangles: first..first + run.len() as u32 }
    };
    ((0..).step_by(max_count).zip(shapes.chunks(max_count)).map(meshlet).collect(), shapes)
}
