//! The glyph atlas: pages of bitmaps, of which the least recently used are dropped.

use super::glyph::{Bitmap, BitmapKey, Glyph, Part};
use crate::{
    Error, Result,
    vulkan::{Buffer, Format, Image, ImageInfo, ImageUse, Memory, Recorder},
};
use etagere::{BucketedAtlasAllocator, size2};
use foldhash::HashMap;
use glam::{IVec2, UVec2};
use std::collections::BTreeMap;
use swash::scale::ScaleContext;

/// A page is uploaded whole when it gains a glyph, so it is small. A larger glyph gets a larger page.
const PAGE_SIDE: u32 = 512;
/// Every device allows an image of this size. Only a damaged font has a larger glyph.
const MAX_PAGE_SIDE: u32 = 4096;
/// Pages that are not in use are dropped above this, which is 16 MiB.
const KEPT_TEXELS: usize = 1 << 22;
const MAX_TEXELS: usize = 1 << 26;
/// Blank glyphs take no room on a page, so they need a limit of their own.
const MAX_ENTRIES: usize = 1 << 18;

/// A bitmap's place in the atlas.
#[derive(Clone, Copy)]
pub struct Entry {
    pub page: u32,
    pub texel: UVec2,
    pub size: UVec2,
    /// From the glyph's origin to the top left texel.
    pub corner: IVec2,
    pub has_colors: bool,
}

#[derive(Default)]
pub struct Atlas {
    context: ScaleContext,
    /// `None` is a blank glyph.
    entries: HashMap<BitmapKey, Option<Entry>>,
    pages: BTreeMap<u32, Page>,
    next_page: u32,
    /// Counts the draws, to tell when a page was last used.
    draw: u64,
}

struct Page {
    allocator: BucketedAtlasAllocator,
    side: u32,
    texels: Vec<[u8; 4]>,
    /// `None` until the texels as they are have been uploaded.
    image: Option<Image>,
    last_draw: u64,
}

impl Atlas {
    /// Finds or rasterises a bitmap for the current draw. It is `None` if it is blank.
    pub fn entry(&mut self, glyph: &Glyph, part: Part) -> Result<Option<Entry>> {
        let key = glyph.key(part);
        let entry = match self.entries.get(&key) {
            Some(&known) => known,
            None => {
                let bitmap = glyph.rasterize(part, &mut self.context);
                let fitting = bitmap.filter(|bitmap| bitmap.size.max_element() <= MAX_PAGE_SIDE);
                let entry = fitting.map(|bitmap| self.add(&bitmap)).transpose()?;
                self.entries.insert(key, entry);
                entry
            }
        };
        if let Some(page) = entry.and_then(|entry| self.pages.get_mut(&entry.page)) {
            page.last_draw = self.draw;
        }
        Ok(entry)
    }

    pub fn has_changed(&self) -> bool {
        self.pages.values().any(|page| page.image.is_none())
    }

    /// Gives each page that has changed a new image. Draws that were recorded earlier keep the old one.
    pub fn upload(&mut self, recorder: &mut Recorder) -> Result<()> {
        for page in self.pages.values_mut().filter(|page| page.image.is_none()) {
            let bytes = page.texels.as_flattened();
            let mut staging = Buffer::new(recorder.device(), "glyphs' upload", bytes.len() as u64, Memory::Host)?;
            staging.bytes_mut()[..bytes.len()].copy_from_slice(bytes);
            let info = ImageInfo { size: UVec2::splat(page.side), format: Format::RGBA8_UNORM, usage: ImageUse::Color };
            let image = recorder.create_image("a page of the glyph atlas", info)?;
            recorder.copy_to_image(&staging, &image);
            page.image = Some(image);
        }
        Ok(())
    }

    /// The index of an uploaded page in the table of textures.
    pub fn texture_index(&self, page: u32) -> Option<u32> {
        self.pages.get(&page)?.image.as_ref().map(Image::texture_index)
    }

    /// Ends the current draw, and drops the pages beyond the budget that it did not use.
    pub fn end_draw(&mut self) {
        let page_count = self.pages.len();
        while self.texel_count() > KEPT_TEXELS {
            let unused = self.pages.iter().filter(|(_, page)| page.last_draw < self.draw);
            let Some((&oldest, _)) = unused.min_by_key(|(_, page)| page.last_draw) else { break };
            self.pages.remove(&oldest);
        }
        if self.pages.len() < page_count || self.entries.len() > MAX_ENTRIES {
            self.entries.retain(|_, entry| entry.is_some_and(|entry| self.pages.contains_key(&entry.page)));
        }
        self.draw += 1;
    }

    fn texel_count(&self) -> usize {
        self.pages.values().map(|page| page.texels.len()).sum()
    }

    fn add(&mut self, bitmap: &Bitmap) -> Result<Entry> {
        // The newest pages are the likeliest to have room.
        let found = self.pages.iter_mut().rev().find_map(|(&number, page)| Some((number, page.add(bitmap)?)));
        let (page, texel) = match found {
            Some(place) => place,
            None => self.add_to_new_page(bitmap)?,
        };
        Ok(Entry { page, texel, size: bitmap.size, corner: bitmap.corner, has_colors: bitmap.has_colors })
    }

    fn add_to_new_page(&mut self, bitmap: &Bitmap) -> Result<(u32, UVec2)> {
        let side = bitmap.size.max_element().next_multiple_of(PAGE_SIDE);
        let area = (side * side) as usize;
        let needed = (self.texel_count() + area) as u64;
        Error::check_limit("the text on show", needed, "texels of different glyphs", MAX_TEXELS as u64)?;
        let allocator = BucketedAtlasAllocator::new(size2(side as i32, side as i32));
        let mut page = Page { allocator, side, texels: vec![[0; 4]; area], image: None, last_draw: self.draw };
        let texel = page.add(bitmap).expect("an empty page has room for a bitmap no larger than itself");
        self.next_page = self.next_page.wrapping_add(1);
        self.pages.insert(self.next_page, page);
        Ok((self.next_page, texel))
    }
}

impl Page {
    /// Bitmaps need no gutter, because they are read texel by texel.
    fn add(&mut self, bitmap: &Bitmap) -> Option<UVec2> {
        let corner = self.allocator.allocate(size2(bitmap.size.x as i32, bitmap.size.y as i32))?.rectangle.min;
        let rows = self.texels.chunks_mut(self.side as usize).skip(corner.y as usize);
        for (row, texels) in rows.zip(bitmap.texels.chunks(bitmap.size.x as usize)) {
            row[corner.x as usize..][..texels.len()].copy_from_slice(texels);
        }
        self.image = None;
        Some(IVec2::new(corner.x, corner.y).as_uvec2())
    }
}
