//! Records one numbered submission as a sequence of named passes, and inserts the barriers that their declared accesses
//! need.

use super::{
    buffer::Buffer,
    context::Context,
    device::Device,
    hazards::{Access, Hazards, ResourceName},
    image::{Image, ImageInfo, whole_image},
    pipeline::{PUSH_BYTES, Pipeline, PipelineLayout},
    ray_support::ADDRESS_ALIGNMENT,
    timer::UNTIMED,
    work::Work,
};
use crate::Result;
use ash::vk;
use glam::UVec3;
use std::{ffi::CString, ops::Range, sync::Arc};

/// A pipeline and the push constants that it runs with.
#[derive(Clone, Copy)]
pub(crate) struct Program<'a> {
    pub pipeline: &'a Pipeline,
    pub push_constants: &'a [u8],
}

/// The location of an indirect command's arguments.
#[derive(Clone, Copy)]
pub(crate) struct Indirect<'a> {
    pub buffer: &'a Buffer,
    pub offset: u64,
}

/// A range of a buffer that is bound in set 0.
#[derive(Clone, Copy, PartialEq)]
struct BufferBinding {
    buffer: vk::Buffer,
    offset: u64,
    size: u64,
}

#[derive(Clone, Copy, PartialEq)]
struct BoundSets {
    bind_point: vk::PipelineBindPoint,
    buffers: vk::DescriptorSet,
    tables: [vk::DescriptorSet; 4],
}

pub(crate) struct Recorder {
    pub(super) context: Context,
    layout: Arc<PipelineLayout>,
    hazards: Hazards,
    /// A pass that has begun but has recorded no command yet. Its barrier is deferred until it does.
    pending_pass: Option<&'static str>,
    pending_accesses: Vec<(ResourceName, Access)>,
    /// The name of the current timestamp interval and debug label.
    open_pass: Option<&'static str>,
    timestamps_need_barrier: bool,
    /// The bound buffers, indexed by their binding in set 0.
    buffers: Vec<Option<BufferBinding>>,
    /// The descriptor set that holds `buffers`, or `None` if they have changed since it was written.
    buffer_set: Option<vk::DescriptorSet>,
    bound: Option<BoundSets>,
    /// The estimate for the current command buffer.
    work: Work,
    /// The dispatches, draws and launches so far.
    pub(super) dispatches: u64,
    /// The images that a reusable recorder has made. Their layouts are changed once, and not in every replay.
    pub(super) new_images: Vec<(vk::Image, vk::ImageAspectFlags)>,
    /// Likewise, the copies from staging memory that fill its tables.
    pub(super) table_copies: Vec<(vk::Buffer, vk::Buffer, vk::BufferCopy)>,
    /// Whether this submission has to wait for its context's `image_acquired`.
    pub(super) has_acquired: bool,
    /// The semaphore that presentation waits on. It is set while a swapchain image is acquired.
    pub(super) ready_to_present: Option<vk::Semaphore>,
    /// Timeline semaphores that another API shares, each with its value.
    pub(super) external_wait: Option<(vk::Semaphore, u64)>,
    pub(super) external_signal: Option<(vk::Semaphore, u64)>,
}

impl Recorder {
    pub(super) fn begin(
        mut context: Context,
        layout: Arc<PipelineLayout>,
        timestamps_need_barrier: bool,
    ) -> Result<Self> {
        context.begin_commands()?;
        Ok(Self {
            context,
            hazards: Hazards::default(),
            pending_pass: None,
            pending_accesses: Vec::new(),
            open_pass: None,
            timestamps_need_barrier,
            buffers: vec![None; layout.desc.binding_count as usize],
            buffer_set: None,
            bound: None,
            work: Work::default(),
            dispatches: 0,
            new_images: Vec::new(),
            table_copies: Vec::new(),
            has_acquired: false,
            ready_to_present: None,
            external_wait: None,
            external_signal: None,
            layout,
        })
    }

