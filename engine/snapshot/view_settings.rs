//! Gathers what `settings` needs to know about a snapshot in order to decide what a view requests and gets.

use super::Snapshot;
use crate::{
    Result,
    assets::{Layers, Lighting},
    settings::{ActiveCameraRenderProfile, EffectiveRenderStack, RenderViewSettings, SceneFacts},
    vulkan::RenderingCapabilities,
};
use glam::DVec3;

impl ActiveCameraRenderProfile {
    /// The request of a view with these settings whose camera is at `eye` in the world.
    pub fn new(snapshot: &Snapshot, eye: DVec3, view: &RenderViewSettings) -> Self {
        let volumes = snapshot.0.surroundings.volumes.values().map(|placed| (&placed.value, &placed.frame));
        Self::blend(snapshot.0.project_settings, volumes, eye, view)
    }
}

impl EffectiveRenderStack {
    /// What a device makes of a request for this snapshot. `is_warm` says that the snapshot has been prepared for
    /// ray tracing. Fails on a setting that is out of range.
    pub fn resolve(
        profile: &ActiveCameraRenderProfile,
        capabilities: &RenderingCapabilities,
        snapshot: &Snapshot,
        is_warm: bool,
    ) -> Result<Self> {
        let layers = profile.layers;
        let scene = SceneFacts {
            has_atmosphere: snapshot.0.surroundings.atmosphere(layers).is_some(),
            has_fog: snapshot.0.surroundings.fogs(layers).next().is_some(),
            shadow_casting_lights: snapshot.0.local_lights.casting_count(layers),
            has_light_to_trace: &|| has_light_to_trace(snapshot, layers),
            is_ready_for_rays: is_warm,
        };
        Self::decide(profile, capabilities, &scene)
    }
}

fn has_light_to_trace(snapshot: &Snapshot, layers: Layers) -> bool {
    let surroundings = &snapshot.0.surroundings;
    let shines = |light: &Lighting| light.layers.intersects(layers) && light.intensity > 0.0;
    surroundings.suns(layers).next().is_some()
        || surroundings.ambient_lights.values().any(|light| shines(&light.value))
        || snapshot.has_emission()
}
