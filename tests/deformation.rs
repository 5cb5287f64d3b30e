//! Skins and morph targets, against the same shapes bent on the CPU.

use crate::support::*;
use farview::{
    MeshHandle, MorphTarget, MorphWeights, Pixels, Skin,
    glam::{DAffine3, DMat3, Vec3},
    prelude::*,
};

fn ball() -> Mesh {
    Mesh::uv_sphere(0.5, 32, 16)
}

/// How much of the upper joint a vertex takes.
fn share(position: [f32; 3]) -> f32 {
    (position[1] + 0.5).clamp(0.0, 1.0)
}

/// Two joints, one in each of two sets, with weights that do not add up to 1.
fn skinned() -> Mesh {
    let weights =
        |of: fn(f32) -> f32| ball().positions().iter().map(|&p| [0.0, 2.0 * of(share(p)), 0.0, 0.0]).collect();
    let count = ball().positions().len();
    let lower = ball().with_joints(vec![[9, 0, 9, 9]; count], weights(|share| 1.0 - share)).unwrap();
    lower.with_joints(vec![[0, 1, 0, 0]; count], weights(|share| share)).unwrap()
}

fn stretch() -> MorphTarget {
    let moves = ball().positions().iter().map(|p| [p[1] * 2.0, 0.4, 0.0]).collect();
    changed(MorphTarget::default(), |target| target.positions = Some(moves))
}

/// The ball morphed by `weight`, then skinned to these two matrices.
fn bent(weight: f32, joints: [DAffine3; 2]) -> Mesh {
    let rest = ball();
    let moves = stretch().positions.unwrap();
    let vertex = |index: usize| {
        let upper = f64::from(share(rest.positions()[index]));
        let linear: DMat3 = joints[0].matrix3 * (1.0 - upper) + joints[1].matrix3 * upper;
        let position = (Vec3::from(rest.positions()[index]) + Vec3::from(moves[index]) * weight).as_dvec3();
        let position = linear * position + joints[0].translation.lerp(joints[1].translation, upper);
        let normal = linear.inverse().transpose() * Vec3::from(rest.normals().unwrap()[index]).as_dvec3();
        let uv = rest.uvs().unwrap()[index];
        farview::Vertex { position: position.as_vec3().into(), normal: normal.as_vec3().into(), uv }
    };
    Mesh::new(&(0..moves.len()).map(vertex).collect::<Vec<_>>(), rest.indices()).unwrap()
}

fn picture_of(at: DVec3, build: impl FnOnce(&mut World, Entity)) -> Pixels<[u8; 4]> {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::from_translation(at));
    gpu.world.despawn(yard.cube).unwrap();
    build(&mut gpu.world, yard.root);
    let view = gpu.lone_view(128, yard.camera);
    gpu.color(view)
}

fn lower_joint() -> Transform {
    Transform::from_xyz(-0.5, 0.5, 0.0).with_rotation(DQuat::from_rotation_y(0.7))
}

fn upper_joint() -> Transform {
    Transform::from_xyz(0.2, 0.9, 0.1).with_rotation(DQuat::from_rotation_z(-0.8)).with_scale(DVec3::new(1.3, 1.0, 0.8))
}

fn upper_bind() -> DAffine3 {
    DAffine3::from_translation(DVec3::NEG_Y * 0.5)
}

/// Returns the mesh's entity and its two joints. The entity's own frame is far out of view, and must not matter.
fn add_rig(world: &mut World, root: Entity, mesh: &MeshHandle, weight: f32) -> [Entity; 3] {
    let lower = world.spawn_child(root, (lower_joint(),)).unwrap();
    let upper = world.spawn_child(lower, (upper_joint(),)).unwrap();
    let skin = Skin::new([(lower, DAffine3::IDENTITY), (upper, upper_bind())]);
    let parts = (Transform::from_xyz(0.0, -500.0, 0.0), MeshRenderer::with_material(mesh, patterned()), skin);
    let body = world.spawn_child(root, parts).unwrap();
    world.insert(body, (MorphWeights(vec![0.0, weight]),)).unwrap();
    [body, lower, upper]
}

fn rig_mesh() -> MeshHandle {
    skinned().with_morph_target(MorphTarget::default()).unwrap().with_morph_target(stretch()).unwrap().into()
}

