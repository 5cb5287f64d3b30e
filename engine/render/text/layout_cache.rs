//! The texts that a font has shaped lately, since most programs add the same ones in every frame.

use super::layout::{Layout, Paragraphs, TextAlign};
use crate::Result;
use std::{collections::HashMap, sync::Arc};

/// The bytes of text in a generation. A byte gives about one glyph at most.
const GENERATION_BYTES: usize = 1 << 18;
/// What an entry costs by itself, in those bytes.
const ENTRY_BYTES: usize = 4;

type Key = (String, [u32; 3], TextAlign);

/// A generational cache: what has not been used for two generations is dropped.
#[derive(Default)]
pub struct LayoutCache {
    young: HashMap<Key, Arc<Layout>>,
    old: HashMap<Key, Arc<Layout>>,
    young_bytes: usize,
}

impl LayoutCache {
    pub fn get_or_insert(
        &mut self,
        text: &str,
        paragraphs: Paragraphs,
        make: impl FnOnce() -> Result<Layout>,
    ) -> Result<Arc<Layout>> {
        let Paragraphs { size, line_height, wrap_width, align } = paragraphs;
        let key = (text.to_owned(), [size, line_height, wrap_width.unwrap_or(0.0)].map(f32::to_bits), align);
        if let Some(layout) = self.young.get(&key) {
            return Ok(layout.clone());
        }
        let layout = self.old.remove(&key).map_or_else(|| make().map(Arc::new), Ok)?;
        if self.young_bytes > GENERATION_BYTES {
            self.old = std::mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young_bytes += text.len() + ENTRY_BYTES;
        self.young.insert(key, layout.clone());
        Ok(layout)
    }
}
