//! A loaded scene, apart from any world.

use super::{
    Animation, Camera, Choice, DirectionalLight, Joint, MaterialHandle, MeshHandle, PointLight, SpotLight, Transform,
    UpAxis, components::unit_rotation,
};
use glam::{DAffine3, Vec3, Vec4};
use serde::Serialize;
use std::{path::PathBuf, sync::Arc};

/// A scene from a file, which can be [spawned](crate::World::spawn_model) any number of times or
/// [listed flat](Self::objects).
///
/// Clones and spawned copies share its meshes, materials and textures.
///
/// ```
/// # use farview::prelude::*;
/// let model = load_gltf("hosts/examples/demo.gltf")?;
/// let mut world = World::new();
/// for x in [0.0, 100.0] {
///     world.spawn_model(&model, Transform::from_xyz(x, 0.0, 0.0));
/// }
/// assert_eq!(world.snapshot().triangle_count(), 2 * model.summary().triangles);
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone)]
pub struct Model {
    /// Identifies the model, so that an animation is applied only to copies of its own model.
    pub(crate) id: u64,
    /// Parents come before their children.
    pub(crate) nodes: Arc<[ModelNode]>,
    pub(crate) skins: Arc<[ModelSkin]>,
    pub(super) animations: Arc<[Animation]>,
    pub(crate) joints: Arc<[Joint]>,
    pub(super) files: Arc<[PathBuf]>,
    pub(super) warnings: Arc<[String]>,
    pub(super) summary: ModelSummary,
    pub(super) scenes: Arc<[String]>,
    pub(super) variants: Arc<[String]>,
    /// The file and the choices that it was loaded with, or `None` if it came from memory.
    pub(crate) source: Option<ModelInstance>,
}

impl Model {
    /// Everything that is drawn: one object for each primitive of each node and instance that is not hidden.
    ///
    /// Skins and morph targets are not applied.
    pub fn objects(&self) -> impl Iterator<Item = ModelObject> + '_ {
        self.nodes.iter().filter(|node| !node.is_hidden).flat_map(|node| {
            let instances = node.instances.iter().flat_map(Instances::transforms);
            let instances = instances.map(|instance| node.to_model * instance.to_affine());
            let itself = node.instances.is_none().then_some(node.to_model);
            instances.chain(itself).flat_map(|transform| {
                node.primitives.iter().cloned().map(move |Primitive { mesh, material }| ModelObject {
                    mesh,
                    material,
                    transform,
                })
            })
        })
    }

    /// What in the file is not drawn as its author meant, in one sentence each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The names of the file's scenes, empty where one has none. [`LoadOptions`](crate::LoadOptions) chooses one.
    pub fn scenes(&self) -> &[String] {
        &self.scenes
    }

    /// The names of the file's material variants. [`LoadOptions`](crate::LoadOptions) chooses one.
    pub fn variants(&self) -> &[String] {
        &self.variants
    }

    /// In the file's order. [`World::animate`](crate::World::animate) plays one.
    pub fn animations(&self) -> &[Animation] {
        &self.animations
    }

    /// A robot's joints, each after those between it and the base. [`World::set_joint`](crate::World::set_joint) moves
    /// one.
    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    /// The other files that it names for buffers, meshes, materials and images, whether or not they exist or are used.
    pub fn external_files(&self) -> &[PathBuf] {
        &self.files
    }

    /// How much it holds.
    pub fn summary(&self) -> ModelSummary {
        self.summary
    }

    /// The same model, with the lights and cameras that `instance` asks for.
    pub(crate) fn for_instance(self, instance: &ModelInstance) -> Self {
        let lights = if instance.lights { self.summary.lights } else { 0 };
        let cameras = if instance.cameras { self.summary.cameras } else { 0 };
        Self { summary: ModelSummary { lights, cameras, ..self.summary }, source: Some(instance.clone()), ..self }
    }

    /// One of its nodes' light, unless this copy leaves the lights out.
    pub(crate) fn light_of<'a>(&self, node: &'a ModelNode) -> Option<&'a ModelLight> {
        node.light.as_ref().filter(|_| self.source.as_ref().is_none_or(|source| source.lights))
    }

    /// The same for a camera.
    pub(crate) fn camera_of<'a>(&self, node: &'a ModelNode) -> Option<&'a ModelCamera> {
        node.camera.as_ref().filter(|_| self.source.as_ref().is_none_or(|source| source.cameras))
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model").field("summary", &self.summary).field("warnings", &self.warnings).finish()
    }
}

