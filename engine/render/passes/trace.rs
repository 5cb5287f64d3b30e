//! Traces a path from each pixel, and adds its light to the radiance, through the denoiser unless it is a reference.
//!
//! Paths go in waves, a step at a time: a compute pass scatters them all, and a launch traces their rays. So the
//! ray-tracing pipeline stays tiny, and each step takes only the paths that are still alive.

use super::{Lazy, folded, spirv, tiles_of};
use crate::{
    Result,
    render::{
        batch::Band,
        gpu,
        scene::{GpuScene, Need},
        scratch::Scratch,
    },
    vulkan::{DeviceInfo, Memory, PipelineLayout, RayPipeline, Recorder},
};
use glam::UVec3;
use std::{
    mem::offset_of,
    ops::Range,
    sync::{Arc, OnceLock},
    thread::JoinHandle,
};

/// The surfaces at which a path scatters. A reference's nearly always ends by chance long before.
const BOUNCES: u32 = 7;
const REFERENCE_BOUNCES: u32 = 64;
const PATH_BYTES: u64 = gpu::PATH_PLANES as u64 * 16;
const TILE_PATHS: u32 = gpu::TILE * gpu::TILE;
const _: () = assert!(TILE_PATHS == gpu::PATH_WORKGROUP && size_of::<gpu::PathCount>() == 6 * 4);

/// Writes the instances that a top level is built from.
pub(in crate::render) struct TopLevelInstances(Lazy);

impl TopLevelInstances {
    pub fn run(&self, recorder: &mut Recorder, scene: &GpuScene, constants: gpu::TopLevelConstants) -> Result<()> {
        recorder.pass("build structures");
        recorder.use_buffers(&scene.bindings())?;
        recorder.dispatch(self.0.get()?, &constants, folded(constants.chunk_count));
        Ok(())
    }
}

struct Pipelines {
    layout: Arc<PipelineLayout>,
    instances: TopLevelInstances,
    rays: OnceLock<RayPipeline>,
    /// For scenes without layered materials, and with.
    scatter: [Lazy; 2],
    gather: Lazy,
    denoise: Lazy,
}

impl Pipelines {
    fn rays(&self) -> Result<&RayPipeline> {
        if let Some(rays) = self.rays.get() {
            return Ok(rays);
        }
        let shaders = [spirv::TRACE_RGEN, spirv::TRACE_RMISS, spirv::TRACE_RCHIT, spirv::TRACE_RAHIT];
        let rays = self.layout.rays("trace rays", shaders)?;
        Ok(self.rays.get_or_init(|| rays))
    }

    /// A failure comes up again, and is reported, where the pipeline is used.
    fn build(&self, scatters: Range<usize>) {
        let computes = self.scatter[scatters].iter().chain([&self.instances.0, &self.gather, &self.denoise]);
        std::thread::scope(|scope| {
            scope.spawn(|| drop(self.rays()));
            computes.for_each(|pipeline| drop(pipeline.get()));
        });
    }
}

pub(in crate::render) struct Trace {
    pipelines: Arc<Pipelines>,
    /// Builds the pipelines, from when a view first asks for rays.
    compiler: Option<JoinHandle<()>>,
    is_compiled: bool,
    pub(super) paths: Scratch,
    pub(super) queues: Scratch,
    most_paths: u32,
}

impl Trace {
    pub(super) fn new(layout: &Arc<PipelineLayout>, device: &DeviceInfo, most_pixels: u32) -> Self {
        // An accelerator has no units for rays, and each launch waits long for its slowest. So it gets fewer waves.
        let (wave_paths, most_bytes) =
            (if device.is_accelerator() { 1 << 21 } else { 1 << 20 }, device.capabilities.max_buffer_bytes);
        let lazy = |name, spirv| Lazy::new(layout, name, spirv);
        let pipelines = Pipelines {
            layout: layout.clone(),
            instances: TopLevelInstances(lazy("top level instances", spirv::TOP_LEVEL_COMP)),
            rays: OnceLock::new(),
            scatter: [lazy("scatter", spirv::SCATTER_COMP), lazy("scatter layered", spirv::SCATTER_COMP_LAYERED)],
            gather: lazy("gather paths", spirv::GATHER_PATHS_COMP),
            denoise: lazy("denoise", spirv::DENOISE_COMP),
        };
        Self {
            pipelines: Arc::new(pipelines),
            compiler: None,
            is_compiled: false,
            paths: Scratch::new("paths", Memory::Table),
            queues: Scratch::new("path queues", Memory::Geometry),
            most_paths: ((most_bytes / PATH_BYTES).min(wave_paths) as u32).min(most_pixels),
        }
    }

    pub fn top_level_instances(&self) -> &TopLevelInstances {
        &self.pipelines.instances
    }

