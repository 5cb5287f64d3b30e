//! What a GPU scene holds for users' shaders and for section planes.

use super::{arguments::encode_arguments, grid::Grid, resident_table::ResidentTable, shared_assets::SharedAssets};
use crate::{
    Result,
    assets::Bounds,
    render::{
        gpu,
        graph::Graph,
        programs::{Program, Recipe},
    },
    snapshot::{AssetTables, CHUNK, Contents, MaterialEntry, SectionPlane},
    vulkan::{Memory, Recorder},
};
use bytemuck::Zeroable;
use std::sync::Arc;

const _: () = assert!(SectionPlane::MAX_COUNT == gpu::MAX_SECTIONS as usize);

pub(super) struct ShaderState {
    /// For the surface, opacity and vertex stages.
    pub programs: [Option<Arc<Program>>; 3],
    /// Whether those were chosen for a complete frame.
    are_exact: bool,
    /// By material slot.
    arguments: ResidentTable<gpu::ShaderArguments>,
    /// By object slot.
    values: ResidentTable<[f32; 4]>,
    pub state: ResidentTable<gpu::SceneState>,
    /// Whether any shader reads the time, and whether one that decides an opacity does.
    reads_time: [bool; 2],
    time: f64,
}

/// What an update has changed.
#[derive(Clone, Copy, Default)]
pub(super) struct ShaderChange {
    pub looks: bool,
    pub shadows: bool,
}

impl ShaderState {
    pub fn new() -> Self {
        Self {
            programs: Default::default(),
            are_exact: false,
            arguments: ResidentTable::in_memory("the arguments of the scene's shaders", Memory::Bindless),
            values: ResidentTable::in_memory("the scene's object values", Memory::Bindless),
            state: ResidentTable::new("the scene's state"),
            reads_time: [false; 2],
            time: 0.0,
        }
    }

    /// [`Self::flush`] has to follow.
    pub fn update(
        &mut self,
        graph: &Graph,
        [before, now]: [&Contents; 2],
        shared: &mut SharedAssets,
    ) -> Result<ShaderChange> {
        if !now.assets.materials.is_same(&before.assets.materials) || graph.frame.complete != self.are_exact {
            self.are_exact = graph.frame.complete;
            let mut program = |recipe| shared.programs.get(graph.pipelines(), recipe, graph.frame.complete);
            self.programs = Recipe::of_materials(&now.assets).map(|recipe| recipe.map(&mut program));
            self.encode_materials(&now.assets, shared)?;
        }
        let mut has_new_values = false;
        for slot in now.shader_inputs.differences(&before.shader_inputs, |a, b| a == b) {
            self.values.set(slot, now.shader_inputs.get(slot).map_or([0.0; 4], |inputs| inputs.value.into()));
            has_new_values = true;
        }
        let has_time_passed = std::mem::replace(&mut self.time, graph.frame.time) != self.time;
        let changes = |stage: usize| {
            has_time_passed && self.reads_time[stage] || has_new_values && self.programs[stage].is_some()
        };
        Ok(ShaderChange {
            looks: changes(0),
            shadows: changes(1) || before.eye != now.eye || before.sections != now.sections,
        })
    }

    /// For a slot whose value a simulation no longer writes.
    pub fn restore_value(&mut self, slot: usize) {
        self.values.restore(slot);
    }

    fn encode_materials(&mut self, assets: &AssetTables, shared: &mut SharedAssets) -> Result<()> {
        self.reads_time = [false; 2];
        for (slot, entry) in assets.shaded() {
            let MaterialEntry { version, shader, .. } = entry;
            let Some((used, shader)) = version.value.shader.as_ref().zip(shader.as_ref()) else { continue };
            let Some(code) = &shader.version.value.code else { continue };
            let textures =
                code.textures().iter().zip(&shader.textures).map(|(name, slot)| slot.zip(used.texture(name)));
            let encoded = encode_arguments(code, &used.parameters, textures, &mut shared.samplers)?;
            let numbers =
                self.programs.each_ref().map(|program| program.as_ref().map_or(gpu::NONE, |it| it.number_of(code)));
            self.arguments.set(slot, gpu::ShaderArguments { numbers, ..encoded });
            for (reads_time, code) in self.reads_time.iter_mut().zip([entry.code_of("surface"), entry.opacity_code()]) {
                *reads_time |= code.is_some_and(|code| code.mentions(&["time"]));
            }
        }
        Ok(())
    }

    /// `bounds` are those of all that is drawn.
    pub fn flush(&mut self, recorder: &mut Recorder, now: &Contents, grid: &Grid, bounds: Bounds) -> Result<()> {
        self.arguments.flush(recorder)?;
        self.values.flush(recorder)?;
        let (eye_cell, eye_offset) = grid.locate(now.eye.unwrap_or(grid.base()));
        let mut state = gpu::SceneState {
            cell_size: grid.cell_size(),
            time: if self.programs.iter().any(Option::is_some) { self.time as f32 } else { 0.0 },
            eye_cell,
            eye_offset,
            arguments: self.arguments.buffer().index(),
            values: self.values.buffer().index(),
            value_count: self.values.values().len() as u32,
            slot_count: (now.chunks.end().max(1) * CHUNK) as u32,
            section_count: now.sections.len() as u32,
            sections: Zeroable::zeroed(),
        };
        for (encoded, plane) in state.sections.iter_mut().zip(&now.sections) {
            // The point that the user gave may be far along the plane from all that it cuts.
            let near = plane.point.max(bounds.min).min(bounds.max);
            let (cell, offset) = grid.locate(near - plane.normal * plane.normal.dot(near - plane.point));
            *encoded = gpu::Section { cell, offset, normal: plane.normal.as_vec3(), layers: plane.layers.0 };
        }
        self.state.set(0, state);
        self.state.flush(recorder)
    }
}
