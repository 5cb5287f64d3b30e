//! What a ray-traced view keeps from take to take: the denoiser's images, and how far they are still to be trusted.

use super::{ViewProjection, gpu, scene::RaySource, stack::StackRequest, takes::Take};
use crate::{
    Result,
    snapshot::Layers,
    vulkan::{Buffer, Format, Image, ImageUse, Memory, Recorder},
};
use bytemuck::Zeroable;
use glam::UVec2;

/// The most earlier samples in a pixel's mean: while all is still, while things move, and after a light was switched.
const STILL_HISTORY: u32 = 63;
const MOVING_HISTORY: u32 = 15;
const HASTY_HISTORY: u32 = 3;
/// For how many frames a change shortens the history. They leave 3/4 to this power of a light that was switched off.
const SETTLING_FRAMES: u32 = 30;

pub(super) struct ViewTracing {
    /// Holds a [`gpu::Trace`].
    pub buffer: Buffer,
    pub source: RaySource,
    layers: Layers,
    /// A reference has none, unless it is metered.
    denoiser: Option<Denoiser>,
    /// The takes that were kept before this frame, and how the last of them saw.
    earlier: u32,
    previous: Option<ViewProjection>,
    projection: ViewProjection,
    frames_since_switch: u32,
    frames_since_motion: u32,
}

struct Denoiser {
    /// For even and odd takes: the two means and the tally, and the guide.
    takes: [([Image; 3], Image); 2],
    albedos: [Image; 2],
    filtered: [[Image; 2]; 2],
}

impl Denoiser {
    fn new(recorder: &mut Recorder, size: UVec2) -> Result<Self> {
        let mut image = |name, format| Image::new(recorder, name, size, format, ImageUse::Color);
        let mut take = || -> Result<_> {
            let mut mean = || image("a view's traced history", Format::RGBA16_FLOAT);
            Ok(([mean()?, mean()?, mean()?], image("a view's traced surfaces", Format::RGBA32_FLOAT)?))
        };
        let takes = [take()?, take()?];
        let mut pair =
            |name| Ok::<_, crate::Error>([image(name, Format::RGBA16_FLOAT)?, image(name, Format::RGBA16_FLOAT)?]);
        let albedos = pair("a view's albedos")?;
        Ok(Self { takes, albedos, filtered: [pair("a view's filtered light")?, pair("a view's filtered light")?] })
    }

    fn take_images(&self, number: u32) -> gpu::TakeImages {
        let ([diffuse, glossy, tally], guide) = &self.takes[number as usize % 2];
        gpu::TakeImages {
            means: signals([diffuse, glossy]),
            tally: tally.storage_index(),
            guide: guide.storage_index(),
        }
    }
}

fn signals([diffuse, glossy]: [&Image; 2]) -> gpu::Signals {
    gpu::Signals { diffuse: diffuse.storage_index(), glossy: glossy.storage_index() }
}

impl ViewTracing {
    /// `last` is the last frame's, with the takes that it kept if they may be built on.
    pub fn next(
        (last, kept): (Option<Self>, Option<u32>),
        recorder: &mut Recorder,
        request: &StackRequest,
        source: RaySource,
        denoises: bool,
    ) -> Result<Self> {
        let (projection, layers) = (request.projection, request.effective.layers);
        let fits = |last: &Self| last.projection.size == projection.size && last.denoiser.is_some() == denoises;
        let Some(last) = last.filter(fits) else {
            return Ok(Self {
                buffer: Buffer::new(
                    recorder.device(),
                    "a view's trace",
                    size_of::<gpu::Trace>() as u64,
                    Memory::Table,
                )?,
                source,
                layers,
                denoiser: denoises.then(|| Denoiser::new(recorder, projection.size)).transpose()?,
                earlier: 0,
                previous: None,
                projection,
                frames_since_switch: SETTLING_FRAMES,
                frames_since_motion: SETTLING_FRAMES,
            });
        };
        let kept = kept.filter(|_| last.layers == layers && !request.frame.complete);
        let since = |frames: u32, is_same: bool| match kept {
            Some(_) if is_same => frames.saturating_add(1),
            Some(_) => 0,
            None => SETTLING_FRAMES,
        };
        Ok(Self {
            earlier: kept.map_or(0, |kept| last.earlier.wrapping_add(kept)),
            previous: kept.map(|_| last.projection),
            frames_since_switch: since(last.frames_since_switch, last.source.lighting == source.lighting),
            frames_since_motion: since(last.frames_since_motion, last.source.arrangement == source.arrangement),
            source,
            layers,
            projection,
            ..last
        })
    }

    /// The mean light that the last take's surfaces reflect, for each unit of albedo.
    pub fn reflected_light(&self) -> u32 {
        let image = self.denoiser.as_ref().map(|denoiser| &denoiser.filtered[gpu::FILTER_PASSES as usize % 2][0]);
        image.map_or(gpu::NONE, Image::texture_index)
    }

    /// All but what belongs to the passes.
    pub fn describe(&self, take: Take, is_reference: bool) -> gpu::Trace {
        let RaySource { top_level, eye, emitters, emitter_count, emitted_power, .. } = self.source;
        let mut trace = gpu::Trace { top_level, eye, emitters, emitter_count, emitted_power, ..Zeroable::zeroed() };
        let sample = take.sample.unwrap_or(0);
        let Some(denoiser) = self.denoiser.as_ref().filter(|_| !is_reference) else {
            return gpu::Trace { flags: gpu::TRACES_REFERENCE, sample_number: sample, ..trace };
        };
        trace.sample_number = self.earlier.wrapping_add(sample);
        (trace.now, trace.before) =
            (denoiser.take_images(trace.sample_number), denoiser.take_images(trace.sample_number ^ 1));
        trace.albedos = signals(denoiser.albedos.each_ref());
        trace.filtered = denoiser.filtered.each_ref().map(|pair| signals(pair.each_ref()));

        // A rehearsal owes nothing to the history, and the take after it writes over what it left.
        let previous = if sample > 0 { Some(self.projection) } else { take.sample.and(self.previous) };
        if let Some(previous) = previous {
            trace.longest_history = match () {
                () if self.frames_since_switch < SETTLING_FRAMES => HASTY_HISTORY,
                () if self.frames_since_motion < SETTLING_FRAMES => MOVING_HISTORY,
                () => STILL_HISTORY,
            } as f32;
            trace.flags = if sample == 0 { gpu::TRACES_NEW_FRAME } else { 0 };
            let (shift, forward) = (previous.origin - self.projection.origin, previous.forward());
            let [x, y, w] = previous.rows_to_pixels(self.projection.origin);
            trace.to_previous = [x, y, w, forward.extend(-shift.dot(forward)).as_vec4().into()];
            trace.previous_eye = shift.as_vec3();
        }
        trace
    }
}
