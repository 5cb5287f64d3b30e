//! The inspector with several entities selected.

use super::user::{CTRL, User};
use crate::editor::layout::Tab;
use egui::{Event, Key, PointerButton, vec2};
use farview::{
    AlphaMode, Camera, Color, Exposure, Layers, Visibility,
    glam::{DQuat, DVec3},
};

const SCENE: &str = r#"Scene(materials: {"oak": (albedo: (0, 0, 1, 0.5), roughness: 0.5)}, entities: [
    (name: "a", translation: (1, 2, 3), rotation: Euler(10, 20, 0), scale: (1, 2, 3), hidden: true,
     mesh: (shape: Sphere, layers: 3, material: Inline(albedo: (1, 0, 0, 0.25), metallic: 1, alpha_mode: Mask(0.3))),
     point_light: (intensity: 5)),
    (name: "b", translation: (4, 2, 6), rotation: Euler(0, 50, 0), mesh: (layers: 1, material: Named("oak"))),
    (name: "c", mesh: (material: Named("oak"))),
    (name: "fore", model: (path: "sail.gltf"), camera: Perspective(z_near: 5, z_far: 900), volume: (priority: 2)),
    (name: "main", model: (path: "sail.gltf"), camera: Perspective(z_far: 10), volume: (settings: (exposure: Ev100(3)))),
])"#;

fn with_selected(first: &str, second: &str) -> User {
    let mut user = User::new();
    user.open_text(SCENE);
    user.select(first);
    user.select_too(second);
    user
}

fn shown(user: &User, label: &str) -> Vec<String> {
    user.values(label).into_iter().map(|(text, _)| text).filter(|text| !text.is_empty()).collect()
}

#[test]
fn it_shows_the_shared_components_and_marks_what_differs_and_looking_changes_nothing() {
    let mut user = with_selected("a", "b");
    for (label, expected) in [
        ("Name", &["mixed"][..]),
        ("Position X", &["mixed"]),
        ("Position Y", &["2 m"]),
        ("Rotation", &["mixed", "mixed", "0°"]),
        ("Scale", &["1", "mixed", "mixed"]),
        ("Shape", &["mixed"]),
        ("Shadows", &["On"]),
        ("Albedo", &["mixed"]),
        ("IOR", &["1.5"]),
    ] {
        assert_eq!(shown(&user, label), expected, "{label}");
    }
    assert!(user.sees("2 entities") && !user.sees("Point light") && !user.sees("Cutoff"));

    user.click_at(user.values("Position X")[0].1.center());
    let tab =
        Event::Key { key: Key::Tab, physical_key: None, pressed: true, repeat: false, modifiers: Default::default() };
    (0..40).for_each(|_| user.host.send(tab.clone()));
    user.press(Key::Escape);
    assert!(!user.document.is_unsaved() && !user.sees("is not a"));
}

