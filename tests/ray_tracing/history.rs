//! What realtime frames keep of earlier ones.

use super::*;

fn settled_room(gpu: &mut Gpu, source: Source) -> (Cornell, RenderViewId, Pixels<[f32; 4]>) {
    let room = cornell(&mut gpu.world, Transform::IDENTITY, source);
    let view = gpu.traced_view(32, room.camera, 1);
    gpu.warm_up(view);
    (room, view, gpu.after_frames(view, 64))
}

#[test]
fn a_light_that_is_switched_off_has_faded_within_thirty_frames() {
    for source in [Source::Panel, Source::Point] {
        let mut gpu = Gpu::new();
        let (room, view, lit) = settled_room(&mut gpu, source);
        match source {
            Source::Panel => {
                gpu.world.get_mut::<MeshRenderer>(room.light).unwrap().material = Material::default().into()
            }
            Source::Point => gpu.world.get_mut::<PointLight>(room.light).unwrap().intensity = 0.0,
        }
        let left = mean(&gpu.after_frames(view, 30)) / mean(&lit);
        assert!(left.max_element() < 1e-3, "{source:?}: {left} of it is left");
    }
}

#[test]
fn a_camera_that_jumps_to_a_dark_room_of_the_same_shape_takes_no_light_along() {
    let mut gpu = Gpu::new();
    let dark = cornell(&mut gpu.world, Transform::from_xyz(3.0, 0.0, 0.0), Source::Point);
    gpu.world.despawn(dark.light).unwrap();
    let (room, view, lit) = settled_room(&mut gpu, Source::Point);
    assert!(mean(&lit).min_element() > 0.1);
    gpu.world.get_mut::<Transform>(room.camera).unwrap().translation.x += 3.0;
    assert_eq!(mean(&gpu.after_frames(view, 1)), DVec3::ZERO);
}

#[test]
fn a_cut_gives_the_picture_of_a_new_view() {
    let mut gpu = Gpu::new();
    let (room, view, _) = settled_room(&mut gpu, Source::Panel);
    gpu.world.get_mut::<Transform>(room.camera).unwrap().translation.x += 0.2;
    gpu.view(view).cut_history();
    let after_cut = gpu.after_frames(view, 1);
    let new = gpu.traced_view(32, room.camera, 1);
    assert_same(&after_cut, &gpu.after_frames(new, 1), "after a cut");
}

#[test]
fn light_follows_a_moving_camera_and_a_moving_block() {
    let mut gpu = Gpu::new();
    let (room, view, _) = settled_room(&mut gpu, Source::Panel);
    for _ in 0..30 {
        gpu.world.get_mut::<Transform>(room.camera).unwrap().translation.x += 0.01;
        gpu.world.get_mut::<Transform>(room.tall_block).unwrap().translation.x += 0.005;
        gpu.run_frame(Frame::realtime(0.0)).unwrap();
    }
    let moved = gpu.after_frames(view, 1);
    let settings = &mut gpu.view(view).settings;
    settings.reference = Some(true);
    settings.samples = Some(64);
    let error = block_error(&moved, &gpu.radiance(view));
    assert!(error < 0.08, "off by {error}");
}

#[test]
fn history_survives_the_move_to_another_top_level() {
    // With this room's near distance, top levels are 128 m apart, so the step crosses from one to the next at 64 m.
    let pictures = [0.0, 64.0].map(|x| {
        let mut gpu = Gpu::new();
        let room = cornell(&mut gpu.world, Transform::from_xyz(x - 0.051, 0.0, 0.0), Source::Panel);
        let view = gpu.traced_view(32, room.camera, 1);
        gpu.warm_up(view);
        gpu.after_frames(view, 16);
        let builds = gpu.renderer.statistics().structure_builds;
        let turn = gpu.world.get::<Transform>(room.camera).unwrap().rotation;
        gpu.view(view).pose_override = Some(Transform::from_xyz(x + 0.001, 0.0, 0.95).with_rotation(turn));
        let picture = gpu.after_frames(view, 1);
        assert_eq!(gpu.renderer.statistics().structure_builds - builds, u64::from(x > 0.0));
        picture
    });
    let error = block_error(&pictures[1], &pictures[0]);
    assert!(error < 0.01, "off by {error}");
}

