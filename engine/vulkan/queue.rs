//! The one queue: its submissions, and what comes back from them.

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
    layout: Arc<PipelineLayout>,
    timestamps_need_barrier: bool,
    submitted: u64,
    in_flight: VecDeque<(u64, Context)>,
    idle: Vec<Context>,
    /// Of submissions that were recycled in the middle of a frame.
    reports: Vec<Completed>,
}

impl Queue {
    /// Make only one for a device: `&mut self` is what keeps its use to one thread at a time.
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

    /// Starts the next submission. It must be submitted even after an error, since uploads count on it.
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
        self.device.retiring.horizon.store(submission, Ordering::SeqCst);
        Ok(recorder)
    }

    pub fn submit(&mut self, mut recorder: Recorder) -> Result<()> {
        recorder.end()?;
        let Recorder { context, ready_to_present, .. } = recorder;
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

    /// Submits what has been recorded, and has the recorder go on with the next submission.
    /// It must not have acquired an image.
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
