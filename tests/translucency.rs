//! Cut-outs, blending and transmission.

use crate::support::*;
use farview::{
    AlphaMode, AntiAliasing, Background, ColorSpace, Filter, MaterialTexture, ObjectSource, RenderViewId, Transmission,
    ViewCamera, prelude::*,
};

pub fn tinted(color: Color, alpha: f32) -> Material {
    changed(glowing(color, 1.0), |material| {
        material.albedo.a = alpha;
        material.alpha_mode = AlphaMode::Blend;
    })
}

/// Solid in its left half, and clear in its right.
fn half_cut(mode: AlphaMode) -> Material {
    let mut halves = MaterialTexture::new(texture(2, ColorSpace::Srgb, |x, _| [255, 255, 255, 255 * (1 - x) as u8]));
    halves.sampler.mag_filter = Filter::Nearest;
    changed(Material::default(), |material| {
        material.albedo_texture = Some(halves);
        material.alpha_mode = mode;
    })
}

pub fn glass(change: impl FnOnce(&mut Transmission)) -> Material {
    let transmission = Some(changed(Transmission::default(), change));
    changed(Material::default(), |material| {
        material.roughness = 0.0;
        material.transmission = transmission;
    })
}

fn sheet(gpu: &mut Gpu, height: f64, material: Material) -> Entity {
    gpu.world.add(Transform::from_xyz(0.0, height, 0.0), Mesh::plane(2.0), material)
}

fn from_above(gpu: &mut Gpu) -> RenderViewId {
    let view = gpu.lone_view(64, overhead(4.0));
    unexposed(&mut gpu.view(view).settings);
    view
}

#[test]
fn a_mask_cuts_the_surface_and_its_shadow() {
    for mode in [AlphaMode::Mask(0.5), AlphaMode::Blend] {
        let mut gpu = Gpu::new();
        gpu.world.add(Transform::IDENTITY, Mesh::plane(20.0), Material::diffuse(GREY));
        sheet(&mut gpu, 2.0, half_cut(mode));
        gpu.world.add_sun(direction(45.0, 90.0));
        let view = gpu.lone_view(96, overhead(8.0));
        let seen = gpu.outputs(view);
        let projection = gpu.projection(view);
        let depth = |x| seen.depth.showing(&projection, DVec3::new(x, 0.0, 0.0));
        assert!((depth(-0.5) - 3.0).abs() < 1e-4 && (depth(0.5) - 5.0).abs() < 1e-4, "{mode:?}");
        let floor = |x| seen.radiance.showing(&projection, DVec3::new(x, 0.0, -2.0))[0];
        assert_eq!(floor(-0.5), 0.0, "{mode:?}");
        assert!(floor(3.0) > 100.0 && (floor(0.5) - floor(3.0)).abs() < 1.0, "{mode:?}");
    }
}

#[test]
fn vertex_alpha_moves_a_masks_edge_to_the_cutoff() {
    let mut gpu = Gpu::new();
    let plane = Mesh::plane(4.0);
    let ramp = plane.positions().iter().map(|p| [1.0, 1.0, 1.0, p[0] / 4.0 + 0.5]).collect();
    let material = changed(Material::default(), |material| material.alpha_mode = AlphaMode::Mask(0.75));
    gpu.world.add(Transform::IDENTITY, plane.with_colors(ramp).unwrap(), material);
    let view = from_above(&mut gpu);
    assert_eq!(gpu.ids(view).count(0), 48 * 64);
}

#[test]
fn blended_layers_composite_front_to_back_in_any_order_of_spawning() {
    let layers = [(3.0, Color::RED, 0.5), (2.0, Color::GREEN, 0.25), (1.0, Color::BLUE, 0.5)];
    for order in [[0, 1, 2], [2, 0, 1]] {
        let mut gpu = Gpu::new();
        sheet(&mut gpu, -1.0, tinted(Color::WHITE, 1.0));
        sheet(&mut gpu, 0.0, glowing(GREY, 1.0));
        for (height, color, alpha) in order.map(|index| layers[index]) {
            sheet(&mut gpu, height, tinted(color, alpha));
        }
        let view = from_above(&mut gpu);
        let expected = DVec3::new(0.5, 0.5 * 0.25, 0.5 * 0.75 * 0.5) + 0.5 * 0.75 * 0.5 * 0.5;
        assert_near(vector(gpu.radiance(view).middle()), expected, 4.0 * HALF_FLOAT, "three layers over grey");
    }
}

#[test]
fn crossing_surfaces_are_ordered_in_each_pixel() {
    let mut gpu = Gpu::new();
    for (color, tilt) in [(Color::RED, 0.4), (Color::BLUE, -0.4)] {
        let pose = Transform::IDENTITY.with_rotation(DQuat::from_rotation_z(tilt));
        gpu.world.add(pose, Mesh::plane(4.0), tinted(color, 0.5));
    }
    let view = from_above(&mut gpu);
    let radiance = gpu.radiance(view);
    assert_near(vector(radiance.at(48, 32)), DVec3::new(0.5, 0.0, 0.25), 4.0 * HALF_FLOAT, "red on top");
    assert_near(vector(radiance.at(16, 32)), DVec3::new(0.25, 0.0, 0.5), 4.0 * HALF_FLOAT, "blue on top");
}

