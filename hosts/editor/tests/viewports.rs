//! Cameras, picking, gizmos, overlays and thumbnails.

use super::user::{CTRL, User, assert_detailed, assert_same};
use crate::editor::{layout::Tab, theme};
use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, vec2};
use farview::{
    ObjectSource, Transform,
    glam::{DQuat, DVec2, DVec3},
    test_hooks::InjectFaults,
};
use image::{Rgba, RgbaImage, imageops::crop_imm};

/// A cube on a floor, with a camera and light, all so far out along each axis.
fn yard(offset: f64) -> String {
    format!(
        r#"Scene(project: Inline(gi: Raster, shadows: (cascades: 1, size: 256, distance: 20)), entities: [
            (name: "Yard", translation: ({offset}, {offset}, {offset}), children: [
                (name: "Floor", scale: (4, 1, 4), mesh: (shape: Plane)),
                (name: "Cube", translation: (0, 0.5, 0), mesh: (shape: Cube, material: Inline(albedo: (0.1, 0.1, 0.6)))),
                (name: "Sun", translation: (-1.5, 2, 0), rotation: Euler(-50, 20, 0), directional_light: (illuminance: 2000)),
                (lighting: (intensity: 200)),
                (translation: (3, 3, 5), rotation: LookAt(0, 0.5, 0), camera: Perspective(fov_y_degrees: 45)),
            ]),
        ])"#
    )
}

impl User {
    fn select_named(&mut self, name: &str) {
        let entity = self.entity(name);
        self.document.select(Some(entity), false);
        self.look();
    }
}

fn count(picture: &RgbaImage, color: egui::Color32) -> usize {
    picture.pixels().filter(|pixel| pixel.0 == color.to_array()).count()
}

#[test]
fn at_a_scale_of_one_and_a_half_the_drawable_is_the_panel_and_a_click_selects_to_the_pixel() {
    let mut user = User::with_device(1.5);
    user.open_text(&yard(1e9));
    let gpu = user.graphics.gpu.as_mut().unwrap();
    let view = gpu.views.slots[0].view;
    let target = gpu.views.slots[0].target;
    let ids = gpu.session.renderer.read_ids(view).unwrap();
    let colors = gpu.session.renderer.read_color(view).unwrap();
    let shown = user.picture();
    let ids = ids.wait().unwrap();
    assert!(shown.as_raw() == colors.wait().unwrap().data.as_flattened(), "each texel is one pixel of the window");
    let size = user.graphics.gpu.as_ref().unwrap().session.renderer.target(target).unwrap().size();
    assert!((size.x as f32 - user.panel(Tab::Viewport(0)).width() * 1.5).abs() <= 1.0);

    let snapshot = user.document.snapshot();
    let cube = user.entity("Cube");
    let floor = user.entity("Floor");
    let is_cube = |x, y| snapshot.object(ids.get(x, y).unwrap()) == Some(ObjectSource::Entity(cube));
    let middle_x = size.x / 2;
    let middle_y = size.y / 2;
    let left = (0..size.x).find(|&x| is_cube(x, middle_y)).unwrap();
    let bottom = (0..size.y).rfind(|&y| is_cube(middle_x, y)).unwrap();
    for (x, y, expected) in
        [(left, middle_y, cube), (left - 1, middle_y, floor), (middle_x, bottom + 1, floor), (middle_x, bottom, cube)]
    {
        user.press(Key::Escape);
        user.click_at(user.on_pixel(DVec2::new(x.into(), y.into())));
        user.wait_for_pick();
        assert_eq!(user.document.selection, [expected], "at {x}, {y}");
    }
    let selected = user.picture();
    for color in [theme::SELECTED, theme::AXES[0], theme::AXES[1], theme::AXES[2]] {
        assert!(count(&shown, color) == 0 && count(&selected, color) > 100, "the outline or an arrow is {color:?}");
    }

    let icon = user.on_point(user.document.frame(user.entity("Sun")).translation);
    user.host.modifiers = Modifiers::SHIFT;
    user.click_at(icon);
    assert_eq!(user.document.selection, [cube, user.entity("Sun")]);
    user.host.modifiers = Modifiers::NONE;
    user.click_at(user.on_nothing());
    user.wait_for_pick();
    assert_eq!(user.document.selection, []);
}

