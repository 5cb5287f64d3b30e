//! Helpers on a world that several hosts share.

use farview::{Entity, Name, World, hecs::Component};

/// The entity, then each of its ancestors.
pub fn self_and_ancestors(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), |&entity| world.parent(entity))
}

/// The entity's name, or else that of its nearest ancestor with one.
pub fn name_of(world: &World, entity: Entity) -> Option<String> {
    self_and_ancestors(world, entity).find_map(|entity| Some(world.get::<Name>(entity)?.0.clone()))
}

pub fn remove_all<T: Component>(world: &mut World) {
    let entities = Vec::from_iter(world.query::<(Entity, &T)>().iter().map(|(entity, _)| entity));
    for entity in entities {
        world.remove::<T>(entity);
    }
}
