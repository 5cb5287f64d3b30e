//! Draw calls. Each is recorded in its own dynamic rendering pass.

use super::{
    buffer::Buffer,
    image::Image,
    recorder::{Indirect, Program, Recorder},
};
use crate::Result;
use ash::vk;
use glam::{UVec2, Vec2};
use std::{marker::PhantomData, mem::offset_of, ops::Range};

/// The attachments, render area and viewport of a draw.
#[derive(Clone, Copy)]
pub(crate) struct Framebuffer<'a> {
    pub(super) color: Option<vk::RenderingAttachmentInfo<'static>>,
    depth: Option<vk::RenderingAttachmentInfo<'static>>,
    area: vk::Rect2D,
    viewport: vk::Viewport,
    images: PhantomData<&'a Image>,
}

impl<'a> Framebuffer<'a> {
    /// Creates a framebuffer with no attachments. A draw may use it as it is, if its fragment shader writes to buffers.
    pub fn new(size: UVec2) -> Self {
        let area = vk::Rect2D::default().extent(vk::Extent2D { width: size.x, height: size.y });
        let viewport = vk::Viewport::default().width(size.x as f32).height(size.y as f32).max_depth(1.0);
        Self { color: None, depth: None, area, viewport, images: PhantomData }
    }

    /// Adds a colour attachment, and keeps the image's contents.
    pub fn with_color(self, image: &'a Image) -> Self {
        Self { color: Some(self.attach(image, vk::AttachmentLoadOp::LOAD)), ..self }
    }

    /// Adds a depth attachment. The render area is cleared to 0, which is the far plane with reversed Z.
    pub fn with_cleared_depth(self, image: &'a Image) -> Self {
        Self { depth: Some(self.attach(image, vk::AttachmentLoadOp::CLEAR)), ..self }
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
    /// One `VkDrawIndirectCommand`, of at most one instance.
    Indirect(Indirect<'a>),
    /// Multi-draw indirect. `commands` holds one command every `stride` bytes, and `count` points to their number.
    IndirectCount {
        commands: &'a Buffer,
        stride: u32,
        count: Indirect<'a>,
    },
}

impl Recorder {
    pub fn draw(&mut self, program: Program<'_>, framebuffer: &Framebuffer<'_>, draw: Draw<'_>) -> Result<()> {
        let command_buffer = self.bind(program)?;
        let device = self.device();
        let raw = &device.raw;
        let mut info = vk::RenderingInfo::default()
            .render_area(framebuffer.area)
            .layer_count(1)
            .color_attachments(framebuffer.color.as_slice());
        if let Some(depth) = &framebuffer.depth {
            info = info.depth_attachment(depth);
        }
        // SAFETY: the command buffer is recording outside a render pass with a graphics pipeline bound, the area lies
        // inside the attachments, and no more indirect draws are allowed than fit their buffer and the device's limit.
        unsafe {
            device.rendering.cmd_begin_rendering(command_buffer, &info);
            raw.cmd_set_viewport(command_buffer, 0, &[framebuffer.viewport]);
            raw.cmd_set_scissor(command_buffer, 0, &[framebuffer.area]);
            match draw {
                Draw::Direct(vertices) => raw.cmd_draw(command_buffer, vertices.len() as u32, 1, vertices.start, 0),
                Draw::Indirect(Indirect { buffer, offset }) => {
                    // Mesa 25.0's lavapipe applies the count of the last indirect-count draw to every plain indirect
                    // draw after it. So this uses an indirect count too: its own instance count, which is 0 or 1 and so
                    // gives the same result.
                    let count = offset + offset_of!(vk::DrawIndirectCommand, instance_count) as u64;
                    let stride = size_of::<vk::DrawIndirectCommand>() as u32;
                    raw.cmd_draw_indirect_count(command_buffer, buffer.raw, offset, buffer.raw, count, 1, stride);
                }
                Draw::IndirectCount { commands, stride, count: Indirect { buffer, offset } } => {
                    let max = (commands.size() / u64::from(stride)).min(device.max_indirect_draws().into()) as u32;
                    raw.cmd_draw_indirect_count(command_buffer, commands.raw, 0, buffer.raw, offset, max, stride);
                }
            }
            device.rendering.cmd_end_rendering(command_buffer);
        }
        Ok(())
    }
}
