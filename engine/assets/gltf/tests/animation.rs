//! Animations, skins and morph targets.

use super::*;
use crate::{Entity, MeshRenderer, MorphWeights, Name, Skin, SpawnedModel, Transform, World};
use glam::{DAffine3, DQuat, DVec3, Mat4, Vec3};

impl Fixture {
    /// Adds an animation of one channel.
    pub fn animation<const N: usize>(
        &mut self,
        node: usize,
        path: &str,
        how: &str,
        times: &[f32],
        values: &[[f32; N]],
    ) {
        let input = self.accessor(F32, times.as_chunks::<1>().0);
        let output = self.accessor(F32, values);
        let channel = json!({"sampler": 0, "target": {"node": node, "path": path}});
        let sampler = json!({"input": input, "output": output, "interpolation": how});
        self.push("animations", json!({"name": path, "channels": [channel], "samplers": [sampler]}));
    }

    /// Each of the triangle's corners is pulled by both joints.
    pub fn skin(&mut self, node: usize, joints: [usize; 2]) {
        self.attribute("JOINTS_0", U8, &[[0u8, 1, 0, 0]; 3]);
        self.attribute("WEIGHTS_0", F32, &[[0.5f32, 0.5, 0.0, 0.0]; 3]);
        let matrices = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)].map(|matrix| matrix.to_cols_array());
        let view = self.view(matrices.as_flattened());
        let binds =
            self.push("accessors", json!({"bufferView": view, "componentType": F32, "count": 2, "type": "MAT4"}));
        self.json["nodes"][node]["skin"] =
            self.push("skins", json!({"joints": joints, "inverseBindMatrices": binds})).into();
    }
}

fn spawn(fixture: &Fixture) -> (Model, World, SpawnedModel) {
    let model = fixture.model();
    let mut world = World::new();
    let spawned = world.spawn_model(&model, Transform::IDENTITY);
    (model, world, spawned)
}

fn first_node(world: &World, spawned: &SpawnedModel) -> Entity {
    world.children(spawned.root).next().unwrap()
}

/// Node 0's frame under the first animation.
fn frame_at(fixture: &Fixture, seconds: f64) -> Transform {
    let (model, mut world, spawned) = spawn(fixture);
    world.animate(&spawned, &model.animations()[0], seconds);
    *world.get::<Transform>(first_node(&world, &spawned)).unwrap()
}

fn moving<const N: usize>(path: &str, how: &str, times: &[f32], values: &[[f32; N]]) -> Fixture {
    let mut fixture = Fixture::triangle();
    fixture.animation(0, path, how, times, values);
    fixture
}

#[test]
fn a_step_changes_at_its_key_even_where_f32_rounded_the_key_up() {
    let fixture = moving("scale", "STEP", &[0.0, 0.1, 2.0], &[[1.0; 3], [2.0; 3], [3.0; 3]]);
    assert!(f64::from(0.1f32) > 0.1);
    let scales = [-1.0, 0.09, 0.1, 1.99, 2.0, 9.0].map(|seconds| frame_at(&fixture, seconds).scale.x);
    assert_eq!(scales, [1.0, 1.0, 2.0, 2.0, 3.0, 3.0]);
}

#[test]
fn a_linear_track_blends_jumps_at_a_repeated_time_and_holds_outside_its_keys() {
    let fixture = moving("translation", "LINEAR", &[1.0, 3.0, 3.0, 4.0], &[[2.0; 3], [6.0; 3], [10.0; 3], [0.0; 3]]);
    let places = [f64::NAN, 0.0, 1.5, 3.0, 3.5, f64::INFINITY].map(|seconds| frame_at(&fixture, seconds).translation.y);
    assert_eq!(places, [2.0, 2.0, 3.0, 10.0, 5.0, 0.0]);
    let model = fixture.model();
    assert_eq!((model.animations()[0].name(), model.animations()[0].duration()), ("translation", 4.0));
}

