//! `World` itself: the entity store, which records every change that extraction must see.

use super::{
    Name,
    changes::{Change, Changes},
    components::Visibility,
    extraction::Extraction,
    frames::Frames,
};
use crate::{Error, Result, assets::Transform, settings::RenderSettings, snapshot::Snapshot};
use glam::DAffine3;
use hecs::{Bundle, Component, DynamicBundle, Entity};
use std::{
    any::{Any, TypeId},
    sync::Arc,
};

/// A [`hecs`] world in which every entity is a frame, and every change to farview's components is noted.
///
/// An entity without a [`Transform`] sits at its parent's origin. Add components of your own freely:
/// extraction never looks at them.
///
/// ```
/// # use farview::prelude::*;
/// let mut world = World::new();
/// let ship = world.spawn((Name::new("ship"), Transform::from_xyz(1e9, 0.0, 0.0)));
/// let cargo = world.spawn_child(ship, (Transform::from_xyz(0.25, 0.0, 0.0),))?;
///
/// world.get_mut::<Transform>(ship).unwrap().translation.x += 1.0;
/// assert_eq!(world.world_transform(cargo)?.translation.x, 1e9 + 1.25);
///
/// world.despawn(ship)?;
/// assert!(!world.contains(cargo));
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Default)]
pub struct World {
    pub(super) ecs: hecs::World,
    frames: Frames,
    pub(super) changes: Changes,
    extraction: Extraction,
    pub(super) project_settings: RenderSettings,
    /// Project settings that a saved scene need not hold.
    pub(super) fallback_settings: Option<RenderSettings>,
    /// What `files` remembers of the last scene that was spawned without a parent.
    pub(super) root_scene: Option<Arc<dyn Any + Send + Sync>>,
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        Self::default()
    }

    /// Grows whenever the project settings, the hierarchy or one of farview's components may have changed.
    pub fn revision(&self) -> u64 {
        self.changes.revision
    }

    /// The settings that its views start from, before volumes and their own.
    pub fn project_settings(&self) -> &RenderSettings {
        &self.project_settings
    }

    /// The project settings, for changing. Every view uses the new values from the next snapshot on.
    pub fn project_settings_mut(&mut self) -> &mut RenderSettings {
        self.changes.revision += 1;
        &mut self.project_settings
    }

    /// The number of entities.
    pub fn len(&self) -> usize {
        self.ecs.len() as usize
    }

    /// Whether there is no entity.
    pub fn is_empty(&self) -> bool {
        self.ecs.is_empty()
    }

    /// Whether the entity is alive.
    pub fn contains(&self, entity: Entity) -> bool {
        self.frames.entity(entity.id()) == Some(entity)
    }

    /// Makes a root entity from a tuple of components.
    pub fn spawn(&mut self, components: impl DynamicBundle) -> Entity {
        let change = Change::of_bundle(&components);
        let entity = self.ecs.spawn(components);
        self.frames.add(entity);
        self.changes.note(entity, change);
        entity
    }

    /// Makes an entity in the frame of `parent`.
    pub fn spawn_child(&mut self, parent: Entity, components: impl DynamicBundle) -> Result<Entity> {
        self.check(parent)?;
        let entity = self.spawn(components);
        self.link(entity, Some(parent));
        Ok(entity)
    }

    /// Makes many entities of the same components in the frame of `parent`, faster than one by one.
    pub fn spawn_children<B: Bundle + 'static>(
        &mut self,
        parent: Entity,
        bundles: impl IntoIterator<Item = B>,
    ) -> Result<Vec<Entity>> {
        self.check(parent)?;
        let mut bundles = bundles.into_iter().peekable();
        let change = bundles.peek().map_or(Change::NONE, Change::of_bundle);
        let entities: Vec<Entity> = self.ecs.spawn_batch(bundles).collect();
        for &entity in &entities {
            self.frames.add(entity);
            self.link(entity, Some(parent));
            self.changes.note(entity, change);
        }
        Ok(entities)
    }

    /// Removes an entity and all its descendants.
    pub fn despawn(&mut self, entity: Entity) -> Result<()> {
        self.check(entity)?;
        self.link(entity, None);
        let mut to_remove = vec![entity];
        while let Some(entity) = to_remove.pop() {
            to_remove.extend(self.frames.children(entity));
            self.frames.remove(entity);
            if let Ok(components) = self.ecs.take(entity) {
                self.changes.note(entity, Change::of_bundle(&components));
            }
        }
        Ok(())
    }

    /// Adds or replaces a tuple of components.
    pub fn insert(&mut self, entity: Entity, components: impl DynamicBundle) -> Result<()> {
        let change = Change::of_bundle(&components);
        self.ecs.insert(entity, components).map_err(|_| Error::NoSuchEntity(entity))?;
        self.changes.note(entity, change);
        Ok(())
    }

    /// Takes a component off an entity, if it has one.
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Option<T> {
        let component = self.ecs.remove_one::<T>(entity).ok()?;
        self.changes.note(entity, Change::of_type(TypeId::of::<T>()));
        Some(component)
    }

    /// Reads a component.
    pub fn get<T: Component>(&self, entity: Entity) -> Option<hecs::Ref<'_, T>> {
        self.ecs.get::<&T>(entity).ok()
    }

    /// Lends a component for writing, and notes the entity as changed.
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        let component = self.ecs.query_one_mut::<&mut T>(entity).ok()?;
        self.changes.note(entity, Change::of_type(TypeId::of::<T>()));
        Some(component)
    }

    /// Puts `child` in the frame of `parent`, or makes it a root. Its [`Transform`] is kept as it is, so it moves
    /// with the change of frame. [`reparent`](Self::reparent) keeps it where it is in the world.
    pub fn set_parent(&mut self, child: Entity, parent: Option<Entity>) -> Result<()> {
        self.check(child)?;
        if let Some(parent) = parent {
            self.check(parent)?;
            // A leaf cannot be an ancestor, so the walk up is skipped for it. That keeps building a long chain linear.
            let has_children = self.frames.has_children(child);
            if parent == child || (has_children && self.frames.ancestors(parent).any(|above| above == child)) {
                return Err(Error::FrameCycle { child, parent });
            }
        }
        self.link(child, parent);
        self.changes.note(child, Change::TRANSFORM.and(Change::APPEARANCE));
        Ok(())
    }

    /// The entity whose frame this one is in.
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.contains(entity).then(|| self.frames.parent(entity))?
    }

    /// The entities in this one's frame, in the order that they joined it.
    pub fn children(&self, entity: Entity) -> impl Iterator<Item = Entity> + '_ {
        self.contains(entity).then(|| self.frames.children(entity)).into_iter().flatten()
    }

    /// From the entity's frame to the world's, with any shear and mirroring that it inherits.
    pub fn world_transform(&self, entity: Entity) -> Result<DAffine3> {
        self.check(entity)?;
        let local = |entity| self.get::<Transform>(entity).map_or(DAffine3::IDENTITY, |local| local.to_affine());
        Ok(self.frames.ancestors(entity).fold(local(entity), |below, ancestor| local(ancestor) * below))
    }

    /// Extracts the world as it is now. The cost follows what changed since the last call, and the
    /// result shares the rest with the last snapshot.
    pub fn snapshot(&mut self) -> Snapshot {
        self.extraction.extract(&self.ecs, &self.frames, &mut self.changes, &self.project_settings)
    }

    /// Spawns an entity with no components under the id that it has in another world. It is fast for ascending ids.
    pub(super) fn spawn_at(&mut self, entity: Entity) {
        self.ecs.spawn_at(entity, ());
        self.frames.add(entity);
    }

    fn link(&mut self, child: Entity, parent: Option<Entity>) {
        if let Some(new_parent) = parent.filter(|&parent| !self.frames.has_children(parent)) {
            // Extraction caches the world transforms of parents only, so it must now compute this one's.
            self.changes.mark(new_parent, Change::TRANSFORM);
        }
        if parent.is_some() || self.frames.parent(child).is_some() {
            self.changes.revision += 1;
        }
        self.frames.set_parent(child, parent);
    }

    /// An entity, and then each of its ancestors.
    pub(super) fn upwards(&self, entity: Entity) -> impl Iterator<Item = Entity> + '_ {
        std::iter::successors(Some(entity), |&below| self.parent(below))
    }

    pub(super) fn is_hidden(&self, entity: Entity) -> bool {
        self.upwards(entity).any(|above| self.get::<Visibility>(above).as_deref() == Some(&Visibility::Hidden))
    }

    /// The entity behind an index in its latest snapshot.
    pub(crate) fn entity_at(&self, index: u32) -> Entity {
        self.frames.entity(index).expect("the snapshot is of the world as it is")
    }

    pub(super) fn has<T: Component>(&self, entity: Entity) -> bool {
        self.get::<T>(entity).is_some()
    }

    /// How a message names an entity.
    pub(crate) fn label(&self, entity: Entity) -> String {
        match self.get::<Name>(entity) {
            Some(name) => format!("the entity {:?}", format!("{:.200}", name.0)),
            None => format!("entity {entity:?}"),
        }
    }

    pub(super) fn check(&self, entity: Entity) -> Result<()> {
        if self.contains(entity) { Ok(()) } else { Err(Error::NoSuchEntity(entity)) }
    }
}
