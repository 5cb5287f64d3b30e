//! Decides how a saved scene names each material: by its file, in the scene's `materials`, or inline.

use super::{
    material,
    material_changes::{MaterialChanges, is_the_models, texture_in, the_models_texture},
    schema::MaterialRecord,
    source::Source,
};
use crate::{
    assets::{Material, MaterialHandle, TextureHandle, paths},
    world::{MeshRenderer, World},
};
use hecs::Entity;
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
};

type Outcome<T> = Result<T, String>;

/// Handles are known here by their ids.
pub struct MaterialTable<'a> {
    folder: &'a Path,
    /// How many of the saved entities have each material.
    uses: HashMap<u64, u64>,
    /// The records of the materials that have a name or a file. Checking a material's file may read it.
    known: HashMap<u64, MaterialRecord>,
    /// The textures that their files have been found to hold.
    checked_textures: HashSet<u64>,
    /// The scene's `materials`.
    pub named: BTreeMap<String, Material>,
}

impl<'a> MaterialTable<'a> {
    pub fn new(world: &World, entities: &[Entity], folder: &'a Path) -> Self {
        let mut uses = HashMap::new();
        for renderer in entities.iter().filter_map(|&entity| world.get::<MeshRenderer>(entity)) {
            *uses.entry(renderer.material.id()).or_default() += 1;
        }
        Self { folder, uses, known: HashMap::new(), checked_textures: HashSet::new(), named: BTreeMap::new() }
    }

    /// Adds all the named materials of the file that is being edited, used or not. `written` has their records.
    pub fn keep_all(&mut self, source: &Source, written: &BTreeMap<String, Material>) -> Outcome<()> {
        let old_folder = paths::folder_of(&source.path);
        for (name, record) in written {
            let record = match source.materials.get(name).and_then(|handle| handle.upgrade()) {
                Some(handle) => {
                    self.known.insert(handle.id(), MaterialRecord::Named(name.clone()));
                    self.values(&handle.get()).map_err(|reason| format!("the material {name:?}: {reason}"))?
                }
                None => material::moved(record, &old_folder, self.folder)?,
            };
            self.named.insert(name.clone(), record);
        }
        Ok(())
    }

    pub fn record(&mut self, handle: &MaterialHandle) -> Outcome<MaterialRecord> {
        if let Some(known) = self.known.get(&handle.id()) {
            return Ok(known.clone());
        }
        let own_name = handle.path().map_or(handle.name(), |file| file.file_stem()?.to_str());
        let record = match material::current_file(handle) {
            Some(file) => {
                self.check_textures(&handle.get())?;
                MaterialRecord::File(paths::relative(self.folder, file)?)
            }
            None if own_name.is_none() && !self.is_shared(handle) => {
                return Ok(MaterialRecord::Inline(Box::new(self.values(&handle.get())?)));
            }
            None => {
                let mut name = own_name.unwrap_or("material").to_owned();
                while self.named.contains_key(&name) {
                    name = format!("{name} {}", self.named.len() + 1);
                }
                let values = self.values(&handle.get())?;
                self.named.insert(name.clone(), values);
                MaterialRecord::Named(name)
            }
        };
        self.known.insert(handle.id(), record.clone());
        Ok(record)
    }

    /// Whether a part's material is best stored as its differences from `own`, which the model gives the part.
    pub fn is_derived(&self, handle: &MaterialHandle, own: &MaterialHandle) -> bool {
        let original = own.original();
        let is_the_models = |texture: &TextureHandle| original.texture_handles().any(|other| other == texture);
        let needs_the_model = handle.name_in_model().is_none() && handle.get().texture_handles().any(is_the_models);
        needs_the_model || (handle.is_duplicate_of(own) && !self.is_shared(handle))
    }

    /// The record of how `material` differs from the model's `base`, if it does or the file has `written` changes that
    /// are still right.
    pub fn changes_from(
        &mut self,
        base: &Material,
        material: &Material,
        written: Option<&MaterialChanges>,
    ) -> Outcome<Option<MaterialRecord>> {
        self.check_textures(material)?;
        let applied = written.map(|written| written.with_textures_of(base)).unwrap_or_default();
        let changes = match written {
            Some(written) if applied.applied_to(base) == *material => written.clone(),
            _ => MaterialChanges::between(base, material, &applied),
        };
        let is_needed = changes != MaterialChanges::default() || written == Some(&changes);
        is_needed.then(|| self.changes(&changes, Some(base))).transpose()
    }

    /// The record of changes whose textures are loaded. Those that `base` has in the same slot are not named.
    pub fn changes(&self, changes: &MaterialChanges, base: Option<&Material>) -> Outcome<MaterialRecord> {
        let record = changes.map_textures(|field, role, texture| {
            match is_the_models(texture) || base.and_then(|base| texture_in(base, field)) == Some(texture) {
                true => Ok(the_models_texture()),
                false => material::texture_record(field, role, texture, self.folder),
            }
        });
        let mut record = record?;
        record.shader_mut().map_or(Ok(()), |shader| material::name_shader(shader, self.folder))?;
        Ok(MaterialRecord::Changed(Box::new(record)))
    }

    /// Checks that no texture has been replaced by something that its file does not hold.
    pub fn check_textures(&mut self, material: &Material) -> Outcome<()> {
        let mut unchecked = material.texture_handles().filter(|texture| self.checked_textures.insert(texture.id()));
        unchecked.try_for_each(material::check_texture)
    }

    fn is_shared(&self, handle: &MaterialHandle) -> bool {
        self.uses.get(&handle.id()).is_some_and(|&uses| uses > 1)
    }

    fn values(&mut self, material: &Material) -> Outcome<Material> {
        let record = material::record(material, self.folder)?;
        self.check_textures(material)?;
        Ok(record)
    }
}