    /// Ends the command buffers, with a barrier that makes all their writes visible to the host, and returns them.
    pub(super) fn end(&mut self) -> Result<Vec<vk::CommandBuffer>> {
        self.end_label();
        self.context.timer.write_timestamp(self.context.commands, "end");
        self.memory_barrier(vk::PipelineStageFlags2::HOST, vk::AccessFlags2::HOST_READ);
        Ok(self.context.end_commands()?.to_vec())
    }

    /// Announces the work of the commands that follow. If that is too much for the current command buffer, they go into
    /// a new one. Barriers reach across command buffers, so nothing else changes.
    pub fn add_work(&mut self, work: Work) {
        let is_too_much = self.work > Work::default() && self.work + work > self.device().max_submission();
        if is_too_much {
            let open_pass = self.open_pass;
            self.end_label();
            // Without memory for another command buffer, the work is better done in the current one than not at all.
            if self.context.begin_commands().is_ok() {
                self.work = Work::default();
                self.bound = None;
            }
            open_pass.into_iter().for_each(|name| self.begin_label(name));
        }
        self.work = self.work + work;
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.context.device
    }

    /// Starts a pass. There are no barriers between the commands of one pass. An empty pass costs nothing, and
    /// consecutive passes with the same name share a timestamp and a debug label.
    pub fn begin_pass(&mut self, name: &'static str, accesses: &[(ResourceName, Access)]) {
        self.pending_pass = Some(name);
        self.pending_accesses.clear();
        self.pending_accesses.extend_from_slice(accesses);
    }

    /// Returns the command buffer for a command of the current pass. The first call records the pass's barrier.
    pub(super) fn commands(&mut self) -> vk::CommandBuffer {
        let commands = self.context.commands;
        let Some(name) = self.pending_pass.take() else { return commands };
        let is_new_name = self.open_pass != Some(name);
        if is_new_name {
            self.end_label();
            self.context.timer.write_timestamp(commands, name);
        }
        if self.hazards.add_pass(&self.pending_accesses) {
            self.full_barrier();
        } else if is_new_name && self.timestamps_need_barrier {
            // Lavapipe takes a timestamp only at the next barrier. An empty barrier orders nothing, so the validation
            // layer still reports a pass that omits an access.
            self.pipeline_barrier(&vk::DependencyInfo::default());
        }
        if is_new_name {
            self.begin_label(name);
        }
        commands
    }

    /// Runs command buffers that were recorded earlier, as a pass that may access anything.
    pub(super) fn insert(&mut self, command_buffers: &[vk::CommandBuffer]) -> Result<()> {
        self.end_label();
        self.context.timer.write_timestamp(self.context.commands, UNTIMED);
        let length = self.context.sequence.len();
        self.context.begin_commands()?;
        self.context.sequence.splice(length..length, command_buffers.iter().copied());
        self.hazards = Hazards::default();
        self.pending_pass = None;
        self.work = Work::default();
        self.bound = None;
        Ok(())
    }

    fn begin_label(&mut self, name: &'static str) {
        self.open_pass = Some(name);
        if let Some(debug) = &self.context.device.raw.debug {
            let name = CString::new(name).unwrap_or_default();
            let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
            // SAFETY: the command buffer is recording, and `end_label` closes the label.
            unsafe { debug.cmd_begin_debug_utils_label(self.context.commands, &label) };
        }
    }

    fn end_label(&mut self) {
        if self.open_pass.take().is_some()
            && let Some(debug) = &self.context.device.raw.debug
        {
            // SAFETY: `begin_label` opened a label in this command buffer.
            unsafe { debug.cmd_end_debug_utils_label(self.context.commands) };
        }
    }

    /// Makes later commands wait for all earlier ones, those of earlier submissions too.
    pub(super) fn full_barrier(&mut self) {
        let access = vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE;
        self.memory_barrier(vk::PipelineStageFlags2::ALL_COMMANDS, access);
    }

