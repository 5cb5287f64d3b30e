//! Turns the scene about a vertical axis, while its cameras, lights and air stand still.

use crate::entities;
use anyhow::Result;
use farview::{
    Atmosphere, Bounds, Camera, DirectionalLight, Entity, Fog, Lighting, ModelPart, Name, PointLight,
    PostProcessVolume, SpotLight, Transform, Visibility, World,
    glam::{DQuat, DVec3},
    hecs::Component,
};
use std::{collections::BTreeMap, f64::consts::TAU};

pub struct Turntable {
    root: Entity,
    /// The root's transform before it is turned.
    rest: Transform,
    /// A point on the axis.
    center: DVec3,
    seconds_per_turn: f64,
    /// What stands still has moved to copies of its frames, outside the root. These are the copies, by their originals.
    stand_ins: BTreeMap<Entity, Entity>,
}

impl Turntable {
    /// `bounds` are those of the whole turn. Each of `cameras` is replaced by its stand-in.
    pub fn new(
        world: &mut World,
        root: Entity,
        cameras: &mut [Entity],
        bounds: Bounds,
        seconds_per_turn: f64,
    ) -> Result<Self> {
        let rest = transform_of(world, root);
        let mut turntable = Self { root, rest, center: bounds.center(), seconds_per_turn, stand_ins: BTreeMap::new() };
        for camera in cameras {
            let name = entities::names(world).of(*camera);
            *camera = turntable.hold::<Camera>(world, *camera)?;
            name.map(|name| world.insert(*camera, (Name::new(name),))).transpose()?;
        }
        // A lamp's own bulb is part of the product.
        let is_in_product = |world: &World, light| {
            let place = entities::frames(world).of(light).translation;
            world.get::<ModelPart>(light).is_some() && place.clamp(bounds.min, bounds.max) == place
        };
        let never = |_: &World, _| false;
        turntable.hold_all::<PointLight>(world, is_in_product)?;
        turntable.hold_all::<SpotLight>(world, is_in_product)?;
        turntable.hold_all::<DirectionalLight>(world, never)?;
        turntable.hold_all::<Lighting>(world, never)?;
        turntable.hold_all::<Atmosphere>(world, never)?;
        turntable.hold_all::<Fog>(world, never)?;
        turntable.hold_all::<PostProcessVolume>(world, never)?;
        Ok(turntable)
    }

    /// Call it after the animation has been posed, so that an animated camera or light keeps its motion.
    pub fn pose(&self, world: &mut World, seconds: f64) {
        for (&original, &stand_in) in &self.stand_ins {
            let transform = if original == self.root { self.rest } else { transform_of(world, original) };
            set_transform(world, stand_in, transform);
        }
        let turn = DQuat::from_rotation_y(TAU * (seconds / self.seconds_per_turn).fract());
        let translation = self.center + turn * (self.rest.translation - self.center);
        set_transform(world, self.root, Transform { translation, rotation: turn * self.rest.rotation, ..self.rest });
    }

    fn hold_all<T: Component>(&mut self, world: &mut World, turns: impl Fn(&World, Entity) -> bool) -> Result<()> {
        for entity in entities::all_with::<T>(world) {
            if !turns(world, entity) {
                self.hold::<T>(world, entity)?;
            }
        }
        Ok(())
    }

    /// Moves one component to the entity's stand-in, and returns that.
    fn hold<T: Component>(&mut self, world: &mut World, entity: Entity) -> Result<Entity> {
        let is_new = |frame: &Entity| !self.stand_ins.contains_key(frame);
        let new_frames = Vec::from_iter(entities::self_and_ancestors(world, entity).take_while(is_new));
        for frame in new_frames.into_iter().rev() {
            let visibility = world.get::<Visibility>(frame).map(|it| *it).unwrap_or_default();
            let stand_in = world.spawn((transform_of(world, frame), visibility));
            world.set_parent(stand_in, world.parent(frame).map(|parent| self.stand_ins[&parent]))?;
            self.stand_ins.insert(frame, stand_in);
        }
        let stand_in = self.stand_ins[&entity];
        if let Some(component) = world.remove::<T>(entity) {
            world.insert(stand_in, (component,))?;
        }
        Ok(stand_in)
    }
}

fn transform_of(world: &World, entity: Entity) -> Transform {
    world.get::<Transform>(entity).map_or(Transform::IDENTITY, |transform| *transform)
}

fn set_transform(world: &mut World, entity: Entity, transform: Transform) {
    if let Some(own) = world.get_mut::<Transform>(entity) {
        *own = transform;
    }
}
