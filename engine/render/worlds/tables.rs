//! The buffers of a batch of worlds: its rig, room for a posed group, and that group's outputs.

use super::{
    desc::{SensorDesc, WorldsDesc},
    output::BatchOutput,
    sensors::Sensor,
};
use crate::{
    Result,
    render::{
        gpu,
        graph::Graph,
        projection::ViewProjection,
        scene::{GpuScene, WorldCopies},
    },
    snapshot::{Mount, RigLight, RigLightKind},
    vulkan::{Buffer, Memory},
};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3};

pub(super) struct WorldTables {
    /// What `buffer` holds.
    pub worlds: gpu::Worlds,
    pub buffer: Buffer,
    pub outputs: Vec<(BatchOutput, Buffer)>,
    /// The rays of each sensor.
    pub rays: Vec<gpu::Table>,
    /// The colours of the faces of lenses, for the whole group.
    pub face_colors: Buffer,
    /// A [`gpu::BoxTally`] for each label in each picture of the group.
    pub tallies: Buffer,
    /// The last step's [`gpu::BodyPose`]s and [`gpu::CameraPose`]s, if there is flow.
    pub history: Vec<Buffer>,
    /// Those that the host only has to keep.
    others: Vec<Buffer>,
}

impl WorldTables {
    /// `copies` is the number of worlds in a group. The caller uploads `worlds` once it is complete.
    pub fn new(
        graph: &mut Graph,
        desc: &WorldsDesc,
        scene: &GpuScene,
        sensors: &[Sensor],
        copies: u32,
    ) -> Result<Self> {
        let per_group = |count: u64| count * u64::from(copies);
        let lenses = sensors.iter().filter(|sensor| sensor.lens.is_some() && desc.has(BatchOutput::Color));
        let face_pixels =
            lenses.flat_map(|sensor| &sensor.faces).map(|face| u64::from(face.projection.size.element_product()));
        let tallies = if desc.has(BatchOutput::Boxes) {
            u64::from(desc.camera_count()) * desc.rig.labels.len() as u64
        } else {
            0
        };
        let mut tables = Self {
            worlds: describe(desc, scene, sensors),
            buffer: room_for::<gpu::Worlds>(graph, "a batch of worlds", 1)?,
            outputs: Vec::new(),
            rays: Vec::new(),
            face_colors: room_for::<u32>(graph, "the colours of a lens's faces", per_group(face_pixels.sum()))?,
            tallies: room_for::<gpu::BoxTally>(graph, "boxes", per_group(tallies))?,
            history: Vec::new(),
            others: Vec::new(),
        };
        for output in BatchOutput::ALL.into_iter().filter(|&output| desc.writes(output)) {
            let buffer =
                room_for::<u8>(graph, "an output of a group of worlds", per_group(desc.bytes_per_world(output)))?;
            tables.worlds.outputs[output as usize] = buffer.index();
            tables.outputs.push((output, buffer));
        }

        let gpu::Worlds { body_count, light_count, camera_count, .. } = tables.worlds;
        let mut keep = |buffer: Buffer| tables.others.push_mut(buffer).index();
        let worlds = &mut tables.worlds;
        worlds.posed_bodies = keep(room_for::<gpu::PosedBody>(graph, "posed bodies", per_group(body_count.into()))?);
        worlds.posed_lights = keep(room_for::<gpu::PosedLight>(graph, "posed lights", per_group(light_count.into()))?);
        worlds.posed_cameras =
            keep(room_for::<gpu::PosedCamera>(graph, "posed cameras", per_group(camera_count.into()))?);
        worlds.backgrounds = keep(room_for::<[f32; 4]>(graph, "worlds' backgrounds", per_group(1))?);
        worlds.bounds =
            keep(room_for::<gpu::ChunkBounds>(graph, "worlds' bounds", per_group(scene.chunk_count().into()))?);
        if desc.has(BatchOutput::Flow) {
            let per_batch = |count: u32| u64::from(count) * u64::from(desc.worlds);
            let bodies = room_for::<gpu::BodyPose>(graph, "the last poses of a batch's bodies", per_batch(body_count))?;
            let cameras =
                room_for::<gpu::CameraPose>(graph, "the last poses of a batch's cameras", per_batch(camera_count))?;
            worlds.body_history = bodies.index();
            worlds.camera_history = cameras.index();
            tables.history = vec![bodies, cameras];
            tables.history.iter().for_each(|buffer| graph.upload_pass().zero(buffer, buffer.size()));
        }
        Ok(tables)
    }

    pub fn upload_rig(
        &mut self,
        graph: &mut Graph,
        desc: &WorldsDesc,
        scene: &GpuScene,
        sensors: &[Sensor],
        copies: &WorldCopies,
    ) -> Result<()> {
        let rig = &desc.rig;
        let mut objects = copies.objects.clone();
        objects.iter_mut().zip(&rig.objects).for_each(|(row, object)| row.mount = encode_mount(scene, object.mount));
        let lights = Vec::from_iter(rig.lights.iter().map(|light| encode_light(scene, light)));
        let camera = |(sensor, desc): (&Sensor, &SensorDesc)| encode_camera(sensor, encode_mount(scene, desc.mount));
        let cameras = Vec::from_iter(sensors.iter().zip(&desc.sensors).map(camera));
        let labels = Vec::from_iter(
            rig.labels.iter().map(|&(id, mount)| gpu::RigLabel { id, mount: encode_mount(scene, mount) }),
        );

        self.worlds.rest_scales = self.upload(graph, &rig.rest_scales)?;
        self.worlds.objects = self.upload(graph, &objects)?;
        self.worlds.lights = self.upload(graph, &lights)?;
        self.worlds.cameras = self.upload(graph, &cameras)?;
        self.worlds.labels = self.upload(graph, &labels)?;
        self.worlds.choices = self.upload(graph, &[&rig.mesh_choices[..], &rig.material_choices].concat())?;
        for sensor in sensors {
            let storage = self.upload(graph, &sensor.rays)?;
            self.rays.push(gpu::Table { storage, first: if sensor.rays.is_empty() { gpu::NONE } else { 0 } });
        }
        Ok(())
    }

