//! A model or scene file, spawned in a world of its own.

use crate::{
    entity_paths::EntityFinder,
    joints::{self, RobotJoint},
    options::ContentOptions,
};
use anyhow::Result;
use farview::{
    Entity, LoadProgress, LoadedFile, Model, ModelInstance, ProjectSettings, SpawnedFile, SpawnedModel, Transform,
    World, glam::DVec3,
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
    /// Each spawned copy of each model.
    pub models: Vec<(Model, SpawnedModel)>,
    pub is_scene_file: bool,
    /// The one that `--project` names, or else the scene's. Its values are the world's project settings.
    pub project: Option<ProjectSettings>,
    pub warnings: Vec<String>,
    /// The files that were read besides the input itself.
    pub files: Vec<PathBuf>,
    /// The files that a scene names and that could not be read.
    pub missing: Vec<PathBuf>,
}

impl Content {
    pub fn load(path: &Path, options: &ContentOptions, origin: DVec3, progress: LoadProgress) -> Result<Self> {
        let project = options.project.as_ref().map(ProjectSettings::load).transpose()?;
        Self::spawn(&options.read(path, progress)?, project, options, origin)
    }

    /// `project` is the one that `options` name.
    pub fn spawn(
        file: &LoadedFile,
        project: Option<ProjectSettings>,
        options: &ContentOptions,
        origin: DVec3,
    ) -> Result<Self> {
        let mut world = World::new();
        let SpawnedFile { root, cameras, models, .. } = world.spawn_file(file, Transform::from_translation(origin))?;
        let mut content = Self {
            world,
            root,
            cameras,
            models,
            is_scene_file: false,
            project: project.clone(),
            warnings: file.warnings().to_vec(),
            files: file.external_files().iter().chain(&options.project).cloned().collect(),
            missing: Vec::new(),
        };
        if let LoadedFile::Scene(scene) = file {
            // `--project` takes the place of the scene's project file, so that one may be missing.
            let is_needed = |file: &&PathBuf| project.is_none() || Some(file.as_path()) != scene.project_file();
            content.is_scene_file = true;
            content.project = project.as_ref().or(scene.project()).cloned();
            content.missing = scene.missing_files().iter().filter(is_needed).cloned().collect();
        }
        if let Some(project) = project {
            content.files.extend(project.values.color_grading.lut.map(|lut| lut.path().to_owned()));
            *content.world.project_settings_mut() = project.values;
        }
        let warnings = content.set_joints(&options.joints)?;
        content.warnings.extend(warnings);
        Ok(content)
    }

    pub fn joints(&self) -> Vec<RobotJoint> {
        joints::joints_of(&self.world, self.models.iter().map(|(_, spawned)| spawned.root))
    }

    /// Returns a warning for each value that is outside its joint's limits.
    pub fn set_joints(&mut self, values: &[(String, f64)]) -> Result<Vec<String>> {
        let all = self.joints();
        let mut warnings = Vec::new();
        for (name, value) in values {
            let RobotJoint { robot, joint, .. } =
                joints::find(&all, name, &mut EntityFinder::new(&self.world, self.root))?;
            self.world.set_joint(*robot, &joint.name, *value)?;
            warnings.extend(joints::check_limits(joint, *value));
        }
        Ok(warnings)
    }

    /// Each model once, however many copies of it there are.
    pub fn distinct_models(&self) -> impl Iterator<Item = &Model> {
        let mut seen = HashSet::new();
        let source = |root| {
            let mut instance = ModelInstance::clone(&*self.world.get::<ModelInstance>(root)?);
            // A copy without its lights or cameras is still the same model.
            instance.lights = true;
            instance.cameras = true;
            Some(instance)
        };
        self.models.iter().filter(move |(_, spawned)| seen.insert(source(spawned.root))).map(|(model, _)| model)
    }
}
