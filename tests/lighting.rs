//! Radiance, exposure and tone curves against their formulas.

use crate::support::*;
use farview::{AntiAliasing, Exposure, Layers, ToneMap, ViewCamera, prelude::*};

#[test]
fn a_sunlit_floor_has_the_radiance_of_the_gltf_brdf() {
    let mut gpu = Gpu::new();
    let base = DVec3::new(0.8, 0.4, 0.1);
    let tint = DVec3::new(1.0, 0.9, 0.5);
    let material = farview::MaterialHandle::default();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(400.0), &material);
    let sun = gpu.world.add_sun(DVec3::Y);
    gpu.world.get_mut::<DirectionalLight>(sun).unwrap().color = Color::rgb(1.0, 0.9, 0.5);
    // So wide a view sees the floor from straight above to nearly edge on, and through the highlight.
    let view = gpu.lone_view(64, ViewCamera::Fixed(Camera::perspective(80.0), from(-2.0, 2.2, 0.0)));
    let projection = gpu.projection(view);

    for (metallic, roughness) in [(0.0, 1.0), (0.0, 0.3), (1.0, 0.7), (1.0, 0.2), (0.4, 0.5)] {
        material.replace(changed(Material::metal(Color::rgb(0.8, 0.4, 0.1), roughness), |m| m.metallic = metallic));
        for to_sun in [direction(90.0, 0.0), direction(45.0, 10.0), direction(12.0, -20.0), direction(30.0, 170.0)] {
            gpu.world.insert(sun, (from(to_sun.x, to_sun.y, to_sun.z),)).unwrap();
            for (at, pixel) in gpu.radiance(view).pixels() {
                let to_eye = (projection.pose().translation - projection.unproject(at, 1.0)).normalize();
                let expected = gltf_brdf(base, metallic.into(), roughness.into(), to_sun, to_eye) * to_sun.y * 3000.0;
                let what = format!("metallic {metallic}, roughness {roughness}, sun {to_sun}, pixel {at}");
                assert_near(vector(pixel), expected * tint, 2.0 * HALF_FLOAT, &what);
            }
        }
    }
}

#[test]
fn a_mirror_in_full_daylight_stays_finite_through_every_effect() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, PrimitiveShape::Sphere, Material::metal(Color::WHITE, 0.0));
    gpu.world.add(Transform::from_xyz(0.0, -1.0, 0.0), Mesh::plane(1.5), Material::metal(Color::WHITE, 0.0));
    gpu.world.spawn((from(0.0, 1.0, 0.0), DirectionalLight::new(120_000.0)));
    *gpu.world.project_settings_mut() = changed(RenderSettings::polished(), |settings| settings.samples = 2);
    let view = gpu.lone_view(48, overhead(2.0));
    let exposures = [Exposure::Ev100(-10.0), Exposure::Ev100(15.0), Exposure::AUTO];
    for (exposure, tone_map) in exposures.into_iter().zip([ToneMap::Neutral, ToneMap::Agx, ToneMap::Aces]) {
        for anti_aliasing in [AntiAliasing::Taa, AntiAliasing::Fxaa] {
            let settings = &mut gpu.view(view).settings;
            settings.exposure = Some(exposure);
            settings.tone_map = Some(tone_map);
            settings.anti_aliasing = Some(anti_aliasing);
            for frame in [Frame::complete(0.0), Frame::realtime(0.0)] {
                let (color, radiance) = gpu.color_and_radiance(view, frame);
                assert!(radiance.data.as_flattened().iter().all(|nits| nits.is_finite()), "{exposure:?}");
                assert!(color.at(9, 9)[1] > 100, "the floor mirrors the sun at {exposure:?}: {:?}", color.at(9, 9));
            }
        }
    }
}

#[test]
fn a_white_ball_vanishes_in_uniform_light() {
    let mut gpu = Gpu::new();
    let material = farview::MaterialHandle::default();
    gpu.world.add(Transform::IDENTITY, PrimitiveShape::Sphere, &material);
    gpu.world.spawn((Lighting::ambient(Color::rgb(1.0, 0.5, 0.25), 400.0),));
    let view = gpu.lone_view(64, overhead(0.7));
    for white in [Material::default(), Material::metal(Color::WHITE, 0.1), Material::metal(Color::WHITE, 0.9)] {
        material.replace(white);
        for (at, pixel) in gpu.radiance(view).pixels() {
            assert_near(vector(pixel), DVec3::new(400.0, 200.0, 100.0), HALF_FLOAT, &format!("pixel {at}"));
        }
    }
}

