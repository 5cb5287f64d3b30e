//! Layers of animations and cross-fades, against formulas. Nothing here is drawn.

use crate::gltf::fixture::{F32, Fixture, TRIANGLE};
use farview::{
    Animation, AnimationLayer, AnimationMask, AnimationPlayer, LayerMode, Model, MorphWeights, ReferencePose,
    SpawnedModel, load_gltf_slice, prelude::*,
};
use serde_json::{Value, json};

/// Keys are f32.
const TOLERANCE: f64 = 1e-6;
const HIPS: usize = 0;
const SPINE: usize = 1;
const HEAD: usize = 2;

/// A node, a property, and its values at 0 and 1 seconds.
type Track = (usize, &'static str, [Vec<f32>; 2]);

fn moves(node: usize, from: f32, to: f32) -> Track {
    (node, "translation", [from, to].map(|x| vec![x, 0.0, 0.0]))
}

fn scales(node: usize, from: f32, to: f32) -> Track {
    (node, "scale", [from, to].map(|factor| vec![factor; 3]))
}

fn morphs(from: f32, to: f32) -> Track {
    (HEAD, "weights", [vec![from], vec![to]])
}

fn turns(node: usize, from: DQuat, to: DQuat) -> Track {
    (node, "rotation", [from, to].map(|rotation| rotation.as_quat().to_array().into()))
}

fn holds(node: usize, rotation: DQuat) -> Track {
    turns(node, rotation, rotation)
}

fn about(axis: DVec3, degrees: f64) -> DQuat {
    DQuat::from_axis_angle(axis, degrees.to_radians())
}

/// A chain of hips, spine and head. At rest the spine is at x = 1 with a scale of 2, and the head's morph weight is 0.25.
fn figure(clips: &[&[Track]]) -> Vec<u8> {
    let mut file = Fixture::triangle();
    let target = file.accessor(F32, &TRIANGLE);
    file.primitive()["targets"] = json!([{ "POSITION": target }]);
    file.json["nodes"] = json!([
        { "name": "hips", "children": [SPINE] },
        { "name": "spine", "children": [HEAD], "translation": [1, 0, 0], "scale": [2, 2, 2] },
        { "name": "head", "mesh": 0, "weights": [0.25] },
    ]);
    let times = file.accessor(F32, &[[0.0_f32], [1.0]]);
    for tracks in clips {
        let mut sampler = |(_, _, keys): &Track| {
            let numbers = keys.concat();
            let output = match keys[0].len() {
                1 => file.accessor(F32, numbers.as_chunks::<1>().0),
                3 => file.accessor(F32, numbers.as_chunks::<3>().0),
                _ => file.accessor(F32, numbers.as_chunks::<4>().0),
            };
            json!({ "input": times, "output": output })
        };
        let samplers: Value = tracks.iter().map(&mut sampler).collect();
        let targets = tracks.iter().map(|(node, path, _)| json!({ "node": node, "path": path }));
        let channels: Value = (0..).zip(targets).map(|(index, to)| json!({ "sampler": index, "target": to })).collect();
        file.push("animations", json!({ "samplers": samplers, "channels": channels }));
    }
    file.glb()
}

struct Rig {
    world: World,
    model: Model,
    spawned: SpawnedModel,
}

impl Rig {
    fn new(clips: &[&[Track]]) -> Self {
        let model = load_gltf_slice(&figure(clips)).unwrap();
        let mut world = World::new();
        let spawned = world.spawn_model(&model, Transform::IDENTITY);
        Self { world, model, spawned }
    }

    fn clip(&self, index: usize) -> Animation {
        self.model.animations()[index].clone()
    }

    fn layer(&self, clip: usize, seconds: f64, weight: f64) -> AnimationLayer {
        AnimationLayer::new(&self.clip(clip), seconds).with_weight(weight)
    }

    fn pose(&mut self, layers: &[AnimationLayer]) {
        self.world.animate_layers(&self.spawned, layers);
    }

    fn entity(&self, node: usize) -> Entity {
        (0..=node).fold(self.spawned.root, |parent, _| self.world.children(parent).next().unwrap())
    }

    fn transform(&self, node: usize) -> Transform {
        *self.world.get::<Transform>(self.entity(node)).unwrap()
    }

    fn x(&self, node: usize) -> f64 {
        self.transform(node).translation.x
    }

    fn morph(&self) -> f64 {
        self.world.get::<MorphWeights>(self.entity(HEAD)).unwrap().0[0].into()
    }

    #[track_caller]
    fn assert_rotation(&self, node: usize, expected: DQuat) {
        let actual = self.transform(node).rotation;
        assert!((actual * expected.inverse()).xyz().length() < TOLERANCE, "{actual} is not {expected}");
    }
}

#[track_caller]
fn assert_close<const N: usize>(actual: [f64; N], expected: [f64; N]) {
    let is_close = actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() < TOLERANCE);
    assert!(is_close, "{actual:?} is not {expected:?}");
}

