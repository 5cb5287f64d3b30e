//! Opens a file that may be a scene or a model. This is the one place that tells the two apart.

use super::{Scene, load_scene};
use crate::{
    Error, Result,
    assets::{LoadOptions, Model, Transform, load_model_with},
    world::{SpawnedModel, World},
};
use hecs::Entity;
use std::path::{Path, PathBuf};

/// A scene or a model, as [`load_file`] gives it. [`World::spawn_file`] spawns either.
#[derive(Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "a program holds few, and matches on them")]
pub enum LoadedFile {
    /// From a scene file.
    Scene(Scene),
    /// From a model file.
    Model(Model),
}

impl LoadedFile {
    /// What is not drawn as its author meant, in one sentence each.
    pub fn warnings(&self) -> &[String] {
        match self {
            Self::Scene(scene) => scene.warnings(),
            Self::Model(model) => model.warnings(),
        }
    }

    /// The other files that it names, whether or not they exist.
    pub fn external_files(&self) -> &[PathBuf] {
        match self {
            Self::Scene(scene) => scene.external_files(),
            Self::Model(model) => model.external_files(),
        }
    }
}

/// Loads a scene if the file's name ends in `.ron`, in either case, and a model otherwise.
///
/// ```
/// # use farview::{LoadOptions, load_file, prelude::*};
/// let mut world = World::new();
/// for path in ["hosts/examples/demo.gltf", "hosts/examples/room.ron"] {
///     let file = load_file(path, &LoadOptions::default())?;
///     let spawned = world.spawn_file(&file, Transform::IDENTITY)?;
///     assert!(file.warnings().is_empty() && !spawned.cameras.is_empty());
/// }
/// # Ok::<(), farview::Error>(())
/// ```
///
/// # Errors
///
/// Those of [`load_scene`] and [`load_model_with`]. [`Error::Invalid`] if `options` makes any choice and the
/// file is a scene, which makes its choices itself. Only the load of a model shows progress and can be cancelled.
pub fn load_file(path: impl AsRef<Path>, options: &LoadOptions) -> Result<LoadedFile> {
    let path = path.as_ref();
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")) {
        return load_model_with(path, options).map(LoadedFile::Model);
    }
    let chooses_part = options.scene.is_some() || options.variant.is_some();
    if chooses_part || options.up.is_some() || options.collision || !options.package_paths.is_empty() {
        let reason = format!("{} is a scene file, which makes such choices in each `model`", path.display());
        return Err(Error::invalid("choice", reason));
    }
    load_scene(path).map(LoadedFile::Scene)
}

/// The entities of a scene or a model that a program most often needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpawnedFile {
    /// The frame of the file's coordinates. All its other entities are descendants of this one.
    pub root: Entity,
    /// The file's cameras, in the order of [`SpawnedScene::cameras`](crate::SpawnedScene::cameras).
    pub cameras: Vec<Entity>,
    /// The model itself, or each copy of a model in the scene.
    pub models: Vec<(Model, SpawnedModel)>,
}

impl World {
    /// Spawns a scene or a model under a new root entity at `root`. If a scene has project settings, they become the
    /// world's.
    pub fn spawn_file(&mut self, file: &LoadedFile, root: Transform) -> Result<SpawnedFile> {
        match file {
            LoadedFile::Scene(scene) => {
                let root = self.spawn((root,));
                let spawned = self.spawn_scene(scene, Some(root))?;
                Ok(SpawnedFile { root, cameras: spawned.cameras, models: spawned.models })
            }
            LoadedFile::Model(model) => {
                let spawned = self.spawn_model(model, root);
                Ok(SpawnedFile {
                    root: spawned.root,
                    cameras: spawned.cameras.clone(),
                    models: vec![(model.clone(), spawned)],
                })
            }
        }
    }
}
