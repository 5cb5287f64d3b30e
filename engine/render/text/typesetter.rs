//! Chooses the faces that shape a text: a font's own, or else those of the system too.

use super::{
    layout::{Layout, Paragraphs},
    printable::printable,
};
use crate::{Error, Result};
use cosmic_text::{
    Attrs, Buffer, Family, FontSystem, Metrics, Shaping,
    fontdb::{Database, FaceInfo, ID, Language, Query, Source, Stretch, Style, Weight},
};
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, LazyLock},
};

/// A font's own face goes by this family, so that no installed face of the same name can take its place.
const OWN_FAMILY: &str = "farview";
/// The built-in sans-serif is a light face, whose strokes would be too faint over a picture. It is emboldened by this
/// share of its size.
const SANS_SERIF_EMBOLDENING: f32 = 0.014;

/// The locale and the installed fonts. Listing them can take a second, so it waits until a text needs one.
static SYSTEM: LazyLock<(String, Database)> = LazyLock::new(|| {
    let (locale, faces) = FontSystem::new().into_locale_and_db();
    // `cosmic-text` chooses between the forms of Han characters by "ja" and "ko", but by "zh-TW" and "zh-HK".
    let language = locale.split('-').next().filter(|&language| language != "zh");
    (language.unwrap_or(&locale).to_owned(), faces)
});

#[derive(Clone)]
pub struct Face {
    info: FaceInfo,
    emboldening: f32,
}

impl Face {
    pub fn sans_serif() -> Self {
        Self { emboldening: SANS_SERIF_EMBOLDENING, ..Self::built_in(epaint_default_fonts::UBUNTU_LIGHT) }
    }

    pub fn monospace() -> Self {
        Self::built_in(epaint_default_fonts::HACK_REGULAR)
    }

    pub fn parse(bytes: Arc<dyn AsRef<[u8]> + Send + Sync>) -> Option<Self> {
        let mut faces = Database::new();
        let id = *faces.load_font_source(Source::Binary(bytes)).first()?;
        Self::within(&faces, id)
    }

    pub fn installed(family: &str) -> Option<Self> {
        let (_, faces) = &*SYSTEM;
        Self::within(faces, faces.query(&Query { families: &[Family::Name(family)], ..Query::default() })?)
    }

    fn built_in(bytes: &'static [u8]) -> Self {
        Self::parse(Arc::new(bytes)).expect("the built-in fonts are sound")
    }

    fn within(faces: &Database, id: ID) -> Option<Self> {
        Some(Self { info: faces.face(id)?.clone(), emboldening: 0.0 })
    }
}

/// Some faces, of which one is preferred.
struct Shaper {
    fonts: FontSystem,
    own: ID,
}

impl Shaper {
    fn new(face: &Face, locale: String, mut faces: Database) -> Self {
        // Whatever its weight and slant, it counts as regular, because fallback looks only for faces of the same weight.
        let own = faces.push_face_info(FaceInfo {
            families: vec![(OWN_FAMILY.into(), Language::English_UnitedStates)],
            weight: Weight::NORMAL,
            style: Style::Normal,
            stretch: Stretch::Normal,
            ..face.info.clone()
        });
        Self { fonts: FontSystem::new_with_locale_and_db(locale, faces), own }
    }

    fn alone(face: &Face) -> Self {
        Self::new(face, String::new(), Database::new())
    }

    fn with_system_fonts(face: &Face) -> Self {
        let (locale, mut faces) = SYSTEM.clone();
        // For a font without Latin letters on a system without fonts.
        faces.push_face_info(Face::sans_serif().info);
        Self::new(face, locale, faces)
    }

    fn lay_out(&mut self, text: &str, paragraphs: Paragraphs, emboldening: f32) -> Layout {
        let mut buffer = Buffer::new_empty(Metrics::relative(paragraphs.size, paragraphs.line_height));
        buffer.set_size(paragraphs.wrap_width, None);
        buffer.set_tab_width(4);
        buffer.set_text(text, &Attrs::new().family(Family::Name(OWN_FAMILY)), Shaping::Advanced, None);
        buffer.shape_until_scroll(&mut self.fonts, false);
        Layout::of(&buffer, paragraphs.align, |id| {
            Some((self.fonts.get_font(id, Weight::NORMAL)?, if id == self.own { emboldening } else { 0.0 }))
        })
    }
}

/// It has two shapers, so that how a text looks does not depend on whether an earlier one needed the system's fonts.
pub struct Typesetter {
    face: Face,
    alone: Shaper,
    with_system_fonts: Option<Shaper>,
}

impl Typesetter {
    /// `None` if the face cannot be used for shaping.
    pub fn new(face: Face) -> Option<Self> {
        let mut alone = Shaper::alone(&face);
        let font = alone.fonts.get_font(alone.own, Weight::NORMAL)?;
        (font.metrics().units_per_em > 0).then_some(Self { face, alone, with_system_fonts: None })
    }

    pub fn name(&self) -> &str {
        &self.face.info.post_script_name
    }

    pub fn lay_out(&mut self, text: &str, paragraphs: Paragraphs) -> Result<Layout> {
        // `cosmic-text` panics at some damage that shows only when a character is looked up.
        catch_unwind(AssertUnwindSafe(|| self.shape(text, paragraphs))).map_err(|_| {
            self.alone = Shaper::alone(&self.face);
            self.with_system_fonts = None;
            Error::invalid("font", format!("{:?}, or a font that stands in for it, is damaged", self.name()))
        })
    }

    fn shape(&mut self, text: &str, paragraphs: Paragraphs) -> Layout {
        let text = printable(text);
        if text.is_empty() {
            return Layout::default();
        }
        let layout = self.alone.lay_out(&text, paragraphs, self.face.emboldening);
        if !layout.has_missing_glyphs() {
            return layout;
        }
        let shaper = self.with_system_fonts.get_or_insert_with(|| Shaper::with_system_fonts(&self.face));
        shaper.lay_out(&text, paragraphs, self.face.emboldening)
    }
}
