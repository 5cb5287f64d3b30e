//! Several views on a target: each keeps to its own pixels, and owes nothing to the others.

use crate::support::*;
use farview::{
    Background, Exposure, GiMode, GiPath, Rect, RenderTargetId, RenderViewId, ShadowSettings, Viewport, prelude::*,
};

fn colored_view(gpu: &mut Gpu, target: RenderTargetId, viewport: impl Into<Viewport>, color: Color) -> RenderViewId {
    let view = gpu.add_view(target, viewport, yard_pose());
    gpu.view(view).settings.background = Some(Background::Color(color));
    view
}

#[test]
fn four_equal_views_match_a_lone_one_and_exposure_changes_only_its_own() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let lone = gpu.lone_view(67, yard.camera);
    let expected = gpu.color(lone);
    assert_detailed(&expected);

    let target = gpu.add_target(134, 134);
    let quarters = [(0, 0), (67, 0), (0, 67), (67, 67)].map(|(x, y)| Rect::new(x, y, 67, 67));
    let views = quarters.map(|quarter| gpu.add_view(target, quarter, yard.camera));
    let picture = gpu.picture(target);
    quarters.iter().for_each(|&quarter| assert_same(&picture.crop(quarter), &expected, "a quarter"));

    gpu.view(views[1]).settings.exposure = Some(Exposure::Ev100(8.0));
    let picture = gpu.picture(target);
    assert_eq!(quarters.map(|quarter| picture.crop(quarter) == expected), [true, false, true, true]);
}

#[test]
fn each_view_has_its_own_background_and_the_gap_has_the_clear_colour() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(100, 64);
    gpu.renderer.target_mut(target).unwrap().clear_color = Color::WHITE;
    let layout = [
        (Rect::new(0, 0, 41, 64), Color::RED, RED),
        (Rect::new(59, 3, 41, 57), Color::BLUE, BLUE),
        (Rect::new(9, 11, 13, 7), Color::GREEN, GREEN),
    ];
    for (rect, color, _) in layout {
        colored_view(&mut gpu, target, rect, color);
    }
    // One without a background of its own leaves all of them showing.
    gpu.add_view(target, Viewport::FULL, yard_pose());
    for (at, pixel) in gpu.picture(target).pixels() {
        assert_eq!(pixel, layout.iter().rfind(|view| covers(view.0, at)).map_or(WHITE, |view| view.2), "at {at}");
    }
}

#[test]
fn views_stack_by_slot_index_even_when_a_slot_is_reused() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(64, 64);
    let lower = colored_view(&mut gpu, target, Rect::new(0, 0, 40, 64), Color::RED);
    colored_view(&mut gpu, target, Rect::new(24, 0, 40, 64), Color::BLUE);
    let row = |gpu: &mut Gpu| [4, 32, 60].map(|x| gpu.picture(target).at(x, 0));
    assert_eq!(row(&mut gpu), [RED, BLUE, BLUE]);
    gpu.renderer.destroy_view(lower).unwrap();
    assert_eq!(row(&mut gpu), [BLACK, BLUE, BLUE]);
    let newest = colored_view(&mut gpu, target, Rect::new(0, 0, 40, 64), Color::GREEN);
    assert_eq!(row(&mut gpu), [GREEN, BLUE, BLUE]);
    assert_eq!(gpu.color(newest).count(GREEN), 40 * 64, "a view's own colour is read before higher ones are drawn");
}

#[test]
fn overlapping_views_give_the_same_bytes_from_every_fresh_renderer() {
    let launch = || {
        let mut gpu = Gpu::new();
        let yard = gpu.world.add_yard(Transform::IDENTITY);
        let target = gpu.add_target(96, 96);
        gpu.add_view(target, Rect::new(0, 0, 70, 70), yard.camera);
        gpu.add_view(target, Rect::new(26, 26, 70, 70), from(-3.0, 1.0, 2.0));
        gpu.picture(target)
    };
    let first = launch();
    assert_detailed(&first);
    (1..20).for_each(|number| assert_same(&launch(), &first, &format!("launch {number}")));
}

#[test]
fn a_view_on_another_target_changes_nothing_in_the_first_and_both_have_shadows() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let first = gpu.lone_view(64, yard.camera);
    let alone = gpu.color(first);
    let views = [first, gpu.lone_view(80, from(1.0, 4.0, -4.0))];
    let shadowed = gpu.colors(views);
    assert_same(&shadowed[0], &alone, "the first view");

    views.iter().for_each(|&view| gpu.view(view).settings.shadows = Some(ShadowSettings::OFF));
    for (lit, shadowed) in gpu.colors(views).iter().zip(&shadowed) {
        let darkened = lit.data.iter().zip(&shadowed.data).filter(|(lit, dark)| lit[0].saturating_sub(dark[0]) > 40);
        assert!(darkened.count() > 20);
    }
}

