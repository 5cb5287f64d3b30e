//! A scene looks the same wherever it stands.

use crate::{shadows::sunlight, support::*};
use farview::{AlphaMode, ColorSpace, MaterialTexture, Rect, ShadowCasting, ShadowSettings, ViewCamera, prelude::*};

const FAR: DVec3 = DVec3::splat(1e9);

#[test]
fn two_views_a_billion_metres_apart_both_show_a_centimetre_exactly() {
    let mut gpu = Gpu::new();
    let close_up = |gpu: &mut Gpu, target, x, site: DVec3| {
        let yard = gpu.world.add_yard(Transform::from_translation(site).with_scale(DVec3::splat(0.01)));
        gpu.world.insert(yard.camera, (Camera::default().with_depth_range(0.001, None),)).unwrap();
        let view = gpu.add_view(target, Rect::new(x, 0, 96, 96), yard.camera);
        gpu.view(view).settings.shadows = Some(ShadowSettings::new(2, 256, 0.24));
        (yard, view)
    };
    let target = gpu.add_target(192, 96);
    let (yard, view) = close_up(&mut gpu, target, 0, DVec3::ZERO);
    let expected = gpu.color(view);
    assert_detailed(&expected);
    gpu.renderer.destroy_view(view).unwrap();
    gpu.world.despawn(yard.root).unwrap();

    let (_, west) = close_up(&mut gpu, target, 0, DVec3::new(-5e8 + 0.37, 1e6, 0.0));
    let (yard, east) = close_up(&mut gpu, target, 96, DVec3::new(5e8 + 0.81, 0.0, -7e7));
    gpu.world.despawn(yard.lights).unwrap();
    for picture in gpu.colors([west, east]) {
        assert_alike(&picture, &expected, "a far detail");
    }
}

#[test]
fn a_camera_stepping_by_millimetres_sees_the_same_a_billion_metres_out() {
    let mut gpu = Gpu::new();
    let mut distant = World::new();
    let yards = [gpu.world.add_yard(Transform::IDENTITY), distant.add_yard(Transform::from_translation(FAR))];
    let views = yards.map(|yard| gpu.lone_view(64, yard.camera));
    let mut last = None;
    for step in 0..100 {
        for (world, yard) in [&mut gpu.world, &mut distant].into_iter().zip(yards) {
            world.get_mut::<Transform>(yard.camera).unwrap().translation.x += 0.001;
        }
        gpu.view(views[1]).snapshot = Some(distant.snapshot());
        let [near, far] = gpu.colors(views);
        assert_alike(&far, &near, &format!("step {step}"));
        assert!(last.replace(far) != last, "step {step} moved nothing");
    }
}

#[test]
fn a_scene_that_is_carried_far_away_and_back_looks_the_same() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let view = gpu.lone_view(96, yard.camera);
    let expected = gpu.color(view);
    for site in [FAR, DVec3::new(-3e9, 0.25, 6.4e6), DVec3::ZERO] {
        gpu.world.insert(yard.root, (Transform::from_translation(site),)).unwrap();
        assert_alike(&gpu.color(view), &expected, &format!("at {site}"));
    }
}

#[test]
fn lamps_their_shadows_and_every_effect_are_the_same_a_billion_metres_out() {
    let mut gpu = Gpu::new();
    let mut worlds = [DVec3::ZERO, FAR].map(|site| {
        let mut world = World::new();
        let yard = world.add_yard(Transform::from_translation(site));
        let lighting = Lighting::environment(farview::Environment::studio(), 100.0);
        world.spawn_child(yard.root, (from(-1.3, 0.7, 1.1), PointLight::new(900.0), lighting)).unwrap();
        world.spawn_child(yard.root, (from(2.0, 1.5, -1.0), SpotLight::new(9000.0, 10.0, 25.0))).unwrap();
        *world.project_settings_mut() =
            changed(RenderSettings::polished(), |settings| settings.exposure = farview::Exposure::AUTO);
        (gpu.lone_view(64, yard.camera), world, yard)
    });
    for step in 0..6 {
        let tickets = worlds.each_mut().map(|(view, world, yard)| {
            world.get_mut::<Transform>(yard.camera).unwrap().translation.x += 0.001;
            world.get_mut::<Transform>(yard.cube).unwrap().translation.z += 0.01;
            gpu.view(*view).snapshot = Some(world.snapshot());
            gpu.renderer.read_color(*view).unwrap()
        });
        gpu.run_frame(Frame::realtime(f64::from(step) / 60.0)).unwrap();
        let [near, far] = tickets.map(|ticket| ticket.wait().unwrap());
        assert_detailed(&near);
        assert_alike(&far, &near, &format!("step {step}"));
    }
}

