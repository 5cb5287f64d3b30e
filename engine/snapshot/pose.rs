//! The pose of a skinned or morphed object: its matrix palette and its morph weights.

use crate::assets::{Bounds, Mesh};
use glam::{DAffine3, Vec4};

/// How one object's mesh is deformed, in the object's frame.
#[derive(PartialEq)]
pub(crate) struct Pose {
    /// The matrix palette: three rows for each of the mesh's joints. It is empty if there is no skin.
    pub palette: Vec<[Vec4; 3]>,
    pub weights: Vec<f32>,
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
}
