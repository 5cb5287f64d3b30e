//! What lets a mesh bend: the joints that pull on its vertices, and its morph targets.

use super::{Bounds, Mesh};
use crate::{Error, Result};
use glam::{DAffine3, DVec3, Vec3};

/// How far each vertex of a mesh moves at a weight of 1.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget {
    /// Added to the positions.
    pub positions: Option<Vec<[f32; 3]>>,
    /// Added to the normals.
    pub normals: Option<Vec<[f32; 3]>>,
    /// Added to the tangents' directions.
    pub tangents: Option<Vec<[f32; 3]>>,
}

/// Four joints for each vertex, and their weights.
#[derive(Clone)]
pub(crate) struct Influences {
    pub joints: Vec<[u16; 4]>,
    pub weights: Vec<[f32; 4]>,
}

#[derive(Clone, Default)]
pub(crate) struct Deformation {
    pub influences: Vec<Influences>,
    pub targets: Vec<MorphTarget>,
    /// Around the vertices that each joint pulls on.
    joint_bounds: Vec<Bounds>,
    /// Around the vertices that none does.
    unskinned_bounds: Bounds,
    /// Around each target's moves.
    target_bounds: Vec<Bounds>,
}

impl Deformation {
    pub fn joint_count(&self) -> usize {
        self.joint_bounds.len()
    }
}

impl Mesh {
    /// Gives each vertex four joints of a [`Skin`](crate::Skin), and their weights. Call it again for four more.
    ///
    /// A vertex's weights are scaled to add up to 1. One with no weight at all moves with the first joint.
    pub fn with_joints(mut self, joints: Vec<[u16; 4]>, weights: Vec<[f32; 4]>) -> Result<Self> {
        let mut weights = self.one_per_vertex("joint weights", weights)?;
        if joints.len() != weights.len() {
            return Err(Error::invalid(
                "mesh",
                format!("{} sets of joints for {} vertices", joints.len(), weights.len()),
            ));
        }
        weights.as_flattened_mut().iter_mut().for_each(|weight| *weight = weight.max(0.0));

        let Deformation { influences, joint_bounds, unskinned_bounds, .. } = &mut self.deformation;
        influences.push(Influences { joints, weights });
        *unskinned_bounds = Bounds::EMPTY;
        joint_bounds.resize(joint_bounds.len().max(1), Bounds::EMPTY);
        for (vertex, &position) in self.positions.iter().enumerate() {
            let position = Vec3::from(position).as_dvec3();
            let pulls = influences.iter().flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex]));
            let mut joints = pulls.filter(|&(_, weight)| weight > 0.0).map(|(joint, _)| usize::from(joint)).peekable();
            if joints.peek().is_none() {
                *unskinned_bounds = unskinned_bounds.including(position);
            }
            for joint in joints {
                joint_bounds.resize(joint_bounds.len().max(joint + 1), Bounds::EMPTY);
                joint_bounds[joint] = joint_bounds[joint].including(position);
            }
        }
        Ok(self)
    }

    /// Adds a target for the next of an entity's [`MorphWeights`](crate::MorphWeights).
    pub fn with_morph_target(mut self, target: MorphTarget) -> Result<Self> {
        let checked = |moves: Option<_>| moves.map(|moves| self.one_per_vertex("morph offsets", moves)).transpose();
        let (positions, normals, tangents) =
            (checked(target.positions)?, checked(target.normals)?, checked(target.tangents)?);
        let moves = positions.iter().flatten().map(|&offset| Vec3::from(offset).as_dvec3());
        self.deformation.target_bounds.push(moves.fold(Bounds::around(DVec3::ZERO, DVec3::ZERO), Bounds::including));
        self.deformation.targets.push(MorphTarget { positions, normals, tangents });
        Ok(self)
    }

    /// A box that holds it when morphed by `weights` and then skinned by `palette`, which has a matrix for each
    /// of its joints or none. A skinned vertex is a blend of points in its joints' boxes, so it lies in their union.
    pub(crate) fn posed_bounds(&self, weights: &[f32], palette: &[DAffine3]) -> Bounds {
        let Deformation { joint_bounds, unskinned_bounds, target_bounds, .. } = &self.deformation;
        let (least, most) =
            target_bounds.iter().zip(weights).fold((DVec3::ZERO, DVec3::ZERO), |sum, (moves, &weight)| {
                let (a, b) = (moves.min * f64::from(weight), moves.max * f64::from(weight));
                (sum.0 + a.min(b), sum.1 + a.max(b))
            });
        let morphed = |bounds: &Bounds| Bounds { min: bounds.min + least, max: bounds.max + most };
        let Some(first) = palette.first() else { return morphed(&self.bounds()) };
        let parts = joint_bounds.iter().zip(palette).chain([(unskinned_bounds, first)]);
        parts.map(|(bounds, matrix)| morphed(bounds).transformed(matrix)).fold(Bounds::EMPTY, Bounds::union)
    }
}
