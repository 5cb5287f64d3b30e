//! Where a view's settings and its light come from: options, volumes, projects and defaults.

use super::{Folder, at, fails_saying, scene::*, succeeds};
use farview::{Exposure, RenderSettings};
use serde_json::{Value, json};

/// The report of a tiny picture with no other options than these.
fn report(folder: &Folder, arguments: &str) -> Value {
    succeeds(&mut folder.farview(&format!("render {arguments} -o out.png --size 8x8 --report report.json --validate")));
    folder.json("report.json")
}

fn settings(folder: &Folder, arguments: &str) -> Value {
    report(folder, arguments)["views"][0]["settings"].take()
}

#[track_caller]
fn assert_includes(whole: &Value, parts: Value) {
    parts.as_object().unwrap().iter().for_each(|(name, part)| assert_eq!(&whole[name], part, "{name}"));
}

#[test]
fn a_file_without_a_project_is_polished_and_fitted() {
    let drawn = settings(&Folder::with(&bare_model()), "scene.gltf --shadow-size 64 --gi raster");
    let drawn: RenderSettings = serde_json::from_value(drawn).unwrap();
    let polished = RenderSettings::polished();
    assert_eq!((drawn.anti_aliasing, drawn.bloom, drawn.dither), (polished.anti_aliasing, polished.bloom, true));
    assert!(drawn.shadows.distance < 40.0 && (0.2..1.0).contains(&drawn.ambient_occlusion.radius), "{drawn:?}");
    assert!(matches!(drawn.exposure, Exposure::Ev100(ev100) if (1.2 * ev100.exp2() - 1.0).abs() < 1e-3));
}

#[test]
fn each_option_reaches_the_view() {
    let options = "--cascades 2 --shadow-size 32 --shadow-distance 9 --local-shadows 3 --local-shadow-size 64 \
                   --gi raster --ao 0.5 --ev100 auto --tonemap aces --aa fxaa --samples 3 --bloom 0.25 --dither off \
                   --env sky --fog 0.01,5 --white-balance 3200,-0.5 --contrast 1.25 --saturation 0.5 --vignette 0.75";
    let expected = json!({
        "shadows": { "cascades": 2, "size": 32, "distance": 9.0 }, "local_shadows": { "count": 3, "size": 64 },
        "gi": "Raster", "ambient_occlusion": { "strength": 1.0, "radius": 0.5 }, "exposure": Exposure::AUTO,
        "tone_map": "Aces", "anti_aliasing": "Fxaa", "samples": 3, "bloom": { "strength": 0.25 }, "dither": false,
        "background": "Sky", "atmosphere": true, "fog": true,
        "color_grading": { "temperature": 3200.0, "tint": -0.5, "contrast": 1.25, "saturation": 0.5, "vignette": 0.75 },
    });
    assert_includes(&settings(&Folder::new(), &format!("scene.gltf {options}")), expected);
}

#[test]
fn a_lut_reaches_the_view_and_a_missing_one_is_a_failure() {
    let folder = Folder::new();
    fails_saying(&mut folder.farview("render scene.gltf -o out.png --lut look.cube"), &["look.cube"]);
    folder.write("look.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n");
    let lut = settings(&folder, "scene.gltf --lut look.cube --cascades 0 --gi raster")["color_grading"]["lut"].take();
    assert!(lut.as_str().unwrap().ends_with("look.cube"), "{lut}");
}

#[test]
fn options_beat_volumes_which_beat_the_project() {
    let folder = Folder::new();
    let scene = r#"Scene(
        project: Inline(tone_map: Agx, samples: 2, exposure: Ev100(1), shadows: (cascades: 1, size: 16, distance: 150)),
        entities: [
            (model: (path: "scene.gltf")),
            (volume: (shape: Sphere(20), settings: (exposure: Ev100(2), samples: 3, shadows: (size: 32, distance: 7)))),
        ],
    )"#;
    folder.write("room.ron", scene);
    folder.write("other.ron", "Project(tone_map: Aces)");
    let shadows = json!({ "cascades": 2, "size": 32, "distance": 7.0 });
    let expected = json!({ "tone_map": "Agx", "exposure": { "Ev100": 2.0 }, "samples": 5, "shadows": shadows });
    assert_includes(&settings(&folder, "room.ron --samples 5 --cascades 2"), expected);
    let shadows = json!({ "cascades": 1, "size": 16, "distance": 150.0 });
    assert_includes(&settings(&folder, "room.ron --eye 0,30,1"), json!({ "samples": 2, "shadows": shadows }));
    assert_includes(&settings(&folder, "room.ron --project other.ron"), json!({ "tone_map": "Aces", "samples": 3 }));
}

