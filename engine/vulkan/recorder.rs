//! Records one submission as a sequence of named passes, each of which sees all that the earlier ones wrote.

use super::{
    Buffer, Device, During, Image, Pipeline, PipelineLayout, image::whole_image, pipeline::PUSH_BYTES, queue::Context,
};
use crate::Result;
use ash::vk;
use bytemuck::Pod;
use glam::{UVec2, UVec3, Vec2};
use std::{ffi::CString, sync::Arc};

const SETS_PER_POOL: usize = 16;

pub(crate) struct Recorder {
    pub(super) context: Context,
    layout: Arc<PipelineLayout>,
    buffer_set: Option<vk::DescriptorSet>,
    /// What the last pipeline was given: its kind, its buffers and the tables.
    bound: Option<(vk::PipelineBindPoint, Option<vk::DescriptorSet>, [vk::DescriptorSet; 4])>,
    in_pass: bool,
    /// Set once a swapchain image has been acquired for this submission.
    pub(super) ready_to_present: Option<vk::Semaphore>,
}

/// Where a draw goes.
pub(crate) struct Canvas<'a> {
    pub(super) attachment: Option<(vk::ImageView, vk::ImageLayout, vk::AttachmentLoadOp)>,
    is_depth: bool,
    /// The corner and size of the pixels that may be touched.
    area: (UVec2, UVec2),
    /// The corner and size of the rectangle that clip space fills.
    viewport: (Vec2, Vec2),
    image: std::marker::PhantomData<&'a Image>,
}

impl<'a> Canvas<'a> {
    /// No attachment: the fragment shader writes buffers.
    pub fn bare(size: UVec2) -> Self {
        let (area, viewport) = ((UVec2::ZERO, size), (Vec2::ZERO, size.as_vec2()));
        Self { attachment: None, is_depth: false, area, viewport, image: std::marker::PhantomData }
    }

    /// Over what the image holds.
    pub fn color(image: &'a Image) -> Self {
        let attachment = Some((image.view, vk::ImageLayout::GENERAL, vk::AttachmentLoadOp::LOAD));
        Self { attachment, ..Self::bare(image.size()) }
    }

    /// The area is first cleared to 0, the far end of reversed depth.
    pub fn cleared_depth(image: &'a Image) -> Self {
        let attachment = Some((image.view, vk::ImageLayout::GENERAL, vk::AttachmentLoadOp::CLEAR));
        Self { attachment, is_depth: true, ..Self::bare(image.size()) }
    }

    /// Touches only this part, which must lie inside the image.
    pub fn within(self, corner: UVec2, size: UVec2) -> Self {
        assert!((corner + size).cmple(self.area.1).all(), "a draw must stay inside its image");
        Self { area: (corner, size), ..self }
    }

    pub fn with_viewport(self, corner: Vec2, size: Vec2) -> Self {
        Self { viewport: (corner, size), ..self }
    }
}

impl Recorder {
    pub(super) fn begin(context: Context, layout: Arc<PipelineLayout>) -> Result<Self> {
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the context is new or recycled, so its command buffer is in the initial state.
        unsafe { context.device.raw.begin_command_buffer(context.commands, &info) }.during("recording")?;
        Ok(Self { context, layout, buffer_set: None, bound: None, in_pass: false, ready_to_present: None })
    }

    pub(super) fn end(mut self) -> Result<(Context, Option<vk::Semaphore>)> {
        self.end_pass();
        self.context.timer.mark(self.context.commands, "end");
        self.memory_barrier(vk::PipelineStageFlags2::HOST, vk::AccessFlags2::HOST_READ);
        // SAFETY: the command buffer is recording, and every render pass and label has been ended.
        unsafe { self.context.device.raw.end_command_buffer(self.context.commands) }.during("recording")?;
        Ok((self.context, self.ready_to_present))
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.context.device
    }

    /// Whether a swapchain image has been acquired for it.
    pub fn presents(&self) -> bool {
        self.ready_to_present.is_some()
    }

    /// Starts a pass: timed, labelled, and behind a barrier. Commands within a pass may overlap.
    pub fn pass(&mut self, name: &'static str) {
        self.end_pass();
        // Lavapipe takes a timestamp only at the next barrier.
        self.context.timer.mark(self.context.commands, name);
        self.barrier();
        if let (Some(debug), Ok(name)) = (&self.context.device.debug, CString::new(name)) {
            let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
            // SAFETY: the command buffer is recording, and `end_pass` closes the label.
            unsafe { debug.cmd_begin_debug_utils_label(self.context.commands, &label) };
            self.in_pass = true;
        }
    }

    fn end_pass(&mut self) {
        if let (Some(debug), true) = (&self.context.device.debug, std::mem::take(&mut self.in_pass)) {
            // SAFETY: `pass` opened a label in this command buffer.
            unsafe { debug.cmd_end_debug_utils_label(self.context.commands) };
        }
    }

