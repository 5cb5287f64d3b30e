//! A world in a batch looks as it does when an ordinary view draws it alone.

use super::*;
use farview::{AlphaMode, AntiAliasing, BatchOutput::*, Exposure, GiMode, Rasterizer, ShadowSettings, Transmission};

/// Draws `worlds` worlds in a batch, and then each alone. `pose` gives a body's pose in a world.
#[track_caller]
fn assert_as_alone(gpu: &mut Gpu, options: &BatchOptions, pose: impl Fn(usize, usize) -> Transform) {
    let bodies = &options.bodies;
    let worlds = options.worlds as usize;
    let mut batch = gpu.batch(&options.clone().with_outputs([Color, Radiance, Depth, Normals, Ids]));
    let poses =
        Vec::from_iter((0..worlds * bodies.len()).map(|index| pose(index / bodies.len(), index % bodies.len())));
    let pictures = gpu.step(&mut batch, &poses);
    for (number, &camera) in batch.cameras().iter().enumerate() {
        let view = gpu.twin_view(options, camera);
        for world in 0..worlds {
            bodies.iter().enumerate().for_each(|(body, &entity)| gpu.put(entity, pose(world, body)));
            let alone = gpu.outputs(view);
            let index = world * batch.cameras().len() + number;
            let near = |a: DVec3, b: DVec3| a.abs_diff_eq(b, 0.02 * b.abs().max_element());
            assert_mostly(picture(&pictures, Ids, index), &alone.ids.data, |a: u32, b| a == b, "ids");
            assert_mostly(picture(&pictures, Depth, index), &alone.depth.data, same_depth, "depth");
            assert_mostly(
                picture(&pictures, Normals, index),
                &alone.normals.data,
                |a: [f32; 3], b| near(vector(a), vector(b)),
                "normals",
            );
            assert_colors(&pictures, index, &alone.color, "colour");
            assert_mostly(
                picture(&pictures, Radiance, index),
                &alone.radiance.data,
                |a: [f32; 3], b| near(vector(a), vector(b)),
                "radiance",
            );
        }
    }
}

#[test]
fn each_world_has_the_outputs_and_shadows_that_it_would_have_alone() {
    for rasterizer in [Rasterizer::Compute, Rasterizer::Hardware] {
        let mut gpu = Gpu::with(|options| options.rasterizer = rasterizer);
        let yard = gpu.world.add_yard(Transform::IDENTITY);
        let slab = gpu.world.add(
            Transform::IDENTITY.with_scale(DVec3::new(-0.8, 0.1, 0.4)),
            PrimitiveShape::Cube,
            matte(GREY),
        );
        let knob = gpu.world.add(Transform::from_xyz(0.3, 2.0, 0.0), Mesh::uv_sphere(0.4, 12, 6), patterned());
        gpu.world.set_parent(knob, Some(slab)).unwrap();
        gpu.world.spawn((from(-3.0, 1.5, 0.5), Camera::orthographic(4.0).with_depth_range(0.0, Some(20.0))));
        assert_as_alone(&mut gpu, &options(4, &[yard.cube, slab], &[]), |world, body| scattered(world * 2 + body));
    }
}

#[test]
fn cameras_suns_and_lamps_can_be_bodies() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let lamp = gpu.world.spawn((Transform::IDENTITY, PointLight::new(3000.0)));
    let spot = gpu.world.spawn((Transform::IDENTITY, SpotLight::new(9000.0, 20.0, 35.0)));
    let options = options(3, &[yard.camera, yard.lights, lamp, spot], &[]);
    assert_as_alone(&mut gpu, &options, |world, body| {
        let at =
            direction(30.0 + 9.0 * body as f64, 110.0 * world as f64 + 80.0 * body as f64) * [3.5, 1.0, 2.0, 3.0][body];
        from(at.x, at.y, at.z)
    });
}

#[test]
fn panoramas_and_ambient_light_add_up_as_they_do_alone() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    for (nits, turn) in [(90.0, 0.0), (700.0, 2.0)] {
        let texels = Vec::from_iter((0..64 * 32).map(|index| [nits, nits * (index % 64) as f32 / 64.0, 0.0]));
        let environment = farview::Environment::from_rgb(64, 32, &texels).unwrap();
        let lighting = changed(Lighting::default(), |it| {
            it.environment = Some(environment.into());
            it.intensity = 0.5;
        });
        gpu.world.spawn((Transform::IDENTITY.with_rotation(DQuat::from_rotation_y(turn)), lighting));
    }
    assert_as_alone(&mut gpu, &options(2, &[yard.cube], &[]), |world, _| scattered(world));
}

