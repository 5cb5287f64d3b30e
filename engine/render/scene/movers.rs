//! Finds the mesh slots that users' shaders and simulations have moved since the last update.

use super::{gpu_texture::TargetTextures, shared_assets::SharedAssets, simulations::Simulated};
use crate::{
    Error, Result,
    assets::Bounds,
    render::programs::Recipe,
    render::{gpu, graph::Graph},
    snapshot::{Contents, Mover},
};
use glam::{Mat3, Vec4};
use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Movers {
    by_slot: BTreeMap<usize, Movement>,
    /// The simulations that place objects, by the ids of their handles.
    pub placing: BTreeMap<u64, Simulated>,
}

/// All that a mesh slot's vertices and bounds depend on.
struct Movement {
    /// It is `None` if the vertices stay as they are.
    motion: Option<gpu::UserMotion>,
    bounds: Bounds,
    /// Of the material, its shader, the simulation and the scene's textures, and the bits of the time.
    versions: [u64; 5],
}

impl PartialEq for Movement {
    fn eq(&self, other: &Self) -> bool {
        self.motion.as_ref().map(bytemuck::bytes_of) == other.motion.as_ref().map(bytemuck::bytes_of)
            && (self.bounds, self.versions) == (other.bounds, other.versions)
    }
}

impl Movers {
    /// Advances the simulations, and returns the slots that have changed. `texture_version` changes with any texture.
    pub fn update(
        &mut self,
        graph: &mut Graph,
        now: &Contents,
        shared: &mut SharedAssets,
        target_textures: &TargetTextures,
        texture_version: u64,
    ) -> Result<Vec<usize>> {
        let mut before = std::mem::take(self).by_slot;
        let mut changed = Vec::new();
        for (slot, mover) in now.assets.movers.iter() {
            let mut vertices = None;
            if let Some(entry) = &mover.simulation {
                let simulation = &*entry.version.value;
                let program = shared.programs.get(graph.pipelines(), Recipe::of_simulation(simulation), true);
                let arguments = shared.upload_arguments(
                    graph.upload_pass(),
                    &simulation.code,
                    &simulation.arguments,
                    target_textures,
                )?;
                let simulated = shared.simulations.run(graph, entry, program, arguments)?;
                if simulation.places_objects() {
                    self.placing.insert(entry.handle_id, simulated);
                } else {
                    check_vertex_count(now.assets.mesh(slot as u32).positions().len(), simulated)?;
                    vertices = Some(simulated);
                }
            }
            let movement = Movement::of(now, slot, mover, vertices, graph.frame.time, texture_version);
            changed.extend((before.remove(&slot).as_ref() != Some(&movement)).then_some(slot));
            self.by_slot.insert(slot, movement);
        }
        changed.extend(before.into_keys());
        Ok(changed)
    }

    /// How the vertices of a mesh slot are moved, if they are.
    pub fn motion(&self, slot: usize) -> Option<gpu::UserMotion> {
        self.by_slot.get(&slot)?.motion
    }
}

fn check_vertex_count(count: usize, simulated: Simulated) -> Result<()> {
    let reason = || format!("it moves {} vertices, and the mesh of its entity has {count}", simulated.elements.count);
    (count == simulated.elements.count as usize).then_some(()).ok_or_else(|| Error::invalid("simulation", reason()))
}

impl Movement {
    fn of(
        now: &Contents,
        slot: usize,
        mover: &Mover,
        vertices: Option<Simulated>,
        time: f64,
        texture_version: u64,
    ) -> Self {
        let material = mover.material.and_then(|slot| now.assets.materials.get(slot as usize));
        let code = material.and_then(|entry| entry.code_of("vertex"));
        let object = mover.object.and_then(|slot| now.slot(slot as usize));
        let inputs = mover.object.and_then(|slot| now.shader_inputs.get(slot as usize));
        let motion = gpu::UserMotion {
            simulated: vertices.map_or(gpu::Elements { storage: gpu::NONE, count: 0 }, |vertices| vertices.elements),
            material: code.and(mover.material).unwrap_or(gpu::NONE),
            max_displacement: material.map_or(0.0, |entry| entry.max_displacement()),
            to_world: object.map_or(Mat3::IDENTITY, |object| object.linear),
            value: inputs.map_or(Vec4::ZERO, |inputs| inputs.value).into(),
        };
        let versions = [
            material.map(|entry| entry.version.id),
            code.map(|code| code.hash),
            vertices.map(|vertices| vertices.version),
            code.filter(|code| !code.textures().is_empty()).map(|_| texture_version),
            code.filter(|code| code.mentions(&["time"])).map(|_| time.to_bits()),
        ];
        Self {
            motion: (code.is_some() || vertices.is_some()).then_some(motion),
            bounds: now.assets.bounds(slot as u32),
            versions: versions.map(Option::unwrap_or_default),
        }
    }
}
