//! Keeps a realtime view's cascades from frame to frame, and finds the tiles that have to be drawn again: those that have
//! scrolled into a map, and those under a caster that has changed.
//!
//! Scrolling copies nothing. Rows are a fixed pitch apart, so a map that moves over its grid only starts at another texel of
//! its buffer. One that reaches an end of the buffer starts again in the middle, and is then drawn whole.

use super::{
    budget::TEXEL_BYTES,
    cascades::{Cascade, TexelGrid},
    lamp_cache::SHADOW_MAPS,
};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, PageRange, Pages, RenderConfig},
        passes::{split::Split, viewport::max_view_size},
        scene::GpuScene,
    },
    snapshot::Layers,
};
use glam::{I64Vec2, UVec2};
use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

/// A map has room to grow this many tiles wider, and to scroll this many up or down.
const SLACK_TILES: u32 = 2;

/// The tiles of a cascade with a given size setting.
#[derive(Clone, Copy)]
pub(super) struct Tiling {
    pub tile: u32,
    /// The greatest width and height of a map that is widened to whole tiles. It is at most 17 tiles.
    pub max_size: u32,
}

impl Tiling {
    /// `None` if the widened map would not fit the device.
    pub fn of(config: &RenderConfig, size: u32) -> Option<Self> {
        let tile = (size.next_power_of_two() / 16).max(16);
        let tiling = Self { tile, max_size: size.next_multiple_of(tile) + tile };
        let max_bytes = tiling.room_for(UVec2::splat(tiling.max_size)).as_u64vec2().element_product() * TEXEL_BYTES;
        (max_bytes <= config.max_buffer_bytes() && tiling.max_size <= max_view_size(config)).then_some(tiling)
    }

    fn room_for(self, size: UVec2) -> UVec2 {
        let slack = SLACK_TILES * self.tile;
        UVec2::new((size.x + slack).min(self.max_size), size.y + 2 * slack)
    }
}

/// All that the texels of a map depend on, besides the scene.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct CascadeKey {
    pub grid: TexelGrid,
    pub split: Split,
    pub layers: Layers,
    pub detail_error: f32,
    pub skipped_slot: Option<u32>,
}

/// The part of a map that has to be drawn.
pub(super) enum Stale {
    All,
    /// A word for each row of tiles, with a bit for each tile.
    Tiles([u32; 17]),
    Nothing,
}

/// The bytes that all views' cached cascades hold.
#[derive(Default)]
struct HeldBytes(Arc<AtomicU64>);

/// A range for each plane of one map.
pub(super) struct CascadeMemory {
    pub pages: Pages,
    planes: usize,
    texels: u64,
    held_bytes: Arc<AtomicU64>,
}

impl CascadeMemory {
    /// `None` if the allowance is used up.
    fn allocate(graph: &mut Graph, planes: usize, texels: u64) -> Result<Option<Self>> {
        let held_bytes = graph.pass_state::<HeldBytes>().0.clone();
        let plane_bytes = texels * TEXEL_BYTES;
        let bytes = plane_bytes * planes as u64;
        if held_bytes.load(Relaxed) + bytes > graph.config().allowances.cached_shadow_bytes {
            return Ok(None);
        }
        let ranges = vec![PageRange { bytes: plane_bytes, reserved_bytes: plane_bytes }; planes];
        let pages = Pages::owned(graph.config(), SHADOW_MAPS, ranges)?;
        held_bytes.fetch_add(bytes, Relaxed);
        Ok(Some(Self { pages, planes, texels, held_bytes }))
    }
}

impl Drop for CascadeMemory {
    fn drop(&mut self) {
        self.held_bytes.fetch_sub(self.texels * TEXEL_BYTES * self.planes as u64, Relaxed);
    }
}

#[derive(Clone)]
pub(super) struct CachedCascade {
    pub memory: Arc<CascadeMemory>,
    key: CascadeKey,
    scene_version: u64,
    /// Where it lies on its grid.
    corner: I64Vec2,
    size: UVec2,
    pub tile: u32,
    pub pitch: u32,
    /// Where its first texel is in each plane.
    pub offset: u32,
}

impl CachedCascade {
    /// Whether enough is known of the scene's changes to keep any texel. If not, widening the map would only cost time.
    pub fn can_follow(&self, scene: &GpuScene) -> bool {
        scene.regions_changed_since(self.scene_version).is_some()
    }

