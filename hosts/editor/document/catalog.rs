//! What a scene holds, gathered once for each change of its structure so that no frame has to walk it.

use super::{Spawned, tree};
use farview::{
    Atmosphere, Camera, DirectionalLight, Entity, Lighting, MaterialHandle, MeshRenderer, Model, ModelInstance,
    PointLight, PostProcessVolume, ShaderHandle, SpotLight, World, hecs::Component,
};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Catalog {
    pub entities: usize,
    /// The lights, cameras and volumes that are shown, and so have icons.
    pub icon_entities: Vec<Entity>,
    /// The camera that `farview render` would use.
    pub camera: Option<Entity>,
    pub has_light: bool,
    /// Each material and the first entity that uses it. A model's own materials are left out, and so are those
    /// that have a model's textures, which no other entity could be saved with.
    pub materials: Vec<(MaterialHandle, Entity)>,
    uses: HashMap<MaterialHandle, usize>,
    /// Each distinct model, with `None` if its file could not be loaded.
    pub models: Vec<(ModelInstance, Option<Model>)>,
    /// The roots of the models that have an animation.
    pub animated: Vec<Entity>,
}

impl Catalog {
    pub(super) fn of(world: &World, root: Entity) -> Self {
        let mut catalog = Self::default();
        let mut known_models = HashSet::new();
        let mut model_camera = None;
        for entity in tree::depth_first(world, root).skip(1) {
            catalog.entities += 1;
            if let Some(renderer) = world.get::<MeshRenderer>(entity) {
                catalog.count_use(&renderer.material, entity);
            }
            if tree::is_part(world, entity) {
                continue;
            }
            catalog.camera = catalog.camera.or(world.get::<Camera>(entity).map(|_| entity));
            let Some(instance) = world.get::<ModelInstance>(entity) else { continue };
            let spawned = world.get::<Spawned>(entity);
            if let Some(Spawned(model, spawned)) = spawned.as_deref() {
                catalog.animated.extend(model.animations().first().map(|_| entity));
                model_camera = model_camera.or(spawned.cameras.first().copied());
            }
            if known_models.insert(ModelInstance::clone(&instance)) {
                catalog.models.push((ModelInstance::clone(&instance), spawned.map(|spawned| spawned.0.clone())));
            }
        }
        catalog.camera = catalog.camera.or(model_camera);
        let lights = [shown::<DirectionalLight>(world), shown::<PointLight>(world), shown::<SpotLight>(world)];
        let surroundings = [shown::<Lighting>(world), shown::<Atmosphere>(world)];
        catalog.has_light = lights.iter().chain(&surroundings).any(|entities| !entities.is_empty());
        catalog.icon_entities = [lights.concat(), shown::<Camera>(world), shown::<PostProcessVolume>(world)].concat();
        catalog.icon_entities.sort_unstable();
        catalog.icon_entities.dedup();
        catalog
    }

    fn count_use(&mut self, material: &MaterialHandle, user: Entity) {
        if material.name_in_model().is_some() {
            return;
        }
        let uses = self.uses.entry(material.clone()).or_default();
        if *uses == 0 && material.get().texture_handles().all(|texture| texture.path().is_some()) {
            self.materials.push((material.clone(), user));
        }
        *uses += 1;
    }

    /// The distinct shaders that its materials have now.
    #[allow(clippy::mutable_key_type, reason = "a handle hashes by its id")]
    pub fn shaders(&self) -> Vec<ShaderHandle> {
        let all = self.uses.keys().filter_map(|material| Some(material.get().shader.as_ref()?.code.clone()));
        HashSet::<_>::from_iter(all).into_iter().collect()
    }

    /// The number of entities that use a material.
    pub fn uses(&self, material: &MaterialHandle) -> usize {
        self.uses.get(material).copied().unwrap_or(0)
    }
}

/// The visible entities that have a component. Deleted ones are left out too, because the trash is hidden.
fn shown<T: Component>(world: &World) -> Vec<Entity> {
    let mut query = world.query::<(Entity, &T)>();
    query.iter().map(|(entity, _)| entity).filter(|&entity| !tree::is_hidden(world, entity)).collect()
}
