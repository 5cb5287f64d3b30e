//! Faults that farview's own tests bring about. Only the `test-hooks` feature builds this.

use super::{gpu, ids::RenderTargetId, renderer::Renderer, shaders};
use crate::{
    Error, Result,
    vulkan::{Buffer, Memory, PUSH_BYTES, PipelineDesc, Program, SurfaceFault},
};
use glam::UVec3;
use std::ops::Range;

/// A trait, so that no program calls these without naming `test_hooks`.
pub trait InjectFaults {
    /// Makes a surface target's next acquire or present fail.
    fn inject_surface_fault(&mut self, target: RenderTargetId, fault: SurfaceFault) -> Result<()>;

    /// Makes every later wait and submission fail as on a lost device.
    fn inject_device_loss(&mut self);

    /// Submits two writes with no barrier between them, which validation must report.
    fn inject_hazard(&mut self) -> Result<()>;

    /// The same, but the second write is a compute shader's.
    fn inject_shader_hazard(&mut self) -> Result<()>;

    /// Makes these allocations of GPU memory fail, counted from 0 for the next.
    fn inject_out_of_memory(&mut self, allocations: Range<u64>);
}

impl InjectFaults for Renderer {
    fn inject_surface_fault(&mut self, target: RenderTargetId, fault: SurfaceFault) -> Result<()> {
        let swapchain = self.target_state(target)?.swapchain.as_mut();
        swapchain.ok_or_else(|| Error::invalid("target", "it has no surface"))?.fault = Some(fault);
        Ok(())
    }

    fn inject_device_loss(&mut self) {
        self.device.faults.lose_device();
    }

    fn inject_hazard(&mut self) -> Result<()> {
        let buffer = Buffer::new(&self.device, "planted hazard", 16, Memory::Device)?;
        let mut recorder = self.queue.record()?;
        recorder.zero(&buffer, 16);
        recorder.zero(&buffer, 16);
        self.queue.submit(recorder)
    }

    fn inject_shader_hazard(&mut self) -> Result<()> {
        let size = size_of::<gpu::Counters>() as u64;
        let buffer = Buffer::new(&self.device, "planted hazard", size, Memory::Device)?;
        let pipeline = self.graph.pipelines.get(PipelineDesc::Compute(shaders::INDIRECT_ARGS_COMP))?;
        let mut recorder = self.queue.record()?;
        recorder.zero(&buffer, size);
        recorder.bind_buffer(gpu::BIND_COUNTERS, &buffer, 0);
        recorder.dispatch(Program { pipeline: &pipeline, push_constants: &[0; PUSH_BYTES] }, UVec3::ONE)?;
        self.queue.submit(recorder)
    }

    fn inject_out_of_memory(&mut self, allocations: Range<u64>) {
        self.device.faults.fail_allocations(allocations);
    }
}
