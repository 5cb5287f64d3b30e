//! `farview check`.

use super::{Folder, at, fails_saying, succeeds};

#[test]
fn check_reports_the_chosen_scenes_in_each_mode_and_saves_their_pictures() {
    let folder = Folder::new();
    let report = succeeds(&mut folder.farview("check bindless cracks --validate --pictures new/pictures"));
    let devices = farview::devices().unwrap();
    let device = farview::DeviceSelector::Best.choose(&devices).unwrap();
    for fact in [env!("CARGO_PKG_VERSION"), std::env::consts::OS, &device.name, &device.driver, "Validation: yes"] {
        assert!(report.contains(fact), "{report} should say {fact}");
    }

    let first_words = |row: &str| {
        let words = row.split('|').filter_map(|cell| cell.split_whitespace().next());
        Vec::from_iter(words).join(" ")
    };
    let rows: Vec<String> = report.lines().filter(|line| line.starts_with('|')).map(first_words).collect();
    let expected = [
        "scene compute hardware auto raytraced reference",
        "--- --- --- --- --- ---",
        "cracks ok ok ok n/a n/a",
        if device.capabilities.ray_tracing { "bindless ok ok ok ok ok" } else { "bindless ok ok ok no no" },
    ];
    assert_eq!(rows, expected, "{report}");

    let drawn = folder.png("new/pictures/cracks.hardware.png");
    let right = folder.png("new/pictures/cracks.expected.png");
    assert_eq!(drawn.dimensions(), right.dimensions());
    let [drawn, right] = [&drawn, &right].map(|picture| at(picture, (50, 70)));
    assert!(right[0] > 100 && drawn.iter().zip(right).all(|(a, b)| a.abs_diff(b) <= 1), "{drawn:?} and {right:?}");

    assert_eq!(folder.farview("check no-such-scene").output().unwrap().status.code(), Some(2));
    fails_saying(&mut folder.farview("check cracks --pictures scene.gltf"), &["cannot create", "scene.gltf"]);
    fails_saying(&mut folder.farview("check --device 999"), &["no suitable Vulkan device"]);
}