/// One mesh of a [`Model`] in one place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelObject {
    /// What is drawn.
    pub mesh: MeshHandle,
    /// How it looks.
    pub material: MaterialHandle,
    /// From the mesh's frame to the file's coordinates.
    pub transform: DAffine3,
}

/// Counts of what a [`Model`] holds. Parts of the file that its scene does not use are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ModelSummary {
    /// The file's nodes.
    pub nodes: u64,
    /// Distinct mesh assets.
    pub meshes: u64,
    /// Distinct material assets.
    pub materials: u64,
    /// Distinct texture assets.
    pub textures: u64,
    /// Nodes with a camera.
    pub cameras: u64,
    /// Nodes with a light.
    pub lights: u64,
    /// Copies made by `EXT_mesh_gpu_instancing`.
    pub instances: u64,
    /// With every node and instance counted, unless it is hidden.
    pub triangles: u64,
}

/// A frame of a model, and what is in it.
#[derive(Default)]
pub(crate) struct ModelNode {
    /// An index into [`Model::nodes`].
    pub parent: Option<usize>,
    pub name: Option<String>,
    pub transform: Transform,
    pub to_model: DAffine3,
    /// Whether the file hides this node itself.
    pub hides: bool,
    /// Whether the node or one of its ancestors is hidden.
    pub is_hidden: bool,
    pub primitives: Arc<[Primitive]>,
    /// If present, the primitives are drawn at each of these transforms, and not in the node's own frame.
    pub instances: Option<Instances>,
    /// An index into [`Model::skins`].
    pub skin: Option<usize>,
    /// One for each morph target of its mesh, if that has any.
    pub weights: Option<Arc<[f32]>>,
    pub camera: Option<ModelCamera>,
    pub light: Option<ModelLight>,
}

pub(crate) enum ModelLight {
    Sun(DirectionalLight),
    Point(PointLight),
    Spot(SpotLight),
}

/// For each joint, its index in [`Model::nodes`] and its inverse bind matrix.
pub(crate) type ModelSkin = Vec<(usize, DAffine3)>;

#[derive(Clone)]
pub(crate) struct Primitive {
    pub mesh: MeshHandle,
    pub material: MaterialHandle,
}

pub(crate) struct ModelCamera {
    pub projection: Camera,
    /// The file's indices of the camera and of its node.
    pub order: (usize, usize),
}

/// The transforms of `EXT_mesh_gpu_instancing`. They stay in the file's f32, which takes half the memory of a
/// `Transform`. Each list is either empty or has `count` entries.
pub(crate) struct Instances {
    pub count: usize,
    pub translations: Vec<[f32; 3]>,
    pub rotations: Vec<[f32; 4]>,
    pub scales: Vec<[f32; 3]>,
}

impl Instances {
    pub fn transforms(&self) -> impl ExactSizeIterator<Item = Transform> + '_ {
        (0..self.count).map(|index| Transform {
            translation: self.translations.get(index).map_or(Vec3::ZERO, |&t| t.into()).as_dvec3(),
            rotation: unit_rotation(self.rotations.get(index).map_or(Vec4::W, |&r| r.into()).as_dvec4()),
            scale: self.scales.get(index).map_or(Vec3::ONE, |&s| s.into()).as_dvec3(),
        })
    }
}

/// Marks the root of a model that was loaded from a file. A saved scene holds this, and the changes to the parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ModelInstance {
    /// The absolute path of the file.
    pub path: PathBuf,
    /// As in [`LoadOptions`](crate::LoadOptions).
    pub scene: Option<Choice>,
    /// As in [`LoadOptions`](crate::LoadOptions).
    pub variant: Option<Choice>,
    /// As in [`LoadOptions`](crate::LoadOptions).
    pub up: Option<UpAxis>,
    /// As in [`LoadOptions`](crate::LoadOptions), but absolute.
    pub package_paths: Vec<PathBuf>,
    /// As in [`LoadOptions`](crate::LoadOptions).
    pub collision: bool,
    /// Whether this copy was spawned with the model's lights. A scene file can leave them out.
    pub lights: bool,
    /// The same for its cameras.
    pub cameras: bool,
}
