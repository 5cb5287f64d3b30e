//! Turns a scene's records into components.

use super::{
    Mistake, Project, ProjectSettings,
    assets::AssetCache,
    document::Document,
    given_fields::GivenFields,
    joint_values::WrittenJoints,
    overrides::{Override, Overrides, find_parts},
    schema::{EntityRecord, MaterialRecord, MeshRecord, ModelRecord, PartRecord, ProjectRecord, SceneRecord, Shape},
    source::Source,
};
use crate::{
    Error, Result,
    assets::{Environment, MaterialHandle, Model, ModelInstance, PrimitiveShape, Transform, paths},
    settings::RenderSettings,
    world::{Geometry, MeshRenderer},
};
use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

/// The most nodes in all copies of all models. Without a limit, a few lines could ask for any amount of memory.
const MAX_MODEL_NODES: u64 = 1 << 25;

/// A scene file with its assets loaded, which can be [spawned](crate::World::spawn_scene) any number of times.
///
/// ```
/// # use farview::prelude::*;
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("scene.ron");
/// let mut world = World::new();
/// world.spawn((Name::new("box"), MeshRenderer::default()));
/// world.save_scene(&path, None)?;
///
/// let mut copy = World::new();
/// let spawned = copy.spawn_scene(&load_scene(&path)?, None)?;
/// assert_eq!(copy.get::<Name>(spawned.roots[0]).unwrap().0, "box");
/// # Ok::<(), farview::Error>(())
/// ```
pub struct Scene {
    /// Parents come before their children.
    pub(super) nodes: Vec<Node>,
    pub(super) source: Arc<Source>,
    warnings: Vec<String>,
    files: Vec<PathBuf>,
    missing: Vec<PathBuf>,
}

pub(super) struct Node {
    /// An index into [`Scene::nodes`].
    pub parent: Option<usize>,
    /// The entity's record, without its children and with its environment loaded.
    pub record: EntityRecord,
    pub transform: Transform,
    pub renderer: Option<MeshRenderer>,
    pub model: Option<Box<ModelCopy>>,
}

/// One use of a model in a scene.
pub(super) struct ModelCopy {
    pub instance: ModelInstance,
    /// `None` if the file could not be loaded.
    pub model: Option<Model>,
    pub joints: WrittenJoints,
    pub overrides: Overrides,
}

impl Scene {
    /// Its project's settings, unless it has none or their file is missing.
    pub fn project_settings(&self) -> Option<&RenderSettings> {
        self.project().map(|project| &project.values)
    }

    /// The same, with which of them the project sets.
    pub fn project(&self) -> Option<&ProjectSettings> {
        self.source.project.as_ref()?.settings.as_ref()
    }

    /// The absolute path of the project file that it names, if it names one.
    pub fn project_file(&self) -> Option<&Path> {
        self.source.project.as_ref()?.file.as_deref()
    }

    /// What is not drawn as its author meant, in one sentence each: missing files, overrides of parts that a
    /// model lacks, and its models' own warnings.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Every file that it names, or that those name, whether or not they exist.
    pub fn external_files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The files among those that could not be read. Each has a warning.
    pub fn missing_files(&self) -> &[PathBuf] {
        &self.missing
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scene").field("entities", &self.nodes.len()).field("warnings", &self.warnings).finish()
    }
}

