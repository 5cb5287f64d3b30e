//! The square viewport that the graphics pipeline draws a view through, and the limit that it sets on a view's size.

use crate::render::{gpu, graph::RenderConfig};
use glam::UVec2;

/// Fixed-point positions in a viewport of this size are still exact in f32.
const MAX_VIEWPORT_SIZE: u32 = 1 << 14;

fn max_viewport_size(config: &RenderConfig) -> u32 {
    let device = &config.device;
    1 << device.max_viewport_size().min(device.info().capabilities.max_image_size).min(MAX_VIEWPORT_SIZE).ilog2()
}

/// The side of the square viewport that a view is drawn through. It is a power of two, and has room for the guard band.
pub(super) fn viewport_size_for(config: &RenderConfig, view_size: UVec2) -> u32 {
    (view_size.max_element() + 2 * gpu::GUARD_PIXELS as u32).next_power_of_two().min(max_viewport_size(config))
}

/// A view and its guard band must fit that viewport.
pub(super) fn max_view_size(config: &RenderConfig) -> u32 {
    max_viewport_size(config) - 2 * gpu::GUARD_PIXELS as u32
}
