//! What a view's effects keep from one frame to the next.
//!
//! The view's stack owns it, and knows nothing of what is in it. Each effect asks for its own entries by name in every
//! frame that it runs. An entry that no effect asked for in a frame is dropped, so an effect that is turned off gives
//! its memory back without any code of its own.

use crate::vulkan::Image;
use std::{
    any::Any,
    cell::{RefCell, RefMut},
    sync::Arc,
};

#[derive(Default)]
pub(super) struct History {
    /// In a cell, because passes share the views that they run over.
    entries: RefCell<Vec<Entry>>,
}

struct Entry {
    name: &'static str,
    is_used: bool,
    value: Box<dyn Any + Send>,
}

impl History {
    /// The entry of this name, which starts as the default. Only one entry can be borrowed at a time.
    pub fn entry<T: Any + Send + Default>(&self, name: &'static str) -> RefMut<'_, T> {
        RefMut::map(self.entries.borrow_mut(), |entries| {
            let index = entries.iter().position(|entry| entry.name == name).unwrap_or_else(|| {
                entries.push(Entry { name, is_used: true, value: Box::new(T::default()) });
                entries.len() - 1
            });
            entries[index].is_used = true;
            entries[index].value.downcast_mut().expect("each name in a view's history has one type")
        })
    }

    pub fn image(&self, name: &'static str) -> RefMut<'_, Option<Arc<Image>>> {
        self.entry(name)
    }

    /// For an effect that reads one image and writes the other, in turn.
    pub fn swap_images(&self, first: &'static str, second: &'static str) {
        let was_first = self.image(first).take();
        let was_second = std::mem::replace(&mut *self.image(second), was_first);
        *self.image(first) = was_second;
    }

    /// Drops the entries that were not asked for since the last call.
    pub fn end_frame(&self) {
        self.entries.borrow_mut().retain_mut(|entry| std::mem::take(&mut entry.is_used));
    }
}
