//! The denoised path, against the path tracer and against itself elsewhere.

use super::*;

#[test]
fn a_cornell_room_is_within_three_percent_of_the_path_tracer() {
    for source in [Source::Panel, Source::Point] {
        let mut gpu = Gpu::new();
        let room = cornell(&mut gpu.world, Transform::IDENTITY, source);
        let view = gpu.traced_view(48, room.camera, 64);
        let denoised = gpu.radiance(view);
        gpu.view(view).settings.reference = Some(true);
        let error = block_error(&denoised, &gpu.radiance(view));
        assert!(error < 0.03, "{source:?}: off by {error}");
    }
}

#[test]
fn the_denoiser_keeps_a_gradient_of_light_up_to_the_edges_of_its_surface() {
    let mut gpu = Gpu::new();
    let mut add = |at, material| gpu.world.spawn((at, MeshRenderer::with_material(PrimitiveShape::Plane, material)));
    add(sheet(DVec3::NEG_Z, DVec3::Z, 2.0), Material::diffuse(WALL));
    add(sheet(DVec3::new(-3.0, 0.0, 1.0), DVec3::X, 4.0), glowing(WALL, 5.0));
    let lens = changed(farview::Perspective::default(), |lens| lens.fov_y_degrees = 90.0);
    // The wall fills the middle 32 pixels of 48, and is lit from the left.
    let camera = gpu.world.spawn((Transform::from_xyz(0.0, 0.0, 0.5), Camera::Perspective(lens)));
    let [denoised, reference] = [gpu.traced_view(48, camera, 16), gpu.reference_view(48, camera, 256)];
    let pictures = [denoised, reference].map(|view| gpu.radiance(view));
    for edge in [Rect::new(8, 8, 2, 32), Rect::new(38, 8, 2, 32)] {
        let [actual, expected] = pictures.each_ref().map(|picture| mean(&picture.crop(edge)).x);
        assert!((actual / expected - 1.0).abs() < 0.04, "{edge:?} has {actual} instead of {expected}");
    }
}

#[test]
fn two_views_a_billion_metres_apart_and_rooms_of_any_size_have_the_light_of_one_at_the_origin() {
    let mut gpu = Gpu::new();
    let places = [(0.0, 1.0), (1e9, 1.0), (-3e4, 0.01), (7e8, 1000.0)];
    let views = places.map(|(offset, scale)| {
        let root = Transform::from_translation(DVec3::splat(offset)).with_scale(DVec3::splat(scale));
        let room = cornell(&mut gpu.world, root, Source::Point);
        gpu.traced_view(24, room.camera, 16)
    });
    let tickets = views.map(|view| gpu.renderer.read_radiance(view).unwrap());
    gpu.frame();
    let pictures = tickets.map(|ticket| ticket.wait().unwrap());
    for (picture, place) in pictures.iter().zip(places).skip(1) {
        let error = block_error(picture, &pictures[0]);
        assert!(error < 0.02, "at offset and scale {place:?}: off by {error}");
    }
}

const OFFSETS_AND_SCALES: [(f64, f64); 5] = [(0.0, 1.0), (777.7, 1.0), (1e9, 1.0), (1e9, 0.001), (-1e9, 1e4)];

/// Turned so that no face is square to an axis, with a camera.
fn askew(gpu: &mut Gpu, offset: f64, scale: f64, pose: Transform, fov: f64) -> (Entity, RenderViewId) {
    let turn = DQuat::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), 0.4);
    let root = Transform::from_translation(DVec3::splat(offset)).with_rotation(turn).with_scale(DVec3::splat(scale));
    let root = gpu.world.spawn((root,));
    let lens = changed(farview::Perspective::default(), |lens| {
        lens.fov_y_degrees = fov;
        lens.z_near = 0.05 * scale;
    });
    let camera = gpu.world.spawn_child(root, (pose, Camera::Perspective(lens))).unwrap();
    (root, gpu.traced_view(32, camera, 4))
}