/// Reads a scene file and all that it names. An asset that cannot be read is one of [`Scene::missing_files`].
///
/// # Errors
///
/// [`Error::Read`] if the file cannot be read. [`Error::Mistake`] for a mistake in it, or in a material or project
/// file that it names.
pub fn load_scene(path: impl AsRef<Path>) -> Result<Scene> {
    let document = Document::read(path.as_ref())?;
    let (SceneRecord { project, materials, entities }, links) = document.parse_with_links()?;
    let matters = |field: &str| field.starts_with("project.") || field.ends_with(".lighting.intensity");
    let mut loader = Loader {
        given: document.given_fields::<SceneRecord>(matters)?,
        folder: document.folder(),
        document,
        assets: AssetCache::default(),
        materials: BTreeMap::new(),
        ids: HashMap::new(),
        model_nodes: 0,
        nodes: Vec::new(),
    };
    loader.assets.record_links(links);
    let project = project.map(|project| loader.project(project)).transpose()?;
    for (name, material) in materials {
        let material = loader.assets.load_textures(material, &loader.folder);
        let material = material.map_err(|it| loader.document.locate(it.within(&format!("materials.{name}"))))?;
        loader.materials.insert(name.clone(), MaterialHandle::named(name, material));
    }
    loader.add_all(entities, None, "entities")?;
    let AssetCache { warnings, files, missing, .. } = loader.assets;
    let files = Vec::from_iter(files);
    let missing = Vec::from_iter(missing);
    let materials = loader.materials.iter().map(|(name, handle)| (name.clone(), handle.downgrade())).collect();
    let source = Source { path: paths::absolute(path.as_ref()), document: loader.document, project, materials };
    Ok(Scene { nodes: loader.nodes, source: Arc::new(source), warnings, files, missing })
}

struct Loader {
    document: Document,
    given: GivenFields,
    folder: PathBuf,
    assets: AssetCache,
    materials: BTreeMap<String, MaterialHandle>,
    /// For each `id` in the file, the entity's index in `nodes`.
    ids: HashMap<String, usize>,
    model_nodes: u64,
    nodes: Vec<Node>,
}

impl Loader {
    fn project(&mut self, record: ProjectRecord) -> Result<Project> {
        Ok(match record {
            ProjectRecord::Inline(values) => {
                Project { file: None, settings: Some(ProjectSettings { values, given: self.given.inside("project") }) }
            }
            ProjectRecord::File(name) => {
                let file = paths::resolve(&self.folder, &name);
                let file = file.map_err(|reason| self.document.locate(Mistake::new("project", reason)))?;
                Project { settings: self.assets.project(&file)?, file: Some(file) }
            }
        })
    }

    /// This recursion is safe, because the parser has limited the depth.
    fn add_all(&mut self, records: Vec<EntityRecord>, parent: Option<usize>, field: &str) -> Result<()> {
        for (index, mut record) in records.into_iter().enumerate() {
            let children = std::mem::take(&mut record.children);
            let field = format!("{field}[{index}]");
            self.add(record, parent, &field)?;
            self.add_all(children, Some(self.nodes.len() - 1), &(field + ".children"))?;
        }
        Ok(())
    }

    /// Adds one entity. `at` is the path of its field, for error messages.
    fn add(&mut self, mut record: EntityRecord, mut parent: Option<usize>, at: &str) -> Result<()> {
        if let Some(id) = &record.parent {
            if parent.is_some() {
                return Err(self.mistake(at, "parent", "an entity among `children` has a parent already".into()));
            }
            let unknown = || self.mistake(at, "parent", format!("no earlier entity has the id {id:?}"));
            parent = Some(*self.ids.get(id).ok_or_else(unknown)?);
        }
        if let Some(id) = &record.id
            && self.ids.insert(id.clone(), self.nodes.len()).is_some()
        {
            return Err(self.mistake(at, "id", format!("an earlier entity has the id {id:?} too")));
        }
        record.apply_dependent_defaults(|field| self.given.contains(&format!("{at}.{field}")));
        if let Some(handle) = record.lighting.as_mut().and_then(|lighting| lighting.environment.as_mut()) {
            *handle = match handle.name().unwrap_or_default() {
                Environment::STUDIO => Environment::studio(),
                name => self.assets.environment(self.path(name, at, "lighting.environment")?),
            };
        }
        let renderer = record.mesh.take().map(|mesh| self.renderer(mesh, at)).transpose()?;
        let model = record.model.take().map(|model| self.model(*model, at)).transpose()?;
        let transform = record.placement().applied_to(Transform::IDENTITY);
        self.nodes.push(Node { parent, transform, record, renderer, model });
        Ok(())
    }

