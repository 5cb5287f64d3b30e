//! A shadow is as dark as its caster is opaque, by shadow maps and by rays.

use crate::{
    support::*,
    translucency::{glass, tinted},
};
use farview::{GiMode, prelude::*};

/// The share of a light that reaches the floor under a caster 2 m up, by raster and by rays.
fn light_under(add_caster: impl Fn(&mut World, Transform), has_lamp: bool) -> [DVec3; 2] {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(1.0), matte(Color::rgb(0.05, 0.05, 0.05)));
    if has_lamp {
        gpu.world.spawn((Transform::from_xyz(4.0, 4.0, 0.0), PointLight::default()));
    } else {
        gpu.world.add_sun(direction(45.0, 0.0));
    }
    let view = gpu.lone_view(8, overhead(0.2));
    gpu.view(view).settings.samples = Some(1);
    let light = |gpu: &mut Gpu| {
        [GiMode::Raster, GiMode::RayTraced].map(|gi| {
            gpu.view(view).settings.gi = Some(gi);
            vector(gpu.radiance(view).middle())
        })
    };
    let open = light(&mut gpu);
    add_caster(&mut gpu.world, Transform::from_xyz(2.0, 2.0, 0.0));
    let shadowed = light(&mut gpu);
    [0, 1].map(|path| shadowed[path] / open[path])
}

#[track_caller]
fn assert_passes(expected: DVec3, has_lamp: bool, add_caster: impl Fn(&mut World, Transform)) {
    for (passed, path) in light_under(add_caster, has_lamp).into_iter().zip(["raster", "rays"]) {
        assert!(passed.abs_diff_eq(expected, 0.01), "{passed} and not {expected} by {path}");
    }
}

#[test]
fn a_blended_sheet_passes_what_it_does_not_cover_whichever_way_it_faces() {
    for (alpha, turn, has_lamp) in [(0.1, 0.0, false), (0.35, 180.0, false), (0.7, 0.0, true), (1.0, 180.0, true)] {
        assert_passes(DVec3::splat(1.0 - f64::from(alpha)), has_lamp, |world, at| {
            let at = at.with_rotation(DQuat::from_rotation_x(f64::to_radians(turn)));
            world.add(at, Mesh::plane(1.0), tinted(Color::BLACK, alpha));
        });
    }
}

#[test]
fn layers_multiply_and_a_shell_counts_as_often_as_it_is_seen() {
    for (double_sided, layers) in [(false, 2), (true, 3)] {
        assert_passes(DVec3::splat(0.6_f64.powi(layers)), false, |world, at| {
            world.add(at, Mesh::uv_sphere(0.5, 12, 6), tinted(Color::BLACK, 0.4).with_double_sided(double_sided));
            world.add(Transform::from_translation(at.translation * 1.5), Mesh::plane(1.0), tinted(Color::BLACK, 0.4));
        });
    }
}

#[test]
fn glass_tints_its_shadow() {
    assert_passes(DVec3::new(0.96, 0.48, 0.24), false, |world, at| {
        world.add(at, Mesh::plane(1.0), glass(|_| {}).with_albedo(Color::rgb(1.0, 0.5, 0.25)));
    });
}

#[test]
fn a_blended_surface_is_shadowed_by_others_and_not_by_itself() {
    let mut gpu = Gpu::new();
    let veil = matte(Color::rgba(1.0, 1.0, 1.0, 0.5)).with_alpha_mode(farview::AlphaMode::Blend);
    gpu.world.add(Transform::IDENTITY, Mesh::plane(4.0), veil.clone());
    gpu.world.add(Transform::from_xyz(3.0, 2.0, 0.0), Mesh::plane(1.0), veil);
    gpu.world.add_sun(direction(45.0, 0.0));
    let view = gpu.lone_view(32, overhead(4.0));
    let radiance = gpu.radiance(view);
    let lit = 0.5 * 3000.0 * 45_f64.to_radians().sin() / std::f64::consts::PI;
    assert_near(vector(radiance.at(8, 16)), DVec3::splat(lit), 0.01, "in the open");
    assert_near(vector(radiance.at(24, 16)), DVec3::splat(lit / 2.0), 0.02, "under the other");
}