#[test]
fn a_change_sets_only_its_own_field_or_axis_in_every_entity_as_one_step() {
    let mut user = with_selected("a", "b");
    let all = |user: &User| ["a", "b"].map(|name| (user.components(name), user.material(name)));
    let before = all(&user);
    let mut check = |act: &dyn Fn(&mut User), change: &dyn Fn(&mut _, &mut farview::Material)| {
        act(&mut user);
        let mut expected = before.clone();
        expected.iter_mut().for_each(|(components, material)| change(components, material));
        assert_eq!(all(&user), expected);
        user.chord(CTRL, Key::Z);
        assert!(all(&user) == before && !user.document.is_unsaved());
    };
    // The active entity has this value already.
    check(&|user| user.fill("Position X", &["4"]), &|it, _| it.transform.translation.x = 4.0);
    check(&|user| user.fill("Scale", &["7"]), &|it, _| it.transform.scale.x = 7.0);
    check(&|user| user.click("Visible"), &|it, _| it.visibility = None);
    check(&|user| user.fill("Albedo", &["#00ff00"]), &|_, it| it.albedo = Color { a: it.albedo.a, ..Color::GREEN });
    check(&|user| user.tick_heading("Sheen"), &|_, it| it.sheen = Some(Default::default()));
    check(&|user| user.pick("Alpha", "Mask"), &|_, it| {
        if it.alpha_mode == AlphaMode::Opaque {
            it.alpha_mode = AlphaMode::Mask(0.5);
        }
    });
    let drag = |user: &mut User| {
        let field = user.values("Roughness")[0].1.center();
        user.drag(PointerButton::Primary, field, field - vec2(60.0, 0.0));
    };
    check(&drag, &|_, it| it.roughness = 0.2);
    let add_layer = |user: &mut User| {
        user.pick("Layers", "2");
        user.press(Key::Escape);
    };
    check(&add_layer, &|it, _| it.mesh.iter_mut().for_each(|mesh| mesh.layers = Layers(mesh.layers.0 | 4)));

    user.fill("Rotation", &["30"]);
    for (name, yaw) in [("a", 20_f64), ("b", 50.0)] {
        let expected = DQuat::from_rotation_y(yaw.to_radians()) * DQuat::from_rotation_x(30_f64.to_radians());
        assert!(user.components(name).transform.rotation.abs_diff_eq(expected, 1e-12), "{name}");
    }
    assert_eq!(user.components("a").visibility, Some(Visibility::Hidden));
}

#[test]
fn components_are_added_where_they_lack_and_shared_materials_can_be_copied() {
    let mut user = with_selected("a", "b");
    user.click("Add a component");
    user.click("Point light");
    let intensities = ["a", "b"].map(|name| user.components(name).point_light.unwrap().intensity);
    assert!(intensities[0] == 5.0 && intensities[1] != 5.0 && shown(&user, "Intensity") == ["mixed"]);
    user.tick_heading("Point light");
    assert_eq!(["a", "b"].map(|name| user.components(name).point_light), [None, None]);

    user.click("Make copies for these");
    user.fill("Roughness", &["0.125"]);
    assert_eq!(["a", "b", "c"].map(|name| user.material(name).roughness), [0.125, 0.125, 0.5]);
}

#[test]
fn cameras_and_volumes_stay_valid_and_keep_their_other_values() {
    let mut user = with_selected("fore", "main");
    user.fill("Far", &["2"]);
    for name in ["fore", "main"] {
        let Some(Camera::Perspective(lens)) = user.components(name).camera else { panic!("{name} has no camera") };
        assert_eq!(lens.z_far, Some(5.0 * 1.001), "{name}");
    }
    user.click_at(user.find(Tab::Inspector, "Exposure").center());
    user.fill("Size", &["9"]);
    let [fore, main] = ["fore", "main"].map(|name| user.components(name).volume.unwrap());
    assert!(fore.settings.exposure.is_some() && main.settings.exposure == Some(Exposure::Ev100(3.0)));
    assert!(fore.priority != main.priority && fore.shape == main.shape);
    user.chord(CTRL, Key::S);
    assert!(!user.document.is_unsaved());
}

#[test]
fn parts_of_two_models_are_repainted_moved_and_reverted_together() {
    let mut user = with_selected("fore", "main");
    let models = user.document.selection.clone();
    user.document.selection = models.iter().flat_map(|&model| user.document.world().children(model)).collect();
    user.look();
    user.fill("Metallic", &["0.25"]);
    user.fill("Position Z", &["3"]);
    user.chord(CTRL, Key::S);
    assert_eq!(user.read("written.ron").matches("Changed(metallic: 0.25)").count(), 2);
    assert!(user.document.selection.iter().all(|&part| user.document.transform(part).translation == DVec3::Z * 3.0));
    user.click("Revert to the model");
    user.chord(CTRL, Key::S);
    assert_eq!(user.read("written.ron"), SCENE);
}
