//! A glTF or scene file, spawned in a world of its own.

use crate::{options::ContentOptions, parse};
use anyhow::{Result, ensure};
use farview::{
    Entity, LoadProgress, Model, ModelInstance, RenderSettings, SpawnedModel, Transform, World, glam::DVec3,
    load_gltf_with, load_scene,
};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

pub struct Content {
    pub world: World,
    /// The frame of the file's coordinates.
    pub root: Entity,
    pub cameras: Vec<Entity>,
    /// Each copy of each model.
    pub models: Vec<(Model, SpawnedModel)>,
    pub is_scene_file: bool,
    /// Whether the world's project settings are from the scene or from `--project`.
    pub has_project: bool,
    pub warnings: Vec<String>,
    /// All that was read besides the file itself.
    pub files: Vec<PathBuf>,
    /// What a scene names and could not have.
    pub missing: Vec<PathBuf>,
}

impl Content {
    pub fn load(path: &Path, options: &ContentOptions, origin: DVec3, progress: LoadProgress) -> Result<Self> {
        let project = options.project.as_ref().map(RenderSettings::load).transpose()?;
        let frame = Transform::from_translation(origin);
        let mut content = match parse::with_extension(path, "ron") {
            Ok(_) => Self::of_scene(path, options, frame)?,
            Err(_) => Self::of_model(load_gltf_with(path, &options.load_options(progress))?, frame),
        };
        if let Some(project) = project {
            (*content.world.project_settings_mut(), content.has_project) = (project, true);
            content.files.extend(options.project.clone());
        }
        Ok(content)
    }

    /// Each once, however many copies of it there are.
    pub fn distinct_models(&self) -> impl Iterator<Item = &Model> {
        let mut seen = HashSet::new();
        let source = |root| self.world.get::<ModelInstance>(root).as_deref().cloned();
        self.models.iter().filter(move |(_, spawned)| seen.insert(source(spawned.root))).map(|(model, _)| model)
    }

    fn of_model(model: Model, frame: Transform) -> Self {
        let mut world = World::new();
        let spawned = world.spawn_model(&model, frame);
        Self {
            world,
            root: spawned.root,
            cameras: spawned.cameras.clone(),
            is_scene_file: false,
            has_project: false,
            warnings: model.warnings().to_vec(),
            files: model.external_files().to_vec(),
            missing: Vec::new(),
            models: vec![(model, spawned)],
        }
    }

    fn of_scene(path: &Path, options: &ContentOptions, frame: Transform) -> Result<Self> {
        ensure!(
            options.scene.is_none() && options.variant.is_none(),
            "cannot load {}: --scene and --variant are for glTF files; a scene chooses in each `model`",
            path.display()
        );
        let (scene, mut world) = (load_scene(path)?, World::new());
        let root = world.spawn((frame,));
        let spawned = world.spawn_scene(&scene, Some(root))?;
        let is_needed = |file: &&PathBuf| options.project.is_none() || Some(file.as_path()) != scene.project_file();
        Ok(Self {
            world,
            root,
            cameras: spawned.cameras,
            models: spawned.models,
            is_scene_file: true,
            has_project: scene.project_settings().is_some(),
            warnings: scene.warnings().to_vec(),
            files: scene.external_files().to_vec(),
            missing: scene.missing_files().iter().filter(is_needed).cloned().collect(),
        })
    }
}
