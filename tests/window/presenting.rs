//! What a window shows, and what presenting it costs.

use super::{Windowed, Work, add_view, opaque};
use farview::{Color, Error, RenderTargetKind, Viewport};

#[test]
fn a_window_holds_the_same_pixels_as_an_offscreen_target() {
    let mut shown = Windowed::new(97, 61);
    assert_eq!(shown.gpu.renderer.target(shown.target).unwrap().kind(), RenderTargetKind::Surface);
    let expected = shown.offscreen_picture();
    let [red, _, blue] = expected.get_pixel(48, 30).0;
    assert!(red > blue, "the orange cube is in the middle");
    shown.window.assert_shows(&expected);

    let ticket = shown.gpu.renderer.read_target(shown.target).unwrap();
    shown.frames(1);
    assert!(opaque(&ticket.wait().unwrap()) == expected, "reading the surface gives what it shows");
}

#[test]
fn a_window_without_views_shows_its_clear_colour_encoded_once() {
    let mut shown = Windowed::with_views(32, 32, &[]);
    shown.gpu.renderer.target_mut(shown.target).unwrap().clear_color = Color::rgb(1.0, 0.2, 0.0);
    assert_eq!(shown.frames(1), Work::of(1, 0));
    shown.window.assert_shows(&image::RgbImage::from_pixel(32, 32, image::Rgb([255, 124, 0])));
}

#[test]
fn two_views_share_one_acquire_and_one_present_a_frame_through_300_frames_and_a_resize() {
    let half = |x| Viewport::Fraction { x, y: 0.0, width: 0.5, height: 1.0 };
    let mut shown = Windowed::with_views(48, 24, &[half(0.0), half(0.5)]);
    let first = shown.statistics();
    assert_eq!((first.acquires, first.presents, first.queue_waits), (1, 1, 0));
    assert_eq!(shown.frames(149), Work::of(149, 0));
    shown.resize(64, 40);
    assert_eq!(shown.frames(1), Work::of(1, 1));
    assert_eq!(shown.frames(149), Work::of(149, 0));
    let last = shown.statistics();
    assert_eq!((last.pipelines, last.mesh_uploads), (first.pipelines, first.mesh_uploads));
    shown.assert_shows_the_offscreen_picture();
}

#[test]
fn a_window_takes_a_new_target_as_soon_as_its_old_one_is_destroyed() {
    let mut shown = Windowed::new(64, 48);
    shown.add_cube();
    for _ in 0..5 {
        let renderer = &mut shown.gpu.renderer;
        renderer.destroy_target(shown.target).unwrap();
        assert!(matches!(renderer.view(shown.views[0]), Err(Error::StaleView)));
        shown.target = renderer.create_surface_target(shown.window.clone(), 64, 48).unwrap();
        shown.views = vec![add_view(&mut shown.gpu, shown.target, Viewport::FULL)];
        let work = shown.frames(2);
        assert!(work.presents == 2 && work.queue_waits <= 1, "{work:?}");
    }
    shown.assert_shows_the_offscreen_picture();
}

#[test]
fn a_destroyed_target_lets_go_of_its_window_once_its_last_frame_is_shown() {
    let mut shown = Windowed::new(64, 48);
    assert_eq!(std::sync::Arc::strong_count(&shown.window), 2);
    shown.gpu.renderer.destroy_target(shown.target).unwrap();
    super::x11::eventually("the swapchain has retired", || {
        assert_eq!(shown.frames(1).presents, 0);
        (std::sync::Arc::strong_count(&shown.window) == 1).then_some(())
    });
}
