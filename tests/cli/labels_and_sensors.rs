//! The options of `render` for labels, lenses and lidars.

use super::{Folder, at, fails_saying, scene::*, succeeds};
use image::imageops::crop_imm;
use serde_json::{Value, json};

/// Compares numbers, or lists of them at any depth.
#[track_caller]
fn assert_near(found: &Value, expected: &Value) {
    if let (Value::Array(found), Value::Array(expected)) = (found, expected) {
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(expected) {
            assert_near(found, expected);
        }
    } else {
        let error = found.as_f64().unwrap() - expected.as_f64().unwrap();
        assert!(error.abs() < 1e-4, "{found} is not {expected}");
    }
}

/// From the frame of something that lies this far below the camera `above` to OpenCV's frame of that camera.
fn seen_from_above(metres: f64) -> Value {
    json!([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, metres], [0, 0, 0, 1]])
}

#[test]
fn labels_hold_the_calibration_and_each_objects_class_box_share_and_pose() {
    let folder = Folder::new();
    folder.render("-o out.png --aov id,class --class roof=7 --labels labels.json");
    let view = folder.json("labels.json")["views"][0].take();
    assert_near(&view["K"], &json!([[32, 0, 31.5], [0, 32, 31.5], [0, 0, 1]]));
    assert_near(&view["world_to_camera"], &seen_from_above(4.0));

    // The floor is 48 pixels wide, and the roof covers the centres of 10 by 10 of them.
    let expected =
        [("floor", SUNLIT, 0, [8, 8, 48, 48], 2204, 2304, 4.0), ("roof", ROOF, 7, [27, 27, 10, 10], 100, 100, 3.0)];
    let objects = view["objects"].as_array().unwrap();
    assert_eq!(objects.len(), expected.len());
    for (object, (name, pixel, class, bounds, area, area_alone, metres)) in objects.iter().zip(expected) {
        assert_eq!(object["name"], name);
        assert_eq!(object["id"], folder.exr("out.id.exr").u32("id", pixel));
        assert_eq!(object["class"], class);
        assert_eq!(folder.exr("out.class.exr").u32("class", pixel), class);
        assert_eq!(object["box"], json!(bounds));
        assert_eq!(object["area"], area);
        assert_near(&object["visible_share"], &json!(f64::from(area) / f64::from(area_alone)));
        assert_near(&object["object_to_camera"], &seen_from_above(metres));
    }
}

