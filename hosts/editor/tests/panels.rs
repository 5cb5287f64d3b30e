//! The hierarchy, the inspector and the project's settings.

use super::user::{CTRL, User, named};
use crate::editor::{document::Template, layout::Tab};
use egui::{Event, FontId, Key, Modifiers, PointerButton, vec2};
use farview::{
    Camera, Color, Exposure, VolumeShape,
    glam::{DQuat, DVec3},
    load_scene,
};

fn top_names(user: &User) -> Vec<String> {
    let document = &user.document;
    document.world().children(document.root()).map(|entity| document.components(entity).label()).collect()
}

#[test]
fn all_that_the_add_menu_makes_can_be_saved_and_opened() {
    let mut user = User::new();
    for template in Template::ALL.concat() {
        let kind = template.components(DVec3::ZERO, &Default::default()).label();
        let entity = user.add(&kind);
        let components = user.document.components(entity);
        assert!(components.label().starts_with(&kind));
        assert!(user.ctx.fonts_mut(|fonts| fonts.has_glyphs(&FontId::default(), components.kind().0)), "{kind}'s icon");
    }
    let names = top_names(&user);
    let path = user.path("all.ron");
    assert_eq!((names.len(), names[8].as_str()), (15, "Sun 2"));
    user.save_as(path);
    let mut other = user.again();
    other.open("all.ron");
    assert_eq!(top_names(&other), names);
}

#[test]
fn the_inspector_takes_and_shows_every_digit_of_a_position_and_euler_degrees_as_typed() {
    let mut user = User::new();
    user.add("Cube");
    user.fill("Position X", &["1000000000.0000001"]);
    user.fill("Position Z", &["-0.30000000000000004 m"]);
    user.fill("Rotation", &["120", "30", "0"]);
    user.fill("Scale", &["2", "-1", "1e-3"]);
    let transform = user.components("Cube").transform;
    assert_eq!(transform.translation, DVec3::new(1e9_f64.next_up(), 0.5, -(0.1 + 0.2)));
    assert_eq!(transform.scale, DVec3::new(2.0, -1.0, 1e-3));
    let turned = DQuat::from_rotation_y(30_f64.to_radians()) * DQuat::from_rotation_x(120_f64.to_radians());
    assert!(transform.rotation.abs_diff_eq(turned, 1e-12));
    ["1000000000.0000001 m", "-0.30000000000000004 m", "120°"].into_iter().for_each(|text| user.assert_sees(text));
}

#[test]
fn the_inspector_edits_materials_lights_cameras_and_volumes() {
    let mut user = User::new();
    user.add("Sphere");
    user.fill("Albedo", &["#ff0000"]);
    user.fill("Metallic", &["1"]);
    user.fill("Roughness", &["0.25"]);
    user.fill("Emissive", &["00ff00"]);
    user.fill("Intensity", &["40"]);
    image::RgbImage::new(2, 2).save_with_format(user.path("Lueur à nous.PNG"), image::ImageFormat::Png).unwrap();
    let path = user.path("scene 2.ron");
    user.save_as(path);
    user.click_at(user.values("Emissive map")[0].1.center());
    user.choose("Lueur à nous.PNG");
    let material = user.components("Sphere").mesh.unwrap().material.get();
    assert_eq!((material.albedo, material.metallic, material.roughness), (Color::RED, 1.0, 0.25));
    assert_eq!((material.emissive, material.emissive_intensity), (Color::GREEN, 40.0));
    assert_eq!(material.emissive_texture.as_ref().unwrap().texture.path(), Some(&*user.path("Lueur à nous.PNG")));

    user.add("Spot light");
    user.fill("Intensity", &["75 cd"]);
    user.fill("Outer angle", &["10"]);
    let light = user.components("Spot light").spot_light.unwrap();
    assert_eq!((light.intensity, light.inner_degrees, light.outer_degrees), (75.0, 10.0, 10.0));

    user.select("Camera");
    user.fill("Field of view", &["70"]);
    assert_eq!(user.components("Camera").camera, Some(Camera::perspective(70.0)));

    user.add("Volume");
    user.fill("Size", &["1", "2", "4"]);
    user.click("Exposure");
    user.fill("    EV100", &["3"]);
    let volume = user.components("Volume").volume.unwrap();
    assert_eq!(volume.shape, VolumeShape::Box(DVec3::new(1.0, 2.0, 4.0)));
    assert_eq!(volume.settings.exposure, Some(Exposure::Ev100(3.0)));

    user.chord(CTRL, Key::S);
    assert!(!user.document.is_unsaved() && load_scene(user.path("scene 2.ron")).unwrap().warnings().is_empty());
}

#[test]
fn what_a_field_cannot_take_is_named_and_changes_nothing() {
    let mut user = User::new();
    user.add("Cube");
    let state = user.document.state();
    for (label, text, complaint) in [
        ("Position X", "1,5", "\"1,5\" is not a number"),
        ("Position X", "NaN", "\"NaN\" is not a number"),
        ("Scale", "1e999", "\"1e999\" is not a number"),
        ("Albedo", "réd", "\"réd\" is not a colour"),
        ("Metallic", "-2", "-2 is not between 0 and 1"),
    ] {
        user.fill(label, &[text]);
        user.assert_sees(complaint);
        assert_eq!(user.document.state(), state, "{text}");
    }
}