    /// Makes `cached` hold `cascade` once the stale part has been drawn. It is left empty if there is no room.
    pub fn update(
        cached: &mut Option<Self>,
        graph: &mut Graph,
        scene: &GpuScene,
        cascade: &Cascade,
        key: CascadeKey,
        tiling: Tiling,
        planes: usize,
    ) -> Result<Stale> {
        let old = cached.take().filter(|old| old.memory.planes == planes);
        let Cascade { corner, ref view, .. } = *cascade;
        let size = view.size;
        let scene_version = scene.version();
        if let Some(old) = old.as_ref().filter(|old| old.key == key && old.tile == tiling.tile)
            && let Some(regions) = scene.regions_changed_since(old.scene_version)
            && let Some(offset) = old.offset_of(corner, size)
        {
            let new = cached.insert(Self { scene_version, corner, size, offset, ..old.clone() });
            let changed = regions.iter().map(|&region| key.grid.texels_under(region));
            return Ok(new.stale_tiles(old, changed));
        }

        let room = tiling.room_for(size);
        let wanted = room.as_u64vec2().element_product();
        let pitch = u64::from(room.x);
        let needed = pitch * u64::from(size.y);
        let memory = match old.map(|old| old.memory).filter(|memory| (needed..=3 * wanted).contains(&memory.texels)) {
            Some(memory) => Some(memory),
            None => CascadeMemory::allocate(graph, planes, wanted)?.map(Arc::new),
        };
        *cached = memory.map(|memory| {
            let offset = ((memory.texels - needed) / 2 / pitch * pitch) as u32;
            Self { memory, key, scene_version, corner, size, tile: tiling.tile, pitch: room.x, offset }
        });
        Ok(Stale::All)
    }

    /// Where a map would start that keeps this one's texels in their places, or `None` if it would not fit.
    fn offset_of(&self, corner: I64Vec2, size: UVec2) -> Option<u32> {
        let shift = corner.checked_sub(self.corner).filter(|shift| shift.abs().max_element() < 1 << 20)?;
        let offset = u32::try_from(i64::from(self.offset) + shift.y * i64::from(self.pitch) + shift.x).ok()?;
        let end = u64::from(offset) + u64::from(size.y) * u64::from(self.pitch);
        (size.x <= self.pitch && end <= self.memory.texels).then_some(offset)
    }

    /// Those that `old` did not hold whole, and those under the `changed` boxes of texels.
    fn stale_tiles(&self, old: &Self, changed: impl Iterator<Item = [I64Vec2; 2]>) -> Stale {
        let tile = i64::from(self.tile);
        let counts = self.size.map(|texels| texels.div_ceil(self.tile)).as_i64vec2();
        let bits = |columns: Range<i64>| (1_u32 << columns.end.max(columns.start)) - (1 << columns.start);
        let tile_of = |texel: I64Vec2| texel.saturating_sub(self.corner).div_euclid(I64Vec2::splat(tile));
        let within = |tiles: I64Vec2| tiles.clamp(I64Vec2::ZERO, counts);

        let first_kept = within(tile_of(old.corner + tile - 1));
        let end_kept = within(tile_of(old.corner + old.size.as_i64vec2()));
        let mut rows = [0; 17];
        for row in 0..counts.y {
            let kept = if (first_kept.y..end_kept.y).contains(&row) { bits(first_kept.x..end_kept.x) } else { 0 };
            rows[row as usize] = bits(0..counts.x) & !kept;
        }
        for [first, last] in changed {
            let first = within(tile_of(first));
            let end = within(tile_of(last) + 1);
            (first.y..end.y).for_each(|row| rows[row as usize] |= bits(first.x..end.x));
        }
        if rows == [0; 17] { Stale::Nothing } else { Stale::Tiles(rows) }
    }

    /// The bytes of each plane from its first texel to its last.
    pub fn bytes(&self) -> Range<u64> {
        let start = u64::from(self.offset);
        start * TEXEL_BYTES..(start + u64::from(self.size.y) * u64::from(self.pitch)) * TEXEL_BYTES
    }

    /// Lists the runs of stale tiles in each plane.
    pub fn list_runs(&self, rows: &[u32], runs: &mut Vec<gpu::TileRun>) {
        for (row, mut bits) in (0..).zip(rows.iter().copied()) {
            while bits != 0 {
                let column = bits.trailing_zeros();
                let length = (bits >> column).trailing_ones();
                bits &= u32::MAX << (column + length);
                let corner = UVec2::new(column, row) * self.tile;
                let size = (UVec2::new(length, 1) * self.tile).min(self.size - corner);
                runs.extend((0..self.memory.planes).map(|plane| {
                    let mut texels = self.memory.pages.locate(plane, TEXEL_BYTES);
                    texels.first += self.offset + corner.y * self.pitch + corner.x;
                    gpu::TileRun { texels, pitch: self.pitch, size }
                }));
            }
        }
    }
}
