//! Reads morph targets, and the weights that a node starts with.

use super::{
    Outcome, Source, Warnings,
    accessor::{Accessor, open_attribute, vertices},
    limits::Budget,
    list::Uint,
    schema::{Document, Node, Primitive},
};
use crate::assets::{Mesh, MorphTarget};
use std::sync::Arc;

const MORPHED: [&str; 3] = ["POSITION", "NORMAL", "TANGENT"];

/// The accessors of each target's positions, normals and tangents.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TargetsKey(Vec<[Option<Uint>; 3]>);

impl TargetsKey {
    pub fn of(primitive: &Primitive, warnings: &mut Warnings) -> Self {
        if primitive.targets.iter().flat_map(|target| target.keys()).any(|name| !MORPHED.contains(&name.as_str())) {
            warnings.add("morph targets move positions, normals and tangents only");
        }
        // An attribute that the primitive lacks has nothing to be added to.
        let morphed = MORPHED.map(|name| primitive.attributes.contains_key(name).then_some(name));
        Self(primitive.targets.iter().map(|target| morphed.map(|name| target.get(name?).copied())).collect())
    }

    /// Checks that each accessor has `count` elements, and charges the budget for the `kept` that will be decoded.
    pub fn open<'a>(&self, source: &'a Source, count: usize, kept: usize, budget: &mut Budget) -> Outcome<Targets<'a>> {
        budget.spend(self.0.iter().flatten().flatten().count(), kept * size_of::<[f32; 3]>())?;
        let open = |(index, accessors): (usize, &[Option<Uint>; 3])| {
            let opened = accessors.map(|accessor| open_attribute(source, accessor, count, budget));
            let [positions, normals, tangents] =
                opened.map(|opened| opened.map_err(|reason| format!("target {index}: {reason}")));
            Ok([positions?, normals?, tangents?])
        };
        self.0.iter().enumerate().map(open).collect::<Outcome<_>>().map(Targets)
    }
}

pub struct Targets<'a>(Vec<[Option<Accessor<'a, 3>>; 3]>);

impl Targets<'_> {
    pub fn add_to(&self, mesh: Mesh, only: Option<&[u32]>) -> Outcome<Mesh> {
        let read = |moves: &Option<Accessor<3>>| moves.as_ref().map(|moves| vertices(moves, only)).transpose();
        self.0.iter().try_fold(mesh, |mesh, [positions, normals, tangents]| {
            let target =
                MorphTarget { positions: read(positions)?, normals: read(normals)?, tangents: read(tangents)? };
            mesh.with_morph_target(target).map_err(|error| error.to_string())
        })
    }
}

/// The number of morph targets of a node's mesh. It is the most that any primitive has, because exporters omit the
/// targets of a primitive that none of them moves.
pub fn target_count(document: &Document, node: &Node) -> Outcome<usize> {
    let Some(mesh) = node.mesh else { return Ok(0) };
    Ok(document.meshes.get(mesh)?.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0))
}

/// The node's weights, or else its mesh's, or else zeros. The budget is charged a copy for each of the node's
/// `entities`.
pub fn rest_weights(
    document: &Document,
    node: &Node,
    entities: usize,
    budget: &mut Budget,
) -> Outcome<Option<Arc<[f32]>>> {
    let Some(mesh) = node.mesh else { return Ok(None) };
    let count @ 1.. = target_count(document, node)? else { return Ok(None) };
    budget.spend(entities + 1, count * size_of::<f32>())?;
    match node.weights.as_ref().or(document.meshes.get(mesh)?.weights.as_ref()) {
        None => Ok(Some(vec![0.0; count].into())),
        Some(weights) if weights.len() == count => Ok(Some(weights.as_slice().into())),
        Some(weights) => {
            Err(format!("{} weights are given for the {count} morph targets of mesh {mesh}", weights.len()))
        }
    }
}
