//! By default every light is shadowed, as far as the view sees, in fog too, and without steps under a low sun.

use crate::{shadows::sunlight, support::*};
use farview::{Fog, GiMode, ShadowSettings, ViewCamera, prelude::*};

#[test]
fn no_light_gets_out_of_a_hundred_sealed_boxes_and_their_maps_are_kept() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(60.0), Material::default());
    let mut boxes = Vec::new();
    for index in 0..100 {
        let at = Transform::from_xyz(f64::from(index % 10) * 3.0 - 13.5, 1.0, f64::from(index / 10) * 3.0 - 13.5);
        boxes.push(gpu.world.add(at, PrimitiveShape::Cube, Material::default()));
        gpu.world.spawn((at, PointLight::default().with_range(4.0)));
    }
    gpu.world.project_settings_mut().local_shadows.size = 128;
    let view = gpu.lone_view(48, from(0.0, 30.0, 8.0));
    let brightest = |gpu: &mut Gpu| gpu.radiance(view).data.iter().map(|pixel| pixel[0]).fold(0.0, f32::max);
    assert_eq!(brightest(&mut gpu), 0.0);
    assert_eq!(gpu.stack(view).lights_over_shadow_budget, 0);
    gpu.view(view).camera = from(0.1, 30.0, 8.0).into();
    assert_eq!(brightest(&mut gpu), 0.0, "from the cache");
    gpu.world.despawn(boxes[0]).unwrap();
    assert!(brightest(&mut gpu) > 100.0, "a lamp that is let out shines");
}

#[test]
fn no_sun_shines_through_a_roof() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(4.0), Material::default());
    gpu.world.add(Transform::from_xyz(0.0, 6.0, 0.0), Mesh::plane(40.0), Material::default());
    (0..7).for_each(|index| _ = gpu.world.add_sun(direction(60.0, f64::from(index) * 50.0)));
    let view = gpu.lone_view(16, overhead(3.0));
    assert!(sunlight(&mut gpu, view).iter().all(|seen| seen.is_some_and(|(_, share)| share == 0.0)));
}

#[test]
fn a_far_roof_shades_its_floor() {
    let mut gpu = Gpu::new();
    gpu.world.add_sun(direction(80.0, 0.0));
    let pose = Transform::IDENTITY.looking_at(DVec3::new(0.0, -0.5, -1.0), DVec3::Y);
    let view = gpu.lone_view(16, ViewCamera::Fixed(Camera::perspective(20.0), pose));
    gpu.view(view).settings.shadows = Some(ShadowSettings::default().with_size(256));
    for distance in [20.0, 200.0, 5000.0, 3e6] {
        let middle = pose.forward() * distance;
        let place = |height: f64| {
            Transform::from_translation(middle + DVec3::Y * height * distance).with_scale(DVec3::splat(distance * 0.8))
        };
        let both = [0.0, 0.5].map(|height| gpu.world.add(place(height), PrimitiveShape::Plane, Material::default()));
        let (_, share) = sunlight(&mut gpu, view)[8 * 16 + 8].unwrap();
        assert_eq!(share, 0.0, "at {distance} m");
        both.into_iter().for_each(|entity| gpu.world.despawn(entity).unwrap());
    }
}

#[test]
fn the_long_shadow_of_a_low_sun_ends_in_a_straight_line() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(30.0), Material::default());
    let wall = Transform::from_xyz(-5.0, 0.2, 0.0).with_rotation(DQuat::from_rotation_y(0.3));
    gpu.world.add(wall.with_scale(DVec3::new(0.01, 0.5, 12.0)), PrimitiveShape::Cube, Material::default());
    gpu.world.add_sun(direction(5.0, 180.0));
    let view = gpu.lone_view(128, overhead(3.0));
    gpu.view(view).settings.shadows = Some(ShadowSettings::new(1, 512, 12.0));
    let seen = sunlight(&mut gpu, view);
    // How far the shadow reaches in each row, in metres. A texel is 2.5 cm wide, and would be 29 cm long on the floor.
    let reach =
        |row: &[Option<(DVec3, f64)>]| row.iter().flatten().map(|(_, share)| 1.0 - share).sum::<f64>() * 3.0 / 128.0;
    let reaches = Vec::from_iter(seen.chunks(128).map(reach));
    let slope = 0.3_f64.tan() * 3.0 / 128.0;
    let offsets = Vec::from_iter((0..).zip(&reaches).map(|(row, reach)| reach - slope * f64::from(row)));
    let spread = offsets.iter().fold(f64::MIN, |a, &b| a.max(b)) - offsets.iter().fold(f64::MAX, |a, &b| a.min(b));
    assert!(reaches.iter().all(|reach| (0.2..2.8).contains(reach)) && spread < 0.03, "{spread} m: {reaches:?}");
}

