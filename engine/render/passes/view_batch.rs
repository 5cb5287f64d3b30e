//! A batch: one subframe of as many views as fit the transient memory together. `batching.rs` cuts a frame into them.

use crate::render::{
    frame_view::FrameView,
    graph::{Region, Views},
    scene::SceneSet,
    subframes::Subframe,
};

pub(super) struct ViewBatch<'a> {
    pub scenes: &'a SceneSet<'a>,
    /// One for each of `views`, in the same order.
    pub bands: Vec<Band<'a>>,
    /// Covers the pixels that are shaded.
    pub views: Views<'a>,
}

/// The rows of one view that a batch draws: all of them, unless the view is too large for one storage buffer.
pub(super) struct Band<'a> {
    pub view: &'a FrameView<'a>,
    pub subframe: Subframe,
    pub shaded: Region,
    /// The same, with the rows above and below that screen-space effects look at.
    pub rasterized: Region,
}

impl<'a> ViewBatch<'a> {
    pub fn new(scenes: &'a SceneSet<'a>, bands: Vec<Band<'a>>) -> Self {
        let views = Views::new(bands.iter().map(|band| (band.view, band.shaded.clone())));
        Self { scenes, bands, views }
    }

    /// Its views, covering the shaded pixels of only those bands for which `is_covered` is true.
    pub fn views_where(&self, is_covered: impl Fn(&Band<'a>) -> bool) -> Views<'a> {
        self.views_covering(|band| is_covered(band).then(|| band.shaded.clone()))
    }

    pub fn views_covering(&self, region_of: impl Fn(&Band<'a>) -> Option<Region>) -> Views<'a> {
        Views::new(self.bands.iter().map(|band| (band.view, region_of(band).unwrap_or_default())))
    }

    /// A row for each band, for [`Pass::table`](crate::render::graph::Pass::table).
    pub fn rows<T>(&self, row_of: impl FnMut(&Band<'a>) -> T) -> Vec<T> {
        self.bands.iter().map(row_of).collect()
    }
}

impl Band<'_> {
    /// The part of one of its regions in which this subframe can add anything to the picture.
    pub fn cropped(&self, region: &Region) -> Region {
        self.view.crop.map_or_else(|| region.clone(), |[start, end]| region.cropped(start, end))
    }

    /// Whether rays light it. They do not in a pre-pass that only finds depths, normals and ids.
    pub fn is_traced(&self) -> bool {
        self.view.rays.is_some() && (self.subframe.sample.is_some() || self.subframe.is_metered)
    }

    /// Whether the reference path tracer draws it. That tracer's exposure pre-pass is drawn by the denoised one instead,
    /// because noise would bias automatic exposure.
    pub fn is_reference(&self) -> bool {
        self.view.settings().reference && self.subframe.sample.is_some()
    }
}
