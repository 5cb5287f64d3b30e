use super::Mesh;
use glam::Vec3;

impl Mesh {
    /// Makes the MikkTSpace tangents that baked normal maps expect, splitting vertices at mirror seams.
    ///
    /// A mesh without normals or UVs is returned as it is.
    #[must_use]
    pub fn with_generated_tangents(mut self) -> Self {
        let (Some(normals), Some(uvs)) = (&self.normals, &self.uvs) else { return self };
        if self.indices.is_empty() {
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
        self.normals = Some(gather(&unique, normals));
        self.uvs = Some(gather(&unique, uvs));
        self.positions = gather(&unique, &self.positions);
        self.tangents = Some(unique.iter().map(|corner| corner.1).collect());
        self.indices = indices;
        self
    }
}

/// A source vertex and one of its tangents; `repr(C)` because meshopt compares the bytes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Corner(u32, [f32; 4]);

fn gather<T: Copy>(corners: &[Corner], values: &[T]) -> Vec<T> {
    corners.iter().map(|corner| values[corner.0 as usize]).collect()
}
