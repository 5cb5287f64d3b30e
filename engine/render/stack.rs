//! The one owner of a view's effects: it adds and removes what each holds, and keeps or cuts their history.

use super::{
    Frame, ViewProjection, gpu,
    passes::ViewAir,
    scene::RaySource,
    takes::{Sampling, Takes},
    tracing::ViewTracing,
};
use crate::{
    Result,
    settings::{AntiAliasing, AutoExposure, EffectiveRenderStack, Exposure},
    snapshot::Snapshot,
    vulkan::{Buffer, Format, Image, ImageUse, Memory, Recorder},
};
use bytemuck::Zeroable;
use glam::UVec2;
use hecs::Entity;

/// What a view is metered with before anything is known of its light. Half floats reach 16 stops either way.
const FIRST_EV100: f32 = 5.0;
/// A realtime picture with no history takes up to this many samples, so that it is not jagged.
const FIRST_SAMPLES: u32 = 4;
const MOST_HISTORY_SAMPLES: u32 = 16;
/// Bloom's widest blur has at least this many texels along a side.
const SMALLEST_BLOOM: u32 = 4;

/// Whose pictures a view shows. Nothing is kept from one owner to the next.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Owner {
    pub camera: Option<Entity>,
    /// The lineage of its snapshots.
    pub world: u64,
}

/// What a frame asks of a view's stack.
pub(super) struct StackRequest {
    pub owner: Owner,
    pub effective: EffectiveRenderStack,
    pub projection: ViewProjection,
    pub frame: Frame,
    /// Whether a ticket wants its depths, normals or ids, which are never jittered.
    pub wants_geometry: bool,
    /// For a view that is traced.
    pub rays: Option<RaySource>,
    pub snapshot: Snapshot,
    /// Whether all of that has reached the GPU.
    pub is_whole: bool,
}

pub(super) struct ViewStack {
    owner: Owner,
    pub effective: EffectiveRenderStack,
    pub takes: Takes,
    /// What nits are multiplied by, now and in the last frame, unless there is a meter.
    pub exposures: [f32; 2],
    pub meter: Option<Meter>,
    pub air: Option<ViewAir>,
    pub tracing: Option<ViewTracing>,
    /// Its anti-aliased radiance.
    pub smooth: Option<Image>,
    /// That of the last frame, and the way there from each pixel.
    pub history: Option<Image>,
    pub motion: Option<Image>,
    /// Of the samples that it accumulates in one frame: as they are, and weighted for display.
    pub sums: [Option<Image>; 2],
    /// From half its size down.
    pub bloom: Vec<Image>,
    /// How many samples `smooth` stands for, how it saw them, and when.
    last: Option<(u32, ViewProjection)>,
    last_time: f64,
    /// What a reference's sums are of, while they can be added to.
    progress: Option<(Snapshot, EffectiveRenderStack, ViewProjection)>,
    /// Whether the last frame's traced light can be built on.
    has_traced_history: bool,
}

pub(super) struct Meter {
    pub buffer: Buffer,
    pub adaptation: gpu::AdaptConstants,
}

impl ViewStack {
    /// A new owner gets a whole new stack; otherwise only what differs is changed. After an error there is none.
    pub fn apply(slot: &mut Option<Self>, recorder: &mut Recorder, request: &StackRequest) -> Result<()> {
        let kept = slot.take().filter(|stack| stack.owner == request.owner);
        let mut stack = kept.unwrap_or_else(|| Self::empty(request));
        stack.effective = request.effective;
        let is_new_exposure = stack.apply_exposure(recorder, request)?;
        let sampling = stack.apply_anti_aliasing(recorder, request)?;
        stack.apply_bloom(recorder, request.projection.size)?;
        stack.apply_tracing(recorder, request)?;
        stack.takes = Takes::new(sampling, is_new_exposure, request);
        stack.last_time = request.frame.time;
        *slot = Some(stack);
        Ok(())
    }

    pub fn is_owned_by(&self, owner: Owner) -> bool {
        self.owner == owner
    }

    /// Makes its next picture owe nothing to earlier ones.
    pub fn cut(&mut self) {
        self.meter = None;
        self.forget();
    }

    fn forget(&mut self) {
        (self.last, self.progress, self.has_traced_history) = (None, None, false);
    }

    fn empty(request: &StackRequest) -> Self {
        Self {
            owner: request.owner,
            effective: request.effective,
            takes: Takes::new(Sampling::Centres, false, request),
            exposures: [1.0; 2],
            meter: None,
            air: None,
            tracing: None,
            progress: None,
            has_traced_history: false,
            smooth: None,
            history: None,
            motion: None,
            sums: [None, None],
            bloom: Vec::new(),
            last: None,
            last_time: request.frame.time,
        }
    }

