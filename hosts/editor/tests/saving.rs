//! What a save keeps: the file's text, another program's changes, and the shapes of entities.

use super::user::{CTRL, User};
use crate::editor::layout::Tab;
use egui::{Key, PointerButton};
use farview::{Transform, glam::DVec3};
use std::fs;

const YARD: &str = r#"// A yard, with no project of its own.
Scene(
    materials: {"spare": (albedo: (1, 0, 0))},
    entities: [
        (name: "wall", scale: (4, 1, 0.25), mesh: ()), // North.
        (name: "crate", translation: (1, 0.5, 2), rotation: Euler(0, 30, 0), mesh: ()),
        (name: "brick", translation: (2, 1, 1), mesh: ()),
        (name: "eye", camera: Perspective()),
    ],
)
"#;

#[test]
fn a_save_changes_only_the_values_that_were_edited() {
    let mut user = User::new();
    let text = YARD.replace('\n', "\r\n");
    user.open_text(&text);
    user.chord(CTRL, Key::S);
    assert_eq!(user.read("written.ron"), text);

    user.select("crate");
    user.fill("Rotation", &["0", "200"]);
    user.chord(CTRL, Key::S);
    assert_eq!(user.read("written.ron"), text.replace("Euler(0, 30, 0)", "Euler(0, 200.0, 0)"));

    user.change_settings(|settings| settings.samples = 7);
    user.chord(CTRL, Key::S);
    assert!(user.read("written.ron").contains("samples: 7,\r\n"));
}

#[test]
fn recovered_work_keeps_the_text_of_its_file() {
    let mut first = User::new();
    first.open("scene.ron");
    let text = first.read("scene.ron");
    let sun = first.entity("sun");
    first.document.rename(sun, "moon").unwrap();
    first.wait_one_recovery_interval();
    let mut second = first.again();
    drop(first);
    second.start(None);
    second.look();
    second.click("Recover");
    second.wait_for_loads();
    second.chord(CTRL, Key::S);
    assert_eq!(second.read("scene.ron"), text.replace("\"sun\"", "\"moon\""));
}

#[test]
fn a_file_that_another_program_has_changed_is_replaced_only_through_save_as() {
    let mut user = User::new();
    user.open_text(YARD);
    user.add("Sphere");
    let theirs = YARD.replace("North", "South");
    fs::write(user.path("written.ron"), &theirs).unwrap();
    user.chord(CTRL, Key::Q);
    user.click("Save");
    user.assert_sees("another program has changed it");
    user.click("OK");
    assert!(user.read("written.ron") == theirs && user.outcome.is_none() && user.document.is_unsaved());

    let path = user.path("written.ron");
    user.save_as(path);
    user.add("Plane");
    user.chord(CTRL, Key::S);
    assert!(user.read("written.ron").contains("\"Plane\"") && !user.document.is_unsaved());
}

#[test]
fn a_drop_under_an_uneven_scale_keeps_the_shape_or_is_refused() {
    let mut user = User::new();
    user.open_text(YARD);
    let wall = user.entity("wall");
    for (name, is_moved) in [("crate", false), ("brick", true)] {
        let entity = user.entity(name);
        let before = user.document.frame(entity);
        let [from, to] = [name, "wall"].map(|row| user.find(Tab::Hierarchy, row).center());
        user.drag(PointerButton::Primary, from, to);
        assert_eq!(user.document.world().parent(entity) == Some(wall), is_moved, "{name}");
        assert!(user.document.frame(entity).abs_diff_eq(before, 1e-12), "{name}");
        user.assert_sees("\"crate\" cannot keep its shape");
    }

    let eye = user.entity("eye");
    user.document.select(Some(eye), false);
    user.document.reparent(wall, None).unwrap();
    let pose = Transform::from_xyz(3.0, 2.0, 5.0).looking_at(DVec3::ZERO, DVec3::Y);
    user.document.pose(eye, pose).unwrap();
    let frame = user.document.frame(eye);
    assert!(frame.translation.abs_diff_eq(pose.translation, 1e-12));
    assert!((-frame.matrix3.z_axis).normalize().abs_diff_eq(pose.forward(), 1e-12));
}
