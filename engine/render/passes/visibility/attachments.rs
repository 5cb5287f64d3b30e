//! The depth and id attachments of a batch's raster views.
//!
//! Views of one size share a pooled image, each in a layer of its own. So one render pass draws them all, and a view's
//! pixels do not depend on which others there are.

use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, ImageDesc, Pass, RenderConfig, Resource},
        passes::{lights::ShadowMaps, split::Split, view_batch::ViewBatch, viewport::viewport_size_for},
    },
    vulkan::{Access, Format, Framebuffer, Image, ImageUse, ResourceName},
};
use glam::{UVec2, Vec2};
use std::{collections::HashMap, ops::Range, sync::Arc};

pub(in crate::render::passes) const DEPTHS: ResourceName = "depth attachments";
const IDS: ResourceName = "id attachments";
/// Every device can allocate an image of this many texels of four bytes.
const MAX_TEXELS: u64 = 1 << 28;

/// What the views in one image have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    is_shadow: bool,
    /// The size of a whole camera, or the greatest that a shadow map can have.
    size: UVec2,
    /// The rows that the image holds.
    rows: Range<u32>,
}

impl Shape {
    fn image_size(&self) -> UVec2 {
        UVec2::new(self.size.x, self.rows.len() as u32)
    }
}

/// One layered depth image, and for cameras that the hardware draws an id image beside it.
pub(in crate::render::passes) struct Layers {
    shape: Shape,
    /// The raster view in each layer, in ascending order. The image also has layers for shadow maps that are empty now.
    pub views: Vec<u32>,
    /// The [`gpu::RasterView::first_draw`] of the first.
    pub(super) first_draw: u32,
    /// The greatest width and height among them.
    pub extent: UVec2,
    pub depths: Arc<Image>,
    pub(super) ids: Option<Arc<Image>>,
}

impl Layers {
    pub fn is_shadow(&self) -> bool {
        self.shape.is_shadow
    }

    pub(super) fn viewport_size(&self, config: &RenderConfig) -> u32 {
        viewport_size_for(config, self.shape.size)
    }

    pub(super) fn framebuffer(&self, config: &RenderConfig) -> Framebuffer<'_> {
        let corner = -Vec2::new(0.0, self.shape.rows.start as f32) - gpu::GUARD_PIXELS as f32;
        let viewport_size = Vec2::splat(self.viewport_size(config) as f32);
        let framebuffer = Framebuffer::new(self.extent).with_viewport(corner, viewport_size).with_depth(&self.depths);
        self.ids.as_ref().map_or(framebuffer, |ids| framebuffer.with_color(ids))
    }
}

pub(in crate::render::passes) struct Attachments(Vec<Layers>);

impl Attachments {
    /// Also tells each of `raster_views` its layer and its draw. Shadow maps get none unless the hardware draws them.
    pub(super) fn new(
        graph: &mut Graph,
        batch: &ViewBatch,
        shadow_maps: &ShadowMaps,
        split: Split,
        raster_views: &mut [gpu::RasterView],
    ) -> Result<Self> {
        // Without the hardware rasteriser, a camera's attachment is only filled for a ticket, which a batch of worlds has none of.
        let cameras = (0..).zip(&batch.bands).filter(|(_, band)| split.uses_hardware() || band.view.world.is_none());
        let cameras = cameras.map(|(view, band)| {
            (Shape { is_shadow: false, size: band.view.size(), rows: band.rasterized.rows.clone() }, Some(view))
        });
        let shadows = shadow_maps.slots.iter().filter(|_| split.uses_hardware());
        let shadows = shadows
            .map(|slot| (Shape { is_shadow: true, size: UVec2::splat(slot.size), rows: 0..slot.size }, slot.view));

        let mut all = Vec::new();
        let mut first_draw = 0;
        for (shape, slots) in group_by_shape(graph.config(), cameras.chain(shadows)) {
            let usage = ImageUse::Attachment { layers: slots.len() as u32 };
            let mut acquire =
                |name, format| graph.transient_image(ImageDesc { name, format, usage }, shape.image_size());
            let depths = acquire(DEPTHS, Format::DEPTH32_FLOAT)?;
            let has_ids = !shape.is_shadow && split.uses_hardware();
            let ids = has_ids.then(|| acquire(IDS, Format::R32_UINT)).transpose()?;

            let views: Vec<u32> = slots.into_iter().flatten().collect();
            let mut extent = UVec2::ZERO;
            for (layer, &view) in (0..).zip(&views) {
                let view = &mut raster_views[view as usize];
                view.layer = layer;
                view.first_draw = first_draw + layer;
                extent = extent.max(view.size.as_uvec2().min(shape.image_size()));
            }
            let layers = all.push_mut(Layers { shape, views, first_draw, extent, depths, ids });
            first_draw += layers.views.len() as u32;
        }
        Ok(Self(all))
    }

    /// The images that hold a view.
    pub fn iter(&self) -> impl Iterator<Item = &Layers> {
        self.0.iter().filter(|layers| !layers.views.is_empty())
    }
}

impl Resource for Attachments {
    /// A pass takes the images from [`Self::iter`].
    type Binding = ();

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) {
        pass.access(DEPTHS, access);
        pass.access(IDS, access);
    }
}

/// Gathers views of equal shapes, in their order, as far as the limits of one image allow.
fn group_by_shape(
    config: &RenderConfig,
    views: impl Iterator<Item = (Shape, Option<u32>)>,
) -> Vec<(Shape, Vec<Option<u32>>)> {
    let mut groups: Vec<(Shape, Vec<Option<u32>>)> = Vec::new();
    let mut latest = HashMap::<Shape, usize>::new();
    for (shape, view) in views {
        let fitting = MAX_TEXELS / shape.image_size().as_u64vec2().element_product();
        let max_layers = fitting.min(config.device.max_layers().into()) as usize;
        match latest.get(&shape).filter(|&&index| groups[index].1.len() < max_layers) {
            Some(&index) => groups[index].1.push(view),
            None => {
                latest.insert(shape.clone(), groups.len());
                groups.push((shape, vec![view]));
            }
        }
    }
    groups
}
