//! Questions about an entity's place in the hierarchy.

use crate::entities::self_and_ancestors;
use farview::{Entity, ModelPart, Visibility, World};

/// The entity and its descendants, each parent before its children.
pub fn depth_first(world: &World, top: Entity) -> impl Iterator<Item = Entity> {
    let mut stack = vec![top];
    std::iter::from_fn(move || {
        let entity = stack.pop()?;
        let first_child = stack.len();
        stack.extend(world.children(entity));
        stack[first_child..].reverse();
        Some(entity)
    })
}

pub fn next_sibling(world: &World, entity: Entity) -> Option<Entity> {
    world.children(world.parent(entity)?).skip_while(|&sibling| sibling != entity).nth(1)
}

pub fn is_part(world: &World, entity: Entity) -> bool {
    world.get::<ModelPart>(entity).is_some()
}

/// Whether the entity itself is marked as hidden.
pub fn hides(world: &World, entity: Entity) -> bool {
    world.get::<Visibility>(entity).as_deref() == Some(&Visibility::Hidden)
}

/// Whether the entity or one of its ancestors is marked as hidden.
pub fn is_hidden(world: &World, entity: Entity) -> bool {
    self_and_ancestors(world, entity).any(|entity| hides(world, entity))
}
