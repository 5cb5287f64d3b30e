//! A GPU array with dirty tracking, for the scene's tables.

use crate::{
    Result,
    vulkan::{Buffer, Memory, Recorder},
};
use bytemuck::{Pod, bytes_of};

/// An array on the GPU with a copy on the CPU. Only the elements that change are uploaded.
pub(super) struct ResidentTable<T> {
    name: &'static str,
    memory: Memory,
    values: Vec<T>,
    changed: Vec<usize>,
    buffer: Option<Buffer>,
}

impl<T: Pod> ResidentTable<T> {
    pub fn new(name: &'static str) -> Self {
        Self::in_memory(name, Memory::Device)
    }

    pub fn in_memory(name: &'static str, memory: Memory) -> Self {
        Self { name, memory, values: Vec::new(), changed: Vec::new(), buffer: None }
    }

    pub fn is_flushed(&self) -> bool {
        self.buffer.is_some() && self.changed.is_empty()
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn get(&self, index: usize) -> T {
        self.values[index]
    }

    /// Sets an element, growing the table with zeros if necessary, and returns the old value.
    pub fn set(&mut self, index: usize, value: T) -> T {
        if index >= self.values.len() {
            self.changed.extend(self.values.len()..=index);
            self.values.resize(index + 1, T::zeroed());
        } else if bytes_of(&self.values[index]) != bytes_of(&value) {
            self.changed.push(index);
        }
        std::mem::replace(&mut self.values[index], value)
    }

    /// Has an element uploaded again, because a shader has overwritten it.
    pub fn restore(&mut self, index: usize) {
        self.changed.extend((index < self.values.len()).then_some(index));
    }

    pub fn flush(&mut self, recorder: &mut Recorder) -> Result<()> {
        let mut changed = std::mem::take(&mut self.changed);
        let bytes = size_of_val(&*self.values) as u64;
        let Some(buffer) = self.buffer.as_ref().filter(|buffer| buffer.size() >= bytes) else {
            let size = with_headroom(recorder, bytes);
            let buffer = self.buffer.insert(Buffer::new(recorder.device(), self.name, size, self.memory)?);
            return recorder.upload(buffer, &self.values);
        };
        changed.sort_unstable();
        changed.dedup();
        recorder.upload_at(buffer, &changed, |staged| {
            staged.iter_mut().zip(&changed).for_each(|(staged, &index)| *staged = self.values[index]);
        })
    }

    pub fn buffer(&self) -> &Buffer {
        self.buffer.as_ref().expect("a scene flushes its tables before it is drawn")
    }
}

/// Adds spare capacity to a buffer's size, so that growing has an amortised constant cost per element.
pub(super) fn with_headroom(recorder: &Recorder, bytes: u64) -> u64 {
    (bytes + bytes / 4 + 4096).min(recorder.device().info().capabilities.max_buffer_bytes).max(bytes)
}