#[test]
fn a_roof_shadows_the_fog_under_it() {
    let mut gpu = Gpu::new();
    gpu.world.add(upright(0.0, 0.0, -20.0), Mesh::plane(4.0), glowing(Color::BLACK, 0.0));
    gpu.world.add_sun(DVec3::new(0.001, 1.0, 0.0));
    gpu.world.spawn((Fog::new(0.05),));
    let view = gpu.lone_view(16, ViewCamera::Fixed(Camera::perspective(5.0), Transform::IDENTITY));
    gpu.view(view).settings.shadows = Some(ShadowSettings::default().with_size(512));
    gpu.view(view).settings.samples = Some(1);
    let mean = |gpu: &mut Gpu| gpu.radiance(view).data.iter().map(|&pixel| vector(pixel)).sum::<DVec3>() / 256.0;
    let open = mean(&mut gpu);
    gpu.world.add(Transform::from_xyz(0.0, 3.0, -8.0), Mesh::plane(8.0), glowing(Color::BLACK, 0.0));
    let opacity = |metres: f64| 1.0 - (-0.05 * metres).exp();
    let expected = open * (1.0 - (opacity(12.0) - opacity(4.0)) / opacity(20.0));
    assert!(open.x > 10.0);
    for gi in [GiMode::Raster, GiMode::RayTraced] {
        gpu.view(view).settings.gi = Some(gi);
        assert_near(mean(&mut gpu), expected, 0.03, &format!("{gi:?}"));
    }
}

#[test]
fn the_ground_shades_what_can_be_seen_under_it_and_blocks_light_from_below() {
    let mut gpu = Gpu::new();
    let ground = gpu.world.add(Transform::IDENTITY, Mesh::plane(8.0), Material::default());
    let post = Transform::IDENTITY.with_scale(DVec3::new(1.0, 2.0, 1.0));
    gpu.world.add(post, PrimitiveShape::Cube, Material::default());
    let lamp = gpu.world.spawn((Transform::from_xyz(0.0, 0.5, 2.0), PointLight::default()));
    let view = gpu.lone_view(16, Transform::IDENTITY);
    let light_on_post = |gpu: &mut Gpu, eye: DVec3, height: f64| {
        let pose = Transform::from_translation(eye).looking_at(DVec3::new(0.0, height, 0.5), DVec3::Y);
        gpu.view(view).camera = ViewCamera::Fixed(Camera::perspective(1.0), pose);
        gpu.radiance(view).data[8 * 16 + 8][0]
    };
    let on_it = DVec3::new(0.0, 1.0, 3.0);
    assert!(light_on_post(&mut gpu, on_it, 0.5) > 1.0);
    assert_eq!(light_on_post(&mut gpu, DVec3::new(0.0, -0.5, 3.0), -0.5), 0.0, "from under it");
    assert_eq!(light_on_post(&mut gpu, DVec3::new(0.0, 0.1, 20.0), -0.7), 0.0, "past its edge");
    *gpu.world.get_mut::<Transform>(lamp).unwrap() = Transform::from_xyz(0.0, -0.5, 2.0);
    assert_eq!(light_on_post(&mut gpu, on_it, 0.5), 0.0, "a lamp under it");
    gpu.world.despawn(lamp).unwrap();
    gpu.world.add_sun(DVec3::new(0.0, -1.0, 1.0));
    assert_eq!(light_on_post(&mut gpu, on_it, 0.5), 0.0, "a sun under it");
    gpu.world.despawn(ground).unwrap();
    assert!(light_on_post(&mut gpu, on_it, 0.5) > 1.0);
}
