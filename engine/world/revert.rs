//! Takes back the changes to a part of a model.

use super::{
    Name, RaytracingExcluded, Visibility, World,
    joints::Robot,
    parts::{Parts, original_parts},
};
use crate::{Error, Result};
use hecs::{Component, Entity};

impl World {
    /// Gives a [`ModelPart`] the name, transform, visibility, mesh, material, camera and light that its model has for
    /// it. A robot's link goes where its joint puts it. Its descendants stay as they are.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the entity is not a part that is under the root of its model.
    pub fn revert_part(&mut self, part: Entity) -> Result<()> {
        self.check(part)?;
        let mut ancestors = std::iter::successors(self.parent(part), |&entity| self.parent(entity));
        let found = ancestors.find_map(|root| {
            let parts = self.get::<Parts>(root)?;
            let index = parts.entities.iter().position(|&entity| entity == part)?;
            Some((root, parts.model.clone(), index, parts.morph_weights.get(&part).cloned()))
        });
        let no_part = || Error::invalid("part", format!("entity {part:?} is not a part of a model"));
        let (root, model, index, morph_weights) = found.ok_or_else(no_part)?;
        let original = original_parts(&model).nth(index).ok_or_else(no_part)?;
        let posed = Robot::at(self, root).link_transforms().remove(&part);
        self.insert(part, (posed.unwrap_or(original.transform),))?;
        self.remove::<RaytracingExcluded>(part);
        self.insert_or_remove(part, original.name().map(Name::new))?;
        self.insert_or_remove(part, original.hides().then_some(Visibility::Hidden))?;
        self.insert_or_remove(part, original.renderer())?;
        self.insert_or_remove(part, morph_weights)?;
        self.insert_or_remove(part, original.camera())?;
        self.insert_or_remove(part, original.directional_light())?;
        self.insert_or_remove(part, original.point_light())?;
        self.insert_or_remove(part, original.spot_light())
    }

    pub(super) fn insert_or_remove<T: Component>(&mut self, entity: Entity, component: Option<T>) -> Result<()> {
        match component {
            Some(component) => self.insert(entity, (component,))?,
            None => drop(self.remove::<T>(entity)),
        }
        Ok(())
    }
}