#[test]
fn a_morphed_and_skinned_mesh_and_its_shadow_match_one_bent_on_the_cpu_even_far_away() {
    let lower = lower_joint().to_affine();
    let reference = bent(-0.4, [lower, lower * upper_joint().to_affine() * upper_bind()]);
    let expected = picture_of(DVec3::ZERO, |world, root| {
        world.spawn_child(root, (MeshRenderer::with_material(reference, patterned()),)).unwrap();
    });
    assert_detailed(&expected);
    for at in [DVec3::ZERO, DVec3::splat(1e9)] {
        let actual = picture_of(at, |world, root| _ = add_rig(world, root, &rig_mesh(), -0.4));
        assert_alike(&actual, &expected, &format!("a rig at {at}"));
    }
}

#[test]
fn a_morph_carries_a_mesh_into_view_and_its_bounds_follow() {
    let mut gpu = Gpu::new();
    let count = ball().positions().len();
    let target = changed(MorphTarget::default(), |target| target.positions = Some(vec![[-50.0, 0.0, 0.0]; count]));
    let mesh = MeshHandle::new(ball().with_morph_target(target).unwrap());
    let [moved, still] = [(); 2].map(|()| gpu.world.add(Transform::from_xyz(100.0, 0.0, 0.0), &mesh, patterned()));
    gpu.world.insert(still, (MorphWeights(vec![0.0]),)).unwrap();
    gpu.world.insert(moved, (MorphWeights(vec![2.0, 7.0]),)).unwrap();
    let view = gpu.lone_view(32, overhead(2.0));
    assert_eq!(gpu.ids(view).middle(), moved.id() + 1);
    assert_eq!(gpu.world.snapshot().bounds().min.x, -0.5);
    assert_eq!(gpu.renderer.statistics().mesh_uploads, 1);

    gpu.world.remove::<MorphWeights>(moved);
    assert_eq!(gpu.ids(view).count(0), 32 * 32);
}

#[test]
fn every_change_of_a_rig_is_drawn_and_a_kept_snapshot_keeps_its_pose() {
    type Change = fn(&mut World, [Entity; 3], &MeshHandle);
    let changes: [Change; 6] = [
        |world, [_, _, upper], _| world.get_mut::<Transform>(upper).unwrap().translation.x += 0.5,
        |world, [_, lower, _], _| world.get_mut::<Transform>(lower).unwrap().scale.x = -1.0,
        |world, [body, ..], _| world.get_mut::<MorphWeights>(body).unwrap().0[1] = 0.3,
        |_, _, mesh| mesh.replace(skinned()),
        |world, [_, _, upper], _| world.set_parent(upper, None).unwrap(),
        |world, [_, _, upper], _| world.despawn(upper).unwrap(),
    ];
    let mut gpu = Gpu::new();
    let mesh = rig_mesh();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    gpu.world.despawn(yard.cube).unwrap();
    let rig = add_rig(&mut gpu.world, yard.root, &mesh, 0.0);
    let view = gpu.lone_view(128, yard.camera);
    let kept = gpu.world.snapshot();
    let first = gpu.color(view);
    let mut last = first.clone();
    for done in 1..=changes.len() {
        changes[done - 1](&mut gpu.world, rig, &mesh);
        let from_scratch = picture_of(DVec3::ZERO, |world, root| {
            let mesh = rig_mesh();
            let rig = add_rig(world, root, &mesh, 0.0);
            changes[..done].iter().for_each(|change| change(world, rig, &mesh));
        });
        let now = gpu.color(view);
        assert_same(&now, &from_scratch, &format!("change {done}"));
        assert_ne!(std::mem::replace(&mut last, now.clone()), now, "change {done} shows");
    }
    gpu.view(view).snapshot = Some(kept);
    assert_same(&gpu.color(view), &first, "the kept snapshot");
}

#[test]
fn animating_a_rig_allocates_nothing_and_a_still_one_is_not_deformed_again() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let [body, _, upper] = add_rig(&mut gpu.world, yard.root, &rig_mesh(), 0.0);
    gpu.lone_view(32, yard.camera);
    let settled = gpu.settled_memory();
    for step in 0..5_u8 {
        gpu.world.get_mut::<Transform>(upper).unwrap().translation.x += 0.01;
        gpu.world.get_mut::<MorphWeights>(body).unwrap().0[1] = f32::from(step) / 50.0;
        gpu.frame();
        assert_eq!(gpu.renderer.statistics().retiring_resources, 0, "step {step}");
    }
    assert_eq!(gpu.settled_memory(), settled);

    let deforming = gpu.renderer.statistics().gpu_pass_seconds["deform"];
    gpu.world.get_mut::<Transform>(yard.cube).unwrap().translation.x += 0.1;
    gpu.settled_memory();
    assert_eq!(gpu.renderer.statistics().gpu_pass_seconds["deform"], deforming);
}
