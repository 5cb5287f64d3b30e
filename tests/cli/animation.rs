//! `render`'s `--time`, `--range` and `--animation`.

use super::{
    Folder, fails_saying,
    scene::{ROOF, animated, bare_model, courtyard},
    succeeds,
};
use serde_json::{Value, json};

#[test]
fn a_time_draws_that_moment_of_the_chosen_animation_and_the_last_pose_holds() {
    let folder = Folder::with(&animated(courtyard(0.0)));
    for (options, depth) in [
        ("", 3.0),
        ("--time 0.5", 2.25),
        ("--time 60", 1.5),
        ("--animation rise", 2.5),
        ("--animation 1 --time 1", 4.5),
    ] {
        folder.render(&format!("-o out.png --aov depth {options}"));
        let found = folder.exr("out.depth.exr").f32("Z", ROOF);
        assert!((found - depth).abs() < 1e-4, "`{options}`: {found}");
    }
}

#[test]
fn a_frame_has_the_same_number_and_bytes_in_any_range() {
    for (scene, options) in [(bare_model(), "--origin 1e9,0,0"), (courtyard(0.0), "--animation crane")] {
        let [whole, parts] = [(); 2].map(|()| Folder::with(&animated(scene.clone())));
        let sequence = format!("-o out.png --aov depth,id --fps 2 {options} --range");
        whole.render(&format!("{sequence} 0.5..2"));
        parts.render(&format!("{sequence} 1.2..2"));
        parts.render(&format!("{sequence} 0.5..1.2"));

        let names = (1..4).flat_map(|frame| ["depth.exr", "id.exr", "png"].map(|end| format!("out.0000{frame}.{end}")));
        let names: Vec<String> = names.chain(["scene.gltf".into()]).collect();
        assert_eq!((&whole.listing(), &parts.listing()), (&names, &names));
        names.iter().for_each(|name| assert!(whole.read(name) == parts.read(name), "{name} differs"));
        assert!(whole.png("out.00002.png") != whole.png("out.00003.png"));
        assert!(whole.png("out.00002.png") == whole.picture(&format!("{options} --time 1")));
    }
}

#[test]
fn the_framing_takes_in_the_whole_animation_and_a_pipe_gets_no_progress_bar() {
    let mut scene = bare_model();
    scene["scenes"][0]["nodes"] = json!([1]);
    let folder = Folder::with(&animated(scene));
    let output =
        folder.drawing("render scene.gltf -o out.png --range 0..3 --fps 0.5 --report out.json").output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8(output.stderr).unwrap()), (Some(0), String::new()));
    let [first, last] = ["out.00000.json", "out.00001.json"].map(|name| folder.json(name));
    assert_eq!(first["views"], last["views"]);
    for report in [first, last] {
        assert_eq!(Vec::from_iter(report["ids"].as_object().unwrap().values()), ["roof"]);
    }
}

#[test]
fn info_and_the_error_for_an_unknown_animation_list_those_there_are() {
    let folder = Folder::with(&animated(courtyard(0.0)));
    let render = |options| folder.drawing(&format!("render scene.gltf -o out.png {options}"));
    fails_saying(
        &mut render("--animation walk"),
        &["scene.gltf", r#"no animation "walk""#, r#"0 ("rise"), 1 ("crane")"#],
    );
    fails_saying(&mut render("--range 0.1..0.2 --fps 1"), &["holds no frame"]);
    assert!(succeeds(&mut folder.farview("info scene.gltf")).contains("animation 1: crane, 2.000 s"));
    let info: Value = serde_json::from_str(&succeeds(&mut folder.farview("info scene.gltf --json"))).unwrap();
    assert_eq!(info["file"]["animations"][0], json!({ "name": "rise", "duration": 2.0 }));
}
