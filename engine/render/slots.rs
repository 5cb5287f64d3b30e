//! A slot map with generational ids.

use std::collections::BTreeSet;

/// A generational id. Ids sort by index first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SlotId {
    pub index: u32,
    pub generation: u32,
}

/// A slot map. Unlike most, it always reuses the lowest free index, because a view's index is its stacking order.
pub(super) struct Slots<T> {
    entries: Vec<(u32, Option<T>)>,
    free: BTreeSet<u32>,
}

impl<T> Slots<T> {
    pub fn insert(&mut self, value: T) -> SlotId {
        let index = self.free.pop_first().unwrap_or_else(|| {
            self.entries.push((0, None));
            self.entries.len() as u32 - 1
        });
        let entry = &mut self.entries[index as usize];
        *entry = (entry.0 + 1, Some(value));
        SlotId { index, generation: entry.0 }
    }

    pub fn remove(&mut self, id: SlotId) -> Option<T> {
        let value = self.entry(id)?.take()?;
        // An index that has run out of generations is never used again, so that stale ids stay stale.
        if id.generation < u32::MAX {
            self.free.insert(id.index);
        }
        Some(value)
    }

    pub fn get(&self, id: SlotId) -> Option<&T> {
        self.entries.get(id.index as usize).filter(|entry| entry.0 == id.generation)?.1.as_ref()
    }

    pub fn get_mut(&mut self, id: SlotId) -> Option<&mut T> {
        self.entry(id)?.as_mut()
    }

    pub fn iter(&self) -> impl Iterator<Item = (SlotId, &T)> {
        let entries = (0..).zip(&self.entries);
        entries.filter_map(|(index, (generation, value))| {
            Some((SlotId { index, generation: *generation }, value.as_ref()?))
        })
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().filter_map(|(_, value)| value.as_mut())
    }

    fn entry(&mut self, id: SlotId) -> Option<&mut Option<T>> {
        Some(&mut self.entries.get_mut(id.index as usize).filter(|entry| entry.0 == id.generation)?.1)
    }
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), free: BTreeSet::new() }
    }
}
