//! Handles that stand for one image in each view.

use super::{
    pass::{Pass, Resource},
    recording::Graph,
    tables::PerView,
    views::Views,
};
use crate::{
    Result,
    render::{frame_view::FrameView, gpu},
    vulkan::{Access, Format, Image, ImageInfo, ImageUse, ResourceName},
};
use glam::UVec2;
use std::{rc::Rc, sync::Arc};

/// What an image is, but for its size.
#[derive(Clone, Copy)]
pub(in crate::render) struct ImageDesc {
    /// Debuggers show it. It also keys the pool, a view's history and the barriers, so it must be the image's own.
    pub name: ResourceName,
    pub format: Format,
    pub usage: ImageUse,
}

impl ImageDesc {
    /// An image that shaders write and sample.
    pub const fn storage(name: ResourceName, format: Format) -> Self {
        Self { name, format, usage: ImageUse::Color }
    }

    pub fn sized(self, size: UVec2) -> ImageInfo {
        ImageInfo { size, format: self.format, usage: self.usage }
    }
}

/// One image in each of some views. A view that has no use for it has none. Clones stand for the same images.
#[derive(Clone, Default)]
pub(in crate::render) struct ViewImages(Option<Rc<Images>>);

struct Images {
    names: Vec<ResourceName>,
    /// By [`FrameView::index`], from that of the first view.
    images: Vec<Option<Arc<Image>>>,
    first_view: usize,
    /// Each image's indices in the bindless tables of storage images and of sampled images.
    indices: PerView<UVec2>,
}

impl Graph<'_> {
    /// One image from the pool, whose contents are undefined. The caller makes a handle of it, under the same name.
    pub fn transient_image(&mut self, desc: ImageDesc, size: UVec2) -> Result<Arc<Image>> {
        self.state.pool.image(&mut self.recorder, desc.name, desc.sized(size))
    }

    /// Images from the pool, whose contents are undefined. A view for which `size_of` gives `None` gets none.
    pub fn transient_images(
        &mut self,
        desc: ImageDesc,
        views: &Views<'_>,
        size_of: impl Fn(&FrameView<'_>) -> Option<UVec2>,
    ) -> Result<ViewImages> {
        let mut acquire = |size| self.transient_image(desc, size);
        let images = views.iter().map(|view| size_of(view).map(&mut acquire).transpose());
        Ok(ViewImages::from_parts(vec![desc.name], views, images.collect::<Result<_>>()?))
    }

    /// Images of their views' size that keep their contents from one frame to the next, until the view is resized.
    pub fn history_images(
        &mut self,
        desc: ImageDesc,
        views: &Views<'_>,
        is_needed: impl Fn(&FrameView<'_>) -> bool,
    ) -> Result<ViewImages> {
        let mut acquire = |view: &FrameView<'_>| {
            let mut kept = view.stack.history.image(desc.name);
            if kept.as_ref().is_none_or(|image| image.size() != view.size()) {
                let name = format!("view {}'s {}", view.number, desc.name);
                *kept = Some(Arc::new(self.recorder.create_image(&name, desc.sized(view.size()))?));
            }
            Ok(kept.clone())
        };
        let images = views.iter().map(|view| if is_needed(view) { acquire(view) } else { Ok(None) });
        Ok(ViewImages::from_parts(vec![desc.name], views, images.collect::<Result<_>>()?))
    }
}

impl ViewImages {
    /// A handle to images that something else owns.
    pub fn import(
        name: ResourceName,
        views: &Views<'_>,
        image_of: impl Fn(&FrameView<'_>) -> Option<Arc<Image>>,
    ) -> Self {
        Self::from_parts(vec![name], views, views.iter().map(image_of).collect())
    }

    /// Each view's image from this handle if it has one, and otherwise from `fallback`.
    pub fn or(&self, fallback: &Self, views: &Views<'_>) -> Self {
        let (Some(own), Some(other)) = (&self.0, &fallback.0) else {
            return Self(self.0.clone().or(fallback.0.clone()));
        };
        let images = views.iter().map(|view| self.get(view).or(fallback.get(view)).cloned()).collect();
        Self::from_parts([&own.names[..], &other.names].concat(), views, images)
    }

    /// The same handle without the images of the views for which `is_kept` is false.
    pub fn only(&self, views: &Views<'_>, is_kept: impl Fn(&FrameView<'_>) -> bool) -> Self {
        let Some(own) = &self.0 else { return Self::default() };
        let images = views.iter().map(|view| self.get(view).filter(|_| is_kept(view)).cloned()).collect();
        Self::from_parts(own.names.clone(), views, images)
    }

    pub fn get(&self, view: &FrameView<'_>) -> Option<&Arc<Image>> {
        let own = self.0.as_ref()?;
        own.images.get(view.index.checked_sub(own.first_view)?)?.as_ref()
    }

    pub fn has(&self, view: &FrameView<'_>) -> bool {
        self.get(view).is_some()
    }

    pub fn size(&self, view: &FrameView<'_>) -> Option<UVec2> {
        self.get(view).map(|image| image.size())
    }

    /// Whether no view has an image.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// `images` has an entry for each of the views, in their order.
    pub fn from_parts(names: Vec<ResourceName>, views: &Views<'_>, images: Vec<Option<Arc<Image>>>) -> Self {
        if images.iter().all(Option::is_none) {
            return Self::default();
        }
        let indices_of = |image: &Option<Arc<Image>>| match image {
            Some(image) => UVec2::new(image.storage_index().unwrap_or(gpu::NONE), image.texture_index()),
            None => UVec2::splat(gpu::NONE),
        };
        let indices = PerView::new(views, images.iter().map(indices_of));
        let span = views.span();
        let mut spread = vec![None; span.len()];
        views.iter().zip(images).for_each(|(view, image)| spread[view.index - span.start] = image);
        Self(Some(Rc::new(Images { names, images: spread, first_view: span.start, indices })))
    }
}

impl Resource for ViewImages {
    type Binding = gpu::ViewImage;

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) -> gpu::ViewImage {
        let Some(own) = &self.0 else { return gpu::ViewImage { indices: pass.absent_table() } };
        own.names.iter().for_each(|name| pass.access(name, access));
        gpu::ViewImage { indices: pass.read(&own.indices) }
    }
}