#[test]
fn a_rotation_turns_evenly_by_the_shorter_way() {
    for sign in [1.0, -1.0] {
        let end = DQuat::from_rotation_z(2.5).to_array().map(|component| sign * component as f32);
        let fixture = moving("rotation", "LINEAR", &[0.0, 1.0], &[[0.0, 0.0, 0.0, 1.0], end]);
        let turned = frame_at(&fixture, 0.2).rotation * DVec3::X;
        assert!(turned.abs_diff_eq(DQuat::from_rotation_z(0.5) * DVec3::X, 1e-7), "{turned}");
    }
}

#[test]
fn a_spline_follows_the_specifications_formula_and_its_rotations_are_unit() {
    let keys =
        [[9.0; 4], [0.0, 0.0, 0.0, 1.0], [1.0, -2.0, 0.5, 0.0], [3.0, 0.25, -1.0, 1.0], [0.6, 0.0, 0.8, 0.0], [9.0; 4]];
    let [_, from, out_tangent, in_tangent, to, _] = keys.map(|key| glam::Vec4::from(key).as_dvec4());
    let t = 0.25f64;
    let span = 2.0;
    let expected = (2.0 * t.powi(3) - 3.0 * t * t + 1.0) * from
        + span * (t.powi(3) - 2.0 * t * t + t) * out_tangent
        + (-2.0 * t.powi(3) + 3.0 * t * t) * to
        + span * (t.powi(3) - t * t) * in_tangent;

    let sliding = moving("translation", "CUBICSPLINE", &[1.0, 3.0], &keys.map(|[x, y, z, _]| [x, y, z]));
    assert!(frame_at(&sliding, 1.5).translation.abs_diff_eq(expected.truncate(), 1e-14));
    assert_eq!([0.0, 4.0].map(|seconds| frame_at(&sliding, seconds).translation), [from.truncate(), to.truncate()]);
    let turning = moving("rotation", "CUBICSPLINE", &[1.0, 3.0], &keys);
    assert!(frame_at(&turning, 1.5).rotation.abs_diff_eq(DQuat::from_vec4(expected.normalize()), 1e-14));
}

#[test]
fn only_the_animated_property_changes_and_the_rest_pose_comes_back_in_f64() {
    let mut fixture = moving("scale", "LINEAR", &[0.0], &[[2.0; 3]]);
    fixture.animation(0, "translation", "LINEAR", &[0.0], &[[1.0; 3]]);
    let far = DVec3::splat(1e9 + 0.001);
    fixture.json["nodes"][0]["translation"] = json!(far);
    assert_eq!(frame_at(&fixture, 0.0), Transform { scale: DVec3::splat(2.0), ..Transform::from_translation(far) });

    let (model, mut world, spawned) = spawn(&fixture);
    let rest = world.snapshot().bounds();
    world.animate(&spawned, &model.animations()[1], 0.0);
    assert_eq!(world.snapshot().bounds().min, DVec3::ONE);
    world.restore_rest_pose(&spawned, &model.animations()[1]);
    assert_eq!(world.snapshot().bounds(), rest);
}

#[test]
fn despawned_entities_and_another_models_animation_are_ignored() {
    let fixture = moving("translation", "LINEAR", &[0.0], &[[1.0; 3]]);
    let (model, mut world, spawned) = spawn(&fixture);
    let before = world.revision();
    world.animate(&spawned, &fixture.model().animations()[0], 0.0);
    assert_eq!(world.revision(), before);

    world.despawn(first_node(&world, &spawned)).unwrap();
    let successor = world.spawn((Transform::IDENTITY,));
    world.animate(&spawned, &model.animations()[0], 0.0);
    assert_eq!(*world.get::<Transform>(successor).unwrap(), Transform::IDENTITY);
}

