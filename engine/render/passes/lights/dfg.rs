//! The DFG look-up table of the split-sum approximation (Karis 2013, "Real Shading in Unreal Engine 4"): how much of a
//! uniform environment a GGX lobe reflects, by the angle of view and the roughness.

use crate::render::gpu::DFG_SIZE;
use glam::{Vec2, Vec3};
use std::{
    f32::consts::{GOLDEN_RATIO, TAU},
    sync::LazyLock,
};

const SAMPLES: u32 = 128;

/// A row for each roughness, and a column for each square root of the view's cosine. Each holds two
/// 16-bit fractions.
pub(super) static TABLE: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let turns: Vec<Vec2> =
        (0..SAMPLES).map(|index| Vec2::from_angle((index as f32 * GOLDEN_RATIO).fract() * TAU)).collect();
    let squared = |step: u32| (step as f32 / (DFG_SIZE - 1) as f32).powi(2).max(1e-3);
    let lobe = |index: u32| lobe_means(squared(index % DFG_SIZE), squared(index / DFG_SIZE), &turns);
    (0..DFG_SIZE * DFG_SIZE).map(lobe).map(packed).collect()
});

fn packed(means: Vec2) -> u32 {
    let steps = (means.clamp(Vec2::ZERO, Vec2::ONE) * f32::from(u16::MAX)).round().as_uvec2();
    steps.x | steps.y << 16
}

/// The share of light that leaves after one bounce off perfect mirror facets, and its mean of Schlick's weight.
/// Facets are sampled as they are seen, by way of a spherical cap (Dupuy and Benyoub 2023).
fn lobe_means(cosine: f32, alpha: f32, turns: &[Vec2]) -> Vec2 {
    let to_eye = Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine);
    let stretch = Vec3::new(alpha, alpha, 1.0);
    let stretched_eye = (to_eye * stretch).normalize();
    let hidden = |cosine: f32| ((1.0 + alpha * alpha * (1.0 / (cosine * cosine) - 1.0)).sqrt() - 1.0) / 2.0;
    let sample = |(index, turn): (usize, &Vec2)| {
        let height = 1.0 - (index as f32 + 0.5) / turns.len() as f32 * (1.0 + stretched_eye.z);
        let facet = (((*turn * (1.0 - height * height).sqrt()).extend(height) + stretched_eye) * stretch).normalize();
        let rise = (-to_eye).reflect(facet).z;
        let escaping = if rise > 0.0 { (1.0 + hidden(cosine)) / (1.0 + hidden(cosine) + hidden(rise)) } else { 0.0 };
        Vec2::new(1.0, (1.0 - facet.dot(to_eye)).powi(5)) * escaping
    };
    let sum: Vec2 = turns.iter().enumerate().map(sample).sum();
    Vec2::new(sum.x / turns.len() as f32, sum.y / sum.x)
}
