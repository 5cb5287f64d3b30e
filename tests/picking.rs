//! What an editor asks of a view: picks, outlines, lines on the background, and diagnostic pictures.

use crate::support::*;
use farview::{
    AntiAliasing, DebugView, Error, Layers, ObjectSource, Overlay, Pick, Pixels, Rect, RenderViewId, ShadowSettings,
    glam::DVec2, prelude::*,
};
use std::collections::HashSet;

fn pick(gpu: &mut Gpu, view: RenderViewId, x: u32, y: u32) -> Pick {
    let ticket = gpu.renderer.pick(view, x, y).unwrap();
    gpu.frame();
    ticket.wait().unwrap().middle()
}

fn picked(gpu: &mut Gpu, view: RenderViewId, x: u32, y: u32) -> Option<ObjectSource> {
    let id = pick(gpu, view, x, y).id;
    gpu.world.snapshot().object(id)
}

#[test]
fn a_pick_changes_at_the_very_pixel_where_an_edge_is_at_the_origin_and_far_out() {
    let mut gpu = Gpu::new();
    for site in [DVec3::ZERO, DVec3::splat(1e9)] {
        // Eight pixels to the metre: it covers columns 20 to 27 and rows 8 to 15.
        let place = Transform::from_translation(site + DVec3::new(1.0, 0.0, -0.5));
        let cube = Some(ObjectSource::Entity(gpu.world.add(place, PrimitiveShape::Cube, Material::default())));
        let view = gpu.lone_view(32, overhead(4.0));
        let above = Transform::from_translation(site + DVec3::Y * 5.0).looking_at(site, DVec3::NEG_Z);
        gpu.view(view).pose_override = Some(above);
        for (inside, outside) in [((20, 8), (19, 8)), ((20, 8), (20, 7)), ((27, 15), (28, 15)), ((27, 15), (27, 16))] {
            assert_eq!(picked(&mut gpu, view, inside.0, inside.1), cube, "{inside:?} at {site}");
            let Pick { id, depth, .. } = pick(&mut gpu, view, outside.0, outside.1);
            assert_eq!((id, depth), (0, f32::INFINITY));
        }
        assert!((pick(&mut gpu, view, 24, 12).depth - 4.5).abs() < 1e-4);
        gpu.renderer.destroy_view(view).unwrap();
    }
}

#[test]
fn a_pick_of_each_pixel_agrees_with_the_ids_and_depths_under_jitter_in_bands_and_off_the_corner() {
    let mut gpu = Gpu::with(|options| options.test_limits.band_pixels = 24 * 8);
    gpu.world.add_yard(Transform::IDENTITY);
    let target = gpu.add_target(40, 40);
    gpu.add_view(target, Rect::new(0, 0, 9, 9), overhead(4.0));
    let view = gpu.add_view(target, Rect::new(11, 7, 24, 20), yard_pose());
    let ids = gpu.ids(view);
    let depths = gpu.depth(view);
    assert_eq!(HashSet::<&u32>::from_iter(&ids.data).len(), 4, "three objects and the background");

    gpu.view(view).settings.anti_aliasing = Some(AntiAliasing::Taa);
    gpu.run_frame(Frame::realtime(0.0)).unwrap();
    let tickets = Vec::from_iter((0..24 * 20).map(|index| gpu.renderer.pick(view, index % 24, index / 24).unwrap()));
    gpu.run_frame(Frame::realtime(0.1)).unwrap();
    for (index, ticket) in tickets.iter().enumerate() {
        let picked: Vec<_> = ticket.wait().unwrap().data.iter().map(|pick| (pick.id, pick.depth)).collect();
        assert_eq!(picked, [(ids.data[index], depths.data[index])], "{index}");
    }
    assert_eq!(gpu.renderer.statistics().queue_waits, 0);
}

