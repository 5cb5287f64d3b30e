//! Destroys objects once the last submission that could have used them has completed, and never waits for that.

use super::{Device, descriptors::Slot};
use crate::Result;
use ash::vk;
use gpu_allocator::vulkan::Allocation;
use parking_lot::Mutex;
use std::{
    collections::VecDeque,
    sync::atomic::{AtomicU64, Ordering},
};

/// Handles may be null, where making their owner failed part of the way.
pub(super) enum Garbage {
    Buffer(vk::Buffer, Option<Allocation>, Option<Slot>),
    Image(vk::Image, vk::ImageView, Option<Allocation>, [Option<Slot>; 2]),
    Structure(vk::AccelerationStructureKHR),
    Sampler(vk::Sampler, Option<Slot>),
    Pipeline(vk::Pipeline),
    PipelineLayout(vk::PipelineLayout),
    SetLayout(vk::DescriptorSetLayout),
    DescriptorPool(vk::DescriptorPool),
    CommandPool(vk::CommandPool),
    QueryPool(vk::QueryPool),
    Semaphore(vk::Semaphore),
}

#[derive(Default)]
pub(super) struct RetireQueue {
    /// The submission being recorded, or else the last one made. Shaders reach resources through
    /// tables, so any submission up to this one may use what is dropped now.
    pub horizon: AtomicU64,
    entries: Mutex<VecDeque<(u64, Garbage)>>,
}

impl Device {
    pub(super) fn retire(&self, garbage: Garbage) {
        let mut entries = self.retiring.entries.lock();
        entries.push_back((self.retiring.horizon.load(Ordering::SeqCst), garbage));
    }

    /// Destroys what the GPU has finished with.
    pub fn collect_garbage(&self) -> Result<()> {
        self.destroy_retired(self.completed()?);
        Ok(())
    }

    pub fn retiring_count(&self) -> u64 {
        self.retiring.entries.lock().len() as u64
    }

    pub(super) fn destroy_retired(&self, completed: u64) {
        let next = || self.retiring.entries.lock().pop_front_if(|(last_use, _)| *last_use <= completed);
        while let Some((_, garbage)) = next() {
            let (mut memory, mut slots) = (None, [None; 2]);
            // SAFETY: its owner has been dropped, so it cannot be recorded again, and every submission
            // that could have used it has completed. Destroying a null handle does nothing.
            unsafe {
                match garbage {
                    Garbage::Buffer(buffer, allocation, slot) => {
                        self.raw.destroy_buffer(buffer, None);
                        (memory, slots) = (allocation, [slot, None]);
                    }
                    Garbage::Image(image, view, allocation, image_slots) => {
                        self.raw.destroy_image_view(view, None);
                        self.raw.destroy_image(image, None);
                        (memory, slots) = (allocation, image_slots);
                    }
                    Garbage::Structure(raw) => self.rays().structures.destroy_acceleration_structure(raw, None),
                    Garbage::Sampler(sampler, slot) => {
                        self.raw.destroy_sampler(sampler, None);
                        slots = [slot, None];
                    }
                    Garbage::Pipeline(pipeline) => self.raw.destroy_pipeline(pipeline, None),
                    Garbage::PipelineLayout(layout) => self.raw.destroy_pipeline_layout(layout, None),
                    Garbage::SetLayout(layout) => self.raw.destroy_descriptor_set_layout(layout, None),
                    Garbage::DescriptorPool(pool) => self.raw.destroy_descriptor_pool(pool, None),
                    Garbage::CommandPool(pool) => self.raw.destroy_command_pool(pool, None),
                    Garbage::QueryPool(pool) => self.raw.destroy_query_pool(pool, None),
                    Garbage::Semaphore(semaphore) => self.raw.destroy_semaphore(semaphore, None),
                }
            }
            slots.into_iter().flatten().for_each(|slot| self.tables.lock().release(slot));
            memory.into_iter().for_each(|allocation| self.free(allocation));
        }
    }
}
