//! A field that a file leaves out keeps its value through a save, although its default depends on other things.

use super::{Folder, get, named};
use farview::{Environment, prelude::*};

const SKY: &str = r#"(name: "sky", lighting: (environment: "dusk.hdr"))"#;

#[test]
fn a_panorama_keeps_its_text_and_the_intensity_of_its_version() {
    let folder = Folder::new();
    for (version, intensity) in [("version: 1, ", 150.0), ("version: 2, ", 1.0), ("", 1.0)] {
        let text = format!("Scene({version}entities: [{SKY}])");
        folder.write("sky.ron", &text);
        let (world, _) = folder.open("sky.ron");
        assert_eq!(get::<Lighting>(&world, "sky").intensity, intensity);
        assert_eq!(folder.save(&world, "sky.ron"), text);
    }
}

#[test]
fn a_panorama_of_version_1_keeps_its_intensity_in_a_newer_file() {
    let folder = Folder::new();
    folder.write("old.ron", format!("Scene(version: 1, entities: [{SKY}])"));
    folder.write("new.ron", "Scene(version: 2, entities: [()])");
    let (mut world, _) = folder.open("new.ron");
    world.spawn_scene(&load_scene(folder.path("old.ron")).unwrap(), None).unwrap();
    assert!(folder.save(&world, "new.ron").contains("version: 2"));
    assert_eq!(get::<Lighting>(&folder.open("new.ron").0, "sky").intensity, 150.0);
}

#[test]
fn an_edit_does_not_change_what_is_left_out_beside_it() {
    let folder = Folder::new();
    let others = r#"(name: "fill", lighting: ()), (name: "rig", camera: Pinhole(fx: 600))"#;
    folder.write("rig.ron", format!("Scene(entities: [{SKY}, {others}])"));
    let (mut world, _) = folder.open("rig.ron");
    let [sky, fill, rig] = ["sky", "fill", "rig"].map(|name| named(&world, name));
    world.get_mut::<Lighting>(sky).unwrap().environment = None;
    world.get_mut::<Lighting>(fill).unwrap().environment = Some(Environment::studio());
    let camera = Camera::pinhole(600.0, 500.0, 300.0, 239.5, [640, 480]);
    world.insert(rig, (camera,)).unwrap();
    folder.save(&world, "rig.ron");

    let (world, _) = folder.open("rig.ron");
    assert_eq!(["sky", "fill"].map(|name| get::<Lighting>(&world, name).intensity), [1.0, 150.0]);
    assert_eq!(get::<Camera>(&world, "rig"), camera);
}