/// The second target is sparse, and moves the last corner alone.
fn morphing() -> Fixture {
    let mut fixture = Fixture::triangle();
    let dense = fixture.accessor(F32, &[[0f32, 0.0, 1.0]; 3]);
    let indices = fixture.view(&[2u8]);
    let values = fixture.view(&[0f32, 4.0, 0.0]);
    let sparse =
        json!({"count": 1, "indices": {"bufferView": indices, "componentType": U8}, "values": {"bufferView": values}});
    let sparse = fixture.push("accessors", json!({"componentType": F32, "count": 3, "type": "VEC3", "sparse": sparse}));
    fixture.primitive()["targets"] = json!([{"POSITION": dense}, {"POSITION": sparse}]);
    fixture
}

fn weights(world: &World) -> Vec<Vec<f32>> {
    world.query::<(&MorphWeights, &MeshRenderer)>().iter().map(|(weights, _)| weights.0.clone()).collect()
}

#[test]
fn morph_weights_start_as_the_nodes_or_else_the_meshes_or_else_zero() {
    let mut fixture = morphing();
    assert_eq!(fixture.mesh().deformation().targets[1].positions, Some(vec![[0.0; 3], [0.0; 3], [0.0, 4.0, 0.0]]));
    assert_eq!(weights(&spawn(&fixture).1), [[0.0, 0.0]]);
    fixture.json["meshes"][0]["weights"] = json!([1, 0.5]);
    assert_eq!(spawn(&fixture).1.snapshot().bounds().max, DVec3::new(1.0, 3.0, 1.0));
    fixture.json["nodes"][0]["weights"] = json!([0.25, 0]);
    assert_eq!(weights(&spawn(&fixture).1), [[0.25, 0.0]]);
}

#[test]
fn a_weights_track_reaches_each_morphed_primitive_of_each_instance() {
    let mut fixture = morphing();
    let morphed = fixture.primitive().clone();
    fixture.json["meshes"][0]["primitives"] = json!([morphed, {"attributes": {"POSITION": 0}}, morphed]);
    fixture.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    fixture.animation(0, "weights", "LINEAR", &[0.0, 4.0], &[[0.0], [1.0], [1.0], [0.0]]);
    let (model, mut world, spawned) = spawn(&fixture);
    world.animate(&spawned, &model.animations()[0], 1.0);
    assert_eq!(weights(&world), [[0.25, 0.75]; 6]);
    world.restore_rest_pose(&spawned, &model.animations()[0]);
    assert_eq!(weights(&world), [[0.0, 0.0]; 6]);
}

/// The joints are nodes 2 and 3, under node 1, and none of them is in the scene.
fn skinned() -> Fixture {
    let mut fixture = Fixture::triangle();
    fixture.json["nodes"] = json!([
        {"mesh": 0, "translation": [50, 0, 0]},
        {"mesh": 0, "translation": [0, 0, 7], "children": [2]},
        {"children": [3]},
        {"translation": [0, 1, 0]},
    ]);
    fixture.skin(0, [2, 3]);
    fixture
}

#[test]
fn joints_outside_the_scene_place_the_mesh_and_are_animated() {
    let mut fixture = skinned();
    fixture.animation(1, "translation", "STEP", &[0.0], &[[0.0, 0.0, -2.0]]);
    let (model, mut world, spawned) = spawn(&fixture);
    assert_warns(&model, &[]);
    assert_eq!((world.snapshot().triangle_count(), world.query::<&Name>().iter().count()), (1, 0));
    assert_eq!(world.snapshot().bounds().max, DVec3::new(1.0, 1.0, 7.0));
    world.animate(&spawned, &model.animations()[0], 0.0);
    assert_eq!(world.snapshot().bounds().max, DVec3::new(1.0, 1.0, -2.0));
}