/// A floor in the shadow of an unseen alpha-masked grid.
fn grid_over_floor(site: DVec3) -> World {
    let mut world = World::new();
    world.add(Transform::from_translation(site), Mesh::plane(30.0), Material::default());
    world.add_sun(direction(55.0, 25.0));
    let bars = texture(120, ColorSpace::Linear, |x, y| [255, 255, 255, if x % 9 < 3 || y % 9 < 3 { 255 } else { 0 }]);
    let masked = changed(Material::default(), |material| {
        material.albedo_texture = Some(MaterialTexture::new(bars));
        material.alpha_mode = AlphaMode::Mask(0.5);
    });
    let grid =
        changed(MeshRenderer::with_material(Mesh::plane(12.0), masked), |grid| grid.shadows = ShadowCasting::Only);
    world.spawn((Transform::from_translation(site + DVec3::Y), grid));
    world
}

#[test]
fn shadow_edges_stay_fixed_while_the_camera_slides_and_turns_at_any_offset() {
    let mut gpu = Gpu::new();
    let view = gpu.lone_view(64, Transform::IDENTITY);
    // Texels are coarser than pixels, so that a slip of any part of one shows.
    gpu.view(view).settings.shadows = Some(ShadowSettings::new(1, 96, 6.0));
    let down = Transform::IDENTITY.looking_at(DVec3::NEG_Y, DVec3::NEG_Z).rotation;
    // From 4 m up, a pixel is 1/16 m of floor. Whole pixels and quarter turns then look at the same points again.
    let camera = Camera::pinhole(64.0, 64.0, 31.5, 31.5, [64, 64]);
    let mut known = std::collections::HashMap::new();
    let mut compared = 0;
    let mut on_edges = 0;
    for site in [DVec3::ZERO, DVec3::splat(500.0), FAR] {
        gpu.world = grid_over_floor(site);
        for (x, z, quarters) in [(0, 0, 0), (1, 0, 0), (3, -2, 0), (-7, 12, 1), (5, 5, 2)] {
            let at = site + DVec3::new(f64::from(x) / 16.0, 4.0, f64::from(z) / 16.0);
            let turn = DQuat::from_rotation_y(f64::from(quarters * 90).to_radians());
            gpu.view(view).camera =
                ViewCamera::Fixed(camera, Transform::from_translation(at).with_rotation(turn * down));
            for (point, light) in sunlight(&mut gpu, view).into_iter().map(Option::unwrap) {
                let spot = ((point - site) * 32.0).round().as_ivec3();
                if let Some(before) = known.insert(spot, light) {
                    assert!((light - before).abs() < 0.005, "{spot} at {site} went from {before} to {light}");
                    compared += 1;
                    on_edges += usize::from((0.1..0.9).contains(&light));
                }
            }
        }
    }
    assert!(compared > 40_000 && on_edges > 10_000, "{compared} compared, {on_edges} on edges");
}

#[test]
fn shadows_are_the_same_far_out_at_any_heading_and_field_of_view() {
    let mut gpu = Gpu::new();
    let sites = [DVec3::ZERO, DVec3::splat(500.0), FAR];
    let views = sites.map(|site| {
        let view = gpu.lone_view(64, Transform::IDENTITY);
        gpu.view(view).snapshot = Some(grid_over_floor(site).snapshot());
        view
    });
    for (heading, degrees) in [(0.0, 20.0), (17.0, 45.0), (130.0, 61.0), (250.0, 100.0)] {
        let eye = direction(35.0, heading) * 5.0;
        for (view, site) in views.into_iter().zip(sites) {
            let pose = Transform::from_translation(site + eye).looking_at(site, DVec3::Y);
            gpu.view(view).pose_override = Some(pose);
            gpu.view(view).fov_y_degrees = Some(degrees);
        }
        let [near, far @ ..] = gpu.colors(views);
        assert_detailed(&near);
        far.iter().for_each(|far| assert_alike(far, &near, &format!("{degrees} degrees")));
    }
}
