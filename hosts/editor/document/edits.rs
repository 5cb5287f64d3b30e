//! Each thing that a user can do to a scene, as one step of its history.

use super::{Components, Document, Spawned, history::Change, next_sibling};
use anyhow::{Result, ensure};
use farview::{
    Entity, MaterialHandle, Model, Name, RenderSettings, Transform,
    glam::{DMat3, DVec3},
};
use std::collections::{HashSet, VecDeque};

impl Document {
    /// Adds an entity at the end of the hierarchy, and selects it.
    pub fn add(&mut self, mut components: Components) -> Result<Entity> {
        self.check_stopped()?;
        components.name = components.name.map(|name| self.unused_name(&name.0, self.root));
        let entity = self.spawn(self.trash, &components);
        self.commit("Add", vec![Change::Place { entity, parent: self.root, before: None }], vec![entity]);
        Ok(entity)
    }

    pub fn add_model(&mut self, model: &Model, name: &str, place: DVec3) -> Result<Entity> {
        self.check_stopped()?;
        let entity = self.spawn_model(self.trash, model, Transform::from_translation(place));
        self.world.insert(entity, (self.unused_name(name, self.root),))?;
        self.commit("Add model", vec![Change::Place { entity, parent: self.root, before: None }], vec![entity]);
        Ok(entity)
    }

    pub fn edit(&mut self, label: &'static str, edits: impl IntoIterator<Item = (Entity, Components)>) -> Result<()> {
        let edits: Vec<_> = edits.into_iter().collect();
        for (entity, components) in &edits {
            self.check_editable(*entity)?;
            if self.is_part(*entity) {
                self.check_override(*entity, components)?;
            }
            let Transform { translation, rotation, scale } = components.transform;
            // A scene with a transform that is not finite could not be saved.
            ensure!(translation.is_finite() && rotation.is_finite() && scale.is_finite(), "that is too far or large");
        }
        if edits.iter().any(|(entity, components)| self.components(*entity) != *components) {
            let changes = edits.into_iter().map(|(entity, components)| Change::Components(entity, components.into()));
            self.commit(label, changes.collect(), Vec::new());
        }
        Ok(())
    }

    pub fn edit_one(&mut self, label: &'static str, entity: Entity, edit: impl FnOnce(&mut Components)) -> Result<()> {
        let mut components = self.components(entity);
        edit(&mut components);
        self.edit(label, [(entity, components)])
    }

    pub fn rename(&mut self, entity: Entity, name: &str) -> Result<()> {
        self.edit_one("Rename", entity, |it| it.name = (!name.is_empty()).then(|| Name::new(name)))
    }

    pub fn assign_material(&mut self, material: &MaterialHandle, entities: &[Entity]) -> Result<()> {
        let with_material = |&entity: &Entity| {
            let mut components = self.components(entity);
            components.mesh.as_mut()?.material = material.clone();
            Some((entity, components))
        };
        let edits: Vec<_> = entities.iter().filter_map(with_material).collect();
        ensure!(!edits.is_empty(), "select a shape, or a part of a model that has a mesh, to give it this material");
        self.edit("Assign material", edits)
    }

    /// Changes the project settings. This is the only edit that is allowed during play, and it is kept afterwards.
    pub fn apply_settings(&mut self, settings: RenderSettings) -> Result<()> {
        settings.check()?;
        if *self.world.project_settings() != settings {
            self.commit("Apply settings", vec![Change::Settings(settings.into())], Vec::new());
        }
        Ok(())
    }

    /// The selected entities that have no selected ancestor.
    pub fn selected_roots(&self) -> Vec<Entity> {
        let selected: HashSet<Entity> = self.selection.iter().copied().collect();
        let is_top = |&entity: &Entity| !self.self_and_ancestors(entity).skip(1).any(|above| selected.contains(&above));
        self.selection.iter().copied().filter(is_top).collect()
    }

    pub fn delete(&mut self) -> Result<()> {
        let roots = self.editable_roots()?;
        let parent = self.trash;
        let changes = roots.into_iter().map(|entity| Change::Place { entity, parent, before: None });
        self.commit("Delete", changes.collect(), Vec::new());
        Ok(())
    }

    /// Duplicates the selection. Each copy is placed right after its original.
    pub fn duplicate(&mut self) -> Result<()> {
        let mut changes = Vec::new();
        let mut copies = Vec::new();
        for original in self.editable_roots()? {
            let entity = self.copy_tree(original);
            let parent = self.world.parent(original).unwrap_or(self.root);
            if let Some(name) = self.components(original).name {
                self.world.insert(entity, (self.unused_name(&name.0, parent),))?;
            }
            let before = next_sibling(&self.world, original);
            changes.push(Change::Place { entity, parent, before });
            copies.push(entity);
        }
        self.commit("Duplicate", changes, copies);
        Ok(())
    }

