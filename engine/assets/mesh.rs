use super::Bounds;
use crate::{Error, Result};
use glam::Vec3;

/// A corner of a mesh.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Vertex {
    /// In metres, in the mesh's frame.
    pub position: [f32; 3],
    /// A zero normal is shaded flat.
    pub normal: [f32; 3],
    /// (0, 0) is a texture's top left.
    pub uv: [f32; 2],
}

/// Indexed triangles on the CPU. Front faces wind counter-clockwise.
///
/// Without normals a mesh is shaded flat; without UVs they are zero; without tangents a normal map
/// follows each triangle's own UV directions.
#[derive(Clone, Default)]
pub struct Mesh {
    pub(super) positions: Vec<[f32; 3]>,
    pub(super) normals: Option<Vec<[f32; 3]>>,
    pub(super) uvs: Option<Vec<[f32; 2]>>,
    pub(super) tangents: Option<Vec<[f32; 4]>>,
    pub(super) indices: Vec<u32>,
    bounds: Bounds,
}

impl Mesh {
    /// A mesh from vertices and three indices a triangle.
    pub fn new(vertices: &[Vertex], indices: &[u32]) -> Result<Self> {
        Self::from_positions(vertices.iter().map(|v| v.position).collect(), indices.to_vec())?
            .with_normals(vertices.iter().map(|v| v.normal).collect())?
            .with_uvs(vertices.iter().map(|v| v.uv).collect())
    }

    /// A mesh from positions alone, and three indices a triangle.
    pub fn from_positions(positions: Vec<[f32; 3]>, indices: Vec<u32>) -> Result<Self> {
        let invalid = |reason: String| Err(Error::invalid("mesh", reason));
        if !indices.len().is_multiple_of(3) {
            return invalid(format!("{} indices are not a whole number of triangles", indices.len()));
        }
        if let Some(index) = indices.iter().find(|&&index| index as usize >= positions.len()) {
            return invalid(format!("index {index} is past its {} vertices", positions.len()));
        }
        if let Some(vertex) = positions.iter().position(|&p| !Vec3::from(p).is_finite()) {
            return invalid(format!("the position of vertex {vertex} is not finite"));
        }
        let bounds = positions.iter().fold(Bounds::EMPTY, |all, &p| all.including(Vec3::from(p).as_dvec3()));
        Ok(Self { positions, indices, bounds, ..Self::default() })
    }

    /// Sets a normal for each vertex.
    pub fn with_normals(mut self, normals: Vec<[f32; 3]>) -> Result<Self> {
        self.normals = Some(self.one_per_vertex("normals", normals)?);
        Ok(self)
    }

    /// Sets texture coordinates for each vertex.
    pub fn with_uvs(mut self, uvs: Vec<[f32; 2]>) -> Result<Self> {
        self.uvs = Some(self.one_per_vertex("UVs", uvs)?);
        Ok(self)
    }

    /// Sets a tangent for each vertex, with the bitangent's sign in `w` as in glTF.
    pub fn with_tangents(mut self, tangents: Vec<[f32; 4]>) -> Result<Self> {
        self.tangents = Some(self.one_per_vertex("tangents", tangents)?);
        Ok(self)
    }

    /// Values that are not finite become zero, which shading treats as missing.
    fn one_per_vertex<const N: usize>(&self, name: &str, mut values: Vec<[f32; N]>) -> Result<Vec<[f32; N]>> {
        if values.len() != self.positions.len() {
            return Err(Error::invalid(
                "mesh",
                format!("{} {name} for {} vertices", values.len(), self.positions.len()),
            ));
        }
        for value in values.iter_mut().filter(|value| !value.iter().all(|c| c.is_finite())) {
            *value = [0.0; N];
        }
        Ok(values)
    }

    /// The box around its vertices.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }

    /// Three for each triangle.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// One for each vertex.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// One for each vertex, if it has any.
    pub fn normals(&self) -> Option<&[[f32; 3]]> {
        self.normals.as_deref()
    }

    /// One for each vertex, if it has any.
    pub fn uvs(&self) -> Option<&[[f32; 2]]> {
        self.uvs.as_deref()
    }

    /// One for each vertex, if it has any.
    pub fn tangents(&self) -> Option<&[[f32; 4]]> {
        self.tangents.as_deref()
    }
}

impl std::fmt::Debug for Mesh {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Mesh({} vertices, {} triangles)", self.positions.len(), self.triangle_count())
    }
}