#[test]
fn suns_ambient_light_and_emission_add_up_on_the_layers_that_a_view_sees() {
    let mut gpu = Gpu::new();
    let material = changed(Material::diffuse(GREY), |m| {
        m.emissive = Color::RED;
        m.emissive_intensity = 70.0;
    });
    let floor = gpu.world.add(Transform::IDENTITY, PrimitiveShape::Plane, material);
    gpu.world.get_mut::<MeshRenderer>(floor).unwrap().layers = Layers::ALL;
    let emission = DVec3::X * 70.0;
    // Six suns are more than can have shadows.
    let mut parts: Vec<(Entity, DVec3)> = Vec::new();
    for layer in 0..6 {
        let to_sun = direction(20.0 + f64::from(layer) * 12.0, f64::from(layer) * 60.0);
        let sun = gpu.world.add_sun(to_sun);
        gpu.world.get_mut::<DirectionalLight>(sun).unwrap().layers = Layers(1 << layer);
        parts.push((sun, gltf_brdf(DVec3::splat(0.5), 0.0, 1.0, to_sun, DVec3::Y) * to_sun.y * 3000.0));
    }
    for layer in 6..8 {
        let ambient = changed(Lighting::ambient(Color::BLUE, 300.0), |ambient| ambient.layers = Layers(1 << layer));
        parts.push((gpu.world.spawn((ambient,)), DVec3::Z * 300.0 * ambient_albedo(0.5, 0.0, 1.0)));
    }

    let view = gpu.lone_view(64, overhead(1.0));
    let expected =
        |mask: u32| (0..8).filter(|bit| mask >> bit & 1 == 1).map(|bit| parts[bit].1).sum::<DVec3>() + emission;
    for mask in [1 << 8, 0b1, 0b10_0100, 0b100_0000, 0b1100_0000, 0xFF] {
        gpu.view(view).settings.layers = Layers(mask);
        assert_near(vector(gpu.radiance(view).middle()), expected(mask), HALF_FLOAT, &format!("layers {mask:b}"));
    }
    [0, 7].into_iter().for_each(|index| gpu.world.insert(parts[index].0, (Visibility::Hidden,)).unwrap());
    assert_near(vector(gpu.radiance(view).middle()), expected(0x7E), HALF_FLOAT, "two lights hidden");
}

#[test]
fn full_daylight_does_not_overflow_at_its_own_exposure() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, PrimitiveShape::Plane, Material::metal(Color::WHITE, 0.2));
    gpu.world.spawn((from(0.0, 1.0, 0.0), DirectionalLight::new(120_000.0)));
    let view = gpu.lone_view(64, overhead(2.0));
    gpu.view(view).settings.exposure = Some(Exposure::Ev100(15.0));
    let radiance = gpu.radiance(view);
    let expected = gltf_brdf(DVec3::ONE, 1.0, 0.2, DVec3::Y, DVec3::Y) * 120_000.0;
    assert_near(vector(radiance.middle()), expected, HALF_FLOAT, "the highlight");
    assert_eq!((radiance.middle()[3], radiance.at(0, 0)), (1.0, [0.0; 4]), "alpha is coverage");
}

/// The reference implementation of Khronos PBR Neutral.
fn pbr_neutral(color: DVec3) -> DVec3 {
    let start = 0.8 - 0.04;
    let x = color.min_element();
    let color = color - if x < 0.08 { x - 6.25 * x * x } else { 0.04 };
    let peak = color.max_element();
    let d = 1.0 - start;
    if peak < start {
        return color;
    }
    let new_peak = 1.0 - d * d / (peak + d - start);
    (color * new_peak / peak).lerp(DVec3::splat(new_peak), 1.0 - 1.0 / (0.15 * (peak - new_peak) + 1.0))
}

