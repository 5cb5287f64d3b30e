//! Swapchains that go out of date, and surfaces, windows and devices that are lost.

use super::{Windowed, Work, add_view};
use farview::{
    Error, Frame, Viewport,
    test_hooks::{InjectFaults, SurfaceFault},
};

/// The work of the frame that meets the fault. The next one must rebuild, and the rest be as if nothing had happened.
fn recover_from(fault: SurfaceFault) -> Work {
    let mut shown = Windowed::new(64, 48);
    shown.gpu.renderer.inject_surface_fault(shown.target, fault).unwrap();
    let faulty = shown.frames(1);
    shown.add_cube();
    assert_eq!(shown.frames(1), Work::of(1, 1));
    assert_eq!(shown.frames(5), Work::of(5, 0));
    shown.assert_shows_the_offscreen_picture();
    faulty
}

#[test]
fn out_of_date_from_acquire_skips_one_frame_and_rebuilds() {
    assert_eq!(recover_from(SurfaceFault::AcquireOutOfDate), Work::of(0, 0));
}

#[test]
fn out_of_date_from_present_rebuilds_at_the_next_boundary() {
    assert_eq!(recover_from(SurfaceFault::PresentOutOfDate), Work::of(1, 0));
}

#[test]
fn a_lost_surface_is_made_anew() {
    assert_eq!(recover_from(SurfaceFault::Lost), Work::of(0, 0));
}

#[test]
fn a_window_destroyed_under_the_renderer_gives_a_plain_error_and_other_targets_go_on() {
    let mut shown = Windowed::new(64, 48);
    let doomed = shown.window.display.open(200, 40, 40);
    let target = shown.gpu.renderer.create_surface_target(doomed.clone(), 40, 40).unwrap();
    add_view(&mut shown.gpu, target, Viewport::FULL);
    shown.frames(2);

    doomed.destroy();
    shown.add_cube();
    for frame in 0..10 {
        if frame == 5 {
            shown.gpu.renderer.resize_target(target, 50, 50).unwrap();
        }
        // A driver need not notice until it is asked about the window.
        let outcome = shown.gpu.run_frame(Frame::complete(0.0));
        assert!(matches!(outcome, Err(Error::Surface(_))) || (frame < 5 && outcome.is_ok()), "{frame}: {outcome:?}");
    }
    shown.gpu.renderer.destroy_target(target).unwrap();
    shown.assert_shows_the_offscreen_picture();
    assert_eq!(shown.frames(3), Work::of(3, 0));
}

#[test]
fn a_window_that_is_already_gone_gives_a_plain_error() {
    let mut shown = Windowed::new(64, 48);
    let gone = shown.window.display.open(200, 40, 40);
    gone.destroy();
    let made = shown.gpu.renderer.create_surface_target(gone, 40, 40);
    let outcome = made.and_then(|_| shown.gpu.run_frame(Frame::complete(0.0)));
    assert!(matches!(outcome, Err(Error::Surface(_))), "{outcome:?}");
}

#[test]
fn a_window_is_drawn_again_after_a_lost_device() {
    let mut shown = Windowed::new(64, 48);
    shown.gpu.renderer.inject_device_loss();
    assert!(matches!(shown.gpu.run_frame(Frame::complete(0.0)), Err(Error::DeviceLost)));
    shown.gpu.renderer.reopen_device().unwrap();
    shown.add_cube();
    assert_eq!(shown.frames(3), Work::of(3, 0));
    shown.assert_shows_the_offscreen_picture();
}
