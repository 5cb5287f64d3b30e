//! Runs users' simulations. Their state is shared by all scenes, so that every view sees the same particles.
//!
//! Tick n is at n time steps, so a complete frame shows the same state whichever frames came before it.

use crate::{
    Error, Result,
    assets::{Simulation, Version, unique_id},
    render::{
        gpu,
        graph::{Graph, RESIDENT, folded},
        programs::Program,
        shaders,
        view_pass::intern,
    },
    snapshot::AssetEntry,
    vulkan::{Access, Buffer, Memory, Recorder, Work},
};
use glam::{UVec2, Vec3};
use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

/// A realtime frame that is further behind than this skips the rest.
const MAX_REALTIME_TICKS: u64 = 64;
const MAX_TICKS: u64 = 1 << 18;

/// By the id of their handle.
#[derive(Default)]
pub(super) struct Simulations(HashMap<u64, Running>);

struct Running {
    /// The version that was last run, which keeps this alive.
    source: Weak<Version<Simulation>>,
    identity: Identity,
    program: Arc<Program>,
    /// The first of each pair is the newer.
    elements: [Buffer; 2],
    states: [Buffer; 2],
    next_tick: u64,
    has_skipped_ticks: bool,
    version: u64,
}

/// A new version of a simulation goes on from the last one's state if these are the same.
#[derive(PartialEq)]
struct Identity {
    code: u64,
    count: u32,
    time_step: f64,
}

/// A simulation's elements at one tick.
#[derive(Clone, Copy)]
pub(super) struct Simulated {
    pub elements: gpu::Elements,
    /// Changes whenever they do.
    pub version: u64,
}

impl Simulations {
    pub fn evict_dropped(&mut self) {
        self.0.retain(|_, running| running.source.strong_count() > 0);
    }

    /// Runs the ticks up to the frame's time. If that has gone back, it starts again.
    pub fn run(
        &mut self,
        graph: &mut Graph,
        entry: &AssetEntry<Simulation>,
        program: Arc<Program>,
        arguments: gpu::ShaderArguments,
    ) -> Result<Simulated> {
        let simulation = &*entry.version.value;
        let end = ((graph.frame.time / simulation.time_step + 1e-6) as u64).saturating_add(1);
        let identity =
            Identity { code: simulation.code.hash, count: simulation.count, time_step: simulation.time_step };
        let kept = self.0.remove(&entry.handle_id).filter(|it| it.identity == identity && it.next_tick <= end);
        let must_be_exact = graph.frame.complete && end <= MAX_TICKS;
        let mut running = match kept.filter(|it| !(must_be_exact && it.has_skipped_ticks)) {
            Some(running) => running,
            None => Running::start(graph.upload_pass(), simulation, identity, program)?,
        };
        let first = if graph.frame.complete {
            running.next_tick
        } else {
            running.next_tick.max(end.saturating_sub(MAX_REALTIME_TICKS))
        };
        Error::check_limit(&simulation.code.file, end - first, "ticks in one frame", MAX_TICKS)?;
        running.has_skipped_ticks |= first > running.next_tick;
        if first < end {
            running.advance(graph, simulation, arguments, first..end)?;
        }
        running.source = Arc::downgrade(&entry.version);
        let elements = gpu::Elements { storage: running.elements[0].index(), count: simulation.count };
        let simulated = Simulated { elements, version: running.version };
        self.0.insert(entry.handle_id, running);
        Ok(simulated)
    }
}

impl Running {
    fn start(
        recorder: &mut Recorder,
        simulation: &Simulation,
        identity: Identity,
        program: Arc<Program>,
    ) -> Result<Self> {
        let pair = |bytes_each: u64| -> Result<[Buffer; 2]> {
            let bytes = bytes_each * u64::from(simulation.count);
            let max_bytes = recorder.device().info().capabilities.max_buffer_bytes;
            Error::check_limit(&simulation.code.file, bytes, "bytes in a storage buffer on this device", max_bytes)?;
            let buffer = || Buffer::new(recorder.device(), "a simulation", bytes, Memory::Bindless);
            Ok([buffer()?, buffer()?])
        };
        let elements = pair(size_of::<gpu::SimulatedElement>() as u64)?;
        let states = pair(simulation.state_bytes)?;
        recorder.upload(&elements[0], &first_elements(simulation))?;
        recorder.zero(&states[0], simulation.state_bytes * u64::from(simulation.count));
        Ok(Self {
            source: Weak::new(),
            identity,
            program,
            elements,
            states,
            next_tick: 0,
            has_skipped_ticks: false,
            version: 0,
        })
    }

    fn advance(
        &mut self,
        graph: &mut Graph,
        simulation: &Simulation,
        arguments: gpu::ShaderArguments,
        ticks: std::ops::Range<u64>,
    ) -> Result<()> {
        let name = intern(&simulation.code.file);
        let arguments = graph.table(&[arguments])?;
        let indices = |pair: &[Buffer; 2]| UVec2::from(pair.each_ref().map(Buffer::index));
        for tick in ticks {
            graph.recorder().add_work(Work::PIXEL * u64::from(simulation.count.max(1 << 14)));
            let mut pass = graph.pass(name);
            pass.access(RESIDENT, Access::Write);
            pass.use_pipelines(&self.program.pipelines);
            let constants = gpu::SimulateConstants {
                elements: indices(&self.elements),
                states: indices(&self.states),
                arguments: pass.read(&arguments),
                low: simulation.bounds.min.as_vec3(),
                high: simulation.bounds.max.as_vec3(),
                count: simulation.count,
                time: (tick as f64 * simulation.time_step) as f32,
                delta: simulation.time_step as f32,
                is_first: (self.next_tick == 0).into(),
            };
            pass.dispatch(
                shaders::SIMULATE_COMP,
                &constants,
                folded(simulation.count.div_ceil(gpu::SIMULATION_WORKGROUP)),
            )?;
            self.elements.reverse();
            self.states.reverse();
            self.next_tick = tick + 1;
        }
        self.version = unique_id();
        Ok(())
    }
}

fn first_elements(simulation: &Simulation) -> Vec<gpu::SimulatedElement> {
    let Some(mesh) = &simulation.rest else {
        let unmoved = gpu::SimulatedElement {
            position: Vec3::ZERO,
            normal_or_scale: Vec3::ONE,
            uv_or_rotation: glam::Quat::IDENTITY.into(),
            color_or_value: [0.0; 4],
        };
        return vec![unmoved; simulation.count as usize];
    };
    let element = |(vertex, &position): (usize, &[f32; 3])| {
        let [u, v] = mesh.uvs().map_or([0.0; 2], |uvs| uvs[vertex]);
        gpu::SimulatedElement {
            position: position.into(),
            normal_or_scale: mesh.normals().map_or(Vec3::ZERO, |normals| normals[vertex].into()),
            uv_or_rotation: [u, v, 0.0, 0.0],
            color_or_value: mesh.colors().map_or([1.0; 4], |colors| colors[vertex]),
        }
    };
    mesh.positions().iter().enumerate().map(element).collect()
}
