//! Handles to arrays that the host uploads once and several passes read.

use super::{
    pass::{Pass, Resource},
    recording::{Graph, TABLES},
    views::Views,
};
use crate::{
    Result,
    render::{frame_view::FrameView, gpu},
    vulkan::{Access, Buffer},
};
use bytemuck::{Pod, Zeroable, cast_slice};
use std::{cell::OnceCell, sync::Arc};

/// No device asks for a buffer descriptor's offset to be a multiple of more than this.
const DESCRIPTOR_ALIGNMENT: u64 = 256;

/// An array that shaders find through their push constants.
pub(in crate::render) struct Table {
    buffer: Arc<Buffer>,
    first: u32,
}

/// An array that shaders find at a binding of descriptor set 0.
pub(in crate::render) struct BoundTable {
    binding: u32,
    buffer: Arc<Buffer>,
    offset: u64,
    length: usize,
    uniform_length: u32,
}

impl Graph<'_> {
    pub fn table<T: Pod>(&mut self, rows: &[T]) -> Result<Table> {
        let (buffer, offset) = self.upload_bytes(cast_slice(rows), size_of::<T>() as u64)?;
        Ok(Table { buffer, first: (offset / size_of::<T>() as u64) as u32 })
    }

    /// `uniform_length` is the length in the shaders' `SMALL_TABLE` declaration.
    pub fn bound_table<T: Pod>(&mut self, binding: u32, rows: &[T], uniform_length: u32) -> Result<BoundTable> {
        let (buffer, offset) = self.upload_bytes(cast_slice(rows), DESCRIPTOR_ALIGNMENT)?;
        Ok(BoundTable { binding, buffer, offset, length: rows.len(), uniform_length })
    }
}

impl Table {
    /// For another table to refer to it by. A pass that reads that one has to declare this one too.
    pub fn location(&self) -> gpu::Table {
        gpu::Table { storage: self.buffer.index(), first: self.first }
    }
}

impl Resource for Table {
    type Binding = gpu::Table;

    fn declare(&self, pass: &mut Pass<'_, '_>, _: Access) -> gpu::Table {
        pass.access(TABLES, Access::Read);
        self.location()
    }
}

impl Resource for BoundTable {
    type Binding = ();

    fn declare(&self, pass: &mut Pass<'_, '_>, _: Access) {
        pass.access(TABLES, Access::Read);
        pass.bind_buffer(self.binding, &self.buffer, self.offset);
        pass.note_table_length(self.length, self.uniform_length);
    }
}

/// A value for each of some views. A pass over any of those views gets a table in the order of its own.
pub(in crate::render) struct PerView<T> {
    /// The [`FrameView::index`] of the first row.
    first_view: usize,
    rows: Vec<T>,
    uploaded: OnceCell<Table>,
}

impl<T: Pod> PerView<T> {
    /// `rows` has one value for each of the views, in their order.
    pub fn new(views: &Views<'_>, rows: impl IntoIterator<Item = T>) -> Self {
        let span = views.span();
        let mut spread = vec![T::zeroed(); span.len()];
        views.iter().zip(rows).for_each(|(view, row)| spread[view.index - span.start] = row);
        Self { first_view: span.start, rows: spread, uploaded: OnceCell::new() }
    }

    pub fn get(&self, view: &FrameView<'_>) -> T {
        self.rows[view.index - self.first_view]
    }
}

impl<T: Pod> Resource for PerView<T> {
    type Binding = gpu::Table;

    fn declare(&self, pass: &mut Pass<'_, '_>, _: Access) -> gpu::Table {
        let span = pass.views().span();
        if span.len() != pass.views().len() {
            return pass.per_view(|view| self.get(view));
        }
        // The pass's views follow each other, as they nearly always do, so a part of one upload serves it.
        if self.uploaded.get().is_none() {
            let table = pass.graph.table(&self.rows);
            let Some(table) = pass.unless_failed(table) else { return Zeroable::zeroed() };
            self.uploaded.get_or_init(|| table);
        }
        let whole = pass.read(self.uploaded.get().expect("it was just uploaded"));
        gpu::Table { first: whole.first + (span.start - self.first_view) as u32, ..whole }
    }
}
