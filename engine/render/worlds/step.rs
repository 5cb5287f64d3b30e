//! One step of a batch: uploads the poses, and draws the groups one after another.

use super::{
    copy_outputs::{copy_outputs, shared_destination},
    desc::WorldsDesc,
    gpu_worlds::GpuWorlds,
    output::BatchOutput,
    pictures::{Picture, Pictures},
    posing::GroupPasses,
    recorded::{Purpose, Recorded},
    request::{Poses, Step},
    shared_buffer::SharedBuffer,
    tables::WorldTables,
};
use crate::{
    Error, Result,
    render::{
        gpu,
        graph::{BufferDesc, BufferHandle, Graph},
        options::Frame,
        renderer::Renderer,
        scene::GpuScene,
    },
};
use std::sync::Arc;

/// What the groups of one step share.
struct StepInputs<'a> {
    step: &'a Step<'a>,
    poses: BufferHandle,
    order: Option<BufferHandle>,
    feedback: BufferHandle,
    on_host: Vec<(BatchOutput, Picture)>,
}

impl GpuWorlds {
    pub fn render(&mut self, renderer: &mut Renderer, step: &Step) -> Result<Pictures> {
        self.check_renderer(renderer)?;
        let count = self.check_worlds(step.worlds)?;
        self.check_step(step, count)?;
        step.semaphore.map_or(Ok(()), |(semaphore, value)| semaphore.check(renderer, value))?;
        self.finish_last_step(renderer)?;

        let mut on_host = Vec::new();
        for &output in self.desc.outputs.iter().filter(|&&output| shared_destination(step, output).is_none()) {
            let bytes = self.desc.bytes_per_world(output) * u64::from(count);
            on_host.push((
                output,
                Picture { buffer: self.pictures.acquire(&renderer.device, bytes)?, bytes: bytes as usize },
            ));
        }
        self.pictures.end_frame();
        let inputs = self.submit(renderer, |graph, worlds| worlds.upload_step(graph, step, count, on_host))?;
        for first in (0..count).step_by(self.group_size as usize) {
            let order = inputs.order.as_ref().map_or(gpu::NONE, |order| order.index());
            let group =
                gpu::WorldGroup { order, first, count: self.group_size.min(count - first), copies: self.group_size };
            self.draw_group(renderer, &inputs, group)?;
        }
        if let Some((semaphore, value)) = step.semaphore {
            self.submit(renderer, |graph, _| {
                graph.recorder().signal_external(&semaphore.0, value + 1);
                Ok(())
            })?;
        }
        Ok(Pictures { device: renderer.device.clone(), submission: self.last_submission, outputs: inputs.on_host })
    }

    fn check_step(&self, step: &Step, count: u32) -> Result<()> {
        let bodies = self.desc.rig.rest_scales.len() as u64;
        let wanted = u64::from(count) * bodies;
        let given = match step.poses {
            Poses::F32(poses) => poses.len() as u64,
            Poses::F64(poses) => poses.len() as u64,
            Poses::SharedF32(buffer) | Poses::SharedF64(buffer) => {
                return self
                    .check_shared("poses", buffer, wanted * pose_bytes(step))
                    .and(self.check_destinations(step, count));
            }
        };
        if given != wanted {
            return Err(Error::invalid(
                "poses",
                format!("there are {given}, and {count} worlds of {bodies} bodies need {wanted}"),
            ));
        }
        self.check_destinations(step, count)
    }

    fn check_destinations(&self, step: &Step, count: u32) -> Result<()> {
        for &(output, buffer) in step.destinations {
            if !self.desc.has(output) {
                return Err(Error::invalid("destination", format!("the batch does not have {output:?}")));
            }
            self.check_shared("destination", buffer, self.desc.bytes_per_world(output) * u64::from(count))?;
        }
        Ok(())
    }

    fn check_shared(&self, what: &'static str, buffer: &SharedBuffer, bytes: u64) -> Result<()> {
        if !Arc::ptr_eq(&buffer.0.device, &self.state.config.device) {
            return Err(Error::invalid(what, "the buffer is of another renderer"));
        }
        if buffer.size() < bytes {
            return Err(Error::invalid(what, format!("the buffer has {} bytes, and needs {bytes}", buffer.size())));
        }
        Ok(())
    }

    /// Drops the recordings whose lists have turned out too short.
    fn finish_last_step(&mut self, renderer: &mut Renderer) -> Result<()> {
        renderer.device.wait_for(self.last_submission, &renderer.device.counters.pacing_waits)?;
        for recorded in &mut self.recorded {
            let feedback = recorded.as_mut().map(|recorded| recorded.outgrown()).unwrap_or_default();
            recorded.take_if(|_| !feedback.is_empty());
            self.feedback.extend(feedback);
        }
        renderer.collect_completed()
    }

    /// Records one submission. It is submitted even if `record` fails.
    pub(super) fn submit<T>(
        &mut self,
        renderer: &mut Renderer,
        record: impl FnOnce(&mut Graph, &Parts) -> Result<T>,
    ) -> Result<T> {
        let mut graph =
            Graph::begin(&mut self.state, &mut renderer.queue, Frame::complete(0.0), &mut renderer.callbacks)?;
        let outcome = record(
            &mut graph,
            &Parts { desc: &self.desc, scene: &self.scene, tables: &self.tables, recorded: &self.recorded },
        );
        graph.submit()?;
        self.last_submission = renderer.queue.submitted();
        outcome
    }

