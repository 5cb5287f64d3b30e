//! The one queue: submissions, what each needs while it is in flight, and what comes back from it.

use super::{Buffer, Device, During, Memory, PipelineLayout, Recorder, retire::Garbage, timer::Timer};
use crate::Result;
use ash::vk;
use std::{
    collections::VecDeque,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

pub(super) const FEEDBACK_WORDS: usize = 4;

/// What a completed submission reports.
pub(crate) struct Completed {
    pub passes: Vec<(&'static str, Duration)>,
    /// What it copied with [`Recorder::send_feedback`].
    pub feedback: Option<[u32; FEEDBACK_WORDS]>,
}

/// The objects of one submission. They are used again only after it has completed.
pub(super) struct Context {
    pub device: Arc<Device>,
    pub command_pool: vk::CommandPool,
    pub commands: vk::CommandBuffer,
    pub descriptor_pools: Vec<vk::DescriptorPool>,
    pub sets_used: usize,
    pub image_acquired: vk::Semaphore,
    pub timer: Timer,
    pub staging: Option<Buffer>,
    pub staging_used: u64,
    pub feedback: Buffer,
    pub has_feedback: bool,
}

impl Context {
    fn new(device: &Arc<Device>) -> Result<Self> {
        let mut context = Self {
            device: device.clone(),
            command_pool: vk::CommandPool::null(),
            commands: vk::CommandBuffer::null(),
            descriptor_pools: Vec::new(),
            sets_used: 0,
            timer: Timer::new(device),
            staging: None,
            staging_used: 0,
            feedback: Buffer::new(device, "feedback", size_of::<[u32; FEEDBACK_WORDS]>() as u64, Memory::Host)?,
            has_feedback: false,
            image_acquired: device.binary_semaphore("image acquired")?,
        };
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.adapter.queue_family);
        // SAFETY: the device is alive and has this queue family.
        context.command_pool = unsafe { device.raw.create_command_pool(&info, None) }.during("a command pool")?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(context.command_pool).command_buffer_count(1);
        // SAFETY: the pool is new, and this context's alone.
        context.commands = unsafe { device.raw.allocate_command_buffers(&info) }.during("a command buffer")?[0];
        device.name(context.command_pool, "frame");
        device.name(context.commands, "frame");
        Ok(context)
    }

    /// Call once its submission has completed.
    fn recycle(&mut self) -> Result<Completed> {
        let passes = self.timer.take()?;
        let has_feedback = std::mem::take(&mut self.has_feedback);
        let feedback = has_feedback.then(|| bytemuck::pod_read_unaligned(self.feedback.bytes()));
        // SAFETY: the only submission that used these pools has completed.
        unsafe {
            let raw = &self.device.raw;
            raw.reset_command_pool(self.command_pool, vk::CommandPoolResetFlags::empty()).during("a command pool")?;
            for &pool in &self.descriptor_pools {
                raw.reset_descriptor_pool(pool, vk::DescriptorPoolResetFlags::empty()).during("a descriptor pool")?;
            }
        }
        // A scene's first upload must not stay reserved for ever.
        self.staging.take_if(|staging| staging.size() > (self.staging_used * 4).max(1 << 20));
        (self.sets_used, self.staging_used) = (0, 0);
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

pub(crate) struct Queue {
    pub(super) device: Arc<Device>,
    pub(super) raw: vk::Queue,
    layout: Arc<PipelineLayout>,
    submitted: u64,
    in_flight: VecDeque<(u64, Context)>,
    idle: Vec<Context>,
    /// Of submissions that were recycled in the middle of a frame.
    reports: Vec<Completed>,
}

impl Queue {
    /// Make only one for a device: `&mut self` is what keeps its use to one thread at a time.
    pub fn new(device: &Arc<Device>, layout: &Arc<PipelineLayout>) -> Self {
        // SAFETY: the device was made with one queue of this family.
        let raw = unsafe { device.raw.get_device_queue(device.adapter.queue_family, 0) };
        device.name(raw, "farview");
        let (in_flight, idle) = (VecDeque::new(), Vec::new());
        Self { device: device.clone(), raw, layout: layout.clone(), submitted: 0, in_flight, idle, reports: Vec::new() }
    }

    /// The number of the last submission.
    pub fn submitted(&self) -> u64 {
        self.submitted
    }

    /// Starts the next submission. It must be submitted even after an error, since uploads count on it.
    pub fn record(&mut self) -> Result<Recorder> {
        self.begin(self.submitted + 1)
    }

    fn begin(&mut self, submission: u64) -> Result<Recorder> {
        self.device.check_alive()?;
        let context = self.idle.pop().map_or_else(|| Context::new(&self.device), Ok)?;
        let recorder = Recorder::begin(context, self.layout.clone())?;
        self.device.retiring.horizon.store(submission, Ordering::SeqCst);
        Ok(recorder)
    }

    pub fn submit(&mut self, recorder: Recorder) -> Result<()> {
        let (context, ready_to_present) = recorder.end()?;
        let all = |semaphore| {
            vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        };
        // Only the draw into the swapchain image has to wait for it.
        let wait = ready_to_present
            .map(|_| all(context.image_acquired).stage_mask(vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT));
        let mut signals = vec![all(self.device.timeline).value(self.submitted + 1)];
        signals.extend(ready_to_present.map(all));
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(context.commands)];
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait.as_slice())
            .command_buffer_infos(&commands)
            .signal_semaphore_infos(&signals);
        // SAFETY: the commands are fully recorded, the queue is ours alone, and all that they use is
        // alive or waits on the retire queue for this submission.
        unsafe { self.device.sync.queue_submit2(self.raw, &[info], vk::Fence::null()) }.during("a submission")?;
        self.submitted += 1;
        self.device.counters.submissions.fetch_add(1, Ordering::Relaxed);
        self.in_flight.push_back((self.submitted, context));
        Ok(())
    }

    /// The reports of the submissions that have completed since the last call, oldest first.
    pub fn take_completed(&mut self) -> Result<Vec<Completed>> {
        self.recycle()?;
        Ok(std::mem::take(&mut self.reports))
    }

    fn recycle(&mut self) -> Result<()> {
        let completed = self.device.completed()?;
        while let Some((_, mut context)) = self.in_flight.pop_front_if(|(number, _)| *number <= completed) {
            self.reports.push(context.recycle()?);
            self.idle.push(context);
        }
        Ok(())
    }

    /// Submits what has been recorded, and has the recorder go on with the next submission, which needs its buffers
    /// bound anew. It must not have acquired an image.
    pub fn submit_part(&mut self, recorder: &mut Recorder) -> Result<()> {
        assert!(!recorder.presents(), "an acquired image is drawn in one submission");
        self.recycle()?;
        let next = self.begin(self.submitted + 2)?;
        self.submit(std::mem::replace(recorder, next))
    }

    /// Stalls until the queue is empty. In a frame loop, only a boundary that rebuilds or closes swapchains does this.
    pub fn wait_idle(&mut self) -> Result<Idle> {
        self.device.counters.queue_waits.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the queue is ours alone.
        unsafe { self.device.raw.queue_wait_idle(self.raw) }.during("waiting for the queue")?;
        Ok(Idle(()))
    }
}

/// Proof that the queue was waited for at this frame boundary.
pub(crate) struct Idle(());
