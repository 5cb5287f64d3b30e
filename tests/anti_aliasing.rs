//! Smooth edges, against the area that a shape covers of each pixel.

use crate::support::*;
use farview::{AntiAliasing, MorphTarget, MorphWeights, Pixels, RenderViewId, glam::DVec2, prelude::*};

/// A view of 64 m in 64 pixels, in which 1.2 nits are white.
fn plan_view(gpu: &mut Gpu, anti_aliasing: AntiAliasing) -> RenderViewId {
    let view = gpu.lone_view(64, overhead(64.0));
    unexposed(&mut gpu.view(view).settings);
    gpu.view(view).settings.anti_aliasing = Some(anti_aliasing);
    view
}

/// The mean error in coverage along the edges of a square of 40 m, turned by `angle`.
fn edge_error(radiance: &Pixels<[f32; 4]>, angle: f64) -> f64 {
    let is_inside = |point: DVec2| DVec2::from_angle(angle).rotate(point - 31.5).abs().max_element() < 20.0;
    let covered = |at: DVec2| {
        let points = (0..1024).map(|index| at + (DVec2::new((index % 32).into(), (index / 32).into()) - 15.5) / 32.0);
        points.filter(|&point| is_inside(point)).count() as f64 / 1024.0
    };
    let errors: Vec<_> = radiance.pixels().map(|(at, pixel)| (covered(at), f64::from(pixel[3]))).collect();
    let edges = errors.iter().filter(|(covered, _)| covered.fract() > 0.0).count();
    errors.iter().map(|(covered, alpha)| (covered - alpha).abs()).sum::<f64>() / edges as f64
}

#[test]
fn each_method_brings_an_edge_nearer_to_its_true_coverage() {
    let mut gpu = Gpu::new();
    let square = gpu.world.add(Transform::IDENTITY, Mesh::plane(40.0), glowing(Color::WHITE, 0.6));
    let view = plan_view(&mut gpu, AntiAliasing::None);
    for angle in [0.07, 0.3] {
        gpu.world.insert(square, (Transform::IDENTITY.with_rotation(DQuat::from_rotation_y(angle)),)).unwrap();
        let mut error = |anti_aliasing, samples| {
            gpu.view(view).settings.anti_aliasing = Some(anti_aliasing);
            gpu.view(view).settings.samples = Some(samples);
            let radiance = gpu.radiance(view);
            assert_near(vector(radiance.middle()), DVec3::splat(0.6), HALF_FLOAT, "inside");
            assert_eq!((radiance.middle()[3], radiance.at(0, 0)), (1.0, [0.0; 4]));
            edge_error(&radiance, angle)
        };
        let errors =
            [(AntiAliasing::None, 16), (AntiAliasing::Fxaa, 16), (AntiAliasing::Taa, 16), (AntiAliasing::Taa, 100)];
        let errors = errors.map(|(anti_aliasing, samples)| error(anti_aliasing, samples));
        assert!(errors[0] > 0.18 && errors[1] < errors[0] / 2.0 && errors[2] < 0.03 && errors[3] < 0.01, "{errors:?}");

        gpu.view(view).cut_history();
        let realtime: Vec<f64> =
            (0..32).map(|_| edge_error(&gpu.color_and_radiance(view, Frame::realtime(0.0)).1, angle)).collect();
        assert!(realtime[0] < 0.1 && realtime[20..].iter().all(|&error| error < 0.06), "{realtime:?}");
    }
}

#[test]
fn a_steady_surface_does_not_darken_as_its_history_is_fed_back() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(99.0), glowing(Color::WHITE, 0.6137));
    let view = plan_view(&mut gpu, AntiAliasing::Taa);
    (0..60).for_each(|_| gpu.run_frame(Frame::realtime(0.0)).unwrap());
    let radiance = gpu.color_and_radiance(view, Frame::realtime(0.0)).1;
    assert_near(vector(radiance.middle()), DVec3::splat(0.6137), HALF_FLOAT, "after 60 frames");
}

#[test]
fn an_edge_far_brighter_than_white_is_smooth_and_keeps_its_light() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::from_xyz(0.0, -1.0, 0.0), Mesh::plane(99.0), glowing(Color::WHITE, 0.0));
    let turned = Transform::IDENTITY.with_rotation(DQuat::from_rotation_y(0.07));
    gpu.world.add(turned, Mesh::plane(40.0), glowing(Color::WHITE, 600.0));
    let view = plan_view(&mut gpu, AntiAliasing::Taa);
    let (color, radiance) = gpu.color_and_radiance(view, Frame::complete(0.0));
    let greys: std::collections::BTreeSet<u8> = color.data.iter().map(|pixel| pixel[0]).collect();
    assert!(greys.len() >= 8, "{greys:?}");
    let total: DVec3 = radiance.data.into_iter().map(vector).sum();
    assert_near(total, DVec3::splat(600.0 * 40.0 * 40.0), HALF_FLOAT, "the square's light");
}

