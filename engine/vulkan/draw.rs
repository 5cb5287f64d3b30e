//! Draw calls. Each is recorded in its own dynamic rendering pass.

use super::{
    image::Image,
    recorder::{Indirect, Program, Recorder},
};
use crate::Result;
use ash::vk;
use glam::{UVec2, Vec2};
use std::{marker::PhantomData, ops::Range};

/// The attachments, render area and viewport of a draw.
#[derive(Clone, Copy)]
pub(crate) struct Framebuffer<'a> {
    pub(super) color: Option<vk::RenderingAttachmentInfo<'static>>,
    depth: Option<vk::RenderingAttachmentInfo<'static>>,
    area: vk::Rect2D,
    layers: u32,
    viewport: vk::Viewport,
    images: PhantomData<&'a Image>,
}

impl<'a> Framebuffer<'a> {
    /// Creates a framebuffer with no attachments. A draw may use it as it is, if its fragment shader writes to buffers.
    pub fn new(size: UVec2) -> Self {
        let area = vk::Rect2D::default().extent(vk::Extent2D { width: size.x, height: size.y });
        let viewport = vk::Viewport::default().width(size.x as f32).height(size.y as f32).max_depth(1.0);
        Self { color: None, depth: None, area, layers: 1, viewport, images: PhantomData }
    }

    /// Adds a colour attachment, and keeps the image's contents.
    pub fn with_color(self, image: &'a Image) -> Self {
        Self { color: Some(self.attach(image, vk::AttachmentLoadOp::LOAD)), ..self }
    }

    /// Adds a layered depth attachment, and keeps its contents. A colour attachment must have as many layers.
    pub fn with_depth(self, image: &'a Image) -> Self {
        Self { depth: Some(self.attach(image, vk::AttachmentLoadOp::LOAD)), layers: image.layers, ..self }
    }

    /// Starts by clearing the render area's depth to 0, which is the far plane with reversed Z. The colour there is
    /// undefined until it is drawn.
    pub fn cleared(self) -> Self {
        let depth = self.depth.map(|depth| depth.load_op(vk::AttachmentLoadOp::CLEAR));
        let color = self.color.map(|color| color.load_op(vk::AttachmentLoadOp::DONT_CARE));
        Self { depth, color, ..self }
    }

    /// Restricts the render area and the scissor to this rectangle.
    pub fn with_scissor(self, corner: UVec2, size: UVec2) -> Self {
        assert!((corner + size).cmple(self.end()).all(), "a draw must stay inside its framebuffer");
        let offset = vk::Offset2D { x: corner.x as i32, y: corner.y as i32 };
        Self { area: vk::Rect2D { offset, extent: vk::Extent2D { width: size.x, height: size.y } }, ..self }
    }

    /// Maps clip space to this rectangle.
    pub fn with_viewport(self, corner: Vec2, size: Vec2) -> Self {
        Self { viewport: self.viewport.x(corner.x).y(corner.y).width(size.x).height(size.y), ..self }
    }

    fn attach(&self, image: &Image, load: vk::AttachmentLoadOp) -> vk::RenderingAttachmentInfo<'static> {
        assert!(self.end().cmple(image.size()).all(), "a draw must stay inside its attachments");
        let attachment = vk::RenderingAttachmentInfo::default().image_view(image.view);
        attachment.image_layout(vk::ImageLayout::GENERAL).load_op(load)
    }

    fn end(&self) -> UVec2 {
        let vk::Rect2D { offset, extent } = self.area;
        UVec2::new(offset.x as u32 + extent.width, offset.y as u32 + extent.height)
    }
}

/// The source of a draw's arguments.
pub(crate) enum Draw<'a> {
    Direct(Range<u32>),
    Instanced {
        vertices: u32,
        instances: u32,
    },
    /// `count` of `VkDrawIndirectCommand`, or of `VkDrawMeshTasksIndirectCommandEXT` for a pipeline with a mesh shader,
    /// `stride` bytes apart.
    Indirect {
        first: Indirect<'a>,
        count: u32,
        stride: u32,
    },
}

impl Recorder {
    pub fn draw(&mut self, program: Program<'_>, framebuffer: &Framebuffer<'_>, draw: Draw<'_>) -> Result<()> {
        if let Draw::Indirect { first, count, stride } = draw {
            let fits = first.offset + u64::from(count) * u64::from(stride) <= first.buffer.size();
            assert!(fits && count <= u16::MAX.into(), "indirect draws must fit their buffer and every device");
        }
        let command_buffer = self.bind(program)?;
        let device = self.device();
        let raw = &device.raw;
        let mut info = vk::RenderingInfo::default()
            .render_area(framebuffer.area)
            .layer_count(framebuffer.layers)
            .color_attachments(framebuffer.color.as_slice());
        if let Some(depth) = &framebuffer.depth {
            info = info.depth_attachment(depth);
        }
        // SAFETY: the command buffer is recording outside a render pass with a graphics pipeline bound, the area lies
        // inside the attachments, and the indirect draws were just checked.
        unsafe {
            device.rendering.cmd_begin_rendering(command_buffer, &info);
            raw.cmd_set_viewport(command_buffer, 0, &[framebuffer.viewport]);
            raw.cmd_set_scissor(command_buffer, 0, &[framebuffer.area]);
            match draw {
                Draw::Direct(vertices) => raw.cmd_draw(command_buffer, vertices.len() as u32, 1, vertices.start, 0),
                Draw::Instanced { vertices, instances } => raw.cmd_draw(command_buffer, vertices, instances, 0, 0),
                Draw::Indirect { count: 0, .. } => {}
                Draw::Indirect { first: Indirect { buffer, offset }, count, stride } => {
                    match device.mesh.as_ref().filter(|_| program.pipeline.has_mesh_shader) {
                        Some(mesh) => {
                            mesh.cmd_draw_mesh_tasks_indirect(command_buffer, buffer.raw, offset, count, stride)
                        }
                        None => raw.cmd_draw_indirect(command_buffer, buffer.raw, offset, count, stride),
                    }
                }
            }
            device.rendering.cmd_end_rendering(command_buffer);
        }
        Ok(())
    }
}