    fn model(&mut self, record: ModelRecord, at: &str) -> Result<Box<ModelCopy>> {
        let ModelRecord { path, scene, variant, up, package_paths, collision, lights, cameras, joints, parts } = record;
        let path = self.path(&path, at, "model.path")?;
        let package_paths = package_paths.iter().map(|folder| self.path(folder, at, "model.package_paths"));
        let package_paths = package_paths.collect::<Result<_>>()?;
        // Copies share one load, whether or not they leave out its lights or cameras.
        let whole = ModelInstance { path, scene, variant, up, package_paths, collision, lights: true, cameras: true };
        let instance = ModelInstance { lights: lights.0, cameras: cameras.0, ..whole.clone() };
        let joints = WrittenJoints(joints.into());
        let model = self.assets.model(&whole).map(|model| model.for_instance(&instance));
        self.model_nodes += model.as_ref().map(Model::summary).map_or(0, |counts| counts.nodes + counts.instances);
        if self.model_nodes > MAX_MODEL_NODES {
            let reason = format!("the scene's models have more than {MAX_MODEL_NODES} nodes and instances");
            return Err(self.mistake(at, "model", reason));
        }
        let overrides = parts.into_iter().map(|(path, record)| self.part_override(path, record, at));
        let mut overrides = overrides.collect::<Result<Vec<_>>>()?;
        if let Some(model) = &model {
            let file = instance.path.display();
            let (_, mut warnings) = joints.applied_to(model.joints());
            if !overrides.is_empty() {
                warnings.extend(find_parts(&mut overrides, model));
            }
            self.assets.warnings.extend(warnings.iter().map(|warning| format!("{file}: {warning}")));
        }
        Ok(Box::new(ModelCopy { instance, model, joints, overrides: Overrides(overrides.into()) }))
    }

    fn part_override(&mut self, path: String, mut record: PartRecord, at: &str) -> Result<Override> {
        let field = format!("model.parts.{path}.material");
        let mut material = None;
        match &mut record.material {
            None | Some(MaterialRecord::OfPart(_)) => {}
            Some(MaterialRecord::Changed(changes)) => {
                let loaded = self.assets.load_changed_textures(changes, &self.folder);
                **changes = loaded.map_err(|it| self.document.locate(it.within(&field).within(at)))?;
            }
            Some(other) => material = Some(self.material(other.clone(), at, &field)?),
        }
        Ok(Override { path, part: None, record, material })
    }

    fn renderer(
        &mut self,
        MeshRecord { shape, material, layers, shadows }: MeshRecord,
        at: &str,
    ) -> Result<MeshRenderer> {
        let geometry: Geometry = match shape {
            Shape::Cube => PrimitiveShape::Cube.into(),
            Shape::Sphere => PrimitiveShape::Sphere.into(),
            Shape::Plane => PrimitiveShape::Plane.into(),
            Shape::UvSphere(tessellation) => {
                self.assets.sphere(tessellation).map_err(|reason| self.mistake(at, "mesh.shape", reason))?.into()
            }
        };
        let material = material.map(|material| self.material(material, at, "mesh.material")).transpose()?;
        Ok(MeshRenderer { geometry, material: material.unwrap_or_default(), layers, shadows })
    }

    fn material(&mut self, record: MaterialRecord, at: &str, field: &str) -> Result<MaterialHandle> {
        match record {
            MaterialRecord::File(name) => self.assets.material(self.path(&name, at, field)?),
            MaterialRecord::Inline(material) => {
                let material = self.assets.load_textures(*material, &self.folder);
                material.map(Into::into).map_err(|it| self.document.locate(it.within(field).within(at)))
            }
            MaterialRecord::Named(name) => self.materials.get(&name).cloned().ok_or_else(|| {
                let known = Vec::from_iter(self.materials.keys());
                self.mistake(at, field, format!("there is no material {name:?}; the scene has {known:?}"))
            }),
            MaterialRecord::Changed(_) | MaterialRecord::OfPart(_) => {
                Err(self.mistake(at, field, "only a part of a model can have a `Changed` or `OfPart` material".into()))
            }
        }
    }

    fn path(&self, name: &str, at: &str, field: &str) -> Result<PathBuf> {
        paths::resolve(&self.folder, name).map_err(|reason| self.mistake(at, field, reason))
    }

    fn mistake(&self, at: &str, field: &str, reason: String) -> Error {
        self.document.locate(Mistake::new(field, reason).within(at))
    }
}
