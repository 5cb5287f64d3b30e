//! Converts between a file's bytes and its text, both ways without loss.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

#[derive(Clone, Copy, Default)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithMark,
    Utf16LittleEndian,
    Utf16BigEndian,
}

impl Encoding {
    /// The encoding that the byte order mark names, or UTF-8 if there is none.
    pub fn of(bytes: &[u8]) -> Self {
        match encoding_rs::Encoding::for_bom(bytes) {
            Some((found, _)) if found == UTF_8 => Self::Utf8WithMark,
            Some((found, _)) if found == UTF_16LE => Self::Utf16LittleEndian,
            Some((found, _)) if found == UTF_16BE => Self::Utf16BigEndian,
            _ => Self::Utf8,
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        const BYTE_ORDER_MARK: &str = "\u{feff}";
        let utf16 = BYTE_ORDER_MARK.encode_utf16().chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithMark => [BYTE_ORDER_MARK, text].concat().into(),
            Self::Utf16LittleEndian => utf16.flat_map(u16::to_le_bytes).collect(),
            Self::Utf16BigEndian => utf16.flat_map(u16::to_be_bytes).collect(),
        }
    }
}