    /// Moves the selection under `parent`, before one of its children or else last. It keeps its place and shape in
    /// the world, and if one entity cannot, none is moved.
    pub fn reparent(&mut self, parent: Entity, before: Option<Entity>) -> Result<()> {
        let roots = self.editable_roots()?;
        ensure!(!self.is_part(parent), "nothing can hang from a part of a model; drop it on the model itself");
        ensure!(
            !self.self_and_ancestors(parent).any(|above| roots.contains(&above)),
            "an entity cannot go under itself"
        );
        // A model's parts are loaded before its other children, so nothing can be put before one.
        let can_follow = |sibling: &Entity| !roots.contains(sibling) && !self.is_part(*sibling);
        let before = self.world.children(parent).skip_while(|&it| Some(it) != before).find(can_follow);
        let mut changes = Vec::new();
        for entity in roots {
            changes.push(Change::Place { entity, parent, before });
            let mut components = self.components(entity);
            components.transform = self.world.transform_under(entity, Some(parent))?;
            changes.push(Change::Components(entity, components.into()));
        }
        self.commit("Reparent", changes, Vec::new());
        Ok(())
    }

    /// Puts an entity at a pose in the world, and keeps its scale.
    pub fn pose(&mut self, entity: Entity, pose: Transform) -> Result<()> {
        let parent = self.parent_frame(entity);
        let inverse = parent.matrix3.inverse();
        ensure!(inverse.is_finite(), "it cannot be moved, since its parent's scale is zero");
        // The directions are converted, and not the rotation, because an uneven scale above turns them.
        let facing = Transform::IDENTITY.looking_at(inverse * pose.forward(), inverse * (pose.rotation * DVec3::Y));
        let translation = inverse * (pose.translation - parent.translation);
        let rotation = if parent.matrix3 == DMat3::IDENTITY { pose.rotation } else { facing.rotation };
        let local = Transform::from_translation(translation).with_rotation(rotation);
        self.edit_one("Move", entity, |it| it.transform = local.with_scale(it.transform.scale))
    }

    /// The selected roots, if they can be deleted, duplicated or given another parent.
    fn editable_roots(&self) -> Result<Vec<Entity>> {
        let roots = self.selected_roots();
        roots.iter().try_for_each(|&entity| self.check_editable(entity))?;
        let has_part = roots.iter().any(|&entity| self.is_part(entity));
        ensure!(!has_part, "a part stays where its model's file has it in the hierarchy; H hides it");
        Ok(roots)
    }

    pub(super) fn check_editable(&self, entity: Entity) -> Result<()> {
        self.check_stopped()?;
        ensure!(self.contains(entity), "that entity has been deleted");
        Ok(())
    }

    fn spawn_model(&mut self, parent: Entity, model: &Model, transform: Transform) -> Entity {
        let spawned = self.world.spawn_model(model, transform);
        let root = spawned.root;
        let placed = self.world.set_parent(root, Some(parent));
        placed.and(self.world.insert(root, (Spawned(model.clone(), spawned),))).expect("it was just spawned");
        root
    }

    /// Copies a subtree into the trash, from where the caller places it.
    fn copy_tree(&mut self, top: Entity) -> Entity {
        let mut waiting = VecDeque::from([(top, self.trash)]);
        let mut first = None;
        while let Some((original, parent)) = waiting.pop_front() {
            let components = self.components_for_copy(original);
            let model = self.world.get::<Spawned>(original).map(|spawned| spawned.0.clone());
            let copy = match model {
                Some(model) => self.spawn_model(parent, &model, components.transform),
                None => self.spawn(parent, &Components::default()),
            };
            components.write(&mut self.world, copy);
            self.copy_overrides(original, copy);
            waiting.extend(self.world.children(original).filter(|&it| !self.is_part(it)).map(|child| (child, copy)));
            first.get_or_insert(copy);
        }
        first.unwrap_or(top)
    }

    /// "Cube" becomes "Cube 2" if a child of `parent` has it, and "Cube 2" becomes "Cube 3".
    fn unused_name(&self, wanted: &str, parent: Entity) -> Name {
        let numbered = wanted.rsplit_once(' ').filter(|(_, number)| number.parse::<u32>().is_ok());
        let stem = numbered.map_or(wanted, |(stem, _)| stem);
        let names = self.world.children(parent).filter_map(|child| self.world.get::<Name>(child));
        let taken: HashSet<String> = names.filter(|name| name.0.starts_with(stem)).map(|name| name.0.clone()).collect();
        let mut candidates = std::iter::once(wanted.into()).chain((2_u64..).map(|number| format!("{stem} {number}")));
        Name(candidates.find(|name| !taken.contains(name)).unwrap_or_default())
    }
}
