//! Reads the joints and weights of vertices, and the skins that they refer to.

use super::{
    Outcome, Source,
    accessor::{Accessor, open_attribute, vertices},
    hierarchy::{self, Visit},
    limits::{self, Budget},
    list::Uint,
    schema::{Document, Primitive},
};
use crate::assets::{
    Mesh,
    model::{ModelNode, ModelSkin},
};
use glam::{DAffine3, Mat4};
use std::{
    collections::{BTreeSet, HashMap, hash_map::Entry},
    sync::Arc,
};

/// The bytes of one joint's matrix in the palette of each primitive.
const POSED_JOINT_BYTES: usize = 48;

/// The accessors of `JOINTS_n` and `WEIGHTS_n`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct JointsKey(Vec<(Uint, Uint)>);

impl JointsKey {
    pub fn of(primitive: &Primitive) -> Outcome<Self> {
        let mut sets = Vec::new();
        loop {
            let set = sets.len();
            match ["JOINTS", "WEIGHTS"].map(|name| primitive.attributes.get(&format!("{name}_{set}"))) {
                [None, None] => return Ok(Self(sets)),
                [Some(&joints), Some(&weights)] => sets.push((joints, weights)),
                _ => return Err(format!("it has only one of JOINTS_{set} and WEIGHTS_{set}")),
            }
            limits::check("sets of joints", sets.len() as u64, limits::JOINT_SETS)?;
        }
    }

    /// Checks that each accessor has `count` elements, and charges the budget for the `kept` that will be decoded.
    pub fn open<'a>(&self, source: &'a Source, count: usize, kept: usize, budget: &mut Budget) -> Outcome<Joints<'a>> {
        budget.spend(self.0.len(), kept * size_of::<([u16; 4], [f32; 4])>())?;
        let mut sets = Vec::new();
        for &(joints, weights) in &self.0 {
            let joints = open_attribute(source, Some(joints), count, budget)?;
            sets.extend(joints.zip(open_attribute(source, Some(weights), count, budget)?));
        }
        Ok(Joints(sets))
    }
}

pub struct Joints<'a>(Vec<(Accessor<'a, 4>, Accessor<'a, 4>)>);

impl Joints<'_> {
    pub fn add_to(&self, mesh: Mesh, only: Option<&[u32]>) -> Outcome<Mesh> {
        self.0.iter().try_fold(mesh, |mesh, (joints, weights)| {
            let numbers = vertices(joints, only)?;
            if let Some(odd) = numbers.as_flattened().iter().find(|&&number| f32::from(number as u16) != number) {
                return Err(format!("accessor {} holds {odd:?}, which is not the index of a joint", joints.index));
            }
            let indices = numbers.iter().map(|four| four.map(|number| number as u16)).collect();
            mesh.with_joints(indices, vertices(weights, only)?).map_err(|error| error.to_string())
        })
    }
}

/// Lists the joints that the scene's skins need but that are outside the scene, as pairs of a node and its parent.
/// Ancestors come first.
pub fn outside_joints(document: &Document, visits: &[Visit]) -> Outcome<Vec<(usize, Option<usize>)>> {
    let skins: BTreeSet<Uint> = visits.iter().filter_map(|visit| document.nodes.all()[visit.node].skin).collect();
    if skins.is_empty() {
        return Ok(Vec::new());
    }
    let parents = hierarchy::parents(document)?;
    let mut outside = Vec::new();
    let mut is_placed = vec![false; parents.len()];
    visits.iter().for_each(|visit| is_placed[visit.node] = true);
    for skin in skins {
        for &joint in &document.skins.get(skin)?.joints {
            document.nodes.get(joint).map_err(|reason| format!("skin {skin}: {reason}"))?;
            let ancestors = std::iter::successors(Some(joint.0), |&node| parents[node]);
            let start = outside.len();
            let missing = ancestors.take_while(|&node| !std::mem::replace(&mut is_placed[node], true));
            outside.extend(missing.map(|node| (node, parents[node])));
            outside[start..].reverse();
        }
    }
    Ok(outside)
}

/// Reads the skins, and gives each skinned node the index of its own. `positions` maps each node of the file to its
/// index in `nodes`, and must have all the joints.
pub fn import(
    source: &Source,
    nodes: &mut [ModelNode],
    positions: &[Option<usize>],
    budget: &mut Budget,
) -> Outcome<Arc<[ModelSkin]>> {
    let mut skins = Vec::new();
    let mut places = HashMap::new();
    for (index, (in_file, position)) in source.document.nodes.all().iter().zip(positions).enumerate() {
        let Some(skin) = in_file.skin else { continue };
        let Some(position) = *position else { continue };
        let node = &mut nodes[position];
        let needed = node.primitives.iter().map(|primitive| primitive.mesh.get().deformation().joint_count()).max();
        let Some(needed @ 1..) = needed else { continue };
        if node.instances.is_some() {
            continue;
        }
        let place = match places.entry(skin) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                skins.push(read(source, skin, positions, budget).map_err(|reason| format!("skin {skin}: {reason}"))?);
                *new.insert(skins.len() - 1)
            }
        };
        let count = skins[place].len();
        if needed > count {
            return Err(format!("node {index}: its mesh uses joint {}, past the {count} of skin {skin}", needed - 1));
        }
        budget.spend(node.primitives.len(), count * POSED_JOINT_BYTES)?;
        node.skin = Some(place);
    }
    Ok(skins.into())
}

fn read(source: &Source, skin: Uint, positions: &[Option<usize>], budget: &mut Budget) -> Outcome<ModelSkin> {
    let skin = source.document.skins.get(skin)?;
    let count = skin.joints.len();
    budget.spend(count, size_of::<(usize, DAffine3)>())?;
    let matrices = skin.inverse_bind_matrices.map(|index| Accessor::<16>::open(source, index, budget)).transpose()?;
    if let Some(short) = matrices.as_ref().filter(|matrices| matrices.count < count) {
        return Err(format!("accessor {} has {} matrices for {count} joints", short.index, short.count));
    }
    let joint = |(number, position): (usize, usize)| {
        let Some(matrices) = &matrices else { return Ok((position, DAffine3::IDENTITY)) };
        let matrix = DAffine3::from_mat4(Mat4::from_cols_array(&matrices.floats(number)).as_dmat4());
        if !matrix.is_finite() {
            return Err(format!("accessor {} holds a matrix that is not finite", matrices.index));
        }
        Ok((position, matrix))
    };
    skin.joints.iter().filter_map(|joint| positions[joint.0]).enumerate().map(joint).collect()
}
