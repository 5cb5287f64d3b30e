//! The handle to the shadow maps of a batch.
//!
//! A shadow map is a range of a buffer with one `f32` depth for each texel, since compute shaders rasterise it. In a scene with
//! translucent casters it has three more such *planes*; see shaders/include/absorption.glsl.

use super::{
    cascade_cache::CachedCascade,
    lamp_cache::{LampMaps, MapSource, SHADOW_MAPS},
};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, Pages, Pass, Resource, Table, folded},
        shaders,
    },
    vulkan::{Access, Buffer},
};
use std::sync::{Arc, Weak, atomic::Ordering::Relaxed};

pub(in crate::render::passes) struct ShadowMaps {
    /// They follow the batch's cameras in the table of raster views.
    pub views: Vec<gpu::RasterView>,
    /// How many from the first have to be drawn. The others still hold what an earlier batch drew.
    pub stale_count: u32,
    /// In the order of `views`.
    pub slots: Vec<ShadowSlot>,
    pub(super) planes: usize,
    pub(super) stale_faces: Vec<LampFace>,
    pub(super) transient: TransientCascades,
    /// The cached cascades that are drawn whole, and the parts of the others that are drawn.
    pub(super) stale_cascades: Vec<CachedCascade>,
    pub(super) stale_runs: Vec<gpu::TileRun>,
    /// What the raster views' `stale_tiles` refer to.
    pub(super) stale_tiles: Table,
}

/// The room that the hardware rasteriser reserves for one map.
pub(in crate::render::passes) struct ShadowSlot {
    /// The greatest width and height that the map can have.
    pub size: u32,
    /// Its index among the raster views, or `None` while it is not drawn.
    pub view: Option<u32>,
}

pub(super) struct LampFace {
    pub maps: Arc<LampMaps>,
    pub face: usize,
    pub source: MapSource,
}

/// The cascades that no view caches, which lie in the pool's pages.
pub(super) struct TransientCascades {
    pub pages: Pages,
    pub sources: Vec<MapSource>,
    pub are_stale: bool,
}

/// What the last batch drew into those pages. It serves the subframes of a complete frame, and costs no memory.
struct LastDrawn {
    sources: Vec<MapSource>,
    pages: Vec<Weak<Buffer>>,
}

impl TransientCascades {
    pub fn new(graph: &mut Graph, pages: Pages, sources: Vec<MapSource>) -> Self {
        let are_stale = graph.pass_state::<Option<LastDrawn>>().take().is_none_or(|last| {
            last.sources != sources || last.pages.iter().map(Weak::as_ptr).ne(pages.buffers.iter().map(Arc::as_ptr))
        });
        Self { pages, sources, are_stale }
    }
}

impl ShadowMaps {
    pub fn clear_stale(&self, graph: &mut Graph) -> Result<()> {
        graph.config().device.counters.shadow_texels.fetch_add(self.stale_texels(), Relaxed);
        let mut pass = graph.pass("clear");
        pass.write(self);
        let runs = pass.table(&self.stale_runs);
        let recorder = pass.transfer()?;
        for run in self.stale_faces.chunk_by(|a, b| Arc::ptr_eq(&a.maps, &b.maps) && a.face + 1 == b.face) {
            let LampFace { maps, face, .. } = &run[0];
            maps.pages.clear_ranges(recorder, face * self.planes..(face + run.len()) * self.planes);
        }
        if self.transient.are_stale {
            self.transient.pages.clear(recorder);
        }
        for cascade in &self.stale_cascades {
            cascade.memory.pages.clear_in_each(recorder, cascade.bytes());
        }
        let constants = gpu::ClearTilesConstants { runs, run_count: self.stale_runs.len() as u32 };
        pass.dispatch(shaders::CLEAR_TILES_COMP, &constants, folded(constants.run_count).with_z(gpu::CLEAR_STRIPS))
    }

    fn stale_texels(&self) -> u64 {
        let whole = self.views[..self.stale_count as usize].iter().filter(|view| view.stale_tiles.first == gpu::NONE);
        let in_whole: u64 = whole.map(|view| view.size.as_u64vec2().element_product()).sum();
        let in_runs: u64 = self.stale_runs.iter().map(|run| run.size.as_u64vec2().element_product()).sum();
        in_whole + in_runs / self.planes as u64
    }

    /// Lets later batches reuse them.
    pub fn mark_drawn(&self, graph: &mut Graph) {
        for LampFace { maps, face, source } in &self.stale_faces {
            maps.sources.lock()[*face] = Some(*source);
        }
        let pages = self.transient.pages.buffers.iter().map(Arc::downgrade).collect();
        *graph.pass_state() = Some(LastDrawn { sources: self.transient.sources.clone(), pages });
    }
}

impl Resource for ShadowMaps {
    /// Shaders find them through their raster views.
    type Binding = ();

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) {
        pass.read(&self.stale_tiles);
        pass.access(SHADOW_MAPS, access);
    }
}
