//! The history of a traced view's denoiser, and how far it is trusted.
//!
//! The denoiser follows SVGF (Schied et al. 2017, "Spatiotemporal Variance-Guided Filtering"). Diffuse and glossy light
//! are divided by their albedos, accumulated over time along with their variance, and then smoothed by an edge-avoiding
//! à-trous wavelet filter.

use crate::{
    Result,
    render::{
        frame_view::FrameView, gpu, graph::Graph, passes::batch::Band, projection::ViewProjection,
        ray_source::RaySource,
    },
    settings::Exposure,
    snapshot::Layers,
    vulkan::{Format, Image, ImageInfo, ImageUse, Recorder, ResourceName},
};
use glam::UVec2;
use std::sync::Arc;

/// All of the denoiser's images count as one resource.
pub(super) const DENOISER: ResourceName = "denoiser";

/// The most earlier samples in a pixel's mean: while all is still, while things move, and after a light was switched.
const STILL_HISTORY: u32 = 63;
const MOVING_HISTORY: u32 = 15;
const SWITCHED_HISTORY: u32 = 3;
/// For how many frames a change shortens the history. Of a light that was switched off, 3/4 to this power is then left.
const SETTLING_FRAMES: u32 = 30;

struct Denoiser {
    images: Images,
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

struct Images {
    /// Even and odd samples write these in turn.
    histories: [HistoryImages; 2],
    albedos: Signals,
    /// The passes of the filter write these in turn.
    filtered: [Signals; 2],
}

struct HistoryImages {
    means: Signals,
    sample_counts: Arc<Image>,
    guide: Arc<Image>,
}

struct Signals {
    diffuse: Arc<Image>,
    glossy: Arc<Image>,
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
            None => Images::new(graph.recorder(), view.size())?,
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
    trace.now = images.histories[trace.sample_number as usize % 2].indices();
    trace.before = images.histories[(trace.sample_number as usize + 1) % 2].indices();
    trace.albedos = images.albedos.indices();
    trace.filtered = images.filtered.each_ref().map(Signals::indices);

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
    }
}

/// The image in which the filter's last pass leaves the mean light that surfaces reflect, for each unit of albedo.
pub(super) fn reflected_light(view: &FrameView) -> Option<Arc<Image>> {
    let history = view.stack.history.entry::<Option<Denoiser>>(DENOISER);
    Some(history.as_ref()?.images.filtered[gpu::ATROUS_PASSES as usize % 2].diffuse.clone())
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

impl Images {
    fn new(recorder: &mut Recorder, size: UVec2) -> Result<Self> {
        Ok(Self {
            histories: [HistoryImages::new(recorder, size)?, HistoryImages::new(recorder, size)?],
            albedos: Signals::new(recorder, "denoiser albedo", size)?,
            filtered: [
                Signals::new(recorder, "filtered light", size)?,
                Signals::new(recorder, "filtered light", size)?,
            ],
        })
    }
}

impl HistoryImages {
    fn new(recorder: &mut Recorder, size: UVec2) -> Result<Self> {
        Ok(Self {
            means: Signals::new(recorder, "accumulated light", size)?,
            sample_counts: create_image(recorder, "denoiser sample counts", size, Format::RGBA16_FLOAT)?,
            guide: create_image(recorder, "denoiser normals and depths", size, Format::RGBA32_FLOAT)?,
        })
    }

    fn indices(&self) -> gpu::DenoiserHistory {
        gpu::DenoiserHistory {
            means: self.means.indices(),
            sample_counts: index_of(&self.sample_counts),
            guide: index_of(&self.guide),
        }
    }
}

impl Signals {
    fn new(recorder: &mut Recorder, name: &str, size: UVec2) -> Result<Self> {
        Ok(Self {
            diffuse: create_image(recorder, &format!("{name}, diffuse"), size, Format::RGBA16_FLOAT)?,
            glossy: create_image(recorder, &format!("{name}, glossy"), size, Format::RGBA16_FLOAT)?,
        })
    }

    fn indices(&self) -> gpu::Signals {
        gpu::Signals { diffuse: index_of(&self.diffuse), glossy: index_of(&self.glossy) }
    }
}

fn create_image(recorder: &mut Recorder, name: &str, size: UVec2, format: Format) -> Result<Arc<Image>> {
    recorder.create_image(name, ImageInfo { size, format, usage: ImageUse::Color }).map(Arc::new)
}

fn index_of(image: &Image) -> u32 {
    image.storage_index().expect("the denoiser's images are storage images")
}
