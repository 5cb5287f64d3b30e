//! Buffers whose memory another API, such as CUDA, can import.
//!
//! Between its uses a buffer belongs to the external queue family, so each use acquires its range and releases it again.

use super::{buffer::Buffer, device::Device, error::During, recorder::Recorder, retire::Garbage};
use crate::{Error, Result};
use ash::vk;
use std::{ops::Range, sync::Arc};

const HANDLE: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;

pub(crate) struct ExternalBuffer {
    pub device: Arc<Device>,
    raw: vk::Buffer,
    /// A dedicated allocation, which starts with the buffer.
    memory: vk::DeviceMemory,
    pub size: u64,
    pub allocation_size: u64,
}

impl ExternalBuffer {
    pub fn new(device: &Arc<Device>, size: u64) -> Result<Self> {
        const NAME: &str = "a shared buffer";
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | device.storage_usage();
        check_export(device, usage)?;
        let available = device.memory_budget().available;
        Error::check_limit(NAME, size, "bytes of this device's memory", available)?;

        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(HANDLE);
        let info = vk::BufferCreateInfo::default().size(size.max(16)).usage(usage).push_next(&mut external);
        // SAFETY: the size is not 0, and the handle type can be exported for this usage.
        let raw = unsafe { device.raw.create_buffer(&info, None) }.during(NAME)?;
        device.raw.name(raw, NAME);
        // SAFETY: the buffer was just made on this device.
        let requirements = unsafe { device.raw.get_buffer_memory_requirements(raw) };
        let allocation_size = requirements.size;
        let mut buffer = Self { device: device.clone(), raw, memory: vk::DeviceMemory::null(), size, allocation_size };

        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(HANDLE);
        let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().buffer(raw);
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let mut info = vk::MemoryAllocateInfo::default()
            .allocation_size(allocation_size)
            .memory_type_index(local_memory_type(device, requirements.memory_type_bits))
            .push_next(&mut export)
            .push_next(&mut dedicated);
        if device.adapter.uses_addresses {
            info = info.push_next(&mut flags);
        }
        // SAFETY: the size and the type are those that the buffer requires.
        buffer.memory = unsafe { device.raw.allocate_memory(&info, None) }.during(NAME)?;
        // SAFETY: the memory is dedicated to this buffer, which has none yet.
        unsafe { device.raw.bind_buffer_memory(raw, buffer.memory, 0) }.during(NAME)?;
        Ok(buffer)
    }

    #[cfg(unix)]
    pub fn export(&self) -> Result<std::os::fd::OwnedFd> {
        let functions = ash::khr::external_memory_fd::Device::new(&self.device.instance.raw, &self.device.raw);
        let info = vk::MemoryGetFdInfoKHR::default().memory(self.memory).handle_type(HANDLE);
        // SAFETY: the extension is enabled, and the memory was allocated for export as this handle type.
        let descriptor = unsafe { functions.get_memory_fd(&info) }.during("exporting a shared buffer")?;
        // SAFETY: each call returns a new descriptor, which the caller owns.
        Ok(unsafe { std::os::fd::FromRawFd::from_raw_fd(descriptor) })
    }
}

fn check_export(device: &Device, usage: vk::BufferUsageFlags) -> Result<()> {
    let info = vk::PhysicalDeviceExternalBufferInfo::default().usage(usage).handle_type(HANDLE);
    let mut properties = vk::ExternalBufferProperties::default();
    // SAFETY: the physical device is this instance's, and the query is part of Vulkan 1.1.
    unsafe {
        device.instance.raw.get_physical_device_external_buffer_properties(device.adapter.raw, &info, &mut properties)
    };
    let features = properties.external_memory_properties.external_memory_features;
    if device.adapter.has_external_memory && features.contains(vk::ExternalMemoryFeatureFlags::EXPORTABLE) {
        return Ok(());
    }
    Err(Error::NoSuitableDevice(format!("{} cannot export memory (VK_KHR_external_memory_fd)", device.info().name)))
}

/// Vulkan promises that a buffer allows at least one device-local type.
fn local_memory_type(device: &Device, allowed: u32) -> u32 {
    // SAFETY: the physical device is this instance's.
    let properties = unsafe { device.instance.raw.get_physical_device_memory_properties(device.adapter.raw) };
    let is_local = |index: u32| {
        properties.memory_types[index as usize].property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
    };
    (0..properties.memory_type_count)
        .find(|&index| allowed & 1 << index != 0 && is_local(index))
        .unwrap_or(allowed.trailing_zeros())
}

impl Recorder {
    /// Copies the first `size` bytes.
    pub fn copy_from_external(&mut self, from: &ExternalBuffer, to: &Buffer, size: u64) {
        assert!(size <= from.size.min(to.size()), "a copy must fit both buffers");
        if size > 0 {
            self.acquire_external(from, 0..size);
            self.copy_regions(from.raw, to.raw, &[vk::BufferCopy { src_offset: 0, dst_offset: 0, size }]);
            self.release_external(from, 0..size);
        }
    }

    /// Binds a range in set 0, from the aligned offset before its start. Returns the bytes between those two.
    pub fn bind_external(&mut self, binding: u32, buffer: &ExternalBuffer, bytes: Range<u64>) -> u64 {
        assert!(bytes.start < bytes.end && bytes.end <= buffer.size, "a binding must lie inside its buffer");
        let lead = bytes.start % 256;
        self.bind_range(binding, buffer.raw, bytes.start - lead..bytes.end);
        lead
    }

    /// `bytes` must not be empty.
    pub fn acquire_external(&mut self, buffer: &ExternalBuffer, bytes: Range<u64>) {
        let acquire = barrier_over(buffer, bytes)
            .src_queue_family_index(vk::QUEUE_FAMILY_EXTERNAL)
            .dst_queue_family_index(self.device().adapter.queue_family)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE);
        self.commands();
        self.pipeline_barrier(&vk::DependencyInfo::default().buffer_memory_barriers(&[acquire]));
    }

    pub fn release_external(&mut self, buffer: &ExternalBuffer, bytes: Range<u64>) {
        let release = barrier_over(buffer, bytes)
            .src_queue_family_index(self.device().adapter.queue_family)
            .dst_queue_family_index(vk::QUEUE_FAMILY_EXTERNAL)
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE);
        self.pipeline_barrier(&vk::DependencyInfo::default().buffer_memory_barriers(&[release]));
    }
}

fn barrier_over(buffer: &ExternalBuffer, bytes: Range<u64>) -> vk::BufferMemoryBarrier2<'static> {
    vk::BufferMemoryBarrier2::default().buffer(buffer.raw).offset(bytes.start).size(bytes.end - bytes.start)
}

impl Drop for ExternalBuffer {
    fn drop(&mut self) {
        self.device.retire(Garbage::Buffer(self.raw));
        self.device.retire(Garbage::Memory(self.memory));
    }
}
