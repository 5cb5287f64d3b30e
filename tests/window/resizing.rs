//! Resizing and suspending windows.

use super::{Windowed, Work, add_view};
use farview::{Rect, Viewport};
use image::imageops::crop_imm;

#[test]
fn a_resize_waits_for_the_frame_boundary_and_the_last_request_wins() {
    let mut shown = Windowed::new(64, 48);
    shown.resize(30, 90);
    shown.gpu.renderer.resize_target(shown.target, 0, 0).unwrap();
    shown.resize(81, 37);
    assert_eq!((shown.size(), shown.statistics().queue_waits), ([64, 48], 0));
    assert_eq!(shown.frames(1), Work::of(1, 1));
    assert_eq!(shown.size(), [81, 37]);
    shown.assert_shows_the_offscreen_picture();

    shown.resize(50, 50);
    shown.resize(81, 37);
    assert_eq!(shown.frames(2), Work::of(2, 0), "ending at the same size rebuilds nothing");
}

#[test]
fn two_windows_resized_together_share_one_queue_wait() {
    let mut shown = Windowed::new(64, 48);
    let window = shown.window.display.open(200, 40, 40);
    let target = shown.gpu.renderer.create_surface_target(window.clone(), 40, 40).unwrap();
    add_view(&mut shown.gpu, target, Viewport::FULL);
    assert_eq!(shown.frames(3), Work::of(6, 0));

    shown.resize(90, 50);
    window.resize(90, 50);
    shown.gpu.renderer.resize_target(target, 90, 50).unwrap();
    assert_eq!(shown.frames(1), Work::of(2, 1));
    let expected = shown.offscreen_picture();
    shown.window.assert_shows(&expected);
    window.assert_shows(&expected);
}

#[test]
fn after_200_fast_resizes_colour_depth_and_aspect_follow_the_last_size() {
    let mut shown = Windowed::new(64, 48);
    let mut random = fastrand::Rng::with_seed(1);
    let window = shown.window.clone();
    // The window runs ahead of what the host has heard, and changes in the middle of frames.
    std::thread::scope(|scope| {
        let (sizes, heard) = std::sync::mpsc::sync_channel(1);
        scope.spawn(move || {
            for _ in 0..200 {
                let width = random.u32(1..96);
                let height = random.u32(1..96);
                window.resize(width, height);
                sizes.send((width, height)).unwrap();
            }
        });
        for (width, height) in heard {
            shown.gpu.renderer.resize_target(shown.target, width, height).unwrap();
            let work = shown.frames(1);
            assert!(work.queue_waits <= 1 && work.acquires == work.presents, "{work:?}");
        }
    });
    let depth = shown.gpu.renderer.read_depth(shown.views[0]).unwrap();
    assert_eq!(shown.frames(3), Work::of(3, 0));
    let depth = depth.wait().unwrap();
    let size = shown.window.size().to_array();
    assert_eq!((shown.size(), [depth.width, depth.height]), (size, size));
    shown.assert_shows_the_offscreen_picture();
}

#[test]
fn the_size_of_the_window_wins_over_the_size_that_the_host_remembers() {
    let mut shown = Windowed::new(64, 48);
    shown.window.resize(75, 33);
    shown.gpu.renderer.resize_target(shown.target, 60, 26).unwrap();
    assert_eq!(shown.frames(3), Work::of(3, 1));
    assert_eq!(shown.size(), [75, 33]);
    shown.assert_shows_the_offscreen_picture();
}

#[test]
fn a_drawable_with_no_area_acquires_and_allocates_nothing_and_comes_back_the_same() {
    let third = |index| Viewport::Fraction { x: index / 3.0, y: 0.0, width: 1.0 / 3.0, height: 1.0 };
    let mut shown = Windowed::with_views(96, 32, &[0.0, 1.0, 2.0].map(third));
    let before = shown.offscreen_picture();
    shown.window.assert_shows(&before);
    shown.frames(1);

    for (width, height) in [(0, 0), (96, 0)] {
        shown.gpu.renderer.finish().unwrap();
        let drawing = shown.statistics();
        // Shrinking the window also wipes what it showed.
        shown.window.resize(1, 1);
        shown.gpu.renderer.resize_target(shown.target, width, height).unwrap();
        for _ in 0..10 {
            assert_eq!(shown.frames(1), Work::of(0, 0));
            let now = shown.statistics();
            assert!(now.gpu_bytes < drawing.gpu_bytes && now.live_resources < drawing.live_resources);
            assert_eq!(now.submissions, drawing.submissions);
        }
        assert!(shown.gpu.renderer.target(shown.target).unwrap().is_suspended());

        shown.resize(96, 32);
        let depths: Vec<_> = shown.views.iter().map(|&view| shown.gpu.renderer.read_depth(view).unwrap()).collect();
        assert_eq!(shown.frames(1).presents, 1);
        assert!(depths.iter().all(|depth| depth.wait().unwrap().get(16, 16).unwrap().is_finite()));
        shown.window.assert_shows(&before);
    }
}

#[test]
fn a_view_is_clipped_or_skipped_as_its_window_shrinks_and_comes_back_whole() {
    let mut shown = Windowed::with_views(1280, 720, &[Rect::new(200, 100, 600, 600).into()]);
    let whole = shown.offscreen_picture();
    for (width, height) in [(1280, 625), (100, 50), (1, 1), (1280, 720)] {
        shown.resize(width, height);
        assert_eq!(shown.frames(1), Work::of(1, 1));
        shown.window.assert_shows(&crop_imm(&whole, 0, 0, width, height).to_image());
    }
}
