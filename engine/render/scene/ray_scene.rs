//! The ray-tracing data of a GPU scene: its acceleration structures and its light sampling tables. They are kept only
//! while some view uses them.

use super::{
    blas::{BlasTable, Builder},
    drift::{MAX_DRIFT, drift_between},
    emitters::Emitters,
    gpu_scene::GpuScene,
};
use crate::{
    Result,
    assets::unique_id,
    render::{
        gpu,
        graph::{Graph, folded},
        projection::ViewProjection,
        ray_source::RaySource,
        shaders,
    },
    snapshot::{Layers, Snapshot},
    vulkan::{AccelerationStructure, Buffer, BuildInput, BuildJob, INSTANCE_BYTES, Memory},
};
use glam::{DVec3, UVec2};
use std::collections::HashMap;

/// Views in one grid cell share a top-level acceleration structure (TLAS). A cell is about this many times the
/// near-plane distance wide, so that f32 positions within it are accurate to a thousandth of that distance.
const CELL_NEAR_DISTANCES: f64 = 2048.0;

/// Drift does not count rotations or deformations, so a TLAS is also built again after this many refits.
const MAX_REFITS: u32 = 64;

struct Tlas {
    structure: AccelerationStructure,
    instances: Buffer,
    /// The versions of the scene and of its BLASes that it was built from.
    built_from: (u64, u64),
    /// The scene's drift when it was last built whole, unless it cannot be refitted.
    built_at_drift: Option<f64>,
    refits: u32,
    is_used: bool,
}

pub(super) struct RayScene {
    blas_table: BlasTable,
    has_new_meshes: bool,
    blas_version: u64,
    /// The sum over all updates so far; see `drift.rs`.
    drift: f64,
    /// Keyed by the bits of the TLAS's origin, and by the layers that it contains.
    tlases: HashMap<([u64; 3], Layers), Tlas>,
    emitters: Emitters,
    /// The snapshot of the last update, which emitters and lights are compared with.
    last_snapshot: Option<Snapshot>,
    /// Counts abrupt changes of lighting.
    abrupt_light_changes: u64,
    /// Counts all changes of lighting.
    light_changes: u64,
    pub is_used: bool,
    /// Whether every BLAS has been built at some point. Meshes that are added later appear as their BLASes are built.
    pub is_warm: bool,
}

impl RayScene {
    pub fn new(mesh_slots: usize) -> Self {
        Self {
            blas_table: BlasTable::new(mesh_slots),
            has_new_meshes: false,
            blas_version: 0,
            drift: 0.0,
            tlases: HashMap::new(),
            emitters: Emitters::default(),
            last_snapshot: None,
            abrupt_light_changes: 0,
            light_changes: 0,
            is_used: true,
            is_warm: false,
        }
    }

    /// Frees the TLASes that the last frame did not use.
    pub fn start_frame(&mut self) {
        self.tlases.retain(|_, tlas| std::mem::take(&mut tlas.is_used));
    }

    pub fn unbuilt_meshes(&self) -> u64 {
        self.blas_table.stale.len() as u64
    }

    /// Marks the changed meshes' BLASes as stale. Call it after each update of the scene.
    pub fn note_changes(&mut self, scene: &GpuScene) {
        self.blas_table.stale.extend(&scene.changed_meshes);
        self.has_new_meshes |= scene.has_new_meshes;
    }

    pub fn update(&mut self, graph: &mut Graph, scene: &GpuScene, builder: &mut Builder) -> Result<()> {
        let has_new_blases = self.has_new_meshes || !self.is_warm;
        if self.blas_table.update(graph, builder, |slot| scene.mesh_in(slot))? {
            self.blas_version = unique_id();
        }
        self.is_used = true;
        self.is_warm = self.is_warm || self.blas_table.stale.is_empty();

        let before = self.last_snapshot.take();
        let now = scene.snapshot();
        let old_power = self.emitters.power;
        let compared = before.as_ref().filter(|_| !std::mem::take(&mut self.has_new_meshes));
        self.emitters.update(graph.upload_pass(), compared, now, |slot| scene.is_mesh_current(slot))?;
        if let Some(before) = before.filter(|before| !before.is_same(now)) {
            self.drift += drift_between(&before, now, scene.chunk_count() * gpu::CHUNK_SIZE);
            let change = now.light_change_from(&before, [old_power, self.emitters.power]);
            self.abrupt_light_changes += u64::from(change.is_abrupt);
            self.light_changes += u64::from(change.is_any);
        }
        // The host does not know how far a simulation moves things.
        if has_new_blases || scene.has_placed_objects() {
            self.drift += MAX_DRIFT;
        }
        self.last_snapshot = Some(now.clone());
        Ok(())
    }

