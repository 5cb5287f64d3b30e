//! The bindless tables, which use descriptor indexing. Descriptor sets 1 to 4 each hold one array that grows on demand.

use super::{
    adapter::Adapter,
    error::During,
    raw_device::RawDevice,
    retire::{Garbage, RetireQueue, Slot},
};
use crate::{Error, Result};
use ash::vk;

/// An entry of a bindless table. The variants are in the order of the descriptor sets.
#[derive(Clone, Copy)]
pub(super) enum Descriptor {
    Buffer(vk::Buffer),
    Texture(vk::ImageView),
    Sampler(vk::Sampler),
    StorageImage(vk::ImageView),
}

const KINDS: [(vk::DescriptorType, &str); 4] = [
    (vk::DescriptorType::STORAGE_BUFFER, "the table of meshes and other buffers"),
    (vk::DescriptorType::SAMPLED_IMAGE, "the table of textures"),
    (vk::DescriptorType::SAMPLER, "the table of samplers"),
    (vk::DescriptorType::STORAGE_IMAGE, "the table of view images"),
];
const INITIAL_CAPACITY: u32 = 64;
const MAX_SAMPLERS: u32 = 256;
pub(super) const MAX_ENTRIES: u32 = 1 << 19;

#[derive(Default)]
struct Table {
    layout: vk::DescriptorSetLayout,
    pool: vk::DescriptorPool,
    set: vk::DescriptorSet,
    capacity: u32,
    limit: u32,
    entries: Vec<Option<Descriptor>>,
    free: Vec<u32>,
    /// Whether `set` has been bound since it was made.
    is_bound: bool,
    /// How many sets it has had.
    generation: u64,
}

#[derive(Default)]
pub(super) struct Tables {
    tables: [Table; 4],
    /// Whether a set that has been bound is replaced instead of updated; see `Adapter::is_instrumented`.
    copies_on_write: bool,
}

impl Tables {
    pub fn create(&mut self, device: &RawDevice, retiring: &RetireQueue, adapter: &Adapter) -> Result<()> {
        self.copies_on_write = adapter.is_instrumented;
        for (table, (kind, name)) in self.tables.iter_mut().zip(KINDS) {
            let max_count = if kind == vk::DescriptorType::SAMPLER { MAX_SAMPLERS } else { MAX_ENTRIES };
            table.limit = max_count.min(adapter.max_table_size);
            let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(kind).descriptor_count(table.limit);
            let bindings = [binding.stage_flags(vk::ShaderStageFlags::ALL)];
            let flags = [vk::DescriptorBindingFlags::PARTIALLY_BOUND
                | vk::DescriptorBindingFlags::VARIABLE_DESCRIPTOR_COUNT
                | vk::DescriptorBindingFlags::UPDATE_AFTER_BIND
                | vk::DescriptorBindingFlags::UPDATE_UNUSED_WHILE_PENDING];
            let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
            let info = vk::DescriptorSetLayoutCreateInfo::default()
                .flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL)
                .bindings(&bindings)
                .push_next(&mut flags);
            // SAFETY: the descriptor indexing features are enabled, and the count is within the device's limits.
            table.layout = unsafe { device.create_descriptor_set_layout(&info, None) }.during(name)?;
            device.name(table.layout, name);
            table.resize(device, retiring, kind, name, INITIAL_CAPACITY)?;
        }
        Ok(())
    }

    pub fn retire(&mut self, retiring: &RetireQueue) {
        for table in &self.tables {
            retiring.push(Garbage::DescriptorPool(table.pool));
            retiring.push(Garbage::SetLayout(table.layout));
        }
    }

    pub fn layouts(&self) -> [vk::DescriptorSetLayout; 4] {
        self.tables.each_ref().map(|table| table.layout)
    }

    /// The current descriptor sets. Growing a table replaces its set, even while commands are being recorded.
    pub fn sets(&mut self) -> [vk::DescriptorSet; 4] {
        self.tables.iter_mut().for_each(|table| table.is_bound = true);
        self.tables.each_ref().map(|table| table.set)
    }

    /// It changes whenever a set is replaced.
    pub fn generation(&self) -> u64 {
        self.tables.iter().map(|table| table.generation).sum()
    }

    pub fn add(&mut self, device: &RawDevice, retiring: &RetireQueue, descriptor: Descriptor) -> Result<Slot> {
        let table_index = match descriptor {
            Descriptor::Buffer(_) => 0,
            Descriptor::Texture(_) => 1,
            Descriptor::Sampler(_) => 2,
            Descriptor::StorageImage(_) => 3,
        };
        let table = &mut self.tables[table_index];
        let (kind, name) = KINDS[table_index];
        if self.copies_on_write && table.is_bound {
            table.resize(device, retiring, kind, name, table.capacity)?;
        }
        if table.free.is_empty() {
            let needed = table.entries.len() as u32 + 1;
            Error::check_limit(name, needed.into(), "descriptors", table.limit.into())?;
            if needed > table.capacity {
                table.resize(device, retiring, kind, name, (table.capacity * 4).min(table.limit))?;
            }
            table.entries.push(None);
        }
        let index = table.free.pop().unwrap_or(table.entries.len() as u32 - 1);
        table.entries[index as usize] = Some(descriptor);
        table.write(device, kind, index, descriptor);
        Ok(Slot { table: table_index, index })
    }

    pub fn release(&mut self, slot: Slot) {
        let table = &mut self.tables[slot.table];
        table.entries[slot.index as usize] = None;
        table.free.push(slot.index);
    }
}

