//! Turns a model into entities.

use super::{MeshRenderer, Name, Transform, Visibility, World};
use crate::assets::{Instances, Model, Primitive};
use hecs::{Entity, EntityBuilder};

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
}

impl World {
    /// Makes an entity for each of the model's nodes and instances, under a new root entity at `root`.
    ///
    /// A node's entity has its [`Name`], or else that of its camera, mesh or light. A mesh of several
    /// primitives has a child entity for each.
    pub fn spawn_model(&mut self, model: &Model, root: Transform) -> SpawnedModel {
        let root = self.spawn((root,));
        let (mut cameras, mut instances) = (Vec::new(), Vec::new());
        let mut entities: Vec<Entity> = Vec::with_capacity(model.nodes.len());
        let mut components = EntityBuilder::new();
        for node in model.nodes.iter() {
            components.add(node.transform);
            if let Some(name) = &node.name {
                components.add(Name::new(name));
            }
            if node.hides {
                components.add(Visibility::Hidden);
            }
            if let Some(camera) = &node.camera {
                components.add(camera.projection);
            }
            if let Some(light) = &node.light {
                components.add(light.clone());
            }
            if let ([only], None) = (&*node.primitives, &node.instances) {
                components.add(renderer(only));
            }
            let parent = node.parent.map_or(root, |parent| entities[parent]);
            let entity = self.spawn_child(parent, components.build()).expect(PARENT_EXISTS);
            match &node.instances {
                Some(copies) => instances.extend(self.spawn_instances(entity, copies, &node.primitives)),
                None if node.primitives.len() > 1 => self.spawn_primitives(entity, &node.primitives),
                None => {}
            }
            cameras.extend(node.camera.as_ref().map(|camera| (camera.order, entity)));
            entities.push(entity);
        }
        cameras.sort_unstable_by_key(|&(order, _)| order);
        SpawnedModel { root, cameras: cameras.into_iter().map(|(_, entity)| entity).collect(), instances }
    }

    fn spawn_instances(&mut self, node: Entity, instances: &Instances, primitives: &[Primitive]) -> Vec<Entity> {
        if let [only] = primitives {
            let bundles = instances.transforms().map(|transform| (transform, renderer(only)));
            return self.spawn_children(node, bundles).expect(PARENT_EXISTS);
        }
        let frames = instances.transforms().map(|transform| (transform,));
        let frames = self.spawn_children(node, frames).expect(PARENT_EXISTS);
        for &frame in &frames {
            self.spawn_primitives(frame, primitives);
        }
        frames
    }

    fn spawn_primitives(&mut self, parent: Entity, primitives: &[Primitive]) {
        for primitive in primitives {
            self.spawn_child(parent, (Transform::IDENTITY, renderer(primitive))).expect(PARENT_EXISTS);
        }
    }
}

fn renderer(primitive: &Primitive) -> MeshRenderer {
    MeshRenderer::with_material(&primitive.mesh, &primitive.material)
}
