//! Automatic exposure, bloom, dither and the clamp of `hdr: false`.

use crate::support::*;
use farview::{AutoExposure, Bloom, Exposure, MaterialHandle, Pixels, RenderViewId, ToneMap, prelude::*};

fn linear(byte: u8) -> f64 {
    Color::srgb(f32::from(byte) / 255.0, 0.0, 0.0).r.into()
}

/// A view without a tone curve, half filled by a floor in this material.
fn metered(gpu: &mut Gpu, material: &MaterialHandle) -> RenderViewId {
    gpu.world.add(Transform::IDENTITY, Mesh::plane(1.4), material);
    let settings = gpu.world.project_settings_mut();
    settings.exposure = Exposure::AUTO;
    settings.tone_map = ToneMap::None;
    gpu.lone_view(32, overhead(2.0))
}

#[test]
fn the_first_picture_is_middle_grey_at_any_brightness_within_the_limits() {
    let mut gpu = Gpu::new();
    let material = MaterialHandle::default();
    let view = metered(&mut gpu, &material);
    for nits in [0.002, 1.0, 300.0, 90_000.0] {
        material.replace(glowing(Color::WHITE, nits));
        gpu.view(view).cut_history();
        for frame in [Frame::realtime(0.0), Frame::realtime(9.0), Frame::complete(0.0)] {
            let (color, radiance) = gpu.color_and_radiance(view, frame);
            assert!((linear(color.middle()[0]) / 0.18 - 1.0).abs() < 0.03, "{nits} nits: {:?}", color.middle());
            assert_near(vector(radiance.middle()), DVec3::splat(nits.into()), HALF_FLOAT, "radiance is still in nits");
        }
    }
    material.replace(glowing(Color::WHITE, 1.2));
    let cases: [(Change<AutoExposure>, f64); 3] = [
        (|auto| auto.compensation = 1.0, 0.36),
        (|auto| auto.min_ev100 = 4.0, 1.0 / 16.0),
        (|auto| auto.max_ev100 = 1.0, 0.5),
    ];
    for (change, expected) in cases {
        gpu.view(view).settings.exposure = Some(Exposure::Auto(changed(AutoExposure::default(), change)));
        assert!((linear(gpu.color(view).middle()[0]) / expected - 1.0).abs() < 0.03, "not {expected}");
    }
}

#[test]
fn a_small_lamp_and_an_unlit_surface_do_not_sway_the_meter() {
    let mut gpu = Gpu::new();
    let material = MaterialHandle::new(glowing(Color::WHITE, 50.0));
    let view = metered(&mut gpu, &material);
    let expected = gpu.color(view).middle();
    gpu.world.add(Transform::from_xyz(0.4, 0.1, 0.4), Mesh::plane(0.2), glowing(Color::WHITE, 1e6));
    gpu.world.add(
        Transform::from_xyz(0.0, -1.0, 0.0),
        Mesh::plane(9.0),
        changed(Material::default(), |white| white.unlit = true),
    );
    assert!(steps_between(gpu.color(view).middle(), expected) <= 1);
}

#[test]
fn exposure_follows_a_change_of_light_at_its_stated_speed_and_through_a_resize() {
    let mut gpu = Gpu::new();
    let material = MaterialHandle::new(glowing(Color::WHITE, 100.0));
    let view = metered(&mut gpu, &material);
    gpu.color_at(view, 0.0);
    material.replace(glowing(Color::WHITE, 400.0));
    for step in 0..8 {
        gpu.view(view).viewport = farview::Rect::new(0, 0, 32 - step, 32 - step).into();
        let stops_over = (linear(gpu.color_at(view, 0.25 * f64::from(step + 1)).middle()[0]) / 0.18).log2();
        let expected = 2.0 * (-0.25 * f64::from(step) / 0.5).exp();
        assert!((stops_over - expected).abs() < 0.05, "step {step} is {stops_over} stops over, not {expected}");
    }
}

