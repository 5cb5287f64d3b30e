//! A save changes only the text of what was changed.

use super::{Folder, get, named};
use farview::{MaterialHandle, prelude::*};
use std::fs;

pub const YARD: &str = r#"#![enable(implicit_some)]
// A yard. /* Not a block.
Scene( // No version.
    project: Inline(exposure: Ev100(4), shadows: (cascades: 2)),
    materials: {
        "spare": (albedo_texture: (texture: "../lossy.webp")), // Unused.
        r"brass": (albedo: (0.9, 0.7, 0.3, 1), metallic: 1),
    },
    entities: [
        // Furniture
        (name: "stool", translation: (0, 0, 0), hidden: false, mesh: (material: Inline())),
        (
            name: "table",
            id: "t",
            translation: (1e1, .5, -3), // By the wall.
            rotation: Euler(0, 270, 0),
            mesh: (material: Named("brass")),
            children: [
                (name: "cup", scale: Some(1, 2, 1)),
                // It is chipped.
                (name: "plate", rotation: Quaternion(0, 0.707, 0, 0.707)), // Blue.
            ],
        ),
        (name: "eye", translation: (0, 0, 5), rotation: LookAt(5, 0, 5), camera: Perspective()),
        (name: "fork", parent: "t", model: (path: "./sail.gltf")),

        /* Lights */
        (name: "lamp", point_light: PointLight(intensity: 5e1 /* cd */, range: None))
    ],
)
// The end.
"#;

/// Opens `text` under a root, edits it, and returns what a save makes of it.
pub fn saved(text: &str, edit: impl FnOnce(&mut World, Entity)) -> String {
    let folder = Folder::new();
    let path = folder.write("yard.ron", text);
    let mut world = World::new();
    let root = world.spawn(());
    world.spawn_scene(&load_scene(&path).unwrap(), Some(root)).unwrap();
    edit(&mut world, root);
    world.save_scene(&path, Some(root)).unwrap();
    folder.read("yard.ron")
}

/// Checks that an edit of the yard makes exactly these replacements, with either kind of line break.
#[track_caller]
fn assert_replaces(replacements: &[[&str; 2]], edit: impl Fn(&mut World, Entity)) {
    let mut expected = YARD.to_owned();
    for [old, new] in replacements {
        assert_eq!(expected.matches(old).count(), 1, "{old}");
        expected = expected.replace(old, new);
    }
    for line_break in ["\n", "\r\n"] {
        let text = saved(&YARD.replace('\n', line_break), &edit);
        assert!(text == expected.replace('\n', line_break), "expected:\n{expected}\nsaved:\n{text}");
    }
}

fn change<'a, T: hecs::Component>(world: &'a mut World, name: &str) -> &'a mut T {
    world.get_mut(named(world, name)).unwrap()
}

fn move_under(world: &mut World, name: &str, parent: Entity) {
    world.set_parent(named(world, name), Some(parent)).unwrap();
}

#[test]
fn a_scene_that_is_saved_unchanged_is_the_same_bytes_in_every_encoding() {
    let utf16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let utf16_big_endian = |text: String| text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    type Encode = fn(String) -> Vec<u8>;
    let encodings: [(&str, Encode); 4] = [
        ("", String::into_bytes),
        ("\u{feff}", String::into_bytes),
        ("\u{feff}", utf16),
        ("\u{feff}", utf16_big_endian),
    ];
    let folder = Folder::new();
    let texts = [
        YARD.into(),
        YARD.replacen('\n', "\r\n", 9),
        folder.read("scene.ron"),
        include_str!("../../hosts/examples/room.ron").into(),
        "// Vide, où 🎈.\nScene()".into(),
        "Scene(entities:[(),( ) ,(children:[ ]\n,name:\"a\n  b\")\n/* , */],materials:{})".into(),
    ];
    for (mark, encode) in encodings {
        for text in &texts {
            let bytes = encode(mark.to_owned() + text);
            let path = folder.write("same.ron", &bytes);
            folder.open("same.ron").0.save_scene(&path, None).unwrap();
            let saved = fs::read(&path).unwrap();
            assert!(saved == bytes, "{text}\nbecame\n{}", String::from_utf8_lossy(&saved));
        }
    }
}

