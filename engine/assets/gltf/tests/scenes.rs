//! Node hierarchies, transforms, cameras and instances.

use super::*;
use crate::{Camera, Color, DirectionalLight, Entity, MeshRenderer, Name, Transform, World};
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use std::f64::consts::FRAC_PI_2;

fn name(world: &World, entity: Entity) -> String {
    world.get::<Name>(entity).unwrap().0.clone()
}

/// The world transforms of the entities that are drawn, depth first.
fn drawn(world: &World, entity: Entity) -> Vec<DAffine3> {
    let itself = world.get::<MeshRenderer>(entity).map(|_| world.world_transform(entity).unwrap());
    itself.into_iter().chain(world.children(entity).flat_map(|child| drawn(world, child))).collect()
}

/// Both ways of using a model must put its objects in these places.
#[track_caller]
fn assert_placed(model: &Model, expected: &[DAffine3], tolerance: f64) {
    let mut world = World::new();
    let root = world.spawn_model(model, Transform::IDENTITY).root;
    for actual in [drawn(&world, root), model.objects().map(|object| object.transform).collect()] {
        assert_eq!(actual.len(), expected.len());
        for (actual, expected) in actual.iter().zip(expected) {
            assert!(actual.abs_diff_eq(*expected, tolerance), "{actual} should be {expected}");
        }
    }
}

#[test]
fn a_model_can_cross_threads() {
    let model = Fixture::triangle().model();
    let triangles = std::thread::scope(|scope| scope.spawn(|| model.summary().triangles).join().unwrap());
    assert_eq!(std::thread::spawn(move || model.objects().count() as u64).join().unwrap(), triangles);
}

#[test]
fn a_millimetre_survives_a_billion_metres() {
    let mut fixture = Fixture::triangle();
    fixture.json["nodes"] = json!([
        {"translation": [1_000_000_000.001, 0, 0], "rotation": [0, 0, 1, 1], "scale": [2, 2, 2], "children": [1]},
        {"translation": [0, 0.001, 0], "mesh": 0},
    ]);
    let rotation = DQuat::from_rotation_z(FRAC_PI_2);
    let translation = DVec3::X * 999_999_999.999;
    let expected = DAffine3::from_scale_rotation_translation(DVec3::splat(2.0), rotation, translation);
    assert_placed(&fixture.model(), &[expected], 1e-6);
}

#[test]
fn any_matrix_comes_out_as_written() {
    let mut random = fastrand::Rng::with_seed(1);
    for case in 0..2000 {
        // Small integers are often singular, mirrored or square; the rest are general shears.
        let mut entry = || if case % 2 == 0 { f64::from(random.i32(-1..=1)) } else { random.f64() * 4.0 - 2.0 };
        let linear = DMat3::from_cols_array(&std::array::from_fn(|_| entry()));
        let matrix = DAffine3::from_mat3_translation(linear, DVec3::new(1.0, 2.0, 3.0));
        let mut fixture = Fixture::triangle();
        fixture.json["nodes"] = json!([
            {"matrix": DMat4::from(matrix).to_cols_array(), "mesh": 0, "children": [1]},
            {"translation": [1, 1, 1], "mesh": 0},
        ]);
        assert_placed(&fixture.model(), &[matrix, matrix * DAffine3::from_translation(DVec3::ONE)], 1e-12);
    }
}

#[test]
fn a_matrix_without_shear_is_one_entity() {
    let mut fixture = Fixture::triangle();
    let rounded = glam::Mat4::from_axis_angle(glam::Vec3::ONE.normalize(), 1.0);
    fixture.json["nodes"][0]["matrix"] = json!(rounded.to_cols_array());
    let mut world = World::new();
    world.spawn_model(&fixture.model(), Transform::IDENTITY);
    assert_eq!(world.len(), 2);
}

#[test]
fn depth_is_not_limited_by_the_stack() {
    const DEPTH: usize = 50_000;
    let mut fixture = Fixture::triangle();
    let links = (1..=DEPTH).map(|child| json!({"translation": [1, 0, 0], "children": [child]}));
    fixture.json["nodes"] = links.chain([json!({"mesh": 0})]).collect();
    let model = fixture.model();
    let mut world = World::new();
    assert_eq!(model.objects().next().unwrap().transform.translation.x, DEPTH as f64);
    world.spawn_model(&model, Transform::IDENTITY);
    assert_eq!(world.len(), DEPTH + 2);
}

