//! The data by which a mesh deforms: joint weights for linear blend skinning, and morph targets (blend shapes).

use super::Bounds;
use derive_setters::Setters;
use glam::{DAffine3, DVec3, Vec3};

/// How far each vertex of a mesh moves at a weight of 1.
///
/// ```
/// # use farview::{MorphTarget, MorphWeights, prelude::*};
/// let lift = MorphTarget::default().with_positions(vec![[0.0, 2.0, 0.0]; 4]);
/// let mesh = Mesh::plane(1.0).with_morph_target(lift)?;
///
/// let mut world = World::new();
/// world.spawn((MeshRenderer::with_material(mesh, Material::default()), MorphWeights(vec![0.5])));
/// assert_eq!(world.snapshot().bounds().max.y, 1.0);
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Setters)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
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
    /// For each joint, the bounds of the vertices that it influences.
    joint_bounds: Vec<Bounds>,
    /// The bounds of the vertices that no joint influences.
    unskinned_bounds: Bounds,
    /// For each morph target, the bounds of its position offsets.
    target_bounds: Vec<Bounds>,
}

impl Deformation {
    pub fn joint_count(&self) -> usize {
        self.joint_bounds.len()
    }

    /// Adds four more joints for each of the vertices at `positions`, and updates the joints' bounds.
    pub(super) fn add_influences(&mut self, set: Influences, positions: &[[f32; 3]]) {
        let Self { influences, joint_bounds, unskinned_bounds, .. } = self;
        influences.push(set);
        *unskinned_bounds = Bounds::EMPTY;
        joint_bounds.resize(joint_bounds.len().max(1), Bounds::EMPTY);
        for (vertex, &position) in positions.iter().enumerate() {
            let position = Vec3::from(position).as_dvec3();
            let weighted = influences.iter().flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex]));
            let mut joints =
                weighted.filter(|&(_, weight)| weight > 0.0).map(|(joint, _)| usize::from(joint)).peekable();
            if joints.peek().is_none() {
                *unskinned_bounds = unskinned_bounds.including(position);
            }
            for joint in joints {
                joint_bounds.resize(joint_bounds.len().max(joint + 1), Bounds::EMPTY);
                joint_bounds[joint] = joint_bounds[joint].including(position);
            }
        }
    }

    pub(super) fn add_target(&mut self, target: MorphTarget) {
        let offsets = target.positions.iter().flatten().map(|&offset| Vec3::from(offset).as_dvec3());
        self.target_bounds.push(offsets.fold(Bounds::around(DVec3::ZERO, DVec3::ZERO), Bounds::including));
        self.targets.push(target);
    }

    /// A box that holds the mesh after it is morphed by `weights` and then skinned by `palette`.
    ///
    /// `rest` is the box of the undeformed mesh. `palette` has a matrix for each joint, or is empty. A skinned vertex
    /// is a convex combination of points in its joints' boxes, so it lies in the box around all of those.
    pub fn posed_bounds(&self, rest: Bounds, weights: &[f32], palette: &[DAffine3]) -> Bounds {
        let mut least = DVec3::ZERO;
        let mut most = DVec3::ZERO;
        for (offsets, &weight) in self.target_bounds.iter().zip(weights) {
            let [a, b] = [offsets.min, offsets.max].map(|corner| corner * f64::from(weight));
            least += a.min(b);
            most += a.max(b);
        }
        let morphed = |bounds: &Bounds| Bounds { min: bounds.min + least, max: bounds.max + most };
        let Some(first) = palette.first() else { return morphed(&rest) };
        let parts = self.joint_bounds.iter().zip(palette).chain([(&self.unskinned_bounds, first)]);
        parts.map(|(bounds, matrix)| morphed(bounds).transformed(matrix)).fold(Bounds::EMPTY, Bounds::union)
    }
}
