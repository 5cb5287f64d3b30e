//! A rig: the scene that every world of a batch is made from, and the body that each of its parts follows.

use super::{
    AssetUse, AssetUsers,
    contents::{Contents, Snapshot},
    local_lights::LocalLight,
    object::{CHUNK, Object, ObjectSource},
    surroundings::{Placed, Surroundings},
};
use crate::assets::{Color, DirectionalLight, Lighting, MaterialHandle, MeshHandle, Transform, unique_id};
use glam::{DAffine3, Vec3};
use hecs::Entity;
use std::sync::Arc;

/// Where something is fixed.
#[derive(Clone, Copy)]
pub(crate) struct Mount {
    pub body: Option<u32>,
    /// In the body's frame without its scale, or else in the world.
    pub frame: DAffine3,
}

pub(crate) struct Rig {
    /// The scene at rest. Its objects fill the first slots, and their ids are those of their labels.
    pub snapshot: Snapshot,
    /// Each body's scale along its own axes.
    pub rest_scales: Vec<Vec3>,
    /// By slot.
    pub objects: Vec<RigObject>,
    /// The suns, then the light from all around, then the lamps.
    pub lights: Vec<RigLight>,
    /// The ids that get boxes and poses, in ascending order.
    pub labels: Vec<(u32, Mount)>,
    /// The slots of the assets that worlds choose from.
    pub mesh_choices: Vec<u32>,
    pub material_choices: Vec<u32>,
}

pub(crate) struct RigObject {
    pub mount: Mount,
    pub id: u32,
    pub class: u32,
}

pub(crate) struct RigLight {
    pub entity: Entity,
    pub mount: Mount,
    pub kind: RigLightKind,
    pub color: Color,
    pub intensity: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RigLightKind {
    Sun,
    Ambient,
    /// With the slot of its environment map.
    Panorama(usize),
    /// With its slot.
    Lamp(u32),
}

pub(crate) struct RigBuilder<'a> {
    source: &'a Snapshot,
    contents: Contents,
    assets: AssetUsers,
    objects: Vec<RigObject>,
    lights: Vec<RigLight>,
    lamp_count: u32,
}

impl<'a> RigBuilder<'a> {
    /// It starts with the settings and the air of `source`, and without its objects and lights.
    pub fn new(source: &'a Snapshot) -> Self {
        let Surroundings { atmospheres, fogs, volumes, .. } = source.0.surroundings.clone();
        let contents = Contents {
            world_id: unique_id(),
            surroundings: Surroundings { atmospheres, fogs, volumes, ..Surroundings::default() },
            project_settings: source.0.project_settings,
            shadow_anchors: source.0.shadow_anchors.clone(),
            ..Contents::default()
        };
        Self { source, contents, assets: AssetUsers::default(), objects: Vec::new(), lights: Vec::new(), lamp_count: 0 }
    }

    /// `object` is one of the source's.
    pub fn add_object(
        &mut self,
        entity: Entity,
        object: &Object,
        assets: (&MeshHandle, &MaterialHandle),
        rig: RigObject,
    ) {
        let pose = self.source.0.assets.poses.get(object.mesh as usize);
        let slot = self.objects.len();
        let used = AssetUse {
            object: slot as u32,
            mesh: assets.0,
            material: assets.1,
            is_posed: pose.is_some(),
            simulation: None,
        };
        let (mesh, material) = self.assets.acquire(&mut self.contents.assets, used);
        self.contents
            .shader_inputs
            .set_unless_empty(slot, self.source.0.shader_inputs.get(entity.id() as usize).copied());
        if pose.is_some() {
            *self.contents.assets.poses.slot_mut(mesh as usize) = pose.cloned();
        }
        let chunk = self.contents.chunks.slot_mut(slot / CHUNK).get_or_insert_with(|| Arc::new([None; CHUNK]));
        Arc::make_mut(chunk)[slot % CHUNK] =
            Some(Object { source: ObjectSource::Key(rig.id - 1), mesh, material, ..*object });
        self.objects.push(rig);
    }

    /// A sun that is off in the scene still needs its place in the views' tables, because a world may turn it on.
    pub fn add_sun(&mut self, entity: Entity, mount: Mount, sun: &Placed<DirectionalLight>) {
        let DirectionalLight { color, illuminance: intensity, .. } = sun.value;
        let mut placed = sun.clone();
        placed.value.illuminance = intensity.max(f32::MIN_POSITIVE);
        Arc::make_mut(&mut self.contents.surroundings.suns).insert(self.lights.len() as u32, placed);
        self.lights.push(RigLight { entity, mount, kind: RigLightKind::Sun, color, intensity });
    }

    pub fn add_lighting(&mut self, entity: Entity, mount: Mount, lighting: &Placed<Lighting>) {
        let Lighting { color, intensity, .. } = lighting.value;
        let slot = self.contents.surroundings.ambient_lights.len();
        let kind =
            if lighting.value.environment.is_some() { RigLightKind::Panorama(slot) } else { RigLightKind::Ambient };
        Arc::make_mut(&mut self.contents.surroundings.ambient_lights)
            .insert(self.lights.len() as u32, lighting.clone());
        self.lights.push(RigLight { entity, mount, kind, color, intensity });
    }

    /// `make` gives the lamp in a colour and an intensity. It is left out if no values would make it shine.
    pub fn add_lamp(
        &mut self,
        entity: Entity,
        mount: Mount,
        color: Color,
        intensity: f32,
        make: impl Fn(Color, f32) -> Option<LocalLight>,
    ) {
        let Some(lamp) = make(color, intensity).or_else(|| make(Color::WHITE, 1e-30)) else { return };
        self.contents.local_lights.set(self.lamp_count as usize, Some(lamp));
        self.lights.push(RigLight { entity, mount, kind: RigLightKind::Lamp(self.lamp_count), color, intensity });
        self.lamp_count += 1;
    }

    /// It has no bodies' scales and no labels yet.
    pub fn finish(mut self, meshes: &[MeshHandle], materials: &[MaterialHandle]) -> Rig {
        let tables = &mut self.contents.assets;
        let mesh_choices = meshes.iter().map(|mesh| self.assets.acquire_mesh(tables, mesh)).collect();
        let material_choices =
            materials.iter().map(|material| self.assets.acquire_material(tables, material)).collect();
        self.contents.surroundings.refresh_environments(&self.assets.replaced);
        Rig {
            snapshot: Snapshot(Arc::new(self.contents)),
            rest_scales: Vec::new(),
            objects: self.objects,
            lights: self.lights,
            labels: Vec::new(),
            mesh_choices,
            material_choices,
        }
    }
}

impl Mount {
    /// The same without scale, shear or mirroring.
    pub fn rigid(self) -> Self {
        Self { frame: Transform::pose_of(&self.frame).to_affine(), ..self }
    }
}
