//! The shadow maps of a batch: their memory, their places among the raster views, and which of them have to be drawn.
//!
//! A shadow map is a range of a buffer with one `f32` depth for each texel, since compute shaders rasterise it. In a scene with
//! translucent casters it has three more such *planes*; see shaders/include/absorption.glsl.

use super::{
    budget::{TEXEL_BYTES, map_bytes, planes_per_map},
    lamp_cache::{LampKey, LampMaps, MapSource, SHADOW_MAPS},
};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, PageRange, Pages, Pass, Resource},
        passes::{raster_view::RasterView, split::Split},
        scene::GpuScene,
    },
    vulkan::{Access, Buffer, Recorder},
};
use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

/// A shadow's bias covers casters whose level of detail is off by this share of a texel.
const MAX_DETAIL_ERROR: f32 = 0.5;

pub(in crate::render::passes) struct ShadowMaps {
    /// They follow the batch's cameras in the table of raster views.
    pub views: Vec<gpu::RasterView>,
    /// How many from the first have to be drawn. The others still hold what an earlier batch drew.
    pub stale_count: u32,
    /// In the order of `views`.
    pub slots: Vec<ShadowSlot>,
    planes: usize,
    stale_faces: Vec<LampFace>,
    cascades: Pages,
    cascade_sources: Vec<MapSource>,
    are_cascades_stale: bool,
}

/// The room that the hardware rasteriser reserves for one map.
pub(in crate::render::passes) struct ShadowSlot {
    /// The greatest width and height that the map can have.
    pub size: u32,
    /// Its index among the raster views, or `None` while it is not drawn.
    pub view: Option<u32>,
}

struct LampFace {
    maps: Arc<LampMaps>,
    face: usize,
    source: MapSource,
}

/// What the last batch drew into the pool's pages. Only that batch's cascades are cached, so this costs no memory. It serves
/// the subframes of one frame, and frames in which neither the scene nor the camera moves.
struct CachedCascades {
    sources: Vec<MapSource>,
    pages: Vec<Weak<Buffer>>,
}

impl ShadowMaps {
    /// In a pass that has declared that it writes them.
    pub fn clear_stale(&self, recorder: &mut Recorder) {
        for LampFace { maps, face, .. } in &self.stale_faces {
            (0..self.planes).for_each(|plane| maps.pages.clear_range(recorder, face * self.planes + plane));
        }
        if self.are_cascades_stale {
            self.cascades.clear(recorder);
        }
    }

    /// Lets later batches reuse them.
    pub fn mark_drawn(&self, graph: &mut Graph) {
        for LampFace { maps, face, source } in &self.stale_faces {
            maps.sources.lock()[*face] = Some(*source);
        }
        let pages = self.cascades.buffers.iter().map(Arc::downgrade).collect();
        *graph.pass_state() = Some(CachedCascades { sources: self.cascade_sources.clone(), pages });
    }
}

impl Resource for ShadowMaps {
    /// Shaders find them through their raster views.
    type Binding = ();

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) {
        pass.access(SHADOW_MAPS, access);
    }
}

/// A map, by its place in one of the three runs that the batch's maps are ordered in.
#[derive(Clone, Copy)]
pub(super) enum MapId {
    StaleFace(u32),
    Cascade(u32),
    CachedFace(u32),
}

/// Collects the shadow maps of a batch.
pub(super) struct ShadowLayout<'a> {
    scene: &'a GpuScene,
    split: Split,
    planes: usize,
    camera_count: u32,
    /// The size that is reserved for each, and its view unless it would hold nothing.
    cascades: Vec<(u32, Option<gpu::RasterView>)>,
    cascade_count: u32,
    stale_faces: Vec<LampFace>,
    cached_faces: Vec<gpu::RasterView>,
    face_ids: HashMap<(LampKey, usize), MapId>,
}

impl<'a> ShadowLayout<'a> {
    pub fn new(graph: &Graph, scene: &'a GpuScene, camera_count: u32) -> Self {
        Self {
            scene,
            split: Split::choose(graph.config(), graph.frame.complete),
            planes: planes_per_map(scene),
            camera_count,
            cascades: Vec::new(),
            cascade_count: 0,
            stale_faces: Vec::new(),
            cached_faces: Vec::new(),
            face_ids: HashMap::new(),
        }
    }

    /// The id that the next cascade will have, if it holds anything.
    pub fn next_cascade(&self) -> MapId {
        MapId::Cascade(self.cascade_count)
    }

