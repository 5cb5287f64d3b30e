//! A view as the passes see it during one frame.

use super::{
    gpu, overlay::Overlay, programs::Program, projection::ViewProjection, ray_source::RaySource, readback::Readback,
    rect::Rect, stack::ViewStack, view_pass::ViewPass,
};
use crate::{settings::RenderSettings, vulkan::Image};
use glam::UVec2;
use std::sync::Arc;

pub(super) struct FrameView<'a> {
    /// The number in the names of its images.
    pub number: u32,
    /// Its place among the views that are drawn together.
    pub index: usize,
    /// Which of the scenes that are drawn together it sees; see `scene/scene_set.rs`.
    pub copy: u32,
    /// `None` unless it is in a batch of worlds. Its projection is then the camera's at rest.
    pub world: Option<&'a WorldView>,
    /// Without jitter.
    pub projection: ViewProjection,
    pub viewport: Rect,
    /// The part of the viewport that is inside the scissor and the target.
    pub visible: Rect,
    /// The part of it that subframes are limited to; see `passes/crop.rs`.
    pub crop: Option<[UVec2; 2]>,
    pub stack: &'a ViewStack,
    /// Pre-exposed radiance as `Rgba16Float`, premultiplied, with coverage in alpha. It is the size of the viewport.
    pub radiance: &'a Arc<Image>,
    pub overlay: &'a Overlay,
    pub passes: &'a [PreparedPass],
    /// `None` unless its indirect light is ray traced.
    pub rays: Option<RaySource>,
    /// What its tickets ask for. An entry is `None` for a ticket that no memory was found for.
    pub readbacks: &'a [Option<Readback>],
}

impl FrameView<'_> {
    /// The settings in force.
    pub fn settings(&self) -> &RenderSettings {
        &self.stack.effective.settings
    }

    /// The reference has a lens instead.
    pub fn filters_depth_of_field(&self) -> bool {
        let settings = self.settings();
        let is_pinhole = !settings.reference && !self.projection.is_parallel && self.world.is_none();
        settings.depth_of_field.aperture > 0.0 && is_pinhole
    }

    pub fn has_motion_blur(&self) -> bool {
        self.settings().motion_blur.shutter > 0.0 && self.stack.previous_projection.is_some()
    }

    pub fn size(&self) -> UVec2 {
        self.viewport.size()
    }
}

/// One of a view's passes, with all that it needs on the GPU.
pub(super) struct PreparedPass {
    pub pass: ViewPass,
    pub program: Arc<Program>,
    pub arguments: gpu::ShaderArguments,
}

/// What a view in a batch of worlds has besides.
#[derive(Clone, Copy)]
pub(super) struct WorldView {
    /// The buffer of the batch's [`gpu::Worlds`].
    pub worlds: u32,
    pub row: gpu::WorldView,
    /// Its world's background colour.
    pub background: gpu::Table,
    /// Whether it has colours or radiance, and whether it has the latter.
    pub has_colors: bool,
    pub has_radiance: bool,
    /// Whether it has any output from the visibility buffer, and whether it has normals or flow.
    pub has_geometry: bool,
    pub has_surfaces: bool,
    pub writes_only_ids: bool,
}
