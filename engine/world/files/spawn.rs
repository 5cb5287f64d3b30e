//! Turns a loaded scene into entities.

use super::{Scene, source::Written};
use crate::{
    Result,
    assets::{Camera, Model, unique_id},
    world::{ModelPart, Name, RaytracingExcluded, SpawnedModel, Visibility, World},
};
use hecs::{Entity, EntityBuilder};

/// The entities of a scene that a program most often needs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SpawnedScene {
    /// Those that have no parent in the file.
    pub roots: Vec<Entity>,
    /// The scene's own, each before those of its children, and then its models'.
    pub cameras: Vec<Entity>,
    /// Each copy of a model that could be loaded, to [animate](World::animate) it or to spawn another.
    pub models: Vec<(Model, SpawnedModel)>,
}

impl World {
    /// Makes the scene's entities in the frame of `parent`, or as roots. If the scene has project settings, they
    /// become the world's.
    ///
    /// Copies of one scene share its assets.
    pub fn spawn_scene(&mut self, scene: &Scene, parent: Option<Entity>) -> Result<SpawnedScene> {
        parent.map(|parent| self.check(parent)).transpose()?;
        let mut spawned = SpawnedScene::default();
        let mut entities = Vec::with_capacity(scene.nodes.len());
        let mut components = EntityBuilder::new();
        let copy = unique_id();
        for (index, node) in scene.nodes.iter().enumerate() {
            components.add(Written { source: scene.source.clone(), index, is_root: node.parent.is_none(), copy });
            node.record.add_plain_components(components.add(node.transform));
            add_some(&mut components, node.record.name.as_ref().map(Name::new));
            add_some(&mut components, node.record.hidden.then_some(Visibility::Hidden));
            add_some(&mut components, node.record.raytracing_excluded.then_some(RaytracingExcluded));
            add_some(&mut components, node.record.lighting.as_deref().cloned());
            add_some(&mut components, node.renderer.clone());
            add_some(&mut components, node.model.as_deref().map(|used| used.instance.clone()));
            let entity = match node.parent.map(|position| entities[position]).or(parent) {
                Some(parent) => self.spawn_child(parent, components.build())?,
                None => self.spawn(components.build()),
            };
            if let Some(used) = node.model.as_deref() {
                if let Some(model) = &used.model {
                    spawned.models.push((model.clone(), self.spawn_model_parts(model, entity)));
                }
                used.joints.apply(self, entity)?;
                self.apply_overrides(entity, &used.overrides)?;
            }
            spawned.roots.extend(node.parent.is_none().then_some(entity));
            entities.push(entity);
        }
        spawned.cameras = self.own_cameras(&spawned.roots);
        spawned.cameras.extend(spawned.models.iter().flat_map(|(_, model)| &model.cameras));
        if scene.source.project.is_some() {
            *self.project_settings_mut() = scene.project_settings().copied().unwrap_or_default();
        }
        match parent {
            Some(parent) => self.insert(parent, (scene.source.clone(),))?,
            None => self.root_scene = Some(scene.source.clone()),
        }
        Ok(spawned)
    }

    /// The scene's own cameras, depth first. The order of the file is not used, because a save may change it.
    fn own_cameras(&self, roots: &[Entity]) -> Vec<Entity> {
        let mut cameras = Vec::new();
        let mut waiting = Vec::from_iter(roots.iter().rev().copied());
        while let Some(entity) = waiting.pop() {
            cameras.extend(self.get::<Camera>(entity).map(|_| entity));
            let first_child = waiting.len();
            waiting.extend(self.children(entity).filter(|&child| self.get::<ModelPart>(child).is_none()));
            waiting[first_child..].reverse();
        }
        cameras
    }
}

fn add_some(components: &mut EntityBuilder, component: Option<impl hecs::Component>) {
    if let Some(component) = component {
        components.add(component);
    }
}