    fn memory_barrier(&mut self, stage: vk::PipelineStageFlags2, access: vk::AccessFlags2) {
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(stage)
            .dst_access_mask(access)];
        self.pipeline_barrier(&vk::DependencyInfo::default().memory_barriers(&barriers));
    }

    pub(super) fn pipeline_barrier(&mut self, dependency: &vk::DependencyInfo<'_>) {
        // SAFETY: the command buffer is recording outside a render pass, and callers know each image's layout.
        unsafe { self.device().sync.cmd_pipeline_barrier2(self.context.commands, dependency) };
    }

    /// Makes an image in the general layout. Its contents are undefined.
    pub fn create_image(&mut self, name: &str, info: ImageInfo) -> Result<Image> {
        let image = Image::new(self.device(), name, info)?;
        if self.context.is_reusable {
            self.new_images.push((image.raw, info.format.aspect()));
        } else {
            self.change_layout(image.raw, info.format.aspect(), vk::ImageLayout::UNDEFINED, vk::ImageLayout::GENERAL);
        }
        Ok(image)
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
        self.pipeline_barrier(&vk::DependencyInfo::default().image_memory_barriers(&barriers));
    }

    /// Binds a buffer in set 0 for the rest of this submission. `offset` must be a multiple of 256, the largest
    /// alignment that a device may require.
    pub fn bind_buffer(&mut self, binding: u32, buffer: &Buffer, offset: u64) {
        assert!(offset.is_multiple_of(256) && offset < buffer.size(), "a binding must start inside its buffer");
        self.bind_range(binding, buffer.raw, offset..buffer.size());
    }

    pub(super) fn bind_range(&mut self, binding: u32, buffer: vk::Buffer, bytes: Range<u64>) {
        let wanted = Some(BufferBinding { buffer, offset: bytes.start, size: bytes.end - bytes.start });
        if std::mem::replace(&mut self.buffers[binding as usize], wanted) != wanted {
            self.buffer_set = None;
        }
    }

    fn write_buffer_set(&mut self) -> Result<vk::DescriptorSet> {
        let set = self.context.allocate_buffer_set(&self.layout)?;
        let layout = self.layout.desc;
        let mut descriptors = Vec::new();
        if let Some(addresses) = self.stage_addresses()? {
            descriptors.push((layout.address_binding(), vk::DescriptorType::UNIFORM_BUFFER, [addresses]));
        }
        let device = &self.context.device;
        for (binding, bound) in (0..).zip(&self.buffers) {
            let Some(BufferBinding { buffer, offset, size }) = *bound else { continue };
            let storage = vk::DescriptorBufferInfo { buffer, offset, range: size };
            descriptors.push((binding, vk::DescriptorType::STORAGE_BUFFER, [storage]));
            if binding < layout.uniform_count {
                let uniform = storage.range(size.min(device.max_uniform_bytes().into()));
                descriptors.push((layout.binding_count + binding, vk::DescriptorType::UNIFORM_BUFFER, [uniform]));
            }
        }
        let write = vk::WriteDescriptorSet::default().dst_set(set);
        let writes: Vec<_> = descriptors
            .iter()
            .map(|(binding, kind, info)| write.dst_binding(*binding).descriptor_type(*kind).buffer_info(info))
            .collect();
        // SAFETY: the set is new. Each buffer was alive when it was bound during this recording, so if it has been
        // dropped since, it waits on the retire queue for this submission.
        unsafe { device.raw.update_descriptor_sets(&writes, &[]) };
        Ok(set)
    }

    /// The uniform buffer by which shaders find the bound buffers, on a device that uses their addresses.
    fn stage_addresses(&mut self) -> Result<Option<vk::DescriptorBufferInfo>> {
        let Context { device, staging, .. } = &mut self.context;
        let Some(table) = &device.addresses else { return Ok(None) };
        let mut addresses = vec![device.address_of(table.lock().raw)];
        let address_of = |bound: BufferBinding| device.address_of(bound.buffer) + bound.offset;
        addresses.extend(self.buffers.iter().map(|bound| bound.map_or(0, address_of)));
        let range = size_of_val(addresses.as_slice()) as u64;
        let staged =
            staging.allocate_aligned(device, range, device.adapter.limits.min_uniform_buffer_offset_alignment)?;
        staging.bytes_mut(&staged).copy_from_slice(bytemuck::cast_slice(&addresses));
        Ok(Some(vk::DescriptorBufferInfo { buffer: staging.buffer(&staged).raw, offset: staged.bytes.start, range }))
    }

    /// Binds a pipeline, its descriptor sets and its push constants, and returns the command buffer.
    pub(super) fn bind(&mut self, program: Program<'_>) -> Result<vk::CommandBuffer> {
        assert!(program.push_constants.len() <= PUSH_BYTES, "push constants must fit every device");
        // Set 0 is bound even if it is empty, because GPU-assisted validation crashes on a gap among the bound sets.
        let buffers = self.buffer_set.map_or_else(|| self.write_buffer_set(), Ok)?;
        self.buffer_set = Some(buffers);
        self.add_work(Work::COMMAND);
        self.dispatches += 1;
        let commands = self.commands();
        let raw = &self.context.device.raw;
        let layout = program.pipeline.layout.raw;
        let bind_point = program.pipeline.bind_point;
        let tables = self.context.device.tables.lock().sets(program.pipeline.layout.tables);
        let sets = BoundSets { bind_point, buffers, tables };
        // SAFETY: the command buffer is recording, and every set's layout is defined as the pipeline's layout has it.
        unsafe {
            raw.cmd_bind_pipeline(commands, bind_point, program.pipeline.raw);
            if self.bound.replace(sets) != Some(sets) {
                raw.cmd_bind_descriptor_sets(commands, bind_point, layout, 0, &[buffers], &[]);
                raw.cmd_bind_descriptor_sets(commands, bind_point, layout, 1, &sets.tables, &[]);
            }
            raw.cmd_push_constants(commands, layout, vk::ShaderStageFlags::ALL, 0, program.push_constants);
        }
        Ok(commands)
    }

    /// No workgroup count may exceed 65,535, which is the limit on some devices.
    pub fn dispatch(&mut self, program: Program<'_>, workgroups: UVec3) -> Result<()> {
        assert!(workgroups.max_element() <= u16::MAX.into(), "large dispatches are folded or split");
        let commands = self.bind(program)?;
        // SAFETY: a compute pipeline and its sets are bound, and the counts are within every device's limits.
        unsafe { self.device().raw.cmd_dispatch(commands, workgroups.x, workgroups.y, workgroups.z) };
        Ok(())
    }

    pub fn dispatch_indirect(&mut self, program: Program<'_>, arguments: Indirect<'_>) -> Result<()> {
        let commands = self.bind(program)?;
        // SAFETY: a compute pipeline and its sets are bound. The shader that writes the arguments spreads a large count
        // over more dimensions, to stay within the limits.
        unsafe { self.device().raw.cmd_dispatch_indirect(commands, arguments.buffer.raw, arguments.offset) };
        Ok(())
    }

    /// Launches rays indirectly. `arguments` holds the width, height and depth, whose product must not exceed 2^30.
    pub fn trace_rays(&mut self, program: Program<'_>, arguments: Indirect<'_>) -> Result<()> {
        let commands = self.bind(program)?;
        let rays = self.device().rays();
        let table = program.pipeline.shader_table.as_ref().expect("rays are traced by a ray-tracing pipeline");
        let [generation, miss, hit] = [0, 1, 2].map(|group| vk::StridedDeviceAddressRegionKHR {
            device_address: table.address() + group * ADDRESS_ALIGNMENT,
            stride: rays.limits.handle_bytes,
            size: rays.limits.handle_bytes,
        });
        let callable = vk::StridedDeviceAddressRegionKHR::default();
        let sizes = arguments.buffer.address() + arguments.offset;
        // SAFETY: the pipeline and its sets are bound, and the regions are aligned records of its shader binding table.
        unsafe { rays.pipelines.cmd_trace_rays_indirect(commands, &generation, &miss, &hit, &callable, sizes) };
        Ok(())
    }
}
