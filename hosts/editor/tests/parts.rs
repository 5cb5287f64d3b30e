//! Overrides of a model's parts.

use super::user::{CTRL, User};
use egui::{Key, PointerButton, vec2};
use farview::{Entity, Visibility};

const TWO_SAILS: &str = r#"Scene(entities: [
    (name: "fore", model: (path: "sail.gltf")), // The smaller one.
    (name: "main", model: (path: "sail.gltf")),
])"#;

fn canvas_of(user: &User, model: &str) -> Entity {
    user.document.world().children(user.entity(model)).next().unwrap()
}

fn select_canvas_of(user: &mut User, model: &str) {
    let canvas = canvas_of(user, model);
    user.document.select(Some(canvas), false);
    user.look();
}

#[test]
fn a_part_is_moved_repainted_and_hidden_in_one_copy_alone_and_can_be_reverted() {
    let mut user = User::new();
    user.open_text(TWO_SAILS);
    select_canvas_of(&mut user, "fore");
    user.fill("Position Y", &["2"]);
    user.fill("Roughness", &["0.25"]);
    user.press(Key::H);
    user.chord(CTRL, Key::S);
    let overrides = r#"{"canvas": (translation: (0.0, 2.0, 0.0), hidden: true, material: Changed(roughness: 0.25))}"#;
    let edited = TWO_SAILS.replacen(r#".gltf""#, &format!(r#".gltf", parts: {overrides}"#), 1);
    assert_eq!(user.read("written.ron"), edited);

    user.open("written.ron");
    user.select("fore");
    user.chord(CTRL, Key::D);
    for (model, height, roughness) in [("fore", 2.0, 0.25), ("fore 2", 2.0, 0.25), ("main", 0.0, 1.0)] {
        let canvas = user.document.components(canvas_of(&user, model));
        assert_eq!(canvas.transform.translation.y, height, "{model}");
        assert_eq!(canvas.mesh.unwrap().material.get().roughness, roughness, "{model}");
        assert_eq!(canvas.visibility == Some(Visibility::Hidden), model != "main", "{model}");
    }
    user.chord(CTRL, Key::Z);

    select_canvas_of(&mut user, "fore");
    user.click("Revert to the model");
    user.chord(CTRL, Key::S);
    assert_eq!(user.read("written.ron"), TWO_SAILS);
    user.chord(CTRL, Key::Z);
    user.chord(CTRL, Key::S);
    assert_eq!(user.read("written.ron"), edited);
}

#[test]
fn a_drag_of_a_parts_material_field_is_one_step() {
    let mut user = User::new();
    user.open_text(TWO_SAILS);
    select_canvas_of(&mut user, "main");
    let material = |user: &User| user.document.components(canvas_of(user, "main")).mesh.unwrap().material;
    let own = material(&user);
    let field = user.values("Roughness")[0].1.center();
    user.drag(PointerButton::Primary, field, field - vec2(100.0, 0.0));
    assert_eq!([material(&user).get().roughness, own.get().roughness], [0.5, 1.0]);
    user.chord(CTRL, Key::Z);
    assert!(material(&user) == own && !user.document.is_unsaved());
}

#[test]
fn an_edit_of_a_part_that_a_scene_cannot_store_is_refused_with_the_reason() {
    let mut user = User::new();
    user.open_text(TWO_SAILS);
    select_canvas_of(&mut user, "fore");
    let canvas = canvas_of(&user, "fore");
    let other = user.entity("main");
    let document = &mut user.document;
    let refusals = [
        (document.rename(canvas, "cloth"), "renamed"),
        (document.edit_one("Edit", canvas, |it| it.mesh = None), "lose a component"),
        (document.edit_one("Edit", canvas, |it| it.mesh = Some(Default::default())), "mesh of a part"),
        (document.delete(), "H hides it"),
        (document.duplicate(), "stays where"),
        (document.reparent(other, None), "stays where"),
    ];
    for (refusal, reason) in refusals {
        assert!(refusal.unwrap_err().to_string().contains(reason), "{reason}");
    }
    assert!(!user.document.is_unsaved());
}
