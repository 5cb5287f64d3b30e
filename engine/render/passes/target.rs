//! The handle to a render target's image.

use crate::{
    render::{
        gpu,
        graph::{Pass, Resource},
    },
    vulkan::{Access, Image},
};

/// `Rgba8Unorm` that holds encoded sRGB, premultiplied by alpha.
pub(in crate::render) struct Target<'a>(pub &'a Image);

impl Resource for Target<'_> {
    type Binding = gpu::Target;

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) -> gpu::Target {
        pass.access("target", access);
        let viewports = pass.per_view(|view| gpu::Viewport {
            corner: view.viewport.corner(),
            visible_min: view.visible.corner(),
            visible_max: view.visible.corner() + view.visible.size().as_ivec2(),
        });
        gpu::Target { image: self.0.storage_index().expect("a target is a storage image"), viewports }
    }
}
