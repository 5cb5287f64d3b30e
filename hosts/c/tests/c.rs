//! Compiles C programs against the header and the library, and runs them.

use std::{fs, path::Path, process::Command};
use tempfile::TempDir;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");
const SCENE: &str =
    r#"Scene(entities: [(name: "cube", mesh: ()), (name: "camera", translation: (0, 0, 3), camera: Perspective())])"#;

/// A folder with a scene, and the compiled source as `program`.
fn build(source: &str, libraries: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    let test = std::env::current_exe().unwrap();
    let built = test.parent().unwrap().display();
    fs::write(folder.path().join("scène 1.RON"), SCENE).unwrap();
    fs::write(folder.path().join("damaged.OBJ"), "v 0 0 0\nf 1 2 3\n").unwrap();
    let mut cc = Command::new("cc");
    cc.args(["-std=c11", "-Wall", "-Wextra", "-Werror", "-o", "program", "-I", CRATE])
        .arg(Path::new(CRATE).join(source));
    run(&folder, cc.args([format!("-L{built}"), format!("-Wl,-rpath,{built}"), "-lfarview_c".into()]).args(libraries));
    folder
}

#[track_caller]
fn run(folder: &TempDir, command: &mut Command) -> String {
    let output = command.current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_header_is_what_the_crate_generates() {
    let config = cbindgen::Config::from_root_or_default(CRATE);
    let bindings = cbindgen::Builder::new().with_config(config).with_src(Path::new(CRATE).join("lib.rs")).generate();
    let was_stale = bindings.unwrap().write_to_file(Path::new(CRATE).join("farview.h"));
    assert!(!was_stale, "farview.h was out of date, and has been written anew");
}

#[test]
fn all_of_version_1_is_as_it_was() {
    run(&build("tests/version_1.c", &[]), &mut Command::new("./program"));
}

#[test]
fn the_example_draws_and_picks_a_cube() {
    let folder = build("example.c", &[]);
    let said = run(&folder, Command::new("./program").args(["scène 1.RON", "out.ppm"]).env("VALIDATE", "1"));
    assert_eq!(said, "the model, 3.500 m away\n");
    let file = fs::read(folder.path().join("out.ppm")).unwrap();
    let pixels = file.strip_prefix(b"P6 160 120 255\n").unwrap().as_chunks::<3>().0;
    let lit = pixels.iter().filter(|pixel| pixel[0] > 100).count() as f64;
    let side = 1.0 / 3.5 * 60.0 / 30.0_f64.to_radians().tan();
    assert!((lit.sqrt() - side).abs() < 1.0, "{lit} pixels are lit, and the cube's side is {side}");
}

#[test]
fn mistakes_give_codes_and_leave_the_session_usable() {
    run(&build("tests/mistakes.c", &["-lm"]), &mut Command::new("./program"));
}

#[test]
fn it_draws_into_a_native_window() {
    run(&build("tests/window.c", &["-lX11"]), Command::new("xvfb-run").args(["--auto-servernum", "./program"]));
}
