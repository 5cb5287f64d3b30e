//! What rays need of a resident scene. It lasts while some view asks for it.

use super::{
    GpuScene,
    bottom_levels::{BottomLevels, Builder},
    emitters::Emitters,
};
use crate::{
    Result,
    assets::unique_id,
    render::{ViewProjection, gpu, passes::TopLevelInstances},
    snapshot::{Layers, Snapshot},
    vulkan::{Buffer, INSTANCE_BYTES, Memory, Recorder, Shapes, Structure},
};
use glam::{DVec3, UVec2, Vec3};
use std::collections::HashMap;

/// Views share a top level within cells of about this many times their near distance, over which single
/// precision is still a thousandth of that distance.
const CELL_NEAR_DISTANCES: f64 = 2048.0;

/// What one view's rays start from.
#[derive(Clone, Copy)]
pub(in crate::render) struct RaySource {
    pub top_level: UVec2,
    /// The view's origin, from that of the top level.
    pub eye: Vec3,
    pub emitters: u32,
    pub emitter_count: u32,
    pub emitted_power: f32,
    /// Changes whenever a light is switched, or nearly so.
    pub lighting: u64,
    /// Changes whenever anything that light meets or comes from does.
    pub arrangement: (u64, u64),
}

struct TopLevel {
    structure: Structure,
    instances: Buffer,
    /// The states of the scene and of the bottom levels that it was built from.
    built_from: (u64, u64),
    is_wanted: bool,
}

pub(super) struct RayScene {
    bottom_levels: BottomLevels,
    has_new_meshes: bool,
    bottom_state: u64,
    /// By their origins' bits, and the layers that they hold.
    top_levels: HashMap<([u64; 3], Layers), TopLevel>,
    emitters: Emitters,
    /// What the emitters and the lights were last compared with.
    seen: Option<Snapshot>,
    lighting: u64,
    light_places: u64,
    pub is_wanted: bool,
    /// Whether it has ever been whole. Meshes that come later join it as they are built.
    pub is_warm: bool,
}

impl RayScene {
    pub fn new(mesh_slots: usize) -> Self {
        Self {
            bottom_levels: BottomLevels::new(mesh_slots),
            has_new_meshes: false,
            bottom_state: 0,
            top_levels: HashMap::new(),
            emitters: Emitters::default(),
            seen: None,
            lighting: 0,
            light_places: 0,
            is_wanted: true,
            is_warm: false,
        }
    }

    /// Lets go of the top levels that the last frame did not use.
    pub fn start_frame(&mut self) {
        self.top_levels.retain(|_, top| std::mem::take(&mut top.is_wanted));
    }

    pub fn unbuilt_meshes(&self) -> u64 {
        self.bottom_levels.stale.len() as u64
    }

    /// Call it after each update of the scene.
    pub fn note_changes(&mut self, scene: &GpuScene) {
        let (slots, has_new_meshes) = &scene.changed_meshes;
        self.bottom_levels.stale.extend(slots);
        self.has_new_meshes |= has_new_meshes;
    }

    pub fn update(&mut self, recorder: &mut Recorder, scene: &GpuScene, builder: &mut Builder) -> Result<()> {
        if self.bottom_levels.update(recorder, builder, |slot| scene.mesh_in(slot))? {
            self.bottom_state = unique_id();
        }
        (self.is_wanted, self.is_warm) = (true, self.is_warm || self.bottom_levels.stale.is_empty());

        let (before, now, old_power) = (self.seen.take(), scene.snapshot(), self.emitters.power);
        let compared = before.as_ref().filter(|_| !std::mem::take(&mut self.has_new_meshes));
        self.emitters.update(recorder, (compared, now), |slot| scene.shows_mesh(slot))?;
        if let Some(before) = before.filter(|before| !before.is_same(now)) {
            let change = now.light_change_from(&before, [old_power, self.emitters.power]);
            self.lighting += u64::from(change.is_abrupt);
            self.light_places += u64::from(change.is_any);
        }
        self.seen = Some(now.clone());
        Ok(())
    }

    pub fn source_for(
        &mut self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        (builder, fill): (&mut Builder, &TopLevelInstances),
        (projection, layers): (&ViewProjection, Layers),
    ) -> Result<RaySource> {
        // The origin follows from the view alone, so that its picture owes nothing to other views or earlier frames.
        let near = if projection.is_parallel { 16.0 / projection.focal.y.abs() } else { projection.near };
        let cell = (near * CELL_NEAR_DISTANCES).log2().ceil().exp2();
        // Adding zero gives -0 the bits of 0.
        let origin = (projection.origin / cell).round() * cell + DVec3::ZERO;
        let (key, count) = ((origin.to_array().map(f64::to_bits), layers), scene.chunk_count() * gpu::CHUNK_SIZE);

        let mut top = match self.top_levels.remove(&key).filter(|top| top.structure.count == count) {
            Some(top) => top,
            None => {
                let (device, bytes) = (recorder.device(), u64::from(count) * INSTANCE_BYTES);
                let instances = Buffer::new(device, "a top level's instances", bytes, Memory::Geometry)?;
                let structure = Structure::new(device, "a top level", Shapes::Instances { buffer: &instances, count })?;
                TopLevel { structure, instances, built_from: (0, 0), is_wanted: true }
            }
        };
        let state = (scene.state(), self.bottom_state);
        if top.built_from != state {
            let (cell, offset) = scene.grid().locate(origin);
            let constants = gpu::TopLevelConstants {
                cell,
                cell_size: scene.grid().cell_size(),
                offset,
                layers: layers.0,
                bottom_levels: self.bottom_levels.addresses.buffer().index(),
                instances: top.instances.index(),
                chunk_count: scene.chunk_count(),
            };
            fill.run(recorder, scene, constants)?;
            builder.build(recorder, &[(&top.structure, Shapes::Instances { buffer: &top.instances, count })])?;
            recorder.pass("upload");
        }
        (top.built_from, top.is_wanted) = (state, true);
        Ok(RaySource {
            top_level: self.top_levels.entry(key).or_insert(top).structure.address(),
            eye: (projection.origin - origin).as_vec3(),
            emitters: self.emitters.table.as_ref().map_or(gpu::NONE, Buffer::index),
            emitter_count: self.emitters.count,
            emitted_power: self.emitters.power.clamp(1e-30, 1e37) as f32,
            lighting: self.lighting,
            arrangement: (scene.state(), self.light_places),
        })
    }
}
