//! The sun's shadows, against the geometry that casts them.

use crate::support::*;
use farview::{
    Layers, RenderViewId, ShadowCasting, ShadowSettings, ViewCamera,
    glam::{DVec2, Vec3Swizzles},
    prelude::*,
};

/// Each point that a view sees, with the share of the light that reaches it; `None` where none would anyway.
pub fn sunlight(gpu: &mut Gpu, view: RenderViewId) -> Vec<Option<(DVec3, f64)>> {
    let shadowed = gpu.outputs(view);
    let projection = gpu.projection(view);
    let settings = gpu.view(view).settings.clone();
    gpu.view(view).settings.shadows = Some(ShadowSettings::OFF);
    gpu.view(view).settings.local_shadows = Some(farview::LocalShadows::OFF);
    let open = gpu.radiance(view);
    gpu.view(view).settings = settings;
    (shadowed.depth.pixels().zip(shadowed.radiance.data.iter().zip(open.data)))
        .map(|((at, depth), (shadowed, open))| {
            (open[0] > 1.0).then(|| (projection.unproject(at, depth.into()), f64::from(shadowed[0] / open[0])))
        })
        .collect()
}

/// Whether a ray meets the box of this half size around the origin.
pub fn meets_box(start: DVec3, along: DVec3, half_size: DVec3) -> bool {
    let a = (-half_size - start) / along;
    let b = (half_size - start) / along;
    a.min(b).max_element().max(0.0) < a.max(b).min_element()
}

fn floor_and_sun(gpu: &mut Gpu, to_sun: DVec3) -> Entity {
    gpu.world.add(Transform::IDENTITY, Mesh::plane(60.0), Material::default());
    gpu.world.add_sun(to_sun)
}

#[test]
fn default_shadows_leave_no_stripes_and_no_gap_at_a_cubes_foot_however_high_the_sun() {
    let mut gpu = Gpu::new();
    let sun = floor_and_sun(&mut gpu, DVec3::Y);
    gpu.world.add(Transform::from_xyz(0.0, 0.5, 0.0), PrimitiveShape::Cube, Material::default());
    let view = gpu.lone_view(192, from(-2.2, 1.3, 0.9));
    gpu.view(view).settings.shadows = None;

    for elevation in [5.0, 45.0, 85.0] {
        let to_sun = direction(elevation, 20.0);
        gpu.world.insert(sun, (from(to_sun.x, to_sun.y, to_sun.z),)).unwrap();
        let mut lit = 0;
        let mut at_foot = 0;
        for (point, light) in sunlight(&mut gpu, view).into_iter().flatten() {
            // The filter reaches a few texels, whose size follows the distance from the camera.
            let blur = 0.004 * point.distance(DVec3::new(-2.2, 1.3, 0.9)).max(5.6);
            let behind = |grown: f64| meets_box(point - DVec3::Y * 0.5, to_sun, DVec3::splat(0.5 + grown));
            let what = format!("{point} has {light} of a sun at {elevation} degrees");
            if point.y > 0.03 || !behind(blur) {
                assert!(light > 0.99, "{what}");
                lit += 1;
            } else if point.y < 1e-3 && behind(-blur) {
                assert!(light < 0.01, "{what}");
                at_foot += usize::from(point.xz().abs().max_element() < 0.55);
            }
        }
        assert!(lit > 10_000 && at_foot > 20, "{lit} lit and {at_foot} at the foot, at {elevation} degrees");
    }
}

#[test]
fn a_coarse_ball_does_not_shadow_its_own_sunny_side() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::uv_sphere(1.0, 24, 12), Material::default());
    let to_sun = direction(35.0, 10.0);
    gpu.world.add_sun(to_sun);
    let view = gpu.lone_view(128, from(0.5, 0.5, 2.5));
    gpu.view(view).settings.shadows = Some(ShadowSettings::new(1, 512, 5.0));
    let seen = sunlight(&mut gpu, view);
    let sunny: Vec<_> = seen.iter().flatten().filter(|(point, _)| point.normalize().dot(to_sun) > 0.15).collect();
    let dimmed: Vec<_> = sunny.iter().filter(|(_, light)| *light < 0.97).collect();
    assert!(sunny.len() > 2000 && dimmed.is_empty(), "{} of {}: {:?}", dimmed.len(), sunny.len(), dimmed.first());
}

