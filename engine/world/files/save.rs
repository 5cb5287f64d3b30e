//! Turns entities into a scene's records.

use super::{
    document, material,
    schema::{EntityRecord, MaterialRecord, MeshRecord, ModelRecord, Rotation, SceneRecord, Shape, Tessellation},
};
use crate::{
    Result,
    assets::{
        Environment, EnvironmentHandle, Lighting, Material, MaterialHandle, ModelInstance, Origin, PrimitiveShape,
        Transform, paths,
    },
    world::{Geometry, MeshRenderer, ModelPart, Name, RaytracingExcluded, Visibility, World},
};
use glam::{DQuat, DVec3};
use hecs::Entity;
use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    path::Path,
};

/// Entities below this depth are written at the top level of the file, and name their parents by id.
const MAX_NESTING: usize = 12;

type Outcome<T> = Result<T, String>;

impl World {
    /// Writes the descendants of `parent`, or else every entity, and the project settings as a scene file. The file
    /// is replaced whole or not at all.
    ///
    /// A [`ModelInstance`] is written as its path, without its [parts](ModelPart). Components of your own are left out.
    ///
    /// # Errors
    ///
    /// [`Error::Save`](crate::Error::Save) if the file cannot be written, or could not bring the scene back: a mesh,
    /// texture, environment or model has no file, a value is out of range, or an entity hangs from a model's part.
    pub fn save_scene(&self, path: impl AsRef<Path>, parent: Option<Entity>) -> Result<()> {
        let mut roots: Vec<Entity> = match parent {
            Some(parent) => self.check(parent).map(|()| self.children(parent).collect())?,
            None => self.query::<Entity>().iter().filter(|&entity| self.parent(entity).is_none()).collect(),
        };
        if parent.is_none() {
            roots.sort_unstable_by_key(|entity| entity.id());
        }
        document::save(path.as_ref(), |folder| {
            let mut writer = Writer::new(self, folder, &roots);
            let mut entities = Vec::new();
            while let Some((entity, parent)) = writer.waiting.pop_front() {
                entities.push(EntityRecord { parent, ..writer.tree(entity, 1)? });
            }
            let project = self.project_record(&[parent.as_slice(), &roots].concat(), folder)?;
            Ok(SceneRecord { project, materials: writer.materials, entities })
        })
    }
}

struct Writer<'a> {
    world: &'a World,
    folder: &'a Path,
    /// The entities that are still to be written at the top level, each with its parent's id.
    waiting: VecDeque<(Entity, Option<String>)>,
    ids: u64,
    /// How many of the saved entities have each material.
    uses: HashMap<MaterialHandle, u64>,
    names: HashMap<MaterialHandle, String>,
    /// The relative paths of material files. They are cached, because checking a material's file may read it.
    files: HashMap<MaterialHandle, String>,
    materials: BTreeMap<String, Material>,
}

impl<'a> Writer<'a> {
    fn new(world: &'a World, folder: &'a Path, roots: &[Entity]) -> Self {
        #[allow(clippy::mutable_key_type, reason = "a handle is hashed by its id, which never changes")]
        let mut uses = HashMap::new();
        let mut unvisited = roots.to_vec();
        while let Some(entity) = unvisited.pop() {
            if let Some(renderer) = world.get::<MeshRenderer>(entity) {
                *uses.entry(renderer.material.clone()).or_default() += 1;
            }
            unvisited.extend(world.children(entity).filter(|&child| world.get::<ModelPart>(child).is_none()));
        }
        let waiting = roots.iter().map(|&root| (root, None)).collect();

        Self {
            world,
            folder,
            waiting,
            ids: 0,
            uses,
            names: HashMap::new(),
            files: HashMap::new(),
            materials: BTreeMap::new(),
        }
    }

    fn tree(&mut self, entity: Entity, depth: usize) -> Outcome<EntityRecord> {
        let world = self.world;
        let mut record = self.entity(entity).map_err(|reason| self.describe_error(entity, &reason))?;
        for child in world.children(entity) {
            if record.model.is_some() && world.get::<ModelPart>(child).is_some() {
                self.check_only_parts(child)?;
            } else if depth < MAX_NESTING {
                record.children.push(self.tree(child, depth + 1)?);
            } else {
                self.ids += u64::from(record.id.is_none());
                self.waiting.push_back((child, Some(record.id.get_or_insert_with(|| self.ids.to_string()).clone())));
            }
        }
        Ok(record)
    }

    fn check_only_parts(&self, part: Entity) -> Outcome<()> {
        let mut unvisited = vec![part];
        while let Some(entity) = unvisited.pop() {
            if self.world.get::<ModelPart>(entity).is_none() {
                return Err(
                    self.describe_error(entity, "it hangs from a part of a model; make it a child of the model's root")
                );
            }
            unvisited.extend(self.world.children(entity));
        }
        Ok(())
    }

    fn describe_error(&self, entity: Entity, reason: &str) -> String {
        match self.world.get::<Name>(entity) {
            Some(name) => format!("the entity {:?}: {reason}", format!("{:.200}", name.0)),
            None => format!("entity {entity:?}: {reason}"),
        }
    }

