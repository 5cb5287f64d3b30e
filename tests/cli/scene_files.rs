//! A scene `.ron` as the input.

use super::{Folder, at, fails_saying, scene::*, succeeds};
use serde_json::{Value, json};

const AROUND_THE_MODEL: &str = r#"Scene(entities: [(model: (path: "scene.gltf"))])"#;

#[test]
fn a_scene_with_its_own_light_gets_none_added_and_one_without_is_lit_as_its_model_is() {
    let folder = Folder::new();
    folder.write("Ma scène.RON", AROUND_THE_MODEL);
    succeeds(folder.drawing("render -o scene.png").arg("Ma scène.RON"));
    assert_eq!(folder.png("scene.png"), folder.picture("--env none"));
    assert_eq!(at(&folder.png("scene.png"), SHADOWED), [0, 0, 0, 255]);

    folder.write("scene.gltf", animated(bare_model()).to_string());
    succeeds(folder.drawing("render -o scene.png --time 1").arg("Ma scène.RON"));
    assert_eq!(folder.png("scene.png"), folder.picture("--time 1"));
}

#[test]
fn env_takes_the_place_of_a_scenes_own_lighting() {
    let folder = Folder::with(&bare_model());
    folder.write("lit.ron", AROUND_THE_MODEL.replace("[", "[(lighting: (color: (1, 0, 0))), "));
    succeeds(&mut folder.drawing("render lit.ron -o scene.png --env 0,5,5"));
    assert_eq!(folder.png("scene.png"), folder.picture("--env 0,5,5"));
}

#[test]
fn info_and_bench_take_a_scene() {
    let folder = Folder::new();
    let more =
        r#"project: Inline(samples: 7), entities: [(name: "mine", camera: Perspective(), mesh: (), spot_light: ()), "#;
    folder.write("room.ron", AROUND_THE_MODEL.replace("entities: [", more));
    let info: Value = serde_json::from_str(&succeeds(&mut folder.farview("info room.ron --json"))).unwrap();
    let file = &info["file"];
    assert_eq!([&file["triangles"], &file["materials"], &file["lights"], &file["project"]["samples"]], [16, 3, 2, 7]);
    assert_eq!(file["camera_names"], json!(["mine", "above", "corner", "low"]));
    let timed = succeeds(&mut folder.drawing("bench room.ron --frames 1 --warmup 0 --size 8x8 --local-shadows 0"));
    assert_eq!(serde_json::from_str::<Value>(&timed).unwrap()["views"], 4);
}

#[test]
fn a_mistake_or_a_missing_asset_fails_a_render() {
    let folder = Folder::new();
    folder.write("bad.ron", "Scene(\n  entities: [(nmae: \"a\")])");
    fails_saying(&mut folder.drawing("render bad.ron -o out.png"), &["bad.ron:2:15", "entities[0].nmae"]);
    fails_saying(&mut folder.farview("info scene.gltf --project bad.ron"), &["bad.ron", "not a project file"]);
    fails_saying(&mut folder.farview("info bad.ron --variant 1"), &["bad.ron", "--variant"]);

    folder.write("lost.ron", AROUND_THE_MODEL.replace("scene.gltf", "gone.glb"));
    let output = folder.drawing("render lost.ron -o out.png").output().unwrap();
    let told = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && told.contains("gone.glb") && told.contains("incomplete"), "{told}");
    assert!(!folder.path("out.png").exists());
    assert!(succeeds(&mut folder.farview("info lost.ron")).contains("gone.glb: No such file"));
}
