//! What a report says about a file's objects.

use super::{Folder, scene::bare_model, succeeds};
use serde_json::Value;

fn report(folder: &Folder, scene: &str, options: &str) -> Value {
    folder.write("room.ron", scene);
    succeeds(&mut folder.drawing(&format!("render room.ron -o out.png --report r.json {options}")));
    folder.json("r.json")
}

#[test]
fn each_id_has_a_path_of_its_own() {
    let scene = r#"Scene(entities: [
        (name: "east/west", translation: (-7, 0, 0), model: (path: "scene.gltf")),
        (name: "yard", model: (path: "scene.gltf")),
        (name: "yard", translation: (7, 0, 0), model: (path: "scene.gltf")),
    ])"#;
    let report = report(&Folder::with(&bare_model()), scene, "--eye 0,16,1");
    let paths = report["paths"].as_object().unwrap();
    let described = |(id, path): (&String, &Value)| [path, &report["ids"][id]].map(|it| it.as_str().unwrap()).join(" ");
    let mut found = Vec::from_iter(paths.iter().map(described));
    found.sort();
    let copies = ["east\\/west", "yard[0]", "yard[1]"];
    assert_eq!(found, copies.map(|copy| [format!("{copy}/floor floor"), format!("{copy}/roof/[0] roof")]).concat());
}

#[test]
fn an_object_of_zero_scale_and_a_time_without_animation_are_warned_of() {
    let folder = Folder::new();
    let scene = r#"Scene(entities: [(mesh: ()), (name: "dot", mesh: (), scale: (0, 0, 0))])"#;
    let warnings = report(&folder, scene, "--time 1")["warnings"].to_string();
    for words in ["dot is not drawn", "scale of zero", "no animation"] {
        assert!(warnings.contains(words), "{warnings}");
    }
    assert!(succeeds(&mut folder.farview("info room.ron")).contains("dot is not drawn"));
    let output = folder.drawing("render scene.gltf -o out.png --range 0..1 --fps 1").output().unwrap();
    let told = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && told.contains("no animation") && told.contains("--range"), "{told}");
}

#[test]
fn names_and_hiding_are_inherited_through_many_levels() {
    let link = |level: u32| format!(r#"(id: "{}", parent: "{level}"),"#, level + 1);
    let chain = String::from_iter((0..500).map(link));
    let scene = format!(
        r#"Scene(entities: [
            (id: "0", name: "top", hidden: true), {chain}
            (parent: "500", translation: (0, 0, 3), camera: Perspective(), directional_light: ()),
            (mesh: ()),
        ])"#
    );
    let view = report(&Folder::new(), &scene, "")["views"][0].take();
    assert_eq!(view["camera"], "top");
    assert!(view["ev100"].as_f64().unwrap() < 0.0, "it is exposed for the studio, and not for the hidden sun");
}