    fn entity(&mut self, entity: Entity) -> Outcome<EntityRecord> {
        let world = self.world;
        if world.get::<ModelPart>(entity).is_some() {
            return Err("it is part of a model that was loaded from memory, or is not under that model's root".into());
        }
        let Transform { translation, rotation, scale } =
            world.get::<Transform>(entity).map_or_else(<_>::default, |it| *it);
        let [x, y, z, w] = rotation.to_array();
        Ok(EntityRecord {
            name: world.get::<Name>(entity).map(|name| name.0.clone()),
            translation: differs(translation.to_array(), DVec3::ZERO.to_array()).then_some(translation),
            rotation: differs([x, y, z, w], DQuat::IDENTITY.to_array()).then_some(Rotation::Quaternion(x, y, z, w)),
            scale: differs(scale.to_array(), DVec3::ONE.to_array()).then_some(scale),
            hidden: world.get::<Visibility>(entity).as_deref() == Some(&Visibility::Hidden),
            raytracing_excluded: world.get::<RaytracingExcluded>(entity).is_some(),
            mesh: world.get::<MeshRenderer>(entity).map(|renderer| self.mesh(&renderer)).transpose()?,
            model: world.get::<ModelInstance>(entity).map(|instance| self.model(&instance)).transpose()?,
            lighting: world.get::<Lighting>(entity).map(|lighting| self.lighting(&lighting)).transpose()?,
            ..EntityRecord::with_plain_components_of(world, entity)
        })
    }

    fn mesh(&mut self, MeshRenderer { geometry, material, layers, shadows }: &MeshRenderer) -> Outcome<MeshRecord> {
        Ok(MeshRecord {
            shape: shape(geometry)?,
            material: self.material(material)?,
            layers: *layers,
            shadows: *shadows,
        })
    }

    fn material(&mut self, handle: &MaterialHandle) -> Outcome<Option<MaterialRecord>> {
        if let Some(name) = self.names.get(handle) {
            return Ok(Some(MaterialRecord::Named(name.clone())));
        }
        if let Some(file) = self.files.get(handle) {
            return Ok(Some(MaterialRecord::File(file.clone())));
        }
        if let Some(file) = material::current_file(handle) {
            let file = paths::relative(self.folder, file)?;
            self.files.insert(handle.clone(), file.clone());
            return Ok(Some(MaterialRecord::File(file)));
        }
        let record = material::record(&handle.get(), self.folder)?;
        let own_name = handle.path().map_or(handle.name(), |file| file.file_stem()?.to_str());
        if own_name.is_none() && self.uses.get(handle) == Some(&1) {
            return Ok((record != Material::default()).then(|| MaterialRecord::Inline(Box::new(record))));
        }
        let mut name = own_name.unwrap_or("material").to_owned();
        while self.materials.contains_key(&name) {
            name = format!("{name} {}", self.materials.len() + 1);
        }
        self.materials.insert(name.clone(), record);
        self.names.insert(handle.clone(), name.clone());
        Ok(Some(MaterialRecord::Named(name)))
    }

    fn model(&self, instance: &ModelInstance) -> Outcome<Box<ModelRecord>> {
        let ModelInstance { path, scene, variant } = instance.clone();
        Ok(Box::new(ModelRecord { path: paths::relative(self.folder, &path)?, scene, variant }))
    }

    fn lighting(&self, lighting: &Lighting) -> Outcome<Box<Lighting>> {
        let record = |handle: &EnvironmentHandle| match handle.path() {
            Some(path) => {
                let name = paths::relative(self.folder, path)?;
                let name = if name == Environment::STUDIO { format!("./{name}") } else { name };
                Ok(EnvironmentHandle::named(name, Environment::default()))
            }
            None if *handle == Environment::studio() => Ok(handle.clone()),
            None => Err(String::from("its environment was made in memory, and has no file")),
        };
        Ok(Box::new(Lighting {
            environment: lighting.environment.as_ref().map(record).transpose()?,
            ..lighting.clone()
        }))
    }
}

fn shape(geometry: &Geometry) -> Outcome<Shape> {
    match geometry {
        Geometry::Shape(PrimitiveShape::Cube) => Ok(Shape::Cube),
        Geometry::Shape(PrimitiveShape::Sphere) => Ok(Shape::Sphere),
        Geometry::Shape(PrimitiveShape::Plane) => Ok(Shape::Plane),
        Geometry::Mesh(mesh) => match *mesh.origin() {
            Origin::UvSphere { sectors, stacks } if !mesh.was_replaced() => {
                Ok(Shape::UvSphere(Tessellation { sectors, stacks }))
            }
            _ => Err("its mesh was made in memory, and a scene holds only shapes and whole model files".into()),
        },
    }
}

/// Compares bits and not values, so that -0 is saved.
fn differs<const N: usize>(a: [f64; N], b: [f64; N]) -> bool {
    a.map(f64::to_bits) != b.map(f64::to_bits)
}
