//! A view's stack of effects: its effective settings, and the history of all its effects.
//!
//! This is the one place that decides whether a view's history is kept, cut or dropped, and how the view is sampled.
//! It does not know what any effect stores; see `history.rs`.

use super::{
    history::History,
    options::Frame,
    projection::ViewProjection,
    subframes::{PrepassNeeds, Sampling, Subframes},
};
use crate::{
    settings::{AntiAliasing, EffectiveRenderStack, Exposure, GiPath},
    snapshot::Snapshot,
};
use hecs::Entity;

/// A realtime picture with no history accumulates up to this many samples, so that it is not jagged.
const FIRST_FRAME_SAMPLES: u32 = 4;

/// The camera and the world that a view shows. When either changes, the view's history is dropped.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Owner {
    pub camera: Option<Entity>,
    /// Identifies the world that its snapshots come from.
    pub world: u64,
}

/// What a frame asks of a view's stack.
pub(super) struct StackRequest<'a> {
    pub owner: Owner,
    pub effective: EffectiveRenderStack,
    pub projection: ViewProjection,
    pub frame: Frame,
    /// Whether the host has cut the view's history since its last frame.
    pub is_cut: bool,
    /// Whether something wants its depths, normals or ids, which are never jittered.
    pub wants_geometry: bool,
    /// Whether they are read back. They are then measurements, which must be of the meshes as given.
    pub reads_geometry: bool,
    pub snapshot: &'a Snapshot,
    /// Whether all of the snapshot's assets have reached the GPU.
    pub is_fully_resident: bool,
    /// Shaders and simulations can change this while the snapshot stays the same.
    pub scene_version: u64,
}

pub(super) struct ViewStack {
    pub owner: Owner,
    pub effective: EffectiveRenderStack,
    pub subframes: Subframes,
    /// The error in pixels that its camera allows levels of detail in this frame.
    pub detail_error: f32,
    pub history: History,
    /// Whether effects may build on what earlier frames left in `history`. If not, they only reuse its memory.
    pub is_history_valid: bool,
    /// Whether automatic exposure starts afresh, from a pre-pass.
    pub resets_exposure: bool,
    /// The seconds between its last frame and this one.
    pub elapsed: f64,
    /// How it saw its last frame, unless that had another size or its history has been cut since.
    pub previous_projection: Option<ViewProjection>,
    time: f64,
    projection: ViewProjection,
    /// What the reference path tracer has drawn, if the next frame may add to that.
    reference_snapshot: Option<(Snapshot, u64)>,
}

impl ViewStack {
    /// The stack for a view's next frame. A new owner gets a whole new one; otherwise it follows on from `last`.
    pub fn next(last: Option<Self>, request: &StackRequest<'_>) -> Self {
        let settings = &request.effective.settings;
        let last = last.filter(|last| last.owner == request.owner);
        let uncut = last.as_ref().filter(|_| !request.is_cut);

        let is_metered = matches!(settings.exposure, Exposure::Auto(_));
        let was_metered = uncut.is_some_and(|last| matches!(last.effective.settings.exposure, Exposure::Auto(_)));
        let resets_exposure = is_metered && (!was_metered || request.frame.complete);
        // History is stored pre-exposed, so it is of no use unless the step from its exposure to the new one is known.
        let usable = uncut.filter(|_| !resets_exposure && is_metered == was_metered);

        let sampling = choose_sampling(usable, request);
        let needs = PrepassNeeds { metering: resets_exposure, geometry: request.wants_geometry };
        Self {
            owner: request.owner,
            effective: request.effective,
            subframes: Subframes::new(sampling, needs, settings, request.frame.seed),
            detail_error: if request.reads_geometry { 0.0 } else { settings.detail_error },
            is_history_valid: usable.is_some(),
            resets_exposure,
            elapsed: last.as_ref().map_or(0.0, |last| (request.frame.time - last.time).abs()),
            previous_projection: uncut.map(|last| last.projection).filter(|last| last.size == request.projection.size),
            time: request.frame.time,
            projection: request.projection,
            reference_snapshot: (settings.reference && request.is_fully_resident)
                .then(|| (request.snapshot.clone(), request.scene_version)),
            history: last.map(|last| last.history).unwrap_or_default(),
        }
    }

    /// How many samples its anti-aliased colour stands for, if it keeps one that the next frame can build on.
    fn resolved_samples(&self) -> Option<u32> {
        match self.subframes.sampling {
            Sampling::PixelCenters => None,
            Sampling::Accumulated(samples) => Some(samples),
            // The count wraps, so that a view that runs for months cannot overflow it.
            Sampling::Progressive(number) | Sampling::Temporal { number, .. } => Some(number % (1 << 30) + 1),
        }
    }

    fn is_same_reference(&self, request: &StackRequest<'_>) -> bool {
        self.reference_snapshot
            .as_ref()
            .is_some_and(|(snapshot, version)| snapshot.is_same(request.snapshot) && *version == request.scene_version)
            && self.effective == request.effective
            && self.projection == request.projection
    }
}

/// `last` is the last frame's stack, if its history is valid.
fn choose_sampling(last: Option<&ViewStack>, request: &StackRequest<'_>) -> Sampling {
    let settings = &request.effective.settings;
    let has_taa = settings.anti_aliasing == AntiAliasing::Taa;
    if request.frame.complete && (has_taa || request.effective.effective_gi == GiPath::RayTraced) {
        return Sampling::Accumulated(settings.samples);
    }
    let last = last.filter(|last| last.projection.size == request.projection.size);
    if settings.reference {
        let unchanged = last.filter(|last| last.is_same_reference(request));
        return Sampling::Progressive(unchanged.and_then(ViewStack::resolved_samples).unwrap_or(0));
    }
    if !has_taa {
        return Sampling::PixelCenters;
    }
    match last.and_then(|last| Some(Sampling::Temporal { number: last.resolved_samples()?, previous: last.projection }))
    {
        Some(temporal) => temporal,
        None => Sampling::Accumulated(settings.samples.min(FIRST_FRAME_SAMPLES)),
    }
}
