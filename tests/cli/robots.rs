//! Robots, and the other formats, on the command line.

use super::{Folder, fails_saying, succeeds};
use serde_json::{Value, json};

fn with_arm() -> Folder {
    let folder = Folder::new();
    folder.write("Arm.URDF", include_str!("../fixtures/arm.urdf"));
    folder
}

#[test]
fn a_joint_turns_the_arm_in_the_picture() {
    let folder = with_arm();
    let options = "--eye 0,0.5,4 --look-at 0,0.5,0 --aov depth --joint shoulder=-90deg --joint reach=1.5";
    succeeds(&mut folder.drawing(&format!("render Arm.URDF -o out.png --report report.json {options}")));
    // The ball at the end of the arm points at the camera.
    assert!((folder.exr("out.depth.exr").f32("Z", (32, 32)) - 1.35).abs() < 0.005);
    assert!(folder.json("report.json")["warnings"][0].as_str().unwrap().contains("outside its limits"));
    fails_saying(&mut folder.drawing("render Arm.URDF -o out.png --joint knee=1"), &["knee", "shoulder"]);
}

#[test]
fn info_lists_the_joints_and_each_of_two_robots_is_named_by_its_entity() {
    let folder = with_arm();
    let arm = |name| format!(r#"(name: "{name}", model: (path: "Arm.URDF"))"#);
    folder.write("two.ron", format!("Scene(entities: [{}, {}])", arm("left"), arm("right")));
    let printed = succeeds(&mut folder.farview("info two.ron --json --joint right/reach=0.5"));
    let joints = &serde_json::from_str::<Value>(&printed).unwrap()["file"]["joints"];
    let reach =
        |value| json!({ "name": "reach", "kind": "prismatic", "limits": [0.0, 1.0], "mimics": null, "value": value });
    assert_eq!([&joints[1], &joints[6]], [&reach(0.0), &reach(0.5)]);
    fails_saying(&mut folder.farview("info two.ron --joint reach=0.5"), &["several robots"]);
}

#[test]
fn packages_are_found_along_the_paths_of_ros() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("prefix/share/parts")).unwrap();
    folder.write("prefix/share/parts/leaf.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    let visual = r#"<visual><geometry><mesh filename="package://parts/leaf.obj"/></geometry></visual>"#;
    folder.write("a.urdf", format!(r#"<robot><link name="a">{visual}</link></robot>"#));
    let info = |options| {
        let mut command = folder.farview(&format!("info a.urdf {options}"));
        command.env_remove("ROS_PACKAGE_PATH").env_remove("AMENT_PREFIX_PATH");
        command
    };
    fails_saying(&mut info(""), &["tried", "parts/leaf.obj"]);
    succeeds(&mut info("--package-path prefix/share"));
    succeeds(info("").env("ROS_PACKAGE_PATH", folder.path("prefix/share")));
    succeeds(info("").env("AMENT_PREFIX_PATH", folder.path("prefix")));
}
