//! Light sources: suns, point and spot lights, and ambient or environment light. They ignore the scale of their frames.

use super::Layers;
use crate::assets::{Color, EnvironmentHandle};
use derive_setters::Setters;
use serde::{Deserialize, Serialize};

/// A sun: parallel light along its frame's -Z.
///
/// ```
/// # use farview::prelude::*;
/// let evening = DirectionalLight::new(400.0).with_color(Color::rgb(1.0, 0.7, 0.4));
/// let from_the_west = Transform::from_xyz(-10.0, 1.0, 0.0).looking_at(DVec3::ZERO, DVec3::Y);
/// World::new().spawn((evening, from_the_west));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_")]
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
///
/// ```
/// # use farview::{Environment, prelude::*};
/// let mut world = World::new();
/// world.spawn((Lighting::ambient(Color::rgb(0.8, 0.9, 1.0), 100.0),));
/// world.spawn((Lighting::environment(Environment::studio(), 500.0),));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct Lighting {
    /// Multiplies the intensity.
    pub color: Color,
    /// Nits from every direction, or what the environment's nits are multiplied by.
    pub intensity: f32,
    /// A panorama, which turns with the frame. Without one, the light is the same from everywhere.
    #[setters(into)]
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
///
/// ```
/// # use farview::prelude::*;
/// let bulb = PointLight::new(800.0 / (4.0 * std::f32::consts::PI)).with_range(8.0).with_casts_shadows(false);
/// World::new().spawn((bulb, Transform::from_xyz(0.0, 2.4, 0.0)));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct PointLight {
    /// Multiplies the intensity.
    pub color: Color,
    /// In candela: the lux that it gives one metre away. A lamp of so many lumens has that over 4π.
    pub intensity: f32,
    /// The distance in metres at which the light has faded to nothing, by the factor `1 - (distance / range)^4`. A
    /// light without a range is evaluated for every pixel, so set ranges if there are many lights.
    pub range: Option<f32>,
    /// The size of the source in metres. Nothing within it casts a shadow, or is lit more than at its edge.
    pub radius: f32,
    /// Whether it casts shadows. A view gives shadows to a [limited number](crate::LocalShadows) of lights.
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
///
/// ```
/// # use farview::prelude::*;
/// let downlight = SpotLight::new(2000.0, 20.0, 35.0).with_range(6.0);
/// let ceiling = Transform::from_xyz(0.0, 3.0, 0.0).looking_at(DVec3::ZERO, DVec3::Z);
/// World::new().spawn((downlight, ceiling));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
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
    /// Whether it casts shadows. A view gives shadows to a [limited number](crate::LocalShadows) of lights.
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
