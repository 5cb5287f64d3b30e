//! Shaders that change while the renderer runs.

use crate::support::*;
use farview::prelude::*;
use std::{fs, path::Path};

#[test]
fn a_changed_shader_shows_in_the_next_frame_and_a_broken_one_leaves_the_last_good() {
    let folder = tempfile::tempdir().unwrap();
    let ours = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    for file in fs::read_dir(&ours).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let edit = |file: &str, from: &str, to: &str| {
        let source = fs::read_to_string(ours.join(file)).unwrap();
        assert!(source.contains(from));
        fs::write(folder.path().join(file), source.replace(from, to)).unwrap();
    };
    let mut gpu = Gpu::with(|options| options.shader_folder = Some(folder.path().into()));
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let view = gpu.lone_view(32, yard.camera);
    let plain = gpu.color(view);
    let swapped = changed(plain.clone(), |picture| picture.data.iter_mut().for_each(|pixel| pixel.swap(0, 2)));
    assert_ne!(swapped, plain);

    edit("tone_map.comp", "in_target, color);", "in_target, color.bgra);");
    assert_same(&gpu.color(view), &swapped, "after a change");
    edit("tone_map.comp", "in_target, color);", "in_target, colour);");
    assert_same(&gpu.color(view), &swapped, "after a mistake");
    edit("tone_map.comp", "main", "main");
    assert_same(&gpu.color(view), &plain, "after it is mended");
    edit("shared.glsl", "struct Instance {", "struct Instance {\n    uint unknown_to_the_host;");
    assert_same(&gpu.color(view), &plain, "after a change that the host would need too");
}
