//! The bright parts of an environment map, as a few round lights that shadow maps can be drawn for.

use glam::{UVec2, Vec3};
use half::f16;
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};

const MAX_LOBES: usize = 4;
const GRID: UVec2 = UVec2::new(64, 32);
const ROUNDS: usize = 8;
/// A lobe with less of the map's light than this casts no shadow that shows.
const LEAST_SHARE: f32 = 0.02;

#[derive(Clone, Copy)]
pub(crate) struct Lobe {
    /// Towards it.
    pub direction: Vec3,
    /// What it gives a surface that faces it, in the unit of the map's texels times steradians.
    pub light: Vec3,
    /// The tangent of its angular radius.
    pub spread: f32,
}

/// One cell of a coarse grid over the map.
struct Patch {
    direction: Vec3,
    solid_angle: f32,
    radiance: Vec3,
}

/// Clusters the light that exceeds the map's mean, by k-means. What is left is too even to cast more than ambient occlusion.
pub(super) fn find_lobes(size: UVec2, texels: &[[f16; 4]]) -> Vec<Lobe> {
    let patches: Vec<Patch> =
        (0..GRID.element_product()).into_par_iter().map(|cell| patch(size, texels, cell)).collect();
    let total: f32 = patches.iter().map(|patch| patch.radiance.element_sum() * patch.solid_angle).sum();
    let excess = |patch: &Patch| {
        let share = 1.0 - total / (4.0 * PI) / patch.radiance.element_sum();
        (share > 0.0).then(|| (patch.direction, patch.radiance * share * patch.solid_angle))
    };
    let bright = Vec::from_iter(patches.iter().filter_map(excess));

    // Each seed is the patch with the most light for its distance from the earlier ones.
    let mut directions: Vec<Vec3> = Vec::new();
    for _ in 0..MAX_LOBES {
        let gap = |direction: Vec3| directions.iter().map(|seed| seed.distance_squared(direction)).fold(1.0, f32::min);
        let score = |&(direction, light): &(Vec3, Vec3)| gap(direction) * light.element_sum();
        let best = bright.iter().max_by(|a, b| score(a).total_cmp(&score(b)));
        directions.extend(best.map(|&(direction, _)| direction));
    }
    let mut lobes = Vec::new();
    for _ in 0..ROUNDS {
        let mut sums = vec![(Vec3::ZERO, Vec3::ZERO); directions.len()];
        for &(direction, light) in &bright {
            let nearest =
                sums.iter_mut().zip(&directions).max_by(|a, b| a.1.dot(direction).total_cmp(&b.1.dot(direction)));
            nearest.into_iter().for_each(|(sum, _)| *sum = (sum.0 + direction * light.element_sum(), sum.1 + light));
        }
        lobes = sums.into_iter().filter_map(|(vector, light)| lobe_of(vector, light)).collect();
        directions = lobes.iter().map(|lobe| lobe.direction).collect();
    }
    lobes.retain(|lobe| lobe.light.element_sum() > LEAST_SHARE * total);
    lobes
}

/// `vector` is the sum of the directions, each weighted by its light.
fn lobe_of(vector: Vec3, light: Vec3) -> Option<Lobe> {
    // Over a cone, the mean direction has the length (1 + cos r) / 2.
    let length = (vector.length() / light.element_sum()).min(1.0);
    let radius = (2.0 * length - 1.0).clamp(0.6, 0.9999).acos();
    Some(Lobe { direction: vector.try_normalize()?, light: light * length, spread: radius.tan() })
}

fn patch(size: UVec2, texels: &[[f16; 4]], cell: u32) -> Patch {
    let block = size / GRID;
    let corner = UVec2::new(cell % GRID.x, cell / GRID.x) * block;
    let mut patch = Patch { direction: Vec3::ZERO, solid_angle: 0.0, radiance: Vec3::ZERO };
    for y in corner.y..corner.y + block.y {
        let (across, up) = ((y as f32 + 0.5) / size.y as f32 * PI).sin_cos();
        let solid_angle = across * TAU * PI / size.element_product() as f32;
        for x in corner.x..corner.x + block.x {
            let (right, ahead) = (((x as f32 + 0.5) / size.x as f32 - 0.5) * TAU).sin_cos();
            let light = Vec3::from_slice(&texels[(y * size.x + x) as usize].map(f16::to_f32)) * solid_angle;
            patch.direction += Vec3::new(right * across, up, -ahead * across) * light.element_sum();
            patch.solid_angle += solid_angle;
            patch.radiance += light;
        }
    }
    Patch { direction: patch.direction.normalize_or_zero(), radiance: patch.radiance / patch.solid_angle, ..patch }
}
