//! Collects the shadow maps of a batch, and gives each its memory and its place among the raster views.
//!
//! The maps that have to be drawn come first, so that they are one range. A sun's cascades have to follow each other too, so
//! if only some cascades are drawn, those have two raster views.

use super::{
    budget::{TEXEL_BYTES, map_bytes, planes_per_map},
    cascade_cache::{CachedCascade, CascadeKey, Stale, Tiling},
    cascades::Cascade,
    lamp_cache::{LampKey, LampMaps, MapSource, SHADOW_MAPS},
    shadow_maps::{LampFace, ShadowMaps, ShadowSlot, TransientCascades},
};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{Graph, PageRange, Pages},
        passes::{raster_view::RasterView, split::Split},
        scene::{SceneCopy, SceneSet},
    },
};
use glam::{IVec2, UVec2};
use std::{collections::HashMap, sync::Arc};

/// A shadow's bias covers casters whose level of detail is off by this share of a texel.
const MAX_DETAIL_ERROR: f32 = 0.5;

/// The error in texels that a view's shadow maps allow levels of detail.
pub(in crate::render) fn shadow_detail_error(of_camera: f32) -> f32 {
    of_camera.min(1.0) * MAX_DETAIL_ERROR
}

/// A map, by its place in one of the three runs that shading finds the batch's maps in.
#[derive(Clone, Copy)]
pub(super) enum MapId {
    StaleFace(u32),
    Cascade(u32),
    CachedFace(u32),
}

/// Where each of those runs starts among the raster views.
pub(super) struct MapIndices {
    stale_faces: u32,
    cascades: u32,
    cached_faces: u32,
}

impl MapIndices {
    pub fn index_of(&self, id: MapId) -> u32 {
        match id {
            MapId::StaleFace(index) => self.stale_faces + index,
            MapId::Cascade(index) => self.cascades + index,
            MapId::CachedFace(index) => self.cached_faces + index,
        }
    }
}

struct CascadeEntry {
    view: gpu::RasterView,
    scene_version: u64,
    /// The greatest width and height that it can have.
    max_size: u32,
    is_transient: bool,
    is_stale: bool,
}

pub(super) struct ShadowLayout {
    split: Split,
    planes: usize,
    camera_count: u32,
    cascades: Vec<CascadeEntry>,
    stale_cascades: Vec<CachedCascade>,
    stale_runs: Vec<gpu::TileRun>,
    stale_tiles: Vec<u32>,
    stale_faces: Vec<LampFace>,
    cached_faces: Vec<gpu::RasterView>,
    face_ids: HashMap<(LampKey, usize), MapId>,
}

impl ShadowLayout {
    pub fn new(graph: &Graph, scenes: &SceneSet, camera_count: u32) -> Self {
        Self {
            split: Split::choose(graph.config(), graph.frame.complete),
            planes: planes_per_map(scenes),
            camera_count,
            cascades: Vec::new(),
            stale_cascades: Vec::new(),
            stale_runs: Vec::new(),
            stale_tiles: Vec::new(),
            stale_faces: Vec::new(),
            cached_faces: Vec::new(),
            face_ids: HashMap::new(),
        }
    }

    pub fn next_cascade(&self) -> MapId {
        MapId::Cascade(self.cascades.len() as u32)
    }

    /// `cache` is the place in its view's history where it may be kept.
    pub fn add_cascade(
        &mut self,
        graph: &mut Graph,
        scene: SceneCopy,
        cascade: &Cascade,
        max_size: u32,
        detail_error: f32,
        cache: Option<(&mut Option<CachedCascade>, Tiling)>,
    ) -> Result<()> {
        let view = cascade.view.encode(scene, shadow_detail_error(detail_error));
        let mut entry =
            CascadeEntry { view, scene_version: scene.version(), max_size, is_transient: true, is_stale: true };
        if let Some((cached, tiling)) = cache {
            let RasterView { layers, skipped_slot, .. } = cascade.view;
            let key = CascadeKey { grid: cascade.grid, split: self.split, layers, detail_error, skipped_slot };
            let stale = CachedCascade::update(cached, graph, &scene, cascade, key, tiling, self.planes)?;
            entry.max_size = tiling.max_size;
            cached.iter().for_each(|cached| self.use_cache(&mut entry, cached, &stale));
        }
        self.cascades.push(entry);
        Ok(())
    }

    /// Adds a square map for a view in a batch of worlds. It has its memory, and shaders/worlds/place_views.comp aims it.
    pub fn add_unaimed(&mut self, scene: SceneCopy, owner: &FrameView, size: u32, flags: u32) -> MapId {
        let map = RasterView {
            size: UVec2::splat(size),
            rows: 0..size,
            flags,
            // This tells the maps of one world's views apart, so that none is taken to hold another's texels.
            noise_origin: IVec2::splat(owner.index as i32),
            ..RasterView::of_camera(&owner.projection, 0..0, owner.stack.effective.layers)
        };
        let id = self.next_cascade();
        self.cascades.push(CascadeEntry {
            view: map.encode(scene, 0.0),
            scene_version: scene.version(),
            max_size: size,
            is_transient: true,
            is_stale: true,
        });
        id
    }