#[test]
fn an_object_is_seen_and_casts_as_its_role_layers_and_visibility_say() {
    let mut gpu = Gpu::new();
    let sun = floor_and_sun(&mut gpu, DVec3::new(1.0, 1.0, 0.0));
    let roof = gpu.world.add(Transform::from_xyz(1.0, 2.0, 0.0), PrimitiveShape::Plane, Material::default());
    let view = gpu.lone_view(64, overhead(4.0));
    let seen_and_casting = |gpu: &mut Gpu| {
        let outputs = gpu.outputs(view);
        (outputs.ids.at(48, 32) == roof.id() + 1, outputs.radiance.at(16, 32)[0] == 0.0)
    };
    let roles =
        [(ShadowCasting::Off, (true, false)), (ShadowCasting::Only, (false, true)), (ShadowCasting::On, (true, true))];
    for (role, expected) in roles {
        gpu.world.get_mut::<MeshRenderer>(roof).unwrap().shadows = role;
        assert_eq!(seen_and_casting(&mut gpu), expected, "{role:?}");
    }
    gpu.world.get_mut::<MeshRenderer>(roof).unwrap().layers = Layers(1 << 31);
    for (layers, expected) in [(Layers::DEFAULT, false), (Layers(1 << 31 | 1), true)] {
        gpu.view(view).settings.layers = layers;
        assert_eq!(seen_and_casting(&mut gpu), (expected, expected), "{layers:?}");
    }
    gpu.world.insert(roof, (Visibility::Hidden,)).unwrap();
    assert_eq!(seen_and_casting(&mut gpu), (false, false), "hidden");
    gpu.world.insert(roof, (Visibility::Visible, Transform::from_xyz(1.0, 2.0, 0.0).with_scale(-DVec3::ONE))).unwrap();
    assert_eq!(seen_and_casting(&mut gpu), (false, true), "turned away from both");
    gpu.world.get_mut::<DirectionalLight>(sun).unwrap().casts_shadows = false;
    assert_eq!(seen_and_casting(&mut gpu), (false, false), "a shadowless sun");
}

#[test]
fn a_caster_far_outside_the_view_still_casts() {
    let mut gpu = Gpu::new();
    let to_sun = direction(50.0, 30.0);
    floor_and_sun(&mut gpu, to_sun);
    let caster = gpu.world.add(Transform::IDENTITY, PrimitiveShape::Sphere, Material::default());
    let camera = Camera::default().with_depth_range(0.1, Some(10.0));
    let view = gpu.lone_view(64, ViewCamera::Fixed(camera, from(0.0, 3.0, -1.0)));
    for distance in [20.0, 3000.0, 1e5] {
        gpu.world
            .insert(caster, (Transform::from_translation(to_sun * distance).with_scale(DVec3::splat(2.0)),))
            .unwrap();
        for (point, light) in sunlight(&mut gpu, view).into_iter().map(Option::unwrap) {
            let off_axis = point.reject_from(to_sun).length();
            assert!(
                if off_axis < 0.8 { light < 0.01 } else { off_axis < 1.2 || light > 0.99 },
                "{distance} m: {point}"
            );
        }
    }
}

#[test]
fn a_long_shadow_is_unbroken_through_every_cascade_and_ends_at_the_shadow_distance() {
    let mut gpu = Gpu::new();
    floor_and_sun(&mut gpu, DVec3::new(0.05, 1.0, 0.1));
    let awning = Transform::from_xyz(0.0, 9.0, 0.0).with_scale(DVec3::splat(100.0));
    gpu.world.add(awning, PrimitiveShape::Plane, Material::default());
    let pose = Transform::from_xyz(0.0, 0.4, 0.0).looking_at(DVec3::new(0.3, 0.0, -1.0), DVec3::Y);
    let view = gpu.lone_view(160, pose);
    for cascades in [1, 4, 8] {
        gpu.view(view).settings.shadows = Some(ShadowSettings::new(cascades, 64, 12.0));
        let mut beyond = 0;
        for (point, light) in sunlight(&mut gpu, view).into_iter().flatten() {
            let depth = (point - pose.translation).dot(pose.forward());
            assert!(if depth < 9.0 { light < 0.01 } else { depth < 12.0 || light > 0.99 }, "{light} at {depth} m");
            beyond += usize::from(depth > 12.0);
        }
        assert!(beyond > 50);
    }
}

#[test]
fn each_sun_casts_its_own_shadow() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(9.0), Material::default());
    gpu.world.add(Transform::from_xyz(0.0, 1.5, 0.0), PrimitiveShape::Plane, Material::default());
    let suns = [(DVec2::X, Color::RED), (DVec2::Y, Color::GREEN), (DVec2::NEG_X, Color::BLUE)];
    for (side, color) in suns {
        let sun = gpu.world.add_sun(DVec3::new(side.x, 1.0, side.y));
        gpu.world.get_mut::<DirectionalLight>(sun).unwrap().color = color;
    }
    let view = gpu.lone_view(64, overhead(5.0));
    let radiance = gpu.radiance(view);
    let projection = gpu.projection(view);
    for (channel, (side, _)) in suns.into_iter().enumerate() {
        let pixel = radiance.showing(&projection, DVec3::new(side.x, 0.0, side.y) * -1.5);
        assert_eq!([0, 1, 2].map(|c| pixel[c] == 0.0), [0, 1, 2].map(|c| c == channel), "{pixel:?}");
    }
}
