//! Generates tangents that are compatible with MikkTSpace (Mikkelsen, "Simulation of Wrinkled Surfaces Revisited",
//! 2008).

use super::Mesh;
use glam::Vec3;

impl Mesh {
    /// Makes the MikkTSpace tangents that baked normal maps expect, splitting vertices at mirror seams.
    ///
    /// A mesh without normals or UVs is returned as it is.
    #[must_use]
    pub fn with_generated_tangents(self) -> Self {
        self.with_tangents_along(0)
    }

    pub(super) fn with_tangents_along(mut self, uv_set: u32) -> Self {
        let uvs = if uv_set == 0 { &self.uvs } else { &self.second_uvs };
        let (Some(normals), Some(uvs)) = (&self.normals, uvs) else { return self };
        if self.triangle_count() == 0 {
            return self;
        }
        let unit_normals: Vec<[f32; 3]> = normals.iter().map(|&n| Vec3::from(n).normalize_or_zero().into()).collect();
        // MikkTSpace counts v upwards; glTF counts it downwards.
        let upward_uvs: Vec<[f32; 2]> = uvs.iter().map(|&[u, v]| [u, 1.0 - v]).collect();
        let options = meshopt::TangentOptions::Compatible;
        let tangents =
            meshopt::generate_tangents(Some(&self.indices), &self.positions, &unit_normals, &upward_uvs, options);

        let corners: Vec<Corner> = self.indices.iter().zip(tangents).map(|(&v, t)| Corner(v, t)).collect();
        let (count, indices) = meshopt::generate_vertex_remap(&corners, None);
        let unique = meshopt::remap_vertex_buffer(&corners, count, &indices);
        self.gather_vertices(&unique.iter().map(|corner| corner.0).collect::<Vec<_>>());
        self.tangents = Some(unique.iter().map(|corner| corner.1).collect());
        self.indices = indices;
        self
    }
}

/// A source vertex and one of its tangents; `repr(C)` because meshopt compares the bytes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Corner(u32, [f32; 4]);
