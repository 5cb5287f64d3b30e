//! The options that choose a scene, a variant and a size.

use super::{Folder, at, fails_saying, scene, succeeds};
use serde_json::json;

/// The courtyard, with a scene that has no roof and a variant that makes the roof grey.
fn folder() -> Folder {
    let mut file = scene::courtyard(0.0);
    file["scenes"].as_array_mut().unwrap().push(json!({"name": "open", "nodes": [0, 2, 3]}));
    file["extensions"]["KHR_materials_variants"] = json!({"variants": [{"name": "slate"}]});
    file["meshes"][1]["primitives"][0]["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}});
    Folder::with(&file)
}

#[test]
fn a_scene_and_a_variant_change_the_picture() {
    let folder = folder();
    let looks_like_the_floor = |options| {
        let picture = folder.picture(options);
        let is_alike = |place| at(&picture, place)[1].abs_diff(at(&picture, scene::SUNLIT)[1]) < 16;
        (is_alike(scene::ROOF), is_alike(scene::SHADOWED))
    };
    assert_eq!(looks_like_the_floor(""), (false, false));
    assert_eq!(looks_like_the_floor("--variant slate"), (true, false));
    assert_eq!(looks_like_the_floor("--scene 1"), (true, true));
}

#[test]
fn the_choices_are_listed_by_info_and_after_a_wrong_one() {
    let folder = folder();
    let listing = succeeds(&mut folder.farview("info scene.gltf --scene open"));
    for line in ["scene 0: unnamed", "scene 1: open", "variant 0: slate", "triangles: 2;"] {
        assert!(listing.contains(line), "{listing}");
    }
    let mut command = folder.drawing("render scene.gltf -o out.png --variant thatch");
    fails_saying(&mut command, &["scene.gltf", "thatch", "slate"]);
}

#[test]
fn a_picture_is_full_hd_unless_a_size_is_chosen() {
    let folder = Folder::new();
    succeeds(
        &mut folder.farview("render scene.gltf -o out.png --validate --aa none --ao off --cascades 0 --gi raster"),
    );
    assert_eq!(folder.png("out.png").dimensions(), (1920, 1080));
}
