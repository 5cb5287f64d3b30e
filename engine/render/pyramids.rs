//! What a view keeps for occlusion culling.
//!
//! What its last picture's depths do not hide is drawn first. The depths that this leaves decide on the rest, so the
//! last picture is only a guess, and no change of scene or camera can make anything go missing.

use super::{ViewProjection, gpu};
use crate::{
    Result,
    vulkan::{Buffer, Device, Memory},
};
use glam::UVec2;
use std::sync::Arc;

pub(super) struct Pyramids {
    /// Takes write them in turn.
    buffers: [Buffer; 2],
    /// How the view saw the first of them, if anything is in it.
    old_projection: Option<ViewProjection>,
    projection: ViewProjection,
    takes: u32,
}

impl Pyramids {
    /// For a frame of so many takes, following on from those of the last frame.
    pub fn next(last: Option<Self>, device: &Arc<Device>, projection: ViewProjection, takes: u32) -> Result<Self> {
        if let Some(mut last) = last.filter(|last| last.projection.size == projection.size) {
            last.buffers.rotate_left(last.takes as usize % 2);
            return Ok(Self { buffers: last.buffers, old_projection: Some(last.projection), projection, takes });
        }
        let coarser = |size: &UVec2| Some(size.map(|texels| texels.div_ceil(gpu::PYRAMID_STEP as u32)));
        let levels = std::iter::successors(Some(projection.size), coarser).take(gpu::PYRAMID_LEVELS as usize);
        let bytes = levels.map(|size| size.as_u64vec2().element_product() * 4).sum();
        let buffer = || Buffer::new(device, "a view's depth pyramid", bytes, Memory::Table);
        Ok(Self { buffers: [buffer()?, buffer()?], old_projection: None, projection, takes })
    }

    /// The one that a take makes.
    pub fn made_by(&self, take: u32) -> u32 {
        self.buffers[(take as usize + 1) % 2].index()
    }

    /// The one before it, and how that was seen.
    pub fn before(&self, take: u32) -> Option<(u32, &ViewProjection)> {
        let projection = if take == 0 { self.old_projection.as_ref()? } else { &self.projection };
        Some((self.buffers[take as usize % 2].index(), projection))
    }
}
