//! What a file may ask for. Each limit is checked before the memory is spent, and listed in `docs/gltf.md`.

use super::Outcome;
pub use crate::assets::import::limits::{NAME_BYTES, TEXTURE_BYTES, check};

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

/// The most bytes in all buffers together.
pub const BUFFER_BYTES: u64 = 16 * GIB;
/// The most nodes, meshes, accessors or buffer views.
pub const LONG_LIST: usize = 1 << 22;
/// The most entries in any other top-level array.
pub const SHORT_LIST: usize = 1 << 20;
/// The most entities: nodes and instances, and one more for each primitive of a mesh that has several.
pub const ENTITIES: u64 = 1 << 25;
/// The most pairs of `JOINTS_n` and `WEIGHTS_n` in one primitive.
pub const JOINT_SETS: u64 = 64;

/// The bytes that may still be decoded.
///
/// Accessors can overlap or have no data at all, and compressed data can claim any size, so
/// a tiny file could otherwise ask for any amount.
pub struct Budget {
    what: &'static str,
    limit: u64,
    spent: u64,
}

impl Budget {
    pub fn for_decompression(stored: u64) -> Self {
        Self { what: "bytes of decompressed buffers", limit: (256 * MIB + 1024 * stored).min(BUFFER_BYTES), spent: 0 }
    }

    pub fn for_accessors(stored: u64, decompressed: u64) -> Self {
        Self { what: "bytes of decoded geometry", limit: 256 * MIB + 32 * stored + 8 * decompressed, spent: 0 }
    }

    pub fn spend(&mut self, count: usize, bytes_each: usize) -> Outcome<()> {
        self.spent = self.spent.saturating_add((count as u64).saturating_mul(bytes_each as u64));
        check(self.what, self.spent, self.limit)
    }
}
