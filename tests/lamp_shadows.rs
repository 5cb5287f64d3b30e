//! The shadows of point and spot lights, against the geometry that casts them.

use crate::{
    shadows::{meets_box, sunlight},
    support::*,
};
use farview::{GiFallback, LocalShadows, Rect, ViewCamera, glam::Vec3Swizzles, prelude::*};

fn floor(gpu: &mut Gpu) {
    gpu.world.add(Transform::IDENTITY, Mesh::plane(60.0), Material::default());
}

#[test]
fn default_shadows_leave_no_stripes_and_no_gap_at_a_cubes_foot_however_high_the_lamp() {
    let mut gpu = Gpu::new();
    floor(&mut gpu);
    gpu.world.add(Transform::from_xyz(0.0, 0.5, 0.0), PrimitiveShape::Cube, Material::default());
    let view = gpu.lone_view(192, from(-2.2, 1.3, 0.9));
    for (is_spot, elevation) in [false, true].into_iter().flat_map(|is_spot| [5.0, 45.0, 85.0].map(|up| (is_spot, up)))
    {
        let at = direction(elevation, 20.0) * 5.0;
        let lamp = gpu.world.spawn((from(at.x, at.y, at.z),));
        let added = if is_spot {
            gpu.world.insert(lamp, (SpotLight::default(),))
        } else {
            gpu.world.insert(lamp, (PointLight::default(),))
        };
        added.unwrap();
        let mut lit = 0;
        let mut at_foot = 0;
        for (point, light) in sunlight(&mut gpu, view).into_iter().flatten() {
            // The filter reaches a few texels, which at the cube are 2 cm.
            let behind =
                |grown: f64| meets_box(point - DVec3::Y * 0.5, (at - point).normalize(), DVec3::splat(0.5 + grown));
            let what = format!("{point} has {light} of a lamp at {elevation} degrees; spot: {is_spot}");
            if point.y > 0.03 || !behind(0.08) {
                assert!(light > 0.99, "{what}");
                lit += 1;
            } else if point.y < 1e-3 && behind(-0.06) {
                assert!(light < 0.01, "{what}");
                at_foot += usize::from(point.xz().abs().max_element() < 0.55);
            }
        }
        assert!(lit > 5000 && at_foot > 20, "{lit} lit and {at_foot} at the foot, at {elevation} degrees");
        gpu.world.despawn(lamp).unwrap();
    }
}

#[test]
fn a_lamp_in_a_room_shadows_every_wall_with_no_seam_and_nothing_leaks_out() {
    let mut gpu = Gpu::new();
    let two_sided = changed(Material::default(), |walls| walls.double_sided = true);
    gpu.world.add(Transform::IDENTITY.with_scale(DVec3::splat(6.0)), PrimitiveShape::Cube, two_sided);
    let at = DVec3::new(0.3, -0.2, 0.1);
    let blocks =
        [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z, DVec3::ONE * 0.7].map(|way| at + way);
    for block in blocks {
        let unseen = changed(MeshRenderer::default(), |block| block.shadows = farview::ShadowCasting::Only);
        gpu.world.spawn((Transform::from_translation(block).with_scale(DVec3::splat(0.4)), unseen));
    }
    let lamp = gpu.world.spawn((Transform::from_translation(at), PointLight::default()));
    let view = gpu.lone_view(64, Transform::IDENTITY);
    gpu.view(view).settings.local_shadows = Some(LocalShadows::new(1, 256));
    for is_spot in [false, true] {
        let mut dark = 0;
        for block in blocks {
            let pose = Transform::from_xyz(0.0, 0.1, 0.2).looking_at(block, DVec3::Y);
            gpu.view(view).camera = ViewCamera::Fixed(Camera::perspective(100.0), pose);
            // Within the filter's reach of a corner, the other wall dims a point a little.
            let is_open = |(point, _): &(DVec3, f64)| point.abs().cmpgt(DVec3::splat(2.85)).bitmask().is_power_of_two();
            for (point, light) in sunlight(&mut gpu, view).into_iter().flatten().filter(is_open) {
                let behind = |half| blocks.iter().any(|&block| meets_box(at - block, point - at, DVec3::splat(half)));
                assert!(if behind(0.16) { light < 0.01 } else { behind(0.24) || light > 0.99 }, "{point} has {light}");
                dark += usize::from(light < 0.01);
            }
        }
        assert!(dark > 500, "{dark}; spot: {is_spot}");
        gpu.world.remove::<PointLight>(lamp);
        gpu.world
            .insert(
                lamp,
                (Transform::from_translation(at).looking_at(DVec3::ONE, DVec3::Y), SpotLight::new(2e4, 70.0, 88.0)),
            )
            .unwrap();
    }
    gpu.world.add(
        Transform::from_xyz(4.0, 0.0, 4.0).with_rotation(DQuat::from_rotation_x(2.0)),
        PrimitiveShape::Sphere,
        Material::default(),
    );
    gpu.view(view).camera = Transform::from_xyz(3.2, 0.0, 3.2).looking_at(DVec3::new(4.0, 0.0, 4.0), DVec3::Y).into();
    let outside: Vec<_> = sunlight(&mut gpu, view).into_iter().flatten().collect();
    assert!(outside.len() > 500 && outside.iter().all(|&(_, light)| light == 0.0));
}

