//! Computes the atmosphere shaders' inputs in f64: the camera's altitude, its local frame on the planet, and the suns'
//! directions. Lengths are in planet radii.

use crate::{
    Error, Result,
    render::gpu,
    snapshot::{Atmosphere, DirectionalLight, Placed},
};
use bytemuck::Zeroable;
use glam::{DMat3, DQuat, DVec3, Vec3};
use std::f64::consts::FRAC_PI_2;

/// A camera below the ground is treated as being at this altitude.
const MIN_ALTITUDE: f64 = 1e-11;
/// Shaders square the altitude, which must not overflow an f32.
const MAX_ALTITUDE: f64 = 1e15;
/// Above this altitude, the terminator (the line between day and night) is too sharp for the sky-view LUT.
const MAX_SKY_VIEW_ALTITUDE: f64 = 0.25;
/// The limit on scattering and absorption coefficients. Air this dense is opaque within any ray-march step, and larger
/// values would overflow.
const MAX_PER_RADIUS: f64 = 1e12;
const MAX_LUX: f32 = 1e30;
const ALTITUDES_PER_OCTAVE: f64 = 64.0;

/// How finely a lookup table's (LUT's) inputs are quantised. The LUT is recomputed when the rounded inputs change.
/// Unlike a threshold on the change since the last update, this keeps the picture independent of earlier frames.
pub(super) struct Quantization {
    /// Altitude steps are logarithmic above this fraction of the atmosphere's height, and about uniform below it.
    pub low: f64,
    pub steps_per_radian: f64,
}

#[derive(Clone, Copy)]
struct Sun {
    /// A unit vector towards the sun.
    to_light: DVec3,
    lux: Vec3,
}

/// The atmosphere and its suns, as seen from one camera position.
pub(super) struct Observer {
    /// The atmosphere's parameters, without the indices of its LUTs.
    pub medium: gpu::Medium,
    /// The rotation from the local frame to the world. Locally, +Y is up and +X is towards the brightest sun's azimuth.
    pub rotation: DQuat,
    radius: f64,
    altitude: f64,
    /// The suns that light the atmosphere, brightest first.
    suns: Vec<Sun>,
}

