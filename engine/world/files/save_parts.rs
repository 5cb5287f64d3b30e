//! Turns the changes to a model's parts into overrides, and refuses those that an override cannot hold.

use super::{
    material_table::MaterialTable,
    overrides::{Override, Overrides},
    part_paths::PartPaths,
    placement::Placement,
    schema::{MaterialRecord, PartRecord},
};
use crate::{
    assets::{Atmosphere, Fog, Lighting, MaterialHandle, ModelInstance, Primitive, Transform},
    settings::PostProcessVolume,
    world::{
        MeshRenderer, ModelPart, MorphWeights, Name, RaytracingExcluded, Skin, Visibility, World,
        joints::Robot,
        parts::{OriginalPart, Parts, original_parts},
    },
};
use hecs::{Component, Entity};
use std::{
    cell::LazyCell,
    collections::{BTreeMap, HashMap},
};

type Outcome<T> = Result<T, String>;

/// The overrides of the model at `root`, by their paths.
pub fn overrides_of(
    world: &World,
    root: Entity,
    materials: &mut MaterialTable,
) -> Outcome<BTreeMap<String, PartRecord>> {
    let written = world.get::<Overrides>(root).map(|overrides| Overrides::clone(&overrides)).unwrap_or_default();
    let mut records = BTreeMap::new();
    for unapplied in written.0.iter().filter(|written| written.part.is_none()) {
        let material = unapplied_material(unapplied, materials)?;
        records.insert(unapplied.path.clone(), PartRecord { material, ..unapplied.record.clone() });
    }
    let Some(parts) = world.get::<Parts>(root) else {
        return check_children(world, &[root], 0).map(|()| records);
    };
    let written: HashMap<usize, &Override> = written.0.iter().filter_map(|it| Some((it.part?, it))).collect();
    // Most copies of a model have no override, and naming all of its parts takes time.
    let paths = LazyCell::new(|| PartPaths::of(&parts.model));
    let path_of = |index| paths.path(index);
    let mut untouched_primitives = HashMap::new();
    let links = Robot::at(world, root).link_transforms();
    for (index, mut original) in original_parts(&parts.model).enumerate() {
        original.transform = links.get(&parts.entities[index]).copied().unwrap_or(original.transform);
        let written = written.get(&index).copied();
        let part = Part { world, parts: &parts, entity: parts.entities[index], original, written, path_of: &path_of };
        if part.is_untouched_instance(root, &mut untouched_primitives) {
            continue;
        }
        let record = part.check(root).and_then(|()| part.record(materials));
        let record = record.map_err(|reason| format!("its part {:?}: {reason}", format!("{:.200}", path_of(index))))?;
        if record != PartRecord::default() || written.is_some_and(|written| written.record == record) {
            records.insert(written.map_or_else(|| path_of(index), |written| written.path.clone()), record);
        }
    }
    check_children(world, &[&[root], &parts.entities[..]].concat(), parts.entities.len())?;
    Ok(records)
}

/// Checks that only the model's own `count` parts hang from its root and from each other. `frames` starts with the
/// root.
fn check_children(world: &World, frames: &[Entity], count: usize) -> Outcome<()> {
    let mut found = 0;
    for (index, &frame) in frames.iter().enumerate() {
        for child in world.children(frame) {
            if world.has::<ModelPart>(child) {
                found += 1;
            } else if index > 0 {
                let child = world.label(child);
                return Err(format!("{child} hangs from one of its parts; make it a child of the model's root"));
            }
        }
    }
    if found > count { Err("a part of another model has been put under it".into()) } else { Ok(()) }
}

/// The record of a material that the file gives to a part, and that could not be applied.
fn unapplied_material(written: &Override, materials: &mut MaterialTable) -> Outcome<Option<MaterialRecord>> {
    match (&written.record.material, &written.material) {
        (Some(MaterialRecord::Changed(changes)), _) => materials.changes(changes, None).map(Some),
        (Some(MaterialRecord::OfPart(_)), _) | (_, None) => Ok(written.record.material.clone()),
        (_, Some(handle)) => materials.record(handle).map(Some),
    }
}