    fn draw_group(&mut self, renderer: &mut Renderer, inputs: &StepInputs, group: gpu::WorldGroup) -> Result<()> {
        let has_boxes = self.desc.has(BatchOutput::Boxes);
        self.replay(renderer, Purpose::Pictures, group, |graph, passes, replay| {
            passes.pose(graph, inputs.step, &inputs.poses, &inputs.feedback)?;
            passes.pose_objects(graph, None)?;
            replay(graph)?;
            if has_boxes {
                passes.count_boxes(graph, false)?;
            }
            copy_outputs(graph, passes, inputs.step, &inputs.on_host, false)?;
            send_feedback(graph, &inputs.feedback)
        })?;
        for label in 0..if has_boxes { self.desc.rig.labels.len() } else { 0 } {
            self.replay(renderer, Purpose::IdsAlone, group, |graph, passes, replay| {
                passes.pose_objects(graph, Some(passes.desc.rig.labels[label].0))?;
                replay(graph)?;
                passes.count_boxes(graph, true)
            })?;
        }
        if !self.desc.outputs.iter().any(|output| output.is_label()) {
            return Ok(());
        }
        self.submit(renderer, |graph, parts| {
            let passes = parts.passes(group);
            passes.write_labels(graph)?;
            copy_outputs(graph, &passes, inputs.step, &inputs.on_host, true)
        })
    }

    /// Submits the commands of `record`, which calls its last argument to replay the frame. It first waits until only one
    /// earlier submission is unfinished, and fails if the application then cancels.
    fn replay(
        &mut self,
        renderer: &mut Renderer,
        purpose: Purpose,
        group: gpu::WorldGroup,
        record: impl FnOnce(&mut Graph, &GroupPasses, &dyn Fn(&mut Graph) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        renderer.device.wait_for(self.last_submission.saturating_sub(1), &renderer.device.counters.pacing_waits)?;
        renderer.collect_completed()?;
        renderer.callbacks.check_cancelled()?;
        self.record(renderer, purpose)?;
        self.submit(renderer, |graph, parts| {
            let recorded = parts.recorded[purpose as usize].as_ref().expect("it was just recorded");
            record(graph, &parts.passes(group), &|graph| graph.recorder().replay(&recorded.recording))
        })?;
        self.recorded[purpose as usize].iter_mut().for_each(|recorded| recorded.has_been_replayed = true);
        Ok(())
    }
}

/// What a submission of a batch is recorded from.
pub(super) struct Parts<'a> {
    desc: &'a WorldsDesc,
    scene: &'a GpuScene,
    pub tables: &'a WorldTables,
    recorded: &'a [Option<Recorded>],
}

impl Parts<'_> {
    fn passes(&self, group: gpu::WorldGroup) -> GroupPasses<'_> {
        GroupPasses { desc: self.desc, scene: self.scene, tables: self.tables, group }
    }

    fn upload_step<'a>(
        &self,
        graph: &mut Graph,
        step: &'a Step,
        count: u32,
        on_host: Vec<(BatchOutput, Picture)>,
    ) -> Result<StepInputs<'a>> {
        let bytes = u64::from(count) * u64::from(self.tables.worlds.body_count) * pose_bytes(step);
        let poses = graph.transient_buffer(BufferDesc::bindless("the poses of a step"), bytes)?;
        let feedback = graph.transient_buffer(BufferDesc::bindless("the feedback of a step"), FEEDBACK_BYTES)?;
        let order = step
            .worlds
            .map(|_| graph.transient_buffer(BufferDesc::bindless("the worlds of a step"), u64::from(count) * 4))
            .transpose()?;
        if let Some((semaphore, value)) = step.semaphore {
            graph.recorder().wait_for_external(&semaphore.0, value);
        }
        let recorder = graph.upload_pass();
        match step.poses {
            Poses::F32(values) => recorder.upload(&poses, values)?,
            Poses::F64(values) => recorder.upload(&poses, values)?,
            Poses::SharedF32(buffer) | Poses::SharedF64(buffer) => {
                recorder.copy_from_external(&buffer.0, &poses, bytes)
            }
        }
        if let Some((order, worlds)) = order.as_ref().zip(step.worlds) {
            recorder.upload(order, worlds)?;
        }
        recorder.zero(&feedback, FEEDBACK_BYTES);
        Ok(StepInputs { step, poses, order, feedback, on_host })
    }
}

const FEEDBACK_BYTES: u64 = size_of::<gpu::Feedback>() as u64;

fn pose_bytes(step: &Step) -> u64 {
    if step.poses.is_double() { 56 } else { 28 }
}

/// Reports the group's count of poses that are not finite, and starts the next group's from 0.
fn send_feedback(graph: &mut Graph, feedback: &BufferHandle) -> Result<()> {
    graph.upload_pass().send_feedback(feedback, 0..FEEDBACK_BYTES)?;
    graph.upload_pass().zero(feedback, FEEDBACK_BYTES);
    Ok(())
}