#[test]
fn a_complete_frame_owes_nothing_to_earlier_ones_and_its_other_outputs_are_not_jittered() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let view = gpu.lone_view(64, yard.camera);
    let plain = gpu.outputs(view);
    *gpu.world.project_settings_mut() = changed(RenderSettings::polished(), |settings| {
        settings.samples = 4;
        settings.exposure = farview::Exposure::AUTO;
    });
    let first = gpu.outputs(view);
    assert_same(&gpu.color(view), &first.color, "without the other outputs");

    gpu.view(view).pose_override = Some(from(-3.0, 1.0, 0.0));
    (0..3).for_each(|step| drop(gpu.color_at(view, step.into())));
    gpu.view(view).pose_override = None;
    let tickets = (gpu.renderer.read_depth(view).unwrap(), gpu.renderer.read_ids(view).unwrap());
    gpu.color_at(view, 3.0);
    gpu.outputs(view).assert_same_as(&first, "a later complete frame");
    for (depth, ids) in [(first.depth, first.ids), (tickets.0.wait().unwrap(), tickets.1.wait().unwrap())] {
        assert_same(&depth, &plain.depth, "depth");
        assert_same(&ids, &plain.ids, "ids");
    }
    assert_same(&first.normals, &plain.normals, "normals");
}

#[test]
fn the_hosts_seed_alone_decides_the_noise() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let view = gpu.lone_view(32, yard.camera);
    gpu.view(view).settings.dither = Some(true);
    let [first, other, again] = [(1, 0.0), (2, 0.0), (1, 5.0)]
        .map(|(seed, time)| gpu.color_and_radiance(view, changed(Frame::complete(time), |frame| frame.seed = seed)).0);
    assert!(other.data != first.data, "another seed changed nothing");
    assert!(again.data == first.data, "the same seed gave other bytes");
}

/// Fine detail smears unless its history is fetched from the right place.
fn speckled() -> Material {
    let mut random = fastrand::Rng::with_seed(5);
    let levels: Vec<u8> = (0..256).map(|_| random.u8(..)).collect();
    let speckles = texture(16, farview::ColorSpace::Srgb, |x, y| [levels[(y * 16 + x) as usize], 128, 64, 255]);
    screen(farview::MaterialTexture::new(speckles))
}

type Motion<'a> = &'a dyn Fn(&mut World, f64);

#[test]
fn history_follows_a_moving_camera_a_moving_object_and_a_deforming_mesh() {
    let mut gpu = Gpu::new();
    let slide = changed(MorphTarget::default(), |target| target.positions = Some(vec![[1.0, 0.0, 0.4]; 4]));
    let mesh = farview::MeshHandle::new(Mesh::plane(36.0).with_morph_target(slide).unwrap());
    let object = gpu.world.add(Transform::IDENTITY, &mesh, speckled());
    let camera = gpu.world.spawn((Camera::orthographic(64.0),));
    let view = plan_view(&mut gpu, AntiAliasing::Taa);
    let above = Transform::from_xyz(0.0, 5.0, 0.0).looking_at(DVec3::ZERO, DVec3::NEG_Z);
    gpu.view(view).camera = camera.into();
    let along = DVec3::new(1.0, 0.0, 0.4);
    let shifted = |by: f64| {
        let plane = Mesh::plane(36.0);
        let moved = plane.positions().iter().map(|&at| (vector(at) + along * by).as_vec3().into()).collect();
        Mesh::from_positions(moved, plane.indices().to_vec()).unwrap().with_uvs(plane.uvs().unwrap().to_vec()).unwrap()
    };
    let motions: [Motion<'_>; 5] = [
        &|world, by| world.get_mut::<Transform>(camera).unwrap().translation = above.translation + along * by,
        &|world, by| world.get_mut::<Transform>(object).unwrap().translation = along * by,
        &|world, by| world.get_mut::<Transform>(object).unwrap().rotation = DQuat::from_rotation_y(by * 0.1),
        &|world, by| world.insert(object, (MorphWeights(vec![by as f32]),)).unwrap(),
        // A mesh that is replaced has no motion to follow.
        &|_, by| mesh.replace(shifted(by)),
    ];
    let errors = motions.map(|advance| {
        gpu.world.insert(camera, (above,)).unwrap();
        gpu.world.insert(object, (Transform::IDENTITY,)).unwrap();
        gpu.view(view).cut_history();
        let mut step = |step: i32| {
            advance(&mut gpu.world, f64::from(step) * 1.3);
            gpu.color_at(view, 0.0)
        };
        let moving = (-6..=6).map(&mut step).fold(None, |_, picture| Some(picture)).unwrap();
        let stopped = (0..3).map(|_| gpu.color_at(view, 0.0)).fold(None, |_, picture| Some(picture)).unwrap();
        let settled = gpu.color(view);
        [moving, stopped].map(|picture| mean_difference(&picture, &settled))
    });
    let [followed @ .., [smeared, _]] = errors;
    assert!(followed.as_flattened().iter().all(|&error| error < 0.6 * smeared), "{errors:?}");
}

#[test]
fn what_has_gone_leaves_no_ghost() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(80.0), glowing(Color::BLUE, 0.3));
    let view = plan_view(&mut gpu, AntiAliasing::Taa);
    let empty = gpu.color(view);
    let square = gpu.world.add(Transform::from_xyz(0.0, 1.0, 0.0), Mesh::plane(20.0), glowing(Color::RED, 500.0));
    (0..5).for_each(|_| assert_eq!(gpu.color_at(view, 0.0).middle(), RED));
    gpu.world.despawn(square).unwrap();
    assert_alike(&gpu.color_at(view, 0.0), &empty, "the next frame");
}
