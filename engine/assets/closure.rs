//! Whether a mesh is closed, which decides which of its faces a shadow map needs, and where a section through it has a cap.

use super::{Mesh, Topology};
use glam::{DVec3, DVec4, Vec3};
use meshopt::VertexDataAdapter;
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Default)]
pub struct Closure {
    /// It shows as much of its front as of its back from every direction, as a closed mesh or a tube does.
    pub is_closed: bool,
    /// It is also rigid and watertight, and each of its parts faces outwards.
    pub is_solid: bool,
}

impl Closure {
    pub fn of(mesh: &Mesh) -> Self {
        if mesh.topology() != Topology::Triangles {
            return Self::default();
        }
        let corners = |triangle: &[u32; 3]| triangle.map(|vertex| position(mesh, vertex));
        let areas = mesh.indices().as_chunks().0.iter().map(corners).map(|[a, b, c]| (b - a).cross(c - a));
        let sum: DVec4 = areas.map(|area| area.extend(area.length())).sum();
        let is_closed = sum.truncate().length() < 0.01 * sum.w;
        let is_rigid = mesh.deformation().influences.is_empty() && mesh.deformation().targets.is_empty();
        Self { is_closed, is_solid: is_closed && is_rigid && is_solid(mesh) }
    }
}

fn position(mesh: &Mesh, vertex: u32) -> DVec3 {
    Vec3::from(mesh.positions()[vertex as usize]).as_dvec3()
}

fn is_solid(mesh: &Mesh) -> bool {
    let triangles = welded_triangles(mesh);
    if triangles.iter().map(edge_balance).fold(0, u64::wrapping_add) != 0 {
        return false;
    }
    let mut parts = Parts::of(mesh, &triangles);
    let mut volumes = vec![0.0; mesh.positions().len()];
    for triangle in triangles {
        let part = parts.root(triangle[0]);
        let [a, b, c] = triangle.map(|vertex| position(mesh, vertex) - position(mesh, part));
        volumes[part as usize] += a.dot(b.cross(c));
    }
    volumes.into_iter().all(|volume| volume >= 0.0)
}

/// The triangles of those connected parts that have no open edge. Vertices at one position have one index.
pub fn watertight_triangles(mesh: &Mesh) -> Vec<[u32; 3]> {
    let mut triangles = welded_triangles(mesh);
    let mut parts = Parts::of(mesh, &triangles);
    let mut balances = vec![0_u64; mesh.positions().len()];
    for triangle in &triangles {
        let balance = &mut balances[parts.root(triangle[0]) as usize];
        *balance = balance.wrapping_add(edge_balance(triangle));
    }
    triangles.retain(|triangle| balances[parts.root(triangle[0]) as usize] == 0);
    triangles
}

fn welded_triangles(mesh: &Mesh) -> Vec<[u32; 3]> {
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(mesh.positions()), size_of::<[f32; 3]>(), 0);
    let Some(positions) = positions.ok().filter(|_| mesh.topology() == Topology::Triangles) else { return Vec::new() };
    let welded = meshopt::generate_position_remap(&positions);
    mesh.indices().as_chunks().0.iter().map(|corners| corners.map(|vertex| welded[vertex as usize])).collect()
}

/// A watertight surface walks each edge as often one way as the other. Hashes that cancel show that without a table of edges.
fn edge_balance(&[a, b, c]: &[u32; 3]) -> u64 {
    let hash = |edge: [u32; 2]| {
        let mut hasher = DefaultHasher::new();
        edge.hash(&mut hasher);
        hasher.finish()
    };
    let signed_hash = |[from, to]: [u32; 2]| if from < to { hash([from, to]) } else { hash([to, from]).wrapping_neg() };
    [[a, b], [b, c], [c, a]].into_iter().filter(|[from, to]| from != to).map(signed_hash).fold(0, u64::wrapping_add)
}

/// Connected vertices, as a disjoint-set forest.
struct Parts(Vec<u32>);

impl Parts {
    fn of(mesh: &Mesh, triangles: &[[u32; 3]]) -> Self {
        let mut parts = Self((0..mesh.positions().len() as u32).collect());
        for &[a, b, c] in triangles {
            parts.join(a, b);
            parts.join(a, c);
        }
        parts
    }

    fn root(&mut self, mut vertex: u32) -> u32 {
        while self.0[vertex as usize] != vertex {
            let grandparent = self.0[self.0[vertex as usize] as usize];
            self.0[vertex as usize] = grandparent;
            vertex = grandparent;
        }
        vertex
    }

    fn join(&mut self, a: u32, b: u32) {
        let [a, b] = [a, b].map(|vertex| self.root(vertex));
        self.0[a.max(b) as usize] = a.min(b);
    }
}

#[cfg(test)]
#[test]
fn only_a_watertight_mesh_that_faces_outwards_is_solid() {
    let cube = Mesh::cube();
    let with_indices = |indices: Vec<u32>| Mesh::from_positions(cube.positions().to_vec(), indices).unwrap();
    let inside_out = with_indices(cube.indices().iter().rev().copied().collect());
    let tube = with_indices(cube.indices()[12..].to_vec());
    let found = [&cube, &inside_out, &tube, &Mesh::plane(1.0)].map(Closure::of).map(|it| [it.is_closed, it.is_solid]);
    assert_eq!(found, [[true, true], [true, false], [true, false], [false, false]]);
}
