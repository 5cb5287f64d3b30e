//! How often a view is rasterised and shaded in one frame, and where in its pixels each time.

use super::{ViewProjection, stack::StackRequest};
use crate::settings::{AntiAliasing, Exposure, RenderSettings};
use glam::DVec2;

/// Realtime frames go round this many places in a pixel, this far on each time.
const TEMPORAL_PLACES: u32 = 16;
const TEMPORAL_STRIDE: u32 = 7;
/// The inverse of the plastic number, and its square: steps that cover a square evenly, however many are taken.
const PLASTIC_STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);

#[derive(Clone, Copy)]
pub(super) enum Sampling {
    Centres,
    /// The mean of this many samples, all taken in this frame.
    Accumulated(u32),
    /// One more sample, added to the sum of this many.
    Progressive(u32),
    /// One more sample, blended into the history.
    Temporal {
        number: u32,
        previous: ViewProjection,
        history_weight: f32,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Takes {
    pub sampling: Sampling,
    /// A take at pixel centres whose colour is not kept comes first: to be metered, or for depths, normals and ids.
    has_rehearsal: bool,
    meters_rehearsal: bool,
    /// Whether its samples are spread over their pixels.
    is_spread: bool,
    is_reference: bool,
    pub seed: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Take {
    /// Depths, normals and ids are read from the first.
    pub index: u32,
    /// `None` in a rehearsal.
    pub sample: Option<u32>,
    /// From a pixel's centre to the point that is sampled.
    pub jitter: DVec2,
    pub noise: u32,
    pub is_last: bool,
    pub is_metered: bool,
}

impl Takes {
    pub fn new(sampling: Sampling, is_new_exposure: bool, request: &StackRequest) -> Self {
        let seed = (request.frame.seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32;
        let RenderSettings { anti_aliasing, exposure, reference: is_reference, .. } = request.effective.settings;
        let starts_reference = is_reference && !matches!(sampling, Sampling::Progressive(1..));
        let meters_rehearsal = is_new_exposure || starts_reference && matches!(exposure, Exposure::Auto(_));
        let is_spread = anti_aliasing == AntiAliasing::Taa;
        let takes = Self { sampling, has_rehearsal: false, meters_rehearsal, is_spread, is_reference, seed };
        let has_rehearsal = meters_rehearsal || (takes.is_jittered() || is_reference) && request.wants_geometry;
        Self { has_rehearsal, ..takes }
    }

    pub fn is_jittered(&self) -> bool {
        self.is_spread && self.is_averaged()
    }

    /// Whether a pixel shows the mean of several samples.
    pub fn is_averaged(&self) -> bool {
        !matches!(self.sampling, Sampling::Centres | Sampling::Accumulated(1))
    }

    pub fn samples(&self) -> u32 {
        if let Sampling::Accumulated(samples) = self.sampling { samples } else { 1 }
    }

    pub fn count(&self) -> u32 {
        self.samples() + u32::from(self.has_rehearsal)
    }

    pub fn get(&self, index: u32) -> Option<Take> {
        let (sample, is_last) = (index.checked_sub(self.has_rehearsal.into()), index + 1 == self.count());
        let sample = if let Sampling::Progressive(earlier) = self.sampling { sample.map(|_| earlier) } else { sample };
        let (number, jitter) = match (self.sampling, sample) {
            (Sampling::Centres, _) | (_, None) => (0, DVec2::ZERO),
            (Sampling::Accumulated(samples), Some(sample)) => (sample, lattice(sample, samples)),
            (Sampling::Progressive(number), Some(_)) => {
                (number, (PLASTIC_STEP * f64::from(number) + 0.5).fract() - 0.5)
            }
            (Sampling::Temporal { number, .. }, Some(_)) => {
                (number, lattice(number % TEMPORAL_PLACES * TEMPORAL_STRIDE % TEMPORAL_PLACES, TEMPORAL_PLACES))
            }
        };
        // Steps of the golden ratio spread evenly, however many are taken.
        let noise = self.seed.wrapping_add(number.wrapping_mul(0x9E37_79B9));
        let jitter = if self.is_spread { jitter } else { DVec2::ZERO };
        let is_metered = is_last && !self.is_reference || sample.is_none() && self.meters_rehearsal;
        (index < self.count()).then_some(Take { index, sample, jitter, noise, is_last, is_metered })
    }
}

/// One of `count` points that cover a pixel evenly, no two in a row or a column, and balance on its centre.
fn lattice(index: u32, count: u32) -> DVec2 {
    let from_middle = f64::from(index) - f64::from(count - 1) / 2.0;
    let down = from_middle * std::f64::consts::GOLDEN_RATIO;
    DVec2::new(from_middle / f64::from(count), down - down.round())
}
