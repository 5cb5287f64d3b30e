//! Makes the rig of a batch from a world: finds the body that each object, light and camera follows.

use super::{components::MeshRenderer, deformers::Skin, labels::Labels, store::World};
use crate::{
    Error, Result,
    assets::{Layers, MaterialHandle, MeshHandle, PointLight, SpotLight, Transform},
    snapshot::{LocalLight, Mount, ObjectSource, Rig, RigBuilder, RigObject, Snapshot},
};
use glam::{DAffine3, DVec3};
use hecs::Entity;
use std::collections::{BTreeMap, HashMap};

pub(crate) struct Rigger<'a> {
    world: &'a World,
    /// For each body, the transform from the world to its frame without its scale.
    to_bodies: Vec<DAffine3>,
    rest_scales: Vec<glam::Vec3>,
    /// The body that each entity follows, as far as that has been looked up.
    carriers: HashMap<Entity, Option<u32>>,
}

impl<'a> Rigger<'a> {
    pub fn new(world: &'a World, bodies: &[Entity]) -> Result<Self> {
        let mut rigger = Self { world, to_bodies: Vec::new(), rest_scales: Vec::new(), carriers: HashMap::new() };
        for (index, &body) in (0..).zip(bodies) {
            let frame = world.world_transform(body)?;
            let scale = DVec3::from([0, 1, 2].map(|axis| frame.matrix3.col(axis).length()));
            if !frame.is_finite() || scale.min_element() == 0.0 {
                let reason = format!("{} has a scale of zero, or a transform that is not finite", world.label(body));
                return Err(Error::invalid("body", reason));
            }
            if rigger.carriers.insert(body, Some(index)).is_some() {
                return Err(Error::invalid("body", format!("{} is listed twice", world.label(body))));
            }
            rigger.to_bodies.push(world.body_pose(body)?.to_affine().inverse());
            rigger.rest_scales.push(scale.as_vec3());
        }
        Ok(rigger)
    }

    fn body_of(&mut self, entity: Entity) -> Option<u32> {
        let unknown = Vec::from_iter(self.world.upwards(entity).take_while(|above| !self.carriers.contains_key(above)));
        let known = unknown.last().map_or(Some(entity), |&top| self.world.parent(top));
        let body = known.and_then(|known| self.carriers[&known]);
        self.carriers.extend(unknown.into_iter().map(|entity| (entity, body)));
        body
    }

    /// `frame` is in the world.
    fn mount_at(&mut self, entity: Entity, frame: DAffine3) -> Mount {
        let body = self.body_of(entity);
        Mount { body, frame: body.map_or(frame, |body| self.to_bodies[body as usize] * frame) }
    }

    /// An entity's frame without its scale.
    pub fn mount(&mut self, entity: Entity) -> Result<Mount> {
        Ok(self.mount_at(entity, self.world.world_transform(entity)?).rigid())
    }

    /// `snapshot` is the world's. Only what is on `layers` is kept.
    pub fn rig(
        &mut self,
        snapshot: &Snapshot,
        layers: Layers,
        labels: &Labels,
        meshes: &[MeshHandle],
        materials: &[MaterialHandle],
    ) -> Result<Rig> {
        let mut builder = RigBuilder::new(snapshot);
        let mut wholes = BTreeMap::new();
        for object in snapshot.objects().filter(|object| object.layers.intersects(layers)) {
            let ObjectSource::Entity(entity) = object.source else { continue };
            let Some(renderer) = self.world.get::<MeshRenderer>(entity) else { continue };
            let carrier = self.carrier_of(entity)?;
            let id = labels.id_of(self.world, entity);
            let rig = RigObject {
                mount: self.mount_at(carrier, object.transform()),
                id,
                class: labels.class_of(self.world, entity),
            };
            builder.add_object(entity, object, (renderer.geometry.mesh(), &renderer.material), rig);
            wholes.insert(id, labels.whole_of(self.world, entity));
        }
        self.add_lights(&mut builder, snapshot, layers)?;
        let labels = wholes.into_iter().map(|(id, whole)| Ok((id, self.mount(whole)?))).collect::<Result<_>>()?;
        Ok(Rig { rest_scales: self.rest_scales.clone(), labels, ..builder.finish(meshes, materials) })
    }

    /// The entity that an object moves with. A skinned one follows its joints, and can only move as a whole.
    fn carrier_of(&mut self, entity: Entity) -> Result<Entity> {
        let world = self.world;
        let Some(skin) = world.get::<Skin>(entity) else { return Ok(entity) };
        let mut joints = skin.joints().iter().map(|&(joint, _)| joint).filter(|&joint| world.contains(joint));
        let first = joints.next().unwrap_or(entity);
        let body = self.body_of(first);
        if joints.any(|joint| self.body_of(joint) != body) {
            let reason = format!(
                "the joints of {} follow different bodies, and a batch cannot bend a skin",
                world.label(entity)
            );
            return Err(Error::invalid("body", reason));
        }
        Ok(first)
    }

    fn add_lights(&mut self, builder: &mut RigBuilder, snapshot: &Snapshot, layers: Layers) -> Result<()> {
        let world = self.world;
        let surroundings = &snapshot.0.surroundings;
        for (&index, sun) in surroundings
            .suns
            .iter()
            .filter(|(_, sun)| sun.value.layers.intersects(layers) && sun.pose.rotation.is_finite())
        {
            let entity = world.entity_at(index);
            builder.add_sun(entity, self.mount(entity)?, sun);
        }
        for (&index, lighting) in surroundings
            .ambient_lights
            .iter()
            .filter(|(_, it)| it.value.layers.intersects(layers) && it.pose.rotation.is_finite())
        {
            let entity = world.entity_at(index);
            let mount = self.mount(entity)?;
            if mount.body.is_some() && lighting.value.environment.is_some() {
                let reason = format!("{} follows a body, and a batch cannot turn an environment", world.label(entity));
                return Err(Error::invalid("body", reason));
            }
            builder.add_lighting(entity, mount, lighting);
        }

        let mut lamps = Vec::from_iter(
            world.query::<(Entity, hecs::Or<&PointLight, &SpotLight>)>().iter().map(|(entity, _)| entity),
        );
        lamps.sort_unstable_by_key(|entity| entity.id());
        for entity in lamps.into_iter().filter(|&entity| !world.is_hidden(entity)) {
            let pose = Transform::pose_of(&world.world_transform(entity)?);
            let mount = self.mount(entity)?;
            if let Some(light) = world.get::<PointLight>(entity).filter(|light| light.layers.intersects(layers)) {
                let make = |color, intensity| LocalLight::point(&PointLight { color, intensity, ..*light }, pose);
                builder.add_lamp(entity, mount, light.color, light.intensity, make);
            }
            if let Some(light) = world.get::<SpotLight>(entity).filter(|light| light.layers.intersects(layers)) {
                let make = |color, intensity| LocalLight::spot(&SpotLight { color, intensity, ..*light }, pose);
                builder.add_lamp(entity, mount, light.color, light.intensity, make);
            }
        }
        Ok(())
    }
}

impl World {
    /// The pose that leaves an entity where it is, as a body of a [`Batch`](crate::Batch): its frame in the world, without its
    /// scale. The signs of its own scale count as scale.
    pub fn body_pose(&self, entity: Entity) -> Result<Transform> {
        let signs = self.get::<Transform>(entity).map_or(DVec3::ONE, |local| local.scale.signum());
        Ok(Transform::pose_of(&(self.world_transform(entity)? * DAffine3::from_scale(signs))))
    }
}
