//! Turns a model into entities.

use super::{
    JointValues, MeshRenderer, ModelPart, MorphWeights, Name, Skin, Visibility, World,
    parts::{Parts, renderer},
};
use crate::assets::{Instances, Model, ModelLight, ModelNode, Primitive, Transform};
use hecs::{Entity, EntityBuilder};
use std::collections::{BTreeMap, HashMap};

const PARENT_EXISTS: &str = "a model's parents are spawned before their children";

/// The entities of a model that a program most often needs. The rest are descendants of `root`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpawnedModel {
    /// The frame of the file's coordinates. Move, hide or despawn the whole model through it.
    pub root: Entity,
    /// In the order of the file's cameras, and of their nodes where several share one.
    pub cameras: Vec<Entity>,
    /// One for each copy made by `EXT_mesh_gpu_instancing`, as a child of its node's entity.
    pub instances: Vec<Entity>,
    pub(super) model: u64,
    /// The entity of each of the model's nodes.
    pub(super) nodes: Vec<Entity>,
    /// The entities that take a node's morph weights.
    pub(super) morphed: BTreeMap<usize, Vec<Entity>>,
}

impl World {
    /// Makes an entity for each of the model's nodes and instances, under a new root entity at `root`.
    ///
    /// A node's entity has its [`Name`], or else that of its camera, mesh or light. A mesh of several
    /// primitives has a child entity for each. A [`Skin`] and [`MorphWeights`] go where the [`MeshRenderer`] is.
    /// The root of a model from a file has a [`ModelInstance`](crate::ModelInstance), and the other entities a
    /// [`ModelPart`].
    pub fn spawn_model(&mut self, model: &Model, root: Transform) -> SpawnedModel {
        let root = match &model.source {
            Some(source) => self.spawn((root, source.clone())),
            None => self.spawn((root,)),
        };
        self.spawn_model_parts(model, root)
    }

    pub(super) fn spawn_model_parts(&mut self, model: &Model, root: Entity) -> SpawnedModel {
        let mut cameras = Vec::new();
        let mut instances = Vec::new();
        let mut deformed = Vec::new();
        let mut entities: Vec<Entity> = Vec::with_capacity(model.nodes.len());
        let mut parts = Parts {
            model: model.clone(),
            entities: Vec::new(),
            links: [].into(),
            skins: HashMap::new(),
            morph_weights: HashMap::new(),
        };
        self.reserve_instances(model);
        let mut components = EntityBuilder::new();
        for node in model.nodes.iter() {
            components.add(node.transform).add(ModelPart);
            if let Some(name) = &node.name {
                components.add(Name::new(name));
            }
            if node.hides {
                components.add(Visibility::Hidden);
            }
            if let Some(camera) = model.camera_of(node) {
                components.add(camera.projection);
            }
            match model.light_of(node) {
                Some(ModelLight::Sun(light)) => components.add(light.clone()),
                Some(ModelLight::Point(light)) => components.add(light.clone()),
                Some(ModelLight::Spot(light)) => components.add(light.clone()),
                None => &mut components,
            };
            if let ([only], None) = (&*node.primitives, &node.instances) {
                components.add(renderer(only));
            }
            let parent = node.parent.map_or(root, |parent| entities[parent]);
            let entity = self.spawn_child(parent, components.build()).expect(PARENT_EXISTS);
            let first_instance = instances.len();
            match &node.instances {
                Some(copies) => instances.extend(self.spawn_instances(entity, copies, &node.primitives)),
                None if node.primitives.len() > 1 => self.spawn_primitives(entity, &node.primitives),
                None => {}
            }
            if node.skin.is_some() || node.weights.is_some() {
                let frames = if node.instances.is_some() { &instances[first_instance..] } else { &[entity] };
                deformed.push((entities.len(), self.drawn_entities(frames, node)));
            }
            cameras.extend(model.camera_of(node).map(|camera| (camera.order, entity)));
            entities.push(entity);
            parts.entities.push(entity);
            for child in self.children(entity) {
                parts.entities.push(child);
                parts.entities.extend(self.children(child));
            }
        }
        cameras.sort_unstable_by_key(|&(order, _)| order);
        let cameras = cameras.into_iter().map(|(_, entity)| entity).collect();
        let morphed = self.add_deformers(&mut parts, &entities, deformed);
        if !model.joints.is_empty() {
            parts.links = model.joints.iter().map(|joint| entities[joint.node]).collect();
            self.insert(root, (JointValues::zero(&model.joints),)).expect(PARENT_EXISTS);
        }
        self.insert(root, (parts,)).expect(PARENT_EXISTS);
        SpawnedModel { root, cameras, instances, model: model.id, nodes: entities, morphed }
    }

