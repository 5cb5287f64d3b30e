use super::{RenderSettings, RenderViewSettings};
use crate::snapshot::{Layers, Snapshot};
use glam::DVec3;

/// What is requested for a view: the project's settings, blended with the volumes that its camera is in, and then
/// the view's own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActiveCameraRenderProfile {
    /// What they come to.
    pub settings: RenderSettings,
    /// The view's layers.
    pub layers: Layers,
}

impl ActiveCameraRenderProfile {
    /// The request of a view with these settings whose camera is at `eye` in the world.
    pub fn new(snapshot: &Snapshot, eye: DVec3, view: &RenderViewSettings) -> Self {
        let volumes =
            snapshot.0.surroundings.volumes.values().filter(|placed| placed.value.layers.intersects(view.layers));
        let weighted = volumes.map(|placed| (&placed.value, placed.value.weight_at(&placed.frame, eye)));
        let mut entered: Vec<_> = weighted.filter(|&(_, weight)| weight > 0.0).collect();
        entered.sort_by_key(|(volume, _)| volume.priority);
        let project = snapshot.0.project_settings;
        let blended = entered.iter().fold(project, |below, (volume, weight)| below.blended(&volume.settings, *weight));
        Self { settings: blended.overridden(view), layers: view.layers }
    }
}
