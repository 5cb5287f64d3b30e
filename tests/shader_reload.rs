//! Shaders that change while the renderer runs.

use crate::support::*;
use farview::{Pixels, RenderViewId, prelude::*};
use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

const TONE_MAP: &str = "tone_map/tone_map.comp";

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// The system reports a changed file a moment later, so this draws until the picture differs or the time is up.
fn next_picture(gpu: &mut Gpu, view: RenderViewId, last: &Pixels<[u8; 4]>, patience: Duration) -> Pixels<[u8; 4]> {
    let deadline = Instant::now() + patience;
    loop {
        let is_late = Instant::now() > deadline;
        let picture = gpu.color(view);
        if picture.data != last.data || is_late {
            return picture;
        }
    }
}

#[test]
fn a_changed_shader_shows_at_once_and_a_broken_one_leaves_the_last_good() {
    let folder = tempfile::tempdir().unwrap();
    let ours = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    copy_folder(&ours, folder.path());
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

    let long = Duration::from_secs(30);
    let short = Duration::from_millis(500);
    edit(TONE_MAP, "in_target, color);", "in_target, color.bgra);");
    assert_same(&next_picture(&mut gpu, view, &plain, long), &swapped, "after a change");
    edit(TONE_MAP, "in_target, color);", "in_target, colour);");
    assert_same(&next_picture(&mut gpu, view, &swapped, short), &swapped, "after a mistake");
    edit(TONE_MAP, "main", "main");
    assert_same(&next_picture(&mut gpu, view, &swapped, long), &plain, "after it is mended");
    edit("include/scene.glsl", "struct Instance {", "struct Instance {\n    uint unknown_to_the_host;");
    assert_same(&next_picture(&mut gpu, view, &plain, short), &plain, "after a change that the host would need too");
}
