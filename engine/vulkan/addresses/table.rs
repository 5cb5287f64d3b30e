//! The address of each buffer in the bindless table, where shaders can read it.

use crate::{
    Result,
    vulkan::{
        descriptors::MAX_ENTRIES,
        device::Device,
        error::During,
        memory::Allocation,
        retire::{Garbage, Retired},
    },
};
use ash::vk;
use gpu_allocator::MemoryLocation;

const NAME: &str = "the addresses of buffers";

/// It never moves, so it has room for the largest bindless table. Pages that are not written cost no memory.
pub(in crate::vulkan) struct AddressTable {
    raw: vk::Buffer,
    memory: Allocation,
    pub address: u64,
}

impl AddressTable {
    pub fn new(device: &Device) -> Result<Self> {
        let info = vk::BufferCreateInfo::default()
            .size(u64::from(MAX_ENTRIES) * 8)
            .usage(vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS);
        // SAFETY: the device is alive and has buffer device addresses enabled.
        let raw = unsafe { device.raw.create_buffer(&info, None) }.during(NAME)?;
        device.raw.name(raw, NAME);
        // SAFETY: the buffer was just made on this device.
        let requirements = unsafe { device.raw.get_buffer_memory_requirements(raw) };
        let memory = device.allocate(NAME, requirements, MemoryLocation::GpuToCpu, true);
        let memory = memory.inspect_err(|_| device.retire(Garbage::Buffer(raw)))?;
        // SAFETY: the allocation meets the buffer's requirements, is not shared, and is freed only with the buffer.
        let bound = unsafe { device.raw.bind_buffer_memory(raw, memory.memory(), memory.offset()) };
        let mut table = Self { raw, memory, address: 0 };
        if let Err(error) = bound.during(NAME) {
            device.retire(table);
            return Err(error);
        }
        table.address = device.address_of(raw);
        Ok(table)
    }

    /// No pending work may use the entry.
    pub fn set(&mut self, index: u32, address: u64) {
        let bytes = self.memory.mapped_slice_mut().expect("host memory is mapped");
        bytes.as_chunks_mut().0[index as usize] = address.to_ne_bytes();
    }
}

impl From<AddressTable> for Retired {
    fn from(table: AddressTable) -> Self {
        Self { object: Garbage::Buffer(table.raw), memory: Some(table.memory), slots: [None; 2] }
    }
}
