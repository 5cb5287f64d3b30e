//! Applies a scene's overrides to the parts of a model.

use super::{
    part_paths::PartPaths,
    schema::{MaterialRecord, PartRecord},
};
use crate::{
    Result,
    assets::{MaterialHandle, Model, Transform},
    world::{
        MeshRenderer, MorphWeights, RaytracingExcluded, Visibility, World,
        animate::RestPose,
        parts::{Parts, original_parts},
    },
};
use hecs::{Entity, EntityBuilder};
use std::{collections::HashSet, sync::Arc};

/// A file's overrides for one copy of a model. It is a component of the model's root, so that a save keeps those that
/// have no part to apply to.
#[derive(Clone, Default)]
pub struct Overrides(pub Arc<[Override]>);

pub struct Override {
    pub path: String,
    /// The part's index in the model, if the model has it.
    pub part: Option<usize>,
    /// The textures of a `Changed` material are loaded.
    pub record: PartRecord,
    /// The material that the record names, unless it is `Changed` or could not be found.
    pub material: Option<MaterialHandle>,
}

/// Finds the part of each override, and returns a warning for each that cannot be applied whole.
pub fn find_parts(overrides: &mut [Override], model: &Model) -> Vec<String> {
    let paths = PartPaths::of(model);
    let originals = Vec::from_iter(original_parts(model));
    let mut taken = HashSet::new();
    let mut warnings = Vec::new();
    for Override { path, part, record, material } in overrides {
        let mut warn = |reason: &str| warnings.push(format!("the override of the part {path:?} {reason}"));
        let Some(index) = paths.find(path) else {
            warn("has no effect, because no single part has that path");
            continue;
        };
        if !taken.insert(index) {
            warn("has no effect, because another override is for the same part");
            continue;
        }
        *part = Some(index);
        let changes_mesh = record.material.is_some() || record.shadows.is_some() || record.layers.is_some();
        if changes_mesh && originals[index].primitive.is_none() {
            warn("changes a mesh, but the part has none of its own; a mesh of several materials has a part for each");
        }
        if let Some(MaterialRecord::OfPart(other)) = &record.material {
            *material = paths.find(other).and_then(|other| Some(originals[other].primitive?.material.clone()));
            if material.is_none() {
                warn(&format!("takes the material of {other:?}, but no single part with a mesh has that path"));
            }
        }
    }
    warnings
}

impl World {
    /// Applies overrides to the model that has just been spawned under `root`.
    pub(super) fn apply_overrides(&mut self, root: Entity, overrides: &Overrides) -> Result<()> {
        if overrides.0.is_empty() {
            return Ok(());
        }
        let mut rest_pose = RestPose::default();
        for change in overrides.0.iter() {
            let Some(part) = change.part.and_then(|index| Some(self.get::<Parts>(root)?.entities[index])) else {
                continue;
            };
            self.apply_override(part, change)?;
            rest_pose.remember(self, part);
        }
        self.insert(root, (overrides.clone(), rest_pose))
    }

    fn apply_override(&mut self, part: Entity, Override { record, material, .. }: &Override) -> Result<()> {
        if let Some(transform) = self.get_mut::<Transform>(part) {
            *transform = record.placement().applied_to(*transform);
        }
        if let Some(hidden) = record.hidden {
            self.insert_or_remove(part, hidden.then_some(Visibility::Hidden))?;
        }
        self.insert_or_remove(part, record.raytracing_excluded.then_some(RaytracingExcluded))?;
        if let Some(renderer) = self.get_mut::<MeshRenderer>(part) {
            renderer.layers = record.layers.unwrap_or(renderer.layers);
            renderer.shadows = record.shadows.unwrap_or(renderer.shadows);
            if let Some(MaterialRecord::Changed(changes)) = &record.material {
                let base = renderer.material.original();
                renderer.material = renderer.material.duplicate();
                renderer.material.replace(changes.with_textures_of(&base).applied_to(&base));
            } else if let Some(material) = material {
                renderer.material = material.clone();
            }
        }
        if let (Some(weights), Some(given)) = (self.get_mut::<MorphWeights>(part), &record.morph_weights) {
            weights.0.clone_from(given);
        }
        let mut components = EntityBuilder::new();
        record.add_plain_components(&mut components);
        self.insert(part, components.build())
    }
}