#[test]
fn one_layer_is_what_animate_gives() {
    let turn = turns(SPINE, about(DVec3::X, 10.0), about(DVec3::Y, 80.0));
    let mut rig = Rig::new(&[&[moves(SPINE, 0.0, 3.0), scales(SPINE, 1.0, 5.0), turn, morphs(0.0, 1.0)]]);
    let clip = rig.clip(0);
    rig.world.animate(&rig.spawned, &clip, 0.3);
    let expected = (rig.transform(SPINE), rig.morph());
    for mode in [LayerMode::Blend, LayerMode::Override] {
        rig.world.restore_rest_pose(&rig.spawned, &clip);
        rig.pose(&[rig.layer(0, 0.3, 1.0).with_mode(mode)]);
        assert_eq!((rig.transform(SPINE), rig.morph()), expected);
    }
}

#[test]
fn blended_layers_are_a_weighted_mean_in_which_the_rest_pose_fills_the_gaps() {
    let first = [moves(SPINE, 0.0, 8.0), scales(SPINE, 4.0, 4.0), morphs(1.0, 1.0)];
    let mut rig = Rig::new(&[&first, &[moves(SPINE, 10.0, 10.0)]]);
    for (weights, [a, b, rest]) in [
        ([0.25, 0.75], [0.25, 0.75, 0.0]),
        ([2.0, 6.0], [0.25, 0.75, 0.0]),
        ([0.2, 0.3], [0.2, 0.3, 0.5]),
        ([0.0, 0.0], [0.0, 0.0, 1.0]),
    ] {
        rig.pose(&[rig.layer(0, 0.5, weights[0]), rig.layer(1, 0.0, weights[1])]);
        let expected = [4.0 * a + 10.0 * b + rest, 4.0 * a + 2.0 * (1.0 - a), a + 0.25 * (1.0 - a)];
        assert_close([rig.x(SPINE), rig.transform(SPINE).scale.y, rig.morph()], expected);
    }
}

#[test]
fn rotations_take_the_shortest_path_at_an_even_speed() {
    let mut rig = Rig::new(&[&[holds(HIPS, about(DVec3::Y, 150.0))], &[holds(HIPS, about(DVec3::Y, -110.0))]]);
    for (weight, mode) in [(0.75, LayerMode::Blend), (1.0, LayerMode::Override)] {
        rig.pose(&[rig.layer(0, 0.0, weight), rig.layer(1, 0.0, 0.25).with_mode(mode)]);
        rig.assert_rotation(HIPS, about(DVec3::Y, 175.0));
    }
    rig.pose(&[rig.layer(0, 0.0, 0.2)]);
    rig.assert_rotation(HIPS, about(DVec3::Y, 30.0));
}

