//! Point and spot lights, against their formulas.

use crate::support::*;
use farview::{
    AlphaMode, Layers, LocalShadows, Pixels, RenderLight, RenderObject, RenderViewId, Snapshot, ViewCamera,
    glam::DAffine3, prelude::*,
};

fn floor_view(gpu: &mut Gpu, size: u32, camera: impl Into<ViewCamera>) -> RenderViewId {
    gpu.world.add(Transform::IDENTITY, Mesh::plane(2000.0), Material::diffuse(GREY));
    gpu.world.project_settings_mut().local_shadows = LocalShadows::OFF;
    gpu.lone_view(size, camera)
}

/// What a grey floor sends along `to_eye` from `point`, for each candela of a lamp.
fn nits_per_candela(lamp: DVec3, range: f64, point: DVec3, to_eye: DVec3) -> DVec3 {
    let (to_light, distance) = (lamp - point).normalize_and_length();
    let window = (1.0 - (distance / range).powi(4)).max(0.0);
    gltf_brdf(DVec3::splat(0.5), 0.0, 1.0, to_light, to_eye) * to_light.y * window / (distance * distance)
}

/// Every pixel of the floor is within 0.5% of `expected`, or within a hundredth of a nit.
#[track_caller]
fn assert_floor(gpu: &mut Gpu, view: RenderViewId, expected: impl Fn(DVec3, DVec3) -> DVec3, what: &str) {
    let radiance: Pixels<[f32; 4]> = gpu.radiance(view);
    let projection = gpu.projection(view);
    let mut lit = 0;
    for (at, pixel) in radiance.pixels().filter(|(_, pixel)| pixel[3] > 0.0) {
        let near = projection.unproject(at, 1.0);
        let far = projection.unproject(at, 2.0);
        let expected =
            expected(near.lerp(far, near.y / (near.y - far.y)), (near - far).normalize()) * f64::from(pixel[3]);
        let allowed = (0.005 * expected.max_element()).max(0.01);
        assert!(vector(pixel).abs_diff_eq(expected, allowed), "{what} at {at}: {pixel:?}, not {expected}");
        lit += usize::from(expected.max_element() > 1.0);
    }
    assert!(lit > 100, "{what} lights only {lit} pixels");
}

#[test]
fn a_point_light_falls_off_with_the_square_of_distance_and_ends_at_its_range() {
    let mut gpu = Gpu::new();
    let view = floor_view(&mut gpu, 96, from(1.0, 9.0, 7.0));
    let lamp = gpu.world.spawn(());
    for (height, range) in [(0.3, None), (2.0, None), (30.0, None), (2.0, Some(5.0))] {
        let at = DVec3::new(0.7, height, -0.4);
        let light = changed(PointLight::new(9000.0), |light| {
            light.color = Color::rgb(1.0, 0.5, 0.1);
            light.range = range;
        });
        gpu.world.insert(lamp, (Transform::from_translation(at).with_scale(DVec3::splat(3.0)), light)).unwrap();
        let candela = DVec3::new(9000.0, 4500.0, 900.0);
        let range = range.map_or(f64::INFINITY, f64::from);
        let expected = |point, to_eye| candela * nits_per_candela(at, range, point, to_eye);
        assert_floor(&mut gpu, view, expected, &format!("a lamp {height} m up"));
    }
}

#[test]
fn a_spot_light_fades_between_its_cones() {
    let mut gpu = Gpu::new();
    let view = floor_view(&mut gpu, 128, overhead(7.0));
    let lamp = gpu.world.spawn(());
    let pose = from(-1.5, 4.0, 1.0);
    for (inner, outer, range) in [(0.0, 45.0, 7.0), (20.0, 30.0, 5.0), (3.0, 8.0, 100.0), (40.0, 90.0, 5.0)] {
        gpu.world
            .insert(lamp, (pose, changed(SpotLight::new(5000.0, inner, outer), |spot| spot.range = Some(range))))
            .unwrap();
        let [inner, outer] = [inner, outer].map(|degrees| f64::from(degrees).to_radians().cos());
        let expected = |point: DVec3, to_eye| {
            let ramp = ((point - pose.translation).normalize().dot(pose.forward()) - outer) / (inner - outer);
            5000.0 * ramp.clamp(0.0, 1.0).powi(2) * nits_per_candela(pose.translation, range.into(), point, to_eye)
        };
        assert_floor(&mut gpu, view, expected, &format!("cosines {inner} to {outer}"));
    }
}

/// So many lamps over a square of floor, each with its place, candela and range.
fn scatter(world: &mut World, count: usize, half_side: f64, range: f32) -> Vec<(Entity, DVec3, DVec3, f64)> {
    let mut random = fastrand::Rng::with_seed(count as u64);
    let lamp = |_| {
        let at = DVec3::new(
            (random.f64() * 2.0 - 1.0) * half_side,
            0.3 + random.f64(),
            (random.f64() * 2.0 - 1.0) * half_side,
        );
        let color = Color::rgb(random.f32(), random.f32(), random.f32());
        let range = range * (0.5 + random.f32());
        let light = changed(PointLight::new(100.0), |light| {
            light.color = color;
            light.range = Some(range);
        });
        let candela = vector([color.r, color.g, color.b]) * 100.0;
        (world.spawn((Transform::from_translation(at), light)), at, candela, f64::from(range))
    };
    (0..count).map(lamp).collect()
}