#[test]
fn the_camera_moves_alike_a_billion_metres_out_and_never_changes_the_world() {
    let mut user = User::with_device(1.0);
    user.press(Key::O);
    let journeys = [0.0, 1e9].map(|offset| {
        user.open_text(&yard(offset));
        let revision = user.document.world().revision();
        let spot = user.on_nothing();
        let mut poses = vec![user.viewports[0].pose()];
        let mut note = |user: &User| poses.push(user.viewports[0].pose());
        for button in [PointerButton::Primary, PointerButton::Secondary] {
            user.drag(button, spot, spot + vec2(40.0, 20.0));
            note(&user);
        }
        user.host.send(Event::MouseWheel {
            unit: MouseWheelUnit::Line,
            delta: vec2(0.0, 2.0),
            modifiers: Modifiers::NONE,
        });
        note(&user);
        user.chord(Modifiers::SHIFT, Key::F);
        for fly_direction in [DVec3::NEG_Z, DVec3::ZERO] {
            user.fly_direction = fly_direction;
            user.look();
        }
        user.press(Key::Escape);
        note(&user);
        user.select_named("Cube");
        user.press(Key::F);
        note(&user);
        assert!(user.document.world().revision() == revision && !user.document.is_unsaved());
        let local = poses.into_iter().map(|pose| Transform { translation: pose.translation - offset, ..pose });
        (Vec::from_iter(local), user.picture())
    });
    let [(near, near_picture), (far, far_picture)] = journeys;
    for (near, far) in near.iter().zip(&far) {
        assert!(near.translation.abs_diff_eq(far.translation, 1e-6) && near.rotation.abs_diff_eq(far.rotation, 1e-9));
    }
    assert_detailed(&near_picture);
    let differs = |(a, b): &(&Rgba<u8>, &Rgba<u8>)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 1);
    assert!(
        near_picture.pixels().zip(far_picture.pixels()).filter(differs).count() < near_picture.pixels().len() / 500
    );

    let [start, orbited, panned, zoomed, flown, framed] = near[..] else { panic!() };
    let ahead = |from: Transform, to: DVec3| (to - from.translation).normalize().dot(from.forward());
    assert!(orbited.rotation != start.rotation && ahead(orbited, DVec3::Y * 0.5) > 1.0 - 1e-9);
    assert!(panned.rotation == orbited.rotation && ahead(orbited, panned.translation).abs() < 1e-9);
    assert!(ahead(panned, zoomed.translation) > 1.0 - 1e-9 && ahead(zoomed, flown.translation) > 1.0 - 1e-9);
    assert!(ahead(framed, DVec3::Y * 0.5) > 1.0 - 1e-9 && framed.translation.length() < 4.0);
}

#[test]
fn a_camera_above_a_planet_circles_what_it_looks_at() {
    let mut user = User::new();
    user.open_text(
        "Scene(project: Inline(), entities: [
            (translation: (0, -7e6, 0), scale: (1.2e7, 1.2e7, 1.2e7), mesh: (shape: Sphere)),
            (mesh: (shape: Cube)),
            (translation: (0, 30, 40), rotation: LookAt(0, 0, 0), camera: Perspective()),
        ])",
    );
    user.drag(PointerButton::Primary, user.on_nothing(), user.on_nothing() + vec2(200.0, 0.0));
    let eye = user.viewports[0].pose().translation;
    assert!(eye.x < -10.0 && (eye.length() - 50.0).abs() < 1e-6, "{eye}");
}

#[test]
fn the_gizmos_move_rotate_and_scale_with_snapping_at_the_origin_and_far_out() {
    let mut user = User::with_device(1.0);
    for offset in [0.0, 1e9] {
        user.open_text(&yard(offset));
        user.select_named("Cube");
        let transform = |user: &User| user.components("Cube").transform;
        let origin = DVec3::Y * 0.5 + offset;
        let length = user.screen_projection(0).metres_per_point(origin).unwrap() * 84.0;
        let drag = |user: &mut User, key, from: DVec3, to: DVec3| {
            user.press(key);
            let from = user.on_point(origin + from);
            let to = user.on_point(origin + to);
            user.drag(PointerButton::Primary, from, to);
            let after = transform(user);
            user.chord(CTRL, Key::Z);
            assert!(!user.document.is_unsaved(), "a drag is one step");
            after
        };
        let x = DVec3::X * length * 0.8;
        let flat = DVec3::new(1.0, 0.0, 1.0) * length * 0.38;
        let free = drag(&mut user, Key::W, x, x + DVec3::X * 0.7).translation;
        assert!((free.x - 0.7).abs() < 0.03 && (free.y, free.z) == (0.5, 0.0), "{free}");

        user.tools.snaps = true;
        assert_eq!(drag(&mut user, Key::W, x, x + DVec3::X * 0.7).translation, DVec3::new(0.75, 0.5, 0.0));
        let slid = drag(&mut user, Key::W, flat, flat + DVec3::new(-1.05, 0.0, 0.45));
        assert_eq!(slid.translation, DVec3::new(-1.0, 0.5, 0.5));
        assert_eq!(drag(&mut user, Key::R, x, x * 1.52).scale, DVec3::new(1.5, 1.0, 1.0));
        let [from, to] = [20_f64, 63.0].map(|degrees| DQuat::from_rotation_y(degrees.to_radians()) * DVec3::Z * length);
        let turned = drag(&mut user, Key::E, from, to).rotation;
        assert!(turned.abs_diff_eq(DQuat::from_rotation_y(45_f64.to_radians()), 1e-12), "{turned}");
        user.tools.snaps = false;

        user.press(Key::W);
        let from = user.on_point(origin + x);
        let to = user.on_point(origin + x * 2.0);
        user.hold(PointerButton::Primary, from, to);
        assert!(user.document.is_unsaved());
        user.press(Key::Escape);
        user.host.button(to, PointerButton::Primary, false);
        assert!(!user.document.is_unsaved() && user.document.active().is_some(), "Escape calls the drag off");
    }
}

