//! `--turntable`, `--env-strength` and `--env-rotation`, and scenes that hide a model's lights and cameras.

use super::{
    Folder, assert_alike, at, fails_saying,
    scene::{SUNLIT, bare_model, courtyard},
    succeeds,
};
use serde_json::{Value, json};

fn with_roof_at(x: f64, z: f64) -> Value {
    let mut scene = courtyard(0.0);
    scene["nodes"][1]["translation"] = json!([x, 1, z]);
    scene
}

impl Folder {
    #[track_caller]
    fn render_scene(&self, entities: &str, options: &str) {
        self.write("scene.ron", format!("Scene(entities: [{entities}])"));
        succeeds(&mut self.drawing(&format!("render scene.ron -o out.png {options}")));
    }
}

#[test]
fn a_turntable_turns_the_model_under_its_own_camera_and_sun_in_any_range() {
    let [whole, part] = [(); 2].map(|()| Folder::with(&with_roof_at(1.5, 0.0)));
    // The shadow distance would otherwise be fitted to the whole turn, which moves the shadow's texels.
    let still = "--camera corner --origin 1e9,0,0 --shadow-distance 10";
    let options = format!("-o out.png {still} --turntable 4 --fps 2");
    whole.render(&options);
    assert_eq!(whole.listing(), ["out.00000.png", "out.00001.png", "out.00002.png", "out.00003.png", "scene.gltf"]);
    let turned = Folder::with(&with_roof_at(0.0, 1.5)).picture(still);
    assert_alike(&whole.png("out.00003.png"), &turned);

    part.render(&format!("{options} --range 1.5..60"));
    assert_eq!(part.listing(), ["out.00003.png", "scene.gltf"]);
    assert!(part.read("out.00003.png") == whole.read("out.00003.png"));

    let refused = |more| part.drawing(&format!("render scene.gltf {options} {more}"));
    fails_saying(&mut refused("--range 2..3"), &["no frame of the turn", "2 s"]);
    std::fs::create_dir(part.path("out.00002.png")).unwrap();
    fails_saying(&mut refused(""), &["out.00002.png"]);
    assert!(!part.path("out.00000.png").exists(), "every frame's file is checked first");
}

#[test]
fn a_turntable_keeps_a_long_product_in_view_with_one_camera_and_one_exposure() {
    let folder = Folder::new();
    let plank = "(translation: (5, 0, 0), scale: (0.2, 0.4, 3), mesh: ()),";
    let lamp = "(translation: (8, 3, 3), point_light: (intensity: 50, casts_shadows: false)),";
    folder.render_scene(&[plank, lamp].concat(), "--turntable 6 --background transparent --report out.json");
    let first = &folder.json("out.00000.json")["views"];
    assert!(first[0]["ev100"].is_number());
    let mut least_margin = u32::MAX;
    for frame in 0..6 {
        assert_eq!(&folder.json(&format!("out.0000{frame}.json"))["views"], first);
        let picture = folder.png(&format!("out.0000{frame}.png"));
        let covered = picture.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] > 0);
        least_margin = covered.map(|(x, y, _)| x.min(y).min(63 - x).min(63 - y)).fold(least_margin, u32::min);
    }
    assert!((1..6).contains(&least_margin), "{least_margin} pixels from the edge");
}

#[test]
fn a_turntable_frames_a_round_product_by_its_shape_and_not_by_its_box() {
    let folder = Folder::new();
    folder.render_scene("(mesh: (shape: Sphere))", "--turntable --time 0.5 --background transparent");
    let picture = folder.png("out.png");
    let width = (0..64).filter(|&x| at(&picture, (x, 32))[3] > 0).count();
    assert!((58..=62).contains(&width), "{width} of 64 pixels, with a margin of 5%");
}

#[test]
fn a_turntables_exposure_is_the_automatic_one_for_a_scene_that_is_the_same_all_round() {
    let folder = Folder::with(&courtyard(0.0));
    assert_alike(
        &folder.picture("--ev100 auto --cascades 0 --turntable --time 1"),
        &folder.picture("--ev100 auto --cascades 0"),
    );
}

#[test]
fn the_environments_strength_scales_the_default_lighting_and_not_the_exposure() {
    let folder = Folder::with(&bare_model());
    let [full, half] = ["", "--env-strength 0.5"].map(|option| {
        folder.render(&format!("-o out.exr --eye 0,6,0.1 --report out.json {option}"));
        (folder.exr("out.exr").f32("G", SUNLIT), folder.json("out.json")["views"][0]["ev100"].clone())
    });
    assert!((half.0 / full.0 - 0.5).abs() < 0.005 && half.1 == full.1, "{half:?}, {full:?}");
    for bad in ["--env-strength -1", "--env-strength nan", "--env-rotation inf", "--turntable 0"] {
        let output = folder.farview(&format!("render scene.gltf -o out.png {bad}")).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{bad}");
    }
}

#[test]
fn turning_the_environment_and_the_camera_together_changes_nothing() {
    let folder = Folder::new();
    // The second shares its entity with a mesh, which must not turn.
    for entities in ["(mesh: ())", r#"(mesh: (), lighting: (environment: "studio"))"#] {
        let [before, after] = ["--eye 0.5,1,2", "--eye 2,1,-0.5 --env-rotation -270"].map(|options| {
            folder.render_scene(entities, &format!("--cascades 0 {options}"));
            folder.png("out.png")
        });
        assert_ne!(at(&before, (32, 36)), at(&before, (32, 22)), "the cube's faces are lit differently");
        assert_alike(&before, &after);
    }
}

#[test]
fn hidden_cameras_are_drawn_only_when_they_are_named() {
    let folder = Folder::new();
    let model = r#"(model: (path: "scene.gltf", parts: {"above": (hidden: true)}))"#;
    for (option, expected) in [("", &["corner"][..]), ("--camera all", &["corner", "low"]), ("--camera 0", &["above"])]
    {
        folder.render_scene(model, &format!("--report out.json {option}"));
        let report = folder.json("out.json");
        assert_eq!(
            Vec::from_iter(report["views"].as_array().unwrap().iter().map(|view| &view["camera"])),
            Vec::from_iter(expected.iter().copied())
        );
    }
}

#[test]
fn a_model_whose_lights_and_cameras_are_off_is_lit_and_framed_as_if_it_had_none() {
    let bare = Folder::with(&bare_model()).picture("");
    let folder = Folder::new();
    for fields in ["lights: false, cameras: false", r#"cameras: false, parts: {"[0]": (hidden: true)}"#] {
        folder.render_scene(&format!(r#"(model: (path: "scene.gltf", {fields}))"#), "");
        assert!(folder.png("out.png") == bare, "{fields}");
    }
}

#[test]
fn a_product_has_the_shadow_of_its_environment_and_the_blur_of_its_turn() {
    let folder = Folder::with(&courtyard(0.0));
    let partly_covered = |options: &str| {
        let plain = "--env studio --background transparent --aa none --ao off --bloom off --eye 0,4,0.1";
        folder.render_scene("(mesh: ())", &format!("{plain} {options}"));
        let picture = folder.png("out.png");
        let count = picture.pixels().filter(|pixel| (8..250).contains(&pixel[3])).count();
        count as f64 / picture.pixels().len() as f64
    };
    assert!(partly_covered("--shadow-catcher") > 0.05);
    assert_eq!(partly_covered("--shadow-catcher --env-shadows off"), 0.0);
    assert!(partly_covered("--turntable 8 --time 0.1 --motion-blur 1") > 0.01);
}
