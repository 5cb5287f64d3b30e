//! Pipelines that have users' code in them.
//!
//! All the surface shaders of a scene go into one *program*, which chooses among them with a `switch`. So a frame has the same
//! dispatches with a hundred shaders as with one. Each stage has a program of its own, which holds only the shaders that it
//! needs. A pass or a simulation is a program by itself.

use super::{gpu, pipelines::Pipelines, view_pass::ViewPass, warmup::Warmup};
use crate::{
    assets::{MAX_TEXTURES, MAX_WORDS, Simulation, UserCode},
    snapshot::AssetTables,
    vulkan::PipelineDesc,
};
use std::sync::Arc;

const _: () = assert!(MAX_WORDS == gpu::SHADER_WORDS as usize && MAX_TEXTURES == gpu::SHADER_TEXTURES as usize);

/// Programs that nothing uses are kept up to this many, so that what comes and goes is not compiled each time.
const MAX_IDLE: usize = 16;

/// The first three are in the order of `ShaderArguments::numbers`.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Surface,
    Opacity,
    Vertex,
    Simulation { places_objects: bool },
    Pass { outputs: usize },
}

/// What a program has to hold.
#[derive(Clone)]
pub(super) struct Recipe {
    stage: Stage,
    /// In the order of their hashes, and each once.
    codes: Vec<Arc<UserCode>>,
}

impl Recipe {
    fn new(stage: Stage, code: &Arc<UserCode>) -> Self {
        Self { stage, codes: vec![code.clone()] }
    }

    pub fn of_pass(pass: &ViewPass) -> Self {
        Self::new(Stage::Pass { outputs: pass.desc.writes.len() }, &pass.code)
    }

    /// Of all the materials and simulations.
    pub fn of_assets(assets: &AssetTables) -> impl Iterator<Item = Self> {
        let simulations = assets
            .movers
            .iter()
            .filter_map(|(_, mover)| Some(Self::of_simulation(&mover.simulation.as_ref()?.version.value)));
        Self::of_materials(assets).into_iter().flatten().chain(simulations)
    }

    pub fn of_simulation(simulation: &Simulation) -> Self {
        Self::new(Stage::Simulation { places_objects: simulation.places_objects() }, &simulation.code)
    }

    /// Those of the first three stages, where any material needs one.
    pub fn of_materials(assets: &AssetTables) -> [Option<Self>; 3] {
        [Stage::Surface, Stage::Opacity, Stage::Vertex].map(|stage| {
            let codes = assets.shaded().filter_map(|(_, entry)| match stage {
                Stage::Surface => entry.code_of("surface"),
                Stage::Opacity => entry.opacity_code(),
                _ => entry.code_of("vertex"),
            });
            let mut codes = Vec::from_iter(codes.cloned());
            codes.sort_by_key(|code| code.hash);
            codes.dedup_by_key(|code| code.hash);
            (!codes.is_empty()).then_some(Self { stage, codes })
        })
    }

    fn position(&self, code: &UserCode) -> Option<usize> {
        self.codes.binary_search_by_key(&code.hash, |own| own.hash).ok()
    }