/// AgX leaves greys grey, so for them it is its sigmoid alone.
fn agx_grey(exposed: f64) -> f64 {
    let stops = (exposed / 0.18).log2().clamp(-10.0, 6.5);
    let (room, power) = if stops < 0.0 { (10.0_f64, 3.0) } else { (6.5, 3.25) };
    let scale = 2.0 * room / 16.5 / ((4.0 * room / 16.5).powf(power) - 1.0).powf(1.0 / power);
    let x = 2.0 * stops / 16.5 / scale;
    (0.5 + scale * x / (1.0 + x.abs().powf(power)).powf(1.0 / power)).max(0.0).powf(2.2)
}

#[test]
fn the_filmic_curves_keep_middle_grey_rise_steadily_and_fade_bright_colours_to_white() {
    let mut gpu = Gpu::new();
    let stops = -10..=9;
    for (row, hue) in [(0.0, Color::WHITE), (1.0, Color::rgb(1.0, 0.02, 0.02))] {
        for stop in stops.clone() {
            let material = glowing(hue, 1.2 * 0.18 * 2_f32.powi(stop));
            gpu.world.add(Transform::from_xyz(stop.into(), 0.0, row), PrimitiveShape::Plane, material);
        }
    }
    let view = gpu.lone_view(64, overhead(22.0));
    let projection = gpu.projection(view);
    unexposed(&mut gpu.view(view).settings);
    for curve in [ToneMap::Agx, ToneMap::Aces] {
        gpu.view(view).settings.tone_map = Some(curve);
        let picture = gpu.color(view);
        let at = |stop: i32, row: f64| picture.showing(&projection, DVec3::new(stop.into(), 0.0, row));
        let greys: Vec<[u8; 4]> = stops.clone().map(|stop| at(stop, 0.0)).collect();
        assert!(greys.is_sorted() && greys[0][0] <= 1 && greys[19][0] >= 254, "{curve:?}: {greys:?}");
        for (stop, grey) in stops.clone().zip(greys) {
            let linear = if curve == ToneMap::Agx {
                Some(agx_grey(0.18 * 2_f64.powi(stop)))
            } else {
                (stop == 0).then_some(0.18)
            };
            let level = linear.map_or(grey[0], |linear| (encode_srgb(linear) * 255.0).round() as u8);
            assert!(steps_between(grey, [level, level, level, 255]) <= 1, "{curve:?} at {stop}: {grey:?}, not {level}");
        }
        assert!(at(0, 1.0)[0] / 2 > at(0, 1.0)[1] && at(9, 1.0)[1] > 230, "{curve:?}: {:?}", [at(0, 1.0), at(9, 1.0)]);
    }
}

#[test]
fn exposure_and_the_tone_curves_follow_their_formulas() {
    let mut gpu = Gpu::new();
    let hues = [Color::WHITE, Color::RED, Color::rgb(0.2, 1.0, 0.5), Color::rgb(0.9, 0.6, 1.0)];
    let mut tiles = Vec::new();
    for (row, hue) in (0..).zip(hues) {
        for column in 0..16 {
            let nits = 1.9_f32.powi(column);
            let at = DVec3::new(f64::from(column) - 7.5, 0.0, f64::from(row));
            gpu.world.add(Transform::from_translation(at), PrimitiveShape::Plane, glowing(hue, nits));
            tiles.push((at, vector([hue.r, hue.g, hue.b]) * f64::from(nits)));
        }
    }
    let view = gpu.lone_view(64, overhead(16.0));
    let projection = gpu.projection(view);
    for (ev100, tone_map) in [(9.7, ToneMap::Neutral), (6.0, ToneMap::Neutral), (11.0, ToneMap::None)] {
        let settings = &mut gpu.view(view).settings;
        settings.exposure = Some(Exposure::Ev100(ev100));
        settings.tone_map = Some(tone_map);
        let outputs = gpu.outputs(view);
        for &(at, nits) in &tiles {
            let what = format!("{nits} nits at EV {ev100} through {tone_map:?}");
            assert_near(vector(outputs.radiance.showing(&projection, at)), nits, HALF_FLOAT, &what);
            let exposed = nits / (1.2 * f64::from(ev100).exp2());
            let mapped = if tone_map == ToneMap::Neutral { pbr_neutral(exposed) } else { exposed.min(DVec3::ONE) };
            let expected = mapped.extend(1.0).to_array().map(|linear| (encode_srgb(linear) * 255.0).round() as u8);
            let actual = outputs.color.showing(&projection, at);
            assert!(steps_between(actual, expected) <= 1, "{what}: {actual:?}, not {expected:?}");
        }
    }
}
