//! Keeps the shadow maps of point and spot lights from frame to frame. They do not depend on any camera, so one is drawn
//! again only when its light has changed, or a caster in its frustum.

use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, PageRange, Pages},
        passes::{raster_view::RasterView, split::Split},
        scene::GpuScene,
    },
    snapshot::Layers,
    vulkan::ResourceName,
};
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

pub(super) const SHADOW_MAPS: ResourceName = "shadow maps";

/// What a shadow map was drawn from. Two with the same source hold the same texels.
#[derive(Clone, Copy)]
pub(super) struct MapSource {
    pub scene_version: u64,
    /// The rasterisers' depths differ a little.
    pub split: Split,
    pub view: gpu::RasterView,
}

impl MapSource {
    /// Whether a map that was drawn from it also holds what `now` would give. `map` is the view of both.
    pub fn holds_for(&self, now: &Self, scene: &GpuScene, map: &RasterView) -> bool {
        Self { scene_version: now.scene_version, ..*self } == *now
            && scene.regions_changed_since(self.scene_version).is_some_and(|regions| !map.sees_any(regions))
    }
}

impl PartialEq for MapSource {
    fn eq(&self, other: &Self) -> bool {
        self.scene_version == other.scene_version
            && self.split == other.split
            && bytemuck::bytes_of(&self.view) == bytemuck::bytes_of(&other.view)
    }
}

/// Views share a light's maps where they would come out the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct LampKey {
    /// The [`GpuScene::id`] of its scene, and its slot there.
    pub scene: u64,
    pub slot: usize,
    pub faces: usize,
    pub planes: usize,
    pub size: u32,
    pub layers: Layers,
    pub detail_error_bits: u32,
    /// The slot of the ground, if it can shade nothing in view.
    pub skipped_slot: Option<u32>,
}

/// The maps of one light. They last for as long as some view's history holds them.
pub(super) struct LampMaps {
    /// A range for each plane of each face.
    pub pages: Pages,
    /// `None` for a face whose contents are undefined.
    pub sources: Mutex<[Option<MapSource>; 6]>,
}

#[derive(Default)]
struct LampCache(HashMap<LampKey, Weak<LampMaps>>);

impl LampMaps {
    pub fn find_or_allocate(graph: &mut Graph, key: LampKey, plane_bytes: u64) -> Result<Arc<Self>> {
        if let Some(maps) = graph.pass_state::<LampCache>().0.get(&key).and_then(Weak::upgrade) {
            return Ok(maps);
        }
        let ranges = vec![PageRange { bytes: plane_bytes, reserved_bytes: plane_bytes }; key.faces * key.planes];
        let maps =
            Arc::new(Self { pages: Pages::owned(graph.config(), SHADOW_MAPS, ranges)?, sources: Mutex::default() });
        let LampCache(cache) = graph.pass_state();
        if cache.len() == cache.capacity() {
            cache.retain(|_, maps| maps.strong_count() > 0);
        }
        cache.insert(key, Arc::downgrade(&maps));
        Ok(maps)
    }
}
