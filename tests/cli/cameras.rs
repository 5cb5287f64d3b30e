//! The options that choose or place a camera.

use super::{Folder, assert_alike, at, fails_saying, scene::*, succeeds};
use image::imageops::crop_imm;
use serde_json::json;

#[test]
fn all_cameras_are_tiled_row_by_row_and_each_can_be_had_by_index_or_name() {
    let folder = Folder::new();
    let picture = |camera| folder.picture(&format!("--size 48x32 --background 0,0,1 {camera}"));
    let all = picture("--camera all");
    assert_eq!(all.dimensions(), (96, 64));
    let tile = |x, y| crop_imm(&all, x, y, 48, 32).to_image();
    assert!(tile(0, 0) == picture(""), "the first camera is the default");
    assert!(tile(48, 0) == picture("--camera 1"));
    assert!(tile(0, 32) == picture("--camera low"));
    assert!(tile(0, 0) != tile(48, 0) && tile(48, 0) != tile(0, 32));
    assert!(tile(48, 32).pixels().all(|pixel| pixel.0 == [0, 0, 255, 255]));
}

#[test]
fn a_camera_of_your_own_sees_what_the_same_camera_in_the_file_sees() {
    let folder = Folder::new();
    assert_alike(&folder.picture("--eye -1,1.5,3 --look-at 0,0,0 --fov 90"), &folder.picture("--camera low"));
}

#[test]
fn a_billion_metres_out_looks_like_the_origin_by_option_or_by_the_files_own_nodes() {
    let near = Folder::new();
    let far = Folder::with(&courtyard(1e9));
    let expected = near.picture("--camera corner");
    assert_alike(&near.picture("--camera corner --origin 1e9,1e9,1e9"), &expected);
    assert_alike(&far.picture("--camera corner"), &expected);
    assert_alike(&near.picture("--eye 2,3,2.5 --look-at 0,0,0 --fov 90 --origin -1e9,1e9,-1e9"), &expected);
}

#[test]
fn a_model_with_no_camera_and_no_light_is_framed_whole_and_well_exposed() {
    let picture = Folder::with(&bare_model()).picture("--background transparent");
    let border = (0..64).flat_map(|along| [(along, 0), (along, 63), (0, along), (63, along)]);
    assert!(border.into_iter().all(|pixel| at(&picture, pixel)[3] == 0), "nothing is cut off");
    let mut greens: Vec<u8> = picture.pixels().filter(|pixel| pixel[3] == 255).map(|pixel| pixel[1]).collect();
    assert!(greens.len() > 64 * 64 / 6, "it covers {} pixels", greens.len());
    greens.sort_unstable();
    assert!((128..224).contains(&greens[greens.len() / 2]), "the grey floor is {}", greens[greens.len() / 2]);
}

#[test]
fn what_is_fitted_to_a_camera_is_the_same_in_a_tile_as_alone() {
    let mut scene = courtyard(0.0);
    scene["nodes"][0]["scale"] = json!([100, 100, 100]);
    scene["nodes"][3]["translation"] = json!([0, 90, 0]);
    let folder = Folder::with(&scene);
    let draw = |camera| {
        let options = "--size 24x24 --shadow-size 32 --gi raster --samples 2 --validate --report r.json";
        succeeds(&mut folder.farview(&format!("render scene.gltf -o out.png --camera {camera} {options}")));
        (folder.png("out.png"), folder.json("r.json")["views"].take())
    };
    let (all, tiles) = draw("all");
    let (alone, views) = draw("corner");
    assert_ne!(tiles[0]["settings"]["ambient_occlusion"], tiles[1]["settings"]["ambient_occlusion"]);
    assert_eq!(tiles[1]["settings"], views[0]["settings"]);
    assert!(crop_imm(&all, 24, 0, 24, 24).to_image() == alone);
}

#[test]
fn a_calibrated_camera_keeps_its_calibration_or_the_picture_is_refused() {
    let folder = Folder::new();
    let scene = r#"Scene(entities: [
        (name: "rig", camera: Pinhole(fx: 50, fy: 60, cx: 17, cy: 13, size: (40, 30))),
        (name: "bare", camera: Pinhole(fx: 50, fy: 60, cx: 17, cy: 13)),
    ])"#;
    folder.write("rig.ron", scene);
    let render = |options: &str| {
        folder
            .farview(&format!("render rig.ron -o out.png --report r.json --gi raster --cascades 0 --aa none {options}"))
    };
    for (options, size, scale) in
        [("", [40, 30], 1.0), ("--size 20x15", [20, 15], 0.5), ("--camera bare --size 36x36", [36, 36], 1.0)]
    {
        succeeds(&mut render(options));
        assert_eq!(folder.png("out.png").dimensions(), size.into());
        let matrix = folder.json("r.json")["views"][0]["projection_matrix"].take();
        let in_pixels = |row: usize, column: usize| matrix[row][column].as_f64().unwrap() * f64::from(size[row]) / 2.0;
        let found = [in_pixels(0, 0), -in_pixels(1, 1), f64::from(size[0]) / 2.0 - in_pixels(0, 2)];
        let expected = [50.0, 60.0, 17.5].map(|pixels| pixels * scale);
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "`{options}`: {found:?}");
    }
    fails_saying(&mut render("--size 40x40"), &["rig", "40x30", "another shape"]);
    fails_saying(&mut render("--fov 40"), &["rig", "--fov", "calibration"]);
    fails_saying(&mut render("--camera bare"), &["bare", "--size"]);
}