    /// The stage's name in the shaders' pragmas, and what they get as `#include "user_code"`.
    fn glsl(&self) -> (&'static str, String) {
        let first = &self.codes[0];
        let texts = String::from_iter(self.codes.iter().enumerate().map(|(number, code)| code.text(number) + "\n"));
        let switch = |stage: u32, function, parameters, arguments| {
            let case = |(number, code): (usize, &Arc<UserCode>)| {
                format!("case {number}: {} break;\n", code.call(number, function, arguments))
            };
            let cases = String::from_iter(self.codes.iter().enumerate().map(case));
            format!(
                "const uint USER_STAGE = {stage};\nvoid run_user_code(uint number, {parameters}) {{ switch (number) {{ {cases} }} }}"
            )
        };
        let surface = |stage| switch(stage, "surface", "UserPoint p, inout UserSurface s", "p, s");
        let (name, entry_point) = match self.stage {
            Stage::Surface => ("surface", surface(0)),
            Stage::Opacity => ("opacity", surface(1)),
            Stage::Vertex => ("vertex", switch(2, "vertex", "inout UserVertex v", "v")),
            Stage::Simulation { places_objects } => {
                let (kind, element) = if places_objects {
                    ("PLACES_OBJECTS", "UserPlacement")
                } else {
                    ("MOVES_VERTICES", "UserMovedVertex")
                };
                let lines = [
                    format!("#define {kind}"),
                    format!("#define USER_STATE {}", first.name(0, "State")),
                    format!("#define USER_STATE_OF {}", first.name(0, "state_of")),
                    format!("void run_user_code(UserTick tick, inout USER_STATE state, inout {element} moved) {{"),
                    first.call(0, "simulate", "tick, state, moved") + "}",
                ];
                ("simulation", lines.join("\n"))
            }
            Stage::Pass { outputs } => {
                let call = first.call(0, "pass", "view, pixel");
                (
                    "pass",
                    format!(
                        "const uint USER_OUTPUTS = {outputs};\nvoid run_user_code(UserView view, ivec2 pixel) {{ {call} }}"
                    ),
                )
            }
        };
        (name, format!("{}{texts}{entry_point}\n", first.interface.declarations()))
    }
}

pub(super) struct Program {
    recipe: Recipe,
    pub pipelines: Arc<Pipelines>,
}

impl Program {
    /// What `run_user_code` knows this code by.
    pub fn number_of(&self, code: &UserCode) -> u32 {
        self.recipe.position(code).map_or(gpu::NONE, |number| number as u32)
    }

    fn serves(&self, wanted: &Recipe, is_exact: bool) -> bool {
        self.recipe.stage == wanted.stage
            && (!is_exact || self.recipe.codes.len() == wanted.codes.len())
            && wanted.codes.iter().all(|code| self.recipe.position(code).is_some())
    }
}

struct Entry {
    program: Arc<Program>,
    warmup: Warmup,
    /// Whether it has been asked for since the last trim. Nothing holds a pass's program between frames.
    is_wanted: bool,
}

/// From the least to the most recently made.
#[derive(Default)]
pub(super) struct Programs(Vec<Entry>);

impl Programs {
    /// A program that holds more than was asked for serves too, unless `is_exact`: a complete frame must not depend on what was
    /// drawn before it.
    pub fn get(&mut self, ours: &Pipelines, recipe: Recipe, is_exact: bool) -> Arc<Program> {
        self.entry(ours, recipe, is_exact).program.clone()
    }

    /// Starts building in the background those of `descs` that the program changes. Returns whether they are ready.
    pub fn warm_up(&mut self, ours: &Pipelines, recipe: Recipe, descs: impl FnOnce() -> Vec<PipelineDesc>) -> bool {
        let Entry { program, warmup, .. } = self.entry(ours, recipe, false);
        let pipelines = &program.pipelines;
        warmup.start(pipelines, || descs().into_iter().filter(|&desc| pipelines.changes(desc)).collect());
        warmup.poll();
        warmup.is_finished()
    }

    fn entry(&mut self, ours: &Pipelines, recipe: Recipe, is_exact: bool) -> &mut Entry {
        if let Some(index) = self.0.iter().position(|entry| entry.program.serves(&recipe, is_exact)) {
            self.0[index].is_wanted = true;
            return &mut self.0[index];
        }
        let (stage, glsl) = recipe.glsl();
        let program = Arc::new(Program { recipe, pipelines: ours.with_user_code(stage, glsl) });
        self.0.push_mut(Entry { program, warmup: Warmup::default(), is_wanted: true })
    }

    /// Drops the oldest of those that nothing uses. Call it once in each frame.
    pub fn trim(&mut self) {
        let is_idle =
            |entry: &Entry| !entry.is_wanted && Arc::strong_count(&entry.program) == 1 && entry.warmup.pending() == 0;
        self.0.iter_mut().for_each(|entry| entry.warmup.poll());
        let mut excess = self.0.iter().filter(|entry| is_idle(entry)).count().saturating_sub(MAX_IDLE);
        self.0.retain(|entry| {
            let is_dropped = excess > 0 && is_idle(entry);
            excess -= usize::from(is_dropped);
            !is_dropped
        });
        self.0.iter_mut().for_each(|entry| entry.is_wanted = false);
    }
}