#[test]
fn inverse_binds_are_optional_and_further_sets_of_joints_follow_the_vertices_in_use() {
    let mut fixture = Fixture::of(&[[9.0; 3], TRIANGLE[0], TRIANGLE[1], TRIANGLE[2]]);
    fixture.indices(U8, &[1u8, 2, 3]);
    for set in 0..2 {
        fixture.attribute(&format!("JOINTS_{set}"), U16, &[[7u16; 4], [set; 4], [set; 4], [set; 4]]);
        fixture.attribute(&format!("WEIGHTS_{set}"), F32, &[[0.125f32; 4]; 4]);
    }
    fixture.json["nodes"] = json!([{"mesh": 0, "skin": 0}, {}]);
    fixture.push("skins", json!({"joints": [0, 1]}));
    assert_eq!(fixture.mesh().deformation().influences[1].joints, [[1; 4]; 3]);
    let (_, world, spawned) = spawn(&fixture);
    let skin = world.get::<Skin>(first_node(&world, &spawned)).unwrap();
    assert_eq!(Vec::from_iter(skin.joints().iter().map(|joint| joint.1)), [DAffine3::IDENTITY; 2]);
}

#[test]
fn damaged_keys_are_refused_by_name() {
    for (times, value, reason) in [
        (&[1.0, 0.0][..], 0.0, "animation 0, channel 0: accessor 1 holds times that do not ascend"),
        (&[0.0, f32::NAN], 0.0, "accessor 1 holds a number that is not finite"),
        (&[0.0, 1.0], f32::INFINITY, "accessor 2 holds a number that is not finite"),
        (&[], 0.0, "accessor 1 holds no times"),
        (&[0.0], 0.0, "accessor 2 has 6 numbers, where 1 keys need 3"),
    ] {
        assert_refused(moving("scale", "LINEAR", times, &[[value; 3]; 2]).load(), reason);
    }
}

#[test]
fn damaged_channels_skins_and_targets_are_refused_by_name() {
    let animated = moving("scale", "STEP", &[0.0], &[[1.0; 3]]);
    let skinned = skinned();
    let mut morphing = morphing();
    morphing.json["meshes"][0]["weights"] = json!([0, 0]);
    let endless = json!({"componentType": F32, "count": u32::MAX, "type": "SCALAR"});
    for (fixture, pointer, value, reason) in [
        (&animated, "/animations/0/channels/0/sampler", json!(1), "channel 0: sampler 1 does not exist"),
        (&animated, "/animations/0/channels/0/target/node", json!(1), "channel 0: node 1 does not exist"),
        (&animated, "/animations/0/channels/0/target/path", json!("weights"), "node 0 has no morph targets"),
        (&animated, "/animations/0/channels/0/target/path", json!("size"), "the path \"size\" is unknown"),
        (&animated, "/animations/0/samplers/0/interpolation", json!("EASE"), "interpolation \"EASE\" is unknown"),
        (&animated, "/animations/0/samplers/0/interpolation", json!("CUBICSPLINE"), "3 numbers, where 1 keys need 9"),
        (&animated, "/accessors/1", endless, "and the limit is"),
        (&skinned, "/nodes/0/skin", json!(1), "skin 1 does not exist"),
        (&skinned, "/skins/0/joints", json!([2]), "node 0: its mesh uses joint 1, past the 1 of skin 0"),
        (&skinned, "/skins/0/joints", json!([2, 9]), "skin 0: node 9 does not exist"),
        (&skinned, "/accessors/3/count", json!(1), "skin 0: accessor 3 has 1 matrices for 2 joints"),
        (&skinned, "/meshes/0/primitives/0/attributes/JOINTS_0", json!(2), "holds 0.5, which is not the index"),
        (&skinned, "/meshes/0/primitives/0/attributes", json!({"POSITION": 0, "JOINTS_0": 1}), "only one of JOINTS_0"),
        (&morphing, "/accessors/1/count", json!(2), "target 0: accessor 1 has 2 elements for 3 vertices"),
        (&morphing, "/meshes/0/weights", json!([1, 1, 1]), "3 weights are given for the 2 morph targets of mesh 0"),
    ] {
        let mut fixture = fixture.clone();
        *fixture.json.pointer_mut(pointer).unwrap() = value;
        assert_refused(fixture.load(), reason);
    }
}