#[test]
fn a_blend_of_rotations_balances_them_in_any_order() {
    let rotations = [about(DVec3::X, 170.0), about(DVec3::Y, 120.0), -about(DVec3::Z, 140.0)];
    let clips = rotations.map(|rotation| [holds(HIPS, rotation)]);
    let mut rig = Rig::new(&clips.each_ref().map(|clip| &clip[..]));
    for weights in [[0.5, 0.3, 0.2], [1.0; 3]] {
        rig.pose(&[0, 1, 2].map(|clip| rig.layer(clip, 0.0, weights[clip])));
        let mean = rig.transform(HIPS).rotation;
        let pull = |clip: usize| {
            let turn = mean.inverse() * rotations[clip];
            (turn * turn.w.signum()).to_scaled_axis() * weights[clip]
        };
        assert!((pull(0) + pull(1) + pull(2)).length() < TOLERANCE);
        for order in [[0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            rig.pose(&order.map(|clip| rig.layer(clip, 0.0, weights[clip])));
            assert_eq!(rig.transform(HIPS).rotation, mean);
        }
    }
}

#[test]
fn a_mask_weights_an_override_node_by_node() {
    let all_at = |x| [HIPS, SPINE, HEAD].map(|node| moves(node, x, x));
    let mut rig = Rig::new(&[&all_at(10.0), &all_at(20.0), &[moves(SPINE, 30.0, 30.0)]]);
    let upper_body = AnimationMask::none(&rig.model).with_branch("spine", 1.0).unwrap();
    for (clip, mask, weight, expected) in [
        (1, upper_body.clone(), 1.0, [10.0, 20.0, 20.0]),
        (1, upper_body.with_node("spine", 0.5).unwrap(), 0.5, [10.0, 12.5, 15.0]),
        (1, AnimationMask::all(&rig.model).with_branch("head", 0.0).unwrap(), 1.0, [20.0, 20.0, 10.0]),
        (2, AnimationMask::all(&rig.model), 1.0, [0.0, 30.0, 0.0]),
        (2, AnimationMask::moved_by(&rig.model, &rig.clip(2)), 1.0, [10.0, 30.0, 10.0]),
    ] {
        let over = rig.layer(clip, 0.0, weight).with_mode(LayerMode::Override).with_mask(mask);
        rig.pose(&[over, rig.layer(0, 0.0, 1.0)]);
        assert_close([HIPS, SPINE, HEAD].map(|node| rig.x(node)), expected);
    }
    let refusal = |name, weight| AnimationMask::none(&rig.model).with_branch(name, weight).unwrap_err().to_string();
    assert!(refusal("tail", 1.0).contains(r#"no node "tail"; it has 0 ("hips")"#));
    assert!(refusal("head", f64::NAN).contains("between 0 and 1"));
}

#[test]
fn an_additive_layer_adds_its_difference_from_the_reference_pose() {
    let yaw = about(DVec3::Y, 90.0);
    let base =
        [moves(SPINE, 10.0, 10.0), scales(SPINE, 3.0, 3.0), holds(SPINE, yaw), morphs(0.5, 0.5), moves(HIPS, 7.0, 7.0)];
    let nod = turns(SPINE, about(DVec3::X, 20.0), about(DVec3::X, 60.0));
    let mut rig = Rig::new(&[&base, &[moves(SPINE, 2.0, 6.0), scales(SPINE, 4.0, 8.0), nod, morphs(0.5, 0.75)]]);
    for (reference, weight, expected, degrees) in [
        (ReferencePose::Frame(rig.clip(1), 0.0), 0.5, [12.0, 4.5, 0.625, 7.0], 20.0),
        (ReferencePose::Frame(rig.clip(1), 0.0), -0.5, [8.0, 1.5, 0.375, 7.0], -20.0),
        (ReferencePose::Frame(rig.clip(1), 1.0), 1.0, [10.0, 3.0, 0.5, 7.0], 0.0),
        (ReferencePose::Rest, 2.0, [20.0, 21.0, 1.5, 7.0], 120.0),
    ] {
        rig.pose(&[rig.layer(0, 0.0, 1.0), rig.layer(1, 1.0, weight).with_mode(LayerMode::Additive(reference))]);
        assert_close([rig.x(SPINE), rig.transform(SPINE).scale.x, rig.morph(), rig.x(HIPS)], expected);
        rig.assert_rotation(SPINE, yaw * about(DVec3::X, degrees));
    }
}

#[test]
fn the_rest_pose_has_a_scenes_overrides() {
    let folder = tempfile::tempdir().unwrap();
    let scene = r#"Scene(entities: [(model: (path: "figure.glb", parts: {
        "spine": (translation: (5, 0, 0)), "head": (morph_weights: []),
    }))])"#;
    std::fs::write(folder.path().join("figure.glb"), figure(&[&[moves(SPINE, 9.0, 9.0), morphs(1.0, 1.0)]])).unwrap();
    std::fs::write(folder.path().join("scene.ron"), scene).unwrap();
    let mut world = World::new();
    let scene = load_scene(folder.path().join("scene.ron")).unwrap();
    let (model, spawned) = world.spawn_scene(&scene, None).unwrap().models.remove(0);
    let mut rig = Rig { world, model, spawned };
    for _ in 0..2 {
        rig.pose(&[rig.layer(0, 0.0, 0.25)]);
        assert_close([rig.x(SPINE), rig.morph()], [6.0, 0.25]);
    }
}

