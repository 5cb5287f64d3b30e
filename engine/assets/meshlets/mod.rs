//! Splits a mesh into meshlets: small, compact clusters of triangles that are culled as one, by bounding sphere and
//! normal cone.

mod borders;
mod deviation;
mod levels;
mod meshlet;

use meshlet::MAX_VERTICES;
pub(crate) use meshlet::{LodError, Meshlet, Meshlets};

use super::{Bounds, Mesh, Topology};
use glam::Vec3;
use meshopt::VertexDataAdapter;
use std::ops::Range;

impl Meshlets {
    /// Whether a mesh is worth simplifying, and can be. One that deforms cannot, because the error bounds would not hold.
    pub fn gets_levels(mesh: &Mesh, max_triangles: usize) -> bool {
        /// The simplifier squares areas in f32.
        const SIMPLIFIED_SIZES: Range<f64> = 1e-6..1e9;

        let is_rigid = mesh.deformation().influences.is_empty() && mesh.deformation().targets.is_empty();
        let is_sane = SIMPLIFIED_SIZES.contains(&mesh.bounds().size().max_element());
        mesh.topology() == Topology::Triangles && mesh.triangle_count() > 2 * max_triangles && is_rigid && is_sane
    }

    pub fn build(mesh: &Mesh, max_triangles: usize, wants_levels: bool) -> Self {
        const CONE_WEIGHT: f32 = 0.25;

        if mesh.topology() != Topology::Triangles {
            return Self::split_in_order(mesh, max_triangles);
        }
        let mut built = Self::default();
        let positions = VertexDataAdapter::new(bytemuck::cast_slice(mesh.positions()), size_of::<[f32; 3]>(), 0);
        let Some(positions) = positions.ok().filter(|_| !mesh.indices().is_empty()) else { return built };
        if wants_levels && Self::gets_levels(mesh, max_triangles) {
            return levels::build(mesh, &positions, max_triangles);
        }
        for meshlet in
            meshopt::build_meshlets(mesh.indices(), &positions, MAX_VERTICES, max_triangles, CONE_WEIGHT).iter()
        {
            let indices: Vec<u32> = meshlet.triangles.iter().map(|&local| meshlet.vertices[local as usize]).collect();
            built.add(&indices, &meshopt::compute_meshlet_bounds(meshlet, &positions));
        }
        built
    }

    /// Splits lines or points into runs, in the order of their indices.
    fn split_in_order(mesh: &Mesh, max_count: usize) -> Self {
        let last = mesh.topology().corners() - 1;
        let shapes: Vec<[u32; 3]> =
            mesh.indices().chunks(last + 1).map(|shape| [shape[0], shape[last], shape[last]]).collect();
        let meshlet = |(first, run): (u32, &[[u32; 3]])| {
            let points =
                run.as_flattened().iter().map(|&vertex| Vec3::from(mesh.positions()[vertex as usize]).as_dvec3());
            let bounds = points.fold(Bounds::EMPTY, Bounds::including);
            Meshlet {
                center: bounds.center().as_vec3(),
                radius: bounds.size().length() as f32 / 2.0,
                cone_axis: Vec3::ZERO,
                cone_cutoff: 1.0,
                triangles: first..first + run.len() as u32,
                lod: LodError::ORIGINAL,
                parent_lod: LodError::NONE,
            }
        };
        Self {
            meshlets: (0..).step_by(max_count).zip(shapes.chunks(max_count)).map(meshlet).collect(),
            triangles: shapes,
        }
    }
}
