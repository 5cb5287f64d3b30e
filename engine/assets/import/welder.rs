//! Numbers distinct values, such as the vertices that triangles share.

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hash};

/// Few enough to stay in the processor's cache.
const MAX_RECENT: usize = 1 << 14;

pub struct Welder<T> {
    values: Vec<T>,
    indices: HashTable<u32>,
    /// The value last seen with each hash, and its index. Neighbouring triangles are mostly close in a file, so this answers most
    /// lookups without a cache miss in the large table.
    recent: Vec<Option<(T, u32)>>,
    hasher: RandomState,
}

impl<T: Copy + Eq + Hash> Welder<T> {
    /// `expected` is a guess at the number of distinct values.
    pub fn new(expected: usize) -> Self {
        let recent = vec![None; expected.next_power_of_two().min(MAX_RECENT)];
        Self { values: Vec::new(), indices: HashTable::with_capacity(expected), recent, hasher: RandomState::default() }
    }

    #[inline]
    pub fn index_of(&mut self, value: T) -> u32 {
        let hash = self.hasher.hash_one(value);
        if let Some(index) = self.find_recent(hash, value) {
            return index;
        }
        let Self { values, indices, recent, hasher } = self;
        let is_same = |&index: &u32| values[index as usize] == value;
        let entry = indices.entry(hash, is_same, |&index| hasher.hash_one(values[index as usize]));
        let index = *entry.or_insert(values.len() as u32).get();
        if index as usize == values.len() {
            values.push(value);
        }
        let slot = hash as usize & (recent.len() - 1);
        recent[slot] = Some((value, index));
        index
    }

    /// Brings the places of values that are about to be looked up into the cache. These reads do not wait for each other, as
    /// those of `index_of` would.
    pub fn prefetch(&self, values: &[T]) {
        let hashes = values.iter().map(|&value| (self.hasher.hash_one(value), value));
        let unseen = hashes.filter(|&(hash, value)| self.find_recent(hash, value).is_none());
        for (hash, _) in Vec::from_iter(unseen) {
            std::hint::black_box(self.indices.find(hash, |_| true));
        }
    }

    #[inline]
    fn find_recent(&self, hash: u64, value: T) -> Option<u32> {
        let (seen, index) = self.recent[hash as usize & (self.recent.len() - 1)]?;
        (seen == value).then_some(index)
    }

    /// In the order of their indices.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }
}
