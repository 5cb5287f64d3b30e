//! The settings of depth of field and motion blur.

use super::effects::Blend;
use derive_setters::Setters;
use glam::FloatExt;
use serde::{Deserialize, Serialize};

/// The blur of what is out of focus, as a thin lens gives it. An orthographic camera has none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct DepthOfField {
    /// The metres along the view's axis at which things are sharp.
    pub focus_distance: f32,
    /// The diameter of the lens in metres, which is its focal length divided by its f-number.
    pub aperture: f32,
}

impl DepthOfField {
    /// Everything is sharp.
    pub const OFF: Self = Self::new(10.0, 0.0);

    /// A lens of this diameter that is focused at this distance, both in metres.
    pub const fn new(focus_distance: f32, aperture: f32) -> Self {
        Self { focus_distance, aperture }
    }
}

impl Default for DepthOfField {
    /// A 50 mm lens at f/2, focused at 10 m.
    fn default() -> Self {
        Self::new(10.0, 0.025)
    }
}

impl Blend for DepthOfField {
    /// A side that is off has no focus of its own to move away from.
    fn blend(self, other: Self, weight: f32) -> Self {
        let focus_weight = if self.aperture == 0.0 {
            1.0
        } else if other.aperture == 0.0 {
            0.0
        } else {
            weight
        };
        Self::new(
            self.focus_distance.lerp(other.focus_distance, focus_weight),
            self.aperture.lerp(other.aperture, weight),
        )
    }
}

/// The streaks of what has moved in the picture since the view's last frame. A view's first frame, and one after a cut, has none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct MotionBlur {
    /// The share of the time between two frames for which the shutter is open, from 0 to 1. It is centred on the frame.
    pub shutter: f32,
}

impl MotionBlur {
    /// Each frame shows one instant.
    pub const OFF: Self = Self::new(0.0);

    /// A shutter that is open for this share of the time.
    pub const fn new(shutter: f32) -> Self {
        Self { shutter }
    }
}

impl Default for MotionBlur {
    /// Half of the time, which is film's 180-degree shutter.
    fn default() -> Self {
        Self::new(0.5)
    }
}

impl Blend for MotionBlur {
    fn blend(self, other: Self, weight: f32) -> Self {
        Self::new(self.shutter.lerp(other.shutter, weight))
    }
}
