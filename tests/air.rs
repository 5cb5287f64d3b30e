//! The atmosphere and fog against their formulas, and against integrals done on the CPU.

use crate::support::*;
use farview::{
    AlphaMode, Atmosphere, Background, Exposure, Fog, Frame, PlanetAnchor, RenderLight, RenderViewId, Snapshot,
    ViewCamera, prelude::*,
};
use std::f64::consts::PI;

const LUX: f64 = 100_000.0;

/// Its middle pixel looks this way from this height, and shows the sky.
fn sky_view(gpu: &mut Gpu, root: Transform, height: f64, towards: DVec3) -> RenderViewId {
    let pose = Transform::IDENTITY.looking_at(towards, DVec3::Y);
    let pose = Transform::from_translation(root.translation + root.rotation * DVec3::Y * height)
        .with_rotation(root.rotation * pose.rotation);
    let view = gpu.lone_view(17, ViewCamera::Fixed(Camera::perspective(60.0), pose));
    let settings = &mut gpu.view(view).settings;
    settings.background = Some(Background::Sky);
    settings.exposure = Some(Exposure::Ev100(12.0));
    view
}

fn add_planet(gpu: &mut Gpu, root: Transform, air: Atmosphere, to_sun: DVec3) -> Entity {
    let to_sun = root.rotation * to_sun;
    gpu.world.spawn((from(to_sun.x, to_sun.y, to_sun.z), DirectionalLight::new(LUX as f32)));
    gpu.world.spawn((root, air))
}

/// The middles of `count` steps from a point to where its ray leaves the air or lands, with their length.
fn steps(air: &Atmosphere, start: DVec3, towards: DVec3, count: u32) -> impl Iterator<Item = (DVec3, f64)> {
    let rise = start.dot(towards);
    let half_chord = |radius: f64| (rise * rise - start.length_squared() + radius * radius).sqrt();
    let top = half_chord(air.planet_radius + air.height);
    let ground = -rise - half_chord(air.planet_radius);
    let near = (-rise - top).max(0.0);
    let far = if ground > 0.0 { ground } else { top - rise };
    let step = (far - near) / f64::from(count);
    (0..count).map(move |i| (start + towards * (near + (f64::from(i) + 0.5) * step), step))
}

/// Rayleigh and Mie scattering, and extinction.
fn coefficients(air: &Atmosphere, point: DVec3) -> (DVec3, f64, DVec3) {
    let height = point.length() - air.planet_radius;
    let rayleigh = air.rayleigh_scattering.as_dvec3() * (-height / f64::from(air.rayleigh_height)).exp();
    let aerosols = (-height / f64::from(air.mie_height)).exp();
    let ozone = air.ozone_absorption.as_dvec3() * (1.0 - (height / air.height - 0.25).abs() / 0.15).max(0.0);
    let mie = f64::from(air.mie_scattering) * aerosols;
    (rayleigh, mie, rayleigh + mie + f64::from(air.mie_absorption) * aerosols + ozone)
}

fn transmittance(air: &Atmosphere, start: DVec3, towards: DVec3) -> DVec3 {
    (-steps(air, start, towards, 1000).map(|(point, step)| coefficients(air, point).2 * step).sum::<DVec3>()).exp()
}

fn henyey_greenstein(g: f64, cosine: f64) -> f64 {
    (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cosine).powf(1.5))
}

fn scattered_once(air: &Atmosphere, height: f64, towards: DVec3, to_sun: DVec3) -> DVec3 {
    let cosine = towards.dot(to_sun);
    let mut depth = DVec3::ZERO;
    let mut light = DVec3::ZERO;
    for (point, step) in steps(air, DVec3::Y * (air.planet_radius + height), towards, 500) {
        let (rayleigh, mie, extinction) = coefficients(air, point);
        let scattered = rayleigh * 3.0 / (16.0 * PI) * (1.0 + cosine * cosine)
            + mie * henyey_greenstein(air.mie_anisotropy.into(), cosine);
        light += (-depth - extinction * step / 2.0).exp() * scattered * step * transmittance(air, point, to_sun);
        depth += extinction * step;
    }
    light * LUX
}

