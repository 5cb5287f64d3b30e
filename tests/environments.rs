//! Panoramas as light and as background, against integrals over them.

use crate::support::*;
use farview::{Background, Environment, EnvironmentHandle, Error, MaterialHandle, ViewCamera, glam::DVec2, prelude::*};
use std::f64::consts::{PI, TAU};

fn pixels(width: u32, nits: impl Fn(DVec3) -> DVec3) -> Vec<[f32; 3]> {
    let pixel = |index: u32| {
        let at = (DVec2::new((index % width).into(), (index / width).into()) + 0.5) / f64::from(width) * TAU;
        let around = DVec2::from_angle(at.x - PI);
        let down = DVec2::from_angle(at.y);
        nits(DVec3::new(around.y * down.y, down.x, -around.x * down.y)).as_vec3().into()
    };
    (0..width * width / 2).map(pixel).collect()
}

fn panorama(width: u32, nits: impl Fn(DVec3) -> DVec3) -> Environment {
    Environment::from_rgb(width, width / 2, &pixels(width, nits)).unwrap()
}

/// Each channel rises along one axis.
fn ramps(direction: DVec3) -> DVec3 {
    (direction + 1.5) * 200.0
}

#[test]
fn a_white_metal_ball_vanishes_in_a_uniform_panorama_at_every_roughness() {
    let mut gpu = Gpu::new();
    let material = MaterialHandle::default();
    gpu.world.add(Transform::IDENTITY, PrimitiveShape::Sphere, &material);
    gpu.world.spawn((Lighting::environment(panorama(100, |_| DVec3::new(4.0, 2.0, 1.0)), 100.0),));
    gpu.world.project_settings_mut().background = Background::Sky;
    let view = gpu.lone_view(48, from(0.3, 0.4, 1.2));
    for (metallic, step) in (0..=10).map(|step| (1.0, step)).chain([(0.0, 0), (0.0, 5), (0.5, 10)]) {
        material.replace(changed(Material::metal(Color::WHITE, step as f32 / 10.0), |white| white.metallic = metallic));
        for (at, pixel) in gpu.radiance(view).pixels() {
            assert_near(vector(pixel), DVec3::new(400.0, 200.0, 100.0), 0.005, &format!("{at} at roughness {step}/10"));
        }
    }
}

#[test]
fn the_sky_and_a_mirror_show_the_panorama_as_its_frame_turns_it() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(3.0), Material::metal(Color::WHITE, 0.0));
    let lighting = gpu.world.spawn((Lighting::environment(panorama(256, ramps), 1.0),));
    gpu.world.spawn((Lighting::ambient(Color::RED, 50.0),));
    let view = gpu.lone_view(64, ViewCamera::Fixed(Camera::perspective(120.0), from(0.2, 1.0, -1.5)));
    gpu.view(view).settings.background = Some(Background::Sky);
    let projection = gpu.projection(view);
    for turn in [DQuat::IDENTITY, DQuat::from_scaled_axis(DVec3::new(1.5, 0.4, -0.7))] {
        gpu.world.insert(lighting, (Transform::IDENTITY.with_rotation(turn),)).unwrap();
        let seen = gpu.outputs(view);
        for ((at, pixel), id) in seen.radiance.pixels().zip(&seen.ids.data) {
            let ray = (projection.unproject(at, 1.0) - projection.pose().translation).normalize();
            let ray = if *id == 0 { ray } else { ray.reflect(DVec3::Y) };
            assert_near(vector(pixel), ramps(turn.inverse() * ray) + DVec3::X * 50.0, 0.01, &format!("pixel {at}"));
        }
        assert!((300..3800).contains(&seen.ids.count(0)));
    }
}

#[test]
fn a_small_bright_sun_in_a_panorama_lights_by_the_cosine_law() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::uv_sphere(0.5, 64, 32), matte(Color::WHITE));
    let to_sun = direction(42.0, 31.0);
    let environment = panorama(600, |way| DVec3::splat(if way.angle_between(to_sun) < 0.02 { 3e6 } else { 0.0 }));
    let lux = f64::from(environment.mean().x) * 4.0 * PI;
    assert!((lux / (3e6 * PI * 0.02 * 0.02) - 1.0).abs() < 0.15, "{lux} lux");
    gpu.world.spawn((Lighting::environment(environment, 1.0),));
    let view = gpu.lone_view(48, overhead(1.0));
    let seen = gpu.outputs(view);
    for (pixel, normal) in seen.radiance.data.into_iter().zip(seen.normals.data).filter(|(pixel, _)| pixel[3] > 0.0) {
        // Its direction is known to 3 degrees.
        let cosine = f64::from(pixel[0]) * PI / lux;
        let expected = vector(normal).dot(to_sun).max(0.0);
        assert!((cosine - expected).abs() < 0.06, "{cosine} and not {expected}");
    }
}