/// Faint layers that are red, except for the farthest tenth, which are green. Returns what the middle should show.
fn stack_layers(gpu: &mut Gpu, count: i32) -> DVec3 {
    let green = count / 10;
    let alpha = 2.0 / f64::from(count);
    for layer in 0..count {
        let color = if layer < green { Color::GREEN } else { Color::RED };
        sheet(gpu, 4.0 * f64::from(layer) / f64::from(count), tinted(color, alpha as f32));
    }
    let behind = |layers: i32| (1.0 - alpha).powi(layers);
    DVec3::new(1.0 - behind(count - green), behind(count - green) - behind(count), 0.0)
}

#[test]
fn no_layer_is_dropped_even_in_a_first_realtime_frame() {
    for count in [100, 400] {
        let mut gpu = Gpu::new();
        let expected = stack_layers(&mut gpu, count);
        let view = gpu.lone_view(8, overhead(4.0));
        unexposed(&mut gpu.view(view).settings);
        let first = gpu.color_and_radiance(view, Frame::realtime(0.0)).1;
        assert_near(vector(first.middle()), expected, 0.003, &format!("{count} layers"));
        assert_same(&gpu.radiance(view), &first, "a complete frame");
    }
}

#[test]
fn a_pool_that_runs_out_changes_no_complete_frame_and_merges_the_far_layers_of_a_realtime_one() {
    let [(_, roomy), (merged, in_turns)] = [u32::MAX, 20_000].map(|fragments| {
        let mut gpu = Gpu::with(|options| options.test_limits.fragments = fragments);
        let expected = stack_layers(&mut gpu, 50);
        let view = from_above(&mut gpu);
        let first = gpu.color_and_radiance(view, Frame::realtime(0.0)).1.crop(farview::Rect::new(16, 16, 32, 32));
        let mean = first.data.iter().map(|&pixel| vector(pixel)).sum::<DVec3>() / first.data.len() as f64;
        assert_near(mean, expected, 0.03, "the mean of a first realtime frame");
        let opacities = first.data.iter().map(|pixel| f64::from(pixel[3]));
        assert!(opacities.into_iter().all(|opacity| (opacity - expected.element_sum()).abs() < 0.003));

        gpu.renderer.finish().unwrap();
        let later = gpu.color_and_radiance(view, Frame::realtime(0.0)).1;
        assert_same(&later, &gpu.radiance(view), "a later realtime frame");
        (first, later)
    });
    assert!(merged.data.iter().any(|pixel| *pixel != in_turns.middle()), "nothing was merged");
    assert_same(&in_turns, &roomy, "in several turns");
}

#[test]
fn views_of_different_sizes_take_their_turns_in_one_pool() {
    let rects =
        [(0, 13, 9), (13, 83, 75), (96, 14, 41)].map(|(x, width, height)| farview::Rect::new(x, 0, width, height));
    let [in_turns, roomy] = [1, u32::MAX].map(|fragments| {
        let mut gpu = Gpu::with(|options| options.test_limits.fragments = fragments);
        stack_layers(&mut gpu, 4);
        let target = gpu.add_target(110, 75);
        for rect in rects {
            gpu.add_view(target, rect, overhead(1.0));
        }
        gpu.picture(target)
    });
    assert_eq!(rects.map(|rect| roomy.crop(rect).count(BLACK)), [0; 3]);
    assert_same(&in_turns, &roomy, "in several turns");
}

#[test]
fn a_blended_object_shows_inside_and_behind_thick_and_rough_glass() {
    for (roughness, height) in [(0.0, 2.0), (0.0, 0.0), (0.2, 0.0)] {
        let mut gpu = Gpu::new();
        let solid = changed(glass(|volume| volume.thickness = 1.0), |material| material.roughness = roughness);
        gpu.world.add(Transform::from_xyz(0.0, 2.0, 0.0).with_scale(DVec3::new(3.0, 1.0, 3.0)), Mesh::cube(), solid);
        sheet(&mut gpu, height, tinted(Color::RED, 0.5));
        sheet(&mut gpu, -1.0, glowing(Color::BLUE, 1.0));
        sheet(&mut gpu, 3.0, tinted(Color::GREEN, 0.25));
        let view = from_above(&mut gpu);
        let expected = DVec3::new(0.75 * 0.96 * 0.5, 0.25, 0.75 * 0.96 * 0.5);
        assert_near(vector(gpu.radiance(view).middle()), expected, 0.015, &format!("at {height} m"));
    }
}

