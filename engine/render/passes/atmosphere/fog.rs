//! Describes fogs from where a view is.

use crate::{
    Error, Result,
    render::gpu,
    snapshot::{Fog, Placed},
};
use glam::{DVec3, Vec3};

/// In metres. A thinner layer has as sharp a top, and would overflow in the shaders.
const MIN_SCALE_HEIGHT: f64 = 1e-6;

pub(super) fn describe<'a>(
    fogs: impl Iterator<Item = &'a Placed<Fog>>,
    origin: DVec3,
    atmosphere: &mut gpu::Atmosphere,
) -> Result<()> {
    let fogs: Vec<_> = fogs.collect();
    Error::check_limit("a view's air", fogs.len() as u64, "fogs", gpu::MAX_FOGS.into())?;
    atmosphere.fog_count = fogs.len() as u32;
    for (encoded, Placed { value: fog, pose, .. }) in atmosphere.fogs.iter_mut().zip(fogs) {
        fog.check()?;
        let up = pose.rotation.normalize() * DVec3::Y;
        let height = (origin - pose.translation).dot(up);
        if !height.is_finite() {
            return Err(Error::invalid("fog", "its pose is not finite"));
        }
        let scale_height = fog.scale_height.map_or(f64::INFINITY, f64::from).max(MIN_SCALE_HEIGHT);
        *encoded = gpu::HeightFog {
            thinning: (up / scale_height).as_vec3(),
            log_extinction: (f64::from(fog.extinction).ln() - height / scale_height).clamp(-1e30, 1e30) as f32,
            albedo: fog.albedo.to_light(1.0).min(Vec3::ONE),
            anisotropy: fog.anisotropy,
            lit_at: (up * (scale_height - height).min(0.0)).as_vec3(),
        };
    }
    Ok(())
}