#[test]
fn a_pick_obeys_the_layers_of_its_view_and_fails_outside_it() {
    let mut gpu = Gpu::new();
    let [floor, roof] =
        [0.0, 1.0].map(|y| gpu.world.add(Transform::from_xyz(0.0, y, 0.0), Mesh::plane(9.0), Material::default()));
    gpu.world.get_mut::<MeshRenderer>(roof).unwrap().layers = Layers(2);
    let view = gpu.lone_view(16, overhead(4.0));
    assert_eq!(picked(&mut gpu, view, 15, 15), Some(ObjectSource::Entity(roof)));
    gpu.view(view).settings.layers = Layers(1);
    assert_eq!(picked(&mut gpu, view, 15, 15), Some(ObjectSource::Entity(floor)));

    let tickets = [(16, 0), (0, 16), (u32::MAX, u32::MAX)].map(|(x, y)| gpu.renderer.pick(view, x, y).unwrap());
    gpu.frame();
    assert!(tickets.iter().all(|ticket| matches!(ticket.try_read(), Err(Error::NotDrawn))));
}

#[test]
fn an_outline_lies_within_two_pixels_outside_what_is_seen_of_its_objects() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    // It hides a part of the cube.
    gpu.world.add(
        Transform::from_xyz(0.3, 0.9, 0.9).with_scale(DVec3::splat(0.4)),
        PrimitiveShape::Cube,
        Material::default(),
    );
    let target = gpu.add_target(70, 60);
    let place = Rect::new(5, 3, 61, 53);
    let view = gpu.add_view(target, place, yard_pose());
    let plain = gpu.outputs(view);
    let snapshot = gpu.world.snapshot();
    let is_cube = |id| snapshot.object(id) == Some(ObjectSource::Entity(yard.cube));
    let cube: Vec<DVec2> = plain.ids.pixels().filter(|&(_, id)| is_cube(id)).map(|(at, _)| at).collect();
    assert!(cube.len() > 100);

    let others = [yard.lights, yard.cube, yard.camera].map(ObjectSource::Entity);
    gpu.view(view).overlay.outline(others, Color::GREEN);
    let outlined = gpu.outputs(view);
    for ((at, pixel), &before) in outlined.color.pixels().zip(&plain.color.data) {
        match cube.iter().map(|inside| inside.distance(at)).fold(f64::INFINITY, f64::min) {
            0.0 | 3.0.. => assert_eq!(pixel, before, "at {at}"),
            ..=2.0 => assert_eq!(pixel, GREEN, "at {at}"),
            _ => assert!(pixel[1] >= before[1] && pixel != GREEN, "the soft edge at {at}"),
        }
    }
    assert!(outlined.radiance == plain.radiance && outlined.ids == plain.ids);
    assert!(gpu.picture(target).pixels().all(|(at, pixel)| covers(place, at) || pixel == BLACK));
    gpu.view(view).overlay.clear();
    assert_same(&gpu.color(view), &plain.color, "after clearing");
}

#[test]
fn a_background_line_is_hidden_by_objects_and_other_lines_are_not() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(2.0), glowing(Color::BLUE, 1.2));
    let target = gpu.add_target(40, 40);
    let view = gpu.add_view(target, Rect::new(5, 3, 32, 32), overhead(4.0));
    unexposed(&mut gpu.view(view).settings);
    let overlay = &mut gpu.view(view).overlay;
    overlay.line(DVec3::new(1.5, 1.0, -9.0), DVec3::new(1.5, 1.0, 9.0), Color::GREEN, 2.0);
    overlay.line(DVec3::new(0.0, -1.0, -9.0), DVec3::new(0.0, -1.0, 9.0), Color::GREEN, 2.0);
    overlay.background_line(DVec3::new(-9.0, 1.0, 0.0), DVec3::new(9.0, 1.0, 0.0), Color::RED, 4.0);
    let layers = [
        (Rect::new(27, 0, 2, 32), GREEN),
        (Rect::new(15, 0, 2, 32), GREEN),
        (Rect::new(8, 8, 16, 16), BLUE),
        (Rect::new(0, 14, 32, 4), RED),
    ];
    for (at, pixel) in gpu.color(view).pixels() {
        assert_eq!(pixel, layers.iter().find(|it| covers(it.0, at)).map_or(BLACK, |it| it.1), "at {at}");
    }
}

#[test]
fn a_line_covers_as_much_as_its_width_wherever_it_lies_between_pixels() {
    let mut gpu = Gpu::new();
    let view = gpu.lone_view(32, overhead(4.0));
    for (width, z) in [(0.5, 0.0), (1.0, 0.03), (1.5, 0.1), (4.0, 0.05)] {
        gpu.view(view).overlay.clear();
        gpu.view(view).overlay.line(DVec3::new(-9.0, 0.0, z), DVec3::new(9.0, 0.0, z + 0.4), Color::WHITE, width);
        let picture = gpu.color(view);
        for x in 0..32 {
            let covered: f32 = (0..32).map(|y| f32::from(picture.at(x, y)[0]) / 255.0).sum();
            assert!((covered - width).abs() < 0.03, "{covered} of column {x} for a width of {width}");
        }
    }
}