#[test]
fn a_changed_value_replaces_only_its_own_text() {
    assert_replaces(&[["(1e1, .5, -3)", "(1e1, 0.75, -3)"]], |world, _| {
        change::<Transform>(world, "table").translation.y = 0.75;
    });
    assert_replaces(&[["Some(1, 2, 1)", "Some(1, 3.0, 1)"]], |world, _| {
        change::<Transform>(world, "cup").scale.y = 3.0
    });
    assert_replaces(&[["5e1 /*", "7.0 /*"]], |world, _| change::<PointLight>(world, "lamp").intensity = 7.0);
    assert_replaces(&[["range: None", "range: 2.0"]], |world, _| change::<PointLight>(world, "lamp").range = Some(2.0));
    assert_replaces(&[["\"cup\"", r#""a \"mug\"""#]], |world, _| change::<Name>(world, "cup").0 = "a \"mug\"".into());
    assert_replaces(&[["hidden: false", "hidden: true"]], |world, _| {
        world.insert(named(world, "stool"), (Visibility::Hidden,)).unwrap();
    });
    assert_replaces(&[["cascades: 2", "cascades: 3"]], |world, _| world.project_settings_mut().shadows.cascades = 3);
    assert_replaces(&[["0.3, 1), metallic: 1", "0.5, 1), metallic: 1, roughness: 0.5"]], |world, _| {
        let brass = get::<MeshRenderer>(world, "table").material;
        brass.replace(Material::metal(Color::rgb(0.9, 0.7, 0.5), 0.5));
    });
}

#[test]
fn a_rotation_keeps_its_form_while_that_gives_it_exactly() {
    assert_replaces(&[["270", "300.0"]], |world, _| {
        change::<Transform>(world, "table").rotation =
            DQuat::from_euler(glam::EulerRot::YXZ, 300_f64.to_radians(), 0.0, 0.0);
    });
    assert_replaces(&[["(0, 0, 5)", "(0, 1.0, 5)"], ["(5, 0, 5)", "(5, 1.0, 5)"]], |world, _| {
        change::<Transform>(world, "eye").translation.y = 1.0;
    });
    assert_replaces(&[["Euler(0, 270, 0)", "Quaternion(0.0, 0.6, 0.0, 0.8)"]], |world, _| {
        change::<Transform>(world, "table").rotation = DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8);
    });
}

#[test]
fn a_field_is_added_or_removed_in_the_style_of_its_neighbours() {
    assert_replaces(&[["270, 0),\n", "270, 0),\n            hidden: true,\n"]], |world, _| {
        world.insert(named(world, "table"), (Visibility::Hidden,)).unwrap();
    });
    assert_replaces(&[["(name: \"cup\", ", "("]], |world, _| drop(world.remove::<Name>(named(world, "cup"))));
    assert_replaces(&[[", camera: Perspective()", ""]], |world, _| _ = world.remove::<Camera>(named(world, "eye")));
    assert_replaces(&[["            mesh: (material: Named(\"brass\")),\n", ""]], |world, _| {
        world.remove::<MeshRenderer>(named(world, "table"));
    });
    let gold = ["materials: {\n", "materials: {\n        \"gold\": (metallic: 1.0),\n"];
    assert_replaces(&[gold, ["Inline())", "Named(\"gold\"))"]], |world, _| {
        let gold = MaterialHandle::named("gold", Material::metal(Color::WHITE, 1.0));
        change::<MeshRenderer>(world, "stool").material = gold;
    });
}

#[test]
fn an_added_or_removed_entity_touches_only_its_own_lines() {
    // It must follow the table's last child, which names its parent by id.
    let spoon = "gltf\")),\n        (\n            name: \"spoon\",\n            parent: \"t\",\n        ),\n";
    assert_replaces(&[["gltf\")),\n", spoon]], |world, _| {
        world.spawn_child(named(world, "table"), (Name::new("spoon"),)).unwrap();
    });
    assert_replaces(&[["None))\n", "None)),\n        (\n            name: \"gate\",\n        )\n"]], |world, root| {
        world.spawn_child(root, (Name::new("gate"),)).unwrap();
    });
    for name in ["stool", "cup", "plate", "eye", "fork"] {
        let line = YARD.split_inclusive('\n').find(|line| line.contains(&format!("(name: {name:?}"))).unwrap();
        assert_replaces(&[[line, ""]], |world, _| world.despawn(named(world, name)).unwrap());
    }
}

#[test]
fn a_moved_entity_takes_its_text_and_its_comment_along() {
    let cup = "                (name: \"cup\", scale: Some(1, 2, 1)),\n";
    assert_replaces(&[[cup, ""], ["// Blue.\n", &format!("// Blue.\n{cup}")]], |world, _| {
        let table = named(world, "table");
        ["cup", "fork"].into_iter().for_each(|name| move_under(world, name, table));
    });
    let plate = "// It is chipped.\n@(name: \"plate\", rotation: Quaternion(0, 0.707, 0, 0.707)), // Blue.\n";
    let indented = |depth: usize| format!("@{plate}").replace('@', &"    ".repeat(depth));
    let children = format!("Perspective(), children: [\n{}        ])", indented(3));
    assert_replaces(&[[&indented(4), ""], ["Perspective())", &children]], |world, _| {
        move_under(world, "plate", named(world, "eye"));
    });
    assert_replaces(&[["parent: \"t\", ", ""]], |world, root| {
        ["fork", "lamp"].into_iter().for_each(|name| move_under(world, name, root));
    });
}

#[test]
fn an_inline_material_that_comes_to_be_shared_takes_its_text_along() {
    let text = r#"Scene(
    entities: [
        (name: "a", mesh: (material: Inline(
            roughness: .5, // Measured.
        ))),
        (name: "b", mesh: ()),
    ],
)"#;
    let expected = r#"Scene(
    materials: {"material": (
        roughness: .5, // Measured.
    )},
    entities: [
        (name: "a", mesh: (material: Named("material"))),
        (name: "b", mesh: (material: Named("material"))),
    ],
)"#;
    let share = |world: &mut World, _| *change(world, "b") = get::<MeshRenderer>(world, "a");
    assert_eq!(saved(text, share), expected);
}

