//! The address of each buffer in the bindless table, where shaders can read it.

use crate::{
    Result,
    vulkan::{
        descriptors::MAX_ENTRIES,
        error::During,
        memory::Allocation,
        raw_device::RawDevice,
        retire::{Garbage, RetireQueue, Retired},
    },
};
use ash::vk;

const NAME: &str = "the addresses of buffers";

/// It never moves, so it has room for the largest bindless table. Pages that are not written cost no memory.
pub(in crate::vulkan) struct AddressTable {
    pub raw: vk::Buffer,
    memory: Allocation,
}

impl AddressTable {
    /// `allocate` must give memory that the host can map.
    pub fn new(
        device: &RawDevice,
        retiring: &RetireQueue,
        allocate: impl FnOnce(&str, vk::MemoryRequirements) -> Result<Allocation>,
    ) -> Result<Self> {
        let info = vk::BufferCreateInfo::default()
            .size(u64::from(MAX_ENTRIES) * 8)
            .usage(vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS);
        // SAFETY: the device is alive and has buffer device addresses enabled.
        let raw = unsafe { device.create_buffer(&info, None) }.during(NAME)?;
        device.name(raw, NAME);
        // SAFETY: the buffer was just made on this device.
        let requirements = unsafe { device.get_buffer_memory_requirements(raw) };
        let memory = allocate(NAME, requirements).inspect_err(|_| retiring.push(Garbage::Buffer(raw)))?;
        // SAFETY: the allocation meets the buffer's requirements, is not shared, and is freed only with the buffer.
        let bound = unsafe { device.bind_buffer_memory(raw, memory.memory(), memory.offset()) };
        let table = Self { raw, memory };
        match bound.during(NAME) {
            Ok(()) => Ok(table),
            Err(error) => {
                retiring.push(table);
                Err(error)
            }
        }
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
