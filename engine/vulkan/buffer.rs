//! Buffers, each with its own memory and, where shaders index it, a place in the bindless table.

use super::{
    descriptors::Descriptor,
    device::Device,
    error::During,
    ray_support::ADDRESS_ALIGNMENT,
    retire::{Garbage, Retired, Slot},
};
use crate::{Error, Result};
use ash::vk;
use gpu_allocator::{MemoryLocation, vulkan::Allocation};
use std::sync::{Arc, atomic::Ordering::Relaxed};

/// Where a buffer lives, and how it is reached.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Memory {
    /// On the device, bound in descriptor set 0.
    Device,
    /// On the device, in the bindless table.
    Bindless,
    /// The same, and with an address where rays can be traced, for builds and launches to read.
    Geometry,
    /// On the device, for an acceleration structure or the scratch memory of its build.
    AccelerationStructure,
    /// Mapped, for a ray-tracing pipeline's handles.
    ShaderTable,
    /// Mapped in the host's cached memory, for copying either way.
    Host,
}

pub(crate) struct Buffer {
    device: Arc<Device>,
    pub(super) raw: vk::Buffer,
    allocation: Option<Allocation>,
    slot: Option<Slot>,
    memory: Memory,
    size: u64,
}

impl Buffer {
    pub fn new(device: &Arc<Device>, name: &str, size: u64, memory: Memory) -> Result<Self> {
        type Usage = vk::BufferUsageFlags;
        let size = size.max(16);
        let copied = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let addressed = Usage::SHADER_DEVICE_ADDRESS;
        let bound = copied | Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::INDIRECT_BUFFER;
        let (usage, location) = match memory {
            Memory::Geometry if device.rays.is_some() => {
                (bound | addressed | Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR, MemoryLocation::GpuOnly)
            }
            Memory::Device | Memory::Bindless | Memory::Geometry => (bound, MemoryLocation::GpuOnly),
            Memory::AccelerationStructure => {
                (addressed | Usage::STORAGE_BUFFER | Usage::ACCELERATION_STRUCTURE_STORAGE_KHR, MemoryLocation::GpuOnly)
            }
            Memory::ShaderTable => (addressed | Usage::SHADER_BINDING_TABLE_KHR, MemoryLocation::CpuToGpu),
            Memory::Host => (copied, MemoryLocation::GpuToCpu),
        };
        if usage.contains(bound) {
            let most = device.info().capabilities.max_buffer_bytes;
            Error::check_limit(name, size, "bytes in a storage buffer on this device", most)?;
        }
        let info = vk::BufferCreateInfo::default().size(size).usage(usage);
        // SAFETY: the device is alive and the size is not zero.
        let raw = unsafe { device.raw.create_buffer(&info, None) }.during(name)?;
        device.raw.name(raw, name);
        let mut buffer = Self { device: device.clone(), raw, allocation: None, slot: None, memory, size };
        buffer.count(1);

        // SAFETY: the buffer was just made on this device.
        let mut requirements = unsafe { device.raw.get_buffer_memory_requirements(raw) };
        if usage.contains(Usage::SHADER_DEVICE_ADDRESS) {
            requirements.alignment = requirements.alignment.max(ADDRESS_ALIGNMENT);
        }
        let allocation = buffer.allocation.insert(device.allocate(name, requirements, location, true)?);
        // SAFETY: the allocation meets the buffer's requirements, is its alone, and retires with it.
        unsafe { device.raw.bind_buffer_memory(raw, allocation.memory(), allocation.offset()) }.during(name)?;
        if matches!(memory, Memory::Bindless | Memory::Geometry) {
            buffer.slot = Some(device.add_descriptor(Descriptor::Buffer(raw))?);
        }
        Ok(buffer)
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Its index in the bindless table.
    pub fn index(&self) -> u32 {
        self.slot.expect("only table buffers are asked for their index").index
    }

    pub(super) fn address(&self) -> u64 {
        let has_address = matches!(self.memory, Memory::Geometry | Memory::AccelerationStructure | Memory::ShaderTable);
        assert!(has_address && self.device.rays.is_some(), "only buffers for ray tracing have an address");
        // SAFETY: it was made with the usage for an address, and has memory.
        unsafe { self.device.raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(self.raw)) }
    }

    /// A host buffer's contents. Read them only after the submission that wrote them has completed.
    pub fn bytes(&self) -> &[u8] {
        let mapped = self.allocation.as_ref().and_then(Allocation::mapped_slice);
        &mapped.expect("only host buffers are read")[..self.size as usize]
    }

    /// A host buffer's contents. Write only parts that no submitted work reads.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        let mapped = self.allocation.as_mut().and_then(Allocation::mapped_slice_mut);
        &mut mapped.expect("only host buffers are written")[..self.size as usize]
    }

    fn count(&self, sign: i64) {
        let counters = &self.device.counters;
        let bytes = (self.size as i64 * sign) as u64;
        if matches!(self.memory, Memory::Host | Memory::ShaderTable) {
            counters.host_bytes.fetch_add(bytes, Relaxed);
        } else {
            counters.live_resources.fetch_add(sign as u64, Relaxed);
            counters.live_bytes.fetch_add(bytes, Relaxed);
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.count(-1);
        self.device.retire(Retired {
            object: Garbage::Buffer(self.raw),
            memory: self.allocation.take(),
            slots: [self.slot, None],
        });
    }
}
