//! Reference-counted slots for the assets of one kind.

use crate::assets::Handle;
use std::collections::BTreeMap;

/// What keeps a mesh's slot from being shared by all its users. The default is nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    /// An object's slot.
    pub object: Option<u32>,
    /// The slot of a material whose shader moves vertices.
    pub material: Option<u32>,
    /// A handle's id.
    pub simulation: Option<u64>,
}

/// A handle's id, and the owner of its slot.
type Key = (u64, Owner);

/// Gives each asset in use a slot, and counts its users.
pub struct Slots<T> {
    by_handle: BTreeMap<Key, u32>,
    users: Vec<Option<(Handle<T>, Key, usize)>>,
    free: Vec<u32>,
    /// The slot that was acquired last. It is tried first, because consecutive objects usually share their assets.
    last: u32,
}

impl<T> Slots<T> {
    /// The asset's slot, and whether this is its first user.
    pub fn acquire(&mut self, handle: &Handle<T>, owner: Owner) -> (u32, bool) {
        let key = (handle.id(), owner);
        if let Some(Some((_, last_key, count))) = self.users.get_mut(self.last as usize)
            && *last_key == key
        {
            *count += 1;
            return (self.last, false);
        }
        let slot = *self.by_handle.entry(key).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.users.push(None);
                self.users.len() as u32 - 1
            })
        });
        let (_, _, count) = self.users[slot as usize].get_or_insert_with(|| (handle.clone(), key, 0));
        *count += 1;
        self.last = slot;
        (slot, *count == 1)
    }

    /// Removes one user of a slot. Returns whether that was the last.
    pub fn release(&mut self, slot: u32) -> bool {
        let Some((_, key, count)) = &mut self.users[slot as usize] else { return false };
        *count -= 1;
        if *count > 0 {
            return false;
        }
        self.by_handle.remove(key);
        self.users[slot as usize] = None;
        self.free.push(slot);
        true
    }

    pub fn handle(&self, slot: u32) -> Option<&Handle<T>> {
        Some(&self.users[slot as usize].as_ref()?.0)
    }

    pub fn find(&self, handle_id: u64) -> Vec<(u32, Handle<T>)> {
        let slots = self.by_handle.range((handle_id, Owner::default())..(handle_id + 1, Owner::default()));
        slots.filter_map(|(_, &slot)| Some((slot, self.users[slot as usize].as_ref()?.0.clone()))).collect()
    }
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { by_handle: BTreeMap::new(), users: Vec::new(), free: Vec::new(), last: 0 }
    }
}
