//! Numbers distinct values, such as the vertices that triangles share.

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hash};

/// Few enough to stay in the processor's cache.
const MAX_RECENT: usize = 1 << 15;

pub struct Welder<T> {
    values: Vec<T>,
    indices: HashTable<u32>,
    /// The index last seen with each hash. Neighbouring triangles are mostly close in a file, so this answers most
    /// lookups without a cache miss in the large table.
    recent: Vec<u32>,
    hasher: RandomState,
}

impl<T: Copy + Eq + Hash> Welder<T> {
    /// `expected` is a guess at the number of distinct values.
    pub fn new(expected: usize) -> Self {
        let recent = vec![u32::MAX; expected.next_power_of_two().min(MAX_RECENT)];
        Self { values: Vec::new(), indices: HashTable::with_capacity(expected), recent, hasher: RandomState::default() }
    }

    #[inline]
    pub fn index_of(&mut self, value: T) -> u32 {
        let Self { values, indices, recent, hasher } = self;
        let hash = hasher.hash_one(value);
        let slot = hash as usize & (recent.len() - 1);
        if values.get(recent[slot] as usize) != Some(&value) {
            let is_same = |&index: &u32| values[index as usize] == value;
            let entry = indices.entry(hash, is_same, |&index| hasher.hash_one(values[index as usize]));
            recent[slot] = *entry.or_insert(values.len() as u32).get();
            if recent[slot] as usize == values.len() {
                values.push(value);
            }
        }
        recent[slot]
    }

    /// In the order of their indices.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }
}
