//! Lines and triangles over a view's finished picture.

use crate::support::*;
use farview::{Background, Exposure, Overlay, Rect, ViewCamera, Viewport, prelude::*};

/// Covers whatever a camera above the floor sees of it.
fn cover_floor(overlay: &mut Overlay, color: Color) {
    overlay.triangle([DVec3::new(-1e3, 0.0, -1e3), DVec3::new(1e3, 0.0, -1e3), DVec3::Z * 1e3], color);
}

#[test]
fn an_overlay_ignores_depth_and_exposure_and_stays_until_cleared() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::from_xyz(0.0, 1.0, 0.0), Mesh::plane(9.0), glowing(Color::BLUE, 1e6));
    let view = gpu.lone_view(64, overhead(4.0));
    unexposed(&mut gpu.view(view).settings);
    gpu.view(view).settings.exposure = Some(Exposure::Ev100(12.0));
    let plain = gpu.outputs(view);
    let revision = gpu.world.revision();

    let overlay = &mut gpu.view(view).overlay;
    overlay.line(DVec3::new(-1.0, 0.0, 1.0), DVec3::new(1.5, 0.0, 1.0), Color::RED, 4.0);
    overlay
        .triangle([DVec3::new(-2.0, 0.0, 0.0), DVec3::new(0.0, 0.0, 0.0), DVec3::new(0.0, 0.0, 900.0)], Color::GREEN);
    for _ in 0..2 {
        let outputs = gpu.outputs(view);
        let layers = [(Rect::new(16, 46, 40, 4), RED), (Rect::new(0, 32, 32, 32), GREEN)];
        for (at, pixel) in outputs.color.pixels() {
            assert_eq!(pixel, layers.iter().find(|layer| covers(layer.0, at)).map_or(BLUE, |layer| layer.1), "at {at}");
        }
        assert!(outputs.depth == plain.depth && outputs.radiance == plain.radiance && outputs.ids == plain.ids);
    }
    gpu.view(view).overlay.clear();
    assert!(gpu.color(view) == plain.color && gpu.world.revision() == revision && gpu.world.len() == 1);
}

#[test]
fn a_translucent_overlay_blends_with_the_picture() {
    let mut gpu = Gpu::new();
    let view = gpu.lone_view(64, overhead(4.0));
    gpu.view(view).settings.background = Some(Background::Color(Color::BLUE));
    cover_floor(&mut gpu.view(view).overlay, Color::rgba(1.0, 0.0, 0.0, 0.4));
    assert!(gpu.color(view).data.iter().all(|&pixel| steps_between(pixel, [102, 0, 153, 255]) <= 1));
}

#[test]
fn an_overlay_lies_on_its_points_a_billion_metres_out_even_from_behind_the_camera() {
    let mut gpu = Gpu::new();
    let [near, far] = [DVec3::ZERO, DVec3::splat(1e9)].map(|site| {
        let pose = Transform::from_translation(site + DVec3::new(0.02, 0.03, 0.05)).looking_at(site, DVec3::Y);
        let view = gpu.lone_view(96, ViewCamera::Fixed(Camera::default().with_depth_range(0.001, None), pose));
        let overlay = &mut gpu.view(view).overlay;
        overlay.line(site - DVec3::Z * 1e6, site + DVec3::Z * 1e6, Color::RED, 3.0);
        overlay.line(site + DVec3::new(1.0, 1.0, 2.0), site + DVec3::new(0.0, 1.0, 2.0), Color::BLUE, 3.0);
        overlay.triangle([0.01 * DVec3::X, 0.02 * DVec3::X, 0.02 * DVec3::Y].map(|corner| site + corner), Color::GREEN);

        let picture = gpu.color(view);
        let projection = gpu.projection(view);
        for z in [-0.05, 0.0, 0.02] {
            assert_eq!(picture.showing(&projection, site + DVec3::Z * z), RED, "{z} along the line at {site}");
        }
        assert_eq!(picture.showing(&projection, site + DVec3::new(0.011, 0.004, 0.0)), GREEN);
        assert!(picture.count(BLUE) == 0 && picture.count(RED) < 96 * 5);
        picture
    });
    assert_alike(&far, &near, "the far overlay");
}

#[test]
fn an_overlay_keeps_to_its_viewport_and_scissor_and_lies_under_higher_views() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(96, 64);
    let lower = gpu.add_view(target, Rect::new(-8, 10, 70, 40), overhead(4.0));
    gpu.view(lower).scissor = Some(Rect::new(5, 0, 91, 45));
    cover_floor(&mut gpu.view(lower).overlay, Color::RED);
    let beside = gpu.add_view(target, Rect::new(70, 0, 60, 20), overhead(4.0));
    cover_floor(&mut gpu.view(beside).overlay, Color::GREEN);
    let higher = gpu.add_view(target, Rect::new(20, 20, 16, 40), overhead(4.0));
    gpu.view(higher).settings.background = Some(Background::Color(Color::BLUE));
    gpu.add_view(target, Viewport::FULL, overhead(4.0));

    let layers =
        [(Rect::new(20, 20, 16, 40), BLUE), (Rect::new(70, 0, 26, 20), GREEN), (Rect::new(5, 10, 57, 35), RED)];
    for (at, pixel) in gpu.picture(target).pixels() {
        assert_eq!(pixel, layers.iter().find(|layer| covers(layer.0, at)).map_or(BLACK, |layer| layer.1), "at {at}");
    }
}