    /// Room for `size` by `size` texels is reserved even without a map, so that memory does not change as the camera turns.
    pub fn add_cascade(&mut self, map: Option<&RasterView>, size: u32, detail_error: f32) {
        self.cascade_count += u32::from(map.is_some());
        self.cascades.push((size, map.map(|map| self.encode(map, detail_error))));
    }

    pub fn add_face(&mut self, key: LampKey, maps: &Arc<LampMaps>, face: usize, map: &RasterView) -> MapId {
        if let Some(&id) = self.face_ids.get(&(key, face)) {
            return id;
        }
        let mut view = self.encode(map, f32::from_bits(key.detail_error_bits));
        view.skipped_slot = key.skipped_slot.unwrap_or(gpu::NONE);
        let source = self.source_of(view, &maps.pages, face);
        let held = &mut maps.sources.lock()[face];
        let id = if *held == Some(source) {
            self.cached_faces.push(source.view);
            MapId::CachedFace(self.cached_faces.len() as u32 - 1)
        } else {
            *held = None;
            self.stale_faces.push(LampFace { maps: maps.clone(), face, source });
            MapId::StaleFace(self.stale_faces.len() as u32 - 1)
        };
        self.face_ids.insert((key, face), id);
        id
    }

    /// A map's index among the raster views, once all have been added.
    pub fn index_of(&self, id: MapId) -> u32 {
        let stale_faces = self.stale_faces.len() as u32;
        self.camera_count
            + match id {
                MapId::StaleFace(index) => index,
                MapId::Cascade(index) => stale_faces + index,
                MapId::CachedFace(index) => stale_faces + self.cascade_count + index,
            }
    }

    pub fn allocate(self, graph: &mut Graph) -> Result<ShadowMaps> {
        let ranges = self.cascades.iter().flat_map(|(size, view)| {
            let texels = view.map_or(0, |view| view.size.as_u64vec2().element_product());
            std::iter::repeat_n(
                PageRange { bytes: texels * TEXEL_BYTES, reserved_bytes: map_bytes(*size) },
                self.planes,
            )
        });
        let cascades = graph.transient_pages(SHADOW_MAPS, ranges)?;
        let views = self.cascades.iter().enumerate().filter_map(|(index, (_, view))| Some((index, (*view)?)));
        let cascade_sources = Vec::from_iter(views.map(|(index, view)| self.source_of(view, &cascades, index)));
        let are_cascades_stale = graph.pass_state::<Option<CachedCascades>>().take().is_none_or(|cached| {
            cached.sources != cascade_sources
                || cached.pages.iter().map(Weak::as_ptr).ne(cascades.buffers.iter().map(Arc::as_ptr))
        });

        let mut next_view = self.camera_count..;
        let face_sizes = self.stale_faces.iter().map(|face| (face.source.view.size.x as u32, true));
        let cascade_sizes = self.cascades.iter().map(|(size, view)| (*size, view.is_some() && are_cascades_stale));
        let slot =
            |(size, is_drawn): (u32, bool)| ShadowSlot { size, view: is_drawn.then(|| next_view.next()).flatten() };
        let slots = face_sizes.chain(cascade_sizes).map(slot).collect();
        let sources = self.stale_faces.iter().map(|face| &face.source).chain(&cascade_sources);
        Ok(ShadowMaps {
            views: sources.map(|source| source.view).chain(self.cached_faces).collect(),
            stale_count: next_view.start - self.camera_count,
            slots,
            planes: self.planes,
            stale_faces: self.stale_faces,
            cascades,
            cascade_sources,
            are_cascades_stale,
        })
    }

    fn encode(&self, map: &RasterView, detail_error: f32) -> gpu::RasterView {
        map.encode(self.scene.grid(), detail_error.min(1.0) * MAX_DETAIL_ERROR)
    }

    /// Gives a view the memory of the map with this index in `pages`.
    fn source_of(&self, mut view: gpu::RasterView, pages: &Pages, index: usize) -> MapSource {
        let plane = |plane: usize| pages.locate(index * self.planes + plane, TEXEL_BYTES);
        view.storage = plane(0).storage;
        view.first_texel = plane(0).first;
        if self.planes > 1 {
            view.absorption = plane(1);
            view.nearest_absorber = plane(2);
            view.farthest_absorber = plane(3);
        }
        MapSource { scene_version: self.scene.version(), split: self.split, view }
    }
}
