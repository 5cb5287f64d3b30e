//! The options that choose or place a camera.

use super::{Folder, assert_alike, at, scene::*};
use image::imageops::crop_imm;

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
