//! What surfaces reflect, worked out without the renderer.

use farview::glam::{DVec2, DVec3};
use std::f64::consts::{PI, TAU};

/// Appendix B of the glTF 2.0 specification, for a surface that faces +Y.
pub fn gltf_brdf(base: DVec3, metallic: f64, roughness: f64, l: DVec3, v: DVec3) -> DVec3 {
    let h = (l + v).normalize();
    let a2 = roughness.powi(4);
    let d = a2 / (PI * (h.y * h.y * (a2 - 1.0) + 1.0).powi(2));
    let smith = |a: f64, b: f64| a * (a2 + (1.0 - a2) * b * b).sqrt();
    let specular = d / (2.0 * (smith(v.y, l.y) + smith(l.y, v.y)));
    let fresnel = |f0: DVec3| f0 + (1.0 - f0) * (1.0 - v.dot(h).abs()).powi(5);
    let coat = fresnel(DVec3::splat(0.04));
    ((1.0 - coat) * base / PI + coat * specular).lerp(fresnel(base) * specular, metallic)
}

/// The integral over the directions above a floor, each weighted by its cosine. Rings are closest at the top.
pub fn over_hemisphere(value: impl Fn(DVec3) -> DVec3) -> DVec3 {
    const RINGS: u32 = 300;
    const SECTORS: u32 = 200;
    let cell = |index: u32| {
        let root = (f64::from(index / SECTORS) + 0.5) / f64::from(RINGS);
        let down = DVec2::from_angle(root * root * PI / 2.0);
        let around = DVec2::from_angle(f64::from(index % SECTORS) * TAU / f64::from(SECTORS));
        value(DVec3::new(around.x * down.y, down.x, around.y * down.y)) * down.x * down.y * root * PI
    };
    (0..RINGS * SECTORS).map(cell).sum::<DVec3>() * TAU / f64::from(RINGS * SECTORS)
}

/// The share of uniform light that a grey surface returns head on, with the multiple scattering of Fdez-Agüera (2019).
pub fn ambient_albedo(base: f64, metallic: f64, roughness: f64) -> f64 {
    let f0 = DVec3::new(0.04, base, 1.0);
    let single = over_hemisphere(|to_light| gltf_brdf(f0, 1.0, roughness, to_light, DVec3::Y));
    let lost = 1.0 - single.z;
    let mean_fresnel = f0 + (1.0 - f0) / 21.0;
    let total = single + lost * single * mean_fresnel / (1.0 - mean_fresnel * lost);
    (total.x + (1.0 - total.x) * base) * (1.0 - metallic) + total.y * metallic
}
