//! F5, F8 and Apply.

use super::user::{CTRL, User, assert_detailed, assert_same};
use egui::{Key, PointerButton, vec2};
use farview::{AntiAliasing, Exposure, ViewCamera};
use image::RgbaImage;
use std::fs;

fn lit_scene() -> User {
    let mut user = User::with_device(1.0);
    ["Plane", "Cube", "Point light"].into_iter().for_each(|kind| _ = user.add(kind));
    user.press(Key::O);
    user.click("Settings");
    user
}

fn owner(user: &User) -> ViewCamera {
    let gpu = user.graphics.gpu.as_ref().unwrap();
    gpu.session.renderer.view(gpu.views.slots[0].view).unwrap().camera
}

fn brightness(picture: &RgbaImage) -> f64 {
    picture.pixels().map(|pixel| f64::from(pixel[1])).sum::<f64>() / picture.pixels().len() as f64
}

#[test]
fn edit_and_play_give_the_same_pixels_in_every_frame_and_leave_thumbnails_alone() {
    let mut user = lit_scene();
    let edited = user.settled_picture();
    let camera = ViewCamera::Entity(user.entity("Camera"));
    let thumbnail = user.thumbnail();
    assert_detailed(&edited);
    assert_detailed(&thumbnail);
    for (key, is_possessed) in [(Key::F5, true), (Key::F8, false), (Key::F8, true), (Key::F5, false)] {
        user.press(key);
        assert_same(&user.picture(), &edited, &format!("in the frame after {key:?}"));
        assert_eq!(owner(&user) == camera, is_possessed);
        assert_same(&user.thumbnail(), &thumbnail, &format!("in a thumbnail after {key:?}"));
    }

    user.drag(PointerButton::Primary, user.on_nothing(), user.on_nothing() + vec2(60.0, 0.0));
    let turned = user.picture();
    assert!(turned != edited);
    user.press(Key::F5);
    assert_same(&user.picture(), &edited, "from the scene's camera");
    user.press(Key::F8);
    assert_same(&user.picture(), &turned, "from the editor's camera");
}

#[test]
fn no_frame_across_f5_f8_or_apply_is_unlit_with_effects_that_have_a_history() {
    let mut user = lit_scene();
    user.change_settings(|it| {
        it.exposure = Exposure::AUTO;
        it.anti_aliasing = AntiAliasing::Taa;
        it.samples = 2;
    });
    user.look();
    let first = user.picture();
    assert_detailed(&first);
    let apply = |user: &mut User| {
        user.fill("Sun shadows", &["1"]);
        user.click("Apply");
    };
    let steps: [&dyn Fn(&mut User); 5] =
        [&|it| it.press(Key::F5), &|it| it.press(Key::F8), &apply, &|it| it.press(Key::F8), &|it| it.press(Key::F5)];
    for (index, step) in steps.iter().enumerate() {
        step(&mut user);
        for _ in 0..2 {
            let ratio = brightness(&user.picture()) / brightness(&first);
            assert!((ratio - 1.0).abs() < 0.01, "a frame after step {index} is {ratio} times as bright");
        }
    }
    assert_eq!(user.graphics.stack(0).unwrap().0.settings.shadows.cascades, 1);
}

/// Writes `lift.gltf`, whose node `car` rests at a height of 5 m, and rises from 0 to 2 m in 2 s.
fn write_lift(user: &User) {
    let model = serde_json::json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "car", "translation": [0, 5, 0] }],
        "animations": [{
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
            "samplers": [{ "input": 0, "output": 1 }],
        }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR" },
            { "bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 32 }],
        "buffers": [{ "byteLength": 32, "uri": "lift.bin" }],
    });
    fs::write(user.path("lift.bin"), bytemuck::bytes_of(&[0_f32, 2.0, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0])).unwrap();
    fs::write(user.path("lift.gltf"), model.to_string()).unwrap();
}

#[test]
fn the_pose_of_play_is_never_saved_and_stopping_keeps_a_parts_override() {
    let mut user = User::new();
    write_lift(&user);
    let text = r#"Scene(entities: [(model: (path: "lift.gltf"))])"#;
    user.open_text(text);
    let car = user.entity("car");
    user.document.edit_one("Move", car, |it| it.transform.translation.y = 7.0).unwrap();
    user.press(Key::F5);
    user.chord(CTRL, Key::S);
    let parts = r#""lift.gltf", parts: {"car": (translation: (0.0, 7.0, 0.0))}"#;
    assert_eq!(user.read("written.ron"), text.replace(r#""lift.gltf""#, parts));
    assert!(user.components("car").transform.translation.y <= 2.0, "it still plays");
    user.press(Key::F5);
    assert_eq!(user.components("car").transform.translation.y, 7.0);
}

#[test]
fn play_runs_the_animation_and_takes_no_edit_and_stopping_restores_the_scene() {
    let mut user = User::new();
    write_lift(&user);
    user.open("lift.gltf");
    let height = |user: &User| user.components("car").transform.translation.y;
    let state = user.document.state();

    user.press(Key::F5);
    let start = height(&user);
    let then = user.host.time;
    user.host.time += 3.0;
    user.look();
    assert!((height(&user) - (start + user.host.time - then - 2.0)).abs() < 1e-5, "it loops");
    assert!(user.next_frame().is_some() && user.title().contains("(playing)"));
    user.press(Key::Delete);
    user.chord(CTRL, Key::Z);
    user.assert_sees("cannot be edited while it plays");

    user.press(Key::F5);
    assert_eq!((height(&user), user.document.state()), (5.0, state));
}
