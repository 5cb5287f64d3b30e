//! The pipeline cache on disk changes no picture, and fails no run.

use crate::support::*;
use farview::prelude::*;
use std::{fs, path::Path, time::SystemTime};

fn draw(cache: Option<&Path>) -> Vec<[u8; 4]> {
    let mut gpu = Gpu::with(|options| options.pipeline_cache = cache.map(Into::into));
    gpu.world.add(Transform::IDENTITY, Mesh::cube(), glowing(Color::RED, 900.0));
    let view = gpu.lone_view(16, from(1.0, 2.0, 3.0));
    gpu.color(view).data
}

#[test]
fn a_cache_is_saved_once_and_made_anew_when_damaged() {
    let temporary = tempfile::tempdir().unwrap();
    let expected = draw(None);
    let folder = temporary.path().join("not/there/yet");
    assert_eq!(draw(Some(&folder)), expected);
    let files: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    let [file] = &files[..] else { panic!("{files:?}") };

    fs::File::options().write(true).open(file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!(draw(Some(&folder)), expected);
    assert_eq!(fs::metadata(file).unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH, "it did not grow");

    let mut damaged = fs::read(file).unwrap();
    *damaged.last_mut().unwrap() ^= 1;
    fs::write(file, &damaged).unwrap();
    assert_eq!(draw(Some(&folder)), expected);
    assert!(fs::read(file).unwrap() != damaged);
}

#[test]
fn a_folder_that_cannot_be_made_is_done_without() {
    let in_the_way = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(draw(Some(&in_the_way.path().join("cache"))), draw(None));
}
