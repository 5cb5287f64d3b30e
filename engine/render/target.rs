//! Render targets: their public settings, and the images and swapchain that the renderer keeps for each.

use super::{
    graph::{Graph, RESIDENT},
    ids::RenderViewId,
    layer_2d::Layer2d,
    passes::Target,
    readback::Request,
};
use crate::{
    Error, Result,
    assets::{Color, Texture, TextureHandle, TextureSource, unique_id},
    vulkan::{Access, Device, Format, Idle, Image, ImageInfo, ImageUse, Swapchain},
};
use glam::{UVec2, Vec4};
use std::{collections::BTreeSet, sync::Arc};

/// Where a target's pixels end up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RenderTargetKind {
    /// In a window, through a swapchain.
    Surface,
    /// In an image that can be read back or sampled.
    Offscreen,
}

/// A window or an offscreen image that views draw into.
///
/// ```
/// # use farview::prelude::*;
/// # let mut session = EngineSession::new(RendererOptions::default().with_validation(true))?;
/// let target = session.renderer.create_offscreen_target(8, 8)?;
/// session.renderer.target_mut(target)?.clear_color = Color::GREEN;
/// session.renderer.resize_target(target, 4, 2)?;
///
/// let ticket = session.renderer.read_target(target)?;
/// session.run_frame(Frame::complete(0.0))?;
/// assert_eq!(session.renderer.target(target)?.size().to_array(), [4, 2]);
/// assert_eq!(ticket.wait()?.data, [[0, 255, 0, 255]; 8]);
/// # assert_eq!(session.renderer.validation_log().findings(), Vec::<String>::new());
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct RenderTarget {
    /// The colour that the target is cleared to in each frame. The default is opaque black.
    pub clear_color: Color,
    /// The 2D triangles that are drawn over its views.
    pub layer: Layer2d,
    kind: RenderTargetKind,
    size: UVec2,
}

impl RenderTarget {
    /// Whether it is a window or an image.
    pub fn kind(&self) -> RenderTargetKind {
        self.kind
    }

    /// Its size in physical pixels, as configured at the last frame boundary.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Whether it has no area, and so draws, acquires and allocates nothing.
    pub fn is_suspended(&self) -> bool {
        self.size.min_element() == 0
    }
}

pub(super) struct TargetState {
    pub target: RenderTarget,
    /// A unique key that increases in order of creation. The target's texture refers to it by this key.
    pub key: u64,
    pub views: BTreeSet<RenderViewId>,
    pub requests: Vec<Request>,
    /// The size that has been requested since the last frame boundary, if any.
    pub requested_size: Option<UVec2>,
    /// The last size that the application requested. A window's actual size may differ.
    host_size: UVec2,
    pub swapchain: Option<Swapchain>,
    /// The image that views draw into, in encoded sRGB. For a window, it is copied to the swapchain image.
    pub image: Option<Image>,
    texture: Option<TextureHandle>,
    /// A mipmapped copy of the last finished picture, for sampling. It is a copy so that a target can sample itself.
    pub published: Option<Image>,
    pub last_frame: u64,
}

impl TargetState {
    pub fn new(size: UVec2, swapchain: Option<Swapchain>) -> Self {
        let kind = if swapchain.is_some() { RenderTargetKind::Surface } else { RenderTargetKind::Offscreen };
        Self {
            target: RenderTarget { clear_color: Color::BLACK, layer: Layer2d::default(), kind, size },
            key: unique_id(),
            views: BTreeSet::new(),
            requests: Vec::new(),
            requested_size: None,
            host_size: size,
            swapchain,
            image: None,
            texture: None,
            published: None,
            last_frame: 0,
        }
    }

    /// Frees its resources on the old device, which must be idle, and prepares its swapchain for the new one.
    pub fn move_to_device(&mut self, device: &Arc<Device>) {
        self.swapchain = self.swapchain.take().map(|old| old.for_new_device(device));
        self.image = None;
        self.published = None;
        self.requests = Vec::new();
    }

    pub fn texture(&mut self) -> Result<TextureHandle> {
        if self.swapchain.is_some() {
            return Err(Error::invalid("target", "only an offscreen target can be sampled"));
        }
        Ok(self.texture.get_or_insert_with(|| Texture(TextureSource::Target(self.key)).into()).clone())
    }

    /// Applies the requested size at a frame boundary. Returns whether the swapchain must be rebuilt.
    pub fn apply_requested_size(&mut self) -> Result<bool> {
        let request = self.requested_size.take();
        self.host_size = request.unwrap_or(self.host_size);
        let Some(swapchain) = &mut self.swapchain else {
            self.target.size = self.host_size;
            return Ok(false);
        };
        // A minimised window may report a zero size without the application being told, so query a suspended one every
        // frame.
        if request.is_none() && !swapchain.may_need_rebuild() && !self.target.is_suspended() {
            return Ok(false);
        }
        self.target.size = swapchain.size_for(self.host_size)?;
        Ok(!self.target.is_suspended() && swapchain.needs_rebuild(self.target.size))
    }

    pub fn rebuild_swapchain(&mut self, idle: Option<&Idle>) -> Result<()> {
        let Some(swapchain) = &mut self.swapchain else { return Ok(()) };
        let outcome = swapchain.rebuild(self.host_size, idle);
        self.target.size = swapchain.size();
        outcome
    }

    /// Creates the target's image, or replaces it if the size has changed.
    pub fn ensure_image(&mut self, graph: &mut Graph) -> Result<()> {
        let size = self.target.size;
        self.image.take_if(|image| image.size() != size);
        if self.image.is_none() {
            let info = ImageInfo { size, format: Format::RGBA8_UNORM, usage: ImageUse::Color };
            self.image = Some(graph.recorder().create_image("a target", info)?);
        }
        Ok(())
    }

    pub fn is_sampled(&self) -> bool {
        self.texture.is_some()
    }

    /// Copies the current picture to the target's texture, or clears that to transparent black if nothing has been
    /// drawn.
    pub fn publish(&mut self, graph: &mut Graph) -> Result<()> {
        let size = self.image.as_ref().map_or(UVec2::ONE, Image::size);
        let info = ImageInfo { size, format: Format::RGBA8_SRGB, usage: ImageUse::Texture };
        let published = match self.published.take().filter(|published| published.size() == size) {
            Some(published) => published,
            None => graph.recorder().create_image("a target's texture", info)?,
        };
        let mut pass = graph.pass("publish target");
        // Passes that sample materials declare `RESIDENT`, so this write must declare it too.
        pass.access(RESIDENT, Access::Write);
        if let Some(image) = &self.image {
            pass.read(&Target(image));
        }
        let recorder = pass.transfer()?;
        match &self.image {
            Some(image) => recorder.copy_image(image, &published),
            None => recorder.clear(&published, Vec4::ZERO),
        }
        recorder.make_mipmaps(&published);
        self.published = Some(published);
        Ok(())
    }
}
