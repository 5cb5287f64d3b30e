//! The settings that are requested for one view.

use super::{PostProcessVolume, RenderSettings, RenderViewSettings};
use crate::assets::Layers;
use glam::{DAffine3, DVec3};

/// What is requested for a view: the project's settings, blended with the volumes that its camera is in, and then
/// the view's own.
///
/// ```
/// # use farview::{ActiveCameraRenderProfile, PostProcessVolume, RenderOverrides, VolumeShape, prelude::*};
/// let mut world = World::new();
/// world.spawn((PostProcessVolume::new(VolumeShape::Sphere(5.0), RenderOverrides::default().with_dither(true)),));
/// let snapshot = world.snapshot();
/// let at = |x| ActiveCameraRenderProfile::new(&snapshot, DVec3::X * x, &Default::default()).settings;
/// assert!(at(4.0).dither && !at(6.0).dither);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActiveCameraRenderProfile {
    /// The result of the blend.
    pub settings: RenderSettings,
    /// The view's layers.
    pub layers: Layers,
}

impl ActiveCameraRenderProfile {
    /// Blends the settings for a camera at `eye`. Each volume comes with its frame in the world.
    pub(crate) fn blend<'a>(
        project: RenderSettings,
        volumes: impl Iterator<Item = (&'a PostProcessVolume, &'a DAffine3)>,
        eye: DVec3,
        view: &RenderViewSettings,
    ) -> Self {
        let volumes = volumes.filter(|(volume, _)| volume.layers.intersects(view.layers));
        let weighted = volumes.map(|(volume, frame)| (volume, volume.weight_at(frame, eye)));
        let mut entered: Vec<_> = weighted.filter(|&(_, weight)| weight > 0.0).collect();
        entered.sort_by_key(|(volume, _)| volume.priority);
        let blended = entered.iter().fold(project, |below, (volume, weight)| below.blended(&volume.settings, *weight));
        Self { settings: blended.overridden(view), layers: view.layers }
    }
}
