//! Saves a scene by editing the text of the file that it was loaded from.

use super::{
    document::Document,
    draft::{compact, save_edited},
    entity_text::List,
    material_table::MaterialTable,
    nesting::{self, Originals},
    original::OriginalScene,
    save_entity::EntityWriter,
    schema::SceneRecord,
    shared_inline,
    source::{Source, Written},
};
use crate::{Result, assets::paths, world::World};
use hecs::Entity;
use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::Arc,
};

impl World {
    /// Writes the descendants of `parent`, or else every entity, and the project settings as a scene file. The file
    /// is replaced whole or not at all.
    ///
    /// What came from a scene file keeps that file's text, comments and all, wherever it has not changed. A
    /// [`ModelInstance`](crate::ModelInstance) is written as its path and the changes to its
    /// [parts](crate::ModelPart). Components of your own are left out.
    ///
    /// # Errors
    ///
    /// [`Error::Save`](crate::Error::Save) if the file cannot be written, or could not bring the scene back: a mesh,
    /// texture, environment or model has no file or has been replaced in memory, a value is out of range, or a
    /// model's part has been changed in a way that a scene cannot store.
    pub fn save_scene(&self, path: impl AsRef<Path>, parent: Option<Entity>) -> Result<()> {
        let path = path.as_ref();
        let roots = self.roots_under(parent)?;
        let entities = self.with_descendants(&roots);
        let mut sources = Sources::of(self, &entities);
        let edited = sources.choose(self.source_spawned_under(parent), path);
        let source = edited.map(|edited| &*sources.files[edited].source);
        let empty = Document::empty::<SceneRecord>(path);
        let document = source.map_or(&empty, |source| &source.document);
        let scenes = sources.read(path, document.version::<SceneRecord>()?)?;
        let scene = edited.map(|edited| &scenes[edited]);
        let originals: Originals = sources
            .entities
            .iter()
            .filter_map(|at| Some((at.entity, scenes[at.file].entities.get(at.index)?)))
            .collect();

        save_edited::<SceneRecord>(path, document, |root, merger, folder| {
            let mut writer =
                EntityWriter { world: self, folder, materials: MaterialTable::new(self, &entities, folder) };
            if let Some((source, scene)) = source.zip(scene) {
                writer.materials.keep_all(source, &scene.record.materials)?;
            }
            let record_of = |entity| writer.record(entity, originals.get(&entity).map(|original| &original.record));
            let placed = nesting::place(self, &roots, source, &originals, record_of)?;

            let all_sources = source.into_iter().chain(sources.files.iter().map(|file| &*file.source));
            let project = self.project_record(all_sources.filter_map(|source| source.project.as_ref()), folder)?;
            let record = SceneRecord { project, materials: writer.materials.named, entities: Vec::new() };
            let old = scene.map_or(Ok("()".into()), |scene| compact(&scene.record))?;
            merger.merge_fields(root, &old, &compact(&record)?);
            if let Some(scene) = scene {
                shared_inline::keep_text(root, &merger.style, [&scene.record, &record], &placed);
            }

            let saved_slots = scene.map_or(&[][..], |scene| &scene.saved_slots);
            let list = List { field: "entities", entities: &placed, saved_slots };
            list.write(root, merger, &|entity| entity.is_listed_in(source))
        })
    }

    /// The children of `parent`, or else the world's roots. Those have no order of their own, so they take their
    /// file's.
    fn roots_under(&self, parent: Option<Entity>) -> Result<Vec<Entity>> {
        if let Some(parent) = parent {
            return self.check(parent).map(|()| self.children(parent).collect());
        }
        let mut roots = Vec::from_iter(self.query::<Entity>().iter().filter(|&entity| self.parent(entity).is_none()));
        roots.sort_by_cached_key(|&root| match self.get::<Written>(root) {
            Some(written) => (written.copy, written.index),
            None => (u64::MAX, root.id() as usize),
        });
        Ok(roots)
    }

    /// The entities, followed by their descendants.
    fn with_descendants(&self, roots: &[Entity]) -> Vec<Entity> {
        let mut entities = roots.to_vec();
        let mut visited = 0;
        while let Some(&entity) = entities.get(visited) {
            entities.extend(self.children(entity));
            visited += 1;
        }
        entities
    }

    fn source_spawned_under(&self, parent: Option<Entity>) -> Option<Arc<Source>> {
        match parent {
            Some(parent) => self.get::<Arc<Source>>(parent).as_deref().cloned(),
            None => self.root_scene.clone()?.downcast().ok(),
        }
    }
}

/// The files that the saved entities came from.
#[derive(Default)]
struct Sources {
    files: Vec<SourceFile>,
    /// The index in `files` of each source, by its address.
    positions: HashMap<*const Source, usize>,
    entities: Vec<EntityInFile>,
}

struct SourceFile {
    source: Arc<Source>,
    /// The indices of its entities that are saved.
    saved: HashSet<usize>,
    /// Whether the scene is saved as a whole, rather than some entities from inside it.
    is_whole: bool,
}

struct EntityInFile {
    entity: Entity,
    file: usize,
    index: usize,
}

impl Sources {
    fn of(world: &World, entities: &[Entity]) -> Self {
        let mut sources = Self::default();
        for &entity in entities {
            let Some(written) = world.get::<Written>(entity) else { continue };
            let file = sources.add(&written.source);
            sources.files[file].saved.insert(written.index);
            sources.files[file].is_whole |= written.is_root;
            sources.entities.push(EntityInFile { entity, file, index: written.index });
        }
        sources
    }

    fn add(&mut self, source: &Arc<Source>) -> usize {
        *self.positions.entry(Arc::as_ptr(source)).or_insert_with(|| {
            self.files.push(SourceFile { source: source.clone(), saved: HashSet::new(), is_whole: false });
            self.files.len() - 1
        })
    }

    /// The file whose text is edited: the one that is being replaced, or else the first that is saved as a whole.
    /// `last_spawned` counts as whole even if all its entities are gone.
    fn choose(&mut self, last_spawned: Option<Arc<Source>>, path: &Path) -> Option<usize> {
        if let Some(source) = last_spawned {
            let file = self.add(&source);
            self.files[file].is_whole = true;
        }
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| paths::absolute(path));
        let target = real(path);
        let replaced = self.files.iter().position(|file| real(&file.source.path) == target);
        replaced.or_else(|| self.files.iter().position(|file| file.is_whole))
    }

    fn read(&self, path: &Path, version: u64) -> Result<Vec<OriginalScene<'_>>> {
        self.files.iter().map(|file| OriginalScene::read(&file.source, path, version, &file.saved)).collect()
    }
}
