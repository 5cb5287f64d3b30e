//! The passes, one a file, and the order in which a batch of views goes through them.

mod composite;
mod cull;
mod deform;
mod outputs;
mod overlay;
mod rasterize;
mod resolve_depth;
mod shade;
mod tone_map;
mod translucency;

mod spirv {
    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}

pub(super) use deform::Deform;

use super::{
    RendererOptions,
    batch::{Band, Batch, BatchLimits, PEEL_BYTES},
    gpu,
    scene::{GpuScene, Need},
    scratch::{Pages, Scratch},
};
use crate::{
    Result,
    vulkan::{Device, Image, Memory, PipelineLayout, Recorder, Swapchain},
};
use bytemuck::Zeroable;
use glam::UVec3;
use std::{mem::offset_of, sync::Arc};

/// More views than fit in this much scratch memory are drawn in several batches.
const BATCH_BYTES: u64 = 512 << 20;

/// The buffers that a batch's passes hand to each other.
struct Buffers {
    pages: Pages,
    peels: Pages,
    raster_views: Scratch,
    views: Scratch,
    suns: Scratch,
    counters: Scratch,
    groups: Scratch,
    triangles: Scratch,
    tile_kinds: Scratch,
    overlay: Scratch,
    output: Scratch,
}

impl Buffers {
    fn new(device: &Device) -> Self {
        let scratch = |name| Scratch::new(name, Memory::Device);
        Self {
            pages: Pages::new(device, "visibility buffers and shadow maps"),
            peels: Pages::new(device, "translucent layers"),
            raster_views: scratch("raster views"),
            views: scratch("views"),
            suns: scratch("suns"),
            counters: scratch("list counters"),
            groups: scratch("visible meshlet groups"),
            triangles: scratch("listed triangles"),
            tile_kinds: scratch("material kinds by tile"),
            overlay: scratch("overlay vertices"),
            output: scratch("a view's output"),
        }
    }

    fn bound(&mut self) -> [(u32, &mut Scratch); 9] {
        [
            (gpu::BIND_RASTER_VIEWS, &mut self.raster_views),
            (gpu::BIND_VIEWS, &mut self.views),
            (gpu::BIND_SUNS, &mut self.suns),
            (gpu::BIND_COUNTERS, &mut self.counters),
            (gpu::BIND_GROUPS, &mut self.groups),
            (gpu::BIND_TRIANGLES, &mut self.triangles),
            (gpu::BIND_TILE_KINDS, &mut self.tile_kinds),
            (gpu::BIND_OVERLAY, &mut self.overlay),
            (gpu::BIND_OUTPUT, &mut self.output),
        ]
    }

    fn for_each(&mut self, action: fn(&mut Scratch)) {
        self.bound().into_iter().for_each(|(_, scratch)| action(scratch));
        self.pages.buffers.iter_mut().chain(&mut self.peels.buffers).for_each(action);
    }
}

pub(super) struct Passes {
    cull: cull::Cull,
    rasterize: rasterize::Rasterize,
    resolve_depth: resolve_depth::ResolveDepth,
    shade: shade::Shade,
    translucency: translucency::Translucency,
    tone_map: tone_map::ToneMap,
    overlay: overlay::Overlays,
    outputs: outputs::Outputs,
    composite: composite::Composite,
    layout: Arc<PipelineLayout>,
    buffers: Buffers,
    limits: BatchLimits,
    /// Whether a batch of the target being drawn has started the feedback counters.
    has_feedback: bool,
    is_complete: bool,
}

impl Passes {
    pub fn new(device: &Arc<Device>, options: &RendererOptions) -> Result<Self> {
        let layout = PipelineLayout::new(device, gpu::BINDING_COUNT)?;
        // A band's widest output, 16 bytes a pixel, must fit one buffer, and so must its translucent layers.
        let (test, most_bytes) = (options.test_limits, device.info().capabilities.max_buffer_bytes);
        let band_pixels = |pixel_bytes: u64| ((most_bytes / pixel_bytes).min(1 << 24) as u32).min(test.band_pixels);
        Ok(Self {
            cull: cull::Cull::new(&layout, test.groups)?,
            rasterize: rasterize::Rasterize::new(device, &layout, options)?,
            resolve_depth: resolve_depth::ResolveDepth::new(&layout)?,
            shade: shade::Shade::new(&layout)?,
            translucency: translucency::Translucency::new(),
            tone_map: tone_map::ToneMap::new(&layout)?,
            overlay: overlay::Overlays::new(&layout)?,
            outputs: outputs::Outputs::new(&layout)?,
            composite: composite::Composite::default(),
            layout,
            buffers: Buffers::new(device),
            limits: BatchLimits {
                bytes: BATCH_BYTES.min(test.batch_bytes),
                band_pixels: band_pixels(16),
                peeled_band_pixels: band_pixels(PEEL_BYTES),
            },
            has_feedback: false,
            is_complete: false,
        })
    }

