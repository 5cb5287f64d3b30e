//! What an output may replace, and what is left of it afterwards.

use super::{Folder, fails_saying, scene::*, succeeds};
use crate::gltf::fixture::png;
use serde_json::{Value, json};
use std::fs;

/// The courtyard, with wood.png on its floor.
fn textured() -> Folder {
    let mut scene = animated(courtyard(0.0));
    scene["images"] = json!([{ "uri": "wood.png" }]);
    scene["textures"] = json!([{ "source": 0 }]);
    scene["materials"][0]["emissiveTexture"] = json!({ "index": 0 });
    let folder = Folder::with(&scene);
    folder.write("wood.png", png([90, 60, 30]));
    folder
}

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, words: &[&str]) {
    let contents =
        || Vec::from_iter(folder.listing().into_iter().map(|name| (fs::read(folder.path(&name)).ok(), name)));
    let before = contents();
    fails_saying(&mut folder.drawing(arguments), words);
    assert!(contents() == before, "`{arguments}` changed a file");
}

#[test]
fn no_output_replaces_an_input() {
    let folder = textured();
    for name in ["e.exr", "e.depth.exr", "e.00002.exr"] {
        image::Rgb32FImage::new(2, 1).save(folder.path(name)).unwrap();
    }
    folder.write("look.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n");
    folder.write("project.ron", r#"Project(color_grading: (lut: "look.cube"))"#);
    folder.write("room.ron", r#"Scene(entities: [(model: (path: "scene.gltf"))])"#);
    for (arguments, input) in [
        ("render scene.gltf -o wood.png", "wood.png"),
        ("render room.ron -o ./wood.png", "wood.png"),
        ("bench scene.gltf -o wood.png", "wood.png"),
        ("render scene.gltf -o out.png --report scene.gltf", "scene.gltf"),
        ("render scene.gltf -o e.exr --env e.exr", "e.exr"),
        ("render scene.gltf -o e.png --aov depth --env e.depth.exr", "e.depth.exr"),
        ("render scene.gltf -o e.exr --range 0..1 --env e.00002.exr", "e.00002.exr"),
        ("render scene.gltf -o out.png --project project.ron --report look.cube", "look.cube"),
    ] {
        assert_refused(&folder, arguments, &["would replace the input", input]);
    }
}

#[test]
fn two_outputs_cannot_be_one_file() {
    let folder = Folder::new();
    for options in ["-o a.png --report ./a.png", "-o a.png --aov id --report a.id.exr", "-o - --report -"] {
        assert_refused(&folder, &format!("render scene.gltf {options}"), &["same file"]);
    }
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let folder = Folder::new();
    folder.write("out.png", "precious");
    let mut permissions = folder.path("out.png").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("out.png"), permissions).unwrap();
    assert_refused(&folder, "render scene.gltf -o out.png", &["out.png", "read-only"]);
    let message = farview::RenderSettings::default().save(folder.path("out.png")).unwrap_err().to_string();
    assert!(message.contains("read-only"), "{message}");
}

#[test]
fn a_dash_is_standard_output() {
    let folder = Folder::new();
    let report = succeeds(&mut folder.drawing("render scene.gltf -o out.png --report -"));
    assert_eq!(serde_json::from_str::<Value>(&report).unwrap()["triangles"], 4);
    assert!(folder.drawing("render scene.gltf -o -").output().unwrap().stdout == folder.read("out.png"));
    assert_eq!(folder.listing(), ["out.png", "scene.gltf"]);
}

#[cfg(unix)]
mod unix {
    use super::*;
    use std::{
        os::unix::{
            fs::{PermissionsExt, symlink},
            process::ExitStatusExt,
        },
        process::Command,
        time::Duration,
    };

    #[test]
    fn a_link_hides_neither_an_input_nor_another_output() {
        let folder = textured();
        folder.write("a.00000.png", "old");
        for (target, link) in
            [("wood.png", "link.png"), (".", "here"), ("a.00000.png", "a.00001.png"), ("gone", "broken.png")]
        {
            symlink(target, folder.path(link)).unwrap();
        }
        for (options, words) in [
            ("-o link.png", "would replace the input"),
            ("-o here/wood.png", "would replace the input"),
            ("-o b.png --report here/b.png", "same file"),
            ("-o a.png --range 0..1", "same file"),
            ("-o broken.png", "broken symbolic link"),
        ] {
            assert_refused(&folder, &format!("render scene.gltf {options}"), &[words]);
        }
    }

    #[test]
    fn a_replaced_file_keeps_its_mode_and_its_link_and_a_name_may_have_255_bytes() {
        let folder = Folder::new();
        let long = "n".repeat(251) + ".png";
        folder.write(&long, "old");
        fs::set_permissions(folder.path(&long), fs::Permissions::from_mode(0o600)).unwrap();
        symlink(&long, folder.path("link.png")).unwrap();
        folder.render("-o link.png");
        assert!(folder.path("link.png").is_symlink());
        assert_eq!(folder.png(&long).dimensions(), (64, 64));
        assert_eq!(folder.path(&long).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn a_report_to_a_redirected_stream_is_added_to_its_log() {
        let folder = Folder::new();
        for name in ["/dev/stdout", "job.log"] {
            folder.write("job.log", "earlier\n");
            let log = fs::File::options().append(true).open(folder.path("job.log")).unwrap();
            succeeds(folder.drawing(&format!("render scene.gltf -o out.png --report {name}")).stdout(log));
            let logged = folder.read("job.log");
            let report: Value = serde_json::from_slice(logged.strip_prefix(b"earlier\n").unwrap()).unwrap();
            assert_eq!(report["triangles"], 4);
        }
    }

    #[test]
    fn ctrl_c_ends_a_sequence_and_leaves_only_whole_frames() {
        let folder = Folder::with(&animated(courtyard(0.0)));
        let mut render = folder.drawing("render scene.gltf -o out.png --size 8x8 --range 0..100").spawn().unwrap();
        while !folder.path("out.00001.png").exists() {
            assert!(render.try_wait().unwrap().is_none(), "it ended by itself");
            std::thread::sleep(Duration::from_millis(5));
        }
        succeeds(Command::new("sh").args(["-c", &format!("kill -INT {}", render.id())]));
        assert_eq!(render.wait().unwrap().signal(), Some(2));
        for name in folder.listing().iter().filter(|name| *name != "scene.gltf") {
            assert!(name.starts_with("out.") && folder.png(name).dimensions() == (8, 8), "{name}");
        }
    }
}
