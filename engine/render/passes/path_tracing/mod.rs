//! Ray-traced global illumination, and the reference path tracer.
//!
//! It is a wavefront path tracer (Laine, Karras and Aila 2013, "Megakernels Considered Harmful"), with next-event
//! estimation and multiple importance sampling (MIS). One path starts at each pixel's surface in the visibility buffer. A
//! *wave* of paths advances one bounce at a time: a compute pass scatters them all, and a launch of a tiny ray-tracing
//! pipeline traces their rays. Each bounce takes only the paths that are still alive.
//!
//! The light is then denoised as in SVGF; see `denoiser.rs`. The reference is the same passes without the denoiser.

mod denoiser;
mod pipelines;

pub(in crate::render) use pipelines::ray_pipelines;

use super::{
    lighting::Lighting,
    view_batch::{Band, ViewBatch},
    visibility::Visibility,
};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{BufferDesc, BufferHandle, Graph, ImageDesc, Pass, Table, ViewImages, Views, tiles_of},
        ray_source::RaySource,
        scene::Need,
        shaders,
    },
    vulkan::{Access, Format, Memory, Work},
};
use bytemuck::Zeroable;
use denoiser::DENOISER;
use glam::UVec3;
use std::mem::offset_of;

const PATHS: BufferDesc = BufferDesc::bindless("paths");
/// Launches read their sizes from it, so it needs a device address.
const QUEUES: BufferDesc = BufferDesc { name: "path queues", memory: Memory::Geometry, binding: None };

const ALBEDOS: BufferDesc = BufferDesc::bindless("denoiser albedos");
const SCHEDULE: BufferDesc = BufferDesc::bindless("schedule of tiles");
const REFLECTED_LIGHT: ImageDesc = ImageDesc::storage("reflected light", Format::RGBA16_FLOAT);
/// The most surfaces at which a path scatters. Russian roulette nearly always ends a reference's path long before.
const BOUNCES: u32 = 7;
const REFERENCE_BOUNCES: u32 = 64;
/// From this bounce on, a path's shadow rays have a thread of their own; see trace.rgen.
const FIRST_SPLIT_BOUNCE: u32 = 2;
/// What the denoiser's filter needs of the paths' buffer, for each pixel.
pub(super) const FILTER_BYTES: u64 = 32;
/// A realtime view holds its paths' buffer for good, so it gets only this much for each pixel. That is a wave of at least a
/// quarter of them. A small view still gets one wave for all.
const REALTIME_WAVE_BYTES: u64 = (gpu::BASE_PATH_PLANES + 2 * gpu::SHARP_LIGHTS) as u64 * 16 / 4;
const MIN_WAVE_BYTES: u64 = 96 << 20;
const TILE_PATHS: u32 = gpu::TILE * gpu::TILE;
const _: () = assert!(TILE_PATHS == gpu::PATH_WORKGROUP && size_of::<gpu::PathCount>() == 8 * 4);

/// A complete traced frame can take minutes. So each subframe is submitted once it is recorded, which bounds the
/// commands that are held at once, and lets the progress be reported.
pub(super) fn submit_finished_subframes(graph: &mut Graph, views: &Views, subframe: u32) -> Result<()> {
    if subframe > 0 && graph.frame.complete && views.iter().any(|view| view.rays.is_some() && view.world.is_none()) {
        graph.submit_part(subframe, views.subframe_count())?;
    }
    Ok(())
}

/// Adds the traced light to `radiance`. In a scene with translucent surfaces, it returns for each denoised view the mean
/// light that its opaque ones reflect for each unit of albedo.
pub(super) fn trace(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    lighting: Lighting,
    radiance: &ViewImages,
    unlit_share: &ViewImages,
) -> Result<ViewImages> {
    let is_denoised = |view: &FrameView| {
        let mut own_bands = batch.bands.iter().filter(|band| band.view.index == view.index);
        view.rays.is_some() && own_bands.any(|band| band.is_traced() && !band.is_reference())
    };
    let is_wanted = |view: &FrameView| batch.scenes.needs(Need::Translucent) && is_denoised(view);
    let reflected_light =
        graph.transient_images(REFLECTED_LIGHT, &batch.views, |view| is_wanted(view).then(|| view.size()))?;
    // Each view has its own TLAS, and one alone fills a wave, so they are traced one after another.
    for (index, band) in (0..).zip(&batch.bands) {
        let Some(rays) = band.view.rays else { continue };
        if band.subframe.index == 0 && band.shaded.rows.start == 0 {
            denoiser::begin_frame(graph, band.view, rays)?;
        }
        if !band.is_traced() {
            continue;
        }
        let tiles = band.shaded.tile_count(gpu::TILE);
        let denoised_pixels = if band.is_reference() { 0 } else { band.shaded.pixel_count() };
        let albedos = graph.transient_buffer(ALBEDOS, denoised_pixels * size_of::<[u32; 2]>() as u64)?;
        let schedule = graph.transient_buffer(SCHEDULE, u64::from(gpu::SCHEDULE_HEADER + tiles) * 4)?;
        let index_in = |images: &ViewImages| images.get(band.view).and_then(|image| image.storage_index());
        let trace = gpu::Trace {
            unlit_share: index_in(unlit_share).unwrap_or(gpu::NONE),
            reflected_light: index_in(&reflected_light).unwrap_or(gpu::NONE),
            albedos: albedos.index(),
            schedule: schedule.index(),
            ..describe(graph, batch, band, rays)
        };
        let paths_bytes = (u64::from(trace.capacity) * path_bytes(batch)).max(denoised_pixels * FILTER_BYTES);
        let tracer = Tracer {
            batch,
            view: index,
            visibility,
            lighting,
            radiance,
            unlit_share,
            reflected_light: &reflected_light,
            albedos,
            schedule,
            trace,
            table: graph.table(&[trace])?,
            paths: graph.transient_buffer(PATHS, paths_bytes)?,
            queues: graph.transient_buffer(QUEUES, count_offset(&trace, REFERENCE_BOUNCES + 2) as u64)?,
        };
        if trace.flags & gpu::TRACES_ADAPTIVELY != 0 {
            tracer.schedule_tiles(graph, band)?;
        }
        let wave_tiles = trace.capacity / TILE_PATHS;
        for first_tile in (0..tiles).step_by(wave_tiles as usize) {
            tracer.trace_wave(graph, first_tile, wave_tiles.min(tiles - first_tile))?;
        }
        if !band.is_reference() {
            tracer.filter(graph, band)?;
        }
    }
    Ok(reflected_light)
}

