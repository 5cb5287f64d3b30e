//! A scene, kept as the steps that build it.
//!
//! Drawing adds lights and cameras to a world, which must not stay in the scene. So each picture and each batch builds a world
//! of its own from those steps. That gives every entity the same id each time, and shares all assets.

use crate::{
    assets::{Material, Mesh},
    content::Content,
    entity_paths::{EntityFinder, EntityPaths},
    errors::Result,
    joints::RobotJoint,
    options::ContentOptions,
    parse, process,
};
use anyhow::{Context, anyhow};
use farview::{
    Camera, Color, DirectionalLight, Entity, EnvironmentHandle, Lighting, LoadProgress, LoadedFile, MeshRenderer, Name,
    ObjectValue, PointLight, ProjectSettings, ShadowCasting, SpotLight, Transform, World,
    glam::{DQuat, DVec3, DVec4},
};
use pyo3::prelude::*;
use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
};

/// What an added entity holds.
enum Part {
    Frame,
    Mesh(MeshRenderer, ObjectValue),
    Model(Box<LoadedFile>),
    Camera(Camera),
    Sun(DirectionalLight),
    Point(PointLight),
    Spot(SpotLight),
    Ambient(Lighting),
}

struct Addition {
    name: String,
    parent: Entity,
    transform: Transform,
    part: Part,
}

#[derive(Default)]
struct Recipe {
    file: Option<(LoadedFile, Option<ProjectSettings>, ContentOptions)>,
    additions: Vec<Addition>,
    /// The values of joints, by their robots' roots and their names. They are applied before the transforms.
    joints: BTreeMap<(Entity, String), f64>,
    transforms: HashMap<Entity, Transform>,
}

/// A name, a parent's name or path, a position, a quaternion and a scale.
type Place = (String, Option<String>, [f64; 3], [f64; 4], [f64; 3]);

/// A glTF scene and variant, the axis that is up, the package paths, and whether collision geometry is wanted.
type FileOptions = (Option<String>, Option<String>, Option<String>, Vec<PathBuf>, bool);

/// A joint's name, its kind, its limits, whether it has a value of its own, and its value.
type JointRow = (String, String, Option<[f64; 2]>, bool, f64);

#[pyclass(module = "farview._native")]
pub struct Scene {
    /// What messages call it.
    pub name: String,
    recipe: Recipe,
    /// What the recipe builds, for looking entities up.
    content: Content,
}

impl Recipe {
    fn build(&self, origin: DVec3) -> anyhow::Result<Content> {
        let mut content = match &self.file {
            Some((file, project, options)) => Content::spawn(file, project.clone(), options, origin)?,
            None => empty_content(origin),
        };
        self.additions.iter().try_for_each(|addition| addition.apply(&mut content))?;
        self.joints.iter().try_for_each(|((robot, name), &value)| content.world.set_joint(*robot, name, value))?;
        self.transforms.iter().try_for_each(|(&entity, &transform)| content.world.insert(entity, (transform,)))?;
        Ok(content)
    }
}

fn empty_content(origin: DVec3) -> Content {
    let mut world = World::new();
    let root = world.spawn((Transform::from_translation(origin),));
    Content {
        world,
        root,
        cameras: Vec::new(),
        models: Vec::new(),
        is_scene_file: false,
        project: None,
        warnings: Vec::new(),
        files: Vec::new(),
        missing: Vec::new(),
    }
}

impl Addition {
    fn apply(&self, content: &mut Content) -> farview::Result<()> {
        let world = &mut content.world;
        let entity = match &self.part {
            Part::Model(file) => {
                // A scene file would make its project the world's.
                let settings = *world.project_settings();
                let spawned = world.spawn_file(file, Transform::IDENTITY)?;
                *world.project_settings_mut() = settings;
                content.models.extend(spawned.models);
                content.warnings.extend_from_slice(file.warnings());
                spawned.root
            }
            Part::Frame => world.spawn(()),
            Part::Mesh(renderer, value) => world.spawn((renderer.clone(), *value)),
            Part::Camera(camera) => *content.cameras.push_mut(world.spawn((*camera,))),
            Part::Sun(light) => world.spawn((light.clone(),)),
            Part::Point(light) => world.spawn((light.clone(),)),
            Part::Spot(light) => world.spawn((light.clone(),)),
            Part::Ambient(light) => {
                // It then gets no light that it has not asked for, as a scene file does not.
                content.is_scene_file = true;
                world.spawn((light.clone(),))
            }
        };
        world.insert(entity, (Name::new(&self.name), self.transform))?;
        world.set_parent(entity, Some(self.parent))
    }
}

