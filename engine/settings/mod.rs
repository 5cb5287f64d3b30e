//! What is requested for a view, and the one place that decides what it gets. Nothing here touches the GPU.

mod stack;

pub use stack::EffectiveRenderStack;

use crate::{assets::Color, world::Layers};
use serde::{Deserialize, Serialize};

/// One view's own settings. Where a field is `None`, the view takes that type's default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RenderViewSettings {
    /// What shows where nothing is drawn.
    pub background: Background,
    /// The objects that it draws, that cast its shadows, and the lights that light it.
    pub layers: Layers,
    /// How radiance becomes brightness.
    pub exposure: Option<Exposure>,
    /// How brightness is fitted to the display.
    pub tone_map: Option<ToneMap>,
    /// The suns' shadows.
    pub shadows: Option<ShadowSettings>,
    /// How indirect light is found.
    pub gi: Option<GiMode>,
}

impl Default for RenderViewSettings {
    fn default() -> Self {
        let background = Background::Target;
        Self { background, layers: Layers::ALL, exposure: None, tone_map: None, shadows: None, gi: None }
    }
}

/// What shows where a view draws nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Background {
    /// What the target holds: its clear colour, or a view below.
    #[default]
    Target,
    /// This colour and alpha, untouched by exposure and tone mapping.
    Color(Color),
}

/// How radiance becomes brightness.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Exposure {
    /// An exposure value at ISO 100: `1.2 * 2^ev100` nits become 1 before tone mapping.
    Ev100(f32),
}

impl Default for Exposure {
    /// EV100 9.7, at which 1000 nits are white.
    fn default() -> Self {
        Self::Ev100(9.7)
    }
}

/// A tone curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ToneMap {
    /// Khronos PBR Neutral, which keeps materials' colours true and rolls highlights off to white.
    #[default]
    Neutral,
    /// Each channel is clipped at 1.
    None,
}

/// The cascaded shadow maps of suns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ShadowSettings {
    /// Up to 8, each reaching three times as far as the last; 0 turns shadows off.
    pub cascades: u32,
    /// Texels across each cascade, from 16 to 8192.
    pub size: u32,
    /// How far shadows reach along the view's axis, in metres.
    pub distance: f64,
}

impl ShadowSettings {
    /// No shadows.
    pub const OFF: Self = Self { cascades: 0, ..Self::DEFAULT };
    const DEFAULT: Self = Self::new(4, 2048, 150.0);

    /// So many cascades of `size` texels, reaching `distance` metres.
    pub const fn new(cascades: u32, size: u32, distance: f64) -> Self {
        Self { cascades, size, distance }
    }
}

impl Default for ShadowSettings {
    /// Four cascades of 2048 texels, to 150 m.
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// How indirect light is requested.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GiMode {
    /// The best path that the device and the scene allow.
    #[default]
    Auto,
    /// Direct light, shadow maps and ambient light.
    Raster,
}

/// How indirect light is really found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GiPath {
    /// Direct light, shadow maps and ambient light.
    Raster,
}