#[test]
fn looking_at_every_kind_of_entity_and_entering_its_fields_changes_nothing() {
    let mut user = User::new();
    user.open("scene.ron");
    for entity in Vec::from_iter(user.document.tree(user.document.root()).skip(1)) {
        user.document.select(Some(entity), false);
        user.look();
        user.click_at(user.values("Position X")[0].1.center());
        let tab =
            Event::Key { key: Key::Tab, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE };
        (0..24).for_each(|_| user.host.send(tab.clone()));
        user.press(Key::Escape);
        assert!(!user.document.is_unsaved(), "{}", user.document.components(entity).label());
    }
    user.click("Settings");
    assert!(user.sees("For the whole project") && !user.document.is_unsaved());
}

#[test]
fn a_half_typed_value_goes_to_its_own_entity_and_into_a_save() {
    let mut user = User::new();
    user.add("Cube");
    let path = user.path("cube.ron");
    user.save_as(path);
    for (text, saves) in [("7.25", true), ("8.5", false)] {
        user.click_at(user.values("Position Y")[0].1.center());
        user.host.send(Event::Text(text.into()));
        if saves { user.chord(CTRL, Key::S) } else { user.select("Sun") }
    }
    assert!(user.read("cube.ron").contains("7.25"));
    assert_eq!(["Cube", "Sun"].map(|name| user.components(name).transform.translation.y), [8.5, 2.5]);
}

#[test]
fn the_hierarchy_renames_reparents_reorders_duplicates_hides_and_deletes() {
    let mut user = User::new();
    let cube = user.add("Cube");
    let ball = user.add("Sphere");
    user.press(Key::F2);
    user.enter("Ball");
    user.select("Cube");
    user.fill("Position X", &["1e9"]);
    user.fill("Scale", &["2", "2", "2"]);
    let before = user.document.frame(ball);
    let row = |user: &User, name| user.find(Tab::Hierarchy, name).center();
    user.drag(PointerButton::Primary, row(&user, "Ball"), row(&user, "Cube"));
    assert_eq!((user.document.world().parent(ball), user.document.frame(ball)), (Some(cube), before));

    user.drag(PointerButton::Primary, row(&user, "Cube"), row(&user, "Ball"));
    user.assert_sees("cannot go under itself");
    user.drag(PointerButton::Primary, row(&user, "Cube"), row(&user, "Camera") - vec2(0.0, 9.0));
    user.chord(CTRL, Key::D);
    assert_eq!(top_names(&user), ["Cube", "Cube 2", "Camera", "Sun", "Ambient light"]);
    assert_eq!(user.document.tree(user.entity("Cube 2")).count(), 2);

    user.press(Key::H);
    assert!(user.document.is_hidden(user.entity("Cube 2")) && !user.document.is_hidden(cube));
    user.press(Key::Delete);
    user.select("Cube");
    user.select_too("Sun");
    user.press(Key::Delete);
    assert_eq!(top_names(&user), ["Camera", "Ambient light"]);
    assert_eq!((named(&user.document, "Ball"), user.document.snapshot().triangle_count()), (None, 0));
}

#[test]
fn a_long_hierarchy_lays_out_only_the_rows_on_show_and_follows_the_selection() {
    let mut user = User::new();
    let rows: String = (0..5000).map(|index| format!("(name: \"Row {index}\"),")).collect();
    user.open_text(&format!("Scene(entities: [{rows} (name: \"Shelf\", children: [(name: \"Needle\")])])"));
    assert!(user.graphics.painter.shapes.len() < 400, "{} shapes", user.graphics.painter.shapes.len());
    let needle = user.entity("Needle");
    user.document.select(Some(needle), false);
    user.look();
    user.find(Tab::Hierarchy, "Needle");
    assert!(!user.sees("Row 0"));

    user.click("Find");
    user.enter("row 123");
    assert_eq!(user.texts().iter().filter(|(text, _)| text.starts_with("Row ")).count(), 11);
}

#[test]
fn a_name_from_a_file_is_one_line_of_plain_text() {
    let mut user = User::new();
    let name = format!(r"<b>{{0}}\n\u{{1b}}[31m{}", "é".repeat(100_000));
    user.open_text(&format!("Scene(entities: [(name: \"{name}\")])"));
    let rows = user.texts();
    let (text, place) = rows.iter().find(|(text, _)| text.starts_with(r"<b>{0}\n\u{1b}[31mé")).unwrap();
    assert!(text.len() < 500 && place.height() < 22.0);
    user.click_at(place.center());
    assert!(user.document.active().is_some() && !user.document.is_unsaved());
}

#[test]
fn settings_wait_for_apply_and_can_be_reverted_and_undone() {
    let mut user = User::new();
    let exposure = |user: &User| user.document.world().project_settings().exposure;
    let first = exposure(&user);
    user.click("Settings");
    for (answer, expected) in [("Revert", first), ("Apply", Exposure::Ev100(4.0))] {
        user.fill("    EV100", &["4"]);
        assert!(exposure(&user) == first && user.sees("Not applied yet"));
        user.click(answer);
        assert!(exposure(&user) == expected && !user.sees("Not applied yet"));
    }
    user.chord(CTRL, Key::Z);
    assert_eq!((exposure(&user), user.values("    EV100")[0].0.as_str()), (first, "9.7"));
}
