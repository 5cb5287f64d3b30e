//! Which entities share an id, and which class each belongs to.

use super::store::World;
use crate::assets::ModelInstance;
use hecs::Entity;
use std::collections::{HashMap, HashSet};

/// How objects are labelled in pictures of ids and classes. By default each has an id of its own, and class 0.
///
/// ```
/// # use farview::{Labels, prelude::*};
/// let mut world = World::new();
/// let car = world.spawn((Name::new("car"),));
/// let wheel = world.spawn_child(car, (MeshRenderer::default(),))?;
///
/// let labels = Labels::default().with_whole(car).with_class(car, 3);
/// assert_eq!(labels.id_of(&world, wheel), labels.id_of(&world, car));
/// assert_eq!(labels.class_of(&world, wheel), 3);
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Labels {
    /// Entities whose descendants all show that entity's id. Where they are nested, the nearest counts.
    pub wholes: HashSet<Entity>,
    /// The class of an entity and its descendants. Where they are nested, the nearest counts.
    pub classes: HashMap<Entity, u32>,
}

impl Labels {
    /// Gives each model in a world one id.
    pub fn of_models(world: &World) -> Self {
        let wholes = world.query::<(Entity, &ModelInstance)>().iter().map(|(entity, _)| entity).collect();
        Self { wholes, classes: HashMap::new() }
    }

    /// Adds one of the `wholes`.
    #[must_use]
    pub fn with_whole(mut self, entity: Entity) -> Self {
        self.wholes.insert(entity);
        self
    }

    /// Adds one of the `classes`.
    #[must_use]
    pub fn with_class(mut self, entity: Entity, class: u32) -> Self {
        self.classes.insert(entity, class);
        self
    }

    /// The entity whose id an entity shows.
    pub fn whole_of(&self, world: &World, entity: Entity) -> Entity {
        let mut upwards = world.upwards(entity).take_while(|_| !self.wholes.is_empty());
        upwards.find(|above| self.wholes.contains(above)).unwrap_or(entity)
    }

    /// The id that an entity shows. Without `wholes` it is the one that a view reads back.
    pub fn id_of(&self, world: &World, entity: Entity) -> u32 {
        self.whole_of(world, entity).id().wrapping_add(1)
    }

    /// The class that an entity shows.
    pub fn class_of(&self, world: &World, entity: Entity) -> u32 {
        let mut upwards = world.upwards(entity).take_while(|_| !self.classes.is_empty());
        upwards.find_map(|above| self.classes.get(&above).copied()).unwrap_or(0)
    }
}