    /// Makes later commands wait for all earlier ones, those of earlier submissions too.
    pub fn barrier(&mut self) {
        let access = vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE;
        self.memory_barrier(vk::PipelineStageFlags2::ALL_COMMANDS, access);
    }

    fn memory_barrier(&mut self, stage: vk::PipelineStageFlags2, access: vk::AccessFlags2) {
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(stage)
            .dst_access_mask(access)];
        let dependency = vk::DependencyInfo::default().memory_barriers(&barriers);
        // SAFETY: the command buffer is recording outside a render pass.
        unsafe { self.device().sync.cmd_pipeline_barrier2(self.context.commands, &dependency) };
    }

    pub(super) fn change_layout(
        &mut self,
        image: vk::Image,
        aspect: vk::ImageAspectFlags,
        from: vk::ImageLayout,
        to: vk::ImageLayout,
    ) {
        let barriers = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to)
            .image(image)
            .subresource_range(whole_image(aspect))];
        let dependency = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        // SAFETY: the command buffer is recording outside a render pass, and callers know the image's layout.
        unsafe { self.device().sync.cmd_pipeline_barrier2(self.context.commands, &dependency) };
    }

    /// Gives the passes that follow their buffers, each with its binding.
    pub fn use_buffers(&mut self, buffers: &[(u32, &Buffer)]) -> Result<()> {
        let Context { device, descriptor_pools, sets_used, .. } = &mut self.context;
        if *sets_used == descriptor_pools.len() * SETS_PER_POOL {
            let descriptor_count = SETS_PER_POOL as u32 * self.layout.binding_count;
            let kinds = [vk::DescriptorType::STORAGE_BUFFER, vk::DescriptorType::UNIFORM_BUFFER];
            let sizes = kinds.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count });
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL as u32).pool_sizes(&sizes);
            // SAFETY: the device is alive, and `info` borrows only locals.
            let pool = unsafe { device.raw.create_descriptor_pool(&info, None) }.during("a descriptor pool")?;
            device.name(pool, "frame buffers");
            descriptor_pools.push(pool);
        }
        let layouts = [self.layout.buffer_set];
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(descriptor_pools[*sets_used / SETS_PER_POOL]);
        // SAFETY: the pool is this context's alone, and has room.
        let set =
            unsafe { device.raw.allocate_descriptor_sets(&info.set_layouts(&layouts)) }.during("a descriptor set")?[0];
        device.name(set, "frame buffers");
        *sets_used += 1;

        let first = |buffer: &Buffer, range: u64| [vk::DescriptorBufferInfo { buffer: buffer.raw, offset: 0, range }];
        let storage = buffers
            .iter()
            .map(|&(binding, buffer)| (binding, vk::DescriptorType::STORAGE_BUFFER, first(buffer, vk::WHOLE_SIZE)));
        let uniform =
            buffers.iter().filter(|&&(binding, _)| binding < self.layout.uniform_count).map(|&(binding, buffer)| {
                let range = buffer.size().min(device.adapter.limits.max_uniform_buffer_range.into());
                (self.layout.binding_count + binding, vk::DescriptorType::UNIFORM_BUFFER, first(buffer, range))
            });
        let infos: Vec<_> = storage.chain(uniform).collect();
        let write = vk::WriteDescriptorSet::default().dst_set(set);
        let writes: Vec<_> = infos
            .iter()
            .map(|(binding, kind, info)| write.dst_binding(*binding).descriptor_type(*kind).buffer_info(info))
            .collect();
        // SAFETY: the set is new, and the buffers are borrowed, so alive.
        unsafe { device.raw.update_descriptor_sets(&writes, &[]) };
        self.buffer_set = Some(set);
        Ok(())
    }

    pub(super) fn bind<T: Pod>(&mut self, pipeline: &Pipeline, constants: &T) {
        const { assert!(size_of::<T>() <= PUSH_BYTES as usize) };
        let (device, commands, layout) = (&self.context.device, self.context.commands, self.layout.raw);
        let (raw, tables) = (&device.raw, device.tables.lock().sets());
        let sets = (pipeline.bind_point, self.buffer_set, tables);
        // SAFETY: the command buffer is recording, and every pipeline and set was made for this layout.
        unsafe {
            raw.cmd_bind_pipeline(commands, pipeline.bind_point, pipeline.raw);
            if self.bound.replace(sets) != Some(sets) {
                if let Some(set) = self.buffer_set {
                    raw.cmd_bind_descriptor_sets(commands, pipeline.bind_point, layout, 0, &[set], &[]);
                }
                raw.cmd_bind_descriptor_sets(commands, pipeline.bind_point, layout, 1, &tables, &[]);
            }
            raw.cmd_push_constants(commands, layout, vk::ShaderStageFlags::ALL, 0, bytemuck::bytes_of(constants));
        }
    }

    /// No count may exceed 65,535, which is all that some devices allow.
    pub fn dispatch(&mut self, pipeline: &Pipeline, constants: &impl Pod, workgroups: UVec3) {
        assert!(workgroups.max_element() <= u16::MAX.into(), "large dispatches are folded or split");
        self.bind(pipeline, constants);
        // SAFETY: a compute pipeline and its sets are bound, and the counts are within every device's limits.
        unsafe { self.device().raw.cmd_dispatch(self.context.commands, workgroups.x, workgroups.y, workgroups.z) };
    }

    pub fn dispatch_indirect(&mut self, pipeline: &Pipeline, constants: &impl Pod, arguments: &Buffer, offset: usize) {
        self.bind(pipeline, constants);
        // SAFETY: a compute pipeline and its sets are bound; the shader that writes the arguments folds them to fit.
        unsafe { self.device().raw.cmd_dispatch_indirect(self.context.commands, arguments.raw, offset as u64) };
    }

    pub fn draw(
        &mut self,
        canvas: &Canvas<'_>,
        pipeline: &Pipeline,
        constants: &impl Pod,
        vertices: std::ops::Range<u32>,
    ) {
        self.render(canvas, pipeline, constants, |raw, commands| {
            // SAFETY: `render` has begun a render pass with a graphics pipeline bound.
            unsafe { raw.cmd_draw(commands, vertices.len() as u32, 1, vertices.start, 0) };
        });
    }

    pub fn draw_indirect(
        &mut self,
        canvas: &Canvas<'_>,
        pipeline: &Pipeline,
        constants: &impl Pod,
        draw: (&Buffer, usize),
    ) {
        // Mesa 25.0's lavapipe applies the last counted draw's count to any plain indirect draw that follows it.
        // So this one is counted too, by its own number of instances, which changes nothing.
        let (buffer, start, stride) = (draw.0.raw, draw.1 as u64, size_of::<vk::DrawIndirectCommand>() as u32);
        let count = start + std::mem::offset_of!(vk::DrawIndirectCommand, instance_count) as u64;
        self.render(canvas, pipeline, constants, |raw, commands| {
            // SAFETY: `render` has begun a render pass with a graphics pipeline bound.
            unsafe { raw.cmd_draw_indirect_count(commands, buffer, start, buffer, count, 1, stride) };
        });
    }

    /// Draws as many of the commands in `draws`, each `stride` bytes long, as the word at `count` says.
    pub fn draw_indirect_count(
        &mut self,
        canvas: &Canvas<'_>,
        pipeline: &Pipeline,
        constants: &impl Pod,
        (draws, stride): (&Buffer, usize),
        count: (&Buffer, usize),
    ) {
        let most = (draws.size() / stride as u64).min(self.device().max_indirect_draws().into()) as u32;
        self.render(canvas, pipeline, constants, |raw, commands| {
            // SAFETY: `render` has begun a render pass with a graphics pipeline bound, and `most` draws fit the buffer.
            unsafe {
                raw.cmd_draw_indirect_count(commands, draws.raw, 0, count.0.raw, count.1 as u64, most, stride as u32)
            };
        });
    }

    fn render(
        &mut self,
        canvas: &Canvas<'_>,
        pipeline: &Pipeline,
        constants: &impl Pod,
        draw: impl FnOnce(&ash::Device, vk::CommandBuffer),
    ) {
        self.bind(pipeline, constants);
        let ((corner, size), (origin, extent)) = (canvas.area, canvas.viewport);
        let offset = vk::Offset2D { x: corner.x as i32, y: corner.y as i32 };
        let area = vk::Rect2D { offset, extent: vk::Extent2D { width: size.x, height: size.y } };
        let viewport = vk::Viewport::default().x(origin.x).y(origin.y).width(extent.x).height(extent.y).max_depth(1.0);
        let attachment = canvas.attachment.map(|(view, layout, load)| {
            vk::RenderingAttachmentInfo::default().image_view(view).image_layout(layout).load_op(load)
        });
        let info = vk::RenderingInfo::default().render_area(area).layer_count(1);
        let info = match &attachment {
            Some(depth) if canvas.is_depth => info.depth_attachment(depth),
            color => info.color_attachments(color.as_slice()),
        };
        let (device, commands) = (self.device(), self.context.commands);
        // SAFETY: the command buffer is recording outside a render pass, and the area lies inside the attachment.
        unsafe {
            device.rendering.cmd_begin_rendering(commands, &info);
            device.raw.cmd_set_viewport(commands, 0, &[viewport]);
            device.raw.cmd_set_scissor(commands, 0, &[area]);
            draw(&device.raw, commands);
            device.rendering.cmd_end_rendering(commands);
        }
    }
}
