//! The acceleration structures of a group of worlds. The copies share their BLASes, and each posed camera has a TLAS of its
//! own world alone, with its origin at that camera.

use super::{
    blas::{BlasTable, Builder},
    emitters::Emitters,
    gpu_scene::GpuScene,
    scene_set::SceneSet,
};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, folded},
        ray_source::RaySource,
        shaders,
    },
    snapshot::Rig,
    vulkan::{AccelerationStructure, Buffer, BuildInput, BuildJob, INSTANCE_BYTES, Memory},
};
use bytemuck::Zeroable;
use glam::Vec3;

pub(in crate::render) struct WorldRays {
    blas_table: BlasTable,
    emitters: Emitters,
    instances: Buffer,
    tlases: Vec<AccelerationStructure>,
}

impl WorldRays {
    /// `cameras` counts those of all the copies.
    pub fn new(graph: &mut Graph, scene: &GpuScene, rig: &Rig, cameras: u32) -> Result<Self> {
        let mut blas_table = BlasTable::new(scene.mesh_slots());
        blas_table.update(graph, &mut Builder::new(), |slot| scene.mesh_in(slot))?;

        // The tables for sampling emitters hold only while each keeps its mesh and its material. Without them, paths still
        // find all emission by chance.
        let mut emitters = Emitters::default();
        if rig.mesh_choices.is_empty() && rig.material_choices.is_empty() {
            emitters.update(graph.upload_pass(), None, scene.snapshot(), |_| true)?;
        }

        let device = &graph.config().device;
        let count = scene.chunk_count() * gpu::CHUNK_SIZE;
        let bytes = u64::from(count) * u64::from(cameras) * INSTANCE_BYTES;
        let instances = Buffer::new(device, "the instances of worlds' TLASes", bytes, Memory::Geometry)?;
        let input = BuildInput::Instances { buffer: &instances, first: 0, count };
        let tlases =
            (0..cameras).map(|_| AccelerationStructure::new(device, "a world's TLAS", input)).collect::<Result<_>>()?;
        Ok(Self { blas_table, emitters, instances, tlases })
    }

    /// Builds every TLAS from the posed tables. `worlds` is the buffer of the [`gpu::Worlds`].
    pub fn build(&self, graph: &mut Graph, scenes: &SceneSet, worlds: u32) -> Result<()> {
        let camera_count = self.tlases.len() as u32;
        let constants = gpu::TlasConstants {
            layers: u32::MAX,
            blas_addresses: self.blas_table.addresses.buffer().index(),
            instances: self.instances.index(),
            any_blas: self.blas_table.any_address(),
            worlds,
            camera_count,
            ..Zeroable::zeroed()
        };
        let mut pass = graph.pass("build acceleration structures");
        pass.write(scenes);
        pass.dispatch(shaders::TLAS_INSTANCES_COMP_WORLDS, &constants, folded(scenes.chunk_count() * camera_count))?;

        let jobs = (0..).zip(&self.tlases).map(|(index, structure)| {
            let input = BuildInput::Instances {
                buffer: &self.instances,
                first: index * structure.count,
                count: structure.count,
            };
            BuildJob { structure, input, refits: false }
        });
        Builder::new().build(graph, &Vec::from_iter(jobs))
    }

    pub fn source(&self, camera: u32) -> RaySource {
        RaySource {
            tlas: self.tlases[camera as usize].address(),
            eye: Vec3::ZERO,
            emitters: self.emitters.table.as_ref().map_or(gpu::NONE, Buffer::index),
            emitter_count: self.emitters.count,
            emitted_power: self.emitters.power.clamp(1e-30, 1e37) as f32,
            lighting_version: 0,
            arrangement_version: (0, 0),
        }
    }
}