#[test]
fn glass_cut_outs_and_effects_are_as_they_are_alone() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let blended =
        changed(Material::diffuse(farview::Color::rgba(1.0, 0.2, 0.2, 0.5)), |it| it.alpha_mode = AlphaMode::Blend);
    let glass = changed(Material::default(), |it| {
        it.transmission = Some(changed(Transmission::default(), |it| it.strength = 1.0))
    });
    let holes =
        texture(8, farview::ColorSpace::Srgb, |x, y| [200, 200, 50, if (x / 2 + y / 2) % 2 == 0 { 255 } else { 0 }]);
    let masked = changed(Material::default(), |it| {
        it.alpha_mode = AlphaMode::Mask(0.5);
        it.albedo_texture = Some(farview::MaterialTexture::new(holes));
    });
    let small = |x| Transform::from_xyz(x, 2.0, 0.0).with_scale(DVec3::splat(0.7));
    let bodies = [(-2.0, blended), (0.0, glass), (2.0, masked)]
        .map(|(x, material)| gpu.world.add(small(x), PrimitiveShape::Cube, material));
    let mut options = options(2, &[bodies[0], bodies[1], bodies[2], yard.cube], &[]);
    options.settings = RenderSettings::polished()
        .with_shadows(SMALL_SHADOWS)
        .with_gi(GiMode::Raster)
        .with_samples(3)
        .with_exposure(Exposure::AUTO)
        .into();
    assert_as_alone(&mut gpu, &options, |world, body| scattered(world * 4 + body));
}

#[test]
fn rays_hit_only_their_own_world() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let lamp = gpu.world.add(
        Transform::IDENTITY.with_scale(DVec3::splat(0.3)),
        PrimitiveShape::Cube,
        glowing(farview::Color::RED, 4000.0),
    );
    let mut options = options(3, &[yard.cube, lamp, yard.camera], &[Color]);
    options.settings =
        options.settings.with_gi(GiMode::RayTraced).with_samples(4).with_anti_aliasing(AntiAliasing::Taa);
    let poses = |world: usize| [scattered(world), scattered(world + 7), from(2.0 - world as f64, 2.0, 3.0)];
    let mut batch = gpu.batch(&options);
    let pictures = gpu.step(&mut batch, &[0, 1, 2].map(poses).concat());

    let view = gpu.twin_view(&options, yard.camera);
    for world in 0..3 {
        options.bodies.iter().zip(poses(world)).for_each(|(&body, pose)| gpu.put(body, pose));
        let alone = gpu.color(view);
        // Rounding sends a few paths another way.
        let difference = mean_difference(&pixels(&pictures, Color, world, &alone), &alone);
        assert!(difference < 0.3, "world {world} is {difference} steps off");
    }
}

#[test]
fn f64_poses_are_exact_a_billion_metres_from_the_origin() {
    let far = DVec3::new(1e9, -3e8, 7e8);
    let draw = |origin: DVec3| {
        let mut gpu = Gpu::new();
        let yard = gpu.world.add_yard(Transform::from_translation(origin));
        let mut batch = gpu.batch(&options(2, &[yard.cube, yard.camera], &[Color, Depth]));
        let poses = [scattered(0), yard_pose(), scattered(1), from(-2.0, 1.3, 2.2)];
        let pictures =
            gpu.step(&mut batch, &poses.map(|pose| Transform { translation: pose.translation + origin, ..pose }));
        (pictures.get::<[u8; 4]>(Color).unwrap().to_vec(), pictures.get::<f32>(Depth).unwrap().to_vec())
    };
    let (near, far) = (draw(DVec3::ZERO), draw(far));
    assert_mostly(&far.0, &near.0, |a, b| steps_between(a, b) <= 1, "colour");
    assert_mostly(&far.1, &near.1, same_depth, "depth");
}

#[test]
fn the_default_cascade_is_close_to_large_ones_wherever_the_bodies_go() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    // The second cube is out of view, far above where it is at rest, and its shadow is in view.
    let poses = [scattered(1), Transform::from_translation(DVec3::new(-2.0, 3.0, 1.3) * 4.0)];
    let options = BatchOptions::new(2, SIZE, SIZE).with_bodies([yard.cube]);
    let mut batch = gpu.batch(&options);
    let pictures = gpu.step(&mut batch, &poses);
    let view = gpu.twin_view(&options, yard.camera);
    for (world, pose) in poses.into_iter().enumerate() {
        gpu.put(yard.cube, pose);
        let [unshadowed, alone] = [ShadowSettings::OFF, ShadowSettings::new(1, 1024, 9.0)].map(|shadows| {
            gpu.view(view).settings.shadows = Some(shadows);
            gpu.color(view)
        });
        let error = mean_difference(&pixels(&pictures, Color, world, &alone), &alone);
        assert!(error < 0.1 * mean_difference(&unshadowed, &alone), "world {world} is {error} steps off");
    }
}
