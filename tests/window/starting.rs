//! How a window starts: on a device that can present, and without waiting for a shader compiler.

use super::{Windowed, x11::eventually};
use crate::support::*;
use farview::{AlphaMode, AntiAliasing, Viewport, prelude::*};

#[test]
fn a_window_shows_nothing_until_every_pipeline_is_built_and_then_builds_none() {
    let mut shown = Windowed::undrawn(Gpu::with(|options| options.has_fixed_views = false), 64, 48, &[Viewport::FULL]);
    let mut held_back = 0;
    // No time limit would suit a software driver with a cold shader cache.
    while shown.statistics().presents == 0 {
        shown.gpu.run_frame(Frame::realtime(0.0)).unwrap();
        let statistics = shown.statistics();
        assert!(statistics.presents == 1 || (statistics.pending_assets > 0 && statistics.submissions == 0));
        held_back += u32::from(statistics.presents == 0);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert!(held_back > 0, "the first frame waited for the pipelines");
    let pipelines = shown.statistics().pipelines;

    let world = &mut shown.gpu.world;
    for (x, alpha_mode) in [(-1.0, AlphaMode::Mask(0.5)), (1.0, AlphaMode::Blend)] {
        let material = changed(patterned(), |material| material.alpha_mode = alpha_mode);
        world.add(Transform::from_xyz(x, 0.5, 0.0), PrimitiveShape::Sphere, material);
    }
    world.add(Transform::from_xyz(0.0, 0.5, 1.0), PrimitiveShape::Sphere, matte(GREY));
    world.spawn((Transform::from_xyz(0.0, 2.0, 0.0), PointLight::new(100.0)));
    shown.gpu.view(shown.views[0]).settings.anti_aliasing = Some(AntiAliasing::Taa);
    eventually("the new things are drawn", || {
        shown.gpu.run_frame(Frame::realtime(0.0)).unwrap();
        (shown.statistics().pending_assets == 0).then_some(())
    });
    assert_eq!(shown.statistics().pipelines, pipelines);
}

#[test]
fn a_renderer_whose_device_cannot_present_moves_to_one_that_can() {
    let gpu = Gpu::with(|options| options.test_limits.default_device_presents = false);
    assert!(!gpu.renderer.device().capabilities.presentation);
    let mut shown = Windowed::undrawn(gpu, 64, 48, &[Viewport::FULL]);
    assert!(shown.gpu.renderer.device().capabilities.presentation);
    shown.frames(1);
    shown.assert_shows_the_offscreen_picture();
}
