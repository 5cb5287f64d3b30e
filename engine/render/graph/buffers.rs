//! Handles to transient buffers: a single one, or many ranges packed into as few as the device allows.

use super::{
    pass::{Pass, Resource},
    recording::Graph,
    state::{GraphState, RenderConfig},
    tables::PerView,
    views::Views,
};
use crate::{
    Result,
    render::{frame_view::FrameView, gpu},
    vulkan::{Access, Buffer, Indirect, Memory, Recorder, ResourceName},
};
use glam::UVec2;
use std::{
    ops::{Deref, Range},
    sync::Arc,
};

const MAX_PAGE_BYTES: u64 = 1 << 30;
const NO_RANGE: gpu::Table = gpu::Table { storage: gpu::NONE, first: 0 };

/// What a buffer is, but for its size.
#[derive(Clone, Copy)]
pub(in crate::render) struct BufferDesc {
    /// Debuggers show it. It also keys the pool and the barriers, so it must be the buffer's own.
    pub name: ResourceName,
    pub memory: Memory,
    /// Its place in descriptor set 0, unless it is in the bindless table.
    pub binding: Option<u32>,
}

impl BufferDesc {
    pub const fn bindless(name: ResourceName) -> Self {
        Self { name, memory: Memory::Bindless, binding: None }
    }

    pub const fn bound(name: ResourceName, binding: u32) -> Self {
        Self { name, memory: Memory::Device, binding: Some(binding) }
    }
}

pub(in crate::render) struct BufferHandle {
    desc: BufferDesc,
    buffer: Arc<Buffer>,
}

impl BufferHandle {
    /// The arguments of an indirect command, at this offset.
    pub fn arguments_at(&self, offset: usize) -> Indirect<'_> {
        Indirect { buffer: &self.buffer, offset: offset as u64 }
    }
}

impl Deref for BufferHandle {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        &self.buffer
    }
}

impl Resource for BufferHandle {
    /// Its index in the bindless table, if it is there.
    type Binding = u32;

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) -> u32 {
        pass.access(self.desc.name, access);
        if let Some(binding) = self.desc.binding {
            pass.bind_buffer(binding, &self.buffer, 0);
        }
        if matches!(self.desc.memory, Memory::Bindless | Memory::Geometry) { self.buffer.index() } else { gpu::NONE }
    }
}

/// One range to find room for.
#[derive(Clone, Copy)]
pub(in crate::render) struct PageRange {
    pub bytes: u64,
    /// The room that is set aside for it, which may be more. A shadow map's size changes with every step of the camera,
    /// and what is allocated should not.
    pub reserved_bytes: u64,
}

/// Ranges of per-pixel memory, packed one after another into buffers ("pages") as large as the device allows.
pub(in crate::render) struct Pages {
    name: ResourceName,
    pub buffers: Vec<Arc<Buffer>>,
    /// For each page, how many of its bytes are in use.
    used: Vec<u64>,
    /// For each range, its page and its bytes there.
    places: Vec<(usize, Range<u64>)>,
}

impl Pages {
    /// `acquire` returns a buffer of at least so many bytes.
    fn pack(
        config: &RenderConfig,
        name: ResourceName,
        ranges: impl IntoIterator<Item = PageRange>,
        mut acquire: impl FnMut(u64) -> Result<Arc<Buffer>>,
    ) -> Result<Self> {
        let page_bytes = config.max_buffer_bytes().min(MAX_PAGE_BYTES);
        let mut totals: Vec<PageRange> = Vec::new();
        let mut places = Vec::new();
        for range in ranges {
            if totals.last().is_none_or(|total| total.reserved_bytes + range.reserved_bytes > page_bytes) {
                totals.push(PageRange { bytes: 0, reserved_bytes: 0 });
            }
            let page = totals.len() - 1;
            places.push((page, totals[page].bytes..totals[page].bytes + range.bytes));
            totals[page].bytes += range.bytes.next_multiple_of(8);
            totals[page].reserved_bytes += range.reserved_bytes.next_multiple_of(8);
        }
        let buffers = totals.iter().map(|total| acquire(total.reserved_bytes)).collect::<Result<_>>()?;
        Ok(Self { name, buffers, used: totals.iter().map(|total| total.bytes).collect(), places })
    }

