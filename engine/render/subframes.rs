//! How many times a view is rasterised and shaded in one frame, and where in its pixels each time.
//!
//! Each such time is a *subframe*. A realtime frame usually has one. A frame that accumulates samples has one for each
//! sample. Either may start with a *pre-pass*: a subframe at the pixel centres whose colour is not kept. It is there to
//! be metered for automatic exposure, or to give depths, normals and ids that are not jittered.

use super::projection::ViewProjection;
use crate::settings::{AntiAliasing, Exposure, RenderSettings};
use glam::DVec2;
use std::f64::consts::{SQRT_2, TAU};

/// Temporal anti-aliasing cycles through this many sample positions, and steps this far along them in each frame.
const TEMPORAL_POSITIONS: u32 = 16;
const TEMPORAL_STRIDE: u32 = 7;
/// The step of the R2 low-discrepancy sequence (Roberts 2018): the inverse of the plastic number, and its square.
const R2_STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
/// About 0.28 of the range of a `u32`, and odd. Of all steps, a search found this to give the most even runs.
const SHUFFLE_STEP: u32 = 0x47DC_CE9B;

/// How a view's samples become its picture.
#[derive(Clone, Copy)]
pub(super) enum Sampling {
    /// One sample at the centre of each pixel.
    PixelCenters,
    /// The mean of this many samples, all taken in this frame.
    Accumulated(u32),
    /// One more sample, added to the sum of this many from earlier frames.
    Progressive(u32),
    /// One more sample, which temporal anti-aliasing blends into its history.
    Temporal {
        /// How many samples the history stands for.
        number: u32,
        /// How the view saw the last frame.
        previous: ViewProjection,
    },
}

/// Why a view may need a pre-pass.
#[derive(Clone, Copy)]
pub(super) struct PrepassNeeds {
    /// Its exposure is automatic, and nothing is known of its light yet.
    pub metering: bool,
    /// Something wants its depths, normals or ids.
    pub geometry: bool,
}

