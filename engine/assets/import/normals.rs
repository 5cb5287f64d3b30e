//! Generates the normals that a file lacks.
//!
//! The triangles around a position form fans, which end at creases and at the borders of smoothing groups. Each fan gets
//! one normal. Its triangles are weighted by area as well as by angle, so that the large flat faces of a machined part
//! stay flat next to its small fillets.

use super::{CREASED, FLAT, Geometry};
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use std::ops::Range;

/// An edge is a crease if its faces differ by more than 35 degrees, which no common prism or chamfer is close to.
const CREASE_COSINE: f64 = 0.819;
/// Faces that are all within half that angle of one direction have no crease between them.
const HALF_CREASE_COSINE: f64 = 0.954;
const POSITIONS_PER_JOB: usize = 1 << 13;
/// The results are applied after this many jobs, to bound their memory.
const JOBS_AT_ONCE: usize = 64;

/// For each position, the corners of triangles that are at it. A corner is an offset into the triangles' indices.
struct Adjacency {
    ends: Vec<u32>,
    corners: Vec<u32>,
}

impl Adjacency {
    fn of(geometry: &Geometry) -> Self {
        let positions =
            geometry.shapes.triangles.indices.iter().map(|&vertex| geometry.position_index(vertex) as usize);
        let mut ends = vec![0; geometry.positions.len()];
        positions.clone().for_each(|position| ends[position] += 1);
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut corners = vec![0; total as usize];
        for (position, corner) in positions.zip(0..) {
            corners[ends[position] as usize] = corner;
            ends[position] += 1;
        }
        Self { ends, corners }
    }

    fn corners_at(&self, position: usize) -> &[u32] {
        let start = position.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.corners[start as usize..self.ends[position] as usize]
    }
}

/// A triangle's corner at the position in question.
#[derive(Clone, Copy)]
struct Wedge {
    corner: u32,
    vertex: u32,
    /// The positions at the far ends of its two edges.
    neighbours: [u32; 2],
    /// A unit vector, or zero if the triangle has no area.
    normal: DVec3,
    weight: f64,
    group: u32,
    /// Another wedge of its fan, or itself if it stands for the fan, as in a disjoint-set forest.
    fan: usize,
}

impl Wedge {
    #[inline]
    fn new(geometry: &Geometry, corner: u32, fan: usize) -> Self {
        let triangle = corner / 3;
        let vertex_after = |steps| geometry.shapes.triangles.indices[(triangle * 3 + (corner + steps) % 3) as usize];
        let vertex = vertex_after(0);
        let neighbours = [geometry.position_index(vertex_after(1)), geometry.position_index(vertex_after(2))];
        let here = geometry.position(vertex);
        let next = geometry.positions[neighbours[0] as usize] - here;
        let previous = geometry.positions[neighbours[1] as usize] - here;
        let cross = next.cross(previous);
        let area = cross.length();
        // This stands in for the angle. It rises with it, and like it adds up to the same over every split right angle.
        let cosine = next.dot(previous);
        let angle = 1.0 - cosine / (area + cosine.abs());
        let (normal, weight) = if area.is_normal() { (cross * area.recip(), area * angle) } else { (DVec3::ZERO, 0.0) };
        Self { corner, vertex, neighbours, normal, weight, group: geometry.shapes.smoothing_of(triangle), fan }
    }

    fn is_smooth_with(&self, other: &Self) -> bool {
        let min_cosine = if self.group == CREASED { CREASE_COSINE } else { -1.0 };
        self.group == other.group && self.group != FLAT && self.normal.dot(other.normal) >= min_cosine
    }
}

/// The results for a range of positions.
#[derive(Default)]
struct Generated {
    /// Each vertex, with the normal of its first fan.
    normals: Vec<(u32, Vec3)>,
    /// A vertex to copy for each further fan, with the normal of that.
    copies: Vec<(u32, Vec3)>,
    /// Each corner that moves to a copy, with the index of that.
    moved: Vec<(u32, u32)>,
}