    /// Pages that are not the pool's, and so keep their contents for as long as they are held.
    pub fn owned(
        config: &RenderConfig,
        name: ResourceName,
        ranges: impl IntoIterator<Item = PageRange>,
    ) -> Result<Self> {
        Self::pack(config, name, ranges, |bytes| {
            Ok(Arc::new(Buffer::new(&config.device, name, bytes, Memory::Bindless)?))
        })
    }

    /// Where a range lies, counted in elements of this size.
    pub fn locate(&self, range: usize, element_bytes: u64) -> gpu::Table {
        let (page, bytes) = &self.places[range];
        gpu::Table { storage: self.buffers[*page].index(), first: (bytes.start / element_bytes) as u32 }
    }

    /// Zeroes consecutive ranges, in a pass that has declared that it writes them.
    pub fn clear_ranges(&self, recorder: &mut Recorder, ranges: Range<usize>) {
        for in_page in self.places[ranges].chunk_by(|a, b| a.0 == b.0) {
            let (page, first) = &in_page[0];
            let (_, last) = &in_page[in_page.len() - 1];
            recorder.zero_range(&self.buffers[*page], first.start..last.end);
        }
    }

    /// The same for some bytes of each range.
    pub fn clear_in_each(&self, recorder: &mut Recorder, part: Range<u64>) {
        for (page, bytes) in &self.places {
            recorder.zero_range(&self.buffers[*page], bytes.start + part.start..bytes.start + part.end);
        }
    }

    /// Zeroes every range, in a pass that has declared that it writes them.
    pub fn clear(&self, recorder: &mut Recorder) {
        self.buffers.iter().zip(&self.used).for_each(|(buffer, &used)| recorder.zero(buffer, used));
    }
}

impl Resource for Pages {
    type Binding = ();

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) {
        pass.access(self.name, access);
    }
}

/// One range of a buffer in each of some views. The default is a handle that no view needs.
#[derive(Default)]
pub(in crate::render) struct ViewBuffers(Option<(Pages, PerView<UVec2>)>);

impl ViewBuffers {
    pub fn locate(&self, view: &FrameView<'_>) -> gpu::Table {
        let range = self.0.as_ref().map(|(_, ranges)| ranges.get(view));
        range.map_or(NO_RANGE, |range| gpu::Table { storage: range.x, first: range.y })
    }

    /// Zeroes every view's range, in a pass that has declared that it writes them.
    pub fn clear(&self, recorder: &mut Recorder) {
        self.0.iter().for_each(|(pages, _)| pages.clear(recorder));
    }
}

impl Resource for ViewBuffers {
    type Binding = gpu::ViewBuffer;

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) -> gpu::ViewBuffer {
        let Some((pages, ranges)) = &self.0 else { return gpu::ViewBuffer { ranges: pass.absent_table() } };
        pages.declare(pass, access);
        gpu::ViewBuffer { ranges: pass.read(ranges) }
    }
}

impl Graph<'_> {
    /// A buffer of at least this size from the pool, whose contents are undefined.
    pub fn transient_buffer(&mut self, desc: BufferDesc, bytes: u64) -> Result<BufferHandle> {
        let buffer = self.state.pool.buffer(&self.state.config.device, desc.name, desc.memory, bytes)?;
        Ok(BufferHandle { desc, buffer })
    }

    pub fn transient_pages(
        &mut self,
        name: ResourceName,
        ranges: impl IntoIterator<Item = PageRange>,
    ) -> Result<Pages> {
        let GraphState { config, pool, .. } = &mut *self.state;
        Pages::pack(config, name, ranges, |bytes| pool.buffer(&config.device, name, Memory::Bindless, bytes))
    }

    /// Room for so many elements of type `T` in each of the views, in their order. A view with 0 gets no range.
    pub fn transient_view_buffers<T>(
        &mut self,
        name: ResourceName,
        views: &Views<'_>,
        lengths: impl IntoIterator<Item = u64>,
    ) -> Result<ViewBuffers> {
        let element_bytes = size_of::<T>() as u64;
        let sizes: Vec<u64> = lengths.into_iter().map(|length| length * element_bytes).collect();
        let pages =
            self.transient_pages(name, sizes.iter().map(|&bytes| PageRange { bytes, reserved_bytes: bytes }))?;
        let range_of = |(index, &bytes): (usize, &u64)| {
            let range = if bytes > 0 { pages.locate(index, element_bytes) } else { NO_RANGE };
            UVec2::new(range.storage, range.first)
        };
        let ranges = PerView::new(views, sizes.iter().enumerate().map(range_of));
        Ok(ViewBuffers(Some((pages, ranges))))
    }
}
