//! Helpers on a world that several hosts share.

use farview::{Entity, ModelPart, Name, Transform, Visibility, World, glam::DAffine3, hecs::Component};
use std::collections::HashMap;

/// The entity, then each of its ancestors.
pub fn self_and_ancestors(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), |&entity| world.parent(entity))
}

/// A value that each entity derives from its parent's. Ancestors' values are remembered, so that asking for every
/// entity of a deep hierarchy takes linear time.
pub struct Inherited<'a, T> {
    world: &'a World,
    /// What a root derives its value from.
    start: T,
    derive: fn(&World, Entity, &T) -> T,
    known: HashMap<Entity, T>,
}

impl<T: Clone> Inherited<'_, T> {
    pub fn of(&mut self, entity: Entity) -> T {
        let ancestors = self_and_ancestors(self.world, entity).skip(1);
        let unknown = Vec::from_iter(ancestors.take_while(|ancestor| !self.known.contains_key(ancestor)));
        for ancestor in unknown.into_iter().rev() {
            let value = self.under_known_parent(ancestor);
            self.known.insert(ancestor, value);
        }
        self.under_known_parent(entity)
    }

    fn under_known_parent(&self, entity: Entity) -> T {
        let above = self.world.parent(entity).map_or(&self.start, |parent| &self.known[&parent]);
        (self.derive)(self.world, entity, above)
    }
}

/// Each entity's name, or else that of its nearest ancestor with one.
pub fn names(world: &World) -> Inherited<'_, Option<String>> {
    let derive = |world: &World, entity, above: &Option<String>| {
        world.get::<Name>(entity).map(|name| name.0.clone()).or_else(|| above.clone())
    };
    Inherited { world, start: None, derive, known: HashMap::new() }
}

/// Whether each entity is hidden, by itself or by an ancestor.
pub fn hidden(world: &World) -> Inherited<'_, bool> {
    let derive = |world: &World, entity, above: &bool| {
        *above || world.get::<Visibility>(entity).as_deref() == Some(&Visibility::Hidden)
    };
    Inherited { world, start: false, derive, known: HashMap::new() }
}

/// Whether each entity is a part of a model that is hidden within that model.
pub fn hidden_parts(world: &World) -> Inherited<'_, bool> {
    let derive = |world: &World, entity, above: &bool| {
        let hides = world.get::<Visibility>(entity).as_deref() == Some(&Visibility::Hidden);
        world.get::<ModelPart>(entity).is_some() && (*above || hides)
    };
    Inherited { world, start: false, derive, known: HashMap::new() }
}

/// Each entity's frame in the world.
pub fn frames(world: &World) -> Inherited<'_, DAffine3> {
    let derive = |world: &World, entity, above: &DAffine3| {
        world.get::<Transform>(entity).map_or(*above, |local| *above * local.to_affine())
    };
    Inherited { world, start: DAffine3::IDENTITY, derive, known: HashMap::new() }
}

pub fn all_with<T: Component>(world: &World) -> Vec<Entity> {
    Vec::from_iter(world.query::<(Entity, &T)>().iter().map(|(entity, _)| entity))
}

pub fn remove_all<T: Component>(world: &mut World) {
    for entity in all_with::<T>(world) {
        world.remove::<T>(entity);
    }
}
