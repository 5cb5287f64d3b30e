//! The memory of a batch's shadow maps, and the cache that saves drawing them again.
//!
//! A shadow map is a range of a buffer with one `f32` depth for each texel, since compute shaders rasterise it.

use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, PageRange, Pages},
        passes::raster_view::RasterView,
        scene::{GpuScene, Grid},
    },
    vulkan::Buffer,
};
use bytemuck::cast_slice;
use std::sync::{Arc, Weak};

const TEXEL_BYTES: u64 = 4;
/// A shadow's bias covers casters whose level of detail is off by this share of a texel.
const MAX_DETAIL_ERROR: f32 = 0.5;

pub(super) fn map_bytes(size: u32) -> u64 {
    u64::from(size).pow(2) * TEXEL_BYTES
}

pub(in crate::render::passes) struct ShadowMaps {
    /// They follow the batch's cameras in the table of raster views.
    pub views: Vec<gpu::RasterView>,
    pub pages: Pages,
    pub slots: Vec<ShadowSlot>,
}

/// The room that is reserved for one map.
pub(in crate::render::passes) struct ShadowSlot {
    /// The greatest width and height that the map can have.
    pub size: u32,
    /// Its index among the raster views, or `None` while it would hold nothing.
    pub view: Option<u32>,
}

/// What the last batch drew into the pool's shadow pages. Only that batch's maps are cached, so the cache costs no memory.
/// It serves the subframes of one frame, and frames in which neither the scene nor the camera moves.
struct CachedMaps {
    scene_version: u64,
    /// How the rasterisers shared the work, since their depths differ a little.
    hardware_area: f32,
    views: Vec<gpu::RasterView>,
    pages: Vec<Weak<Buffer>>,
}

impl ShadowMaps {
    /// Empties the cache, and returns whether the pages still hold exactly these maps.
    pub fn take_from_cache(&self, graph: &mut Graph, scene: &GpuScene, hardware_area: f32) -> bool {
        graph.pass_state::<Option<CachedMaps>>().take().is_some_and(|cached| {
            cached.scene_version == scene.version()
                && cached.hardware_area == hardware_area
                && cast_slice::<_, u8>(&cached.views) == cast_slice::<_, u8>(&self.views)
                && cached.pages.iter().map(Weak::as_ptr).eq(self.pages.buffers.iter().map(Arc::as_ptr))
        })
    }

    pub fn mark_cached(&self, graph: &mut Graph, scene: &GpuScene, hardware_area: f32) {
        let pages = self.pages.buffers.iter().map(Arc::downgrade).collect();
        *graph.pass_state() =
            Some(CachedMaps { scene_version: scene.version(), hardware_area, views: self.views.clone(), pages });
    }
}

/// Collects the shadow maps of a batch, before they have memory.
pub(super) struct ShadowLayout<'a> {
    grid: &'a Grid,
    camera_count: u32,
    /// Each with the index of its range.
    views: Vec<(gpu::RasterView, usize)>,
    ranges: Vec<PageRange>,
    slots: Vec<ShadowSlot>,
}

impl<'a> ShadowLayout<'a> {
    pub fn new(grid: &'a Grid, camera_count: u32) -> Self {
        Self { grid, camera_count, views: Vec::new(), ranges: Vec::new(), slots: Vec::new() }
    }

    /// The index that the next map will have among the raster views.
    pub fn next_index(&self) -> u32 {
        self.camera_count + self.views.len() as u32
    }

    /// Returns the map's index among the raster views, or `NONE` for a map that would hold nothing. Room for `size` by
    /// `size` texels is reserved either way, so that memory does not change as the camera turns.
    pub fn add(&mut self, map: Option<RasterView>, size: u32, detail_error: f32) -> u32 {
        let texels = map.as_ref().map_or(0, |map| map.size.as_u64vec2().element_product());
        self.ranges.push(PageRange { bytes: texels * TEXEL_BYTES, reserved_bytes: map_bytes(size) });
        let index = self.next_index();
        self.slots.push(ShadowSlot { size, view: map.is_some().then_some(index) });
        let Some(map) = map else { return gpu::NONE };
        self.views.push((map.encode(self.grid, detail_error.min(1.0) * MAX_DETAIL_ERROR), self.ranges.len() - 1));
        index
    }

    pub fn allocate(self, graph: &mut Graph) -> Result<ShadowMaps> {
        let pages = graph.transient_pages("shadow maps", self.ranges)?;
        let place = |(view, range)| {
            let texels = pages.locate(range, TEXEL_BYTES);
            gpu::RasterView { storage: texels.storage, first_texel: texels.first, ..view }
        };
        Ok(ShadowMaps { views: self.views.into_iter().map(place).collect(), pages, slots: self.slots })
    }
}
