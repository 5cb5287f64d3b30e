//! Files as they arrive from other systems: paths from Windows and macOS, and Git LFS pointers.

use crate::gltf::fixture::{Fixture, png};
use farview::{ColorLut, ColorSpace, Environment, TextureHandle, load_gltf_slice, prelude::*};
use serde_json::json;
use std::{fs, path::PathBuf};
use tempfile::TempDir;

fn write(folder: &TempDir, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, contents).unwrap();
    path
}

fn textured_triangle(buffer: &str, image: &str) -> String {
    let mut fixture = Fixture::triangle();
    fixture.push("images", json!({"uri": image}));
    fixture.push("textures", json!({"source": 0}));
    fixture.material(json!({"emissiveTexture": {"index": 0}}));
    fixture.gltf(buffer)
}

#[test]
fn a_models_files_are_found_despite_backslashes_case_and_decomposed_accents() {
    let folder = TempDir::new().unwrap();
    let files = [
        write(&folder, "Data/Mesh.bin", Fixture::triangle().binary),
        write(&folder, "Maps/Ch\u{ea}ne.png", png([9; 3])),
    ];
    for (buffer, image) in [
        ("Data\\Mesh.bin", ".%5CMaps%5CCh\u{ea}ne.png"),
        ("data/MESH.BIN", "maps/CH\u{ca}NE.PNG"),
        ("DATA\\mesh.bin", "maps\\che%CC%82ne.png"),
    ] {
        let model = load_gltf(write(&folder, "model.gltf", textured_triangle(buffer, image))).unwrap();
        assert_eq!(model.warnings(), [""; 0]);
        assert_eq!(model.summary().textures, 1);
        let real = |path: &PathBuf| path.canonicalize().unwrap();
        assert!(model.external_files().iter().map(real).eq(files.iter().map(real)), "{:?}", model.external_files());
    }
}

#[test]
fn a_scenes_files_are_found_in_the_same_way() {
    let folder = TempDir::new().unwrap();
    write(&folder, "parts/mesh.bin", Fixture::triangle().binary);
    write(&folder, "parts/model.gltf", Fixture::triangle().gltf("mesh.bin"));
    write(&folder, "parts/oak.ron", r#"Material(albedo_texture: (texture: "..\\Maps\\OAK.png"))"#);
    write(&folder, "maps/oak.png", png([9; 3]));
    write(&folder, "maps/e\u{301}te\u{301}.hdr", include_bytes!("fixtures/version-1/dusk.hdr"));
    write(&folder, "maps/look.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n");
    write(&folder, "project.ron", r#"Project(color_grading: (lut: "MAPS\\Look.cube"))"#);
    let text = r#"Scene(project: File("Project.RON"), entities: [
        (model: (path: "Parts\\Model.gltf")),
        (mesh: (material: File("parts\\Oak.ron")), lighting: (environment: "maps/\u{c9}t\u{e9}.hdr")),
    ])"#;
    let scene = load_scene(write(&folder, "scene.ron", text)).unwrap();
    assert_eq!(scene.warnings(), [""; 0]);
    assert_eq!(scene.external_files().iter().filter(|file| file.is_file()).count(), 7);
}

#[test]
#[cfg(target_os = "linux")]
fn the_exact_name_wins_and_there_is_no_guess_between_two_others() {
    let folder = TempDir::new().unwrap();
    write(&folder, "mesh.bin", Fixture::triangle().binary);
    write(&folder, "Oak.png", png([9; 3]));
    write(&folder, "OAK.png", "no picture");
    let load = |image| load_gltf(write(&folder, "model.gltf", textured_triangle("mesh.bin", image))).unwrap();
    assert_eq!(load("Oak.png").warnings(), [""; 0]);
    let warnings = load("oak.png").warnings().concat();
    assert!(warnings.contains("Oak.png") && warnings.contains("OAK.png"), "{warnings}");
}

#[test]
fn a_git_lfs_pointer_is_called_that_in_the_place_of_any_file() {
    let text = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 123456\n", "4d".repeat(32));
    let folder = TempDir::new().unwrap();
    let pointer = write(&folder, "pointer", &text);
    write(&folder, "mesh.bin", Fixture::triangle().binary);
    let model = |buffer, image| load_gltf(write(&folder, "model.gltf", textured_triangle(buffer, image)));
    let scene = write(&folder, "scene.ron", r#"Scene(entities: [(model: (path: "pointer"))])"#);
    let messages = [
        load_gltf(&pointer).unwrap_err().to_string(),
        load_gltf_slice(text.as_bytes()).unwrap_err().to_string(),
        // The pointer is longer than this buffer, so it could pass for the vertices.
        model("pointer", "none.png").unwrap_err().to_string(),
        model("mesh.bin", "pointer").unwrap().warnings().concat(),
        load_scene(&pointer).unwrap_err().to_string(),
        load_scene(scene).unwrap().warnings().concat(),
        Environment::load(&pointer).unwrap_err().to_string(),
        TextureHandle::load(&pointer, ColorSpace::Srgb).unwrap_err().to_string(),
        ColorLut::load(&pointer).unwrap_err().to_string(),
    ];
    for message in messages {
        assert!(message.contains("Git LFS pointer") && message.contains("git lfs pull"), "{message}");
    }
}
