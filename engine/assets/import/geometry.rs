//! The vertices and shapes of a file, before they become meshes.

use super::{Outcome, limits};
use crate::assets::Topology;
use glam::DVec3;
use std::ops::Range;

/// The smoothing group of triangles that are shaded flat.
pub const FLAT: u32 = 0;
/// The smoothing group of triangles that are smooth except across creases. Those of any other group are smooth across
/// every edge that they share.
pub const CREASED: u32 = u32::MAX;

/// The normals, UVs and colours are each empty, or one for each vertex.
#[derive(Default)]
pub struct Geometry {
    /// They stay in f64 until each mesh has an origin near it.
    pub positions: Vec<DVec3>,
    /// The index of each vertex's position. It is empty if that is the vertex's own index.
    pub position_indices: Vec<u32>,
    /// A zero stands for a normal that has to be generated.
    pub normals: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    pub colors: Vec<[f32; 4]>,
    pub shapes: Shapes,
}

impl Geometry {
    pub(super) fn vertex_count(&self) -> usize {
        if self.position_indices.is_empty() { self.positions.len() } else { self.position_indices.len() }
    }

    #[inline]
    pub(super) fn position_index(&self, vertex: u32) -> u32 {
        self.position_indices.get(vertex as usize).copied().unwrap_or(vertex)
    }

    #[inline]
    pub(super) fn position(&self, vertex: u32) -> DVec3 {
        self.positions[self.position_index(vertex) as usize]
    }
}

/// Triangles, lines and points by the indices of their vertices. Each belongs to a part, which is a number that the
/// importer gives to a combination of an object and a material.
#[derive(Default)]
pub struct Shapes {
    pub(super) triangles: ShapeList,
    pub(super) lines: ShapeList,
    pub(super) points: ShapeList,
    /// The indices of each face with more than three corners. It is a fan until all positions are known.
    pub(super) polygons: Vec<Range<u32>>,
    /// The first triangle of each run that has one smoothing group, and that group. Before the first it is [`CREASED`].
    smoothing: Vec<(u32, u32)>,
}

#[derive(Default)]
pub(super) struct ShapeList {
    pub indices: Vec<u32>,
    /// A part, and a range of indices that belongs to it.
    pub runs: Vec<(u32, Range<usize>)>,
    /// The cell of each run, once a wide cloud of points has been sorted into cells.
    pub cells: Vec<[i64; 3]>,
}

impl ShapeList {
    #[inline]
    fn extend(&mut self, part: u32, indices: impl Iterator<Item = u32>) -> Outcome<()> {
        let start = self.indices.len();
        limits::check("corners", (start + indices.size_hint().0) as u64, limits::CORNERS)?;
        self.indices.extend(indices);
        match self.runs.last_mut() {
            Some((last, run)) if *last == part => run.end = self.indices.len(),
            _ => self.runs.push((part, start..self.indices.len())),
        }
        Ok(())
    }
}

impl Shapes {
    /// A face with fewer than three corners has no area, and is left out.
    #[inline]
    pub fn add_face(&mut self, part: u32, corners: &[u32]) -> Outcome<()> {
        match corners {
            [_, _, _] => self.triangles.extend(part, corners.iter().copied()),
            [first, rest @ ..] if rest.len() > 2 => {
                let start = self.triangles.indices.len() as u32;
                self.triangles.extend(part, rest.windows(2).flat_map(|edge| [*first, edge[0], edge[1]]))?;
                self.polygons.push(start..self.triangles.indices.len() as u32);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Each three corners are a triangle.
    pub fn add_triangles(&mut self, part: u32, corners: impl Iterator<Item = u32>) -> Outcome<()> {
        self.triangles.extend(part, corners)
    }

    pub fn add_triangle_strip(&mut self, part: u32, corners: &[u32]) -> Outcome<()> {
        // Every other triangle is turned over, so that all face the same way.
        let mut triangles = corners.windows(3).enumerate().map(|(i, v)| [v[0], v[1 + i % 2], v[2 - i % 2]]);
        triangles.try_for_each(|triangle| self.add_face(part, &triangle))
    }

    pub fn add_line_strip(&mut self, part: u32, corners: &[u32]) -> Outcome<()> {
        self.lines.extend(part, corners.windows(2).flat_map(|line| [line[0], line[1]]))
    }

    pub fn add_points(&mut self, part: u32, vertices: impl Iterator<Item = u32>) -> Outcome<()> {
        self.points.extend(part, vertices)
    }

    /// Sets the smoothing group of the faces that are added from now on.
    pub fn set_smoothing(&mut self, group: u32) {
        self.smoothing.push((self.triangles.indices.len() as u32 / 3, group));
    }

    #[inline]
    pub(super) fn smoothing_of(&self, triangle: u32) -> u32 {
        let run = self.smoothing.partition_point(|&(first, _)| first <= triangle);
        run.checked_sub(1).map_or(CREASED, |run| self.smoothing[run].1)
    }

    pub fn is_empty(&self) -> bool {
        [&self.triangles, &self.lines, &self.points].iter().all(|list| list.indices.is_empty())
    }

    pub(super) fn list(&self, topology: Topology) -> &ShapeList {
        match topology {
            Topology::Triangles => &self.triangles,
            Topology::Lines => &self.lines,
            Topology::Points => &self.points,
        }
    }
}