impl Generated {
    fn of(geometry: &Geometry, adjacency: &Adjacency, positions: Range<usize>) -> Self {
        let mut generated = Self::default();
        let mut wedges = Vec::new();
        for position in positions {
            wedges.clear();
            let corners = adjacency.corners_at(position).iter().enumerate();
            wedges.extend(corners.map(|(index, &corner)| Wedge::new(geometry, corner, index)));
            let Some(first) = wedges.first() else { continue };
            let mean = wedges.iter().map(|wedge| wedge.normal * wedge.weight).sum::<DVec3>().normalize_or_zero();
            let is_like_first = |wedge: &Wedge| wedge.vertex == first.vertex && wedge.group == first.group;
            let is_smooth =
                wedges.iter().all(|wedge| is_like_first(wedge) && wedge.normal.dot(mean) > HALF_CREASE_COSINE);
            if !is_smooth || first.group == FLAT {
                generated.add_fans(geometry, &mut wedges);
            } else if lacks_normal(geometry, first.vertex) {
                generated.normals.push((first.vertex, mean.as_vec3()));
            }
        }
        generated
    }

    fn add_fans(&mut self, geometry: &Geometry, wedges: &mut Vec<Wedge>) {
        join_fans(wedges);
        let mut sums = vec![DVec3::ZERO; wedges.len()];
        wedges.iter().for_each(|wedge| sums[wedge.fan] += wedge.normal * wedge.weight);
        wedges.retain(|wedge| lacks_normal(geometry, wedge.vertex));
        wedges.sort_unstable_by_key(|wedge| (wedge.vertex, wedge.fan));
        for of_vertex in wedges.chunk_by(|a, b| a.vertex == b.vertex) {
            for (index, fan) in of_vertex.chunk_by(|a, b| a.fan == b.fan).enumerate() {
                let normal = (fan[0].vertex, sums[fan[0].fan].normalize_or_zero().as_vec3());
                if index == 0 {
                    self.normals.push(normal);
                } else {
                    self.moved.extend(fan.iter().map(|wedge| (wedge.corner, self.copies.len() as u32)));
                    self.copies.push(normal);
                }
            }
        }
    }
}

/// Leaves the same `fan` in all wedges that smooth edges connect.
fn join_fans(wedges: &mut [Wedge]) {
    let with_area = wedges.iter().enumerate().filter(|(_, wedge)| wedge.weight > 0.0);
    let mut edges = Vec::from_iter(with_area.flat_map(|(index, wedge)| wedge.neighbours.map(|far| (far, index))));
    edges.sort_unstable();
    for &[(far, a), (other_far, b)] in edges.array_windows() {
        if far == other_far && wedges[a].is_smooth_with(&wedges[b]) {
            let root = find_root(wedges, a);
            wedges[root].fan = find_root(wedges, b);
        }
    }
    for index in 0..wedges.len() {
        wedges[index].fan = find_root(wedges, index);
    }
}

fn find_root(wedges: &mut [Wedge], mut index: usize) -> usize {
    while wedges[index].fan != index {
        wedges[index].fan = wedges[wedges[index].fan].fan;
        index = wedges[index].fan;
    }
    index
}

fn lacks_normal(geometry: &Geometry, vertex: u32) -> bool {
    Vec3::from(geometry.normals[vertex as usize]).try_normalize().is_none()
}

impl Geometry {
    pub(super) fn generate_normals(&mut self) {
        if self.shapes.triangles.indices.is_empty() {
            return;
        }
        if self.normals.is_empty() {
            self.normals = vec![[0.0; 3]; self.vertex_count()];
        }
        if !self.shapes.triangles.indices.iter().any(|&vertex| lacks_normal(self, vertex)) {
            return;
        }
        let adjacency = Adjacency::of(self);
        let count = self.positions.len();
        let jobs = (0..count).step_by(POSITIONS_PER_JOB).map(|start| start..count.min(start + POSITIONS_PER_JOB));
        for jobs in Vec::from_iter(jobs).chunks(JOBS_AT_ONCE) {
            let results: Vec<_> = jobs.par_iter().map(|job| Generated::of(self, &adjacency, job.clone())).collect();
            results.into_iter().for_each(|generated| self.apply(generated));
        }
    }

    fn apply(&mut self, Generated { normals, copies, moved }: Generated) {
        for (vertex, normal) in normals {
            self.normals[vertex as usize] = normal.into();
        }
        let first_copy = self.vertex_count() as u32;
        if self.position_indices.is_empty() && !copies.is_empty() {
            self.position_indices.extend(0..first_copy);
        }
        for (vertex, normal) in copies {
            self.position_indices.push(self.position_index(vertex));
            self.normals.push(normal.into());
            self.uvs.extend(self.uvs.get(vertex as usize).copied());
            self.colors.extend(self.colors.get(vertex as usize).copied());
        }
        for (corner, copy) in moved {
            self.shapes.triangles.indices[corner as usize] = first_copy + copy;
        }
    }
}