    /// Returns whether the view must be metered before it is drawn.
    fn apply_exposure(&mut self, recorder: &mut Recorder, request: &StackRequest) -> Result<bool> {
        let auto = match self.effective.settings.exposure {
            Exposure::Auto(auto) => auto,
            Exposure::Ev100(ev100) => {
                if self.meter.take().is_some() {
                    // Only the GPU knew the exposure of its history.
                    self.forget();
                }
                self.exposures = [exposure_scale(ev100), self.exposures[0]];
                return Ok(false);
            }
        };
        let AutoExposure { compensation, min_ev100, max_ev100, seconds } = auto;
        let is_new = self.meter.is_none() || request.frame.complete;
        let aim =
            |adaptation: gpu::AdaptConstants| [adaptation.gain, adaptation.least_exposure, adaptation.most_exposure];
        let last_aim = self.meter.as_ref().map(|meter| aim(meter.adaptation));
        let buffer = match self.meter.take() {
            Some(meter) => meter.buffer,
            None => Buffer::new(recorder.device(), "a view's meter", size_of::<gpu::Meter>() as u64, Memory::Table)?,
        };
        if is_new {
            let exposure = exposure_scale(FIRST_EV100.clamp(min_ev100, max_ev100));
            recorder.upload(&buffer, &[gpu::Meter { exposure, ..Zeroable::zeroed() }])?;
            self.forget();
        }
        let time_constants = (request.frame.time - self.last_time).abs() as f32 / seconds;
        let mut adaptation = gpu::AdaptConstants {
            meter: buffer.index(),
            gain: compensation.exp2(),
            least_exposure: exposure_scale(max_ev100),
            most_exposure: exposure_scale(min_ev100),
            step: if is_new || time_constants.is_nan() { 1.0 } else { 1.0 - (-time_constants).exp() },
        };
        // A paused host would otherwise never see its new settings.
        if time_constants == 0.0 && last_aim != Some(aim(adaptation)) {
            adaptation.step = 1.0;
        }
        self.meter = Some(Meter { buffer, adaptation });
        Ok(is_new)
    }

    fn apply_anti_aliasing(&mut self, recorder: &mut Recorder, request: &StackRequest) -> Result<Sampling> {
        let (settings, projection) = (self.effective.settings, request.projection);
        let last = self.last.take().filter(|(_, previous)| previous.size == projection.size);
        let is_unchanged = self.progress.take().is_some_and(|(snapshot, effective, seen)| {
            snapshot.is_same(&request.snapshot) && effective == self.effective && seen == projection
        });
        if settings.reference && request.is_whole {
            self.progress = Some((request.snapshot.clone(), self.effective, projection));
        }
        let accumulates = request.rays.is_some() || settings.anti_aliasing == AntiAliasing::Taa;
        let sampling = match (settings.anti_aliasing, last) {
            _ if request.frame.complete && accumulates => Sampling::Accumulated(settings.samples),
            (_, Some((earlier, _))) if is_unchanged => Sampling::Progressive(earlier),
            _ if settings.reference => Sampling::Progressive(0),
            (AntiAliasing::None | AntiAliasing::Fxaa, _) => Sampling::Centres,
            (AntiAliasing::Taa, None) => Sampling::Accumulated(settings.samples.min(FIRST_SAMPLES)),
            (AntiAliasing::Taa, Some((earlier, previous))) => {
                std::mem::swap(&mut self.smooth, &mut self.history);
                let history_weight = 1.0 - 1.0 / (earlier + 1).min(MOST_HISTORY_SAMPLES) as f32;
                Sampling::Temporal { number: earlier, previous, history_weight }
            }
        };
        self.last = match sampling {
            Sampling::Centres => None,
            Sampling::Accumulated(samples) => Some((samples, projection)),
            Sampling::Progressive(number) | Sampling::Temporal { number, .. } => {
                Some((number % (1 << 30) + 1, projection))
            }
        };

        let mut fit = |image: &mut Option<Image>, is_needed: bool, name: &str, format: Format| {
            Image::fit(image, recorder, name, is_needed.then_some(projection.size), format, ImageUse::Color)
        };
        let (is_temporal, half) = (matches!(sampling, Sampling::Temporal { .. }), Format::RGBA16_FLOAT);
        let is_summed = matches!(sampling, Sampling::Accumulated(_) | Sampling::Progressive(_));
        fit(
            &mut self.smooth,
            is_summed || settings.anti_aliasing != AntiAliasing::None,
            "a view's smooth radiance",
            half,
        )?;
        fit(&mut self.history, is_temporal, "a view's smooth radiance", half)?;
        fit(&mut self.motion, is_temporal, "a view's motion", half)?;
        for sum in &mut self.sums {
            fit(sum, is_summed, "a view's sum", Format::RGBA32_FLOAT)?;
        }
        Ok(sampling)
    }

    /// Call it while `takes` are still the last frame's.
    fn apply_tracing(&mut self, recorder: &mut Recorder, request: &StackRequest) -> Result<()> {
        let (last, is_reference) = (self.tracing.take(), self.effective.settings.reference);
        let kept = std::mem::replace(&mut self.has_traced_history, !is_reference).then(|| self.takes.samples());
        let denoises = !is_reference || self.meter.is_some();
        let next = |source| ViewTracing::next((last, kept), recorder, request, source, denoises);
        self.tracing = request.rays.map(next).transpose()?;
        Ok(())
    }

    fn apply_bloom(&mut self, recorder: &mut Recorder, size: UVec2) -> Result<()> {
        let halved = |size: &UVec2| size.map(|pixels| pixels.div_ceil(2));
        let next = |size: &UVec2| Some(halved(size)).filter(|next| next.min_element() >= SMALLEST_BLOOM);
        let sizes = std::iter::successors((self.effective.settings.bloom.strength > 0.0).then(|| halved(&size)), next);
        if !sizes.clone().eq(self.bloom.iter().map(Image::size)) {
            let level = |size| Image::new(recorder, "a view's bloom", size, Format::RGBA16_FLOAT, ImageUse::Color);
            self.bloom = sizes.map(level).collect::<Result<_>>()?;
        }
        Ok(())
    }
}

/// What radiance in nits is multiplied by.
fn exposure_scale(ev100: f32) -> f32 {
    1.0 / (1.2 * ev100.exp2())
}
