//! File containers, URIs, and files that cannot be read.

use super::*;
use crate::{Error, load_gltf};
use std::fs;

#[test]
fn every_container_gives_the_same_mesh_whatever_its_extension() {
    let fixture = Fixture::triangle();
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    fs::write(folder.path().join("sub/a b❤.bin"), &fixture.binary).unwrap();
    for (name, contents) in [
        ("binary.gltf", fixture.glb()),
        ("embedded.glb", fixture.gltf(&data_uri(&fixture.binary)).into()),
        ("marked.gltf", format!("\u{feff}{}", fixture.gltf(&data_uri(&fixture.binary))).into()),
        ("escaped.gltf", fixture.gltf("sub/a%20b%E2%9D%A4.bin").into()),
        ("unescaped.gltf", fixture.gltf("sub/a b❤.bin").into()),
    ] {
        let path = folder.path().join(name);
        fs::write(&path, contents).unwrap();
        let mesh = load_gltf(&path).unwrap().objects().next().unwrap().mesh;
        assert_eq!(mesh.get().positions(), TRIANGLE);
        assert_eq!(mesh.name().unwrap(), format!("{}#mesh0/0", path.display()));
    }
}

#[test]
fn unreadable_files_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.gltf");
    assert!(matches!(load_gltf(&path), Err(Error::Read { path: named, .. }) if named == path));
    assert_refused(load_gltf(folder.path()), "not a regular file");

    fs::write(folder.path().join("short.bin"), [0; 8]).unwrap();
    for (uri, reason) in [
        ("gone.bin", "model.gltf: buffer 0: cannot read \"gone.bin\""),
        ("short.bin", "buffer 0 has only 8 of its 36 bytes"),
        (".", "not a regular file"),
        ("data:;base64,!!!", "not valid base64"),
    ] {
        fs::write(&path, Fixture::triangle().gltf(uri)).unwrap();
        assert_refused(load_gltf(&path), reason);
    }
}

#[test]
fn only_local_paths_are_followed_and_none_from_memory() {
    let load = |uri| load_gltf_slice(Fixture::triangle().gltf(uri).as_bytes());
    for uri in ["scheme://host/a.bin", "//host/a.bin", "%5C%5Chost%5Ca.bin"] {
        assert_refused(load(uri), "is not the path of a local file");
    }
    assert_refused(load("Cargo.toml"), "loaded from memory");
}

#[test]
fn other_formats_and_cut_files_are_refused() {
    assert_refused(load_gltf_slice(b"solid cube"), "not valid JSON");
    assert_refused(load_gltf_slice(br#"{"nodes": {}, "asset": {"version": "1.0"}}"#), "only 2.0 is read");
    let glb = Fixture::triangle().glb();
    assert_refused(load_gltf_slice(&glb[..glb.len() - 1]), "the GLB header gives");
    assert!((0..glb.len()).all(|length| load_gltf_slice(&glb[..length]).is_err()));
}

#[test]
fn an_unknown_extension_is_refused_only_when_required() {
    let mut fixture = Fixture::triangle();
    fixture.json["extensionsUsed"] = json!(["ACME_hats", "KHR_mesh_quantization", "KHR_materials_sheen"]);
    fixture.json["extensionsRequired"] = json!(["KHR_mesh_quantization", "KHR_materials_sheen"]);
    assert_warns(&fixture.model(), &["ACME_hats"]);
    fixture.json["extensionsRequired"] = json!(["ACME_hats"]);
    assert_refused(fixture.load(), "requires the extension \"ACME_hats\"");
}
