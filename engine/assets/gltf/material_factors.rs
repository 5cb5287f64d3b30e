//! Brings the numbers of a material or a light into their valid ranges, and supplies glTF's defaults.

use super::material_schema as schema;
use crate::assets::Color;

/// The colour of emitted light, which exporters let exceed 1.
pub fn light_color(channels: [f32; 3]) -> Color {
    let [r, g, b] = channels.map(|channel| intensity(Some(channel)));
    Color::rgb(r, g, b)
}

/// Makes a value finite and not negative. A missing one is 1.
pub fn intensity(value: Option<f32>) -> f32 {
    value.unwrap_or(1.0).clamp(0.0, f32::MAX)
}

/// Clamps a factor to between 0 and 1. A missing one is 1.
pub fn fraction(factor: Option<f32>) -> f32 {
    factor.unwrap_or(1.0).clamp(0.0, 1.0)
}

/// Clamps a value to the finite range, because a JSON number can be too large for an f32.
pub fn finite(value: f32) -> f32 {
    value.clamp(f32::MIN, f32::MAX)
}

pub fn albedo(factor: Option<[f32; 4]>) -> Color {
    let [r, g, b, a] = factor.unwrap_or([1.0; 4]).map(|channel| channel.clamp(0.0, 1.0));
    Color::rgba(r, g, b, a)
}

pub fn normal_scale(slot: &schema::Slot) -> f32 {
    finite(slot.as_ref().and_then(|texture| texture.scale).unwrap_or(1.0))
}
