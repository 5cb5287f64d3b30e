//! Offscreen targets: clearing, resizing, suspension, tickets and sampling.

use crate::support::*;
use farview::{
    Background, Error, MaterialTexture, Rect, RenderTargetId, RenderTargetKind, RenderViewId, Snapshot, Viewport,
    prelude::*,
};

#[test]
fn an_empty_scene_cleared_to_transparent_is_all_zeros_twice() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(65, 33);
    gpu.add_view(target, Viewport::FULL, yard_pose());
    gpu.renderer.target_mut(target).unwrap().clear_color = Color::TRANSPARENT;
    assert_eq!([(); 2].map(|()| gpu.picture(target).count([0; 4])), [65 * 33; 2]);
    assert_eq!(gpu.renderer.target(target).unwrap().kind(), RenderTargetKind::Offscreen);
}

#[test]
fn clear_and_background_colours_are_encoded_once_and_premultiplied() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(64, 64);
    let color = Color::rgba(0.2158, 1.0, 0.0, 0.6);
    gpu.renderer.target_mut(target).unwrap().clear_color = color;
    let view = gpu.add_view(target, Rect::new(0, 0, 32, 64), yard_pose());
    gpu.view(view).settings.background = Some(Background::Color(color));
    assert!(gpu.picture(target).data.iter().all(|&pixel| steps_between(pixel, [77, 153, 0, 153]) <= 1));
}

#[test]
fn the_first_picture_is_complete_and_the_next_shows_a_move() {
    let mut gpu = Gpu::new();
    let green = plain_texture(GREEN, farview::ColorSpace::Srgb).unwrap();
    let tile = gpu.world.add(Transform::from_xyz(-0.5, 0.0, -0.5), PrimitiveShape::Plane, screen(green));
    let view = gpu.lone_view(64, overhead(2.0));
    unexposed(&mut gpu.view(view).settings);
    assert_eq!(gpu.color(view).crop(Rect::new(0, 0, 32, 32)).count(GREEN), 32 * 32, "the top row comes first");

    gpu.world.insert(tile, (Transform::from_xyz(0.5, 0.0, -0.5),)).unwrap();
    let moved = gpu.color(view);
    assert_eq!((moved.crop(Rect::new(32, 0, 32, 32)).count(GREEN), moved.count(BLACK)), (32 * 32, 3 * 32 * 32));
}

#[test]
fn a_resize_waits_for_the_frame_boundary_and_the_last_request_wins() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let targets = [gpu.add_target(64, 64), gpu.add_target(120, 50)];
    let views = targets.map(|target| gpu.add_view(target, Viewport::FULL, yard.camera));
    gpu.frame();
    for (width, height) in [(200, 200), (0, 0), (120, 50)] {
        gpu.renderer.resize_target(targets[0], width, height).unwrap();
    }
    assert_eq!(gpu.renderer.target(targets[0]).unwrap().size().to_array(), [64, 64]);
    let [resized, expected] = gpu.colors(views);
    assert_same(&resized, &expected, "the resized target");
    assert_eq!(gpu.renderer.statistics().queue_waits, 0);
}

#[test]
fn a_view_is_cropped_or_skipped_as_its_target_shrinks_and_comes_back_whole() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let target = gpu.add_target(1280, 720);
    gpu.add_view(target, Rect::new(200, 100, 600, 600), yard.camera);
    let whole = gpu.picture(target);
    assert_detailed(&whole);
    for (width, height) in [(1280, 625), (100, 50), (1, 1), (1280, 720)] {
        gpu.renderer.resize_target(target, width, height).unwrap();
        assert_same(&gpu.picture(target), &whole.crop(Rect::new(0, 0, width, height)), &format!("{width}x{height}"));
    }
}

#[test]
fn a_suspended_target_allocates_nothing_and_its_views_come_back_under_the_same_ids() {
    let mut gpu = Gpu::new();
    gpu.world.add_yard(Transform::IDENTITY);
    let target = gpu.add_target(192, 64);
    let views = [0.0, 1.0, 2.0].map(|index| {
        let third = Viewport::Fraction { x: index / 3.0, y: 0.0, width: 1.0 / 3.0, height: 1.0 };
        gpu.add_view(target, third, from(index, 2.0, 3.0))
    });
    let before = gpu.colors(views);
    let (live, _) = gpu.settled_memory();

    for (width, height) in [(0, 0), (192, 0)] {
        gpu.renderer.resize_target(target, width, height).unwrap();
        let suspended = gpu.settled_memory();
        let submissions = gpu.renderer.statistics().submissions;
        assert!(suspended.0 <= live - 7, "the target's image and two for each view are gone");
        let ticket = gpu.renderer.read_color(views[0]).unwrap();
        (0..10).for_each(|_| gpu.frame());
        let statistics = gpu.renderer.statistics();
        assert_eq!(
            ((statistics.live_resources, statistics.gpu_bytes), statistics.submissions),
            (suspended, submissions)
        );
        assert!(gpu.renderer.target(target).unwrap().is_suspended() && matches!(ticket.try_read(), Ok(None)));

        gpu.renderer.resize_target(target, 192, 64).unwrap();
        assert!(gpu.colors(views) == before && ticket.wait().unwrap() == before[0]);
    }
}

