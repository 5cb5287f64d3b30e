//! What a scene or a project leaves out, in each format version.

use super::{Folder, scene::*, succeeds};
use farview::{RenderSettings, ToneMap, World, load_scene};
use serde_json::{Value, json};

const MODEL: &str = r#"(model: (path: "scene.gltf"))"#;

fn settings(folder: &Folder, arguments: &str) -> Value {
    let options = "-o out.png --size 8x8 --shadow-size 16 --samples 1 --report -";
    let report = succeeds(&mut folder.farview(&format!("render {arguments} {options}")));
    serde_json::from_str::<Value>(&report).unwrap()["views"][0]["settings"].take()
}

#[test]
fn a_project_changes_only_what_it_sets() {
    let folder = Folder::with(&bare_model());
    let fields = "tone_map: Agx, shadows: (cascades: 1), ambient_occlusion: (strength: 0.5)";
    folder.write("project.ron", format!("Project(version: 2, {fields})"));
    folder.write("inline.ron", format!("Scene(project: Inline({fields}), entities: [{MODEL}])"));
    folder.write("named.ron", format!(r#"Scene(project: File("project.ron"), entities: [{MODEL}])"#));
    let mut expected = settings(&folder, "scene.gltf");
    expected["tone_map"] = json!("Agx");
    expected["shadows"]["cascades"] = json!(1);
    expected["ambient_occlusion"]["strength"] = json!(0.5);
    for arguments in ["inline.ron", "named.ron", "scene.gltf --project project.ron"] {
        assert_eq!(settings(&folder, arguments), expected, "{arguments}");
    }

    folder.write("empty.ron", "Project()");
    let [plain, projected] = ["", "--project empty.ron"].map(|option| {
        let arguments = format!("bench scene.gltf --frames 1 --warmup 0 --size 8x8 {option}");
        serde_json::from_str::<Value>(&succeeds(&mut folder.farview(&arguments))).unwrap()["settings"].take()
    });
    assert_eq!(projected, plain);
}

#[test]
fn a_panorama_is_as_bright_in_a_scene_as_through_env() {
    let folder = Folder::with(&bare_model());
    folder.write("dusk.hdr", include_bytes!("../fixtures/version-1/dusk.hdr"));
    folder.write("room.ron", format!(r#"Scene(entities: [{MODEL}, (lighting: (environment: "dusk.hdr"))])"#));
    succeeds(&mut folder.drawing("render room.ron -o scene.exr --background sky"));
    folder.render("-o option.exr --env dusk.hdr");
    assert!((folder.exr("scene.exr").f32("R", BACKGROUND) - 4.0).abs() < 0.1);
    assert!(folder.read("scene.exr") == folder.read("option.exr"));
}

#[test]
fn a_scene_of_version_1_keeps_its_look_before_and_after_a_save() {
    let folder = Folder::with(&bare_model());
    folder.write("dusk.hdr", include_bytes!("../fixtures/version-1/dusk.hdr"));
    let entities = format!(r#"[{MODEL}, (lighting: (environment: "dusk.hdr"))]"#);
    folder.write("old.ron", format!("Scene(version: 1, project: Inline(tone_map: Agx), entities: {entities})"));
    let mut expected = RenderSettings::default().with_tone_map(ToneMap::Agx).with_samples(1);
    expected.shadows.size = 16;
    // A report has the effective settings, and the scene has no air.
    expected.atmosphere = false;
    expected.fog = false;
    let assert_has_its_look = |name: &str| {
        assert_eq!(serde_json::from_value::<RenderSettings>(settings(&folder, name)).unwrap(), expected, "{name}");
        succeeds(&mut folder.drawing(&format!("render {name} -o out.exr --background sky")));
        let nits = folder.exr("out.exr").f32("R", BACKGROUND);
        assert!((nits / (4.0 * 150.0) - 1.0).abs() < 0.03, "{name}: {nits}");
    };
    assert_has_its_look("old.ron");

    let mut world = World::new();
    world.spawn_scene(&load_scene(folder.path("old.ron")).unwrap(), None).unwrap();
    world.spawn((farview::Name::new("added"),));
    for name in ["copy.ron", "old.ron"] {
        world.save_scene(folder.path(name), None).unwrap();
        assert_has_its_look(name);
    }
}
