//! Fills visibility buffers and shadow maps from the groups that culling listed.
//!
//! One compute pass sets every triangle up and fills the small ones. It lists the others for the graphics
//! pipeline or for the compute filler, and what a full list cannot hold is drawn straight from its mesh.

use super::{Buffers, Twins, cull::Cull, spirv};
use crate::{
    Result,
    render::{
        Rasterizer, RendererOptions, gpu,
        scene::{GpuScene, Need},
    },
    vulkan::{Attachment, Canvas, Device, DeviceInfo, DeviceKind, Pipeline, PipelineLayout, Recorder},
};
use bytemuck::Zeroable;
use glam::{UVec2, Vec2};
use std::mem::offset_of;

const FIRST_LISTED: u32 = 1 << 17;
const FIRST_HUGE: u32 = 1 << 14;
const MOST_LIST_BYTES: u64 = 512 << 20;
/// Fixed-point positions in a viewport of this size are still exact in f32.
const LARGEST_VIEWPORT: u32 = 1 << 14;

/// Which rasteriser takes which triangles, by the pixels in their boxes.
#[derive(Clone, Copy)]
struct Split {
    inline_area: i32,
    /// `None` gives all larger triangles to the graphics pipeline.
    huge_area: Option<i32>,
}

impl Split {
    fn choose(rasterizer: Rasterizer, device: &DeviceInfo) -> Self {
        let inline_area = if device.kind == DeviceKind::Software { 1024 } else { 128 };
        let all_compute = Self { inline_area, huge_area: Some(128 * 128) };
        match rasterizer {
            Rasterizer::Hardware => Self { inline_area: 0, huge_area: None },
            Rasterizer::Compute => all_compute,
            Rasterizer::Auto if device.is_accelerator() || device.kind == DeviceKind::Software => all_compute,
            Rasterizer::Auto => Self { inline_area, huge_area: None },
        }
    }
}

struct Pipelines {
    setup: Twins,
    /// In compute or in hardware, as the split has it.
    fill: Pipeline,
    spilled: Pipeline,
}

impl Pipelines {
    fn new(device: &Device, layout: &PipelineLayout, split: Split, is_tested: bool) -> Result<Self> {
        use spirv::*;
        let has_atomics_64 = device.info().capabilities.atomics_64;
        let uniform_setup = (has_atomics_64 && !is_tested).then_some(RASTER_SETUP_COMP_UNIFORM);
        let [setup, fill, fragment] = match (is_tested, has_atomics_64) {
            (false, true) => [RASTER_SETUP_COMP, RASTER_FILL_COMP, RASTER_HARDWARE_FRAG],
            (true, true) => [RASTER_SETUP_COMP_TESTED, RASTER_FILL_COMP_TESTED, RASTER_HARDWARE_FRAG_TESTED],
            (false, false) => {
                [RASTER_SETUP_COMP_NARROW_ATOMICS, RASTER_FILL_COMP_NARROW_ATOMICS, RASTER_HARDWARE_FRAG_NARROW_ATOMICS]
            }
            (true, false) => [
                RASTER_SETUP_COMP_TESTED_NARROW_ATOMICS,
                RASTER_FILL_COMP_TESTED_NARROW_ATOMICS,
                RASTER_HARDWARE_FRAG_TESTED_NARROW_ATOMICS,
            ],
        };
        Ok(Self {
            setup: Twins::new(device, layout, "set up triangles", setup, uniform_setup)?,
            fill: match split.huge_area {
                Some(_) => layout.compute("fill in compute", fill)?,
                None => layout.graphics("fill in hardware", RASTER_HARDWARE_VERT, fragment, Attachment::None)?,
            },
            spilled: layout.graphics(
                "fill spilled groups",
                RASTER_HARDWARE_VERT_SPILLED,
                fragment,
                Attachment::None,
            )?,
        })
    }
}

pub(super) struct Rasterize {
    solid: Pipelines,
    /// For cut-outs, lines, points and translucent layers.
    tested: Option<Pipelines>,
    split: Split,
    has_atomics_64: bool,
    snap_steps: u32,
    viewport_size: u32,
    listed_capacity: u32,
    huge_capacity: u32,
    most_triangles: u32,
}

