//! Indexed geometry on the CPU, and the checks of its vertex attributes.

use super::{
    Bounds, Handle,
    deformation::{Deformation, Influences, MorphTarget},
};
use crate::{Error, Result};
use glam::Vec3;

/// A handle to a [`Mesh`].
pub type MeshHandle = Handle<Mesh>;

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

/// What a mesh's indices describe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Three indices each. Front faces wind counter-clockwise.
    #[default]
    Triangles,
    /// Two indices each, drawn one pixel wide.
    Lines,
    /// One index each, drawn two pixels across.
    Points,
}

impl Topology {
    pub(crate) fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// Indexed geometry on the CPU.
///
/// Without normals, triangles are shaded flat, and lines and points are unlit. Without UVs they are zero.
/// Without tangents a normal map follows each triangle's own UV directions. Lines and points are opaque,
/// and cast no shadow.
///
/// ```
/// # use farview::prelude::*;
/// let corners = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let triangle = Mesh::from_positions(corners, vec![0, 1, 2])?.with_normals(vec![[0.0, 0.0, 1.0]; 3])?;
/// assert_eq!(triangle.triangle_count(), 1);
/// assert_eq!(triangle.bounds().max, DVec3::new(1.0, 1.0, 0.0));
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Mesh {
    topology: Topology,
    pub(super) positions: Vec<[f32; 3]>,
    pub(super) normals: Option<Vec<[f32; 3]>>,
    pub(super) uvs: Option<Vec<[f32; 2]>>,
    pub(super) second_uvs: Option<Vec<[f32; 2]>>,
    pub(super) tangents: Option<Vec<[f32; 4]>>,
    pub(super) colors: Option<Vec<[f32; 4]>>,
    pub(super) indices: Vec<u32>,
    pub(super) deformation: Deformation,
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
        Self::from_topology(Topology::Triangles, positions, indices)
    }

