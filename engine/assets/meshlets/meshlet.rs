//! A mesh's meshlets, with the bounds by which they are culled and their level of detail is chosen.

use glam::Vec3;
use std::ops::Range;

/// A meshlet's vertices can be numbered in a byte.
pub(crate) const MAX_VERTICES: usize = 255;

#[derive(Clone)]
pub(crate) struct Meshlet {
    pub center: Vec3,
    pub radius: f32,
    /// The axis of the normal cone: the mean direction in which the triangles face.
    pub cone_axis: Vec3,
    /// The sine of the normal cone's half angle. It is 1 if the triangles face in all directions.
    pub cone_cutoff: f32,
    pub triangles: Range<u32>,
    /// The error of this meshlet. It is drawn where this error is small enough and that of `parent_lod` is not.
    pub lod: LodError,
    /// The error of the simplified meshlets that replace this one at the next level of detail.
    pub parent_lod: LodError,
}

/// A level-of-detail error: how far simplified triangles are from the original ones, and a sphere around those
/// originals.
#[derive(Clone, Copy)]
pub(crate) struct LodError {
    pub center: Vec3,
    pub radius: f32,
    pub error: f32,
}

impl LodError {
    /// The error of original triangles, which passes the test even if no error is allowed.
    pub(super) const ORIGINAL: Self = Self { center: Vec3::ZERO, radius: 0.0, error: -1.0 };
    pub(super) const NONE: Self = Self { error: f32::INFINITY, ..Self::ORIGINAL };
}

#[derive(Default)]
pub(crate) struct Meshlets {
    /// Sorted by the error of their `parent_lod` replacement, smallest first.
    pub meshlets: Vec<Meshlet>,
    /// The original triangles come first, then those of coarser levels. A line or a point repeats its last corner.
    pub triangles: Vec<[u32; 3]>,
}

impl Meshlets {
    pub(super) fn add(&mut self, indices: &[u32], bounds: &meshopt::Bounds) -> &mut Meshlet {
        let first = self.triangles.len() as u32;
        self.triangles.extend(indices.as_chunks::<3>().0);
        self.meshlets.push_mut(Meshlet {
            center: bounds.center.into(),
            radius: bounds.radius,
            cone_axis: bounds.cone_axis.into(),
            cone_cutoff: bounds.cone_cutoff,
            triangles: first..self.triangles.len() as u32,
            lod: LodError::ORIGINAL,
            parent_lod: LodError::NONE,
        })
    }
}
