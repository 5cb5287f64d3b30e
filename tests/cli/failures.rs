//! Exit statuses and messages for bad usage and bad files.

use super::{Folder, fails_saying, scene::courtyard};
use serde_json::json;

#[test]
fn bad_usage_gives_status_2_and_writes_nothing() {
    let folder = Folder::new();
    let options = [
        "--size 0x10",
        "--size 64",
        "--eye 1,2",
        "--eye 1,2,nan",
        "--look-at 0,0,0",
        "--eye 1,2,3 --camera 0",
        "--fov 180",
        "--env -1,0,0",
        "--env stuido",
        "--background 2,0,0",
        "--ev100 bright",
        "--samples 0",
        "--local-shadows 8193",
        "--bloom 2",
        "--ao 0",
        "--fog 0.1,0",
        "--aov colour",
        "--raster fast",
        "--cascades 9",
        "--time nan",
        "--range 2..1",
        "--range 0..1 --time 0",
        "--range 0..1 --fps 0",
        "--fps 24",
        "--no-such-option",
    ];
    let commands = ["", "paint", "render", "render scene.gltf", "render scene.gltf -o out.jpg", "view", "info a b"];
    let commands = commands.into_iter().chain(["bench scene.gltf --frames 0"]).map(String::from);
    for arguments in commands.chain(options.map(|option| format!("render scene.gltf -o out.png {option}"))) {
        let output = folder.farview(&arguments).output().unwrap();
        assert!(output.status.code() == Some(2) && !output.stderr.is_empty(), "{arguments}: {output:?}");
    }
    assert_eq!(folder.listing(), ["scene.gltf"]);
}

#[test]
fn with_no_driver_each_command_says_what_to_install() {
    let folder = Folder::new();
    for arguments in ["render scene.gltf -o out.png", "bench scene.gltf", "info"] {
        let mut command = folder.farview(arguments);
        let nowhere = folder.path("none.json");
        command.env("VK_DRIVER_FILES", &nowhere).env("VK_ICD_FILENAMES", &nowhere).env_remove("VK_ADD_DRIVER_FILES");
        fails_saying(&mut command, &["no Vulkan driver", "install"]);
    }
}

#[test]
fn a_device_that_does_not_exist_is_answered_with_those_that_do() {
    let folder = Folder::new();
    let devices = farview::devices().unwrap();
    for device in ["99", "abacus"] {
        let mut command = folder.drawing(&format!("render scene.gltf -o out.png --device {device}"));
        fails_saying(&mut command, &["no suitable Vulkan device", &devices[0].name]);
    }
}

#[test]
fn a_validation_layer_that_does_not_load_is_a_failure() {
    let folder = Folder::new();
    let mut command = folder.drawing("render scene.gltf -o out.png");
    command.env("VK_LAYER_PATH", folder.path("none")).env_remove("VK_ADD_LAYER_PATH");
    fails_saying(&mut command, &["validation layer", "install"]);
}

#[test]
fn a_missing_damaged_or_unsupported_file_is_named_with_the_cause() {
    let folder = Folder::new();
    let mut scene = courtyard(0.0);
    folder.write("cut.gltf", &folder.read("scene.gltf")[..300]);
    folder.write("cut.glb", b"glTF\x02\0\0\0\xff\0\0\0");
    scene["buffers"][0]["uri"] = json!("lost.bin");
    folder.write("alone.gltf", scene.to_string());
    scene["extensionsRequired"] = json!(["ACME_sparkle"]);
    folder.write("exotic.gltf", scene.to_string());
    let causes = [
        ["missing.glb", "No such file"],
        ["cut.gltf", "not valid JSON"],
        ["cut.glb", "255 bytes"],
        ["alone.gltf", "lost.bin"],
        ["exotic.gltf", "ACME_sparkle"],
    ];
    for words @ [file, _] in causes {
        fails_saying(&mut folder.drawing(&format!("render {file} -o out.png")), &words);
        fails_saying(&mut folder.farview(&format!("info {file}")), &words);
    }
}

/// Permissions would not stop root, so these paths cannot be written by anyone.
#[test]
fn an_unwritable_output_is_named_with_the_cause() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("taken.png")).unwrap();
    for words @ [output, _] in [
        ["nowhere/out.png", "No such"],
        ["new.png/", "folder"],
        ["scene.gltf/out.png", "Not a"],
        ["taken.png", "folder"],
    ] {
        fails_saying(&mut folder.drawing(&format!("render scene.gltf -o {output}")), &words);
    }
    assert_eq!(folder.listing(), ["scene.gltf", "taken.png"]);
}

#[test]
fn a_failed_run_leaves_an_existing_output_as_it_was_and_no_other_file() {
    let folder = Folder::new();
    folder.write("out.png", "precious");
    let failures: [(&str, &[&str]); 3] = [
        ("--camera attic", &["scene.gltf", "attic", "above"]),
        ("--size 1000000x1", &["scene.gltf", "1000000", "limit"]),
        ("--aov depth --report nowhere/report.json", &["nowhere/report.json"]),
    ];
    for (options, words) in failures {
        fails_saying(&mut folder.drawing(&format!("render scene.gltf -o out.png {options}")), words);
        assert_eq!(folder.read("out.png"), b"precious");
        assert_eq!(folder.listing(), ["out.png", "scene.gltf"]);
    }
}

#[test]
fn the_viewer_without_a_display_points_to_render() {
    fails_saying(&mut Folder::new().drawing("view scene.gltf"), &["scene.gltf", "no display", "farview render"]);
}

#[test]
fn an_object_of_no_size_and_a_capture_without_renderdoc_give_warnings() {
    let folder = Folder::new();
    folder.write("dot.ron", "Scene(entities: [(mesh: ()), (mesh: (), scale: (0, 0, 0))])");
    let output = folder.drawing("render dot.ron -o out.png --capture").output().unwrap();
    let told = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && told.contains("scale of zero") && told.contains("RenderDoc"), "{told}");
}
