//! Edits of a model's parts, which a scene stores as overrides.

use super::{Components, Document, history::Change};
use anyhow::{Context, Result, ensure};
use farview::{Entity, Material};
use std::collections::HashSet;

impl Document {
    /// Changes the materials of entities, for all that share them. A part that still has its model's material gets a
    /// copy first, because that material belongs to every copy of the model.
    #[allow(clippy::mutable_key_type, reason = "a handle hashes by its id")]
    pub fn edit_materials_of(&mut self, edits: impl IntoIterator<Item = (Entity, Material)>) -> Result<()> {
        let mut changes = Vec::new();
        let mut changed_handles = HashSet::new();
        let mut is_different = false;
        // The same changes are listed whatever differs, so that the edits of one drag join into one step.
        for (entity, material) in edits {
            self.check_editable(entity)?;
            let mut components = self.components(entity);
            let mesh = components.mesh.as_mut().context("that entity has no mesh any more")?;
            is_different |= *mesh.material.get() != material;
            if self.is_part(entity) && mesh.material.name_in_model().is_some() {
                mesh.material = mesh.material.duplicate();
            }
            let handle = mesh.material.clone();
            changes.extend(self.is_part(entity).then(|| Change::Components(entity, components.into())));
            changes.extend(changed_handles.insert(handle.clone()).then(|| Change::Material(handle, material.into())));
        }
        if is_different {
            self.commit("Edit material", changes, Vec::new());
        }
        Ok(())
    }

    /// Takes back the overrides of parts.
    pub fn revert_parts(&mut self, parts: &[Entity]) -> Result<()> {
        let mut changes = Vec::new();
        for &part in parts {
            self.check_editable(part)?;
            let overridden = self.components(part);
            self.world.revert_part(part)?;
            let reverted = self.components(part);
            // The history must make the change itself, in order to learn its inverse.
            overridden.write(&mut self.world, part);
            changes.extend((reverted != overridden).then(|| Change::Components(part, reverted.into())));
        }
        self.commit("Revert", changes, Vec::new());
        Ok(())
    }

    /// Sets a joint of the robot whose root is `robot`.
    pub fn set_joint(&mut self, robot: Entity, name: &str, value: f64) -> Result<()> {
        self.check_editable(robot)?;
        // All links are listed, so that the edits of one drag join into one step.
        let links = self.world.joints(robot).into_iter().map(|(_, link, _)| link);
        let entities = Vec::from_iter(links.chain([robot]));
        let read =
            |document: &Self| Vec::from_iter(entities.iter().map(|&entity| (entity, document.components(entity))));
        let before = read(self);
        self.world.set_joint(robot, name, value)?;
        let after = read(self);
        // The history must make the change itself, in order to learn its inverse.
        before.iter().for_each(|(entity, components)| components.write(&mut self.world, *entity));
        self.edit("Move joint", after)
    }

    /// Refuses the edits of a part that an override cannot hold.
    pub(super) fn check_override(&self, part: Entity, new: &Components) -> Result<()> {
        let old = self.components(part);
        let geometry = |components: &Components| components.mesh.as_ref().map(|mesh| mesh.geometry.clone());
        ensure!(new.name == old.name, "a part of a model cannot be renamed, since the scene finds it by its name");
        ensure!(new.has_same_kinds(&old), "a part of a model cannot gain or lose a component");
        ensure!(geometry(new) == geometry(&old), "the mesh of a part comes from its model's file");
        Ok(())
    }

    /// Gives the parts of the model at `copy` the overrides of those at `original`.
    pub(super) fn copy_overrides(&mut self, original: Entity, copy: Entity) {
        let mut waiting = vec![(original, copy)];
        while let Some((original, copy)) = waiting.pop() {
            let first_child = waiting.len();
            let parts = self.world.children(original).filter(|&child| self.is_part(child));
            waiting.extend(parts.zip(self.world.children(copy)));
            for &(original, copy) in &waiting[first_child..] {
                self.components_for_copy(original).write(&mut self.world, copy);
            }
        }
    }

    /// The components for a copy of an entity. A named or shared material stays shared, and any other is copied.
    pub(super) fn components_for_copy(&self, original: Entity) -> Components {
        let mut components = self.components(original);
        if let Some(material) = components.mesh.as_mut().map(|mesh| &mut mesh.material)
            && material.name().is_none()
            && self.catalog.uses(material) == 1
        {
            *material = material.duplicate();
        }
        components
    }
}