    /// The frame, for views of one scene that do not overlap. The scene's changes have been uploaded.
    pub fn draw_batch(
        &mut self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        bands: &[Band<'_>],
        target: &Image,
    ) -> Result<()> {
        self.build_pipelines_for(scene)?;
        let mut batch = Batch::describe(bands, scene, &mut self.buffers.pages, &mut self.buffers.peels);
        let rounds = self.cull.plan(scene, batch.raster_views.len() as u32);
        let overlays = overlay::tessellate(bands);
        self.prepare_buffers(recorder, scene, &mut batch, bands, rounds.capacity, &overlays.vertices)?;
        let buffers = &self.buffers;
        let constants = gpu::ViewConstants {
            cell_size: scene.grid().cell_size(),
            chunk_count: scene.chunk_count(),
            view_count: bands.len() as u32,
            tile_count: batch.tile_count,
            backdrop_sampler: scene.backdrop_sampler(),
            ..Zeroable::zeroed()
        };
        // Cameras and shadow cascades are culled and rasterised together.
        let rasterize = |recorder: &mut Recorder, coverages: &[u32], layer: u32| {
            for constants in self.rasterize.sweeps(&constants, coverages, layer) {
                for round in &rounds.rounds {
                    self.cull.run(recorder, buffers, round, constants);
                    self.rasterize.run(recorder, buffers, &self.cull, batch.extent, constants);
                }
            }
        };

        let opaque = [gpu::COVERAGE_SOLID, gpu::COVERAGE_CUT_OUT];
        rasterize(recorder, &opaque[..if scene.needs(Need::CutOut) { 2 } else { 1 }], 0);
        self.shade.run(recorder, scene, constants);
        if scene.needs(Need::Translucent) {
            let find_layer = |recorder: &mut Recorder, layer| rasterize(recorder, &[gpu::COVERAGE_TRANSLUCENT], layer);
            self.translucency.run(recorder, buffers, bands, (constants, self.is_complete), find_layer);
        }
        self.resolve_depth.run(recorder, bands, constants);
        self.tone_map.run(recorder, target, constants);
        self.overlay.run(recorder, target, &overlays);
        self.outputs.run(recorder, buffers, bands, target, constants);
        Ok(())
    }

    /// The pipelines that most scenes never use are built when one first does.
    fn build_pipelines_for(&mut self, scene: &GpuScene) -> Result<()> {
        self.rasterize.build_for(&self.layout, scene)?;
        self.shade.build_for(&self.layout, scene)?;
        self.translucency.build_for(&self.layout, scene)
    }

    fn prepare_buffers(
        &mut self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        batch: &mut Batch,
        bands: &[Band<'_>],
        group_capacity: u64,
        overlay: &[gpu::OverlayVertex],
    ) -> Result<()> {
        recorder.pass("clear");
        let (buffers, device) = (&mut self.buffers, &recorder.device().clone());
        buffers.pages.commit(recorder)?;
        buffers.peels.commit(recorder)?;
        for view in &mut batch.raster_views {
            (view.storage, view.peel_storage) =
                (buffers.pages.index(view.storage), buffers.peels.index(view.peel_storage));
        }
        buffers.raster_views.upload(recorder, &batch.raster_views)?;
        buffers.views.upload(recorder, &batch.views)?;
        buffers.suns.upload(recorder, &batch.suns)?;
        buffers.overlay.upload(recorder, overlay)?;
        buffers.groups.fit(device, group_capacity * size_of::<gpu::Group>() as u64)?;
        buffers.triangles.fit(device, self.rasterize.list_bytes())?;
        buffers.output.fit(device, outputs::scratch_bytes(bands))?;
        let tile_bytes = u64::from(batch.tile_count) * 4;
        recorder.zero(buffers.tile_kinds.fit(device, tile_bytes)?, tile_bytes);
        let counters = buffers.counters.fit(device, size_of::<gpu::Counters>() as u64)?;
        let keeps_feedback = std::mem::replace(&mut self.has_feedback, true);
        let stale = if keeps_feedback { offset_of!(gpu::Counters, feedback) } else { size_of::<gpu::Counters>() };
        recorder.zero(counters, stale as u64);
        let own = buffers.bound().map(|(binding, scratch)| (binding, Scratch::buffer(scratch)));
        recorder.use_buffers(&[&own[..], &scene.bindings()].concat())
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

    pub fn batch_limits(&self) -> BatchLimits {
        self.limits
    }

    pub fn max_view_size(&self) -> u32 {
        self.rasterize.max_view_size()
    }

    /// Lets go of scratch memory beyond what the last frame needed.
    pub fn trim(&mut self) {
        self.buffers.for_each(Scratch::trim);
    }

    pub fn forget_peaks(&mut self) {
        self.buffers.for_each(Scratch::forget_peak);
    }
}

/// A dispatch of at least `count` workgroups, as the shaders' `FOLDED_WORKGROUP` numbers them.
fn folded(count: u32) -> UVec3 {
    UVec3::new(count.min(gpu::DISPATCH_ROW), count.div_ceil(gpu::DISPATCH_ROW), 1)
}
