//! The history of a traced view's denoiser, and how far it is trusted.
//!
//! The denoiser follows SVGF (Schied et al. 2017, "Spatiotemporal Variance-Guided Filtering"). Diffuse and glossy light
//! are divided by their albedos, accumulated over time along with their variance, and then smoothed by an edge-avoiding
//! à-trous wavelet filter.

use crate::{
    Result,
    render::{
        frame_view::FrameView, gpu, graph::Graph, passes::view_batch::Band, projection::ViewProjection,
        ray_source::RaySource,
    },
    settings::Exposure,
    snapshot::Layers,
    vulkan::{Format, Image, ImageInfo, ImageUse, Recorder, ResourceName},
};
use glam::UVec2;

/// All of the denoiser's images count as one resource.
pub(super) const DENOISER: ResourceName = "denoiser";

/// The most earlier samples in a pixel's mean: while all is still, while things move, and after a light was switched.
const STILL_HISTORY: u32 = 63;
const MOVING_HISTORY: u32 = 15;
const SWITCHED_HISTORY: u32 = 3;
/// For how many frames a change shortens the history. Of a light that was switched off, 3/4 to this power is then left.
const SETTLING_FRAMES: u32 = 30;

struct Denoiser {
    /// Even and odd samples write these in turn.
    images: [HistoryImages; 2],
    /// What this frame sees.
    rays: RaySource,
    layers: Layers,
    projection: ViewProjection,
    /// The samples that this frame adds. A reference's are not denoised, so it leaves nothing to build on.
    samples: Option<u32>,
    /// The samples before this frame, and how the last of them was seen.
    earlier_samples: u32,
    previous_projection: Option<ViewProjection>,
    frames_since_switch: u32,
    frames_since_motion: u32,
}

struct HistoryImages {
    diffuse: Image,
    glossy: Image,
    guide: Image,
}

/// Moves a traced view's history on to this frame.
pub(super) fn begin_frame(graph: &mut Graph, view: &FrameView, rays: RaySource) -> Result<()> {
    let settings = view.settings();
    // The reference path tracer needs a denoiser only for its exposure pre-pass.
    if settings.reference && !matches!(settings.exposure, Exposure::Auto(_)) {
        return Ok(());
    }
    let layers = view.stack.effective.layers;
    let mut history = view.stack.history.entry::<Option<Denoiser>>(DENOISER);
    let last = history.take().filter(|last| last.projection.size == view.size());
    let can_continue = view.stack.is_history_valid && !graph.frame.complete;
    let continued = last.as_ref().filter(|last| can_continue && last.layers == layers && last.samples.is_some());
    let frames_since = |frames: u32, has_changed: bool| if has_changed { 0 } else { frames.saturating_add(1) };
    *history = Some(Denoiser {
        rays,
        layers,
        projection: view.projection,
        samples: (!settings.reference).then(|| view.stack.subframes.samples()),
        earlier_samples: continued.map_or(0, |last| last.earlier_samples.wrapping_add(last.samples.unwrap_or(0))),
        previous_projection: continued.map(|last| last.projection),
        frames_since_switch: continued.map_or(SETTLING_FRAMES, |last| {
            frames_since(last.frames_since_switch, last.rays.lighting_version != rays.lighting_version)
        }),
        frames_since_motion: continued.map_or(SETTLING_FRAMES, |last| {
            frames_since(last.frames_since_motion, last.rays.arrangement_version != rays.arrangement_version)
        }),
        images: match last {
            Some(last) => last.images,
            None => {
                [HistoryImages::new(graph.recorder(), view.size())?, HistoryImages::new(graph.recorder(), view.size())?]
            }
        },
    });
    Ok(())
}

/// Fills in the denoiser's part of a band's [`gpu::Trace`].
pub(super) fn describe(band: &Band, trace: &mut gpu::Trace) {
    let history = band.view.stack.history.entry::<Option<Denoiser>>(DENOISER);
    let denoiser = history.as_ref().expect("a band that is denoised has begun its frame");
    let sample = band.subframe.sample.unwrap_or(0);
    let images = &denoiser.images;
    trace.sample_number = denoiser.earlier_samples.wrapping_add(sample);
    trace.now = images[trace.sample_number as usize % 2].indices();
    trace.before = images[(trace.sample_number as usize + 1) % 2].indices();

    let previous = match band.subframe.sample {
        // A pre-pass reads no history, and the next subframe overwrites what it writes there.
        None => None,
        Some(0) => denoiser.previous_projection,
        Some(_) => Some(denoiser.projection),
    };
    let Some(previous) = previous else { return };
    let origin = denoiser.projection.origin;
    let previous_eye = previous.origin - origin;
    let [x, y, w] = previous.rows_to_pixels(origin);
    let depth = previous.forward().extend(-previous_eye.dot(previous.forward()));
    trace.to_previous = [x, y, w, depth.as_vec4().into()];
    trace.previous_eye = previous_eye.as_vec3();
    trace.longest_history = denoiser.max_history() as f32;
    if sample == 0 {
        trace.flags |= gpu::TRACES_NEW_FRAME;
        // Only a realtime frame has a history for its first sample.
        if denoiser.max_history() == STILL_HISTORY {
            trace.flags |= gpu::TRACES_ADAPTIVELY;
        }
    }
}

impl Denoiser {
    fn max_history(&self) -> u32 {
        if self.frames_since_switch < SETTLING_FRAMES {
            SWITCHED_HISTORY
        } else if self.frames_since_motion < SETTLING_FRAMES {
            MOVING_HISTORY
        } else {
            STILL_HISTORY
        }
    }
}

impl HistoryImages {
    fn new(recorder: &mut Recorder, size: UVec2) -> Result<Self> {
        let mut create = |name, format| recorder.create_image(name, ImageInfo { size, format, usage: ImageUse::Color });
        Ok(Self {
            diffuse: create("accumulated diffuse light", Format::RGBA16_FLOAT)?,
            glossy: create("accumulated glossy light", Format::RGBA16_FLOAT)?,
            guide: create("denoiser guide", Format::RGBA32_UINT)?,
        })
    }

    fn indices(&self) -> gpu::DenoiserHistory {
        let index_of = |image: &Image| image.storage_index().expect("the denoiser's images are storage images");
        gpu::DenoiserHistory {
            diffuse: index_of(&self.diffuse),
            glossy: index_of(&self.glossy),
            guide: index_of(&self.guide),
        }
    }
}
