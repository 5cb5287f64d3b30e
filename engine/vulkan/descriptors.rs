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
/// Where a set takes memory for all the entries of its layout, a table starts with a layout of this many.
const SHORT_LAYOUT_ENTRIES: u32 = 4096;
pub(super) const MAX_ENTRIES: u32 = 1 << 19;

#[derive(Default)]
struct Table {
    layout: vk::DescriptorSetLayout,
    /// The most entries that a set of `layout` can have.
    layout_count: u32,
    outgrown: Option<Outgrown>,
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

/// A table's short layout, and the last set that it had with that. They serve a pipeline that was fetched just before another
/// thread made the table grow.
struct Outgrown {
    layout: vk::DescriptorSetLayout,
    pool: vk::DescriptorPool,
    set: vk::DescriptorSet,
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
            let first_count = if adapter.allocates_whole_layouts { SHORT_LAYOUT_ENTRIES } else { table.limit };
            table.layout_count = first_count.min(table.limit);
            table.layout = create_layout(device, kind, name, table.layout_count)?;
            table.resize(device, retiring, kind, name, INITIAL_CAPACITY)?;
        }
        Ok(())
    }

    pub fn retire(&mut self, retiring: &RetireQueue) {
        for table in &self.tables {
            retiring.push(Garbage::DescriptorPool(table.pool));
            retiring.push(Garbage::SetLayout(table.layout));
            if let Some(outgrown) = &table.outgrown {
                retiring.push(Garbage::DescriptorPool(outgrown.pool));
                retiring.push(Garbage::SetLayout(outgrown.layout));
            }
        }
    }

    /// A table that outgrows a short layout gets another.
    pub fn layouts(&self) -> [vk::DescriptorSetLayout; 4] {
        self.tables.each_ref().map(|table| table.layout)
    }

    /// The newest descriptor sets of these layouts. Growing a table replaces its set, even while commands are being recorded.
    pub fn sets(&mut self, layouts: [vk::DescriptorSetLayout; 4]) -> [vk::DescriptorSet; 4] {
        self.tables.iter_mut().for_each(|table| table.is_bound = true);
        std::array::from_fn(|index| match &self.tables[index].outgrown {
            Some(outgrown) if outgrown.layout == layouts[index] => outgrown.set,
            _ => self.tables[index].set,
        })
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
        let outgrows_layout = capacity > self.layout_count;
        let layout = if outgrows_layout { create_layout(device, kind, name, self.limit)? } else { self.layout };
        let allocated = allocate_set(device, retiring, layout, kind, name, capacity);
        if allocated.is_err() && outgrows_layout {
            retiring.push(Garbage::SetLayout(layout));
        }
        let (pool, set) = allocated?;
        if outgrows_layout {
            self.outgrown = Some(Outgrown { layout: self.layout, pool: self.pool, set: self.set });
            self.layout = layout;
            self.layout_count = self.limit;
        } else if self.capacity > 0 {
            retiring.push(Garbage::DescriptorPool(self.pool));
        }
        self.pool = pool;
        self.set = set;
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

fn create_layout(
    device: &RawDevice,
    kind: vk::DescriptorType,
    name: &str,
    count: u32,
) -> Result<vk::DescriptorSetLayout> {
    let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(kind).descriptor_count(count);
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
    let layout = unsafe { device.create_descriptor_set_layout(&info, None) }.during(name)?;
    device.name(layout, name);
    Ok(layout)
}

/// The set has a pool of its own.
fn allocate_set(
    device: &RawDevice,
    retiring: &RetireQueue,
    layout: vk::DescriptorSetLayout,
    kind: vk::DescriptorType,
    name: &str,
    capacity: u32,
) -> Result<(vk::DescriptorPool, vk::DescriptorSet)> {
    let sizes = [vk::DescriptorPoolSize { ty: kind, descriptor_count: capacity }];
    let info = vk::DescriptorPoolCreateInfo::default().flags(vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND);
    // SAFETY: the device is alive, and `info` borrows only locals.
    let pool = unsafe { device.create_descriptor_pool(&info.max_sets(1).pool_sizes(&sizes), None) }.during(name)?;
    let layouts = [layout];
    let counts = [capacity];
    let mut count = vk::DescriptorSetVariableDescriptorCountAllocateInfo::default().descriptor_counts(&counts);
    let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
    // SAFETY: the pool is new, and sized for this one set.
    let sets = unsafe { device.allocate_descriptor_sets(&info.push_next(&mut count)) };
    let set = sets.inspect_err(|_| retiring.push(Garbage::DescriptorPool(pool))).during(name)?[0];
    device.name(pool, name);
    device.name(set, name);
    Ok((pool, set))
}