#[test]
fn lights_that_stand_in_for_a_files_suit_the_projects_exposure() {
    let folder = Folder::with(&bare_model());
    folder.write("bright.ron", "Project(exposure: Ev100(14))");
    let [fitted, projected] =
        ["", "--project bright.ron --gi raster"].map(|option| at(&folder.picture(option), (32, 40)));
    assert!(fitted[0] > 100 && fitted[0].abs_diff(projected[0]) <= 1, "{fitted:?}, {projected:?}");
}

#[test]
fn bench_has_no_effect_that_it_is_not_asked_for() {
    let folder = Folder::new();
    let settings = |options: &str| {
        let arguments = format!("bench scene.gltf --frames 1 --warmup 0 --size 8x8 --camera 0 {options}");
        serde_json::from_str::<Value>(&succeeds(&mut folder.farview(&arguments))).unwrap()["settings"].take()
    };
    let plain = settings("");
    let shadows = json!({ "cascades": 4, "size": 2048, "distance": 150.0 });
    assert_includes(&plain, json!({ "shadows": shadows, "gi": "Raster", "anti_aliasing": "None", "dither": false }));
    let strengths = [&plain["bloom"]["strength"], &plain["ambient_occlusion"]["strength"]];
    assert_eq!((strengths, &plain["local_shadows"]["count"]), ([&json!(0.0); 2], &json!(0)));
    assert_eq!(plain["exposure"], json!(Exposure::Ev100(9.7)));
    assert_includes(&settings("--aa fxaa --cascades 0"), json!({ "anti_aliasing": "Fxaa", "dither": false }));
}

#[test]
fn going_over_the_shadow_budget_and_falling_back_from_ray_tracing_are_told() {
    let folder = Folder::new();
    let lamp = "(translation: (0, 2, 0), point_light: ()),";
    folder.write("lamps.ron", format!("Scene(entities: [(mesh: ()), {}])", lamp.repeat(3)));
    let arguments = "render lamps.ron -o out.png --report report.json --local-shadows 1 --local-shadow-size 16";
    let output = folder.drawing(&format!("{arguments} --gi auto")).output().unwrap();
    let told = String::from_utf8(output.stderr).unwrap();
    let written = folder.json("report.json");
    for words in ["3 lights ask for shadows", "--local-shadows", "--gi raytraced"] {
        assert!(told.contains(words) && written["warnings"].to_string().contains(words), "{told}");
    }
    assert_eq!(written["views"][0]["lights_over_shadow_budget"], 2);
    assert_eq!(written["gi"], json!({ "requested": "auto", "effective": "raster", "reason": "local shadow lights" }));

    let without = report(&folder, "lamps.ron --local-shadows 0 --samples 1");
    assert!(without["gi"]["reason"] != "local shadow lights" && without["warnings"] == json!([]), "{without}");
}

#[test]
fn an_environment_file_that_cannot_be_read_is_named() {
    let folder = Folder::new();
    folder.write("cut.hdr", "#?RADIANCE\n");
    for file in ["cut.hdr", "none.EXR"] {
        fails_saying(&mut folder.drawing(&format!("render scene.gltf -o out.png --env {file}")), &[file]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn pipelines_are_kept_in_the_users_cache_folder() {
    let folder = Folder::new();
    let mut command = folder.drawing("render scene.gltf -o out.png");
    assert!(command.env("XDG_CACHE_HOME", folder.path("cache")).status().unwrap().success());
    assert_eq!(std::fs::read_dir(folder.path("cache/farview")).unwrap().count(), 1);
}
