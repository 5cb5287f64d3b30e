//! Posing a robot.

use super::*;
use farview::Kinematics;
use std::f64::consts::FRAC_PI_2;

const ARM: &str = include_str!("../fixtures/arm.urdf");

#[track_caller]
fn assert_at(world: &World, name: &str, expected: [f64; 3]) {
    assert!(place_of(world, name).abs_diff_eq(expected.into(), 1e-9), "{name} is at {}", place_of(world, name));
}

#[test]
fn each_kind_of_joint_moves_its_link() {
    let (mut world, arm) = spawned(&load("arm.urdf", ARM));
    assert_at(&world, "tip", [1.0, 0.5, -0.5]);
    assert_at(&world, "twin", [-0.25, 0.5, 0.0]);
    for (name, value) in [("shoulder", FRAC_PI_2), ("reach", 0.5), ("wrist", FRAC_PI_2), ("mount", 0.0)] {
        world.set_joint(arm, name, value).unwrap();
    }
    assert_at(&world, "tip", [0.0, 1.0, -1.5]);
    assert_at(&world, "twin", [0.0, 0.5, 1.25]);
    world.set_joint(arm, "counterweight", -2.25).unwrap();
    assert_at(&world, "slider", [0.0, 0.5, -2.0]);
    for (name, value, reason) in [("mount", 1.0, "fixed"), ("knee", 0.0, "shoulder"), ("wrist", f64::NAN, "finite")] {
        assert!(world.set_joint(arm, name, value).unwrap_err().to_string().contains(reason), "{name}");
    }
}

#[test]
fn arrays_of_values_give_the_poses_that_setting_each_joint_gives() {
    let mut world = World::new();
    let stand = Transform::from_translation(DVec3::new(1e9, 2.0, 3.0)).with_scale(DVec3::splat(2.0));
    let arm = world.spawn_model(&load("arm.urdf", ARM), stand).root;
    world.set_joint(arm, "reach", 0.3).unwrap();
    let names = ["wrist", "shoulder", "reach"];
    let kinematics = Kinematics::new(&world, &[arm], &names.map(|name| (arm, name))).unwrap();
    let bases = [[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0], [5.0, 6.0, 7.0, 0.0, 0.6, 0.0, 0.8]];
    let values = [[0.1, 0.2, 0.9], [-1.0, 2.0, 0.0]];
    let poses = kinematics.poses(2, &bases, values.as_flattened()).unwrap();
    let transform = |pose: [f64; 7]| {
        Transform::from_translation(DVec3::from_slice(&pose)).with_rotation(DQuat::from_slice(&pose[3..]))
    };
    assert_eq!(kinematics.bodies().len(), 5);
    for (poses, values) in poses.chunks(5).zip(values) {
        *world.get_mut::<Transform>(arm).unwrap() = transform(poses[0]).with_scale(stand.scale);
        names.iter().zip(values).for_each(|(name, value)| world.set_joint(arm, name, value).unwrap());
        for (&body, &pose) in kinematics.bodies().iter().zip(poses) {
            let expected = world.world_transform(body).unwrap();
            assert!(transform(pose).with_scale(stand.scale).to_affine().abs_diff_eq(expected, 1e-6), "{body:?}");
        }
    }
}

#[test]
fn a_scene_stores_joints_and_options_and_one_new_value_is_one_edit() {
    let folder = Folder::new();
    folder.write("arm.urdf", ARM);
    let text = r#"Scene(entities: [(name: "arm", model: (path: "arm.urdf", up: Y, joints: {"reach": 0.50}))])"#;
    let path = folder.write("scene.ron", text);
    let mut world = World::new();
    world.spawn_scene(&load_scene(&path).unwrap(), None).unwrap();
    assert_at(&world, "slider", [1.5, 0.0, 0.5]);
    world.save_scene(&path, None).unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
    world.set_joint(named(&world, "arm"), "wrist", 1.25).unwrap();
    world.save_scene(&path, None).unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), text.replace("0.50", r#"0.50, "wrist": 1.25"#));
}