/// The subframes of one view in one frame.
#[derive(Clone, Copy)]
pub(super) struct Subframes {
    pub sampling: Sampling,
    pub seed: u32,
    has_prepass: bool,
    meters_prepass: bool,
    /// Whether its samples are spread over their pixels, instead of all lying at the centres.
    spreads_samples: bool,
    is_reference: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Subframe {
    /// Counted from 0 in each frame. Depths, normals and ids are read from the first.
    pub index: u32,
    /// How many samples the view's sums hold before this one is added, or `None` in a pre-pass.
    pub sample: Option<u32>,
    /// From a pixel's centre to the point that is sampled.
    pub jitter: DVec2,
    /// The point of the lens that it is seen from, in the unit disc.
    pub lens: DVec2,
    /// The seed of its noise.
    pub noise: u32,
    pub is_last: bool,
    /// Whether automatic exposure measures it, if the view has that.
    pub is_metered: bool,
}

impl Subframes {
    pub fn new(sampling: Sampling, needs: PrepassNeeds, settings: &RenderSettings, frame_seed: u64) -> Self {
        let is_reference = settings.reference;
        // The reference path tracer's own samples are too noisy to meter.
        let starts_reference = is_reference && !matches!(sampling, Sampling::Progressive(1..));
        let meters_prepass = needs.metering || starts_reference && matches!(settings.exposure, Exposure::Auto(_));
        let mut subframes = Self {
            sampling,
            seed: (frame_seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32,
            has_prepass: meters_prepass,
            meters_prepass,
            spreads_samples: settings.anti_aliasing == AntiAliasing::Taa,
            is_reference,
        };
        subframes.has_prepass |= needs.geometry && (subframes.is_jittered() || is_reference);
        subframes
    }

    pub fn is_jittered(&self) -> bool {
        self.spreads_samples && self.is_averaged()
    }

    /// Whether a pixel shows the mean of several samples.
    pub fn is_averaged(&self) -> bool {
        !matches!(self.sampling, Sampling::PixelCenters | Sampling::Accumulated(1))
    }

    /// Whether its samples are added up with equal weights.
    pub fn is_summed(&self) -> bool {
        matches!(self.sampling, Sampling::Accumulated(_) | Sampling::Progressive(_))
    }

    /// The subframes whose colour is kept.
    pub fn samples(&self) -> u32 {
        if let Sampling::Accumulated(samples) = self.sampling { samples } else { 1 }
    }

    /// Whether the frame averages enough samples for each to be noisier, such as by reading only one mip level.
    pub fn has_many_samples(&self) -> bool {
        self.samples() >= 16
    }

    /// A factor on a sample's footprint in textures. The factors of a frame are spread evenly over one mip level, so the mean of
    /// the levels that are nearest to them is the blend that trilinear filtering makes.
    pub fn mip_dither(&self, subframe: Subframe) -> Option<f32> {
        let sample = subframe.sample.filter(|_| self.has_many_samples())?;
        Some(((sample as f32 + 0.5) / self.samples() as f32 - 0.5).exp2())
    }

    pub fn count(&self) -> u32 {
        self.samples() + u32::from(self.has_prepass)
    }

    pub fn get(&self, index: u32) -> Option<Subframe> {
        if index >= self.count() {
            return None;
        }
        let is_last = index + 1 == self.count();
        let Some(in_frame) = index.checked_sub(self.has_prepass.into()) else {
            let is_metered = self.meters_prepass;
            return Some(Subframe {
                index,
                sample: None,
                jitter: DVec2::ZERO,
                lens: DVec2::ZERO,
                noise: self.seed,
                is_last,
                is_metered,
            });
        };
        let (number, position) = self.sample_position(in_frame);
        Some(Subframe {
            index,
            sample: Some(if let Sampling::Progressive(earlier) = self.sampling { earlier } else { in_frame }),
            jitter: if self.spreads_samples { position } else { DVec2::ZERO },
            lens: if self.is_reference { point_in_disc(number) } else { DVec2::ZERO },
            // Steps of the golden ratio spread evenly, however many are taken.
            noise: self.seed.wrapping_add(number.wrapping_mul(0x9E37_79B9)),
            is_last,
            is_metered: is_last && !self.is_reference,
        })
    }

    /// The number of this frame's `in_frame`th sample since the view's history began, and its offset in the pixel.
    fn sample_position(&self, in_frame: u32) -> (u32, DVec2) {
        match self.sampling {
            Sampling::PixelCenters => (0, DVec2::ZERO),
            Sampling::Accumulated(samples) if self.has_many_samples() => {
                (in_frame, fibonacci_lattice(shuffled(in_frame, samples), samples))
            }
            Sampling::Accumulated(samples) => (in_frame, fibonacci_lattice(in_frame, samples)),
            Sampling::Progressive(number) => (number, (R2_STEP * f64::from(number) + 0.5).fract() - 0.5),
            Sampling::Temporal { number, .. } => {
                let position = number % TEMPORAL_POSITIONS * TEMPORAL_STRIDE % TEMPORAL_POSITIONS;
                (number, fibonacci_lattice(position, TEMPORAL_POSITIONS))
            }
        }
    }
}

/// A permutation of the points of [`fibonacci_lattice`], in which each run of them covers the pixel. Consecutive samples share
/// a mip level, and so find its texels in the cache.
fn shuffled(index: u32, count: u32) -> u32 {
    let mut points = Vec::from_iter(0..count);
    *points.select_nth_unstable_by_key(index as usize, |&point| point.wrapping_mul(SHUFFLE_STEP)).1
}

/// An endless sequence that covers the unit disc evenly. Its steps have no ratio in common with those within a pixel.
fn point_in_disc(number: u32) -> DVec2 {
    let unit = (DVec2::new(SQRT_2, 3.0_f64.sqrt()) * f64::from(number)).fract();
    DVec2::from_angle(unit.y * TAU) * unit.x.sqrt()
}

/// One of `count` points that cover a pixel evenly, with no two in a row or a column, and whose mean is its centre.
fn fibonacci_lattice(index: u32, count: u32) -> DVec2 {
    let from_middle = f64::from(index) - f64::from(count - 1) / 2.0;
    let down = from_middle * std::f64::consts::GOLDEN_RATIO;
    DVec2::new(from_middle / f64::from(count), down - down.round())
}

#[cfg(test)]
#[test]
fn shuffling_keeps_every_point_and_spreads_each_half() {
    for count in [16, 25, 64, 1000] {
        let mut points = Vec::from_iter((0..count).map(|index| shuffled(index, count)));
        let half = &points[..points.len() / 2];
        let mean = half.iter().map(|&point| fibonacci_lattice(point, count)).sum::<DVec2>() / half.len() as f64;
        assert!(mean.length() < 0.1, "{mean} of {count}");
        points.sort_unstable();
        assert!(points.into_iter().eq(0..count));
    }
}