    /// A mesh of triangles, lines or points from positions alone.
    pub fn from_topology(topology: Topology, positions: Vec<[f32; 3]>, indices: Vec<u32>) -> Result<Self> {
        let invalid = |reason: String| Err(Error::invalid("mesh", reason));
        if !indices.len().is_multiple_of(topology.corners()) {
            let shapes = format!("{topology:?}").to_lowercase();
            return invalid(format!("{} indices are not a whole number of {shapes}", indices.len()));
        }
        if let Some(index) = indices.iter().find(|&&index| index as usize >= positions.len()) {
            return invalid(format!("index {index} is past its {} vertices", positions.len()));
        }
        if let Some(vertex) = positions.iter().position(|&p| !Vec3::from(p).is_finite()) {
            return invalid(format!("the position of vertex {vertex} is not finite"));
        }
        let bounds = positions.iter().fold(Bounds::EMPTY, |all, &p| all.including(Vec3::from(p).as_dvec3()));
        Ok(Self { topology, positions, indices, bounds, ..Self::default() })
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

    /// Sets a second pair of texture coordinates for each vertex.
    pub fn with_second_uvs(mut self, uvs: Vec<[f32; 2]>) -> Result<Self> {
        self.second_uvs = Some(self.one_per_vertex("second UVs", uvs)?);
        Ok(self)
    }

    /// Sets a tangent for each vertex, with the bitangent's sign in `w` as in glTF.
    pub fn with_tangents(mut self, tangents: Vec<[f32; 4]>) -> Result<Self> {
        self.tangents = Some(self.one_per_vertex("tangents", tangents)?);
        Ok(self)
    }

    /// Sets a linear colour and alpha for each vertex, which multiply the material's albedo. A channel that is
    /// NaN or has overflowed to infinity counts as 1.
    pub fn with_colors(mut self, mut colors: Vec<[f32; 4]>) -> Result<Self> {
        for channel in colors.as_flattened_mut().iter_mut().filter(|channel| !channel.is_finite()) {
            *channel = if *channel < 0.0 { 0.0 } else { 1.0 };
        }
        self.colors = Some(self.one_per_vertex("colours", colors)?);
        Ok(self)
    }

    /// Gives each vertex four joints of a [`Skin`](crate::Skin), and their weights. Call it again for four more.
    ///
    /// A vertex's weights are scaled to add up to 1. A vertex with no weight at all moves with the first joint.
    pub fn with_joints(mut self, joints: Vec<[u16; 4]>, mut weights: Vec<[f32; 4]>) -> Result<Self> {
        weights.as_flattened_mut().iter_mut().for_each(|weight| *weight = usable_weight(*weight));
        let weights = self.one_per_vertex("joint weights", weights)?;
        if joints.len() != weights.len() {
            let reason = format!("{} sets of joints for {} vertices", joints.len(), weights.len());
            return Err(Error::invalid("mesh", reason));
        }
        self.deformation.add_influences(Influences { joints, weights }, &self.positions);
        Ok(self)
    }

    /// Adds a morph target. The entity's [`MorphWeights`](crate::MorphWeights) apply to the targets in this order.
    pub fn with_morph_target(mut self, target: MorphTarget) -> Result<Self> {
        let checked = |offsets: Option<_>| offsets.map(|all| self.one_per_vertex("morph offsets", all)).transpose();
        let positions = checked(target.positions)?;
        let normals = checked(target.normals)?;
        let tangents = checked(target.tangents)?;
        self.deformation.add_target(MorphTarget { positions, normals, tangents });
        Ok(self)
    }

    /// Checks that there is one value for each vertex. Values that are not finite become zero, which shading treats as
    /// missing.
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

    /// Replaces the vertices by copies of those that `sources` lists. The caller must then set new indices.
    pub(super) fn gather_vertices(&mut self, sources: &[u32]) {
        fn gather<T: Copy>(values: &mut Vec<T>, sources: &[u32]) {
            *values = sources.iter().map(|&source| values[source as usize]).collect();
        }
        self.normals.iter_mut().chain([&mut self.positions]).for_each(|values| gather(values, sources));
        self.uvs.iter_mut().chain(&mut self.second_uvs).for_each(|values| gather(values, sources));
        self.tangents.iter_mut().chain(&mut self.colors).for_each(|values| gather(values, sources));
        for set in &mut self.deformation.influences {
            gather(&mut set.joints, sources);
            gather(&mut set.weights, sources);
        }
        for target in &mut self.deformation.targets {
            let moves = [&mut target.positions, &mut target.normals, &mut target.tangents];
            moves.into_iter().flatten().for_each(|values| gather(values, sources));
        }
    }

    pub(crate) fn deformation(&self) -> &Deformation {
        &self.deformation
    }

    /// The box around its vertices.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// What its indices describe.
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// The number of triangles; 0 for lines and points.
    pub fn triangle_count(&self) -> usize {
        if self.topology == Topology::Triangles { self.indices.len() / 3 } else { 0 }
    }

    /// Three for each triangle, two for each line, or one for each point.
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
    pub fn second_uvs(&self) -> Option<&[[f32; 2]]> {
        self.second_uvs.as_deref()
    }

    /// One for each vertex, if it has any.
    pub fn tangents(&self) -> Option<&[[f32; 4]]> {
        self.tangents.as_deref()
    }

    /// One for each vertex, if it has any.
    pub fn colors(&self) -> Option<&[[f32; 4]]> {
        self.colors.as_deref()
    }
}

/// An infinite joint weight becomes one that outweighs any other and still has a finite sum with them.
fn usable_weight(weight: f32) -> f32 {
    if weight > 0.0 { weight.min(1e20) } else { 0.0 }
}

impl std::fmt::Debug for Mesh {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let count = self.indices.len() / self.topology.corners();
        write!(f, "Mesh({} vertices, {count} {:?})", self.positions.len(), self.topology)
    }
}
