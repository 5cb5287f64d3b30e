//! A mesh's meshlets, with the bounds by which they are culled and their level of detail is chosen.

use glam::Vec3;
use std::ops::Range;

#[derive(Clone)]
pub(crate) struct Meshlet {
    pub center: Vec3,
    pub radius: f32,
    /// The mean facing of its triangles.
    pub cone_axis: Vec3,
    /// The sine of the angle by which they stray from it; 1 where they face every way.
    pub cone_cutoff: f32,
    pub triangles: Range<u32>,
    /// It is drawn where this is fine enough, and what would replace it is not.
    pub detail: Detail,
    pub coarser: Detail,
}

/// How far some triangles stray from the mesh's own, and a sphere around all that they stand for.
#[derive(Clone, Copy)]
pub(crate) struct Detail {
    pub center: Vec3,
    pub radius: f32,
    pub error: f32,
}

impl Detail {
    /// Fine enough even where no error is allowed.
    pub(super) const ORIGINAL: Self = Self { center: Vec3::ZERO, radius: 0.0, error: -1.0 };
    pub(super) const NONE: Self = Self { error: f32::INFINITY, ..Self::ORIGINAL };
}

#[derive(Default)]
pub(crate) struct Meshlets {
    /// By the error of what would replace them, the least first.
    pub meshlets: Vec<Meshlet>,
    /// The mesh's own, then those of coarser levels. A line or a point repeats its last corner.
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
            detail: Detail::ORIGINAL,
            coarser: Detail::NONE,
        })
    }
}