#[test]
fn tickets_keep_their_own_frames_and_outlive_their_renderer() {
    let mut session =
        EngineSession::new(changed(RendererOptions::default(), |options| options.validation = true)).unwrap();
    let log = session.renderer.validation_log();
    let target = session.renderer.create_offscreen_target(64, 64).unwrap();
    let frames = [(0.0, Color::RED), (1.0, Color::GREEN), (2.0, Color::BLUE), (3.0, Color::WHITE)];
    let tickets = frames.map(|(time, color)| {
        session.renderer.target_mut(target).unwrap().clear_color = color;
        let ticket = session.renderer.read_target(target).unwrap();
        session.run_frame(Frame::realtime(time)).unwrap();
        ticket
    });
    let statistics = session.renderer.statistics();
    assert_eq!((statistics.readback_waits, statistics.queue_waits), (0, 0));
    drop(session);

    let read = move || tickets.map(|ticket| ticket.try_read().unwrap().map(|picture| (picture.time, picture.middle())));
    let expected = [(0.0, RED), (1.0, GREEN), (2.0, BLUE), (3.0, WHITE)];
    assert_eq!(std::thread::spawn(read).join().unwrap(), expected.map(Some));
    assert_eq!(log.findings(), [""; 0]);
}

#[test]
fn a_ticket_that_no_frame_has_drawn_says_so_instead_of_waiting() {
    let mut gpu = Gpu::new();
    let view = gpu.lone_view(64, yard_pose());
    let ticket = gpu.renderer.read_depth(view).unwrap();
    assert!(matches!((ticket.try_read(), ticket.wait()), (Ok(None), Err(Error::NotDrawn))));
    gpu.renderer.destroy_view(view).unwrap();
    assert!(matches!((ticket.try_read(), ticket.wait()), (Err(Error::NotDrawn), Err(Error::NotDrawn))));
}

#[test]
fn statistics_count_one_submission_a_target_and_time_the_passes() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    for target in [(); 2].map(|()| gpu.add_target(64, 64)) {
        [0, 32].into_iter().for_each(|x| _ = gpu.add_view(target, Rect::new(x, 0, 32, 64), yard.camera));
    }
    (0..5).for_each(|_| gpu.frame());
    gpu.renderer.finish().unwrap();
    let statistics = gpu.renderer.statistics();
    assert_eq!((statistics.frames, statistics.submissions), (5, 10));
    assert_eq!((statistics.acquires, statistics.presents, statistics.queue_waits), (0, 0, 0));
    assert!(statistics.gpu_pass_seconds.len() > 4 && statistics.gpu_pass_seconds["tone map"] > 0.0, "{statistics:?}");
}

/// A world of its own in which a tile of `metres` shows `source`.
fn monitor(gpu: &mut Gpu, source: RenderTargetId, metres: f32) -> Snapshot {
    let mut world = World::new();
    let feed = MaterialTexture::new(gpu.renderer.target_texture(source).unwrap());
    world.add(Transform::IDENTITY, Mesh::plane(metres), screen(feed));
    world.snapshot()
}

fn watch(gpu: &mut Gpu, target: RenderTargetId, snapshot: &Snapshot) -> RenderViewId {
    let view = gpu.add_view(target, Viewport::FULL, overhead(1.0));
    gpu.view(view).snapshot = Some(snapshot.clone());
    unexposed(&mut gpu.view(view).settings);
    view
}

#[test]
fn a_later_target_samples_this_frame_and_an_earlier_one_the_last() {
    let mut gpu = Gpu::new();
    // The latest target gets the first slot, so that slots cannot stand in for the order of creation.
    let [placeholder, earlier, source] = [(); 3].map(|()| gpu.add_target(64, 64));
    gpu.renderer.destroy_target(placeholder).unwrap();
    let later = gpu.add_target(64, 64);
    let snapshot = monitor(&mut gpu, source, 1.0);
    let views = [earlier, later].map(|target| watch(&mut gpu, target, &snapshot));

    let mut last = BLACK;
    for (size, color, bytes) in [(64, Color::RED, RED), (64, Color::GREEN, GREEN), (17, Color::BLUE, BLUE)] {
        gpu.renderer.resize_target(source, size, size).unwrap();
        gpu.renderer.target_mut(source).unwrap().clear_color = color;
        assert_eq!(gpu.colors(views).map(|picture| picture.middle()), [last, bytes]);
        last = bytes;
    }
    gpu.renderer.destroy_target(source).unwrap();
    assert_eq!(gpu.colors(views).map(|picture| picture.middle()), [BLACK; 2]);
}

#[test]
fn a_sampled_target_shows_its_own_bytes_the_right_way_up() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let [source, target] = [(); 2].map(|()| gpu.add_target(64, 64));
    let snapshot = monitor(&mut gpu, source, 1.0);
    let views = [gpu.add_view(source, Viewport::FULL, yard.camera), watch(&mut gpu, target, &snapshot)];
    let [original, copy] = gpu.colors(views);
    assert_detailed(&original);
    assert_alike(&copy, &original, "the sampled copy");
}

#[test]
fn a_target_that_samples_itself_sees_its_last_frame() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(64, 64);
    let snapshot = monitor(&mut gpu, target, 0.5);
    watch(&mut gpu, target, &snapshot);
    let mut picture = None;
    for color in [Color::RED, Color::GREEN, Color::BLUE] {
        gpu.renderer.target_mut(target).unwrap().clear_color = color;
        picture = Some(gpu.picture(target));
    }
    assert_eq!([8, 20, 26, 32].map(|x| picture.as_ref().unwrap().at(x, 32)), [BLUE, GREEN, RED, BLACK]);
}