    /// Starts on the pipelines, which take too long for a realtime frame to wait.
    pub fn prepare(&mut self, scene: &GpuScene, is_complete: bool) {
        if !self.is_compiled && self.compiler.is_none() {
            // A window's scene may get a layered material at any time.
            let (pipelines, needed) = (self.pipelines.clone(), usize::from(scene.needs(Need::Layered)));
            let scatters = if is_complete { needed..needed + 1 } else { 0..2 };
            self.compiler = Some(std::thread::spawn(move || pipelines.build(scatters)));
        }
        if let Some(compiler) = self.compiler.take_if(|compiler| is_complete || compiler.is_finished()) {
            self.is_compiled = compiler.join().is_ok();
        }
    }

    pub fn is_compiled(&self) -> bool {
        self.is_compiled
    }

    pub(super) fn run(
        &mut self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        bands: &[Band<'_>],
        constants: gpu::ViewConstants,
    ) -> Result<()> {
        for (view, band) in (0..).zip(bands) {
            let Some(tracing) = band.tracing() else { continue };
            let (stack, constants) = (band.view.stack, gpu::ViewConstants { view, ..constants });
            let tiles = band.tile_count(gpu::TILE);
            let wave_tiles = tiles.div_ceil(tiles.div_ceil((self.most_paths / TILE_PATHS).max(1)));
            let mut trace = tracing.describe(band.take, band.is_reference());
            trace.capacity = wave_tiles * TILE_PATHS;
            trace.bounces = if band.is_reference() { REFERENCE_BOUNCES } else { BOUNCES };
            (trace.seed, trace.exposure_gain) = (stack.takes.seed, stack.exposures[0] / stack.exposures[1]);
            if band.is_reference() && scene.needs(Need::Translucent) {
                trace.flags |= gpu::TRACES_CAMERA_RAYS;
            }
            if stack.takes.is_averaged() {
                trace.flags |= gpu::TRACES_SOFT_SHADOWS;
            }
            trace.paths = self.paths.fit(recorder.device(), u64::from(trace.capacity) * PATH_BYTES)?.index();
            trace.queues = self.queues.fit(recorder.device(), count_offset(&trace, REFERENCE_BOUNCES + 2))?.index();
            recorder.pass("upload");
            recorder.upload(&tracing.buffer, &[trace])?;

            for wave in (0..tiles).step_by(wave_tiles as usize) {
                let constants = gpu::ViewConstants { wave, ..constants };
                self.run_wave(recorder, scene, &trace, wave_tiles.min(tiles - wave), constants)?;
            }
            for step in (0..gpu::FILTER_PASSES).filter(|_| !band.is_reference()) {
                recorder.pass("denoise");
                let constants = gpu::ViewConstants { step, ..constants };
                recorder.dispatch(self.pipelines.denoise.get()?, &constants, tiles_of(band.size()));
            }
        }
        Ok(())
    }

    fn run_wave(
        &self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        trace: &gpu::Trace,
        tiles: u32,
        constants: gpu::ViewConstants,
    ) -> Result<()> {
        let (rays, scatter) =
            (self.pipelines.rays()?, self.pipelines.scatter[usize::from(scene.needs(Need::Layered))].get()?);
        let (queues, at_step) = (self.queues.buffer(), |step| gpu::ViewConstants { step, ..constants });
        // After the steps' counts comes that of the camera rays.
        let count = |paths| gpu::PathCount { rays: UVec3::new(paths, 1, 1), workgroups: UVec3::new(0, 1, 1) };
        let counts: Vec<_> = (0..=trace.bounces).map(|_| count(0)).chain([count(tiles * TILE_PATHS)]).collect();
        recorder.pass("upload");
        recorder.upload_from(queues, count_offset(trace, 0), &counts)?;
        if trace.flags & gpu::TRACES_CAMERA_RAYS != 0 {
            recorder.pass("trace rays");
            recorder.trace(rays, &at_step(gpu::NONE), queues, count_offset(trace, trace.bounces + 1));
        }
        recorder.pass("scatter");
        recorder.dispatch(scatter, &at_step(0), UVec3::new(tiles, 1, 1));
        for step in 0..trace.bounces {
            recorder.pass("trace rays");
            recorder.trace(rays, &at_step(step), queues, count_offset(trace, step));
            recorder.pass("scatter");
            let workgroups = count_offset(trace, step) as usize + offset_of!(gpu::PathCount, workgroups);
            recorder.dispatch_indirect(scatter, &at_step(step + 1), queues, workgroups);
        }
        recorder.pass("gather paths");
        recorder.dispatch(self.pipelines.gather.get()?, &constants, UVec3::new(tiles, 1, 1));
        Ok(())
    }
}

impl Drop for Trace {
    /// So that no thread is inside the driver when the process ends.
    fn drop(&mut self) {
        self.compiler.take().map(JoinHandle::join);
    }
}

/// Where a step's [`gpu::PathCount`] is in the queues' buffer.
fn count_offset(trace: &gpu::Trace, step: u32) -> u64 {
    u64::from(trace.capacity) * 8 + u64::from(step) * size_of::<gpu::PathCount>() as u64
}
