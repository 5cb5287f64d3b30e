//! The pose of a skinned or morphed object: its matrix palette and its morph weights.

use crate::assets::{Bounds, Mesh};
use glam::{DAffine3, Vec3, Vec4};
use rayon::prelude::*;

/// How one object's mesh is deformed, in the object's frame.
#[derive(PartialEq)]
pub(crate) struct Pose {
    /// The matrix palette: three rows for each of the mesh's joints. It is empty if there is no skin.
    pub palette: Vec<[Vec4; 3]>,
    pub weights: Vec<f32>,
    /// A box that is quick to find and sure to hold the posed mesh. It can be many times too large.
    pub bounds: Bounds,
}

impl Pose {
    /// Whether the pose changes the mesh at all.
    pub fn deforms(&self) -> bool {
        !self.palette.is_empty() || self.weights.iter().any(|&weight| weight != 0.0)
    }

    /// `frame` is the object's. It and the `joints` are in the world.
    pub fn new(mesh: &Mesh, frame: &DAffine3, joints: &[DAffine3], mut weights: Vec<f32>) -> Self {
        weights.truncate(mesh.deformation().targets.len());
        weights.iter_mut().filter(|weight| !weight.is_finite()).for_each(|weight| *weight = 0.0);
        let undo = frame.matrix3.inverse();
        let relative = |joint: &DAffine3| {
            let matrix =
                DAffine3::from_mat3_translation(undo * joint.matrix3, undo * (joint.translation - frame.translation));
            // A joint whose matrix is not finite leaves its vertices at rest.
            if matrix.as_affine3a().is_finite() { matrix } else { DAffine3::IDENTITY }
        };
        let palette: Vec<DAffine3> = joints.iter().map(relative).collect();
        let bounds = mesh.deformation().posed_bounds(mesh.bounds(), &weights, &palette);
        let rows = |m: &DAffine3| [0, 1, 2].map(|row| m.matrix3.row(row).extend(m.translation[row]).as_vec4());
        Self { palette: palette.iter().map(rows).collect(), weights, bounds }
    }

    /// The smallest box in the world around the posed vertices. `frame` is the object's.
    pub fn exact_bounds(&self, mesh: &Mesh, frame: &DAffine3) -> Bounds {
        let points = self.positions(mesh).map(|position| frame.transform_point3(position.as_dvec3()));
        let parts = points.filter(|point| point.is_finite()).fold(Bounds::default, Bounds::including);
        parts.reduce(Bounds::default, Bounds::union)
    }

    /// The posed vertices, in the object's frame.
    pub fn positions(&self, mesh: &Mesh) -> impl ParallelIterator<Item = Vec3> {
        let deformation = mesh.deformation();
        let weighted = deformation.targets.iter().zip(&self.weights).filter(|&(_, &weight)| weight != 0.0);
        let targets =
            Vec::from_iter(weighted.filter_map(|(target, &weight)| Some((target.positions.as_ref()?, weight))));
        let posed = move |(vertex, &rest): (usize, &[f32; 3])| {
            let offset: Vec3 = targets.iter().map(|&(offsets, weight)| Vec3::from(offsets[vertex]) * weight).sum();
            self.skinned(mesh, vertex, Vec3::from(rest) + offset)
        };
        mesh.positions().par_iter().enumerate().with_min_len(4096).map(posed)
    }

    /// Linear blend skinning, as in deform.comp.
    fn skinned(&self, mesh: &Mesh, vertex: usize, position: Vec3) -> Vec3 {
        let Some(first_joint) = self.palette.first() else { return position };
        let moved_by = |rows: &[Vec4; 3]| Vec3::from(rows.map(|row| row.dot(position.extend(1.0))));
        let mut sum = Vec3::ZERO;
        let mut total = 0.0;
        for set in &mesh.deformation().influences {
            for (joint, weight) in set.joints[vertex].into_iter().zip(set.weights[vertex]) {
                if weight > 0.0 {
                    sum += moved_by(&self.palette[usize::from(joint)]) * weight;
                    total += weight;
                }
            }
        }
        if total > 0.0 { sum / total } else { moved_by(first_joint) }
    }
}