    /// Reserves room for all instances at once. Growing the storage node by node would copy the earlier ones many
    /// times.
    fn reserve_instances(&mut self, model: &Model) {
        let drawn = |node: &ModelNode| node.instances.as_ref().map_or(0, |copies| copies.count * node.primitives.len());
        let count: usize = model.nodes.iter().map(drawn).sum();
        // The nodes are counted too, because a node may have the same components as an instance.
        if let (1.., Ok(most)) = (count, u32::try_from(count + model.nodes.len())) {
            self.ecs.reserve::<(Transform, MeshRenderer, ModelPart)>(most);
        }
    }

    /// The entities that draw the node's primitives in each of `frames`. Those frames must have no other children yet.
    fn drawn_entities(&self, frames: &[Entity], node: &ModelNode) -> Vec<Entity> {
        match node.primitives.len() {
            1 => frames.to_vec(),
            _ => frames.iter().flat_map(|&frame| self.children(frame)).collect(),
        }
    }

    /// Adds skins and morph weights, and returns the entities that have weights, by node. It runs after all nodes are
    /// spawned, because a skin's joints may come after its mesh.
    fn add_deformers(
        &mut self,
        Parts { model, skins: part_skins, morph_weights, .. }: &mut Parts,
        nodes: &[Entity],
        deformed: Vec<(usize, Vec<Entity>)>,
    ) -> BTreeMap<usize, Vec<Entity>> {
        let skins = model.skins.iter().map(|joints| Skin::new(joints.iter().map(|&(node, bind)| (nodes[node], bind))));
        let skins = skins.collect::<Vec<_>>();
        let mut components = EntityBuilder::new();
        let mut morphed: BTreeMap<usize, Vec<Entity>> = BTreeMap::new();
        for (position, drawn) in deformed {
            let node = &model.nodes[position];
            for (entity, primitive) in drawn.into_iter().zip(node.primitives.iter().cycle()) {
                let mesh = primitive.mesh.get();
                if let Some(skin) = node.skin.filter(|_| mesh.deformation().joint_count() > 0) {
                    components.add(skins[skin].clone());
                    part_skins.insert(entity, skins[skin].clone());
                }
                if let Some(weights) = node.weights.as_ref().filter(|_| !mesh.deformation().targets.is_empty()) {
                    components.add(MorphWeights(weights.to_vec()));
                    morph_weights.insert(entity, MorphWeights(weights.to_vec()));
                    morphed.entry(position).or_default().push(entity);
                }
                self.insert(entity, components.build()).expect("it was spawned a moment ago");
            }
        }
        morphed
    }

    fn spawn_instances(&mut self, node: Entity, instances: &Instances, primitives: &[Primitive]) -> Vec<Entity> {
        if let [only] = primitives {
            let bundles = instances.transforms().map(|transform| (transform, renderer(only), ModelPart));
            return self.spawn_children(node, bundles).expect(PARENT_EXISTS);
        }
        let frames = instances.transforms().map(|transform| (transform, ModelPart));
        let frames = self.spawn_children(node, frames).expect(PARENT_EXISTS);
        for &frame in &frames {
            self.spawn_primitives(frame, primitives);
        }
        frames
    }

    fn spawn_primitives(&mut self, parent: Entity, primitives: &[Primitive]) {
        for primitive in primitives {
            self.spawn_child(parent, (Transform::IDENTITY, renderer(primitive), ModelPart)).expect(PARENT_EXISTS);
        }
    }
}