#[test]
fn a_still_scene_is_sampled_less_often_and_keeps_its_light_while_the_camera_turns() {
    let mut gpu = Gpu::new();
    let (room, view, _) = settled_room(&mut gpu, Source::Panel);
    // This view is a single tile, so its picture changes only in the frames in which that is sampled.
    let tile = gpu.traced_view(8, room.camera, 1);
    let changes_in_16_frames = |gpu: &mut Gpu| {
        let pictures = [(); 17].map(|()| gpu.after_frames(tile, 1));
        pictures.windows(2).filter(|pair| pair[0].data != pair[1].data).count()
    };
    assert!(changes_in_16_frames(&mut gpu) >= 15);
    gpu.after_frames(tile, 170);
    assert!((1..=2).contains(&changes_in_16_frames(&mut gpu)));

    for frame in 0..60 {
        let camera = gpu.world.get_mut::<Transform>(room.camera).unwrap();
        camera.rotation = DQuat::from_rotation_y(if frame < 40 { 0.004 } else { -0.006 }) * camera.rotation;
        let picture = gpu.after_frames(view, 1);
        let black = picture.data.iter().filter(|pixel| pixel[3] > 0.0 && vector(**pixel) == DVec3::ZERO).count();
        assert_eq!(black, 0, "frame {frame}");
    }
    let turned = gpu.after_frames(view, 1);
    let settings = &mut gpu.view(view).settings;
    settings.reference = Some(true);
    settings.samples = Some(64);
    let error = block_error(&turned, &gpu.radiance(view));
    assert!(error < 0.05, "off by {error}");
}

/// How far the last of 300 realtime frames is from the reference. Before each, `step` moves the camera in a direction of 1 or -1,
/// which changes every `period` frames.
fn error_after_swaying(size: u32, period: u32, step: impl Fn(&mut Transform, f64)) -> f64 {
    let mut gpu = Gpu::new();
    let room = cornell(&mut gpu.world, Transform::IDENTITY, Source::Panel);
    let view = gpu.traced_view(size, room.camera, 1);
    gpu.warm_up(view);
    for frame in 0..300 {
        let direction = if (frame / period).is_multiple_of(2) { 1.0 } else { -1.0 };
        step(gpu.world.get_mut::<Transform>(room.camera).unwrap(), direction);
        gpu.run_frame(Frame::realtime(0.0)).unwrap();
    }
    let realtime = gpu.after_frames(view, 1);
    let settings = &mut gpu.view(view).settings;
    settings.reference = Some(true);
    settings.samples = Some(256);
    block_error(&realtime, &gpu.radiance(view))
}

#[test]
fn a_camera_that_turns_slowly_for_long_neither_amplifies_noise_nor_smears_the_views_border() {
    let error = error_after_swaying(48, 15, |camera, direction| {
        camera.rotation = DQuat::from_rotation_y(0.01 * direction) * camera.rotation;
    });
    assert!(error < 0.06, "off by {error}");
}

#[test]
fn what_a_slowly_moving_camera_uncovers_gets_its_own_light() {
    let error = error_after_swaying(64, 100, |camera, direction| camera.translation.x += 0.008 * direction);
    assert!(error < 0.05, "off by {error}");
}

#[test]
fn a_pipeline_for_each_kind_of_bounce_gives_the_picture_of_the_one_for_all_kinds() {
    let [general, specialized] = [false, true].map(|scatter_modes| {
        let mut gpu = Gpu::with(|options| options.test_limits.scatter_modes = scatter_modes);
        gpu.world.spawn((Transform::from_xyz(0.4, 0.5, 0.3), PointLight::new(1.0)));
        // By its last frame, some tiles rest.
        settled_room(&mut gpu, Source::Panel).2
    });
    let error = block_error(&specialized, &general);
    assert!(error < 0.002, "off by {error}");
}