#[test]
fn fog_follows_its_extinction_law() {
    let mut gpu = Gpu::new();
    let material = farview::MaterialHandle::default();
    gpu.world.add(upright(0.0, 0.0, -40.0), Mesh::plane(400.0), &material);
    let frame = Transform::from_xyz(1.0, -3.0, 2.0).with_rotation(DQuat::from_rotation_z(0.7));
    let fog = gpu.world.spawn((frame, Fog::new(0.02)));
    gpu.world.spawn((Transform::IDENTITY, Fog::new(0.005)));
    for camera in [Camera::pinhole(20.0, 16.0, 3.0, 11.0, [16, 16]), Camera::orthographic(30.0)] {
        let view = gpu.lone_view(16, ViewCamera::Fixed(camera, Transform::IDENTITY));
        let projection = gpu.projection(view);
        for (scale_height, alpha) in [(None, 1.0), (Some(25.0), 1.0), (Some(25.0), 0.5)] {
            gpu.world.get_mut::<Fog>(fog).unwrap().scale_height = scale_height;
            let mode = if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
            material.replace(changed(glowing(Color::WHITE, 500.0), |m| {
                m.albedo.a = alpha;
                m.alpha_mode = mode;
            }));
            for (at, pixel) in gpu.radiance(view).pixels() {
                let start = projection.unproject(at, 0.0);
                let end = projection.unproject(at, 40.0);
                let extinction = |step: u32| {
                    let point = start.lerp(end, (f64::from(step) + 0.5) / 200.0) - frame.translation;
                    let height = point.dot(frame.rotation * DVec3::Y);
                    0.005 + 0.02 * scale_height.map_or(1.0, |metres| (-height / f64::from(metres)).exp())
                };
                let depth = (0..200).map(extinction).sum::<f64>() / 200.0 * start.distance(end);
                let expected = DVec3::splat(500.0 * f64::from(alpha) * (-depth).exp());
                assert_near(vector(pixel), expected, 2.0 * HALF_FLOAT, &format!("{scale_height:?}, {alpha}, {at}"));
            }
        }
    }
}

#[test]
fn thick_fog_shows_the_light_around_it_and_the_suns_by_its_phase() {
    let mut gpu = Gpu::new();
    let to_sun = direction(20.0, 10.0);
    gpu.world.spawn((Transform::IDENTITY, Fog::new(0.1), Lighting::ambient(Color::WHITE, 400.0)));
    gpu.world.add_sun(to_sun);
    let view = sky_view(&mut gpu, Transform::IDENTITY, 0.0, DVec3::X);
    let projection = gpu.projection(view);
    for (at, pixel) in gpu.radiance(view).pixels() {
        let phase = henyey_greenstein(0.3, projection.unproject(at, 1.0).normalize().dot(to_sun));
        assert_near(vector(pixel), DVec3::splat(400.0 + 3000.0 * phase), HALF_FLOAT, &format!("pixel {at}"));
    }
    gpu.view(view).settings.fog = Some(false);
    assert_near(vector(gpu.radiance(view).middle()), DVec3::splat(400.0), HALF_FLOAT, "with fog off");
}

#[test]
fn air_that_mostly_absorbs_has_the_radiance_of_single_scattering() {
    let mut gpu = Gpu::new();
    let air = changed(Atmosphere::default(), |air| {
        air.rayleigh_scattering /= 100.0;
        air.mie_scattering = 4e-8;
        air.mie_absorption = 4e-6;
        air.ground_albedo = Color::BLACK;
    });
    let to_sun = direction(25.0, 40.0);
    add_planet(&mut gpu, Transform::IDENTITY, air.clone(), to_sun);
    for (height, elevation) in [(0.001, 50.0), (2.0, 3.0), (1e4, -20.0), (4e5, -19.5), (4e5, -50.0), (2e7, -80.0)] {
        let towards = direction(elevation, 0.0);
        let view = sky_view(&mut gpu, Transform::IDENTITY, height, towards);
        let actual = vector(gpu.radiance(view).middle());
        let expected = scattered_once(&air, height, towards, to_sun);
        assert_near(actual, expected, 0.02, &format!("from {height} m"));
    }
}

#[test]
fn a_white_floor_gets_the_sun_through_the_air_and_the_light_of_the_sky() {
    let mut gpu = Gpu::new();
    let air = Atmosphere::default();
    let to_sun = direction(15.0, 0.0);
    add_planet(&mut gpu, Transform::IDENTITY, air.clone(), to_sun);
    let floor = gpu.world.add(Transform::IDENTITY, Mesh::plane(2.0), Material::diffuse(Color::WHITE));
    let view = gpu.lone_view(8, overhead(1.0));
    let lit = vector(gpu.radiance(view).middle());
    gpu.view(view).settings.atmosphere = Some(false);
    let airless = vector(gpu.radiance(view).middle());
    gpu.world.despawn(floor).unwrap();

    let upwards = Transform::from_xyz(0.0, 5.0, 0.0).looking_at(DVec3::Y * 9.0, DVec3::Z);
    let dome = gpu.lone_view(192, ViewCamera::Fixed(Camera::perspective(170.0), upwards));
    gpu.view(dome).settings.background = Some(Background::Sky);
    let projection = gpu.projection(dome);
    let texel = 2.0 * 85_f64.to_radians().tan() / 192.0;
    let mut sky = DVec3::ZERO;
    let mut weights = 0.0;
    for (at, pixel) in gpu.radiance(dome).pixels() {
        let towards = (projection.unproject(at, 1.0) - upwards.translation).normalize();
        if towards.angle_between(to_sun) > texel / 2.0 {
            sky += vector(pixel) * towards.y.powi(4);
            weights += towards.y.powi(4);
        }
    }
    let direct = airless * transmittance(&air, DVec3::Y * (air.planet_radius + 0.001), to_sun);
    assert_near(lit, direct + sky / weights, 0.02, "the floor");
    assert!(sky.z > 2.0 * sky.x && sky.z / weights > 0.2 * lit.z, "the sky is blue and counts");
}