#[test]
fn no_light_gets_into_a_room_whose_walls_have_no_thickness() {
    let mut gpu = Gpu::new();
    for (offset, scale) in OFFSETS_AND_SCALES {
        let (root, view) = askew(&mut gpu, offset, scale, from(0.3, 0.2, 0.35), 110.0);
        let walls = changed(Material::diffuse(WALL), |walls| walls.double_sided = true);
        let room = gpu.world.spawn_child(root, (MeshRenderer::with_material(PrimitiveShape::Cube, walls),)).unwrap();
        gpu.world.spawn_child(root, (from(-1.0, -2.0, -1.5), DirectionalLight::new(100.0))).unwrap();
        gpu.world.spawn_child(root, (Lighting::ambient(Color::WHITE, 100.0),)).unwrap();
        let lamp = changed(PointLight::new((10.0 * scale * scale) as f32), |lamp| lamp.radius = 0.0);
        gpu.world.spawn_child(root, (Transform::from_xyz(-0.51, 0.0, 0.0), lamp)).unwrap();
        assert_eq!(mean(&gpu.radiance(view)), DVec3::ZERO, "at offset {offset} and scale {scale}");
        gpu.world.insert(room, (farview::RaytracingExcluded,)).unwrap();
        assert!(mean(&gpu.radiance(view)).min_element() > 10.0, "the walls are what keeps it out");
        gpu.renderer.destroy_view(view).unwrap();
        gpu.world.despawn(root).unwrap();
    }
}

#[test]
fn no_floor_or_ball_shadows_itself() {
    let mut gpu = Gpu::new();
    for (offset, scale) in OFFSETS_AND_SCALES {
        let (root, view) = askew(&mut gpu, offset, scale, from(0.0, 0.6, 1.3), 60.0);
        let low = direction(5.0, 30.0);
        let sun = gpu.world.spawn_child(root, (from(low.x, low.y, low.z), DirectionalLight::new(20.0))).unwrap();
        for mesh in [Mesh::plane(400.0), Mesh::uv_sphere(0.5, 32, 16)] {
            let thing = gpu.world.spawn_child(root, (MeshRenderer::with_material(mesh, Material::diffuse(WALL)),));
            let [shadowed, open] = [true, false].map(|casts_shadows| {
                gpu.world.get_mut::<DirectionalLight>(sun).unwrap().casts_shadows = casts_shadows;
                gpu.radiance(view)
            });
            let lit: Vec<_> = open.data.iter().zip(&shadowed.data).filter(|(open, _)| open[0] > 0.3).collect();
            assert!(lit.len() > 100, "{} pixels are lit", lit.len());
            for (open, shadowed) in lit {
                assert!(
                    shadowed[0] > 0.99 * open[0],
                    "{shadowed:?} and not {open:?}, at offset {offset} and scale {scale}"
                );
            }
            gpu.world.despawn(thing.unwrap()).unwrap();
        }
        gpu.renderer.destroy_view(view).unwrap();
        gpu.world.despawn(root).unwrap();
    }
}

#[test]
fn a_mirror_shows_what_is_behind_the_camera() {
    let mut gpu = Gpu::new();
    gpu.world.add(sheet(DVec3::ZERO, DVec3::Z, 9.0), PrimitiveShape::Plane, Material::metal(Color::WHITE, 0.0));
    for (x, color) in [(-5.0, Color::RED), (5.0, Color::BLUE)] {
        gpu.world.add(sheet(DVec3::new(x, 0.0, 3.0), DVec3::NEG_Z, 10.0), PrimitiveShape::Plane, glowing(color, 2.0));
    }
    let view = gpu.traced_view(32, from(0.0, 0.0, 2.0), 16);
    let picture = gpu.radiance(view);
    for (x, expected) in [(0, DVec3::X), (18, DVec3::Z)] {
        assert_near(mean(&picture.crop(Rect::new(x, 0, 14, 32))), expected * 2.0, 0.03, "half of the mirror");
    }
}

#[test]
fn a_picture_owes_nothing_to_other_views_or_earlier_frames_and_little_to_its_bands() {
    let draw = |band_pixels: u32, is_alone: bool| {
        let mut gpu = Gpu::with(|options| options.test_limits.band_pixels = band_pixels);
        let room = cornell(&mut gpu.world, Transform::IDENTITY, Source::Panel);
        if !is_alone {
            let other = gpu.traced_view(16, from(0.5, 0.5, 0.5), 2);
            gpu.warm_up(other);
        }
        let view = gpu.traced_view(64, room.camera, 4);
        gpu.after_frames(view, if is_alone { 1 } else { 3 });
        gpu.radiance(view)
    };
    let expected = draw(u32::MAX, true);
    assert_same(&draw(u32::MAX, false), &expected, "beside another view");
    let error = block_error(&draw(64 * 32, true), &expected);
    assert!(error < 0.03, "in bands it is off by {error}");
}
