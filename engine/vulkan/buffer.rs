//! Buffers. Each owns its allocation and, if shaders access it by index, a slot in the bindless buffer table.

use super::{
    descriptors::Descriptor,
    device::Device,
    error::During,
    memory::Allocation,
    ray_support::ADDRESS_ALIGNMENT,
    retire::{Garbage, Retired, Slot},
};
use crate::{Error, Result};
use ash::vk;
use gpu_allocator::MemoryLocation;
use std::sync::{Arc, atomic::Ordering::Relaxed};

/// Where a buffer's memory is, and how the buffer is accessed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Memory {
    /// Device-local, and bound in descriptor set 0.
    Device,
    /// Device-local, and in the bindless table.
    Bindless,
    /// Like `Bindless`. With ray tracing it also has a device address, for acceleration structure builds and indirect
    /// ray launches.
    Geometry,
    /// Device-local storage for an acceleration structure, or scratch memory for building one.
    AccelerationStructure,
    /// Host-visible, for a shader binding table (SBT).
    ShaderTable,
    /// Host-visible and cached, for staging and readback.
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
        let transfer = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let device_address = Usage::SHADER_DEVICE_ADDRESS;
        let shader_access = transfer | device.storage_usage() | Usage::UNIFORM_BUFFER | Usage::INDIRECT_BUFFER;
        let (usage, location) = match memory {
            Memory::Geometry if device.rays.is_some() => (
                shader_access | device_address | Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR,
                MemoryLocation::GpuOnly,
            ),
            Memory::Device | Memory::Bindless | Memory::Geometry => (shader_access, MemoryLocation::GpuOnly),
            Memory::AccelerationStructure => (
                device_address | Usage::STORAGE_BUFFER | Usage::ACCELERATION_STRUCTURE_STORAGE_KHR,
                MemoryLocation::GpuOnly,
            ),
            Memory::ShaderTable => (device_address | Usage::SHADER_BINDING_TABLE_KHR, MemoryLocation::CpuToGpu),
            Memory::Host => (transfer | Usage::UNIFORM_BUFFER, MemoryLocation::GpuToCpu),
        };
        if usage.contains(shader_access) {
            let limit = device.info().capabilities.max_buffer_bytes;
            Error::check_limit(name, size, "bytes in a storage buffer on this device", limit)?;
        }
        let info = vk::BufferCreateInfo::default().size(size).usage(usage);
        // SAFETY: the device is alive and the size is not zero.
        let raw = unsafe { device.raw.create_buffer(&info, None) }.during(name)?;
        device.raw.name(raw, name);
        let mut buffer = Self { device: device.clone(), raw, allocation: None, slot: None, memory, size };
        buffer.update_counters(1);

        // SAFETY: the buffer was just made on this device.
        let mut requirements = unsafe { device.raw.get_buffer_memory_requirements(raw) };
        if usage.contains(Usage::SHADER_DEVICE_ADDRESS) {
            requirements.alignment = requirements.alignment.max(ADDRESS_ALIGNMENT);
        }
        let allocation = buffer.allocation.insert(device.allocate(name, requirements, location, true)?);
        // SAFETY: the allocation meets the buffer's requirements, is not shared, and is freed only with the buffer.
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
        self.device.address_of(self.raw)
    }

    /// A host buffer's contents. Read them only after the submission that wrote them has completed.
    pub fn bytes(&self) -> &[u8] {
        let mapped = self.allocation.as_ref().and_then(|allocation| allocation.mapped_slice());
        &mapped.expect("only host buffers are read")[..self.size as usize]
    }

    /// The start of a host buffer's contents, for another language to read and write.
    pub fn mapped(&self) -> *mut u8 {
        let mapped = self.allocation.as_ref().and_then(|allocation| allocation.mapped_ptr());
        mapped.expect("only host buffers are mapped").as_ptr().cast()
    }

    /// A host buffer's contents. Write only parts that no submitted work reads.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        let mapped = self.allocation.as_mut().and_then(|allocation| allocation.mapped_slice_mut());
        &mut mapped.expect("only host buffers are written")[..self.size as usize]
    }

    /// Adds the buffer to the memory statistics if `sign` is 1, or removes it if `sign` is -1.
    fn update_counters(&self, sign: i64) {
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
        self.update_counters(-1);
        self.device.retire(Retired {
            object: Garbage::Buffer(self.raw),
            memory: self.allocation.take(),
            slots: [self.slot, None],
        });
    }
}