#[test]
fn blending_mixes_with_the_background_in_linear_light() {
    let mut gpu = Gpu::new();
    sheet(&mut gpu, 0.0, changed(tinted(Color::RED, 0.25), |material| material.emissive_intensity = 1.2));
    let view = from_above(&mut gpu);
    let byte = |linear| (encode_srgb(linear) * 255.0).round() as u8;
    let expected = [byte(0.25), 0, byte(0.75), 255];
    gpu.view(view).settings.background = Some(Background::Color(Color::BLUE));
    let actual = gpu.color(view).middle();
    assert!(steps_between(actual, expected) <= 1, "{actual:?} is not {expected:?}");
}

#[test]
fn ids_and_depth_show_the_nearest_surface_that_can_be_seen() {
    for alpha in [0.49, 0.05] {
        let mut gpu = Gpu::new();
        sheet(&mut gpu, 0.0, tinted(Color::RED, 0.9));
        let faint = sheet(&mut gpu, 1.0, tinted(Color::RED, alpha));
        sheet(&mut gpu, 2.0, tinted(Color::BLUE, 0.001));
        let view = from_above(&mut gpu);
        for anti_aliasing in [AntiAliasing::None, AntiAliasing::Taa] {
            gpu.view(view).settings.anti_aliasing = Some(anti_aliasing);
            gpu.view(view).settings.samples = Some(2);
            let seen = gpu.outputs(view);
            assert_eq!(gpu.world.snapshot().object(seen.ids.middle()), Some(ObjectSource::Entity(faint)));
            assert!((seen.depth.middle() - 4.0).abs() < 1e-4);
        }
    }
}

#[test]
fn glass_passes_what_it_does_not_reflect_tinted_and_absorbed() {
    let thin = changed(glass(|_| {}), |material| material.albedo = Color::rgb(1.0, 0.5, 0.25));
    let thick = glass(|volume| {
        volume.thickness = 0.5;
        volume.attenuation_distance = Some(0.25);
        volume.attenuation_color = Color::rgb(1.0, 0.5, 0.8);
    });
    let rough = changed(glass(|_| {}), |material| material.roughness = 0.3);
    for (material, tint) in
        [(thin, DVec3::new(1.0, 0.5, 0.25)), (thick, DVec3::new(1.0, 0.25, 0.64)), (rough, DVec3::ONE)]
    {
        let mut gpu = Gpu::new();
        gpu.world.add(Transform::IDENTITY, Mesh::plane(20.0), glowing(Color::WHITE, 1.0));
        sheet(&mut gpu, 1.0, material);
        let view = from_above(&mut gpu);
        assert_near(vector(gpu.radiance(view).middle()), tint * 0.96, 0.01, "through glass");
    }
}

#[test]
fn thick_glass_shifts_what_is_behind_it_by_snells_law_and_disperses_it() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::from_xyz(-5.0, 0.0, 0.0), Mesh::plane(10.0), glowing(Color::WHITE, 1.0));
    let prism = glass(|volume| {
        volume.thickness = 1.0;
        volume.dispersion = 10.0;
    });
    gpu.world.add(Transform::from_xyz(0.0, 1.0, 0.0), Mesh::plane(10.0), prism);
    let view = gpu.lone_view(256, ViewCamera::Fixed(Camera::orthographic(1.0), from(-4.0, 4.0, 0.0)));
    unexposed(&mut gpu.view(view).settings);
    let radiance = gpu.radiance(view);
    for (channel, ior) in [1.375, 1.5, 1.625].into_iter().enumerate() {
        // A ray that meets the glass at 45 degrees leaves its line by the sine of the angle that it is bent through.
        let bend = 45_f64.to_radians() - (45_f64.to_radians().sin() / ior).asin();
        let lit_rows = (0..256).filter(|&row| radiance.at(128, row)[channel] > 0.45).count();
        assert!((lit_rows as f64 - (0.5 + bend.sin()) * 256.0).abs() <= 1.5, "{lit_rows} rows at an index of {ior}");
    }
}

#[test]
fn green_glass_casts_a_green_shadow_and_shows_the_background() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::from_xyz(0.0, 0.0, -3.0), Mesh::plane(3.0), Material::diffuse(GREY));
    sheet(&mut gpu, 3.0, changed(glass(|_| {}), |material| material.albedo = Color::GREEN));
    gpu.world.add_sun(direction(45.0, 90.0));
    let view = gpu.lone_view(96, overhead(10.0));
    gpu.view(view).settings.background = Some(Background::Color(Color::WHITE));
    let seen = gpu.outputs(view);
    let projection = gpu.projection(view);
    let floor = |x| seen.radiance.showing(&projection, DVec3::new(x, 0.0, -3.0));
    assert!(floor(1.3)[1] > 100.0);
    assert_near(vector(floor(0.0)), vector(floor(1.3)) * DVec3::Y * 0.96, 0.01, "its shadow");
    let expected = [0, (encode_srgb(0.96) * 255.0).round() as u8, 0, 255];
    assert!(steps_between(seen.color.middle(), expected) <= 1, "{:?}", seen.color.middle());
}
