use super::Layers;
use crate::assets::{Color, EnvironmentHandle};
use serde::{Deserialize, Serialize};

/// A sun: parallel light along its frame's -Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DirectionalLight {
    /// Multiplies the illuminance.
    pub color: Color,
    /// Lux on a surface that faces it.
    pub illuminance: f32,
    /// Whether objects block it.
    pub casts_shadows: bool,
    /// Which views it lights.
    pub layers: Layers,
}

impl DirectionalLight {
    /// A white sun of so many lux, with shadows.
    pub fn new(illuminance: f32) -> Self {
        Self { color: Color::WHITE, illuminance, casts_shadows: true, layers: Layers::DEFAULT }
    }
}

impl Default for DirectionalLight {
    /// 3000 lux, which suits a view's default exposure.
    fn default() -> Self {
        Self::new(3000.0)
    }
}

/// Light that arrives from all around. A world without one has none; several add up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Lighting {
    /// Multiplies the intensity.
    pub color: Color,
    /// Nits from every direction, or what the environment's nits are multiplied by.
    pub intensity: f32,
    /// A panorama, which turns with the frame. Without one, the light is the same from everywhere.
    pub environment: Option<EnvironmentHandle>,
    /// Which views it lights.
    pub layers: Layers,
}

impl Lighting {
    /// The same radiance from every direction: `color` times `intensity` nits.
    pub fn ambient(color: Color, intensity: f32) -> Self {
        Self { color, intensity, environment: None, layers: Layers::DEFAULT }
    }

    /// The radiance of a panorama, times `intensity`.
    pub fn environment(environment: impl Into<EnvironmentHandle>, intensity: f32) -> Self {
        Self { environment: Some(environment.into()), ..Self::ambient(Color::WHITE, intensity) }
    }
}

impl Default for Lighting {
    /// 150 nits of white, a soft fill for the default sun.
    fn default() -> Self {
        Self::ambient(Color::WHITE, 150.0)
    }
}
