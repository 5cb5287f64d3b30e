//! Linear colours, and their conversion to and from sRGB.

use glam::{Vec3, Vec4};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A colour with linear sRGB (Rec. 709) components and straight alpha.
///
/// It serialises as the tuple `(r, g, b, a)`, from which a text format may leave out an alpha of 1.
///
/// ```
/// # use farview::prelude::*;
/// // The middle grey of a colour picker is about a fifth of white's light.
/// let grey = Color::srgb(0.5, 0.5, 0.5);
/// assert!((grey.g - 0.214).abs() < 0.001);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the channels need no words")]
pub struct Color {
    pub r: f32,
    pub g: f32,
    pub b: f32,
    pub a: f32,
}

#[allow(missing_docs, reason = "the colours need no words")]
impl Color {
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    pub const RED: Self = Self::rgb(1.0, 0.0, 0.0);
    pub const GREEN: Self = Self::rgb(0.0, 1.0, 0.0);
    pub const BLUE: Self = Self::rgb(0.0, 0.0, 1.0);
    pub const TRANSPARENT: Self = Self::rgba(0.0, 0.0, 0.0, 0.0);
}

impl Color {
    /// An opaque colour from linear components.
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// A colour from linear components and alpha.
    pub const fn rgba(r: f32, g: f32, b: f32, a: f32) -> Self {
        Self { r, g, b, a }
    }

    /// An opaque colour from sRGB-encoded components, as a colour picker shows them, from 0 to 1.
    pub fn srgb(r: f32, g: f32, b: f32) -> Self {
        let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
        Self::rgb(decode(r), decode(g), decode(b))
    }

    pub(crate) fn to_vec3(self) -> Vec3 {
        Vec3::new(self.r, self.g, self.b)
    }

    /// This colour times `amount` lux or nits. A negative or NaN channel becomes 0, so that it cannot corrupt a sum of
    /// lights.
    pub(crate) fn to_light(self, amount: f32) -> Vec3 {
        self.to_vec3().map(|channel| if channel > 0.0 && amount > 0.0 { (channel * amount).min(f32::MAX) } else { 0.0 })
    }

    /// The form that targets store: sRGB-encoded, then multiplied by alpha.
    pub(crate) fn to_stored(self) -> Vec4 {
        let encode = |c: f32| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
        let clamped = self.to_vec3().extend(self.a).max(Vec4::ZERO).min(Vec4::ONE);
        (clamped.truncate().map(encode) * clamped.w).extend(clamped.w)
    }
}

impl Default for Color {
    fn default() -> Self {
        Self::WHITE
    }
}

impl Serialize for Color {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { r, g, b, a } = *self;
        if a == 1.0 && serializer.is_human_readable() {
            [r, g, b].serialize(serializer)
        } else {
            [r, g, b, a].serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(4, Channels)
    }
}

struct Channels;

impl<'de> de::Visitor<'de> for Channels {
    type Value = Color;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a colour as (r, g, b) or (r, g, b, a)")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut channels: A) -> Result<Color, A::Error> {
        let mut next = |count| channels.next_element()?.ok_or_else(|| de::Error::invalid_length(count, &self));
        let r = next(0)?;
        let g = next(1)?;
        let b = next(2)?;
        Ok(Color { r, g, b, a: channels.next_element()?.unwrap_or(1.0) })
    }
}
