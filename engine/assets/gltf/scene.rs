//! Puts a scene's nodes, and what they carry, together as a model.

use super::{
    Outcome, Source, Warnings, animation, cameras,
    hierarchy::{self, Visit},
    instancing, lights,
    limits::{self, Budget},
    list::Uint,
    materials::Materials,
    meshes::Meshes,
    morphs,
    schema::{Document, Node},
    skins, variants,
};
use crate::assets::{
    Transform,
    components::unit_rotation,
    import::frames_of,
    model::{Model, ModelCamera, ModelNode, ModelSummary},
    unique_id,
};
use glam::{DAffine3, DMat4, DQuat, DVec3};
use std::collections::BTreeSet;

pub fn import(
    source: &Source,
    visits: &[Visit],
    used_meshes: &BTreeSet<Uint>,
    mut warnings: Warnings,
) -> Outcome<Model> {
    let mut budget = Budget::for_accessors(source.buffers.stored_bytes(), source.buffers.decompressed_bytes());
    let mut materials = Materials::default();
    let meshes = Meshes::import(source, used_meshes, &mut materials, &mut budget, &mut warnings)?;
    let summary = ModelSummary {
        nodes: visits.len() as u64,
        meshes: meshes.asset_count as u64,
        materials: materials.count() as u64,
        ..ModelSummary::default()
    };

    let mut builder =
        ModelBuilder { source, meshes, budget, warnings, summary, nodes: Vec::with_capacity(visits.len()) };
    // This maps each node of the file to its index in the model. A sheared node becomes two frames, so that index can
    // differ from its index in `visits`.
    let mut positions: Vec<Option<usize>> = vec![None; source.document.nodes.all().len()];
    let upright = source.up.map(|up| builder.empty_frame(None, up.to_y_up())).transpose()?;
    let root = upright.is_some().then_some(0);
    builder.nodes.extend(upright);
    for visit in visits {
        let parent = visit.parent.and_then(|parent| positions[visits[parent].node]).or(root);
        positions[visit.node] = Some(builder.add_node(visit.node, parent).map_err(at(visit))?);
    }
    for (node, parent) in skins::outside_joints(source.document, visits)? {
        let frame = builder.frame_of(node, parent.and_then(|parent| positions[parent]).or(root));
        builder.nodes.push(frame.map_err(|reason| format!("node {node}: {reason}"))?);
        positions[node] = Some(builder.nodes.len() - 1);
    }

    let ModelBuilder { mut nodes, mut summary, mut warnings, mut budget, .. } = builder;
    let id = unique_id();
    let skins = skins::import(source, &mut nodes, &positions, &mut budget)?;
    let animations = animation::import(source, id, &nodes, &positions, &mut budget)?;
    summary.textures = materials.finish(source, &mut warnings)? as u64;
    let scenes = hierarchy::scene_names(source.document).into();
    let variants = variants::names(source.document).into();
    let nodes = nodes.into();
    let warnings = warnings.finish();
    Ok(Model {
        id,
        nodes,
        skins,
        animations,
        warnings,
        summary,
        scenes,
        variants,
        joints: [].into(),
        files: [].into(),
        source: None,
    })
}

/// Finds the meshes in use, and refuses a scene of too many entities before anything is decoded.
pub fn find_used_meshes(document: &Document, visits: &[Visit]) -> Outcome<BTreeSet<Uint>> {
    let mut used_meshes = BTreeSet::new();
    let mut entities = visits.len() as u64;
    for visit in visits {
        let node = &document.nodes.all()[visit.node];
        let Some(mesh) = node.mesh else { continue };
        used_meshes.insert(mesh);
        let primitives = document.meshes.get(mesh).map_err(at(visit))?.primitives.len() as u64;
        let children = if primitives > 1 { primitives } else { 0 };
        entities += match &node.extensions.instancing {
            Some(instances) => instancing::count(document, instances).map_err(at(visit))? as u64 * (1 + children),
            None => children,
        };
        limits::check("entities", entities, limits::ENTITIES)?;
    }
    Ok(used_meshes)
}

fn at(visit: &Visit) -> impl Fn(String) -> String {
    move |reason| format!("node {}: {reason}", visit.node)
}