#[test]
fn a_settled_editor_redraws_only_its_ui_until_a_lost_device_takes_its_pictures() {
    let mut user = User::with_device(1.0);
    user.add("Cube");
    let settled = user.settled_picture();
    let submissions = user.statistics().submissions;
    let row = user.find(Tab::Hierarchy, "Sun").center();
    user.host.send(Event::PointerMoved(row));
    assert_same(&user.picture(), &settled, "without a change");
    assert_eq!(user.statistics().submissions, submissions + 1);

    let thumbnail = user.thumbnail();
    assert_detailed(&thumbnail);
    assert!(!user.path("recovery").exists());
    user.graphics.gpu.as_mut().unwrap().session.renderer.inject_device_loss();
    assert_same(&user.settled_picture(), &settled, "on the new device");
    assert_same(&user.thumbnail(), &thumbnail, "in a thumbnail on the new device");
    user.assert_sees("device was lost");
    let copy = user.path("recovery").read_dir().unwrap().next().unwrap().unwrap().path().join("scene.ron");
    assert!(std::fs::read_to_string(copy).unwrap().contains("Cube"), "the loss has left a recovery copy");
}

#[test]
fn the_diagnostics_show_the_stack_the_costs_what_is_left_out_and_the_normals() {
    let mut user = User::with_device(1.0);
    user.resize(1280, 900);
    user.open_text(&yard(0.0));
    user.select_named("Cube");
    user.click("Traced");
    user.click("Diagnostics");
    // A narrow viewport is quicker to draw.
    let edge = user.panel(Tab::Viewport(0)).right_center() + vec2(1.0, 0.0);
    user.drag(PointerButton::Primary, edge, edge - vec2(600.0, 0.0));
    user.settle();
    for (label, value) in
        [("Requested", "Raster"), ("Ray tracing", "not requested"), ("Entities", "6"), ("Triangles", "14")]
    {
        assert_eq!(user.values(label)[0].0, value);
    }
    ["GPU memory", "tone map", "shade", "Cube: excluded"].into_iter().for_each(|words| user.assert_sees(words));
    user.click("Lit");
    user.click("Normals");
    assert!(user.picture().pixels().any(|pixel| pixel[0].abs_diff(128) <= 1 && pixel[1] == 255), "the cube's top");
}

#[test]
fn thumbnails_show_their_assets_and_follow_an_edit() {
    let mut user = User::with_device(1.0);
    user.resize(640, 1100);
    user.click("Panels");
    user.click("Perspective viewport");
    user.open("sail.gltf");
    user.add("Sphere");
    user.fill("Name", &["Paint"]);
    let mut colors = Vec::new();
    for albedo in ["#ff0000", "#0000ff"] {
        user.fill("Albedo", &[albedo]);
        user.settle();
        let whole = user.screenshot();
        let [material, model] = ["Paint", "sail.gltf"].map(|label| {
            let caption = user.find(Tab::Assets, label).center_top();
            crop_imm(&whole, caption.x as u32 - 28, caption.y as u32 - 60, 56, 56).to_image()
        });
        assert_detailed(&material);
        assert!(model.pixels().filter(|pixel| pixel[1] > 80).count() > 300, "the sail is seen");
        colors.push(*material.get_pixel(28, 34));
    }
    assert!(colors[0][0] / 2 > colors[0][2] && colors[1][2] / 2 > colors[1][0], "{colors:?}");
}

#[test]
fn an_orthographic_view_sees_what_an_edit_puts_far_above_and_a_drag_keeps_its_direction() {
    let mut user = User::with_device(1.0);
    user.open_text(&yard(0.0));
    user.press(Key::Num7);
    let before = user.viewports[0].pose();
    user.drag(PointerButton::Primary, user.on_nothing(), user.on_nothing() + vec2(10.0, 0.0));
    assert!(user.viewports[0].pose().rotation == before.rotation && user.viewports[0].pose() != before);
    user.select_named("Cube");
    user.fill("Position Y", &["500"]);
    user.press(Key::Escape);
    let place = user.on_point(DVec3::ZERO);
    user.click_at(place);
    user.wait_for_pick();
    assert_eq!(user.document.selection, [user.entity("Cube")]);
}