    fn use_cache(&mut self, entry: &mut CascadeEntry, cached: &CachedCascade, stale: &Stale) {
        entry.is_transient = false;
        entry.view.pitch = cached.pitch as i32;
        self.place(&mut entry.view, &cached.memory.pages, 0, cached.offset);
        match stale {
            Stale::Nothing => entry.is_stale = false,
            Stale::All => self.stale_cascades.push(cached.clone()),
            Stale::Tiles(rows) => {
                entry.view.tile_shift = cached.tile.ilog2();
                entry.view.stale_tiles.first = self.stale_tiles.len() as u32;
                self.stale_tiles.extend(rows);
                cached.list_runs(rows, &mut self.stale_runs);
            }
        }
    }

    pub fn add_face(
        &mut self,
        scene: SceneCopy,
        key: LampKey,
        maps: &Arc<LampMaps>,
        face: usize,
        map: &RasterView,
    ) -> MapId {
        if let Some(&id) = self.face_ids.get(&(key, face)) {
            return id;
        }
        let mut view = map.encode(scene, shadow_detail_error(f32::from_bits(key.detail_error_bits)));
        view.skipped_slot = key.skipped_slot.unwrap_or(gpu::NONE);
        self.place(&mut view, &maps.pages, face, 0);
        let source = MapSource { scene_version: scene.version(), split: self.split, view };
        let held = &mut maps.sources.lock()[face];
        *held = held.filter(|held| held.holds_for(&source, &scene, map)).map(|_| source);
        let id = if held.is_some() {
            self.cached_faces.push(view);
            MapId::CachedFace(self.cached_faces.len() as u32 - 1)
        } else {
            self.stale_faces.push(LampFace { maps: maps.clone(), face, source });
            MapId::StaleFace(self.stale_faces.len() as u32 - 1)
        };
        self.face_ids.insert((key, face), id);
        id
    }

    pub fn allocate(mut self, graph: &mut Graph) -> Result<(ShadowMaps, MapIndices)> {
        let transient = self.allocate_transient(graph)?;
        let stale_tiles = graph.table(&self.stale_tiles)?;
        let gpu::Table { storage, first } = stale_tiles.location();
        for entry in self.cascades.iter_mut().filter(|entry| entry.view.stale_tiles.first != gpu::NONE) {
            entry.view.stale_tiles = gpu::Table { storage, first: first + entry.view.stale_tiles.first };
        }

        let mut views = Vec::new();
        let mut slots = Vec::new();
        let faces = self.stale_faces.iter().map(|face| (&face.source.view, face.source.view.size.x as u32, true));
        let cascades = self.cascades.iter().map(|entry| (&entry.view, entry.max_size, entry.is_stale));
        for (view, size, is_stale) in faces.chain(cascades) {
            slots.push(ShadowSlot { size, view: is_stale.then_some(self.camera_count + views.len() as u32) });
            views.extend(is_stale.then_some(*view));
        }
        let stale_count = views.len() as u32;
        if self.cascades.iter().any(|entry| !entry.is_stale) {
            views.extend(self.cascades.iter().map(|entry| entry.view));
        }
        let cached_faces = self.camera_count + views.len() as u32;
        views.extend(self.cached_faces);

        let cascades = cached_faces - self.cascades.len() as u32;
        let Self { planes, stale_faces, stale_cascades, stale_runs, .. } = self;
        Ok((
            ShadowMaps {
                views,
                stale_count,
                slots,
                planes,
                stale_faces,
                transient,
                stale_cascades,
                stale_runs,
                stale_tiles,
            },
            MapIndices { stale_faces: self.camera_count, cascades, cached_faces },
        ))
    }

    fn allocate_transient(&mut self, graph: &mut Graph) -> Result<TransientCascades> {
        let mut cascades = std::mem::take(&mut self.cascades);
        let ranges = cascades.iter().filter(|entry| entry.is_transient).flat_map(|entry| {
            let bytes = entry.view.size.as_u64vec2().element_product() * TEXEL_BYTES;
            let reserved_bytes = bytes.next_power_of_two().min(map_bytes(entry.max_size));
            std::iter::repeat_n(PageRange { bytes, reserved_bytes }, self.planes)
        });
        let pages = graph.transient_pages(SHADOW_MAPS, ranges)?;
        let mut sources = Vec::new();
        for (index, entry) in cascades.iter_mut().filter(|entry| entry.is_transient).enumerate() {
            self.place(&mut entry.view, &pages, index, 0);
            sources.push(MapSource { scene_version: entry.scene_version, split: self.split, view: entry.view });
        }
        let transient = TransientCascades::new(graph, pages, sources);
        cascades.iter_mut().filter(|entry| entry.is_transient).for_each(|entry| entry.is_stale = transient.are_stale);
        self.cascades = cascades;
        Ok(transient)
    }

    /// Gives a view the memory of the map with this index in `pages`, from `offset` texels into each plane.
    fn place(&self, view: &mut gpu::RasterView, pages: &Pages, index: usize, offset: u32) {
        let plane = |plane: usize| {
            let start = pages.locate(index * self.planes + plane, TEXEL_BYTES);
            gpu::Table { first: start.first + offset, ..start }
        };
        view.storage = plane(0).storage;
        view.first_texel = plane(0).first;
        if self.planes > 1 {
            view.absorption = plane(1);
            view.nearest_absorber = plane(2);
            view.farthest_absorber = plane(3);
        }
    }
}
