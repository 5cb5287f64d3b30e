//! The types of the settings' values, and how each is blended between post-process volumes.

use crate::assets::Color;
use derive_setters::Setters;
use glam::FloatExt;
use serde::{Deserialize, Serialize};

/// How a setting is interpolated as the camera enters a volume. A setting that cannot be interpolated switches at half
/// weight.
pub(super) trait Blend: Copy {
    fn blend(self, other: Self, weight: f32) -> Self {
        if weight < 0.5 { self } else { other }
    }
}

impl Blend for bool {}
impl Blend for f32 {}
impl Blend for u32 {}
impl Blend for AntiAliasing {}
impl Blend for Background {}
impl Blend for DebugView {}
impl Blend for GiMode {}
impl Blend for LocalShadows {}
impl Blend for ShadowSettings {}
impl Blend for ToneMap {}

/// What shows where a view draws nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Background {
    /// What the target holds: its clear colour, or a view below.
    #[default]
    Target,
    /// This colour and alpha, untouched by exposure and tone mapping.
    Color(Color),
    /// What lights the scene from afar: its [`Lighting`](crate::Lighting) and its [`Atmosphere`](crate::Atmosphere).
    Sky,
}

/// How radiance becomes brightness.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Exposure {
    /// An exposure value at ISO 100: `1.2 * 2^ev100` nits become 1 before tone mapping.
    Ev100(f32),
    /// Metered from the view's own picture.
    Auto(AutoExposure),
}

impl Exposure {
    /// Metered, with the default limits and speed.
    pub const AUTO: Self = Self::Auto(AutoExposure::DEFAULT);
}

impl Default for Exposure {
    /// EV100 9.7, at which 1000 nits are white.
    fn default() -> Self {
        Self::Ev100(9.7)
    }
}

impl Blend for Exposure {
    fn blend(self, other: Self, weight: f32) -> Self {
        match (self, other) {
            (Self::Ev100(from), Self::Ev100(to)) => Self::Ev100(from.lerp(to, weight)),
            (Self::Auto(from), Self::Auto(to)) => Self::Auto(AutoExposure {
                compensation: from.compensation.lerp(to.compensation, weight),
                min_ev100: from.min_ev100.lerp(to.min_ev100, weight),
                max_ev100: from.max_ev100.lerp(to.max_ev100, weight),
                seconds: from.seconds.lerp(to.seconds, weight),
            }),
            _ if weight < 0.5 => self,
            _ => other,
        }
    }
}

/// Exposure that makes the picture's typical luminance middle grey, 0.18.
///
/// A view's first picture, one after a cut and every complete frame are exposed at once.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct AutoExposure {
    /// Stops by which the picture is made brighter than metered.
    pub compensation: f32,
    /// Darker scenes than this stay dark.
    pub min_ev100: f32,
    /// Brighter scenes than this stay bright.
    pub max_ev100: f32,
    /// The time constant in seconds: the time in which the exposure covers 63% of the stops to a new level.
    pub seconds: f32,
}

impl AutoExposure {
    const DEFAULT: Self = Self { compensation: 0.0, min_ev100: -10.0, max_ev100: 20.0, seconds: 0.5 };
}

impl Default for AutoExposure {
    /// From EV100 -10 to 20, in half a second.
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// A tone curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ToneMap {
    /// Khronos PBR Neutral, which keeps materials' colours true and rolls highlights off to white.
    #[default]
    Neutral,
    /// AgX: low contrast over 16 stops, with bright colours fading to white without changing hue.
    Agx,
    /// A fit of the ACES 1 reference and sRGB output transforms: high contrast, like film.
    Aces,
    /// Each channel is clipped at 1.
    None,
}

/// How edges are smoothed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AntiAliasing {
    /// Each pixel shows what is at its centre.
    #[default]
    None,
    /// Fast approximate anti-aliasing (FXAA), which finds edges in the finished picture and blends them. It needs no
    /// history.
    Fxaa,
    /// Temporal anti-aliasing (TAA). Realtime frames take one jittered sample each and reproject the earlier ones. A
    /// complete frame takes all of its [`samples`](crate::RenderSettings::samples) itself.
    Taa,
}

/// The glow of a lens. It spreads light, and adds none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct Bloom {
    /// The share of the light that is spread, from 0 to 1.
    pub strength: f32,
}

impl Bloom {
    /// No bloom.
    pub const OFF: Self = Self::new(0.0);

