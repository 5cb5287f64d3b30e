//! The passes, one a file, and the order in which a batch of views goes through them.

mod air;
mod ambient_occlusion;
mod anti_aliasing;
mod bloom;
mod buffers;
mod clear;
mod cluster_lamps;
mod composite;
mod cull;
mod deform;
mod depth_pyramid;
mod exposure;
mod layer;
mod lazy;
mod marks;
mod outputs;
mod overlay;
mod prefilter;
mod rasterize;
mod resolve_depth;
mod shade;
mod tone_map;
mod trace;
mod translucency;
mod twins;

pub(super) mod spirv {
    use crate::vulkan::Shader;

    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

pub(super) use air::ViewAir;
pub(super) use deform::Deform;
pub(super) use prefilter::Prefilter;
pub(super) use trace::TopLevelInstances;

use super::{
    Layer2d, RendererOptions,
    batch::{self, Band, BatchLimits, PEEL_BYTES, ReadyView},
    describe::Batch,
    gpu, pictures,
    scene::{GpuScene, Need},
    scratch::Scratch,
};
use crate::{
    Result,
    vulkan::{Device, Image, Pipeline, PipelineLayout, Recorder, SamplerDesc, Samplers, Swapchain},
};
use buffers::Buffers;
use bytemuck::Zeroable;
use glam::{UVec2, UVec3};
use lazy::Lazy;
use outputs::{OutputPlan, Outputs};
use std::{mem::offset_of, ops::Range, sync::Arc};
use twins::Twins;

/// More views than fit in this much scratch memory are drawn in several batches.
const BATCH_BYTES: u64 = 512 << 20;

pub(super) struct Passes {
    pub clear: clear::Clear,
    cull: cull::Cull,
    depth_pyramid: depth_pyramid::DepthPyramid,
    rasterize: rasterize::Rasterize,
    cluster_lamps: cluster_lamps::ClusterLamps,
    ambient_occlusion: ambient_occlusion::AmbientOcclusion,
    shade: shade::Shade,
    pub trace: trace::Trace,
    pub air: air::Air,
    translucency: translucency::Translucency,
    resolve_depth: resolve_depth::ResolveDepth,
    exposure: exposure::Exposure,
    anti_aliasing: anti_aliasing::AntiAliasing,
    bloom: bloom::Bloom,
    tone_map: tone_map::ToneMap,
    marks: marks::Marks,
    overlay: overlay::Overlays,
    layer: layer::Layer,
    outputs: Outputs,
    composite: composite::Composite,
    layout: Arc<PipelineLayout>,
    buffers: Buffers,
    _samplers: Samplers,
    clamped_sampler: u32,
    panorama_sampler: u32,
    pub limits: BatchLimits,
    /// The state of the scene whose shadows the shadow pages hold, and their raster views.
    drawn_shadows: Option<(u64, Vec<u8>)>,
    /// Whether a batch of the target being drawn has started the feedback counters.
    has_feedback: bool,
    is_complete: bool,
}

impl Passes {
    pub fn new_layout(device: &Arc<Device>) -> Result<Arc<PipelineLayout>> {
        PipelineLayout::new(device, gpu::BINDING_COUNT, if binds_uniforms(device) { gpu::UNIFORM_COUNT } else { 0 })
    }

    /// Builds every pipeline that a view's settings can ask for. Those that only some scenes need come later.
    pub fn new(device: &Arc<Device>, layout: Arc<PipelineLayout>, options: &RendererOptions) -> Result<Self> {
        let has_uniforms = binds_uniforms(device);
        let mut samplers = Samplers::new(device);
        let clamped_sampler = samplers.index(SamplerDesc::trilinear([false, false]))?;
        let panorama_sampler = samplers.index(SamplerDesc::trilinear([true, false]))?;
        // A band's widest output, 16 bytes a pixel, must fit one buffer, and so must its translucent layers.
        let (test, most_bytes) = (options.test_limits, device.info().capabilities.max_buffer_bytes);
        let band_pixels = |pixel_bytes: u64| ((most_bytes / pixel_bytes).min(1 << 24) as u32).min(test.band_pixels);
        Ok(Self {
            clear: clear::Clear::new(device, &layout)?,
            depth_pyramid: depth_pyramid::DepthPyramid::new(&layout),
            cull: cull::Cull::new(device, &layout, test.groups)?,
            rasterize: rasterize::Rasterize::new(device, &layout, options)?,
            cluster_lamps: cluster_lamps::ClusterLamps::new(&layout),
            ambient_occlusion: ambient_occlusion::AmbientOcclusion::new(&layout)?,
            shade: shade::Shade::new(&layout, has_uniforms)?,
            trace: trace::Trace::new(&layout, device.info(), test.band_pixels),
            air: air::Air::new(&layout, Prefilter::new(&layout, panorama_sampler), clamped_sampler),
            translucency: translucency::Translucency::new(&layout),
            resolve_depth: resolve_depth::ResolveDepth::new(&layout)?,
            exposure: exposure::Exposure::new(&layout)?,
            anti_aliasing: anti_aliasing::AntiAliasing::new(&layout)?,
            bloom: bloom::Bloom::new(&layout)?,
            tone_map: tone_map::ToneMap::new(&layout)?,
            marks: marks::Marks::new(&layout),
            overlay: overlay::Overlays::new(&layout)?,
            layer: layer::Layer::new(&layout)?,
            outputs: Outputs::new(&layout, u64::from(band_pixels(16)) * 16)?,
            composite: composite::Composite::default(),
            layout,
            buffers: Buffers::new(device),
            _samplers: samplers,
            clamped_sampler,
            panorama_sampler,
            limits: BatchLimits {
                bytes: BATCH_BYTES.min(test.batch_bytes),
                band_pixels: band_pixels(16),
                peeled_band_pixels: band_pixels(PEEL_BYTES),
                raster_views: if has_uniforms { gpu::UNIFORM_VIEWS.into() } else { u16::MAX.into() },
                occlusion_culling_from: test.occlusion_culling_from,
            },
            drawn_shadows: None,
            has_feedback: false,
            is_complete: false,
        })
    }

