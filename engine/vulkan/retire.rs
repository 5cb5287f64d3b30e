//! The retire queue (deferred deletion): an object is destroyed once the last submission that could have used it has
//! completed, and nothing ever waits for that.

use super::{instance::DRIVER_LOCK, memory::Allocation, raw_device::RawDevice, ray_support::RayTracing};
use ash::vk;
use parking_lot::Mutex;
use std::{
    collections::VecDeque,
    sync::atomic::{AtomicU64, Ordering},
};

/// A slot in a bindless table. It is reused only after its resource has been destroyed.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub table: usize,
    pub index: u32,
}

/// A Vulkan object that awaits destruction. Its handle may be null if its owner's constructor failed partway.
pub(super) enum Garbage {
    Buffer(vk::Buffer),
    /// Memory that is not the allocator's.
    Memory(vk::DeviceMemory),
    Image(vk::Image),
    ImageView(vk::ImageView),
    AccelerationStructure(vk::AccelerationStructureKHR),
    Sampler(vk::Sampler),
    Pipeline(vk::Pipeline),
    RayTracingPipeline(vk::Pipeline),
    PipelineLayout(vk::PipelineLayout),
    SetLayout(vk::DescriptorSetLayout),
    DescriptorPool(vk::DescriptorPool),
    CommandPool(vk::CommandPool),
    QueryPool(vk::QueryPool),
    Semaphore(vk::Semaphore),
}

/// An object, with the memory and bindless slots to release once it is destroyed.
pub(super) struct Retired {
    pub object: Garbage,
    pub memory: Option<Allocation>,
    pub slots: [Option<Slot>; 2],
}

impl From<Garbage> for Retired {
    fn from(object: Garbage) -> Self {
        Self { object, memory: None, slots: [None; 2] }
    }
}

#[derive(Default)]
pub(super) struct RetireQueue {
    /// The number of the submission being recorded, or else of the last one submitted. Bindless access is not tracked,
    /// so any submission up to this one may use a resource that is dropped now.
    pub latest_submission: AtomicU64,
    entries: Mutex<VecDeque<(u64, Retired)>>,
    /// While a [`Recording`](super::Recording) is made, what is dropped goes here instead, since any replay may use it.
    pub held: Mutex<Option<Vec<Retired>>>,
}

impl RetireQueue {
    pub fn push(&self, retired: impl Into<Retired>) {
        if let Some(held) = &mut *self.held.lock() {
            return held.push(retired.into());
        }
        let mut entries = self.entries.lock();
        entries.push_back((self.latest_submission.load(Ordering::SeqCst), retired.into()));
    }

    pub fn len(&self) -> usize {
        self.entries.lock().len()
    }

    /// Destroys the oldest object if no submission after `completed` can use it. The caller frees its memory and slots.
    pub fn destroy_next(&self, device: &RawDevice, rays: Option<&RayTracing>, completed: u64) -> Option<Retired> {
        let (_, retired) = self.entries.lock().pop_front_if(|(last_use, _)| *last_use <= completed)?;
        // SAFETY: its owner has been dropped, so it cannot be recorded again, and every submission
        // that could have used it has completed. Destroying a null handle does nothing.
        unsafe {
            match retired.object {
                Garbage::Buffer(buffer) => device.destroy_buffer(buffer, None),
                Garbage::Memory(memory) => device.free_memory(memory, None),
                Garbage::Image(image) => device.destroy_image(image, None),
                Garbage::ImageView(view) => device.destroy_image_view(view, None),
                Garbage::AccelerationStructure(structure) => {
                    let rays = rays.expect("only a device that traces rays has acceleration structures");
                    rays.structures.destroy_acceleration_structure(structure, None);
                }
                Garbage::Sampler(sampler) => device.destroy_sampler(sampler, None),
                Garbage::Pipeline(pipeline) => device.destroy_pipeline(pipeline, None),
                Garbage::RayTracingPipeline(pipeline) => {
                    let _guard = DRIVER_LOCK.read();
                    device.destroy_pipeline(pipeline, None);
                }
                Garbage::PipelineLayout(layout) => device.destroy_pipeline_layout(layout, None),
                Garbage::SetLayout(layout) => device.destroy_descriptor_set_layout(layout, None),
                Garbage::DescriptorPool(pool) => device.destroy_descriptor_pool(pool, None),
                Garbage::CommandPool(pool) => device.destroy_command_pool(pool, None),
                Garbage::QueryPool(pool) => device.destroy_query_pool(pool, None),
                Garbage::Semaphore(semaphore) => device.destroy_semaphore(semaphore, None),
            }
        }
        Some(retired)
    }
}