fn debug_picture(gpu: &mut Gpu, view: RenderViewId, debug_view: DebugView) -> Pixels<[u8; 4]> {
    gpu.view(view).settings.debug_view = Some(debug_view);
    gpu.color(view)
}

#[test]
fn the_views_of_normals_and_depth_follow_their_formulas_and_touch_no_other_view() {
    let mut gpu = Gpu::new();
    gpu.world.add_yard(Transform::IDENTITY);
    let target = gpu.add_target(64, 32);
    let [view, other] = [0, 32].map(|left| gpu.add_view(target, Rect::new(left, 0, 32, 32), yard_pose()));
    let plain = gpu.outputs(view);
    let [normals, depths] = [DebugView::Normals, DebugView::Depth].map(|it| debug_picture(&mut gpu, view, it));
    let bytes = |color: DVec3| (color.extend(1.0) * 255.0).round().to_array().map(|channel| channel as u8);
    for (index, &depth) in plain.depth.data.iter().enumerate() {
        let normal = if depth.is_finite() { vector(plain.normals.data[index]) * 0.5 + 0.5 } else { DVec3::ZERO };
        let grey = DVec3::splat(2.0 / (2.0 + f64::from(depth).sqrt()));
        assert!(steps_between(normals.data[index], bytes(normal)) <= 1, "the normal of pixel {index}");
        assert!(steps_between(depths.data[index], bytes(grey)) <= 1, "the depth of pixel {index}");
    }
    assert_detailed(&normals);
    assert_same(&gpu.radiance(view), &plain.radiance, "radiance");
    assert_same(&gpu.color(other), &plain.color, "the view beside it");
}

#[test]
fn each_meshlet_and_each_cascade_has_a_colour_of_its_own() {
    let mut gpu = Gpu::new();
    // Shading dims all channels alike, so their order and ratio tell a colour.
    let hue = |[r, g, b, _]: [u8; 4]| DVec3::new(r.into(), g.into(), b.into()).normalize();
    let hues = |picture: Pixels<[u8; 4]>| {
        let mut distinct: Vec<DVec3> = Vec::new();
        for hue in picture.data.into_iter().filter(|&pixel| pixel != BLACK).map(hue) {
            distinct.extend(distinct.iter().all(|known| known.distance(hue) > 0.03).then_some(hue));
        }
        distinct.len()
    };
    let floor = gpu.world.add(Transform::IDENTITY, Mesh::plane(400.0), Material::default());
    gpu.world.add_sun(direction(60.0, 0.0));
    let view = gpu.lone_view(64, from(0.0, 2.0, 4.0));
    assert_eq!(hues(debug_picture(&mut gpu, view, DebugView::Meshlets)), 1, "two triangles are one meshlet");
    for cascades in [0, 1, 2] {
        gpu.view(view).settings.shadows = Some(ShadowSettings::new(cascades, 64, 20.0));
        let picture = debug_picture(&mut gpu, view, DebugView::Cascades);
        let [r, g, b, _] = picture.showing(&gpu.projection(view), DVec3::NEG_Z * 30.0);
        assert!(r == g && g == b && r > 0, "it is grey past the last");
        assert_eq!(hues(picture), cascades as usize + 1);
    }

    gpu.world.despawn(floor).unwrap();
    gpu.world.add(Transform::IDENTITY, Mesh::uv_sphere(2.0, 64, 32), Material::default());
    gpu.view(view).settings.detail_error = Some(0.0);
    let count = hues(debug_picture(&mut gpu, view, DebugView::Meshlets));
    assert!(count >= 8, "{count} colours on the near side of 4,000 triangles");
}

#[test]
fn the_key_that_no_object_can_have_outlines_nothing() {
    let is_empty = |key| changed(Overlay::default(), |it| it.outline([ObjectSource::Key(key)], Color::RED)).is_empty();
    assert_eq!([0, u32::MAX - 1, u32::MAX].map(is_empty), [false, false, true]);
}
