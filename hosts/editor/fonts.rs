//! Adds the system's fonts to egui's, for characters that it lacks. None is read until such a character is on show.

use super::worker::{Task, Worker};
use ab_glyph::{Font, FontRef};
use anyhow::Result;
use egui::{
    Context, FontData, FontFamily, FontId, Shape,
    epaint::{
        ClippedShape,
        text::{FontInsert, FontPriority, InsertFontFamily},
    },
};
use fontdb::{Database, FaceInfo, Style, Weight};
use std::{collections::HashSet, sync::LazyLock};

/// Listing them can take a second.
static INSTALLED: LazyLock<Database> = LazyLock::new(|| {
    let mut faces = Database::new();
    faces.load_system_fonts();
    faces
});

pub struct SystemFonts {
    worker: Worker,
    search: Option<Task<Vec<FontInsert>>>,
    /// The characters beyond ASCII that egui has or that have been searched for, with or without success.
    known: HashSet<char>,
}

impl SystemFonts {
    pub fn new() -> Result<Self> {
        Ok(Self { worker: Worker::new()?, search: None, known: HashSet::new() })
    }

    /// Looks for the fonts that the text in these shapes needs. Returns whether the UI needs another update for that.
    pub fn cover(&mut self, ctx: &Context, shapes: &[ClippedShape]) -> bool {
        if let Some(search) = &self.search {
            if let Some(found) = search.try_take() {
                found.into_iter().for_each(|font| ctx.add_font(font));
                self.search = None;
            }
            return true;
        }
        let mut missing = Vec::new();
        shapes.iter().for_each(|clipped| self.gather_new(&clipped.shape, &mut missing));
        missing.retain(|&character| !ctx.fonts_mut(|fonts| fonts.has_glyph(&FontId::default(), character)));
        if !missing.is_empty() {
            self.search = Some(self.worker.run(|| fonts_for(missing)));
        }
        self.search.is_some()
    }

    fn gather_new(&mut self, shape: &Shape, new: &mut Vec<char>) {
        match shape {
            Shape::Vec(shapes) => shapes.iter().for_each(|shape| self.gather_new(shape, new)),
            Shape::Text(text) => {
                new.extend(text.galley.text().chars().filter(|&it| !it.is_ascii() && self.known.insert(it)));
            }
            _ => {}
        }
    }
}

/// Takes the face that has the most of the characters, again and again, until none has any of the rest.
fn fonts_for(mut missing: Vec<char>) -> Vec<FontInsert> {
    let mut candidates = Vec::from_iter(INSTALLED.faces().map(|face| (face, drawable(face, &missing))));
    let mut fonts = Vec::new();
    loop {
        candidates.iter_mut().for_each(|(_, characters)| characters.retain(|character| missing.contains(character)));
        let useful = candidates.iter().filter(|(_, characters)| !characters.is_empty());
        let best = useful.min_by_key(|(face, characters)| (std::cmp::Reverse(characters.len()), oddness(face)));
        let Some((face, characters)) = best else { return fonts };
        missing.retain(|character| !characters.contains(character));
        fonts.extend(read(face));
    }
}

/// Those of the characters that a face has outlines for. This is egui's own parser, since egui panics at a font that it
/// cannot read.
fn drawable(face: &FaceInfo, characters: &[char]) -> Vec<char> {
    let within = |bytes: &[u8], index| {
        let font = FontRef::try_from_slice_and_index(bytes, index).ok()?;
        let has = |character: &char| font.glyph_id(*character).0 != 0;
        let is_visible =
            |character: &char| character.is_whitespace() || font.outline(font.glyph_id(*character)).is_some();
        Some(characters.iter().copied().filter(has).filter(is_visible).collect())
    };
    INSTALLED.with_face_data(face.id, within).flatten().unwrap_or_default()
}

/// Orders faces by how much they differ from a regular sans-serif.
fn oddness(face: &FaceInfo) -> impl Ord {
    let name = &face.post_script_name;
    let is_sans_serif = ["Sans", "Gothic", "Hei", "UI"].iter().any(|word| name.contains(word));
    let is_monospaced = face.monospaced || name.contains("Mono");
    (face.style != Style::Normal, face.weight.0.abs_diff(Weight::NORMAL.0), !is_sans_serif, is_monospaced, name.len())
}

fn read(face: &FaceInfo) -> Option<FontInsert> {
    let data =
        INSTALLED.with_face_data(face.id, |bytes, index| FontData { index, ..FontData::from_owned(bytes.into()) })?;
    let families = [FontFamily::Proportional, FontFamily::Monospace];
    let families = families.map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
    Some(FontInsert::new(&face.post_script_name, data, families.into()))
}