impl Scene {
    pub fn build(&self, origin: DVec3) -> anyhow::Result<Content> {
        self.recipe.build(origin)
    }

    fn finder(&self) -> EntityFinder<'_> {
        EntityFinder::new(&self.content.world, self.content.root)
    }

    fn add(&mut self, (name, parent, position, quaternion, scale): Place, part: Part) -> Result<()> {
        let parent = parent.map(|parent| self.finder().find(&parent).context("parent")).transpose()?;
        let transform =
            Transform { translation: position.into(), rotation: rotation(quaternion)?, scale: scale.into() };
        let addition = Addition { name, parent: parent.unwrap_or(self.content.root), transform, part };
        addition.apply(&mut self.content)?;
        self.recipe.additions.push(addition);
        Ok(())
    }
}

fn rotation(quaternion: [f64; 4]) -> Result<DQuat> {
    Ok(DQuat::from_vec4(DVec4::from(quaternion).try_normalize().context("quaternion must not be zero")?))
}

fn content_options((scene, variant, up, package_paths, collision): FileOptions) -> Result<ContentOptions> {
    Ok(ContentOptions {
        scene: scene.as_deref().map(str::parse).transpose()?,
        variant: variant.as_deref().map(str::parse).transpose()?,
        up: up.as_deref().map(parse::up_axis).transpose().map_err(anyhow::Error::msg)?,
        package_paths,
        collision,
        ..ContentOptions::default()
    })
}

#[pymethods]
impl Scene {
    #[new]
    fn new() -> Self {
        Self { name: "the scene".into(), recipe: Recipe::default(), content: empty_content(DVec3::ZERO) }
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, options: FileOptions, project: Option<PathBuf>) -> Result<Self> {
        process::claim()?;
        let options = ContentOptions { project, ..content_options(options)? };
        py.detach(|| {
            let project = options.project.as_ref().map(ProjectSettings::load).transpose()?;
            let recipe = Recipe {
                file: Some((options.read(&path, LoadProgress::default())?, project, options)),
                ..Recipe::default()
            };
            let content = recipe.build(DVec3::ZERO)?;
            if let Some(missing) = content.missing.first() {
                Err(anyhow!("{} would be incomplete without {}", path.display(), missing.display()))?;
            }
            Ok(Self { name: path.display().to_string(), recipe, content })
        })
    }

    fn add_frame(&mut self, place: Place) -> Result<()> {
        self.add(place, Part::Frame)
    }

    fn add_mesh(
        &mut self,
        place: Place,
        mesh: &Mesh,
        material: &Material,
        casts_shadows: bool,
        value: [f32; 4],
    ) -> Result<()> {
        let shadows = if casts_shadows { ShadowCasting::On } else { ShadowCasting::Off };
        let renderer = MeshRenderer::with_material(&mesh.0, &material.0).with_shadows(shadows);
        self.add(place, Part::Mesh(renderer, ObjectValue(value.into())))
    }

    fn add_model(&mut self, py: Python<'_>, place: Place, path: PathBuf, options: FileOptions) -> Result<()> {
        process::claim()?;
        let options = content_options(options)?;
        let file = py.detach(|| options.read(&path, LoadProgress::default()))?;
        self.add(place, Part::Model(Box::new(file)))
    }

    /// The first of `pinhole`, `height` and `fov` that is given counts.
    fn add_camera(
        &mut self,
        place: Place,
        pinhole: Option<([f64; 4], [u32; 2])>,
        height: Option<f64>,
        fov: f64,
        near: f64,
        far: Option<f64>,
    ) -> Result<()> {
        let pinhole = pinhole.map(|([fx, fy, cx, cy], size)| Camera::pinhole(fx, fy, cx, cy, size));
        let camera = pinhole.or(height.map(Camera::orthographic)).unwrap_or(Camera::perspective(fov));
        self.add(place, Part::Camera(camera.with_depth_range(near, far)))
    }

