//! Evaluates a scene's formula for every pixel.

use super::{answer::Answer, eye::Eye, scene::Setup};
use farview::glam::{DVec2, DVec3, UVec2};
use rayon::prelude::*;

/// The relative error in depth that f32 arithmetic may cause.
const DEPTH_ROUNDING: f64 = 2e-5;

#[derive(Clone, Copy)]
pub struct Expected {
    /// The pixel's position on the target.
    pub position: UVec2,
    /// The answer at the pixel's centre.
    pub answer: Answer,
    /// It is false near an edge, where a correct device could show either side.
    pub is_judged: bool,
    /// The metres by which the depth may be off. It grows with the surface's slope, because vertices are snapped.
    pub depth_slack: f64,
}

/// The pixels of each view, row by row.
pub fn expected_views(setup: &Setup) -> Vec<Vec<Expected>> {
    let Setup { formula, view_size, margin, .. } = setup;
    let pixels: Vec<UVec2> = setup.pixels().collect();
    let expect_view = |(view, eye): (usize, &Eye)| {
        let corner = setup.corner_of(view);
        let expect_pixel = |&pixel: &UVec2| {
            let answer_at = |offset: DVec2| formula(&eye.ray(pixel.as_dvec2() + offset * *margin, *view_size));
            expect(corner + pixel, answer_at)
        };
        pixels.par_iter().map(expect_pixel).collect()
    };
    setup.eyes.iter().enumerate().map(expect_view).collect()
}

/// `answer_at` takes an offset from the pixel's centre, in margins.
fn expect(position: UVec2, answer_at: impl Fn(DVec2) -> Answer) -> Expected {
    let answer = answer_at(DVec2::ZERO);
    let depth = answer.depth.filter(|depth| depth.is_finite());
    let mut is_judged = true;
    let mut depth_change = 0.0_f64;
    for offset in [[-1, -1], [0, -1], [1, -1], [-1, 0], [1, 0], [-1, 1], [0, 1], [1, 1]] {
        let nearby = answer_at(DVec2::from(offset.map(f64::from)));
        if !nearby.is_in_region_of(&answer) {
            is_judged = false;
            break;
        }
        if let Some((depth, nearby)) = depth.zip(nearby.depth) {
            depth_change = depth_change.max((nearby - depth).abs());
        }
    }
    Expected { position, answer, is_judged, depth_slack: depth_change + depth.unwrap_or(0.0) * DEPTH_ROUNDING }
}

/// The sRGB bytes that a target holds for a radiance, when one nit is white and there is no tone curve.
pub fn displayed(radiance: DVec3) -> [u8; 3] {
    radiance.to_array().map(|linear| {
        let encoded = if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
        (encoded * 255.0).round() as u8
    })
}