    /// Bloom that spreads this share of the light.
    pub const fn new(strength: f32) -> Self {
        Self { strength }
    }
}

impl Default for Bloom {
    /// 3% of the light, which shows only around what is far brighter than white.
    fn default() -> Self {
        Self::new(0.03)
    }
}

impl Blend for Bloom {
    fn blend(self, other: Self, weight: f32) -> Self {
        Self::new(self.strength.lerp(other.strength, weight))
    }
}

/// Ground-truth ambient occlusion (GTAO), computed from the view's depths. It darkens ambient and environment light
/// only.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct AmbientOcclusion {
    /// From 0, off, to 1, which is physical.
    pub strength: f32,
    /// How far away a surface still occludes, in metres. The search also ends at an eighth of the view's height.
    pub radius: f32,
}

impl AmbientOcclusion {
    /// No occlusion.
    pub const OFF: Self = Self { strength: 0.0, radius: 1.0 };

    /// Physical occlusion by what is within `radius` metres.
    pub const fn new(radius: f32) -> Self {
        Self { strength: 1.0, radius }
    }
}

impl Default for AmbientOcclusion {
    /// Within one metre.
    fn default() -> Self {
        Self::new(1.0)
    }
}

impl Blend for AmbientOcclusion {
    fn blend(self, other: Self, weight: f32) -> Self {
        Self { strength: self.strength.lerp(other.strength, weight), radius: self.radius.lerp(other.radius, weight) }
    }
}

/// The cascaded shadow maps of suns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct ShadowSettings {
    /// Up to 8, each reaching three times as far as the last; 0 turns shadows off.
    pub cascades: u32,
    /// Texels across each cascade, from 16 to 8192.
    pub size: u32,
    /// How far shadows reach along the view's axis, in metres. If it is [`Self::UNLIMITED`], `cascades` cover the
    /// first 150 m, and more are added until they reach as far as the view sees.
    pub distance: f64,
}

impl ShadowSettings {
    /// No shadows.
    pub const OFF: Self = Self { cascades: 0, ..Self::DEFAULT };
    /// The `distance` that stands for no limit. It is finite, because JSON has no infinity.
    pub const UNLIMITED: f64 = 1e30;
    pub(crate) const MAX_CASCADES: u32 = 8;
    const DEFAULT: Self = Self::new(4, 2048, Self::UNLIMITED);

    /// `cascades` shadow maps that are `size` texels across and reach `distance` metres.
    pub const fn new(cascades: u32, size: u32, distance: f64) -> Self {
        Self { cascades, size, distance }
    }
}

impl Default for ShadowSettings {
    /// Four cascades of 2048 texels, and more where the view sees farther.
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// A view's budget for the shadows of point and spot lights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct LocalShadows {
    /// The most lights with shadows, up to [`Self::MAX_COUNT`]; 0 turns them off. Those brightest at the camera are
    /// chosen, from the ones that reach into the view. With a count above 64, only the brightest 8 have maps of the full
    /// size, and the others have smaller ones.
    pub count: u32,
    /// Texels across a map, from 16 to 4096. A point light has six maps, and a narrow spot light one.
    pub size: u32,
}

impl LocalShadows {
    /// No shadows.
    pub const OFF: Self = Self::new(0, 512);
    /// The most lights that have shadow maps in one view.
    pub const MAX_COUNT: u32 = 8192;

    /// Shadows for up to `count` lights, in maps that are `size` texels across.
    pub const fn new(count: u32, size: u32) -> Self {
        Self { count, size }
    }
}

impl Default for LocalShadows {
    /// Every light, with maps of up to 512 texels.
    fn default() -> Self {
        Self::new(Self::MAX_COUNT, 512)
    }
}

/// How indirect light is requested.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GiMode {
    /// The best path that the device and the scene allow.
    #[default]
    Auto,
    /// Ray tracing, wherever it is available.
    RayTraced,
    /// Direct light, shadow maps, environment light and ambient occlusion.
    Raster,
}

/// What a view shows instead of its lit picture. Its radiance is not changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum DebugView {
    /// The picture.
    #[default]
    Off,
    /// Shading normals along the world's axes, from -1 as black to 1 as white.
    Normals,
    /// White at the camera, half as bright at 4 m, and a sixth at 100 m.
    Depth,
    /// A colour for each meshlet that is drawn.
    Meshlets,
    /// A colour for each cascade of the first sun with shadow maps, and grey beyond them.
    Cascades,
}