    /// The frame, for views of one scene in the order that they are stacked. The scene's changes have been uploaded.
    /// `between_takes` is told how many have been recorded, and of how many.
    pub fn draw_views(
        &mut self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        views: &[ReadyView<'_>],
        target: &Image,
        mut between_takes: impl FnMut(&mut Recorder, u32, u32) -> Result<()>,
    ) -> Result<()> {
        self.rasterize.build_for(recorder.device(), &self.layout, scene)?;
        let takes = views.iter().map(|view| view.stack.takes.count()).max().unwrap_or(0);
        for take in 0..takes {
            between_takes(recorder, take, takes)?;
            self.exposure.adapt(recorder, views, take);
            for bands in batch::split(views, take, scene, self.limits) {
                self.draw_batch(recorder, scene, &bands)?;
            }
        }
        pictures::apart(views).try_for_each(|views| self.develop(recorder, views, target))
    }

    /// From the scene to radiance.
    fn draw_batch(&mut self, recorder: &mut Recorder, scene: &GpuScene, bands: &[Band<'_>]) -> Result<()> {
        let mut batch = Batch::describe(bands, scene, &mut self.buffers.pages);
        let with_shadows = self.cull.plan(scene, batch.raster_views.len() as u32);
        let cameras_only = self.cull.plan(scene, bands.len() as u32);
        let outputs = self.outputs.plan_geometry(bands);
        let has_shadows = self.prepare_buffers(recorder, scene, &mut batch, &outputs, with_shadows.capacity)?;
        let buffers = &self.buffers;
        let constants = gpu::ViewConstants {
            cell_size: scene.grid().cell_size(),
            chunk_count: scene.chunk_count(),
            lamp_count: scene.lamp_count(),
            has_layers: scene.needs(Need::Translucent).into(),
            view_count: bands.len() as u32,
            tile_count: batch.tile_count,
            clamped_sampler: self.clamped_sampler,
            panorama_sampler: self.panorama_sampler,
            ..Zeroable::zeroed()
        };
        let rasterize =
            |recorder: &mut Recorder, rounds: &cull::Rounds, coverages: &[u32], sweep: gpu::RasterConstants| {
                for (&coverage, round) in
                    coverages.iter().flat_map(|coverage| rounds.rounds.iter().map(move |round| (coverage, round)))
                {
                    self.cull.run(recorder, buffers, round, gpu::RasterConstants { coverage, ..sweep });
                    self.rasterize.run(
                        recorder,
                        buffers,
                        &self.cull,
                        batch.extent,
                        gpu::RasterConstants { coverage, ..sweep },
                    );
                }
            };
        let sweep = |stage: u32, phase: u32, layer: u32| gpu::RasterConstants {
            stage,
            phase,
            layer,
            ..self.rasterize.constants(&constants)
        };

        // Cameras and shadow maps are culled and rasterised together.
        let opaque = &[gpu::COVERAGE_SOLID, gpu::COVERAGE_CUT_OUT][..if scene.needs(Need::CutOut) { 2 } else { 1 }];
        let early = if has_shadows { &cameras_only } else { &with_shadows };
        rasterize(recorder, early, opaque, sweep(gpu::STAGE_EARLY, gpu::PHASE_DEPTH, 0));
        if batch.cameras().iter().any(|camera| camera.pyramid != gpu::NONE) {
            self.depth_pyramid.run(recorder, bands, constants)?;
        }
        if batch.cameras().iter().any(|camera| camera.old_pyramid != gpu::NONE) {
            rasterize(recorder, &cameras_only, opaque, sweep(gpu::STAGE_LATE, gpu::PHASE_DEPTH, 0));
        }
        for &phase in &self.rasterize.phases()[1..] {
            rasterize(recorder, &cameras_only, opaque, sweep(gpu::STAGE_ALL, phase, 0));
        }
        self.drawn_shadows = Some((scene.state(), bytemuck::cast_slice(batch.shadow_maps()).to_vec()));
        self.cluster_lamps.run(recorder, bands, constants)?;
        self.ambient_occlusion.run(recorder, bands, constants);
        self.shade.run(recorder, scene, &batch, constants)?;
        self.trace.run(recorder, scene, bands, constants)?;
        self.air.run(recorder, &batch, constants)?;
        if scene.needs(Need::Translucent) && !bands[0].is_reference() {
            let find_layer = |recorder: &mut Recorder, layer| {
                for &phase in self.rasterize.phases() {
                    rasterize(
                        recorder,
                        &cameras_only,
                        &[gpu::COVERAGE_TRANSLUCENT],
                        sweep(gpu::STAGE_ALL, phase, layer),
                    );
                }
            };
            let haze = self.air.layer_pipeline(&batch)?;
            self.translucency.run(recorder, buffers, bands, (constants, self.is_complete), haze, find_layer)?;
        }
        self.resolve_depth.run(recorder, bands, constants);
        self.outputs.read_geometry(recorder, buffers, &outputs, constants);
        self.marks.find(recorder, &batch, constants)?;
        self.exposure.meter(recorder, &batch, constants);
        self.anti_aliasing.gather(recorder, &batch, constants);
        Ok(())
    }

    /// From radiance to the target, for views that do not overlap.
    fn develop(&mut self, recorder: &mut Recorder, views: &[ReadyView<'_>], target: &Image) -> Result<()> {
        let ((pictures, tile_count), overlays) = (pictures::describe(views), overlay::tessellate(views));
        recorder.pass("upload");
        self.buffers.pictures.upload(recorder, &pictures)?;
        self.buffers.overlay.upload(recorder, &overlays.vertices)?;
        let outputs = self.outputs.plan_pictures(views);
        self.buffers.fit_outputs(recorder, &outputs)?;
        self.buffers.bind_for_pictures(recorder)?;
        let constants = gpu::PictureConstants {
            picture_count: pictures.len() as u32,
            tile_count,
            clamped_sampler: self.clamped_sampler,
            target: target.storage_index(),
            ..Zeroable::zeroed()
        };

        self.anti_aliasing.resolve(recorder, &pictures, constants);
        self.bloom.run(recorder, views, self.clamped_sampler);
        self.tone_map.run(recorder, &pictures, constants);
        self.marks.show(recorder, views, target)?;
        self.overlay.run(recorder, target, &overlays);
        self.outputs.read_pictures(recorder, &self.buffers, &outputs, constants);
        Ok(())
    }

    /// After all of a target's views.
    pub fn draw_layer(
        &mut self,
        recorder: &mut Recorder,
        layer: (&Layer2d, &[(u32, bool)]),
        target: &Image,
    ) -> Result<()> {
        self.layer.run(recorder, &mut self.buffers, layer, (target, self.clamped_sampler))
    }

    /// Returns whether the batch's shadow maps are still there from the last one.
    fn prepare_buffers(
        &mut self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        batch: &mut Batch,
        outputs: &OutputPlan<'_>,
        group_capacity: u64,
    ) -> Result<bool> {
        recorder.pass("clear");
        let (buffers, device, drawn) = (&mut self.buffers, &recorder.device().clone(), self.drawn_shadows.take());
        let are_shadow_pages_kept = buffers.pages.shadows.are_made();
        buffers.pages.all().into_iter().try_for_each(|pages| pages.commit(device))?;
        batch.use_pages(&buffers.pages);
        let is_drawn = |(state, maps): (u64, Vec<u8>)| {
            state == scene.state() && maps == bytemuck::cast_slice::<_, u8>(batch.shadow_maps())
        };
        let has_shadows = are_shadow_pages_kept && drawn.is_some_and(is_drawn);
        if !has_shadows {
            buffers.pages.shadows.clear(recorder);
        }
        buffers.pages.visibility.clear(recorder);
        buffers.pages.peels.clear(recorder);

        buffers.raster_views.upload(recorder, &batch.raster_views)?;
        buffers.has_few_raster_views = batch.has_few_raster_views();
        buffers.views.upload(recorder, &batch.views)?;
        buffers.suns.upload(recorder, &batch.suns)?;
        buffers.lamp_shadows.upload(recorder, &batch.lamp_shadows)?;
        buffers.environments.upload(recorder, &batch.environments)?;
        buffers.groups.fit(device, group_capacity * size_of::<gpu::Group>() as u64)?;
        buffers.triangles.fit(device, self.rasterize.list_bytes())?;
        buffers.fit_outputs(recorder, outputs)?;
        let tile_bytes = u64::from(batch.tile_count) * 4;
        recorder.zero(buffers.tile_kinds.fit(device, tile_bytes)?, tile_bytes);
        let counters = buffers.counters.fit(device, size_of::<gpu::Counters>() as u64)?;
        let keeps_feedback = std::mem::replace(&mut self.has_feedback, true);
        let stale = if keeps_feedback { offset_of!(gpu::Counters, feedback) } else { size_of::<gpu::Counters>() };
        recorder.zero(counters, stale as u64);
        buffers.bind_for_batch(recorder, scene)?;
        Ok(has_shadows)
    }

    pub fn begin_target(&mut self, is_complete: bool) {
        (self.has_feedback, self.is_complete) = (false, is_complete);
    }

    pub fn end_target(&mut self, recorder: &mut Recorder) {
        if self.has_feedback {
            let start = offset_of!(gpu::Counters, feedback) as u64;
            recorder.pass("read back");
            recorder.send_feedback(self.buffers.counters.buffer(), start..start + size_of::<gpu::Feedback>() as u64);
        }
    }

    /// Grows the lists that a completed submission filled, and returns how often one overflowed.
    pub fn take_feedback(&mut self, words: &[u32]) -> u64 {
        let feedback = bytemuck::pod_read_unaligned(&bytemuck::cast_slice(words)[..size_of::<gpu::Feedback>()]);
        self.rasterize.grow_lists(feedback);
        self.translucency.grow(feedback);
        feedback.overflows.into()
    }

    /// With no picture, the window is cleared.
    pub fn composite(
        &mut self,
        recorder: &mut Recorder,
        picture: Option<&Image>,
        swapchain: &Swapchain,
        index: u32,
    ) -> Result<()> {
        self.composite.run(recorder, &self.layout, picture, swapchain, index)
    }

    pub fn layout(&self) -> &Arc<PipelineLayout> {
        &self.layout
    }

    pub fn prefilter(&self) -> Prefilter {
        Prefilter::new(&self.layout, self.panorama_sampler)
    }

    pub fn max_view_size(&self) -> u32 {
        self.rasterize.max_view_size()
    }

    /// Lets go of scratch memory beyond what the last frame needed.
    pub fn trim(&mut self) {
        self.buffers.for_each(Scratch::trim);
        [&mut self.trace.paths, &mut self.trace.queues].into_iter().for_each(Scratch::trim);
        self.air.trim();
    }

    pub fn forget_peaks(&mut self) {
        self.buffers.for_each(Scratch::forget_peak);
        [&mut self.trace.paths, &mut self.trace.queues].into_iter().for_each(Scratch::forget_peak);
    }
}

fn binds_uniforms(device: &Device) -> bool {
    device.info().capabilities.is_software && device.max_uniform_bytes() >= gpu::UNIFORM_BYTES
}

/// A dispatch of at least `count` workgroups, as the shaders' `FOLDED_WORKGROUP` numbers them.
fn folded(count: u32) -> UVec3 {
    UVec3::new(count.min(gpu::DISPATCH_ROW), count.div_ceil(gpu::DISPATCH_ROW), 1)
}

/// A dispatch with a thread for each pixel.
fn tiles_of(size: UVec2) -> UVec3 {
    size.map(|pixels| pixels.div_ceil(gpu::TILE)).extend(1)
}

/// The first view and the tiles of each dispatch, given where each view's tiles start. A software device takes one
/// view at a time.
fn dispatches(recorder: &Recorder, starts: impl Iterator<Item = u32> + Clone, end: u32) -> Vec<(u32, Range<u32>)> {
    if !recorder.device().info().capabilities.is_software {
        return vec![(0, 0..end)];
    }
    (0..).zip(starts.clone().zip(starts.skip(1).chain([end])).map(|(start, end)| start..end)).collect()
}

/// Runs a pipeline over every pixel of these pictures.
fn dispatch_pictures(
    recorder: &mut Recorder,
    pipeline: &Pipeline,
    pictures: &[gpu::Picture],
    constants: gpu::PictureConstants,
) {
    for (picture, tiles) in
        dispatches(recorder, pictures.iter().map(|picture| picture.first_tile), constants.tile_count)
    {
        recorder.dispatch(pipeline, &gpu::PictureConstants { picture, ..constants }, folded(tiles.len() as u32));
    }
}