impl Rasterize {
    pub fn new(device: &Device, layout: &PipelineLayout, options: &RendererOptions) -> Result<Self> {
        let capabilities = device.info().capabilities;
        let split = Split::choose(options.rasterizer, device.info());
        // The list of huge triangles may take an eighth as much again.
        let fitting =
            capabilities.max_buffer_bytes.min(MOST_LIST_BYTES) / size_of::<gpu::ScreenTriangle>() as u64 / 9 * 8;
        let most_triangles = options.test_limits.triangles.min(fitting as u32);
        Ok(Self {
            solid: Pipelines::new(device, layout, split, false)?,
            tested: None,
            split,
            has_atomics_64: capabilities.atomics_64,
            snap_steps: device.subpixel_steps(),
            viewport_size: 1
                << device.max_viewport_size().min(capabilities.max_image_size).min(LARGEST_VIEWPORT).ilog2(),
            listed_capacity: FIRST_LISTED.min(most_triangles),
            huge_capacity: FIRST_HUGE.min(most_triangles / 8),
            most_triangles,
        })
    }

    pub fn build_for(&mut self, device: &Device, layout: &PipelineLayout, scene: &GpuScene) -> Result<()> {
        if self.tested.is_none() && (scene.needs(Need::CutOut) || scene.needs(Need::Translucent)) {
            self.tested = Some(Pipelines::new(device, layout, self.split, true)?);
        }
        Ok(())
    }

    /// A view and its guard band must fit the hardware's viewport.
    pub fn max_view_size(&self) -> u32 {
        self.viewport_size - 2 * gpu::GUARD_PIXELS as u32
    }

    pub fn list_bytes(&self) -> u64 {
        u64::from(self.listed_capacity + self.huge_capacity) * size_of::<gpu::ScreenTriangle>() as u64
    }

    /// Grows a list that is nearly full, so that a steady scene overflows it only once.
    pub fn grow_lists(&mut self, feedback: gpu::Feedback) {
        let grown = |capacity: u32, used: u32, most: u32| {
            if used > capacity - capacity / 8 { used.saturating_add(used / 2).min(most) } else { capacity }
        };
        self.listed_capacity = grown(self.listed_capacity, feedback.most_listed, self.most_triangles);
        self.huge_capacity = grown(self.huge_capacity, feedback.most_huge, self.most_triangles / 8);
    }

    /// Without 64-bit atomics, cameras are gone through again for their ids.
    pub fn phases(&self) -> &'static [u32] {
        if self.has_atomics_64 { &[gpu::PHASE_DEPTH] } else { &[gpu::PHASE_DEPTH, gpu::PHASE_IDS] }
    }

    /// Those that are the same each time that a batch's scene is gone through.
    pub fn constants(&self, batch: &gpu::ViewConstants) -> gpu::RasterConstants {
        gpu::RasterConstants {
            cell_size: batch.cell_size,
            chunk_count: batch.chunk_count,
            tile_count: batch.tile_count,
            snap_steps: self.snap_steps as f32,
            inline_area: self.split.inline_area,
            huge_area: self.split.huge_area.unwrap_or(i32::MAX),
            listed_capacity: self.listed_capacity,
            huge_capacity: self.huge_capacity,
            viewport_size: self.viewport_size as f32,
            ..Zeroable::zeroed()
        }
    }

    /// `extent` is the greatest width and height among the views.
    pub fn run(
        &self,
        recorder: &mut Recorder,
        buffers: &Buffers,
        cull: &Cull,
        extent: UVec2,
        constants: gpu::RasterConstants,
    ) {
        let counters = buffers.counters.buffer();
        let pipelines =
            self.tested.as_ref().filter(|_| constants.coverage != gpu::COVERAGE_SOLID).unwrap_or(&self.solid);
        recorder.pass("set up triangles");
        recorder.dispatch_indirect(
            pipelines.setup.fitting(buffers),
            &constants,
            counters,
            offset_of!(gpu::Counters, setup_dispatch),
        );
        cull.plan_dispatches(recorder, constants);

        let guard = Vec2::splat(-gpu::GUARD_PIXELS as f32);
        let canvas = Canvas::bare(extent).with_viewport(guard, Vec2::splat(constants.viewport_size));
        if self.split.huge_area.is_some() {
            recorder.pass("fill in compute");
            recorder.dispatch_indirect(
                &pipelines.fill,
                &constants,
                counters,
                offset_of!(gpu::Counters, listed_dispatch),
            );
            recorder.barrier();
            let constants = gpu::RasterConstants { fills_huge: 1, ..constants };
            recorder.dispatch_indirect(&pipelines.fill, &constants, counters, offset_of!(gpu::Counters, huge_dispatch));
        } else {
            recorder.pass("fill in hardware");
            recorder.draw_indirect(
                &canvas,
                &pipelines.fill,
                &constants,
                (counters, offset_of!(gpu::Counters, listed_draw)),
            );
        }

        recorder.pass("fill spilled groups");
        let (draws, count) =
            ((buffers.groups.buffer(), size_of::<gpu::Group>()), offset_of!(gpu::Counters, spill_draws));
        recorder.draw_indirect_count(&canvas, &pipelines.spilled, &constants, draws, (counters, count));
    }
}