#[test]
fn exposure_takes_new_settings_while_paused_and_finds_its_way_from_daylight_into_the_dark() {
    let mut gpu = Gpu::new();
    let material = MaterialHandle::new(glowing(Color::WHITE, 50_000.0));
    let view = metered(&mut gpu, &material);
    gpu.color_at(view, 0.0);
    gpu.view(view).settings.exposure =
        Some(Exposure::Auto(changed(AutoExposure::default(), |auto| auto.compensation = 1.0)));
    assert!((linear(gpu.color_at(view, 0.0).middle()[0]) / 0.36 - 1.0).abs() < 0.03);
    material.replace(glowing(Color::WHITE, 0.001));
    (1..5).for_each(|step| _ = gpu.color_at(view, f64::from(step) * 10.0));
    assert!((linear(gpu.color_at(view, 50.0).middle()[0]) / 0.36 - 1.0).abs() < 0.03);
}

fn total(picture: &Pixels<[u8; 4]>) -> f64 {
    picture.data.iter().map(|pixel| linear(pixel[0])).sum()
}

#[test]
fn bloom_spreads_its_share_of_the_light_evenly_and_adds_none() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(200.0), glowing(Color::WHITE, 0.12));
    let view = gpu.lone_view(90, overhead(90.0));
    unexposed(&mut gpu.view(view).settings);
    let even = gpu.color(view);
    gpu.view(view).settings.bloom = Some(Bloom::new(0.5));
    assert_alike(&gpu.color(view), &even, "an even picture");

    gpu.world.add(Transform::from_xyz(0.0, 1.0, 0.0), Mesh::plane(12.0), glowing(Color::WHITE, 1.2));
    let bloomed = gpu.outputs(view);
    gpu.view(view).settings.bloom = None;
    let plain = gpu.outputs(view);
    assert_same(&bloomed.radiance, &plain.radiance, "radiance comes before bloom");
    let kept = (total(&bloomed.color) - total(&even)) / (total(&plain.color) - total(&even));
    assert!((kept - 1.0).abs() < 0.05, "{kept} of the light is left");
    let rightwards: Vec<u8> = (45..90).map(|x| bloomed.color.at(x, 45)[0]).collect();
    assert!(rightwards.is_sorted_by(|a, b| a >= b) && rightwards[12] > even.middle()[0] + 4, "{rightwards:?}");
    for (x, y) in [(34, 45), (45, 34), (45, 55)] {
        assert!(steps_between(bloomed.color.at(x, y), bloomed.color.at(55, 45)) <= 2, "at {x}, {y}");
    }
}

#[test]
fn without_hdr_what_is_brighter_than_white_blooms_like_white() {
    let mut gpu = Gpu::new();
    let material = MaterialHandle::new(glowing(Color::WHITE, 1.2));
    gpu.world.add(Transform::IDENTITY, Mesh::plane(8.0), &material);
    let view = gpu.lone_view(32, overhead(32.0));
    unexposed(&mut gpu.view(view).settings);
    gpu.view(view).settings.bloom = Some(Bloom::new(0.2));
    let white = gpu.color(view);
    material.replace(glowing(Color::WHITE, 100.0));
    assert!(total(&gpu.color(view)) > 2.0 * total(&white));
    gpu.view(view).settings.hdr = Some(false);
    assert_alike(&gpu.color(view), &white, "clamped");
}

#[test]
fn dither_shows_levels_between_steps_and_leaves_black_white_and_the_background_alone() {
    let mut gpu = Gpu::new();
    let material = MaterialHandle::default();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(48.0), &material);
    let target = gpu.add_target(64, 64);
    gpu.renderer.target_mut(target).unwrap().clear_color = Color::TRANSPARENT;
    let view = gpu.add_view(target, farview::Viewport::FULL, overhead(64.0));
    unexposed(&mut gpu.view(view).settings);
    gpu.view(view).settings.dither = Some(true);
    for level in [0.0, 40.3, 100.6, 255.0] {
        material.replace(glowing(Color::srgb(level / 255.0, 0.0, 0.0), 1.2));
        let picture = gpu.color(view);
        let reds: Vec<f32> = picture.data.iter().filter(|pixel| pixel[3] > 0).map(|pixel| pixel[0].into()).collect();
        let mean = reds.iter().sum::<f32>() / reds.len() as f32;
        assert!((mean - level).abs() < 0.08 && reds.iter().all(|red| (red - level).abs() < 1.6), "{mean}, not {level}");
        assert_eq!(picture.count([0; 4]), 64 * 64 - 48 * 48);
    }
}