#[test]
fn a_caster_beside_a_distant_lamp_and_out_of_view_casts() {
    let mut gpu = Gpu::new();
    floor(&mut gpu);
    let at = DVec3::new(0.0, 40.0, 0.0);
    gpu.world.spawn((Transform::from_translation(at), PointLight::new(1e6)));
    let half_plane = Transform::from_translation(at + DVec3::new(0.5, -0.05, 0.0));
    gpu.world.add(half_plane, PrimitiveShape::Plane, Material::default());
    let view = gpu.lone_view(64, overhead(4.0));
    let seen: Vec<_> = sunlight(&mut gpu, view).into_iter().map(Option::unwrap).collect();
    assert!(seen.iter().all(|&(point, light)| if point.x > 0.35 {
        light < 0.01
    } else {
        point.x > -0.35 || light > 0.99
    }));
    assert!(seen.iter().filter(|(_, light)| (0.1..0.9).contains(light)).count() > 128, "its edge is soft");
}

#[test]
fn a_lamps_shadow_does_not_stir_as_the_camera_moves() {
    let mut gpu = Gpu::new();
    floor(&mut gpu);
    gpu.world.add(
        Transform::from_xyz(0.0, 7.0, 0.0).with_scale(DVec3::splat(0.3)),
        PrimitiveShape::Sphere,
        Material::default(),
    );
    gpu.world.spawn((Transform::from_xyz(0.1, 8.0, 0.1), PointLight::default()));
    let view = gpu.lone_view(64, overhead(4.0));
    gpu.view(view).settings.local_shadows = Some(LocalShadows::new(1, 64));
    let before = gpu.color(view);
    assert_detailed(&before);
    let pose = gpu.projection(view).pose();
    gpu.view(view).pose_override =
        Some(Transform { translation: pose.translation + DVec3::new(5.0 / 16.0, -1.0, 0.0), ..pose });
    assert_alike(
        &gpu.color(view).crop(Rect::new(0, 0, 59, 64)),
        &before.crop(Rect::new(5, 0, 59, 64)),
        "five pixels on",
    );
}

