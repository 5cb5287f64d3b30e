//! Light sources: suns, point and spot lights, and ambient or environment light. They ignore the scale of their frames.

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

/// Light in all directions from its frame's origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PointLight {
    /// Multiplies the intensity.
    pub color: Color,
    /// In candela: the lux that it gives one metre away. A lamp of so many lumens has that over 4π.
    pub intensity: f32,
    /// The metres at which it has faded to nothing, by the factor `1 - (distance / range)^4`.
    /// A light without one is weighed for every pixel, so give them ranges where there are many.
    pub range: Option<f32>,
    /// The size of the source in metres. Nothing within it casts a shadow, or is lit more than at its edge.
    pub radius: f32,
    /// Whether objects block it, as far as a view's [budget](crate::LocalShadows) goes.
    pub casts_shadows: bool,
    /// Which views it lights.
    pub layers: Layers,
}

impl PointLight {
    /// A white light of so many candela, 1 cm in radius, with shadows and no range.
    pub fn new(intensity: f32) -> Self {
        Self { color: Color::WHITE, intensity, range: None, radius: 0.01, casts_shadows: true, layers: Layers::DEFAULT }
    }
}

impl Default for PointLight {
    /// 20,000 candela, which at a few metres suits a view's default exposure.
    fn default() -> Self {
        Self::new(20_000.0)
    }
}

/// A cone of light along its frame's -Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SpotLight {
    /// Multiplies the intensity.
    pub color: Color,
    /// In candela, inside the inner cone.
    pub intensity: f32,
    /// As [a point light's](PointLight::range).
    pub range: Option<f32>,
    /// As [a point light's](PointLight::radius).
    pub radius: f32,
    /// The angle from its axis at which it starts to fade.
    pub inner_degrees: f32,
    /// The angle from its axis at which it has faded, up to 90. The fade is the square of a ramp in the cosine.
    pub outer_degrees: f32,
    /// Whether objects block it, as far as a view's [budget](crate::LocalShadows) goes.
    pub casts_shadows: bool,
    /// Which views it lights.
    pub layers: Layers,
}

impl SpotLight {
    /// A white light of so many candela that fades between these angles from its axis, with shadows and no range.
    pub fn new(intensity: f32, inner_degrees: f32, outer_degrees: f32) -> Self {
        let PointLight { color, range, radius, casts_shadows, layers, .. } = PointLight::default();
        Self { color, intensity, range, radius, inner_degrees, outer_degrees, casts_shadows, layers }
    }
}

impl Default for SpotLight {
    /// 20,000 candela, fading from its axis to 45 degrees.
    fn default() -> Self {
        Self::new(PointLight::default().intensity, 0.0, 45.0)
    }
}