#[test]
fn a_default_that_an_edit_or_another_version_would_change_is_spelled_out() {
    let text = r#"Scene(entities: [(name: "a", lighting: (environment: "studio"), camera: Pinhole())])"#;
    assert_eq!(saved(text, |_, _| {}), text);
    let edited = saved(text, |world, _| {
        change::<Lighting>(world, "a").environment = None;
        *change(world, "a") = Camera::Pinhole(farview::Pinhole::default().with_cx(300.0));
    });
    let expected = text.replace("environment: \"studio\"", "intensity: 1.0, environment: None");
    assert_eq!(edited, expected.replace("Pinhole()", "Pinhole(cx: 300.0, size: (640, 480))"));

    let folder = Folder::new();
    let texts = [("new.ron", text.into()), ("old.ron", text.replace("Scene(", "Scene(version: 1, "))];
    let mut world = World::new();
    for (name, text) in &texts {
        world.spawn_scene(&load_scene(folder.write(name, text)).unwrap(), None).unwrap();
    }
    for (name, _) in texts {
        folder.save(&world, name);
        let (loaded, spawned) = folder.open(name);
        let intensities = spawned.roots.iter().map(|&root| loaded.get::<Lighting>(root).unwrap().intensity);
        assert_eq!(Vec::from_iter(intensities), [1.0, 150.0], "{name}");
    }
}

#[test]
fn a_save_into_another_folder_changes_only_the_relative_paths() {
    let folder = Folder::new();
    let absolute = format!("{:?}", folder.path("dusk.hdr"));
    let text = YARD.replace("camera: Perspective()", &format!("lighting: (environment: {absolute})"));
    folder.write("yard.ron", &text);
    let moved = text.replace("../lossy.webp", "lossy.webp").replace("./sail.gltf", "mes scènes/sail.gltf");
    assert_eq!(folder.save(&folder.open("yard.ron").0, "../yard.ron"), moved);
}

#[test]
fn a_material_or_project_file_keeps_its_text() {
    let folder = Folder::new();
    let text = "Material(\r\n\troughness: 1, // Matt.\r\n\talbedo_texture: (texture: \"./../lossy.webp\"),\r\n)";
    let path = folder.write("m.ron", text);
    Material::load(&path).unwrap().with_metallic(1.0).save(&path).unwrap();
    assert_eq!(folder.read("m.ron"), text.replace("\troughness", "\tmetallic: 1.0,\r\n\troughness"));

    let text = "// Ours.\n".to_owned() + &folder.read("project.ron");
    let path = folder.write("p.ron", &text);
    RenderSettings::load(&path).unwrap().with_samples(9).save(&path).unwrap();
    assert_eq!(folder.read("p.ron"), text.replace("samples: 4", "samples: 9"));
}

#[test]
fn fallback_settings_are_saved_only_once_they_are_changed() {
    let fall_back = |world: &mut World| world.set_fallback_settings(RenderSettings::polished());
    assert_eq!(saved("Scene()", |world, _| fall_back(world)), "Scene()");
    let text = saved("Scene()", |world, _| {
        fall_back(world);
        world.project_settings_mut().samples = 5;
    });
    assert!(text.contains("samples: 5,"), "{text}");
}
