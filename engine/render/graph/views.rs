//! The views that a pass runs over, and the pixels that it covers in each.

use crate::render::{frame_view::FrameView, gpu, rect::Rect};
use glam::{IVec2, UVec2};
use std::ops::Range;

/// Rows of an image. They are whole, unless they come from [`Self::cropped`].
#[derive(Clone, Default)]
pub(in crate::render) struct Region {
    columns: Range<u32>,
    pub rows: Range<u32>,
}

impl Region {
    pub fn whole(size: UVec2) -> Self {
        Self::of_rows(size.x, 0..size.y)
    }

    pub fn of_rows(width: u32, rows: Range<u32>) -> Self {
        Self { columns: 0..width, rows }
    }

    /// Those of its tiles that have any of the pixels from `start` up to `end`. It suits only a device whose profile
    /// `crops_subframes`, and a shader that does not take its region's width for the pitch of a buffer.
    pub fn cropped(&self, start: UVec2, end: UVec2) -> Self {
        let crop = |whole: &Range<u32>, start: u32, end: u32| {
            let skipped = (start.clamp(whole.start, whole.end) - whole.start) / gpu::TILE * gpu::TILE;
            whole.start + skipped..end.clamp(whole.start, whole.end)
        };
        Self { columns: crop(&self.columns, start.x, end.x), rows: crop(&self.rows, start.y, end.y) }
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.columns.len() as u32, self.rows.len() as u32)
    }

    pub fn pixel_count(&self) -> u64 {
        self.size().as_u64vec2().element_product()
    }

    /// How many square tiles of this width it takes to cover it.
    pub fn tile_count(&self, tile: u32) -> u32 {
        self.size().map(|pixels| pixels.div_ceil(tile)).element_product()
    }
}

/// A shader's `view` is an index into this list, which differs from [`FrameView::index`] in a batch that has only some
/// of the frame's views. [`Self::only`] and [`Self::sized`] keep a skipped view in the list with an empty region, so
/// that they change no index.
pub(in crate::render) struct Views<'a> {
    views: Vec<&'a FrameView<'a>>,
    pub(super) regions: Vec<gpu::PixelRegion>,
    pub(super) tile_count: u32,
}

impl<'a> Views<'a> {
    /// The views must be in ascending order.
    pub fn new(covered: impl IntoIterator<Item = (&'a FrameView<'a>, Region)>) -> Self {
        let mut all = Self { views: Vec::new(), regions: Vec::new(), tile_count: 0 };
        for (view, region) in covered {
            let rows = IVec2::new(region.rows.start as i32, region.rows.end as i32);
            let first_column = region.columns.start as i32;
            // Shaders divide by the number of columns.
            let width = (region.columns.end as i32).max(first_column + 1);
            all.regions.push(gpu::PixelRegion { first_tile: all.tile_count, width, rows, first_column });
            all.views.push(view);
            all.tile_count += region.tile_count(gpu::TILE).next_multiple_of(gpu::MAX_RUN_TILES);
        }
        all
    }

    /// Every pixel of each view.
    pub fn whole(views: impl IntoIterator<Item = &'a FrameView<'a>>) -> Self {
        Self::new(views.into_iter().map(|view| (view, Region::whole(view.size()))))
    }

    /// Skips the views for which `is_covered` is false.
    pub fn only(&self, is_covered: impl Fn(&FrameView<'_>) -> bool) -> Self {
        Self::new(self.iter().zip(&self.regions).map(|(view, region)| {
            let kept = Region {
                columns: region.first_column as u32..region.width as u32,
                rows: region.rows.x as u32..region.rows.y as u32,
            };
            (view, if is_covered(view) { kept } else { Region::default() })
        }))
    }

    /// Covers an image of another size in each view, and skips the views that have none.
    pub fn sized(&self, size_of: impl Fn(&FrameView<'_>) -> Option<UVec2>) -> Self {
        Self::new(self.iter().map(|view| (view, size_of(view).map(Region::whole).unwrap_or_default())))
    }

    /// All the views, the skipped ones too.
    pub fn iter(&self) -> impl Iterator<Item = &'a FrameView<'a>> + Clone {
        self.views.iter().copied()
    }

    pub fn len(&self) -> usize {
        self.views.len()
    }

    /// Whether no pixel is covered.
    pub fn is_empty(&self) -> bool {
        self.tile_count == 0
    }

    pub fn tile_count(&self) -> u32 {
        self.tile_count
    }

    /// Those of each view.
    pub(super) fn tile_counts(&self) -> impl Iterator<Item = u32> {
        let ends = self.regions.iter().skip(1).map(|region| region.first_tile).chain([self.tile_count]);
        self.regions.iter().zip(ends).map(|(region, end)| end - region.first_tile)
    }

    /// The most subframes that any of the views has.
    pub fn subframe_count(&self) -> u32 {
        self.iter().map(|view| view.stack.subframes.count()).max().unwrap_or(0)
    }

    /// The range of [`FrameView::index`] from the first view to the last.
    pub(super) fn span(&self) -> Range<usize> {
        self.views.first().zip(self.views.last()).map_or(0..0, |(first, last)| first.index..last.index + 1)
    }

    /// Cuts the views, in their order, into runs in which no two overlap in the target. One dispatch can write all the
    /// views of a run, and a later run lies over an earlier one.
    pub fn disjoint_runs(&self) -> Vec<Self> {
        let rects: Vec<Rect> = self.iter().map(|view| view.visible).collect();
        let mut runs = Vec::new();
        let mut start = 0;
        while start < rects.len() {
            let end = start + count_disjoint(&rects[start..]);
            runs.push(Self::whole(self.views[start..end].iter().copied()));
            start = end;
        }
        runs
    }
}

/// How many rectangles come before the first that overlaps an earlier one.
fn count_disjoint(rects: &[Rect]) -> usize {
    // Views that are tiled row by row lie below all the earlier rows, so each is compared with its own row only.
    let mut row_start = 0;
    let mut row_top = i64::MIN;
    let mut bottom = i64::MIN;
    for (index, rect) in rects.iter().enumerate() {
        let top = i64::from(rect.y);
        if top >= bottom {
            row_start = index;
            row_top = bottom;
        }
        bottom = bottom.max(top + i64::from(rect.height));
        let first_candidate = if top >= row_top { row_start } else { 0 };
        if rects[first_candidate..index].iter().any(|other| !other.intersection(*rect).is_empty()) {
            return index;
        }
    }
    rects.len()
}