/// The bytes of one path's planes.
fn path_bytes(batch: &ViewBatch) -> u64 {
    // The views of a batch that is traced are all of one scene.
    let suns = batch.scenes.of(batch.bands[0].view).snapshot().0.surroundings.suns.len() as u32;
    let lights = suns + batch.scenes.local_light_count();
    u64::from(gpu::BASE_PATH_PLANES + 2 * lights.clamp(1, gpu::SHARP_LIGHTS)) * 16
}

fn describe(graph: &Graph, batch: &ViewBatch, band: &Band, rays: RaySource) -> gpu::Trace {
    let config = graph.config();
    let mut max_bytes = config.max_buffer_bytes().min(config.allowances.wave_bytes);
    if !graph.frame.complete {
        max_bytes = max_bytes.min((band.shaded.pixel_count() * REALTIME_WAVE_BYTES).max(MIN_WAVE_BYTES));
    }
    let fitting_memory = max_bytes / path_bytes(batch);
    let fitting = fitting_memory.min(config.device.max_submission().count_of(Work::BOUNCE)) as u32;
    let max_wave_tiles = (fitting.min(config.limits.band_pixels) / TILE_PATHS).max(1);
    let tiles = band.shaded.tile_count(gpu::TILE);
    let subframes = &band.view.stack.subframes;
    let mut trace = gpu::Trace {
        tlas: rays.tlas,
        eye: rays.eye,
        emitters: rays.emitters,
        emitter_count: rays.emitter_count,
        emitted_power: rays.emitted_power,
        capacity: tiles.min(max_wave_tiles) * TILE_PATHS,
        bounces: if band.is_reference() { REFERENCE_BOUNCES } else { BOUNCES },
        seed: subframes.seed,
        sample_number: band.subframe.sample.unwrap_or(0),
        flags: if subframes.is_averaged() { gpu::TRACES_SOFT_SHADOWS } else { 0 },
        ..Zeroable::zeroed()
    };
    if band.is_reference() {
        let camera_rays = if batch.scenes.needs(Need::Translucent) { gpu::TRACES_CAMERA_RAYS } else { 0 };
        trace.flags |= gpu::TRACES_REFERENCE | camera_rays;
    } else {
        denoiser::describe(band, &mut trace);
    }
    if band.view.world.is_some() {
        trace.flags |= gpu::TRACES_POSED_CAMERA;
    }
    trace
}

/// What the passes for one band share.
struct Tracer<'a> {
    batch: &'a ViewBatch<'a>,
    view: u32,
    visibility: &'a Visibility<'a>,
    lighting: Lighting<'a>,
    radiance: &'a ViewImages,
    unlit_share: &'a ViewImages,
    reflected_light: &'a ViewImages,
    albedos: BufferHandle,
    schedule: BufferHandle,
    trace: gpu::Trace,
    /// Holds `trace`.
    table: Table,
    paths: BufferHandle,
    /// Two lists of live paths that bounces use in turn, and then a [`gpu::PathCount`] for each bounce.
    queues: BufferHandle,
}