impl Table {
    /// Rewrites the descriptors into a new set. The old set is retired, because work in flight may still use it.
    fn resize(
        &mut self,
        device: &RawDevice,
        retiring: &RetireQueue,
        kind: vk::DescriptorType,
        name: &str,
        capacity: u32,
    ) -> Result<()> {
        let sizes = [vk::DescriptorPoolSize { ty: kind, descriptor_count: capacity }];
        let info = vk::DescriptorPoolCreateInfo::default().flags(vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND);
        // SAFETY: the device is alive, and `info` borrows only locals.
        let pool = unsafe { device.create_descriptor_pool(&info.max_sets(1).pool_sizes(&sizes), None) }.during(name)?;
        let layouts = [self.layout];
        let counts = [capacity];
        let mut count = vk::DescriptorSetVariableDescriptorCountAllocateInfo::default().descriptor_counts(&counts);
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        // SAFETY: the pool is new, and sized for this one set.
        let sets = unsafe { device.allocate_descriptor_sets(&info.push_next(&mut count)) };
        self.set = sets.inspect_err(|_| retiring.push(Garbage::DescriptorPool(pool))).during(name)?[0];
        device.name(pool, name);
        device.name(self.set, name);
        let old = std::mem::replace(&mut self.pool, pool);
        if self.capacity > 0 {
            retiring.push(Garbage::DescriptorPool(old));
        }
        self.capacity = capacity;
        self.is_bound = false;
        self.generation += 1;
        for (index, descriptor) in (0..).zip(&self.entries) {
            descriptor.iter().for_each(|&descriptor| self.write(device, kind, index, descriptor));
        }
        Ok(())
    }

    fn write(&self, device: &RawDevice, kind: vk::DescriptorType, index: u32, descriptor: Descriptor) {
        let mut buffer = [vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE)];
        let mut image = [vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL)];
        match descriptor {
            Descriptor::Buffer(raw) => buffer[0].buffer = raw,
            Descriptor::Texture(view) | Descriptor::StorageImage(view) => image[0].image_view = view,
            Descriptor::Sampler(sampler) => image[0].sampler = sampler,
        }
        let write = vk::WriteDescriptorSet::default().dst_set(self.set).dst_array_element(index).descriptor_type(kind);
        // SAFETY: no pending work uses this entry, since slots are reused only after retirement; the resource
        // is alive until its slot is released; and the tables' lock keeps other threads off the set.
        unsafe { device.update_descriptor_sets(&[write.buffer_info(&buffer).image_info(&image)], &[]) };
    }
}