#[test]
fn more_views_upload_no_mesh_build_no_pipeline_and_take_memory_by_area() {
    let mut gpu = Gpu::with(|options| options.has_fixed_views = false);
    gpu.world.add(Transform::IDENTITY, PrimitiveShape::Cube, Material::default());
    gpu.world.add_sun(DVec3::ONE);
    let away = Transform::from_xyz(0.0, 0.0, -3.0);
    let mut lone = None;
    for (columns, rows) in [(1, 1), (2, 1), (5, 2), (8, 8)] {
        let target = gpu.add_target(240, 240);
        let count = columns * rows;
        for index in 0..count {
            let width = 1.0 / f64::from(columns);
            let height = 1.0 / f64::from(rows);
            let x = f64::from(index % columns) * width;
            let y = f64::from(index / columns) * height;
            gpu.add_view(
                target,
                Viewport::Fraction { x, y, width, height },
                if index == 0 { yard_pose() } else { away },
            );
        }
        assert!(gpu.picture(target).count(BLACK) < 240 * 240);
        let (_, bytes) = gpu.settled_memory();
        let statistics = gpu.renderer.statistics();
        let (lone_bytes, pipelines) = *lone.get_or_insert((bytes, statistics.pipelines));
        assert_eq!((statistics.mesh_uploads, statistics.pipelines), (1, pipelines));
        // Sizes are rounded up by an eighth, and a device may pad each of a view's two images to 64 KiB.
        let each = u64::from(SMALL_SHADOWS.cascades * SMALL_SHADOWS.size.pow(2)) * 4 * 9 / 8 + (128 << 10);
        assert!(bytes <= lone_bytes + (count - 1) as u64 * each, "{bytes} bytes for {count} views, {lone_bytes} for 1");
        gpu.renderer.destroy_target(target).unwrap();
    }
}

#[test]
fn a_scissor_and_the_targets_edge_crop_a_view_without_moving_it() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let target = gpu.add_target(64, 64);
    let viewport = Rect::new(-9, 13, 64, 64);
    let scissor = Rect::new(-30, 21, 71, 99);
    gpu.renderer.target_mut(target).unwrap().clear_color = Color::BLUE;
    let views = [gpu.lone_view(64, yard.camera), gpu.add_view(target, viewport, yard.camera)];
    views.iter().for_each(|&view| gpu.view(view).settings.background = Some(Background::Color(Color::RED)));
    gpu.view(views[1]).scissor = Some(scissor);

    let [whole, own] = gpu.colors(views);
    let visible = Rect::new(0, 21, 41, 43);
    let picture = gpu.picture(target);
    let in_view = Rect::new(9, 8, 41, 43);
    assert_same(&picture.crop(visible), &whole.crop(in_view), "inside the scissor");
    assert!(picture.pixels().all(|(at, pixel)| covers(visible, at) || pixel == BLUE));
    assert!(
        own.pixels()
            .zip(&whole.data)
            .all(|((at, own), &whole)| own == if covers(in_view, at) { whole } else { [0; 4] })
    );
}

#[test]
fn views_that_share_a_target_by_fractions_leave_no_gap_at_any_size() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(1, 1);
    let views = [(0.0, 0.3), (0.3, 0.2), (0.5, 0.5)].map(|(x, width)| {
        colored_view(&mut gpu, target, Viewport::Fraction { x, y: 0.0, width, height: 1.0 }, Color::RED)
    });
    for width in [5, 63, 65, 101] {
        gpu.renderer.resize_target(target, width, 8).unwrap();
        assert_eq!(gpu.picture(target).count(RED), width as usize * 8);
        assert_eq!(views.map(|view| gpu.projection(view).size().x).iter().sum::<u32>(), width);
    }
}

#[test]
fn a_pose_override_and_a_field_of_view_act_as_the_camera_would_and_leave_the_world_alone() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let other = gpu.world.spawn((from(-2.0, 1.0, 3.0), Camera::perspective(35.0)));
    let views = [gpu.lone_view(64, yard.camera), gpu.lone_view(64, other)];
    let revision = gpu.world.revision();
    let [before, _] = gpu.colors(views);

    let view = gpu.view(views[0]);
    view.pose_override = Some(from(-2.0, 1.0, 3.0));
    view.fov_y_degrees = Some(35.0);
    let [flown, expected] = gpu.colors(views);
    assert_alike(&flown, &expected, "the override");
    let view = gpu.view(views[0]);
    view.pose_override = None;
    view.fov_y_degrees = None;
    assert_same(&gpu.color(views[0]), &before, "the camera's own pose");
    assert!(gpu.world.revision() == revision && flown != before);
}

#[test]
fn a_views_history_grows_until_it_is_cut_or_resized() {
    let mut gpu = Gpu::new();
    let view = gpu.lone_view(64, yard_pose());
    let after_a_frame = |gpu: &mut Gpu| {
        gpu.frame();
        gpu.view(view).history_frames()
    };
    assert_eq!([(); 2].map(|()| after_a_frame(&mut gpu)), [1, 2]);
    gpu.view(view).cut_history();
    assert_eq!([(); 2].map(|()| after_a_frame(&mut gpu)), [1, 2]);
    gpu.view(view).viewport = Rect::new(0, 0, 32, 32).into();
    assert_eq!(after_a_frame(&mut gpu), 1);

    let snapshot = gpu.world.snapshot();
    let stack = gpu.renderer.effective_stack(view, &snapshot).unwrap();
    assert_eq!(
        (stack.settings.shadows, stack.requested_gi, stack.effective_gi),
        (SMALL_SHADOWS, GiMode::Auto, GiPath::Raster)
    );
}

#[test]
fn views_drawn_together_deliver_what_each_would_alone() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let target = gpu.add_target(200, 80);
    let layout = [(0, 64, yard.camera.into()), (64, 80, overhead(5.0)), (144, 51, from(-3.0, 0.7, 1.0).into())];
    let alone = layout.map(|(_, size, camera)| {
        let view = gpu.lone_view(size, camera);
        gpu.outputs(view)
    });
    let views = layout.map(|(x, size, camera)| gpu.add_view(target, Rect::new(x, 0, size, size), camera));
    for (view, alone) in views.into_iter().zip(&alone) {
        gpu.outputs(view).assert_same_as(alone, &format!("{view:?}"));
    }
}
