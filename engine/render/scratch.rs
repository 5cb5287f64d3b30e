//! GPU memory that holds nothing from one batch to the next, and is shared by all views and targets.

use crate::{
    Result,
    vulkan::{Buffer, Device, Memory, Recorder},
};
use bytemuck::Pod;
use std::sync::Arc;

/// A buffer that grows at once to what is needed, and shrinks to what the last frame needed.
pub(super) struct Scratch {
    name: &'static str,
    memory: Memory,
    buffer: Option<Buffer>,
    peak: u64,
}

impl Scratch {
    pub fn new(name: &'static str, memory: Memory) -> Self {
        Self { name, memory, buffer: None, peak: 0 }
    }

    pub fn fit(&mut self, device: &Arc<Device>, bytes: u64) -> Result<&Buffer> {
        // Sizes go in steps, so that a need that wavers does not allocate every frame.
        let step = (bytes.next_power_of_two() / 16).max(64 << 10);
        let size = bytes.max(1).next_multiple_of(step).min(device.info().capabilities.max_buffer_bytes).max(bytes);
        self.peak = self.peak.max(size);
        let buffer = match self.buffer.take().filter(|buffer| buffer.size() >= bytes) {
            Some(buffer) => buffer,
            None => Buffer::new(device, self.name, size, self.memory)?,
        };
        Ok(self.buffer.insert(buffer))
    }

    fn holds(&self, bytes: u64) -> bool {
        self.buffer.as_ref().is_some_and(|buffer| buffer.size() >= bytes)
    }

    pub fn upload<T: Pod>(&mut self, recorder: &mut Recorder, values: &[T]) -> Result<()> {
        let buffer = self.fit(recorder.device(), size_of_val(values) as u64)?;
        recorder.upload(buffer, values)
    }

    pub fn buffer(&self) -> &Buffer {
        self.buffer.as_ref().expect("a batch fits its scratch buffers before it uses them")
    }

    /// Lets go of a buffer that is larger than any need since the last `forget_peak`.
    pub fn trim(&mut self) {
        self.buffer.take_if(|buffer| buffer.size() > self.peak);
    }

    pub fn forget_peak(&mut self) {
        self.peak = 0;
    }
}

/// Per-pixel memory for the views of a batch, packed into as few buffers as the device allows.
pub(super) struct Pages {
    name: &'static str,
    pub buffers: Vec<Scratch>,
    /// For each page, the bytes set aside and the bytes in use.
    fill: Vec<(u64, u64)>,
    page_bytes: u64,
}

impl Pages {
    pub fn new(device: &Device, name: &'static str) -> Self {
        Self {
            name,
            buffers: Vec::new(),
            fill: Vec::new(),
            page_bytes: device.info().capabilities.max_buffer_bytes.min(1 << 30),
        }
    }

    pub fn reset(&mut self) {
        self.fill.clear();
    }

    /// A page and an offset for `bytes`. Room is kept for `most`, so that a shadow map whose used part
    /// changes with every step of the camera does not change what is allocated.
    pub fn place(&mut self, bytes: u64, most: u64) -> (usize, u64) {
        if self.fill.last().is_none_or(|&(reserved, _)| reserved + most > self.page_bytes) {
            self.fill.push((0, 0));
        }
        let page = self.fill.len() - 1;
        let (reserved, used) = self.fill[page];
        self.fill[page] = (reserved + most.next_multiple_of(8), used + bytes.next_multiple_of(8));
        (page, used)
    }

    /// A committed page's index in the bindless table.
    pub fn index(&self, page: u32) -> u32 {
        self.buffers.get(page as usize).map_or(super::gpu::NONE, |page| page.buffer().index())
    }

    /// Whether every page that is needed is there already, with what it held.
    pub fn are_made(&self) -> bool {
        let is_made = |(page, &(reserved, _)): (&Scratch, &(u64, u64))| page.holds(reserved);
        self.buffers.len() >= self.fill.len() && self.buffers.iter().zip(&self.fill).all(is_made)
    }

    pub fn commit(&mut self, device: &Arc<Device>) -> Result<()> {
        while self.buffers.len() < self.fill.len() {
            self.buffers.push(Scratch::new(self.name, Memory::Table));
        }
        self.buffers
            .iter_mut()
            .zip(&self.fill)
            .try_for_each(|(page, &(reserved, _))| page.fit(device, reserved).map(drop))
    }

    /// Empties what is in use of committed pages.
    pub fn clear(&self, recorder: &mut Recorder) {
        self.buffers.iter().zip(&self.fill).for_each(|(page, &(_, used))| recorder.zero(page.buffer(), used));
    }
}