impl Observer {
    pub fn new<'a>(
        placed: &Placed<Atmosphere>,
        suns: impl Iterator<Item = &'a Placed<DirectionalLight>>,
        origin: DVec3,
    ) -> Result<Self> {
        let Placed { value: atmosphere, pose, .. } = placed;
        atmosphere.check()?;
        let radius = atmosphere.planet_radius;
        let frame_up = pose.rotation.normalize() * DVec3::Y;
        let from_center = (origin - pose.translation + frame_up * atmosphere.frame_height()) / radius;
        if !from_center.is_finite() {
            return Err(Error::invalid("atmosphere", "its pose is not finite"));
        }
        let lux = |light: &DirectionalLight| light.color.to_light(light.illuminance).min(Vec3::splat(MAX_LUX));
        let mut suns: Vec<_> =
            suns.map(|sun| Sun { to_light: -sun.pose.forward().normalize_or_zero(), lux: lux(&sun.value) }).collect();
        suns.sort_by(|a, b| b.lux.element_sum().total_cmp(&a.lux.element_sum()));
        suns.truncate(gpu::MAX_SCATTERED_SUNS as usize);

        let up = from_center.normalize_or(frame_up);
        let horizontal = suns
            .first()
            .map(|sun| sun.to_light.reject_from_normalized(up))
            .filter(|horizontal| horizontal.length() > 1e-9);
        let sunward = horizontal.map_or(up.any_orthonormal_vector(), DVec3::normalize);
        let rotation = DQuat::from_mat3(&DMat3::from_cols(sunward, up, sunward.cross(up))).normalize();
        let altitude = (from_center.length() - 1.0).clamp(MIN_ALTITUDE, MAX_ALTITUDE);
        Ok(Self { medium: medium_of(atmosphere), rotation, radius, altitude, suns })
    }

    /// Whether the camera is low enough to use the sky-view LUT.
    pub fn is_near(&self) -> bool {
        self.altitude < MAX_SKY_VIEW_ALTITUDE
    }

    /// The unquantised inputs, with directions in world space and illuminance in lux.
    pub fn exact(&self, medium: gpu::Medium) -> gpu::Atmosphere {
        gpu::Atmosphere {
            up: (self.rotation * DVec3::Y).as_vec3(),
            sunward: (self.rotation * DVec3::X).as_vec3(),
            ..self.describe(medium, self.altitude, &self.suns)
        }
    }

    /// The quantised inputs of a LUT, with directions in the local frame and illuminance divided by `sky_nits`.
    pub fn quantized(&self, medium: gpu::Medium, quantization: &Quantization) -> gpu::Atmosphere {
        let low = quantization.low * f64::from(medium.height);
        let octaves = ((self.altitude / low + 1.0).log2() * ALTITUDES_PER_OCTAVE).round() / ALTITUDES_PER_OCTAVE;
        let altitude = ((octaves.exp2() - 1.0) * low).max(MIN_ALTITUDE);
        // Adding zero turns -0 into +0, so that equal directions have equal bytes.
        let round = |world: DVec3| (self.rotation.inverse() * world * quantization.steps_per_radian).round() + 0.0;
        let mut suns: Vec<_> =
            self.suns.iter().map(|sun| Sun { to_light: round(sun.to_light).normalize_or_zero(), ..*sun }).collect();

        // Half floats cannot cover both noon and moonlight, so the LUT is pre-exposed. The scale follows an estimate of
        // the sky's brightness, which falls as a sun sinks below the horizon.
        let brightness = |&Sun { to_light, lux }: &Sun| {
            let clearance = to_light.y - horizon(altitude).sin();
            lux.max_element() * (40.0 * clearance).exp().clamp(1e-4, 1.0) as f32
        };
        let sky_nits = (suns.iter().map(brightness).sum::<f32>() / 64.0).max(1e-30);
        suns.iter_mut().for_each(|sun| sun.lux /= sky_nits);
        gpu::Atmosphere { sky_nits, ..self.describe(medium, altitude, &suns) }
    }

    fn describe(&self, medium: gpu::Medium, altitude: f64, suns: &[Sun]) -> gpu::Atmosphere {
        let top = 1.0 + f64::from(medium.height);
        let top_elevation = if 1.0 + altitude > top { -(top / (1.0 + altitude)).acos() } else { FRAC_PI_2 };
        let mut air = gpu::Atmosphere {
            medium,
            altitude: altitude as f32,
            radii_per_metre: self.radius.recip() as f32,
            sky: gpu::NONE,
            horizon: horizon(altitude) as f32,
            sky_span: (top_elevation - horizon(altitude)) as f32,
            sun_count: suns.len() as u32,
            ..Zeroable::zeroed()
        };
        for (sun, &Sun { to_light, lux }) in air.suns.iter_mut().zip(suns) {
            *sun = gpu::AtmosphereSun { to_light: to_light.as_vec3(), illuminance: lux };
        }
        air
    }
}

/// The elevation angle of the horizon from this altitude, in radians.
fn horizon(altitude: f64) -> f64 {
    -(altitude * (2.0 + altitude)).sqrt().atan()
}

fn medium_of(air: &Atmosphere) -> gpu::Medium {
    let per_radius = |per_metre: f32| (f64::from(per_metre) * air.planet_radius).min(MAX_PER_RADIUS) as f32;
    gpu::Medium {
        rayleigh: air.rayleigh_scattering.map(per_radius),
        rayleigh_falloff: per_radius(air.rayleigh_height.recip()),
        ozone: air.ozone_absorption.map(per_radius),
        height: (air.height / air.planet_radius) as f32,
        ground_albedo: air.ground_albedo.to_light(1.0).min(Vec3::ONE),
        mie_scattering: per_radius(air.mie_scattering),
        mie_extinction: per_radius(air.mie_scattering + air.mie_absorption),
        mie_falloff: per_radius(air.mie_height.recip()),
        mie_anisotropy: air.mie_anisotropy,
        ..Zeroable::zeroed()
    }
}
