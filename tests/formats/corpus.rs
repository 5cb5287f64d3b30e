//! Files that other programs wrote.

use super::*;
use farview::{LoadOptions, UpAxis, load_model_with};

/// Set `FARVIEW_FORMATS` to a folder of such files to try those instead of the fixtures. Its MANIFEST.tsv has each one's path,
/// its triangles, and its size along the file's own axes and in its own unit.
#[test]
fn each_file_has_the_triangles_and_the_size_of_its_manifest() {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
    let folder = PathBuf::from(std::env::var_os("FARVIEW_FORMATS").unwrap_or(fixtures.into()));
    let manifest = std::fs::read_to_string(folder.join("MANIFEST.tsv")).unwrap();
    assert!(manifest.lines().count() > 1);
    for line in manifest.lines().skip(1) {
        let [path, triangles, size @ ..] = &Vec::from_iter(line.split('\t'))[..] else { panic!("{line}") };
        let model = load_model_with(folder.join(path), &LoadOptions::default().with_up(UpAxis::Y)).unwrap();
        assert_eq!(model.summary().triangles.to_string(), *triangles, "{path}");
        let all = [Topology::Triangles, Topology::Lines, Topology::Points].map(|kind| corners(&model, kind)).concat();
        let [min, max] = [DVec3::min, DVec3::max].map(|pick| all.iter().copied().reduce(pick).unwrap());
        let size = DVec3::from_slice(&Vec::from_iter(size.iter().map(|number| number.parse().unwrap())));
        crate::support::assert_near(max - min, size * metres_per_unit(&folder.join(path)), 1e-4, path);
    }
}

fn metres_per_unit(path: &std::path::Path) -> f64 {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    text.split_once("meter=\"").map_or(1.0, |(_, rest)| rest.split('"').next().unwrap().parse().unwrap())
}
