//! Post-process volumes, which change the settings of the views whose cameras are inside them.

use super::RenderOverrides;
use crate::assets::Layers;
use derive_setters::Setters;
use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

/// Changes the settings of views whose cameras are in it.
///
/// ```
/// # use farview::{Exposure, PostProcessVolume, RenderOverrides, VolumeShape, prelude::*};
/// let darker = RenderOverrides::default().with_exposure(Exposure::Ev100(12.0));
/// let cave = PostProcessVolume::new(VolumeShape::Sphere(5.0), darker).with_blend_distance(2.0);
/// World::new().spawn((cave, Transform::from_xyz(40.0, 0.0, 0.0)));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct PostProcessVolume {
    /// Centred on its frame, and scaled with it.
    pub shape: VolumeShape,
    /// Where volumes overlap, the one with the highest priority is applied last.
    pub priority: i32,
    /// The metres outside its shape over which it fades. Numbers are blended; other settings change half way.
    pub blend_distance: f64,
    /// What it changes.
    pub settings: RenderOverrides,
    /// Which views it acts on.
    pub layers: Layers,
}

/// The space that a [`PostProcessVolume`] fills.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum VolumeShape {
    /// A box with sides of these lengths.
    Box(DVec3),
    /// A sphere of this radius.
    Sphere(f64),
}

impl Default for VolumeShape {
    /// A cube of one metre.
    fn default() -> Self {
        Self::Box(DVec3::ONE)
    }
}

impl PostProcessVolume {
    /// A volume with a hard edge and priority 0.
    pub fn new(shape: VolumeShape, settings: RenderOverrides) -> Self {
        Self { shape, settings, ..Self::default() }
    }

    /// The volume's weight at a point in the world. It is 1 inside, and 0 beyond the blend distance or if the frame is
    /// singular.
    pub(crate) fn weight_at(&self, frame: &DAffine3, point: DVec3) -> f32 {
        let local = frame.matrix3.inverse() * (point - frame.translation);
        let nearest = match self.shape {
            VolumeShape::Box(size) => local.min(size.abs() / 2.0).max(-size.abs() / 2.0),
            VolumeShape::Sphere(radius) => local * (radius.abs() / local.length()).min(1.0),
        };
        match (frame.matrix3 * (local - nearest)).length() {
            0.0 => 1.0,
            outside if outside < self.blend_distance => (1.0 - outside / self.blend_distance) as f32,
            _ => 0.0,
        }
    }
}