#[test]
fn no_weight_or_time_gives_a_pose_that_is_not_finite() {
    let turn = turns(SPINE, DQuat::IDENTITY, about(DVec3::Y, 180.0));
    let mut rig = Rig::new(&[&[moves(SPINE, 0.0, 3e38), scales(SPINE, 0.0, 3e38), turn, morphs(0.0, 1.0)]]);
    let bad = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, -1.0, 0.0, 5e-324, 0.5];
    for (seconds, weight) in bad.into_iter().flat_map(|seconds| bad.map(|weight| (seconds, weight))) {
        let references = [ReferencePose::Rest, ReferencePose::Frame(rig.clip(0), weight)];
        for mode in [LayerMode::Blend, LayerMode::Override].into_iter().chain(references.map(LayerMode::Additive)) {
            rig.pose(&vec![rig.layer(0, seconds, weight).with_mode(mode.clone()); 5]);
            let Transform { translation, rotation, scale } = rig.transform(SPINE);
            let is_sound = translation.is_finite() && rotation.is_normalized() && scale.is_finite();
            assert!(is_sound && rig.morph().is_finite(), "{mode:?} at {seconds} s with a weight of {weight}");
        }
    }
}

#[test]
fn layers_of_another_model_and_despawned_nodes_are_ignored() {
    let [mut rig, other] = [(); 2].map(|()| Rig::new(&[&[moves(HIPS, 4.0, 4.0), moves(HEAD, 1.0, 1.0)]]));
    rig.world.despawn(rig.entity(HEAD)).unwrap();
    rig.pose(&[
        rig.layer(0, 0.0, 0.5),
        other.layer(0, 0.0, 1.0),
        rig.layer(0, 0.0, 1.0).with_mask(AnimationMask::all(&other.model)),
        rig.layer(0, 0.0, 1.0).with_mode(LayerMode::Additive(ReferencePose::Frame(other.clip(0), 0.0))),
    ]);
    assert_close([rig.x(HIPS)], [2.0]);
}

#[test]
fn a_player_eases_from_a_loop_to_a_clip_that_ends_and_then_to_rest() {
    let mut rig = Rig::new(&[&[moves(HIPS, 0.0, 4.0), moves(SPINE, 9.0, 9.0)], &[moves(HIPS, 10.0, 20.0)]]);
    let mut player = AnimationPlayer::new();
    let clips = [rig.clip(0), rig.clip(1)];
    let mut after = |player: &mut AnimationPlayer, seconds| {
        player.advance(seconds);
        rig.pose(&player.layers());
        [rig.x(HIPS), rig.x(SPINE)]
    };
    player.play(&clips[0], f64::NAN);
    assert_close(after(&mut player, 2.25), [1.0, 9.0]);
    for bad in [f64::NAN, f64::INFINITY, -1.0] {
        assert_close(after(&mut player, bad), [1.0, 9.0]);
    }
    player.play_once(&clips[1], 1.0);
    let eased = 3.0 * 0.25_f64.powi(2) - 2.0 * 0.25_f64.powi(3);
    assert_close(after(&mut player, 0.25), [2.0 + (12.5 - 2.0) * eased, 9.0 - 8.0 * eased]);
    assert!(!player.is_finished());
    assert_close(after(&mut player, 5.0), [20.0, 1.0]);
    assert!(player.is_finished());
    player.stop(2.0);
    assert_close(after(&mut player, 1.0), [10.0, 1.0]);
    assert_close(after(&mut player, 1.0), [0.0, 1.0]);
}

#[test]
fn an_interrupted_fade_does_not_jump_and_leaves_no_layers_behind() {
    let clips = [0.0, 170.0, 260.0]
        .map(|degrees| [holds(HIPS, about(DVec3::Y, degrees)), moves(HIPS, degrees as f32, degrees as f32)]);
    let mut rig = Rig::new(&clips.each_ref().map(|clip| &clip[..]));
    let mut player = AnimationPlayer::new();
    player.play(&rig.clip(0), 0.0);
    for (clip, steps) in [(1, 50), (2, 30), (1, 10), (2, 110)] {
        let before = rig.transform(HIPS);
        player.play(&rig.clip(clip), 1.0);
        rig.pose(&player.layers());
        assert_eq!(rig.transform(HIPS), before);
        for _ in 0..steps {
            let before = rig.transform(HIPS);
            player.advance(0.01);
            rig.pose(&player.layers());
            // Smoothstep's steepest slope is 1.5, and no more than two fades are steep at once.
            let most = 2.0 * 1.5 * 0.01 * 260.0;
            assert!(before.rotation.angle_between(rig.transform(HIPS).rotation).to_degrees() < most);
            assert!((before.translation.x - rig.x(HIPS)).abs() < most);
        }
    }
    assert_close([rig.x(HIPS)], [260.0]);
    for clip in (0..3).cycle().take(300) {
        player.play(&rig.clip(clip), 0.1);
        player.advance(0.06);
    }
    assert_eq!(player.layers().len(), 3 + 2, "each clip once at no weight, and the two that are fading");
}
