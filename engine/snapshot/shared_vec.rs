//! A persistent (copy-on-write) sparse array. Snapshots use it to share what has not changed.

use std::sync::Arc;

/// How many slots share an allocation.
pub(crate) const PAGE: usize = 64;

pub(super) type Page<T> = Arc<[Option<T>; PAGE]>;

pub(super) fn empty_page<T>() -> Page<T> {
    Arc::new([const { None }; PAGE])
}

/// A sparse array whose clones share the pages that neither has written.
pub(crate) struct SharedVec<T> {
    /// The list of pages is shared too, so that cloning or comparing an unchanged array costs nothing.
    pages: Arc<Vec<Page<T>>>,
}

impl<T: Clone> SharedVec<T> {
    /// One past the last slot that may be filled.
    pub fn capacity(&self) -> usize {
        self.pages.len() * PAGE
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        self.pages.get(index / PAGE)?[index % PAGE].as_ref()
    }

    pub fn slot_mut(&mut self, index: usize) -> &mut Option<T> {
        let pages = self.pages_mut();
        pages.resize_with(pages.len().max(index / PAGE + 1), empty_page);
        &mut Arc::make_mut(&mut pages[index / PAGE])[index % PAGE]
    }

    /// Emptying a slot that is empty already copies no page.
    pub fn set_unless_empty(&mut self, index: usize, value: Option<T>) {
        if value.is_some() || self.get(index).is_some() {
            *self.slot_mut(index) = value;
        }
    }

    /// One past the last slot that is filled.
    pub fn end(&self) -> usize {
        (0..self.capacity()).rfind(|&index| self.get(index).is_some()).map_or(0, |last| last + 1)
    }

    pub(super) fn pages_mut(&mut self) -> &mut Vec<Page<T>> {
        Arc::make_mut(&mut self.pages)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pages, &other.pages)
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.pages.iter().flat_map(|page| page.iter()).enumerate().filter_map(|(i, slot)| Some((i, slot.as_ref()?)))
    }

    /// The slots in which the two differ, in ascending order. Shared pages are not looked into.
    pub fn differences<'a>(&'a self, other: &'a Self, same: fn(&T, &T) -> bool) -> impl Iterator<Item = usize> + 'a {
        let shared =
            |page: usize| self.pages.get(page).zip(other.pages.get(page)).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
        let page_count = if self.is_same(other) { 0 } else { self.pages.len().max(other.pages.len()) };
        (0..page_count).filter(move |&page| !shared(page)).flat_map(|page| page * PAGE..(page + 1) * PAGE).filter(
            move |&index| match (self.get(index), other.get(index)) {
                (Some(a), Some(b)) => !same(a, b),
                (a, b) => a.is_some() != b.is_some(),
            },
        )
    }
}

impl<T> Clone for SharedVec<T> {
    fn clone(&self) -> Self {
        Self { pages: self.pages.clone() }
    }
}

impl<T> Default for SharedVec<T> {
    fn default() -> Self {
        Self { pages: Arc::default() }
    }
}
