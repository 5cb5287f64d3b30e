//! Where a view is on a planet, worked out in f64. Lengths are in planet radii.

use crate::{
    Error, Result,
    render::gpu,
    snapshot::{Atmosphere, DirectionalLight, Placed},
};
use bytemuck::Zeroable;
use glam::{DMat3, DQuat, DVec3, Vec3};
use std::f64::consts::FRAC_PI_2;

/// A camera under the ground sees what it would from here.
const LOWEST: f64 = 1e-11;
/// The shaders square it.
const HIGHEST: f64 = 1e15;
/// From higher up, a terminator is too fine for a table of the sky.
const NEAR: f64 = 0.25;
/// Air this thick is opaque within any step, and thicker would overflow.
const MAX_PER_RADIUS: f64 = 1e12;
const MAX_LUX: f32 = 1e30;
const ALTITUDES_PER_OCTAVE: f64 = 64.0;

/// How finely a table follows a view and its suns. Rounding its inputs, and not comparing them with the last ones,
/// keeps a picture free of history.
pub(super) struct Quantization {
    /// The share of the air's height below which steps of altitude get no finer.
    pub low: f64,
    pub steps_per_radian: f64,
}

/// The air and its suns from one place.
pub(super) struct Observer {
    /// Without its tables.
    pub medium: gpu::Medium,
    /// From the place's own axes: +Y up, and +X towards the brightest sun.
    pub rotation: DQuat,
    radius: f64,
    altitude: f64,
    /// The direction to each, and its lux. The brightest is first.
    suns: Vec<(DVec3, Vec3)>,
}

impl Observer {
    pub fn new<'a>(
        Placed { value: atmosphere, pose, .. }: &Placed<Atmosphere>,
        suns: impl Iterator<Item = &'a Placed<DirectionalLight>>,
        origin: DVec3,
    ) -> Result<Self> {
        atmosphere.check()?;
        let radius = atmosphere.planet_radius;
        let frame_up = pose.rotation.normalize() * DVec3::Y;
        let from_center = (origin - pose.translation + frame_up * atmosphere.frame_height()) / radius;
        if !from_center.is_finite() {
            return Err(Error::invalid("atmosphere", "its pose is not finite"));
        }
        let lux = |light: &DirectionalLight| light.color.to_light(light.illuminance).min(Vec3::splat(MAX_LUX));
        let mut suns: Vec<_> = suns.map(|sun| (-sun.pose.forward().normalize_or_zero(), lux(&sun.value))).collect();
        suns.sort_by(|a, b| b.1.element_sum().total_cmp(&a.1.element_sum()));
        suns.truncate(gpu::MAX_SCATTERED_SUNS as usize);

        let up = from_center.normalize_or(frame_up);
        let level = suns.first().map(|sun| sun.0.reject_from_normalized(up)).filter(|level| level.length() > 1e-9);
        let sunward = level.map_or(up.any_orthonormal_vector(), DVec3::normalize);
        let rotation = DQuat::from_mat3(&DMat3::from_cols(sunward, up, sunward.cross(up))).normalize();
        let altitude = (from_center.length() - 1.0).clamp(LOWEST, HIGHEST);
        Ok(Self { medium: medium_of(atmosphere), rotation, radius, altitude, suns })
    }

    pub fn is_near(&self) -> bool {
        self.altitude < NEAR
    }

    /// Along the world's axes, and in lux.
    pub fn exact(&self, medium: gpu::Medium) -> gpu::Atmosphere {
        gpu::Atmosphere {
            up: (self.rotation * DVec3::Y).as_vec3(),
            sunward: (self.rotation * DVec3::X).as_vec3(),
            ..self.describe(medium, self.altitude, &self.suns)
        }
    }

    /// Along the place's own axes, with light in units of its `sky_nits`.
    pub fn quantized(&self, medium: gpu::Medium, quantization: &Quantization) -> gpu::Atmosphere {
        let low = quantization.low * f64::from(medium.height);
        let octaves = ((self.altitude / low + 1.0).log2() * ALTITUDES_PER_OCTAVE).round() / ALTITUDES_PER_OCTAVE;
        let altitude = ((octaves.exp2() - 1.0) * low).max(LOWEST);
        // Adding zero makes -0 into 0, so that equal directions have equal bytes.
        let round = |world: DVec3| (self.rotation.inverse() * world * quantization.steps_per_radian).round() + 0.0;
        let mut suns: Vec<_> = self.suns.iter().map(|sun| (round(sun.0).normalize_or_zero(), sun.1)).collect();

        // Half floats cannot span noon and moonlight, so a sun counts for less as it sinks.
        let brightness = |&(to_light, lux): &(DVec3, Vec3)| {
            let clearance = to_light.y - horizon(altitude).sin();
            lux.max_element() * (40.0 * clearance).exp().clamp(1e-4, 1.0) as f32
        };
        let sky_nits = (suns.iter().map(brightness).sum::<f32>() / 64.0).max(1e-30);
        suns.iter_mut().for_each(|sun| sun.1 /= sky_nits);
        gpu::Atmosphere { sky_nits, ..self.describe(medium, altitude, &suns) }
    }

    fn describe(&self, medium: gpu::Medium, altitude: f64, suns: &[(DVec3, Vec3)]) -> gpu::Atmosphere {
        let top = 1.0 + f64::from(medium.height);
        let last_of_air = if 1.0 + altitude > top { -(top / (1.0 + altitude)).acos() } else { FRAC_PI_2 };
        let mut air = gpu::Atmosphere {
            medium,
            altitude: altitude as f32,
            radii_per_metre: self.radius.recip() as f32,
            sky: gpu::NONE,
            horizon: horizon(altitude) as f32,
            sky_span: (last_of_air - horizon(altitude)) as f32,
            sun_count: suns.len() as u32,
            ..Zeroable::zeroed()
        };
        for (sun, &(to_light, illuminance)) in air.suns.iter_mut().zip(suns) {
            *sun = gpu::AtmosphereSun { to_light: to_light.as_vec3(), illuminance };
        }
        air
    }
}

/// Its elevation, in radians.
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
