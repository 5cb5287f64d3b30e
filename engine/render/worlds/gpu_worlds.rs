//! A batch's state on the GPU, and how it is made.

use super::{
    desc::WorldsDesc,
    output::BatchOutput,
    recorded::{GroupFrame, Purpose, Recorded, SensorStacks},
    sensors::Sensor,
    stacks,
    tables::WorldTables,
};
use crate::{
    Error, Result,
    render::{
        gpu,
        graph::{Graph, GraphState},
        options::Frame,
        passes::setup,
        projection::ViewProjection,
        readback_pool::ReadbackPool,
        renderer::Renderer,
        scene::{GpuScene, SceneSet, WorldCopies, WorldRays},
    },
    settings::{EffectiveRenderStack, GiPath},
    vulkan::Buffer,
};
use std::sync::Arc;

/// With the lists' allowance, this keeps a batch within 512 MiB besides its assets and pictures.
const MAX_GROUP_BYTES: u64 = 448 << 20;
const MAX_LIST_BYTES: u64 = 64 << 20;

pub(crate) struct GpuWorlds {
    pub desc: WorldsDesc,
    pub(super) sensors: Vec<Sensor>,
    pub(super) stacks: Vec<SensorStacks>,
    pub(super) scene: GpuScene,
    pub(super) copies: WorldCopies,
    /// The worlds in a group.
    pub(super) group_size: u32,
    pub(super) tables: WorldTables,
    /// By [`WorldValue`](super::WorldValue).
    pub(super) values: [Option<Buffer>; gpu::VALUE_COUNT as usize],
    rays: Option<WorldRays>,
    /// For the commands that are recorded in each step.
    pub(super) state: GraphState,
    /// By [`Purpose`].
    pub(super) recorded: [Option<Recorded>; 2],
    pub(super) feedback: Vec<gpu::Feedback>,
    pub(super) pictures: ReadbackPool,
    pub(super) last_submission: u64,
}

impl GpuWorlds {
    pub fn new(renderer: &mut Renderer, desc: WorldsDesc) -> Result<Self> {
        let mut state = renderer.graph.sibling();
        let allowances = &mut state.config.allowances;
        allowances.batch_bytes = allowances.batch_bytes.min(MAX_GROUP_BYTES);
        allowances.list_bytes = allowances.list_bytes.min(MAX_LIST_BYTES);
        allowances.wave_bytes = allowances.wave_bytes.min(2 * MAX_LIST_BYTES);
        setup::check_view_size(&state.config, desc.size)?;
        let sensors: Vec<_> =
            desc.sensors.iter().map(|sensor| Sensor::new(sensor, desc.size)).collect::<Result<_>>()?;
        // This frees what earlier batches have left.
        renderer.collect_completed()?;

        let Renderer { queue, callbacks, scenes, capabilities, .. } = renderer;
        let mut graph = Graph::begin(&mut state, queue, Frame::complete(0.0), callbacks)?;
        let mut upload = || {
            let scene = scenes.make_private(&mut graph, &desc.rig.snapshot)?;
            let (stacks, fits_distance) = stacks::choose(graph.config(), *capabilities, &desc, &scene, &sensors)?;
            let mut copies = WorldCopies::plan(&scene, &desc.rig)?;
            let group_size = stacks::group_size(&graph, &desc, &scene, &copies, &sensors, &stacks);
            let mut tables = WorldTables::new(&mut graph, &desc, &scene, &sensors, group_size)?;
            tables.worlds.fits_shadow_distance = fits_distance.into();
            copies.allocate(&mut graph, &scene, group_size, desc.has(BatchOutput::Flow), &mut tables.worlds)?;
            tables.upload_rig(&mut graph, &desc, &scene, &sensors, &copies)?;
            tables.upload_worlds(&mut graph)?;
            let is_traced =
                stacks.iter().filter_map(|stacks| stacks.shaded).any(|stack| stack.effective_gi == GiPath::RayTraced);
            let cameras = group_size * sensors.len() as u32;
            let rays = is_traced.then(|| WorldRays::new(&mut graph, &scene, &desc.rig, cameras)).transpose()?;
            Ok((scene, stacks, copies, group_size, tables, rays))
        };
        let uploaded: Result<_> = upload();
        graph.submit()?;
        let (scene, stacks, copies, group_size, tables, rays) = uploaded?;
        Ok(Self {
            desc,
            sensors,
            stacks,
            scene,
            copies,
            group_size,
            tables,
            values: Default::default(),
            rays,
            state,
            recorded: [None, None],
            feedback: Vec::new(),
            pictures: ReadbackPool::default(),
            last_submission: 0,
        })
    }

    /// A camera's, at rest and without its lens.
    pub fn projection(&self, camera: usize) -> Option<ViewProjection> {
        self.sensors.get(camera).filter(|sensor| !sensor.is_lidar).map(|sensor| sensor.projection)
    }

    pub fn effective_stack(&self, camera: usize) -> Option<EffectiveRenderStack> {
        self.stacks.get(camera)?.shaded
    }

    pub(super) fn check_renderer(&self, renderer: &Renderer) -> Result<()> {
        if Arc::ptr_eq(&renderer.device, &self.state.config.device) {
            return Ok(());
        }
        Err(Error::invalid("batch", "it was made on another renderer, or before the device was reopened"))
    }

    /// Fails unless each of `worlds` exists, and is listed once.
    pub(super) fn check_worlds(&self, worlds: Option<&[u32]>) -> Result<u32> {
        let Some(worlds) = worlds else { return Ok(self.desc.worlds) };
        let mut sorted = worlds.to_vec();
        sorted.sort_unstable();
        if let Some(last) = sorted.last().filter(|&&last| last >= self.desc.worlds) {
            return Err(Error::invalid("worlds", format!("there is no world {last} among {}", self.desc.worlds)));
        }
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::invalid("worlds", format!("world {} is listed twice", pair[0])));
        }
        Ok(worlds.len() as u32)
    }

    /// Records the frame for a purpose, unless its last recording is still valid. No other recorder may be open.
    pub(super) fn record(&mut self, renderer: &mut Renderer, purpose: Purpose) -> Result<()> {
        let recorded = &mut self.recorded[purpose as usize];
        if recorded.take_if(|recorded| !recorded.recording.is_valid()).is_some() {
            // Its memory is freed before the next takes any.
            renderer.wait_and_collect()?;
        }
        if recorded.is_none() {
            let frame = GroupFrame {
                desc: &self.desc,
                sensors: &self.sensors,
                stacks: &self.stacks,
                tables: &self.tables,
                scenes: SceneSet::new(vec![&self.scene], Some(&self.copies.tables)),
                rays: self.rays.as_ref(),
                copies: self.group_size,
            };
            *recorded =
                Some(Recorded::new(&frame, purpose, self.state.sibling(), &mut renderer.queue, &self.feedback)?);
        }
        Ok(())
    }
}