struct Part<'a> {
    world: &'a World,
    parts: &'a Parts,
    entity: Entity,
    original: OriginalPart<'a>,
    /// The override that the part was loaded with.
    written: Option<&'a Override>,
    path_of: &'a dyn Fn(usize) -> String,
}

impl Part<'_> {
    fn get<T: Component + Clone>(&self) -> Option<T> {
        self.world.get::<T>(self.entity).as_deref().cloned()
    }

    /// A quick test for the parts that a model can have millions of. `untouched_primitives` remembers, by the ids of a
    /// mesh and a material, whether those are as they were loaded.
    fn is_untouched_instance(&self, root: Entity, untouched_primitives: &mut HashMap<[u64; 2], bool>) -> bool {
        let is_plain = self.original.node.is_none() && self.written.is_none();
        let Some(Primitive { mesh, material }) = self.original.primitive.filter(|_| is_plain) else { return false };
        let is_as_loaded = || {
            let has_new_texture = material.get().texture_handles().any(|texture| texture.was_replaced());
            !mesh.was_replaced() && !has_new_texture && *material.get() == *material.original()
        };
        let Ok(entity) = self.world.ecs.entity(self.entity) else { return false };
        // These are the transform, the renderer and the mark of a part.
        entity.len() == 3
            && entity.has::<ModelPart>()
            && entity.get::<&Transform>().as_deref() == Some(&self.original.transform)
            && entity.get::<&MeshRenderer>().as_deref() == self.original.renderer().as_ref()
            && self.world.parent(self.entity) == Some(self.original_parent(root))
            && !self.parts.skins.contains_key(&self.entity)
            && !self.parts.morph_weights.contains_key(&self.entity)
            && *untouched_primitives.entry([mesh.id(), material.id()]).or_insert_with(is_as_loaded)
    }

    fn original_parent(&self, root: Entity) -> Entity {
        self.original.parent.map_or(root, |parent| self.parts.entities[parent])
    }

    /// Finds the changes that no override can hold.
    fn check(&self, root: Entity) -> Outcome<()> {
        let Self { world, parts, entity, original, .. } = *self;
        if !world.contains(entity) {
            return Err("it has been despawned, which a scene cannot store; hide it instead".into());
        }
        let geometry = self.get::<MeshRenderer>().map(|renderer| renderer.geometry);
        let parent = self.original_parent(root);
        let has_weights = parts.morph_weights.contains_key(&entity);
        let changes = [
            ("parent", world.parent(entity) != Some(parent) || !world.has::<ModelPart>(entity)),
            ("name", world.get::<Name>(entity).as_deref().map(|name| &*name.0) != original.name()),
            ("mesh", geometry != original.renderer().map(|renderer| renderer.geometry)),
            ("mesh", original.primitive.is_some_and(|primitive| primitive.mesh.was_replaced())),
            ("skin", world.get::<Skin>(entity).as_deref() != parts.skins.get(&entity)),
            ("morph targets", world.has::<MorphWeights>(entity) != has_weights),
            ("model", world.has::<ModelInstance>(entity)),
            ("ambient light", world.has::<Lighting>(entity)),
            ("atmosphere", world.has::<Atmosphere>(entity)),
            ("fog", world.has::<Fog>(entity)),
            ("volume", world.has::<PostProcessVolume>(entity)),
        ];
        match changes.into_iter().find(|&(_, is_changed)| is_changed) {
            Some((what, _)) => Err(format!("a scene cannot store a change to a part's {what}")),
            None => Ok(()),
        }
    }

    fn record(&self, materials: &mut MaterialTable) -> Outcome<PartRecord> {
        let original = self.original;
        let nothing = PartRecord::default();
        let written = self.written.map_or(&nothing, |written| &written.record);
        let transform = self.get::<Transform>().unwrap_or_default();
        let Placement { translation, rotation, scale } =
            Placement::of(transform, original.transform, written.placement());
        let hides = self.get::<Visibility>() == Some(Visibility::Hidden);
        let mut record = PartRecord {
            translation,
            rotation,
            scale,
            hidden: changed(hides, &original.hides(), written.hidden.as_ref()),
            raytracing_excluded: self.world.has::<RaytracingExcluded>(self.entity),
            camera: self.component("camera", original.camera(), &written.camera)?,
            directional_light: self.component("light", original.directional_light(), &written.directional_light)?,
            point_light: self.component("light", original.point_light(), &written.point_light)?,
            spot_light: self.component("light", original.spot_light(), &written.spot_light)?,
            value: self.component("value", None, &written.value)?,
            // These stay as they were written if the part has no mesh or morph targets to apply them to.
            material: None,
            layers: written.layers,
            shadows: written.shadows,
            morph_weights: written.morph_weights.clone(),
        };
        if let Some((now, before)) = self.get::<MeshRenderer>().zip(original.renderer()) {
            record.material = self.material(&now.material, &before.material, materials)?;
            record.layers = changed(now.layers, &before.layers, written.layers.as_ref());
            record.shadows = changed(now.shadows, &before.shadows, written.shadows.as_ref());
        } else if let Some(written) = self.written {
            record.material = unapplied_material(written, materials)?;
        }
        if let Some((now, before)) = self.get::<MorphWeights>().zip(self.parts.morph_weights.get(&self.entity)) {
            record.morph_weights = changed(now.0, &before.0, written.morph_weights.as_ref());
        }
        Ok(record)
    }

    fn component<T: Component + Clone + PartialEq>(
        &self,
        noun: &str,
        original: Option<T>,
        written: &Option<Box<T>>,
    ) -> Outcome<Option<Box<T>>> {
        match (self.get::<T>(), original) {
            (None, Some(_)) => Err(format!("its {noun} has been removed, which a scene cannot store")),
            (Some(now), Some(original)) => Ok(changed(now, &original, written.as_deref()).map(Box::new)),
            (now, None) => Ok(now.map(Box::new)),
        }
    }

    /// `handle` is the part's material, and `own` is the one that the model gives it.
    fn material(
        &self,
        handle: &MaterialHandle,
        own: &MaterialHandle,
        materials: &mut MaterialTable,
    ) -> Outcome<Option<MaterialRecord>> {
        let written = self.written.and_then(|written| written.record.material.as_ref());
        let loaded = self.written.and_then(|written| written.material.as_ref());
        let is_as_loaded = loaded.unwrap_or(own) == handle && *handle.get() == *handle.original();
        if let (Some(MaterialRecord::OfPart(_)), true) = (written, is_as_loaded) {
            materials.check_textures(&handle.get())?;
            return Ok(written.cloned());
        }
        if handle == own || materials.is_derived(handle, own) {
            let written = if let Some(MaterialRecord::Changed(changes)) = written { Some(&**changes) } else { None };
            return materials.changes_from(&own.original(), &handle.get(), written);
        }
        let has_handle = |part: OriginalPart| part.primitive.is_some_and(|primitive| primitive.material == *handle);
        let is_a_models = handle.name_in_model().is_some() && *handle.get() == *handle.original();
        match is_a_models.then(|| original_parts(&self.parts.model).position(has_handle)).flatten() {
            Some(other) => {
                materials.check_textures(&handle.get())?;
                Ok(Some(MaterialRecord::OfPart((self.path_of)(other))))
            }
            None => materials.record(handle).map(Some),
        }
    }
}

/// The value for an override: `now` if it differs from the model's, or if the file has it already.
fn changed<T: PartialEq>(now: T, original: &T, written: Option<&T>) -> Option<T> {
    (now != *original || written == Some(&now)).then_some(now)
}