    /// Returns the TLAS and the emitters for a view, and refits or rebuilds the TLAS if it is out of date.
    pub fn source_for(
        &mut self,
        graph: &mut Graph,
        scene: &GpuScene,
        builder: &mut Builder,
        projection: &ViewProjection,
        layers: Layers,
    ) -> Result<RaySource> {
        // The TLAS's origin depends only on this view, so that other views and earlier frames cannot affect the
        // picture.
        let near = if projection.is_parallel { 16.0 / projection.focal.y.abs() } else { projection.near };
        let cell = (near * CELL_NEAR_DISTANCES).log2().ceil().exp2();
        // Adding zero turns -0 into +0, so that equal origins have equal bits.
        let origin = (projection.origin / cell).round() * cell + DVec3::ZERO;
        let key = (origin.to_array().map(f64::to_bits), layers);
        let count = scene.chunk_count() * gpu::CHUNK_SIZE;

        let mut tlas = match self.tlases.remove(&key).filter(|tlas| tlas.structure.count == count) {
            Some(tlas) => tlas,
            None => {
                let device = &graph.config().device;
                let bytes = u64::from(count) * INSTANCE_BYTES;
                let instances = Buffer::new(device, "a TLAS's instances", bytes, Memory::Geometry)?;
                let structure = AccelerationStructure::new(
                    device,
                    "a TLAS",
                    BuildInput::Instances { buffer: &instances, first: 0, count },
                )?;
                Tlas { structure, instances, built_from: (0, 0), built_at_drift: None, refits: 0, is_used: true }
            }
        };
        let versions = (scene.version(), self.blas_version);
        if tlas.built_from != versions || graph.frame.complete && tlas.refits > 0 {
            let (cell, offset) = scene.grid().locate(origin);
            let constants = gpu::TlasConstants {
                cell,
                offset,
                layers: layers.0,
                blas_addresses: self.blas_table.addresses.buffer().index(),
                instances: tlas.instances.index(),
                any_blas: self.blas_table.any_address(),
                worlds: gpu::NONE,
                camera_count: 0,
            };
            let mut pass = graph.pass("build acceleration structures");
            pass.write(scene);
            pass.dispatch(shaders::TLAS_INSTANCES_COMP, &constants, folded(scene.chunk_count()))?;

            // Without any BLAS all instances are inactive, and a refit may not change which are.
            let has_instances = constants.any_blas != UVec2::ZERO;
            let is_tight =
                tlas.built_at_drift.is_some_and(|drift| self.drift - drift < MAX_DRIFT) && tlas.refits < MAX_REFITS;
            let refits = has_instances && is_tight && !graph.frame.complete;
            let input = BuildInput::Instances { buffer: &tlas.instances, first: 0, count };
            builder.build(graph, &[BuildJob { structure: &tlas.structure, input, refits }])?;
            tlas.refits = if refits { tlas.refits + 1 } else { 0 };
            if !refits {
                tlas.built_at_drift = has_instances.then_some(self.drift);
            }
        }
        tlas.built_from = versions;
        tlas.is_used = true;
        Ok(RaySource {
            tlas: self.tlases.entry(key).or_insert(tlas).structure.address(),
            eye: (projection.origin - origin).as_vec3(),
            emitters: self.emitters.table.as_ref().map_or(gpu::NONE, Buffer::index),
            emitter_count: self.emitters.count,
            emitted_power: self.emitters.power.clamp(1e-30, 1e37) as f32,
            lighting_version: self.abrupt_light_changes,
            arrangement_version: (scene.version(), self.light_changes),
        })
    }
}
