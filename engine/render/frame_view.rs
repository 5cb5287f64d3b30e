//! A view as the passes see it during one frame.

use super::{
    ids::RenderViewId, overlay::Overlay, projection::ViewProjection, ray_source::RaySource, readback::Readback,
    rect::Rect, stack::ViewStack,
};
use crate::{settings::RenderSettings, vulkan::Image};
use glam::UVec2;
use std::sync::Arc;

pub(super) struct FrameView<'a> {
    pub id: RenderViewId,
    /// Its place among the views that are drawn together.
    pub index: usize,
    /// Without jitter.
    pub projection: ViewProjection,
    pub viewport: Rect,
    /// The part of the viewport that is inside the scissor and the target.
    pub visible: Rect,
    pub stack: &'a ViewStack,
    /// Pre-exposed radiance as `Rgba16Float`, premultiplied, with coverage in alpha. It is the size of the viewport.
    pub radiance: &'a Arc<Image>,
    pub overlay: &'a Overlay,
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

    pub fn size(&self) -> UVec2 {
        self.viewport.size()
    }
}
