//! The public handle to a font.

use super::{
    layout::{Layout, Paragraphs},
    layout_cache::LayoutCache,
    typesetter::{Face, Typesetter},
};
use crate::{Error, Result, assets::read_file};
use parking_lot::Mutex;
use std::{
    fmt,
    path::Path,
    sync::{Arc, LazyLock},
};

/// A TrueType or OpenType font. Clones are the same font, on any thread. The default is a built-in sans-serif with
/// Latin, Greek and Cyrillic letters.
///
/// A font remembers the texts that it has shaped lately, so keep it and do not load it again for each frame.
#[derive(Clone)]
pub struct Font(Arc<Mutex<(Typesetter, LayoutCache)>>);

impl Font {
    /// A built-in font whose characters all have one width, which keeps changing numbers still.
    pub fn monospace() -> Self {
        static MONOSPACE: LazyLock<Font> = LazyLock::new(|| Font::built_in(Face::monospace()));
        MONOSPACE.clone()
    }

    /// Takes the contents of a `.ttf`, `.otf` or `.ttc` file. Of a collection, it uses the first face.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Face::parse(Arc::new(bytes.into())).and_then(Self::of).ok_or_else(|| Error::invalid("font", NOT_A_FONT))
    }

    /// Reads a `.ttf`, `.otf` or `.ttc` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(read_file(path)?).map_err(|_| Error::damaged(path, NOT_A_FONT.into()))
    }

    /// The regular face of an installed family, such as "DejaVu Serif".
    pub fn system(family: &str) -> Result<Self> {
        let missing = || Error::invalid("font", format!("no family named {family:?} is installed"));
        Face::installed(family).and_then(Self::of).ok_or_else(missing)
    }

    pub(super) fn lay_out(&self, text: &str, paragraphs: Paragraphs) -> Result<Arc<Layout>> {
        let (typesetter, cache) = &mut *self.0.lock();
        cache.get_or_insert(text, paragraphs, || typesetter.lay_out(text, paragraphs))
    }

    fn of(face: Face) -> Option<Self> {
        Some(Self(Arc::new(Mutex::new((Typesetter::new(face)?, LayoutCache::default())))))
    }

    fn built_in(face: Face) -> Self {
        Self::of(face).expect("the built-in fonts are sound")
    }
}

const NOT_A_FONT: &str = "it is not a TrueType or OpenType font";

impl Default for Font {
    fn default() -> Self {
        static SANS_SERIF: LazyLock<Font> = LazyLock::new(|| Font::built_in(Face::sans_serif()));
        SANS_SERIF.clone()
    }
}

impl PartialEq for Font {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Font").field(&self.0.lock().0.name()).finish()
    }
}
