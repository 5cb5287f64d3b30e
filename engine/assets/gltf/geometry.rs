//! Decodes a primitive's accessors into a mesh.

use super::{Outcome, Source, accessor::Accessor, limits::Budget, list::Uint, schema, warnings::Warnings};
use crate::assets::Mesh;

/// What a primitive's mesh is made from. Primitives with the same recipe share a mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Recipe {
    topology: Topology,
    indices: Option<Uint>,
    positions: Uint,
    normals: Option<Uint>,
    uvs: Option<Uint>,
    tangents: Option<Uint>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Topology {
    List,
    Strip,
    Fan,
}

impl Recipe {
    /// `None` for a primitive that is not drawn.
    pub fn of(primitive: &schema::Primitive, warnings: &mut Warnings) -> Outcome<Option<Self>> {
        let topology = match primitive.mode.map_or(4, |mode| mode.0) {
            0..=3 => {
                warnings.add("points and lines are not supported, and are left out");
                return Ok(None);
            }
            4 => Topology::List,
            5 => Topology::Strip,
            6 => Topology::Fan,
            mode => return Err(format!("mode {mode} is unknown")),
        };
        let schema::Attributes { position, normal, tangent, texcoord_0, color_0 } = primitive.attributes;
        let Some(positions) = position else {
            warnings.add("primitives without positions are left out");
            return Ok(None);
        };
        if color_0.is_some() {
            warnings.add("vertex colours are not supported, and are ignored");
        }
        if !primitive.targets.is_empty() {
            warnings.add("morph targets are not supported, so meshes keep their base shape");
        }
        // The specification has tangents ignored where there are no normals.
        let tangents = normal.and(tangent);
        Ok(Some(Self { topology, indices: primitive.indices, positions, normals: normal, uvs: texcoord_0, tangents }))
    }

    /// Checks the accessors and pays for the mesh, without decoding it.
    pub fn open<'a>(&self, source: &'a Source, budget: &mut Budget) -> Outcome<Geometry<'a>> {
        let positions = Accessor::open(source, self.positions, budget)?;
        let geometry = Geometry {
            topology: self.topology,
            indices: self.indices.map(|index| Accessor::open(source, index, budget)).transpose()?,
            normals: open_attribute(source, self.normals, positions.count, budget)?,
            uvs: open_attribute(source, self.uvs, positions.count, budget)?,
            tangents: open_attribute(source, self.tangents, positions.count, budget)?,
            positions,
        };
        let vertex_count = geometry.positions.count;
        let index_count = geometry.indices.as_ref().map_or(vertex_count, |indices| indices.count);
        let corners_per_index = if self.topology == Topology::List { 1 } else { 3 };
        let floats = 3 + self.normals.map_or(0, |_| 3) + self.uvs.map_or(0, |_| 2) + self.tangents.map_or(0, |_| 4);
        budget.spend(index_count, corners_per_index * size_of::<u32>())?;
        budget.spend(vertex_count.min(index_count), floats * size_of::<f32>())?;
        Ok(geometry)
    }
}

fn open_attribute<'a, const N: usize>(
    source: &'a Source,
    index: Option<Uint>,
    vertex_count: usize,
    budget: &mut Budget,
) -> Outcome<Option<Accessor<'a, N>>> {
    let Some(index) = index else { return Ok(None) };
    let accessor = Accessor::open(source, index, budget)?;
    if accessor.count != vertex_count {
        return Err(format!("accessor {index} has {} elements for {vertex_count} vertices", accessor.count));
    }
    Ok(Some(accessor))
}

pub struct Geometry<'a> {
    topology: Topology,
    indices: Option<Accessor<'a, 1>>,
    positions: Accessor<'a, 3>,
    normals: Option<Accessor<'a, 3>>,
    uvs: Option<Accessor<'a, 2>>,
    tangents: Option<Accessor<'a, 4>>,
}

impl Geometry<'_> {
    pub fn decode(&self, is_normal_mapped: bool) -> Outcome<Mesh> {
        let mut indices = self.indices()?;
        // Many primitives may each use a little of one long vertex list, and must not each copy all of it.
        let used = (indices.len() < self.positions.count).then(|| renumber(&mut indices));
        let used = used.as_deref();

        let positions = vertices(&self.positions, used);
        if !positions.as_flattened().iter().all(|coordinate| coordinate.is_finite()) {
            return Err(format!("accessor {} holds a position that is not finite", self.positions.index));
        }
        let build = || -> crate::Result<Mesh> {
            let mut mesh = Mesh::from_positions(positions, self.topology.triangles(indices))?;
            if let Some(normals) = &self.normals {
                mesh = mesh.with_normals(vertices(normals, used))?;
            }
            if let Some(uvs) = &self.uvs {
                mesh = mesh.with_uvs(vertices(uvs, used))?;
            }
            match &self.tangents {
                Some(tangents) => mesh.with_tangents(vertices(tangents, used)),
                None if is_normal_mapped => Ok(mesh.with_generated_tangents()),
                None => Ok(mesh),
            }
        };
        build().map_err(|error| error.to_string())
    }

    fn indices(&self) -> Outcome<Vec<u32>> {
        let vertex_count = self.positions.count;
        let Some(accessor) = &self.indices else { return Ok((0..vertex_count as u32).collect()) };
        let indices = accessor.all_indices()?;
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertex_count) {
            return Err(format!("accessor {} holds the index {index}, past {vertex_count} vertices", accessor.index));
        }
        Ok(indices)
    }
}

impl Topology {
    fn triangles(self, mut indices: Vec<u32>) -> Vec<u32> {
        match self {
            Self::List => {
                indices.truncate(indices.len() / 3 * 3);
                indices
            }
            // Every other triangle of a strip is turned over, so that all face the same way.
            Self::Strip => {
                indices.windows(3).enumerate().flat_map(|(i, v)| [v[0], v[1 + i % 2], v[2 - i % 2]]).collect()
            }
            Self::Fan => indices.windows(3).flat_map(|v| [v[1], v[2], indices[0]]).collect(),
        }
    }
}

/// Returns the vertices that `indices` use, and makes them index that list.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|vertex| vertex < index) as u32;
    }
    used
}

fn vertices<const N: usize>(attribute: &Accessor<N>, only: Option<&[u32]>) -> Vec<[f32; N]> {
    match only {
        Some(used) => used.iter().map(|&vertex| attribute.floats(vertex as usize)).collect(),
        None => attribute.all_floats(),
    }
}
