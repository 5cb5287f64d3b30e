//! Participating media: a planet's atmosphere, and exponential height fog.
//!
//! The atmosphere's parameters follow Hillaire, "A Scalable and Production Ready Sky and Atmosphere Rendering
//! Technique" (2020).

use super::Layers;
use crate::{Error, Result, assets::Color};
use derive_setters::Setters;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A planet's air. It scatters the light of suns, whose illuminance is then that above it. A view sees one at most.
///
/// The default is the Earth's. Its frame's scale is ignored.
///
/// ```
/// # use farview::{Atmosphere, Background, prelude::*};
/// let mut world = World::new();
/// world.spawn((Atmosphere::default().with_mie_scattering(2e-5),));
/// world.spawn((DirectionalLight::new(120_000.0), Transform::IDENTITY.looking_at(-DVec3::ONE, DVec3::Y)));
/// // The sky is seen only where it is the background.
/// world.project_settings_mut().background = Background::Sky;
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_")]
pub struct Atmosphere {
    /// Where on the planet its frame is.
    pub anchor: PlanetAnchor,
    /// From the planet's centre to the ground, in metres.
    pub planet_radius: f64,
    /// From the ground to the top of the air, in metres.
    pub height: f64,
    /// The colour of the ground where no mesh covers it.
    pub ground_albedo: Color,
    /// What molecules scatter at the ground, per metre, in red, green and blue.
    pub rayleigh_scattering: Vec3,
    /// The metres over which molecules thin by a factor of e.
    pub rayleigh_height: f32,
    /// What aerosols scatter at the ground, per metre.
    pub mie_scattering: f32,
    /// What aerosols absorb at the ground, per metre.
    pub mie_absorption: f32,
    /// The metres over which aerosols thin by a factor of e.
    pub mie_height: f32,
    /// How much aerosols scatter forwards: the mean cosine, above -1 and below 1.
    pub mie_anisotropy: f32,
    /// What ozone absorbs per metre where it is thickest, a quarter of the way up. It absorbs most near 600 nm, within
    /// sRGB's red. The often quoted figure for 680 nm misses that, and makes twilight purple.
    pub ozone_absorption: Vec3,
    /// Which views see it.
    pub layers: Layers,
}

/// Where on its planet an [`Atmosphere`]'s frame is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PlanetAnchor {
    /// On the ground, with +Y up.
    #[default]
    Surface,
    /// At the centre.
    Center,
}

impl Default for Atmosphere {
    fn default() -> Self {
        Self {
            anchor: PlanetAnchor::Surface,
            planet_radius: 6_360_000.0,
            height: 100_000.0,
            ground_albedo: Color::rgb(0.2, 0.2, 0.2),
            rayleigh_scattering: Vec3::new(5.802e-6, 13.558e-6, 33.1e-6),
            rayleigh_height: 8000.0,
            mie_scattering: 3.996e-6,
            mie_absorption: 0.444e-6,
            mie_height: 1200.0,
            mie_anisotropy: 0.8,
            ozone_absorption: Vec3::new(2.1e-6, 1.6e-6, 0.15e-6),
            layers: Layers::DEFAULT,
        }
    }
}

impl Atmosphere {
    /// From the planet's centre to its frame, in metres along the frame's +Y.
    pub(crate) fn frame_height(&self) -> f64 {
        match self.anchor {
            PlanetAnchor::Surface => self.planet_radius,
            PlanetAnchor::Center => 0.0,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let is_amount = |amount: Vec3| amount.is_finite() && amount.min_element() >= 0.0;
        let heights = self.planet_radius * 1e-5..=self.planet_radius * 10.0;
        let rules = [
            ((1e-3..=1e15).contains(&self.planet_radius), "`planet_radius` must be from 1e-3 to 1e15"),
            (heights.contains(&self.height), "`height` must be from 1e-5 to 10 radii"),
            (is_amount(self.rayleigh_scattering), "`rayleigh_scattering` must be finite and not negative"),
            (is_amount(Vec3::splat(self.mie_scattering)), "`mie_scattering` must be finite and not negative"),
            (is_amount(Vec3::splat(self.mie_absorption)), "`mie_absorption` must be finite and not negative"),
            (is_amount(self.ozone_absorption), "`ozone_absorption` must be finite and not negative"),
            (self.rayleigh_height > 0.0, "`rayleigh_height` must be positive"),
            (self.mie_height > 0.0, "`mie_height` must be positive"),
            (self.mie_anisotropy.abs() < 1.0, "`mie_anisotropy` must be above -1 and below 1"),
        ];
        first_broken("atmosphere", &rules)
    }
}

/// Fog that thins along its frame's +Y, lit by the suns and the light from all around. Several add up.
///
/// ```
/// # use farview::{Fog, prelude::*};
/// let ground_fog = Fog::new(0.05).with_scale_height(2.0);
/// World::new().spawn((ground_fog, Transform::IDENTITY));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct Fog {
    /// Per metre, at the height of its frame: `exp(-extinction * metres)` of the light gets through.
    pub extinction: f32,
    /// The metres over which it thins by a factor of e; `None` is the same at every height.
    pub scale_height: Option<f32>,
    /// The share of the light that it stops which is scattered and not absorbed.
    pub albedo: Color,
    /// How much it scatters forwards: the mean cosine, above -1 and below 1.
    pub anisotropy: f32,
    /// Which views see it.
    pub layers: Layers,
}

impl Fog {
    /// White fog of this extinction per metre, at every height.
    pub fn new(extinction: f32) -> Self {
        Self { extinction, scale_height: None, albedo: Color::WHITE, anisotropy: 0.3, layers: Layers::DEFAULT }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let rules = [
            (self.extinction.is_finite(), "`extinction` must be finite"),
            (self.scale_height.is_none_or(|metres| metres > 0.0), "`scale_height` must be positive"),
            (self.anisotropy.abs() < 1.0, "`anisotropy` must be above -1 and below 1"),
        ];
        first_broken("fog", &rules)
    }
}

impl Default for Fog {
    /// A mist through which one sees about 400 m.
    fn default() -> Self {
        Self::new(0.01)
    }
}

fn first_broken(what: &'static str, rules: &[(bool, &str)]) -> Result<()> {
    rules.iter().find(|(holds, _)| !holds).map_or(Ok(()), |&(_, rule)| Err(Error::invalid(what, rule)))
}
