//! The colour that flows from one post-processing pass to the next.
//!
//! It is an image and the steps that are still to be applied to it. Whichever pass reads it next applies them on the way,
//! through shaders/include/post_color.glsl, which saves a trip through memory for each. A pass that writes a new image
//! for a view puts that in `images`, and resets the steps that it has applied.

use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{Pass, Resource, ViewImages, Views},
    },
    settings::ToneMap,
    vulkan::Access,
};
use std::sync::Arc;

pub(super) struct PostColor {
    /// `Rgba16Float`: pre-exposed and premultiplied, with coverage in alpha.
    pub images: ViewImages,
    /// Images of any size that are still to be mixed in.
    pub blend: ViewImages,
    /// By [`FrameView::index`](crate::render::frame_view::FrameView::index).
    pub pending: Vec<PendingSteps>,
    /// The scene's anti-aliased radiance before any effect. Unlike `images`, it has not had bright samples weighted down.
    pub radiance: ViewImages,
    /// How much of each pixel unlit surfaces cover; see `unlit.rs`.
    pub unlit_share: ViewImages,
}

#[derive(Clone, Copy)]
pub(super) struct PendingSteps {
    /// The share of `blend` in the mix.
    pub blend_weight: f32,
    pub tone_map: ToneMap,
}

impl PostColor {
    pub fn new(views: &Views, images: ViewImages, radiance: ViewImages) -> Self {
        let pending = views.iter().map(|view| PendingSteps { blend_weight: 0.0, tone_map: view.settings().tone_map });
        Self {
            images,
            blend: ViewImages::default(),
            pending: pending.collect(),
            radiance,
            unlit_share: ViewImages::default(),
        }
    }

    /// Puts both the colour and the radiance through an effect, the colour last. A view in which they are one image takes it once.
    pub fn replace_images(
        &mut self,
        views: &Views,
        mut effect: impl FnMut(&ViewImages) -> Result<ViewImages>,
    ) -> Result<()> {
        let is_apart =
            |view: &FrameView| self.radiance.get(view).map(Arc::as_ptr) != self.images.get(view).map(Arc::as_ptr);
        let radiance = effect(&self.radiance.only(views, is_apart))?;
        self.images = effect(&self.images)?;
        self.radiance = radiance.or(&self.images, views);
        Ok(())
    }
}

impl Resource for PostColor {
    type Binding = gpu::Table;

    fn declare(&self, pass: &mut Pass<'_, '_>, _: Access) -> gpu::Table {
        pass.read(&self.images);
        pass.read(&self.blend);
        pass.read(&self.unlit_share);
        pass.per_view(|view| {
            let PendingSteps { blend_weight, tone_map } = self.pending[view.index];
            let blend = self.blend.get(view).filter(|_| blend_weight > 0.0);
            gpu::PostColor {
                image: self.images.get(view).and_then(|image| image.storage_index()).expect("every view has a colour"),
                blend_texture: blend.map_or(gpu::NONE, |image| image.texture_index()),
                blend_weight,
                unlit_share: self.unlit_share.get(view).and_then(|image| image.storage_index()).unwrap_or(gpu::NONE),
                tone_curve: match tone_map {
                    ToneMap::Neutral => gpu::TONE_CURVE_NEUTRAL,
                    ToneMap::Agx => gpu::TONE_CURVE_AGX,
                    ToneMap::Aces => gpu::TONE_CURVE_ACES,
                    ToneMap::None => gpu::TONE_CURVE_NONE,
                },
            }
        })
    }
}