#[test]
fn the_budget_goes_to_the_brightest_lamps_in_view_and_going_over_it_is_reported() {
    let mut gpu = Gpu::new();
    floor(&mut gpu);
    gpu.world.add(Transform::from_xyz(0.0, 6.0, 0.0), Mesh::plane(60.0), Material::default());
    for (color, candela) in [(Color::GREEN, 3e4), (Color::BLUE, 1e4), (Color::RED, 9e4)] {
        gpu.world.spawn((from(0.0, 8.0, 0.0), changed(PointLight::new(candela), |light| light.color = color)));
    }
    gpu.world.spawn((from(0.0, 8.0, 0.0), changed(PointLight::new(1e9), |behind| behind.range = Some(2.0))));
    gpu.world.spawn((from(0.0, 8.0, 0.0), changed(PointLight::new(1e-9), |light| light.casts_shadows = false)));
    let view = gpu.lone_view(16, overhead(2.0));
    for (count, over) in [(0, 0), (1, 3), (2, 2), (3, 1), (4, 0)] {
        gpu.world.project_settings_mut().local_shadows = LocalShadows::new(count, 32);
        let pixel = gpu.radiance(view).middle();
        let stack = gpu.stack(view);
        assert_eq!(
            [0, 1, 2].map(|channel| pixel[channel] < 0.01),
            [0, 1, 2].map(|rank| rank < count),
            "{count}: {pixel:?}"
        );
        assert_eq!((stack.has_local_shadows, stack.lights_over_shadow_budget), (count > 0, over));
        assert_eq!(stack.gi_fallback == Some(GiFallback::LocalShadowLights), count > 0);
    }
}

/// Their 132 maps are more than a software device reads from a uniform buffer.
#[test]
fn many_shadowed_lamps_in_one_place_light_as_one_does() {
    let mut gpu = Gpu::new();
    floor(&mut gpu);
    gpu.world.add(Transform::from_xyz(0.0, 0.5, 0.0), PrimitiveShape::Cube, Material::default());
    gpu.world.project_settings_mut().local_shadows = LocalShadows::new(22, 64);
    let view = gpu.lone_view(64, from(1.0, 3.0, 6.0));
    let add_lamp = |gpu: &mut Gpu| gpu.world.spawn((Transform::from_xyz(-1.0, 1.5, 0.0), PointLight::default()));
    add_lamp(&mut gpu);
    let one = gpu.color(view);
    (1..22).for_each(|_| _ = add_lamp(&mut gpu));
    gpu.world.query_mut::<&mut PointLight>().for_each(|lamp| lamp.intensity /= 22.0);
    assert_detailed(&one);
    assert_alike(&gpu.color(view), &one, "22 lamps");
}

#[test]
fn a_still_camera_sees_every_change_of_a_shadow() {
    let mut gpu = Gpu::new();
    floor(&mut gpu);
    let mesh = farview::MeshHandle::new(Mesh::plane(1.0));
    let material = farview::MaterialHandle::default();
    let roof = gpu.world.add(Transform::from_xyz(0.0, 6.0, 0.0), &mesh, &material);
    let lamp = gpu.world.spawn((Transform::from_xyz(0.0, 8.0, 0.0), PointLight::default()));
    let view = gpu.lone_view(16, overhead(1.0));
    gpu.view(view).settings.local_shadows = Some(LocalShadows::new(1, 64));
    let masked = |alpha| {
        changed(Material::diffuse(Color::rgba(1.0, 1.0, 1.0, alpha)), |masked| {
            masked.alpha_mode = farview::AlphaMode::Mask(0.5)
        })
    };
    let toggles: [&dyn Fn(&mut World); 7] = [
        &|world| world.get_mut::<Transform>(roof).unwrap().translation.x = 2.0,
        &|_| mesh.replace(Mesh::plane(6.0)),
        &|_| material.replace(masked(0.0)),
        &|_| material.replace(masked(1.0)),
        &|world| world.get_mut::<Transform>(lamp).unwrap().translation.y = 5.0,
        &|world| world.get_mut::<Transform>(lamp).unwrap().translation.y = 9.0,
        &|world| world.despawn(roof).unwrap(),
    ];
    assert_eq!(gpu.radiance(view).middle()[0], 0.0);
    for (index, toggle) in toggles.into_iter().enumerate() {
        toggle(&mut gpu.world);
        for _ in 0..2 {
            assert_eq!(gpu.radiance(view).middle()[0] > 0.0, index % 2 == 0, "change {index}");
        }
    }
}
