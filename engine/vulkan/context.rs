//! The resources of one numbered submission: command buffers, descriptor pools, timestamp queries and staging memory. A
//! context is reused only after its submission has completed.

use super::{
    device::Device,
    error::During,
    pipeline::PipelineLayout,
    retire::Garbage,
    staging::{Staged, Staging},
    timer::Timer,
};
use crate::Result;
use ash::vk;
use std::{sync::Arc, time::Duration};

const SETS_PER_POOL: usize = 16;

/// The pass timings and the data read back from a completed submission.
pub(crate) struct Completed {
    pub passes: Vec<(&'static str, Duration)>,
    /// The bytes of each call of [`Recorder::send_feedback`](super::Recorder::send_feedback).
    pub feedback: Vec<Vec<u8>>,
}

pub(super) struct Context {
    pub device: Arc<Device>,
    command_pool: vk::CommandPool,
    command_buffers: Vec<vk::CommandBuffer>,
    /// How many of them have been begun. Each goes to the queue by itself; see `work.rs`.
    command_buffers_used: usize,
    /// The last of those.
    pub commands: vk::CommandBuffer,
    /// The command buffers to submit, in order. Those of recordings lie between its own.
    pub sequence: Vec<vk::CommandBuffer>,
    /// Whether it is that of a [`Recording`](super::Recording).
    pub is_reusable: bool,
    descriptor_pools: Vec<vk::DescriptorPool>,
    sets_used: usize,
    pub image_acquired: vk::Semaphore,
    pub timer: Timer,
    pub staging: Staging,
    pub feedback: Vec<Staged>,
    /// The passes of each recording that it replays, and the copy of their timestamps.
    pub replays: Vec<(Vec<&'static str>, Staged)>,
}

impl Context {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let mut context = Self {
            device: device.clone(),
            command_pool: vk::CommandPool::null(),
            command_buffers: Vec::new(),
            command_buffers_used: 0,
            commands: vk::CommandBuffer::null(),
            sequence: Vec::new(),
            is_reusable: false,
            descriptor_pools: Vec::new(),
            sets_used: 0,
            timer: Timer::new(device),
            staging: Staging::default(),
            feedback: Vec::new(),
            replays: Vec::new(),
            image_acquired: device.binary_semaphore("image acquired")?,
        };
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.adapter.queue_family);
        // SAFETY: the device is alive and has this queue family.
        context.command_pool = unsafe { device.raw.create_command_pool(&info, None) }.during("a command pool")?;
        device.raw.name(context.command_pool, "frame");
        Ok(context)
    }

    /// Makes `commands` a command buffer that has just begun recording.
    pub fn begin_commands(&mut self) -> Result<()> {
        let raw = &self.device.raw;
        if self.command_buffers_used == self.command_buffers.len() {
            let info = vk::CommandBufferAllocateInfo::default().command_pool(self.command_pool).command_buffer_count(1);
            // SAFETY: the pool is this context's alone.
            let commands = unsafe { raw.allocate_command_buffers(&info) }.during("a command buffer")?[0];
            raw.name(commands, "frame");
            self.command_buffers.push(commands);
        }
        let commands = self.command_buffers[self.command_buffers_used];
        type Usage = vk::CommandBufferUsageFlags;
        let usage = if self.is_reusable { Usage::SIMULTANEOUS_USE } else { Usage::ONE_TIME_SUBMIT };
        let info = vk::CommandBufferBeginInfo::default().flags(usage);
        // SAFETY: the command buffer is new or its pool has been reset since its last use, so it is in the initial state.
        unsafe { raw.begin_command_buffer(commands, &info) }.during("recording")?;
        self.commands = commands;
        self.sequence.push(commands);
        self.command_buffers_used += 1;
        Ok(())
    }

    /// Ends all that were begun, and returns the sequence. No render pass or label may be open in any.
    pub fn end_commands(&mut self) -> Result<&[vk::CommandBuffer]> {
        let used = &self.command_buffers[..self.command_buffers_used];
        for &commands in used {
            // SAFETY: the command buffer is recording, and every render pass and label in it has been ended.
            unsafe { self.device.raw.end_command_buffer(commands) }.during("recording")?;
        }
        Ok(&self.sequence)
    }

    /// Allocates an empty descriptor set with the layout of set 0.
    pub fn allocate_buffer_set(&mut self, layout: &PipelineLayout) -> Result<vk::DescriptorSet> {
        let raw = &self.device.raw;
        if self.sets_used == self.descriptor_pools.len() * SETS_PER_POOL {
            let descriptor_count = SETS_PER_POOL as u32 * layout.desc.binding_count;
            let kinds = [vk::DescriptorType::STORAGE_BUFFER, vk::DescriptorType::UNIFORM_BUFFER];
            let sizes = kinds.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count });
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL as u32).pool_sizes(&sizes);
            // SAFETY: the device is alive, and `info` borrows only locals.
            let pool = unsafe { raw.create_descriptor_pool(&info, None) }.during("a descriptor pool")?;
            raw.name(pool, "frame buffers");
            self.descriptor_pools.push(pool);
        }
        let layouts = [layout.buffer_set];
        let pool = self.descriptor_pools[self.sets_used / SETS_PER_POOL];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        // SAFETY: the pool is this context's alone, and has room.
        let set = unsafe { raw.allocate_descriptor_sets(&info) }.during("a descriptor set")?[0];
        raw.name(set, "frame buffers");
        self.sets_used += 1;
        Ok(set)
    }

    /// Collects the submission's results and resets the context for reuse. The submission must have completed.
    pub fn recycle(&mut self) -> Result<Completed> {
        let mut passes = self.timer.take_timings()?;
        for (names, staged) in self.replays.drain(..) {
            passes.extend(self.timer.intervals(&names, bytemuck::cast_slice(self.staging.bytes(&staged))));
        }
        let feedback = self.feedback.drain(..).map(|staged| self.staging.bytes(&staged).to_vec()).collect();
        // SAFETY: the only submission that used these pools has completed.
        unsafe {
            let raw = &self.device.raw;
            raw.reset_command_pool(self.command_pool, vk::CommandPoolResetFlags::empty()).during("a command pool")?;
            for &pool in &self.descriptor_pools {
                raw.reset_descriptor_pool(pool, vk::DescriptorPoolResetFlags::empty()).during("a descriptor pool")?;
            }
        }
        self.sets_used = 0;
        self.command_buffers_used = 0;
        self.sequence.clear();
        self.staging.reset();
        Ok(Completed { passes, feedback })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.device.retire(Garbage::CommandPool(self.command_pool));
        self.device.retire(Garbage::Semaphore(self.image_acquired));
        self.descriptor_pools.iter().for_each(|&pool| self.device.retire(Garbage::DescriptorPool(pool)));
    }
}
