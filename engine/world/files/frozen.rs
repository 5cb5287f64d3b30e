//! A copy of all that a save reads, so that another thread can write it while the world goes on changing.

use super::{
    joint_values::WrittenJoints,
    overrides::Overrides,
    source::{Source, Written},
};
use crate::{
    Result,
    assets::{
        Atmosphere, Camera, DirectionalLight, Fog, Lighting, MaterialHandle, ModelInstance, PointLight, SpotLight,
        Transform,
    },
    settings::PostProcessVolume,
    world::{
        JointValues, MeshRenderer, ModelPart, MorphWeights, Name, ObjectValue, RaytracingExcluded, Skin, Visibility,
        World, parts::Parts,
    },
};
use foldhash::HashMap;
use hecs::{Component, Entity};
use std::{path::Path, sync::Arc};

/// A scene as it was when [`World::freeze_scene`] was called. It can be saved on any thread.
///
/// ```
/// # use farview::prelude::*;
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("scene.ron");
/// let mut world = World::new();
/// let lamp = world.spawn((Name::new("lamp"),));
/// let scene = world.freeze_scene(None);
/// let saving = std::thread::spawn(move || scene.save(path));
/// world.despawn(lamp)?; // The file still gets the lamp.
/// saving.join().unwrap()?;
/// # Ok::<(), farview::Error>(())
/// ```
pub struct FrozenScene {
    /// It has the settings, and no entity yet. Building those takes longer than copying them, so it is left to the save.
    world: World,
    parent: Option<Entity>,
    entities: Vec<Entity>,
    /// Each child with its parent. Siblings are in their order.
    links: Vec<(Entity, Entity)>,
    columns: Vec<Column>,
    /// A [`Source`] holds its materials weakly.
    _materials: Vec<MaterialHandle>,
}

/// Inserts the components of one type.
type Column = Box<dyn FnOnce(&mut World) -> Result<()> + Send + Sync>;

impl World {
    /// Copies what [`save_scene`](Self::save_scene) would write, in a small part of the time that writing takes. Later
    /// changes to the world and to its materials do not reach the copy.
    pub fn freeze_scene(&self, parent: Option<Entity>) -> FrozenScene {
        let mut freezer = Freezer::default();
        let columns = vec![
            self.column::<Transform>(Clone::clone),
            self.column::<Name>(Clone::clone),
            self.column::<Visibility>(Clone::clone),
            self.column::<RaytracingExcluded>(Clone::clone),
            self.column::<ObjectValue>(Clone::clone),
            self.column::<Camera>(Clone::clone),
            self.column::<DirectionalLight>(Clone::clone),
            self.column::<PointLight>(Clone::clone),
            self.column::<SpotLight>(Clone::clone),
            self.column::<Lighting>(Clone::clone),
            self.column::<Atmosphere>(Clone::clone),
            self.column::<Fog>(Clone::clone),
            self.column::<PostProcessVolume>(Clone::clone),
            self.column::<ModelInstance>(Clone::clone),
            self.column::<ModelPart>(Clone::clone),
            self.column::<Parts>(Clone::clone),
            self.column::<Overrides>(Clone::clone),
            self.column::<Skin>(Clone::clone),
            self.column::<MorphWeights>(Clone::clone),
            self.column::<JointValues>(Clone::clone),
            self.column::<WrittenJoints>(Clone::clone),
            self.column(|it: &MeshRenderer| MeshRenderer { material: freezer.material(&it.material), ..it.clone() }),
            self.column(|it: &Written| Written { source: freezer.source(&it.source), ..it.clone() }),
            self.column(|it: &Arc<Source>| freezer.source(it)),
        ];

        let mut world = World::new();
        world.project_settings = self.project_settings;
        world.fallback_settings = self.fallback_settings;
        if let Some(Ok(source)) = self.root_scene.clone().map(Arc::downcast) {
            world.root_scene = Some(freezer.source(&source));
        }
        let entities = Vec::from_iter(self.query::<Entity>().iter());
        let links = entities.iter().flat_map(|&parent| self.children(parent).map(move |child| (child, parent)));
        let links = links.collect();
        FrozenScene { world, parent, entities, links, columns, _materials: freezer.materials.into_values().collect() }
    }

    fn column<T: Component>(&self, mut copy: impl FnMut(&T) -> T) -> Column {
        let rows = Vec::from_iter(self.query::<(Entity, &T)>().iter().map(|(entity, value)| (entity, copy(value))));
        Box::new(|world| rows.into_iter().try_for_each(|(entity, value)| world.insert(entity, (value,))))
    }
}

impl FrozenScene {
    /// Writes the file that [`World::save_scene`] would have written, and fails as that would.
    pub fn save(mut self, path: impl AsRef<Path>) -> Result<()> {
        self.entities.sort_unstable_by_key(|entity| entity.id());
        for entity in self.entities {
            self.world.spawn_at(entity);
        }
        for (child, parent) in self.links {
            self.world.set_parent(child, Some(parent))?;
        }
        for insert in self.columns {
            insert(&mut self.world)?;
        }
        self.world.save_scene(path, self.parent)
    }
}

/// Makes one frozen copy of each material, and of each source, which refers to materials.
#[derive(Default)]
struct Freezer {
    materials: HashMap<u64, MaterialHandle>,
    sources: HashMap<*const Source, Arc<Source>>,
}

impl Freezer {
    fn material(&mut self, live: &MaterialHandle) -> MaterialHandle {
        self.materials.entry(live.id()).or_insert_with(|| live.frozen()).clone()
    }

    fn source(&mut self, live: &Arc<Source>) -> Arc<Source> {
        if let Some(frozen) = self.sources.get(&Arc::as_ptr(live)) {
            return frozen.clone();
        }
        let used = live.materials.iter().filter_map(|(name, material)| Some((name, material.upgrade()?)));
        let materials = used.map(|(name, material)| (name.clone(), self.material(&material).downgrade())).collect();
        let Source { path, document, project, .. } = &**live;
        let frozen = Source { path: path.clone(), document: document.clone(), project: project.clone(), materials };
        self.sources.entry(Arc::as_ptr(live)).or_insert(Arc::new(frozen)).clone()
    }
}