/// Returns an extra parent frame if the node's matrix shears, and the node's own frame.
fn frames(node: &Node) -> (Option<Transform>, Transform) {
    if let Some(matrix) = &node.matrix {
        return frames_of(DAffine3::from_mat4(DMat4::from_cols_array(matrix)));
    }
    let rotation = node.rotation.map_or(DQuat::IDENTITY, |xyzw| unit_rotation(xyzw.into()));
    let scale = node.scale.map_or(DVec3::ONE, DVec3::from);
    (None, Transform { translation: node.translation.into(), rotation, scale })
}

struct ModelBuilder<'a> {
    source: &'a Source<'a>,
    meshes: Meshes,
    budget: Budget,
    warnings: Warnings,
    summary: ModelSummary,
    nodes: Vec<ModelNode>,
}

impl ModelBuilder<'_> {
    /// Adds a node, and returns the index of the frame that its children belong in.
    fn add_node(&mut self, index: usize, parent: Option<usize>) -> Outcome<usize> {
        let document = self.source.document;
        let node = &document.nodes.all()[index];
        let mut frame = self.frame_of(index, parent)?;
        frame.hides = node.extensions.visibility.visible == Some(false);
        frame.is_hidden |= frame.hides;

        let mut names = [node.name.as_ref(), None, None, None];
        if let Some(camera_index) = node.camera {
            let camera = document.cameras.get(camera_index)?;
            let projection = cameras::convert(camera, camera_index, &mut self.warnings);
            frame.camera = projection.map(|projection| ModelCamera { projection, order: (camera_index.0, index) });
            names[1] = camera.name.as_ref();
        }
        if let Some(mesh) = node.mesh {
            self.add_mesh(node, mesh, &mut frame)?;
            names[2] = document.meshes.get(mesh)?.name.as_ref();
        }
        if let Some(reference) = &node.extensions.lights_punctual {
            let light = document.extensions.lights_punctual.lights.get(reference.light)?;
            frame.light = lights::convert(light, reference.light, &mut self.warnings);
            names[3] = light.name.as_ref();
        }
        // Any number of nodes can copy one name, so its length is limited.
        let name = names.into_iter().flatten().find(|name| !name.is_empty());
        frame.name = name.map(|name| name[..name.floor_char_boundary(limits::NAME_BYTES)].into());

        self.summary.cameras += u64::from(frame.camera.is_some());
        self.summary.lights += u64::from(frame.light.is_some());
        self.nodes.push(frame);
        Ok(self.nodes.len() - 1)
    }

    /// Makes the node's frame, still empty. A `Transform` cannot shear, so a node that does gets an extra parent frame
    /// first.
    fn frame_of(&mut self, index: usize, mut parent: Option<usize>) -> Outcome<ModelNode> {
        let (outer, transform) = frames(&self.source.document.nodes.all()[index]);
        if let Some(outer) = outer {
            self.nodes.push(self.empty_frame(parent, outer)?);
            parent = Some(self.nodes.len() - 1);
        }
        self.empty_frame(parent, transform)
    }

    fn empty_frame(&self, parent: Option<usize>, transform: Transform) -> Outcome<ModelNode> {
        let to_model = parent.map_or(DAffine3::IDENTITY, |parent| self.nodes[parent].to_model) * transform.to_affine();
        if !to_model.is_finite() {
            return Err("its transform is too large to be finite".into());
        }
        let is_hidden = parent.is_some_and(|parent| self.nodes[parent].is_hidden);
        Ok(ModelNode { parent, transform, to_model, is_hidden, ..ModelNode::default() })
    }

    fn add_mesh(&mut self, node: &Node, mesh: Uint, frame: &mut ModelNode) -> Outcome<()> {
        if node.skin.is_some() && node.extensions.instancing.is_some() {
            self.warnings.add("instances cannot share a skin, so they keep their bind pose");
        }
        let mesh = &self.meshes.by_index[&mesh];
        frame.primitives = mesh.primitives.clone();
        let mut copies = 1;
        if let Some(instancing) = &node.extensions.instancing {
            let instances = instancing::read(self.source, instancing, &mut self.budget)?;
            copies = instances.count as u64;
            self.summary.instances += copies;
            frame.instances = Some(instances);
        }
        let entities = copies as usize * frame.primitives.len();
        frame.weights = morphs::rest_weights(self.source.document, node, entities, &mut self.budget)?;
        if !frame.is_hidden {
            self.summary.triangles += mesh.triangles * copies;
        }
        Ok(())
    }
}
