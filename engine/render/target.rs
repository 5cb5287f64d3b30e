//! Render targets: what a host sets on one, and what the renderer keeps for it.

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

/// Where views draw.
#[derive(Debug)]
#[non_exhaustive]
pub struct RenderTarget {
    /// What each frame starts from. It begins as opaque black.
    pub clear_color: Color,
    /// What is drawn over its views.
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
    /// Ascends in order of creation, and names the target in its texture.
    pub key: u64,
    pub views: BTreeSet<RenderViewId>,
    pub requests: Vec<Request>,
    /// What the host has asked for since the last frame boundary.
    pub requested_size: Option<UVec2>,
    /// What the host last asked for. A window may have another size.
    host_size: UVec2,
    pub swapchain: Option<Swapchain>,
    /// Encoded sRGB. A window gets a copy of it.
    pub image: Option<Image>,
    texture: Option<TextureHandle>,
    /// The last finished picture, with mipmaps: a copy, so that a target can show itself.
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

    /// Lets go of all that it has on its old device, which must be idle.
    pub fn move_to(&mut self, device: &Arc<Device>) {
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

    /// Takes up a requested size at a frame boundary. True if its swapchain must now be rebuilt.
    pub fn settle_size(&mut self) -> Result<bool> {
        let request = self.requested_size.take();
        self.host_size = request.unwrap_or(self.host_size);
        let Some(swapchain) = &mut self.swapchain else {
            self.target.size = self.host_size;
            return Ok(false);
        };
        // A minimised window may report no area whatever its host was told, so a suspended one is asked again.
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

    /// An image of another size retires.
    pub fn fit_image(&mut self, graph: &mut Graph) -> Result<()> {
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

    /// Gives its texture the picture that it now holds, or transparent black if it has drawn none.
    pub fn publish(&mut self, graph: &mut Graph) -> Result<()> {
        let size = self.image.as_ref().map_or(UVec2::ONE, Image::size);
        let info = ImageInfo { size, format: Format::RGBA8_SRGB, usage: ImageUse::Texture };
        let published = match self.published.take().filter(|published| published.size() == size) {
            Some(published) => published,
            None => graph.recorder().create_image("a target's texture", info)?,
        };
        let mut pass = graph.pass("publish target");
        // Materials sample it as they do any resident texture.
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
