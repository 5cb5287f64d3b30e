//! Commands that are recorded once and replayed in any number of submissions, at no cost to the host for what is in them.
//!
//! Whoever makes a recording keeps alive all that it uses. What is dropped while it is being made is kept by the recording.

use super::{context::Context, queue::Queue, recorder::Recorder, retire::Retired};
use crate::Result;
use ash::vk;

pub(crate) struct Recording {
    /// It has ended, and holds the command buffers, their descriptor sets and their staging memory.
    context: Context,
    held: Vec<Retired>,
    dispatches: u64,
    table_generation: u64,
}

impl Queue {
    /// No other recorder may be open. It must be passed to [`Self::finish_reusable`], even after an error.
    pub fn record_reusable(&mut self) -> Result<Recorder> {
        let mut context = Context::new(&self.device)?;
        context.is_reusable = true;
        let recorder = Recorder::begin(context, self.layout.clone(), false)?;
        *self.device.retiring.held.lock() = Some(Vec::new());
        Ok(recorder)
    }

    pub fn finish_reusable(&mut self, mut recorder: Recorder) -> Result<Recording> {
        let ended = recorder.end();
        let Recorder { context, dispatches, new_images, table_copies, .. } = recorder;
        let table_generation = self.device.tables.lock().generation();
        let held = self.device.retiring.held.lock().take().unwrap_or_default();
        let recording = Recording { context, held, dispatches, table_generation };
        ended?;

        let mut once = self.record()?;
        for (image, aspect) in new_images {
            once.change_layout(image, aspect, vk::ImageLayout::UNDEFINED, vk::ImageLayout::GENERAL);
        }
        once.full_barrier();
        table_copies.into_iter().for_each(|(staging, table, region)| once.copy_regions(staging, table, &[region]));
        self.submit(once)?;
        Ok(recording)
    }
}

impl Recording {
    /// False once a bindless table that it binds has been replaced. It may then not be replayed in a later submission.
    pub fn is_valid(&self) -> bool {
        self.context.device.tables.lock().generation() == self.table_generation
    }

    /// What its last replay sent with [`Recorder::send_feedback`]. It must have been replayed, and every replay completed.
    pub fn feedback(&self) -> impl Iterator<Item = &[u8]> {
        self.context.feedback.iter().map(|staged| self.context.staging.bytes(staged))
    }
}

impl Recorder {
    pub fn is_reusable(&self) -> bool {
        self.context.is_reusable
    }

    /// The recording must have been valid when this recorder began.
    pub fn replay(&mut self, recording: &Recording) -> Result<()> {
        self.dispatches += recording.dispatches;
        self.insert(&recording.context.sequence)?;

        let timer = &recording.context.timer;
        let context = &mut self.context;
        let staged = context.staging.allocate(&context.device, timer.passes().len() as u64 * 8)?;
        timer.copy_timestamps(context.commands, context.staging.buffer(&staged).raw, staged.bytes.start);
        context.replays.push((timer.passes().to_vec(), staged));
        Ok(())
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.held.drain(..).for_each(|retired| self.context.device.retire(retired));
    }
}