#[test]
fn a_model_or_a_named_whole_is_one_object() {
    let folder = Folder::new();
    folder.write("site.ron", r#"Scene(entities: [(name: "yard", model: (path: "scene.gltf"))])"#);
    for option in ["--ids models", "--whole yard"] {
        let command = format!("render site.ron -o out.png --eye 0,4,0 --look-at 0,0,0 --fov 90 --labels - {option}");
        let labels: Value = serde_json::from_str(&succeeds(&mut folder.drawing(&command))).unwrap();
        let objects = labels["views"][0]["objects"].as_array().unwrap();
        assert_eq!(objects.len(), 1, "{option}");
        assert_eq!(objects[0]["path"], "yard");
        assert_eq!(objects[0]["area"], 48 * 48);
    }
}

#[test]
fn flow_is_how_far_a_surface_has_moved_in_the_picture_since_the_frame_before() {
    let folder = Folder::with(&animated(courtyard(0.0)));
    folder.render("-o out.png --aov flow --animation crane --range 1..1.5 --fps 2");
    let flow = folder.exr("out.00002.flow.exr");
    // In that half second the camera rose from 4.75 m to 5.5 m, so the floor shrank towards the middle.
    for (channel, from_middle) in [("X", 14.5), ("Y", 0.5)] {
        assert_near(&json!(flow.f32(channel, SUNLIT)), &json!(from_middle * (1.0 - 5.5 / 4.75)));
        assert_eq!(flow.f32(channel, BACKGROUND), 0.0);
    }
}

#[test]
fn each_camera_carries_the_lidar_and_a_ray_that_hits_nothing_is_null() {
    let folder = Folder::new();
    folder.write("rays.json", "[[0, 0, 2], [0.5, 0, 1], [0, 0, -1], [0, 1, 1]]");
    folder.render("-o out.png --camera all --size 16x16 --labels labels.json --lidar rays.json");
    let views = folder.json("labels.json")["views"].take();
    assert_near(&views[0]["ranges"][0], &json!(3));
    assert_near(&views[0]["ranges"][1], &json!(f64::hypot(2.0, 4.0)));
    assert!(views[0]["ranges"][2].is_null());
    // The camera `low` is 1.5 m up, and this ray points 45 degrees below its line to the origin.
    let dip = f64::atan2(1.5, f64::hypot(1.0, 3.0)) + std::f64::consts::FRAC_PI_4;
    assert_near(&views[2]["ranges"][3], &json!(1.5 / dip.sin()));
}

#[test]
fn a_lens_shows_the_floors_edge_where_its_formula_puts_it() {
    // The edge is 3 m to the side of the camera and 4 m below it.
    let slope = 0.75_f64;
    let lenses = [
        ("", slope),
        ("--distortion -0.1,0,0,0", slope * (1.0 - 0.1 * slope.powi(2))),
        ("--fisheye 0.05,0,0,0", slope.atan() * (1.0 + 0.05 * slope.atan().powi(2))),
    ];
    let folder = Folder::new();
    for (lens, projected) in lenses {
        folder.render(&format!("-o out.png --size 64x9 --intrinsics 50,40,20,4 --aov depth {lens}"));
        let depth = folder.exr("out.depth.exr");
        let last_column = (20.0 + 50.0 * projected) as u32;
        assert_near(&json!(depth.f32("Z", (last_column, 4))), &json!(4));
        assert_eq!(depth.f32("Z", (last_column + 1, 4)), f32::INFINITY, "`{lens}`");
    }
}

#[test]
fn through_a_lens_a_far_camera_keeps_its_shadows_beside_a_near_one() {
    let mut scene = courtyard(0.0);
    scene["scenes"][0]["nodes"] = json!([0, 1, 2, 3, 4]);
    scene["nodes"][4] = scene["nodes"][3].clone();
    scene["nodes"][4]["translation"] = json!([0, 80, 0]);
    let folder = Folder::with(&scene);
    let options = "--intrinsics 640,640,31.5,31.5 --distortion 0,0,0,0 --env none";
    let alone = folder.picture(&format!("--camera 1 {options}"));
    let all = folder.picture(&format!("--camera all {options}"));
    assert!(at(&alone, SHADOWED)[1] < at(&alone, SUNLIT)[1] / 2);
    assert!(crop_imm(&all, 64, 0, 64, 64).to_image() == alone);
}

#[test]
fn through_a_lens_an_exr_has_coverage_in_alpha_whatever_the_projects_background() {
    let mut scene = super::scene::courtyard(0.0);
    scene["materials"][0]["alphaMode"] = "BLEND".into();
    scene["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] = 0.2.into();
    let folder = Folder::with(&scene);
    folder.write("blue.ron", "Project(background: Color(0, 0, 1), gi: Raster)");
    folder.render("-o out.exr --project blue.ron --distortion 0,0,0,0");
    let exr = folder.exr("out.exr");
    assert_eq!([ROOF, SUNLIT, BACKGROUND].map(|pixel| exr.f32("A", pixel)), [1.0, 0.2, 0.0]);
}

#[test]
fn a_wrong_name_a_bad_lidar_and_flow_through_a_lens_are_refused_by_name() {
    let folder = Folder::new();
    let render =
        |options: &str| folder.drawing(&format!("render scene.gltf -o out.png --labels labels.json {options}"));
    fails_saying(&mut render("--class chimney=1"), &["class", "chimney"]);
    fails_saying(&mut render("--whole chimney"), &["whole", "chimney"]);
    fails_saying(&mut render("--fisheye 0,0,0,0 --aov flow"), &["flow", "lens"]);
    for (rays, cause) in [("[]", "empty"), ("[[0, 0, 1], [0, 0, 0]]", "direction 1"), ("[[0, 1]]", "line 1")] {
        folder.write("rays.json", rays);
        fails_saying(&mut render("--lidar rays.json"), &["rays.json", cause]);
    }
    assert_eq!(folder.listing(), ["rays.json", "scene.gltf"]);
}