#[test]
fn the_sky_is_the_same_far_away_turned_and_whatever_else_was_drawn() {
    let mut gpu = Gpu::new();
    let to_sun = direction(10.0, 20.0);
    let towards = direction(5.0, 0.0);
    let planet = add_planet(&mut gpu, Transform::IDENTITY, Atmosphere::default(), to_sun);
    let view = sky_view(&mut gpu, Transform::IDENTITY, 2.0, towards);
    let expected = gpu.color(view);
    let exact = gpu.radiance(view);
    assert_detailed(&expected);
    sky_view(&mut gpu, Transform::IDENTITY, 4e5, towards);
    gpu.world.insert(planet, (Transform::from_xyz(0.0, -900.0, 0.0),)).unwrap();
    gpu.frame();
    gpu.world.insert(planet, (Transform::IDENTITY,)).unwrap();
    assert_same(&gpu.radiance(view), &exact, "after another height, and with another view");

    let mut gpu = Gpu::new();
    let root = Transform::from_xyz(1e9, -1e9, 1e9).with_rotation(DQuat::from_rotation_x(2.0));
    add_planet(&mut gpu, root, Atmosphere::default(), to_sun);
    let view = sky_view(&mut gpu, root, 2.0, towards);
    assert_alike(&gpu.color(view), &expected, "far away and turned");
}

#[test]
fn the_sky_is_the_same_from_a_frame_at_the_planets_centre_and_in_a_list() {
    let mut gpu = Gpu::new();
    let air = Atmosphere::default();
    let to_sun = direction(10.0, 20.0);
    let planet = add_planet(&mut gpu, Transform::IDENTITY, air.clone(), to_sun);
    let fog = (Transform::from_xyz(0.0, -5.0, 0.0), changed(Fog::new(0.002), |fog| fog.scale_height = Some(20.0)));
    gpu.world.spawn(fog.clone());
    let view = sky_view(&mut gpu, Transform::IDENTITY, 2.0, direction(5.0, 0.0));
    let expected = gpu.color(view);
    assert_detailed(&expected);

    let center = Transform::from_xyz(0.0, -air.planet_radius, 0.0);
    let air = changed(air, |air| air.anchor = PlanetAnchor::Center);
    gpu.world.insert(planet, (center, air.clone())).unwrap();
    assert_alike(&gpu.color(view), &expected, "from the centre");

    let sun = RenderLight::new(DirectionalLight::new(LUX as f32), from(to_sun.x, to_sun.y, to_sun.z));
    let lights = [sun, RenderLight::new(air, center), RenderLight::new(fog.1, fog.0)];
    gpu.view(view).snapshot = Some(Snapshot::from_objects(&[], &lights).unwrap());
    assert_alike(&gpu.color(view), &expected, "a list");
}

#[test]
fn bad_air_is_an_error_and_absurd_air_is_finite() {
    let mut gpu = Gpu::new();
    let planet = add_planet(&mut gpu, Transform::IDENTITY, Atmosphere::default(), direction(30.0, 0.0));
    let view = sky_view(&mut gpu, Transform::IDENTITY, -50.0, DVec3::X);
    gpu.world.get_mut::<Atmosphere>(planet).unwrap().rayleigh_height = f32::NAN;
    assert!(gpu.run_frame(Frame::complete(0.0)).unwrap_err().to_string().contains("rayleigh_height"));
    let absurd = changed(Atmosphere::default(), |air| {
        air.mie_scattering = f32::MAX;
        air.rayleigh_height = 1e-30;
    });
    gpu.world.insert(planet, (absurd, changed(Fog::new(1e30), |fog| fog.scale_height = Some(-1.0)))).unwrap();
    assert!(gpu.run_frame(Frame::complete(0.0)).unwrap_err().to_string().contains("scale_height"));
    gpu.world.get_mut::<Fog>(planet).unwrap().scale_height = Some(1e-30);
    assert!(gpu.radiance(view).pixels().all(|(_, pixel)| vector(pixel).is_finite() && pixel[3] == 1.0));
}

#[test]
fn twilight_is_blue_and_not_purple() {
    let mut gpu = Gpu::new();
    add_planet(&mut gpu, Transform::IDENTITY, Atmosphere::default(), direction(-3.0, 0.0));
    for towards in [direction(80.0, 0.0), direction(40.0, 90.0), direction(40.0, 180.0)] {
        let view = sky_view(&mut gpu, Transform::IDENTITY, 2.0, towards);
        let [red, green, blue, _] = gpu.radiance(view).middle();
        assert!(0.0 < red && red < green && green < blue, "{red}, {green}, {blue} towards {towards}");
    }
}
