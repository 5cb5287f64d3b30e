//! The single graphics and compute queue. It numbers submissions on the timeline semaphore, and collects their results.

use super::{
    context::{Completed, Context},
    device::Device,
    error::During,
    pipeline::PipelineLayout,
    recorder::Recorder,
};
use crate::Result;
use ash::vk;
use std::{
    collections::VecDeque,
    sync::{Arc, atomic::Ordering},
};

pub(crate) struct Queue {
    pub(super) device: Arc<Device>,
    pub(super) raw: vk::Queue,
    pub(super) layout: Arc<PipelineLayout>,
    timestamps_need_barrier: bool,
    submitted: u64,
    in_flight: VecDeque<(u64, Context)>,
    idle: Vec<Context>,
    /// The results of completed submissions, kept until `take_completed`. Some arrive in the middle of a frame.
    reports: Vec<Completed>,
}

impl Queue {
    /// Create only one per device, because `&mut self` provides the external synchronisation that `VkQueue` needs.
    pub fn new(device: &Arc<Device>, layout: &Arc<PipelineLayout>, timestamps_need_barrier: bool) -> Self {
        // SAFETY: the device was made with one queue of this family.
        let raw = unsafe { device.raw.get_device_queue(device.adapter.queue_family, 0) };
        device.raw.name(raw, "farview");
        Self {
            device: device.clone(),
            raw,
            layout: layout.clone(),
            timestamps_need_barrier,
            submitted: 0,
            in_flight: VecDeque::new(),
            idle: Vec::new(),
            reports: Vec::new(),
        }
    }

    /// The number of the last submission.
    pub fn submitted(&self) -> u64 {
        self.submitted
    }

    /// Starts recording the next submission. The caller must submit it even after an error, because the uploads in it
    /// are already considered done.
    pub fn record(&mut self) -> Result<Recorder> {
        self.begin(self.submitted + 1)
    }

    fn begin(&mut self, submission: u64) -> Result<Recorder> {
        #[cfg(feature = "test-hooks")]
        if self.device.faults.is_lost() {
            return Err(crate::Error::DeviceLost);
        }
        let context = self.idle.pop().map_or_else(|| Context::new(&self.device), Ok)?;
        let recorder = Recorder::begin(context, self.layout.clone(), self.timestamps_need_barrier)?;
        self.device.retiring.latest_submission.store(submission, Ordering::SeqCst);
        Ok(recorder)
    }

    pub fn submit(&mut self, mut recorder: Recorder) -> Result<()> {
        let command_buffers = recorder.end()?;
        self.device.counters.dispatches.fetch_add(recorder.dispatches, Ordering::Relaxed);
        let Recorder { context, has_acquired, ready_to_present, external_wait, external_signal, .. } = recorder;
        let all = |semaphore| {
            vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        };
        let at_value = |(semaphore, value)| all(semaphore).value(value);
        // Only the draw into the swapchain image has to wait for it.
        let acquired = all(context.image_acquired).stage_mask(vk::PipelineStageFlags2::COLOR_ATTACHMENT_OUTPUT);
        let completion = [all(self.device.timeline).value(self.submitted + 1)];
        for (index, &command_buffer) in command_buffers.iter().enumerate() {
            let mut waits = Vec::new();
            if index == 0 {
                waits.extend(has_acquired.then_some(acquired));
                waits.extend(external_wait.map(at_value));
            }
            let mut signals = Vec::new();
            let mut next_batch = None;
            if index + 1 == command_buffers.len() {
                signals.extend(ready_to_present.map(all));
                if let Some(signal) = external_signal {
                    // One batch's signals come in any order, and a completed submission must have raised this one.
                    signals.push(at_value(signal));
                    next_batch = Some(vk::SubmitInfo2::default().signal_semaphore_infos(&completion));
                } else {
                    signals.extend(completion);
                }
            }
            let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(command_buffer)];
            let info = vk::SubmitInfo2::default()
                .wait_semaphore_infos(&waits)
                .command_buffer_infos(&commands)
                .signal_semaphore_infos(&signals);
            let batches = Vec::from_iter(std::iter::once(info).chain(next_batch));
            // SAFETY: recording has ended, `&mut self` synchronises the queue, and every resource that the commands use
            // is alive or stays on the retire queue until this submission completes.
            unsafe { self.device.sync.queue_submit2(self.raw, &batches, vk::Fence::null()) }.during("a submission")?;
            self.device.counters.submissions.fetch_add(1, Ordering::Relaxed);
        }
        self.submitted += 1;
        self.in_flight.push_back((self.submitted, context));
        if self.device.adapter.is_instrumented {
            self.device.wait_for(self.submitted, &self.device.counters.pacing_waits)?;
        }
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

    /// Submits the commands recorded so far, and replaces `recorder` with one for the next submission. That takes over an
    /// acquired swapchain image.
    pub fn submit_part(&mut self, recorder: &mut Recorder) -> Result<()> {
        self.recycle()?;
        let mut next = self.begin(self.submitted + 2)?;
        next.ready_to_present = recorder.ready_to_present.take();
        self.submit(std::mem::replace(recorder, next))
    }

    /// Blocks until the queue is idle. A frame loop does this only between frames, to rebuild or close swapchains.
    pub fn wait_idle(&mut self) -> Result<Idle> {
        self.device.counters.queue_waits.fetch_add(1, Ordering::Relaxed);
        // SAFETY: `&mut self` synchronises access to the queue.
        unsafe { self.device.raw.queue_wait_idle(self.raw) }.during("waiting for the queue")?;
        Ok(Idle(()))
    }
}

/// A token that proves that the queue has been idle since the last frame.
pub(crate) struct Idle(());