#[test]
fn only_the_default_scene_is_loaded() {
    let mut fixture = Fixture::triangle();
    fixture.json["nodes"] = json!([{"mesh": 0}, {"mesh": 0, "translation": [5, 0, 0]}]);
    fixture.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [1]}]);
    let places = [DAffine3::IDENTITY, DAffine3::from_translation(DVec3::X * 5.0)];
    assert_placed(&fixture.model(), &places[..1], 0.0);
    fixture.json["scene"] = json!(1);
    assert_placed(&fixture.model(), &places[1..], 0.0);
    fixture.json["scene"] = Value::Null;
    fixture.json["scenes"] = json!([]);
    assert_placed(&fixture.model(), &places, 0.0);
}

#[test]
fn cameras_come_in_the_files_order() {
    let mut fixture = Fixture::triangle();
    fixture.json["cameras"] = json!([
        {"name": "lens", "type": "perspective", "perspective": {"yfov": FRAC_PI_2, "znear": 0.5}},
        {"type": "orthographic", "orthographic": {"xmag": 9, "ymag": 2, "znear": 0, "zfar": 7}},
        {"type": "perspective", "perspective": {"yfov": 0, "znear": 1}},
    ]);
    fixture.json["nodes"] =
        json!([{"camera": 1, "name": "plan"}, {"camera": 0}, {"camera": 0, "name": "twin"}, {"camera": 2}]);
    fixture.json["scenes"][0]["nodes"] = json!([3, 0, 2, 1]);
    let model = fixture.model();
    let mut world = World::new();
    assert_warns(&model, &["camera 2 is left out"]);
    assert_eq!(model.summary().cameras, 3);

    let cameras = world.spawn_model(&model, Transform::IDENTITY).cameras;
    assert_eq!(cameras.iter().map(|&camera| name(&world, camera)).collect::<Vec<_>>(), ["lens", "twin", "plan"]);
    assert_eq!(*world.get::<Camera>(cameras[0]).unwrap(), Camera::perspective(90.0).with_depth_range(0.5, None));
    let plan = crate::Orthographic { height: 4.0, aspect_ratio: Some(4.5), z_near: 0.0, z_far: 7.0 };
    assert_eq!(*world.get::<Camera>(cameras[2]).unwrap(), Camera::Orthographic(plan));
}

#[test]
fn a_node_carries_its_sun_and_mesh_under_the_root() {
    let mut fixture = Fixture::triangle();
    let sun = json!({"type": "directional", "color": [1, 0, 0], "intensity": 900});
    fixture.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [sun]}});
    fixture.json["nodes"][0]["extensions"] = json!({"KHR_lights_punctual": {"light": 0}});
    fixture.json["meshes"][0]["name"] = json!("sail");
    let mut world = World::new();
    let root = world.spawn_model(&fixture.model(), Transform::from_xyz(1e9, 0.0, 0.0)).root;
    let node = world.children(root).next().unwrap();
    let expected = DirectionalLight { color: Color::RED, ..DirectionalLight::new(900.0) };
    assert_eq!(*world.get::<DirectionalLight>(node).unwrap(), expected);
    assert_eq!(name(&world, node), "sail");
    assert_eq!(drawn(&world, node), [DAffine3::from_translation(DVec3::X * 1e9)]);
}

#[test]
fn each_instance_is_an_entity_with_all_the_primitives() {
    let mut fixture = Fixture::triangle();
    let translation = fixture.accessor(F32, &[[1f32, 0.0, 0.0], [2.0, 0.0, 0.0]]);
    let rotation = fixture.accessor(I16, &[[0, 0, 0, i16::MAX], [0, 23170, 0, 23170]]);
    let scale = fixture.accessor(F32, &[[1f32; 3], [3.0; 3]]);
    fixture.json["accessors"][rotation]["normalized"] = json!(true);
    let attributes = json!({"TRANSLATION": translation, "ROTATION": rotation, "SCALE": scale});
    fixture.json["nodes"][0] = json!({"mesh": 0, "translation": [0, 10, 0], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    let first = DAffine3::from_translation(DVec3::new(1.0, 10.0, 0.0));
    let rotation = DQuat::from_rotation_y(FRAC_PI_2);
    let translation = DVec3::new(2.0, 10.0, 0.0);
    let second = DAffine3::from_scale_rotation_translation(DVec3::splat(3.0), rotation, translation);
    assert_placed(&fixture.model(), &[first, second], 1e-12);

    let primitive = fixture.primitive().clone();
    fixture.json["meshes"][0]["primitives"] = json!([primitive, primitive]);
    let model = fixture.model();
    let mut world = World::new();
    assert_placed(&model, &[first, first, second, second], 1e-12);
    assert_eq!((model.summary().instances, model.summary().triangles), (2, 4));
    let instances = world.spawn_model(&model, Transform::IDENTITY).instances;
    assert_eq!(instances.iter().map(|&instance| drawn(&world, instance).len()).collect::<Vec<_>>(), [2, 2]);
}