#[test]
fn a_rough_metal_blurs_the_panorama_by_its_lobe() {
    let mut gpu = Gpu::new();
    let material = MaterialHandle::default();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(9.0), &material);
    let band = |way: DVec3| {
        DVec3::from_array(
            [0.1, 0.4, 0.9].map(|angle| if way.angle_between(DVec3::NEG_Z) < angle { 900.0 } else { 100.0 }),
        )
    };
    let turn = DQuat::from_rotation_x(PI / 2.0);
    gpu.world.spawn((Transform::IDENTITY.with_rotation(turn), Lighting::environment(panorama(1024, band), 1.0)));
    let view = gpu.lone_view(8, overhead(1.0));
    for roughness in [0.1, 0.15, 0.25, 0.3, 0.42, 0.6, 0.8, 1.0] {
        material.replace(Material::metal(Color::WHITE, roughness));
        let lit = |nits: &dyn Fn(DVec3) -> DVec3| {
            over_hemisphere(|l| nits(l) * gltf_brdf(DVec3::ONE, 1.0, roughness.into(), l, DVec3::Y))
        };
        let arriving = |to_light| band(turn.inverse() * to_light);
        let between_facets = (1.0 - lit(&|_| DVec3::ONE)) * over_hemisphere(arriving) / PI;
        assert_near(
            vector(gpu.radiance(view).middle()),
            lit(&arriving) + between_facets,
            0.06,
            &format!("roughness {roughness}"),
        );
    }
}

#[test]
fn a_replaced_panorama_shows_at_once_and_a_large_one_leaves_no_frame_unlit() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(9.0), Material::default());
    let handle = EnvironmentHandle::new(panorama(2048, |way| DVec3::splat(if way.y > 0.0 { 300.0 } else { 100.0 })));
    let lighting = gpu.world.spawn((Lighting::environment(&handle, 1.0),));
    let view = gpu.lone_view(8, overhead(1.0));
    let first = gpu.color_and_radiance(view, Frame::realtime(0.0)).1;
    assert!(first.middle()[0] > 199.0, "{:?}", first.middle());
    let kept = gpu.world.snapshot();
    let lit = gpu.radiance(view);
    assert_near(vector(lit.middle()), DVec3::splat(300.0), 0.01, "once it is there");

    handle.replace(panorama(64, |_| DVec3::splat(40.0)));
    assert_near(vector(gpu.radiance(view).middle()), DVec3::splat(40.0), 0.005, "replaced");
    gpu.view(view).snapshot = Some(kept);
    assert_same(&gpu.radiance(view), &lit, "a kept snapshot");

    gpu.view(view).snapshot = None;
    let with = gpu.settled_memory();
    gpu.world.despawn(lighting).unwrap();
    drop(handle);
    assert_eq!(gpu.settled_memory().0, with.0 - 2, "its two images retire");
}

#[test]
fn hdr_and_exr_files_load_and_anything_else_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let picture = image::Rgb32FImage::from_raw(90, 45, pixels(90, ramps).into_flattened()).unwrap();
    for (name, format) in [("ciel d'été.HDR", image::ImageFormat::Hdr), ("sky.exr", image::ImageFormat::OpenExr)] {
        let path = folder.path().join(name);
        picture.save_with_format(&path, format).unwrap();
        assert_near(Environment::load(&path).unwrap().mean().as_dvec3(), DVec3::splat(300.0), 0.01, name);
        let bytes = std::fs::read(&path).unwrap();
        for damaged in [&bytes[..bytes.len() / 2], &bytes[..20], b"GIF89a", b""] {
            std::fs::write(&path, damaged).unwrap();
            let error = Environment::load(&path).unwrap_err();
            assert!(matches!(error, Error::Read { .. }) && error.to_string().contains(name), "{error}");
        }
    }
    assert!(Environment::load(folder.path()).unwrap_err().to_string().contains("not a regular file"));
    assert!(Environment::from_rgb(2, 2, &[[1.0; 3]; 3]).is_err() && Environment::from_rgb(0, 0, &[]).is_err());
    let spoilt = Environment::from_rgb(2, 1, &[[f32::NAN, -1.0, f32::NEG_INFINITY], [2.0; 3]]).unwrap();
    assert_near(spoilt.mean().as_dvec3(), DVec3::ONE, 1e-4, "what is no light counts as black");
    assert_near(Environment::studio().get().mean().as_dvec3(), DVec3::ONE, 0.03, "the studio");
}

#[test]
fn a_sun_that_overflowed_to_infinity_is_as_bright_as_the_panorama_can_say() {
    let sky = |sun: [f32; 3]| {
        let mut sky = pixels(64, |_| DVec3::splat(0.5));
        sky[8 * 64 + 20] = sun;
        sky
    };
    let mean = |sun| Environment::from_rgb(64, 32, &sky(sun)).unwrap().mean();
    let overflowed = [f32::INFINITY, f32::INFINITY, 60_000.0];
    assert_eq!(mean(overflowed), mean([65_504.0, 65_504.0, 60_000.0]));
    assert_eq!(mean([f32::INFINITY, 1e6, 0.0]), mean([1e6, 1e6, 0.0]));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sky.exr");
    let with_alpha = sky(overflowed).into_iter().flat_map(|[r, g, b]| [r, g, b, 1.0]).collect();
    image::Rgba32FImage::from_raw(64, 32, with_alpha).unwrap().save(&path).unwrap();
    assert_near(Environment::load(&path).unwrap().mean().as_dvec3(), mean(overflowed).as_dvec3(), 1e-4, "from a file");
}

#[test]
fn a_vertex_colour_that_overflowed_is_not_black() {
    let plane = Mesh::plane(1.0).with_colors(vec![[f32::INFINITY, 0.5, f32::NEG_INFINITY, f32::NAN]; 4]).unwrap();
    assert_eq!(plane.colors().unwrap(), [[1.0, 0.5, 0.0, 1.0]; 4]);
}