    /// `cone` is a spot light's inner and outer angle.
    fn add_light(
        &mut self,
        place: Place,
        kind: &str,
        light: ([f32; 3], f32, bool),
        cone: [f32; 2],
        environment: Option<PathBuf>,
    ) -> Result<()> {
        process::claim()?;
        let ([r, g, b], intensity, casts_shadows) = light;
        let color = Color::rgb(r, g, b);
        let part = match (kind, environment) {
            ("sun", _) => {
                Part::Sun(DirectionalLight::new(intensity).with_color(color).with_casts_shadows(casts_shadows))
            }
            ("point", _) => Part::Point(PointLight::new(intensity).with_color(color).with_casts_shadows(casts_shadows)),
            ("spot", _) => Part::Spot(
                SpotLight::new(intensity, cone[0], cone[1]).with_color(color).with_casts_shadows(casts_shadows),
            ),
            (_, Some(path)) => {
                Part::Ambient(Lighting::environment(EnvironmentHandle::load(path)?, intensity).with_color(color))
            }
            _ => Part::Ambient(Lighting::ambient(color, intensity)),
        };
        self.add(place, part)
    }

    fn place(
        &mut self,
        name: &str,
        position: Option<[f64; 3]>,
        quaternion: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
    ) -> Result<()> {
        let entity = self.finder().find(name)?;
        let mut transform = self.content.world.get::<Transform>(entity).as_deref().copied().unwrap_or_default();
        transform.translation = position.map_or(transform.translation, DVec3::from);
        transform.rotation = quaternion.map_or(Ok(transform.rotation), rotation)?;
        transform.scale = scale.map_or(transform.scale, DVec3::from);
        self.recipe.transforms.insert(entity, transform);
        Ok(self.content.world.insert(entity, (transform,))?)
    }

    /// Returns its warnings.
    fn set_joints(&mut self, values: Vec<(String, f64)>) -> Result<Vec<String>> {
        let before = self.content.joints();
        let outcome = self.content.set_joints(&values);
        // Those before one that fails have been set.
        let world = &self.content.world;
        let links = self.content.models.iter().flat_map(|(_, model)| world.joints(model.root)).map(|(_, link, _)| link);
        for (old, RobotJoint { robot, joint, value }) in before.iter().zip(self.content.joints()) {
            if joint.is_free() && old.value != value {
                self.recipe.joints.insert((robot, joint.name), value);
            }
        }
        for link in links {
            if let Some(placed) = self.recipe.transforms.get_mut(&link) {
                *placed = world.get::<Transform>(link).map_or(*placed, |moved| *moved);
            }
        }
        Ok(outcome?)
    }

    /// A name that several robots have starts with the path of its robot.
    fn joints(&self) -> Vec<JointRow> {
        let all = self.content.joints();
        let mut counts = HashMap::<_, usize>::new();
        all.iter().for_each(|it| *counts.entry(&it.joint.name).or_default() += 1);
        let mut paths = EntityPaths::new(&self.content.world, self.content.root);
        let row = |RobotJoint { robot, joint, value, .. }: &RobotJoint| {
            let name = match counts[&joint.name] {
                1 => joint.name.clone(),
                _ => format!("{}/{}", paths.of(*robot), joint.name),
            };
            (name, format!("{:?}", joint.kind).to_lowercase(), joint.limits, joint.is_free(), *value)
        };
        all.iter().map(row).collect()
    }

    fn poses(&self, names: Vec<String>) -> Result<Vec<[f64; 7]>> {
        let mut finder = self.finder();
        let pose = |name: &String| {
            let Transform { translation, rotation, .. } = self.content.world.body_pose(finder.find(name)?)?;
            Ok([translation.x, translation.y, translation.z, rotation.x, rotation.y, rotation.z, rotation.w])
        };
        names.iter().map(pose).collect()
    }

    /// Each named entity's id, name and path.
    fn entities(&self) -> Vec<(u32, String, String)> {
        let world = &self.content.world;
        let mut paths = EntityPaths::new(world, self.content.root);
        let mut query = world.query::<(Entity, &Name)>();
        let mut all =
            Vec::from_iter(query.iter().map(|(entity, name)| (entity.id() + 1, name.0.clone(), paths.of(entity))));
        all.sort_unstable();
        all
    }

    fn warnings(&self) -> Vec<String> {
        self.content.warnings.clone()
    }
}
