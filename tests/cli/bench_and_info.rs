//! `farview bench` and `farview info`.

use super::{Folder, assert_alike, succeeds};
use serde_json::{Value, json};

#[test]
fn bench_prints_one_json_object_and_draws_what_render_does_with_its_defaults() {
    let folder = Folder::new();
    let printed = succeeds(&mut folder.drawing("bench scene.gltf --frames 1 --warmup 0 --size 24x24 -o last.png"));
    let result: Value = serde_json::from_str(&printed).unwrap();
    assert!(result["device"].is_string() && result["gpu_pass_ms"]["tone map"].is_number(), "{result}");
    for field in ["frame_ms", "ready_s", "cpu_ms", "gpu_ms", "gpu_bytes"] {
        assert!(result[field].as_f64().unwrap() > 0.0, "{field} in {result}");
    }
    assert_eq!(result["views"], 3);

    // The cameras have turned by a twentieth of a degree, which moves edges and nothing else.
    let still = folder.picture("--size 24x24 --camera all --ev100 9.7 --env 80,80,80 --shadow-distance 150");
    let middle = |picture: &image::RgbaImage| image::imageops::crop_imm(picture, 15, 6, 4, 12).to_image();
    assert_eq!(folder.png("last.png").dimensions(), still.dimensions());
    assert_alike(&middle(&folder.png("last.png")), &middle(&still));
}

#[test]
fn bench_turns_instances_a_degree_a_frame_only_when_moving() {
    let folder = Folder::new();
    // Beyond the roof's edge, but under its corner once it has turned by 45 degrees.
    let is_roof_beside_the_middle = |option| {
        let arguments = format!("bench scene.gltf --camera above --warmup 5 --frames 40 -o last.png {option}");
        succeeds(&mut folder.drawing(&arguments));
        let [red, green, ..] = folder.png("last.png").get_pixel(38, 32).0;
        red / 2 > green
    };
    assert_eq!(["", "--moving"].map(is_roof_beside_the_middle), [false, true]);
}

#[test]
fn info_lists_the_devices_and_describes_a_file() {
    let folder = Folder::new();
    let devices = farview::devices().unwrap();
    let text = succeeds(&mut folder.farview("info"));
    assert!(devices.iter().all(|device| text.contains(&device.name) && text.contains(&device.uuid)), "{text}");
    let text = succeeds(&mut folder.farview("info scene.gltf"));
    assert!(text.contains("triangles: 4") && text.contains("camera 1: corner"), "{text}");

    let info: Value = serde_json::from_str(&succeeds(&mut folder.farview("info scene.gltf --json"))).unwrap();
    assert_eq!(info["devices"][0]["name"], devices[0].name);
    assert!(info["devices"][0]["capabilities"].is_object());
    let file = &info["file"];
    assert_eq!([&file["triangles"], &file["materials"], &file["lights"]], [4, 2, 1]);
    assert_eq!(file["camera_names"], json!(["above", "corner", "low"]));
    assert_eq!(file["bounds"], json!([[-3.0, 0.0, -3.0], [3.0, 1.0, 3.0]]));
    assert_eq!(file["warnings"], json!([]));
}

#[test]
fn bash_completes_commands_and_the_values_of_options() {
    let folder = Folder::new();
    folder.write("farview.bash", succeeds(&mut folder.farview("completions bash")));
    let script = r#". ./farview.bash
        offer() { COMP_WORDS=(farview "$@"); COMP_CWORD=$#; _farview farview "${@: -1}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"; }
        offer ren; offer render --gi ray"#;
    let mut bash = std::process::Command::new("bash");
    assert_eq!(succeeds(bash.args(["-c", script]).current_dir(folder.path(""))), "render\nraytraced\n");
}