impl Tracer<'_> {
    fn schedule_tiles(&self, graph: &mut Graph, band: &Band) -> Result<()> {
        let mut pass = graph.pass("schedule tiles");
        pass.write(&self.schedule);
        pass.transfer()?.zero(&self.schedule, u64::from(gpu::SCHEDULE_HEADER) * 4);
        let (mut pass, constants) = self.pass(graph, "schedule tiles", 0, 0);
        pass.dispatch(shaders::SCHEDULE_TILES_COMP, &constants, tiles_of(band.shaded.size()))
    }

    fn trace_wave(&self, graph: &mut Graph, first_tile: u32, tiles: u32) -> Result<()> {
        let bounces = self.trace.bounces;
        let is_extended = self.batch.scenes.needs(Need::Extended);
        let [first, resting, later] = [gpu::SCATTERS_FIRST, gpu::SCATTERS_RESTING, gpu::SCATTERS_LATER]
            .map(|mode| pipelines::scatter_shader(graph.config(), is_extended, mode));
        self.reset_queues(graph, tiles)?;
        if self.trace.flags & gpu::TRACES_CAMERA_RAYS != 0 {
            let (mut pass, constants) = self.pass(graph, "trace rays", first_tile, gpu::NONE);
            pass.trace_rays(
                pipelines::ray_pipeline(),
                &constants,
                self.queues.arguments_at(count_offset(&self.trace, bounces + 1)),
            )?;
        }
        let (mut pass, constants) = self.pass(graph, "scatter", first_tile, 0);
        pass.dispatch(first, &constants, UVec3::new(tiles, 1, 1))?;
        if resting != first && self.trace.flags & gpu::TRACES_ADAPTIVELY != 0 {
            pass.dispatch(resting, &constants, UVec3::new(tiles, 1, 1))?;
        }
        for bounce in 0..bounces {
            // Russian roulette has ended most of a reference's paths after as many bounces as the others have.
            let paths = u64::from(tiles * TILE_PATHS) >> (bounce / BOUNCES).min(3);
            graph.recorder().add_work(Work::BOUNCE * paths);
            let live_paths = count_offset(&self.trace, bounce);
            let (mut pass, constants) = self.pass(graph, "trace rays", first_tile, bounce);
            pass.trace_rays(pipelines::ray_pipeline(), &constants, self.queues.arguments_at(live_paths))?;
            let (mut pass, constants) = self.pass(graph, "scatter", first_tile, bounce + 1);
            pass.dispatch_indirect(
                later,
                &constants,
                self.queues.arguments_at(live_paths + offset_of!(gpu::PathCount, workgroups)),
            )?;
        }
        let (mut pass, constants) = self.pass(graph, "temporal accumulation", first_tile, 0);
        pass.dispatch(shaders::TEMPORAL_ACCUMULATION_COMP, &constants, UVec3::new(tiles, 1, 1))
    }

    fn reset_queues(&self, graph: &mut Graph, tiles: u32) -> Result<()> {
        let count = |paths, rows| gpu::PathCount {
            rays: UVec3::new(paths, rows, 1),
            workgroups: UVec3::new(0, 1, 1),
            continuing: 0,
            ending: 0,
        };
        let rows = |bounce| if bounce < FIRST_SPLIT_BOUNCE { 1 } else { 2 };
        let mut counts = Vec::from_iter((0..=self.trace.bounces).map(|bounce| count(0, rows(bounce))));
        // After the bounces' counts comes that of the camera rays.
        counts.push(count(tiles * TILE_PATHS, 1));
        let mut pass = graph.pass("upload");
        pass.write(&self.queues);
        pass.transfer()?.upload_from(&self.queues, count_offset(&self.trace, 0) as u64, &counts)
    }

    fn filter(&self, graph: &mut Graph, band: &Band) -> Result<()> {
        for step in 0..gpu::ATROUS_PASSES {
            let (mut pass, constants) = self.pass(graph, "denoise", 0, step);
            pass.dispatch(shaders::ATROUS_FILTER_COMP, &constants, tiles_of(band.shaded.size()))?;
        }
        Ok(())
    }

    /// Every pass here depends on the one before it, so they all make the same declarations.
    fn pass<'p, 'g>(
        &'p self,
        graph: &'p mut Graph<'g>,
        name: &'static str,
        first_tile: u32,
        step: u32,
    ) -> (Pass<'p, 'g>, gpu::PathConstants) {
        let mut pass = graph.pass_over(name, &self.batch.views);
        pass.select_view(self.view);
        pass.read(self.lighting.lights);
        pass.write(self.unlit_share);
        pass.write(self.reflected_light);
        pass.write(&self.albedos);
        pass.write(&self.schedule);
        pass.access(DENOISER, Access::Write);
        let constants = gpu::PathConstants {
            trace: pass.read(&self.table),
            visibility: pass.read(self.visibility),
            clusters: pass.read(self.lighting.clusters),
            exposure: pass.read(self.lighting.exposure),
            atmosphere: pass.read(self.lighting.atmosphere),
            color: pass.write(self.radiance),
            paths: pass.write(&self.paths),
            queues: pass.write(&self.queues),
            wave: first_tile,
            step,
        };
        (pass, constants)
    }
}

/// Where a bounce's [`gpu::PathCount`] is in the queues' buffer.
fn count_offset(trace: &gpu::Trace, bounce: u32) -> usize {
    trace.capacity as usize * 8 + bounce as usize * size_of::<gpu::PathCount>()
}