fn sum_of(lamps: &[(Entity, DVec3, DVec3, f64)]) -> impl Fn(DVec3, DVec3) -> DVec3 {
    move |point, to_eye| {
        let reaching = lamps.iter().filter(|(_, at, _, range)| at.distance(point) < *range);
        reaching.map(|&(_, at, candela, range)| candela * nits_per_candela(at, range, point, to_eye)).sum()
    }
}

#[test]
fn thousands_of_lamps_add_up_in_any_projection_as_they_come_and_go() {
    let mut gpu = Gpu::new();
    let view = floor_view(&mut gpu, 150, from(0.0, 6.0, 30.0));
    let mut lamps = scatter(&mut gpu.world, 3000, 60.0, 2.5);
    assert_floor(&mut gpu, view, sum_of(&lamps), "in perspective");
    for (entity, ..) in lamps.drain(500..1500) {
        gpu.world.despawn(entity).unwrap();
    }
    for (entity, at, ..) in lamps.iter_mut().step_by(7) {
        at.x += 1.0;
        gpu.world.get_mut::<Transform>(*entity).unwrap().translation = *at;
    }
    lamps.extend(scatter(&mut gpu.world, 300, 10.0, 2.0));
    let cameras = [Camera::orthographic(9.0), Camera::pinhole(90.0, 140.0, 10.0, 100.0, [150, 150])];
    for camera in cameras {
        gpu.view(view).camera = ViewCamera::Fixed(camera, from(3.0, 12.0, 20.0));
        assert_floor(&mut gpu, view, sum_of(&lamps), &format!("{camera:?}"));
    }
}

#[test]
fn a_cluster_with_more_lamps_than_its_list_holds_drops_none() {
    let mut gpu = Gpu::new();
    let view = floor_view(&mut gpu, 40, overhead(2.0));
    let mut lamps = scatter(&mut gpu.world, 2500, 1.0, 6.0);
    for count in [2500, 253, 252] {
        for (entity, ..) in lamps.drain(count..) {
            gpu.world.insert(entity, (Visibility::Hidden,)).unwrap();
        }
        assert_floor(&mut gpu, view, sum_of(&lamps), &format!("{count} lamps"));
    }
}

#[test]
fn lamps_light_a_blended_surface_in_front_of_nothing() {
    let mut gpu = Gpu::new();
    let veil = changed(Material::diffuse(Color::rgba(0.5, 0.5, 0.5, 0.5)), |veil| veil.alpha_mode = AlphaMode::Blend);
    gpu.world.add(Transform::IDENTITY, Mesh::plane(30.0), veil);
    gpu.world.project_settings_mut().local_shadows = LocalShadows::OFF;
    let lamps = scatter(&mut gpu.world, 200, 15.0, 2.5);
    let view = gpu.lone_view(80, from(0.0, 5.0, 12.0));
    assert_floor(&mut gpu, view, sum_of(&lamps), "a veil");
}

#[test]
fn a_lamp_keeps_to_its_layers_and_a_senseless_one_gives_no_light() {
    let mut gpu = Gpu::new();
    let view = floor_view(&mut gpu, 32, overhead(4.0));
    gpu.view(view).settings.local_shadows = Some(LocalShadows::new(16, 16));
    gpu.world.spawn((from(0.0, 2.0, 1.0), PointLight::default()));
    let expected = gpu.radiance(view);
    gpu.view(view).settings.layers = Layers::DEFAULT;
    let dark: [fn(&mut SpotLight); 7] = [
        |spot| spot.layers = Layers(2),
        |spot| spot.intensity = f32::NAN,
        |spot| spot.intensity = -1.0,
        |spot| spot.range = Some(f32::NAN),
        |spot| spot.range = Some(1e-30),
        |spot| spot.outer_degrees = f32::NAN,
        |spot| {
            spot.radius = f32::INFINITY;
            spot.intensity = 1.0;
        },
    ];
    for spoil in dark {
        gpu.world.spawn((from(0.0, 2.0, 0.0), changed(SpotLight::default(), spoil)));
    }
    gpu.world.spawn((Transform::from_xyz(f64::NAN, 1.0, 0.0), PointLight::default()));
    gpu.world.spawn((Transform::from_xyz(1e30, 1e30, 0.0), PointLight::default()));
    assert_same(&gpu.radiance(view), &expected, "with lamps that give nothing");
}

#[test]
fn a_list_has_the_same_lamps_as_a_world() {
    let mut gpu = Gpu::new();
    let view = floor_view(&mut gpu, 48, overhead(6.0));
    let point = from(1.0, 1.0, 1.0);
    let spot = from(-2.0, 3.0, 0.0);
    gpu.world.spawn((point, PointLight::new(500.0)));
    gpu.world.spawn((spot, SpotLight::default()));
    let expected = gpu.color(view);
    assert_detailed(&expected);

    let floor = RenderObject::new(0, Mesh::plane(2000.0).into(), Material::diffuse(GREY).into(), DAffine3::IDENTITY);
    let lights = [RenderLight::new(PointLight::new(500.0), point), RenderLight::new(SpotLight::default(), spot)];
    gpu.view(view).snapshot = Some(Snapshot::from_objects(&[floor], &lights).unwrap());
    assert_alike(&gpu.color(view), &expected, "a list");
}
