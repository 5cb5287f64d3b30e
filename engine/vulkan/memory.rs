//! Device memory: the allocator, and how much of the device's memory budget is in use.

use super::{
    adapter::{Adapter, SimulatedMemory},
    instance::Instance,
};
use crate::{Error, Result};
use ash::vk;
use gpu_allocator::{
    AllocationError, AllocationSizes, MemoryLocation,
    vulkan::{self as gpu_alloc, AllocationCreateDesc, AllocationScheme, AllocatorCreateDesc},
};
use std::ops::{Deref, DerefMut};

/// A NaN as a float and in its upper half, and far out of range as an index.
const GARBAGE: u32 = 0x7FC0_DEAD;

/// The device-local memory of this process.
#[derive(Clone, Copy)]
pub(crate) struct MemoryBudget {
    pub used: u64,
    /// How much it can use before allocations fail, or move to slower memory. Other programs reduce it.
    pub available: u64,
}

pub(super) struct Allocation {
    raw: gpu_alloc::Allocation,
    location: MemoryLocation,
}

impl Deref for Allocation {
    type Target = gpu_alloc::Allocation;

    fn deref(&self) -> &Self::Target {
        &self.raw
    }
}

impl DerefMut for Allocation {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.raw
    }
}

pub(super) struct Allocator {
    raw: gpu_alloc::Allocator,
    simulated: SimulatedMemory,
    /// The bytes allocated in device-local memory, and in the part of it that the host can map.
    device_bytes: u64,
    mappable_bytes: u64,
}

impl Allocator {
    pub fn new(instance: &Instance, adapter: &Adapter, device: &ash::Device) -> Result<Self> {
        let raw = gpu_alloc::Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: device.clone(),
            physical_device: adapter.raw,
            debug_settings: gpu_allocator::AllocatorDebugSettings::default(),
            buffer_device_address: adapter.has_addresses(),
            allocation_sizes: AllocationSizes::new(64 << 20, 32 << 20),
        });
        let raw = raw.map_err(|error| Error::Driver(error.to_string()))?;
        Ok(Self { raw, simulated: adapter.simulated_memory, device_bytes: 0, mappable_bytes: 0 })
    }

    /// Returns `None` if there is no room.
    pub fn allocate(
        &mut self,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Option<Allocation>> {
        let (device_bytes, mappable_bytes) = share_of_heaps(location, requirements.size);
        let is_full = self.simulated.device_bytes.is_some_and(|size| self.device_bytes + device_bytes > size)
            || self.simulated.mappable_bytes.is_some_and(|size| self.mappable_bytes + mappable_bytes > size);
        if is_full {
            return Ok(None);
        }
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let mut raw = match self.raw.allocate(&request) {
            Ok(raw) => raw,
            Err(AllocationError::OutOfMemory) => return Ok(None),
            Err(other) => return Err(Error::Driver(format!("{other} for {name}"))),
        };
        self.device_bytes += device_bytes;
        self.mappable_bytes += mappable_bytes;
        if let Some(bytes) = raw.mapped_slice_mut().filter(|_| self.simulated.fills_with_garbage) {
            bytes.as_chunks_mut().0.fill(GARBAGE.to_ne_bytes());
        }
        Ok(Some(Allocation { raw, location }))
    }

    pub fn free(&mut self, allocation: Allocation) {
        let (device_bytes, mappable_bytes) = share_of_heaps(allocation.location, allocation.size());
        self.device_bytes -= device_bytes;
        self.mappable_bytes -= mappable_bytes;
        if let Err(error) = self.raw.free(allocation.raw) {
            tracing::error!("GPU memory was not freed: {error}");
        }
    }

    /// That of the largest device-local heap. Without `VK_EXT_memory_budget`, four fifths of it count as available.
    pub fn budget(&self, instance: &Instance, adapter: &Adapter) -> MemoryBudget {
        let mut budgets = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
        let mut properties = vk::PhysicalDeviceMemoryProperties2::default();
        if adapter.has_memory_budget {
            properties = properties.push_next(&mut budgets);
        }
        // SAFETY: the adapter came from this instance, and has the extension of any structure in the chain.
        unsafe { instance.raw.get_physical_device_memory_properties2(adapter.raw, &mut properties) };
        let heaps = properties.memory_properties;
        let local = heaps.memory_heaps_as_slice().iter().enumerate();
        let local = local.filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let (index, size) =
            local.map(|(index, heap)| (index, heap.size)).max_by_key(|&(_, size)| size).unwrap_or((0, 0));
        let available = if adapter.has_memory_budget { budgets.heap_budget[index] } else { size / 5 * 4 };
        MemoryBudget { used: self.device_bytes, available: self.simulated.device_bytes.unwrap_or(available) }
    }
}

/// How many of an allocation's bytes are in device-local memory, and how many in the part that the host can map.
fn share_of_heaps(location: MemoryLocation, size: u64) -> (u64, u64) {
    match location {
        MemoryLocation::GpuOnly => (size, 0),
        MemoryLocation::CpuToGpu => (size, size),
        _ => (0, 0),
    }
}