    pub fn upload_worlds(&self, graph: &mut Graph) -> Result<()> {
        graph.upload_pass().upload(&self.buffer, &[self.worlds])
    }

    fn upload<T: Pod>(&mut self, graph: &mut Graph, rows: &[T]) -> Result<u32> {
        let buffer = room_for::<T>(graph, "a batch's rig", rows.len() as u64)?;
        graph.upload_pass().upload(&buffer, rows)?;
        Ok(self.others.push_mut(buffer).index())
    }
}

pub(super) fn room_for<T>(graph: &Graph, name: &str, count: u64) -> Result<Buffer> {
    Buffer::new(&graph.config().device, name, count.saturating_mul(size_of::<T>() as u64), Memory::Bindless)
}

/// All but its buffers.
fn describe(desc: &WorldsDesc, scene: &GpuScene, sensors: &[Sensor]) -> gpu::Worlds {
    let rig = &desc.rig;
    let grid = scene.grid();
    let anchor = rig.snapshot.0.shadow_anchors.nearest(sensors[0].projection.origin);
    let (anchor_cell, anchor_offset) = grid.locate(anchor);
    let from_anchor_cell = |point: DVec3| (point - anchor).as_vec3() + anchor_offset;
    let ground = scene.ground().filter(|ground| rig.objects[ground.slot as usize].mount.body.is_none());
    let background = desc.background;
    gpu::Worlds {
        body_count: rig.rest_scales.len() as u32,
        light_count: rig.lights.len() as u32,
        camera_count: sensors.len() as u32,
        picture_count: desc.camera_count(),
        label_count: rig.labels.len() as u32,
        mesh_choices: rig.mesh_choices.len() as u32,
        material_choices: rig.material_choices.len() as u32,
        values: [gpu::NONE; _],
        outputs: [gpu::NONE; _],
        background: [background.r, background.g, background.b, background.a]
            .map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 }),
        body_history: gpu::NONE,
        camera_history: gpu::NONE,
        anchor_cell,
        anchor_offset,
        ground_normal: scene.ground_normal().as_vec3(),
        ground_slot: ground.map_or(gpu::NONE, |ground| ground.slot),
        ground_low: ground.map(|ground| from_anchor_cell(ground.scene.min.with_y(ground.height))).unwrap_or_default(),
        ground_high: ground.map(|ground| from_anchor_cell(ground.scene.max.with_y(ground.height))).unwrap_or_default(),
        ..Zeroable::zeroed()
    }
}

fn encode_mount(scene: &GpuScene, Mount { body, frame }: Mount) -> gpu::Mount {
    let (cell, offset) =
        body.map_or_else(|| scene.grid().locate(frame.translation), |_| (IVec3::ZERO, frame.translation.as_vec3()));
    gpu::Mount {
        body: body.unwrap_or(gpu::NONE),
        placement: gpu::Placement { cell, offset, axes: frame.matrix3.as_mat3() },
    }
}

fn encode_light(scene: &GpuScene, light: &RigLight) -> gpu::RigLight {
    let (kind, slot) = match light.kind {
        RigLightKind::Sun => (gpu::LIGHT_SUN, gpu::NONE),
        RigLightKind::Ambient => (gpu::LIGHT_AMBIENT, gpu::NONE),
        RigLightKind::Panorama(_) => (gpu::LIGHT_PANORAMA, gpu::NONE),
        RigLightKind::Lamp(slot) => (gpu::LIGHT_LAMP, slot),
    };
    let intensity = if light.intensity > 0.0 { light.intensity.min(1e30) } else { 0.0 };
    let unit = match light.kind {
        RigLightKind::Panorama(slot) => scene.environment(slot).map_or(0.0, |map| map.nits),
        _ => 1.0,
    };
    gpu::RigLight {
        mount: encode_mount(scene, light.mount),
        kind,
        slot,
        color: light.color.to_light(1.0),
        intensity,
        unit,
    }
}

fn encode_camera(sensor: &Sensor, mount: gpu::Mount) -> gpu::RigCamera {
    let lens = match sensor.lens {
        Some(lens) if lens.is_fisheye => gpu::LENS_FISHEYE,
        Some(_) => gpu::LENS_DISTORTED,
        None if sensor.projection.is_parallel => gpu::LENS_ORTHOGRAPHIC,
        None => gpu::LENS_PINHOLE,
    };
    let coefficients = sensor.lens.map(|lens| lens.coefficients.map(|value| value as f32)).unwrap_or_default();
    gpu::RigCamera { mount, intrinsics: encode_intrinsics(&sensor.projection), lens, coefficients }
}

pub(super) fn encode_intrinsics(projection: &ViewProjection) -> gpu::Intrinsics {
    gpu::Intrinsics { focal: projection.focal.as_vec2(), principal: projection.principal.as_vec2() }
}
