//! Turns one entity's components into its record.

use super::{
    joint_values::joints_of,
    material_table::MaterialTable,
    placement::Placement,
    save_parts::overrides_of,
    schema::{EntityRecord, Included, MaterialRecord, MeshRecord, ModelRecord, Shape, Tessellation},
};
use crate::{
    assets::{
        Environment, EnvironmentHandle, Lighting, Material, ModelInstance, Origin, PrimitiveShape, Transform, paths,
    },
    world::{Geometry, MeshRenderer, ModelPart, Name, RaytracingExcluded, Visibility, World},
};
use hecs::Entity;
use std::path::Path;

type Outcome<T> = Result<T, String>;

pub struct EntityWriter<'a> {
    pub world: &'a World,
    pub folder: &'a Path,
    pub materials: MaterialTable<'a>,
}

impl EntityWriter<'_> {
    /// The entity's record, without its place in the hierarchy. `written` is the record that it was loaded from.
    pub fn record(&mut self, entity: Entity, written: Option<&EntityRecord>) -> Outcome<EntityRecord> {
        self.components(entity, written).map_err(|reason| format!("{}: {reason}", self.world.label(entity)))
    }

    fn components(&mut self, entity: Entity, written: Option<&EntityRecord>) -> Outcome<EntityRecord> {
        let world = self.world;
        if world.has::<ModelPart>(entity) {
            return Err("it is part of a model that was loaded from memory, or is not under that model's root".into());
        }
        let transform = world.get::<Transform>(entity).map_or(Transform::IDENTITY, |transform| *transform);
        let placement = written.map(EntityRecord::placement).unwrap_or_default();
        let Placement { translation, rotation, scale } = Placement::of(transform, Transform::IDENTITY, placement);
        let written_mesh = written.and_then(|written| written.mesh.as_ref());
        Ok(EntityRecord {
            name: world.get::<Name>(entity).map(|name| name.0.clone()),
            translation,
            rotation,
            scale,
            hidden: world.get::<Visibility>(entity).as_deref() == Some(&Visibility::Hidden),
            raytracing_excluded: world.has::<RaytracingExcluded>(entity),
            mesh: world.get::<MeshRenderer>(entity).map(|renderer| self.mesh(&renderer, written_mesh)).transpose()?,
            model: world.get::<ModelInstance>(entity).map(|instance| self.model(entity, &instance)).transpose()?,
            lighting: world.get::<Lighting>(entity).map(|lighting| self.lighting(&lighting)).transpose()?,
            ..EntityRecord::with_plain_components_of(world, entity)
        })
    }

    fn mesh(&mut self, renderer: &MeshRenderer, written: Option<&MeshRecord>) -> Outcome<MeshRecord> {
        let shape = shape(&renderer.geometry)?;
        let material = self.materials.record(&renderer.material)?;
        let is_default = matches!(&material, MaterialRecord::Inline(values) if **values == Material::default());
        let was_inline = written.is_some_and(|written| matches!(written.material, Some(MaterialRecord::Inline(_))));
        let material = (was_inline || !is_default).then_some(material);
        Ok(MeshRecord { shape, material, layers: renderer.layers, shadows: renderer.shadows })
    }

    fn model(&mut self, root: Entity, instance: &ModelInstance) -> Outcome<Box<ModelRecord>> {
        let ModelInstance { path, scene, variant, up, package_paths, collision, lights, cameras } = instance.clone();
        let [lights, cameras] = [lights, cameras].map(Included);
        let path = paths::relative(self.folder, &path)?;
        let package_paths = package_paths.iter().map(|folder| paths::relative(self.folder, folder));
        let package_paths = package_paths.collect::<Outcome<_>>()?;
        let joints = joints_of(self.world, root);
        let parts = overrides_of(self.world, root, &mut self.materials)?;
        Ok(Box::new(ModelRecord { path, scene, variant, up, package_paths, collision, lights, cameras, joints, parts }))
    }

    fn lighting(&self, lighting: &Lighting) -> Outcome<Box<Lighting>> {
        let environment = lighting.environment.as_ref().map(|handle| self.environment(handle)).transpose()?;
        Ok(Box::new(Lighting { environment, ..lighting.clone() }))
    }

    fn environment(&self, handle: &EnvironmentHandle) -> Outcome<EnvironmentHandle> {
        let name = match handle.path() {
            Some(path) => {
                let name = paths::relative(self.folder, path)?;
                if name == Environment::STUDIO { format!("./{name}") } else { name }
            }
            None if *handle == Environment::studio() => Environment::STUDIO.into(),
            None => return Err("its environment was made in memory, and has no file".into()),
        };
        if !handle.matches_its_file() {
            return Err(format!("its environment {name:?} has been replaced by a picture that no file holds"));
        }
        Ok(EnvironmentHandle::named(name, Environment::default()))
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
