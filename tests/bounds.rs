//! The bounds of a snapshot, to which cameras, shadows and occlusion are fitted.

use farview::{Bounds, MorphTarget, MorphWeights, ObjectSource, Skin, glam::DAffine3, prelude::*};

#[track_caller]
fn assert_spans(bounds: Bounds, min: [f64; 3], max: [f64; 3]) {
    assert!(bounds.min.abs_diff_eq(min.into(), 1e-5) && bounds.max.abs_diff_eq(max.into(), 1e-5), "{bounds:?}");
}

#[test]
fn a_morphed_mesh_has_the_bounds_of_its_morphed_vertices() {
    let cube = Mesh::cube();
    let shrink = cube.positions().iter().map(|position| position.map(|coordinate| coordinate * -0.8)).collect();
    let cube = cube.with_morph_target(MorphTarget::default().with_positions(shrink)).unwrap();
    let mut world = World::new();
    let renderer = MeshRenderer::with_material(cube, Material::default());
    let small = world.spawn((renderer.clone(), MorphWeights(vec![1.0]), Transform::from_xyz(1e9, 0.0, 0.0)));
    assert_spans(world.snapshot().bounds(), [1e9 - 0.1, -0.1, -0.1], [1e9 + 0.1, 0.1, 0.1]);

    world.spawn_child(small, (renderer, MorphWeights(vec![0.5]), Transform::from_xyz(0.25, 0.0, 0.0))).unwrap();
    assert_spans(world.snapshot().bounds(), [1e9 - 0.1, -0.3, -0.3], [1e9 + 0.55, 0.3, 0.3]);
}

#[test]
fn a_skinned_mesh_has_the_bounds_of_its_skinned_vertices() {
    let mut world = World::new();
    let joints = [-10.0, 10.0].map(|x| world.spawn((Transform::from_xyz(x, 2.0, 0.0),)));
    let cube = Mesh::cube().with_joints(vec![[0, 1, 0, 0]; 24], vec![[1.0, 3.0, 0.0, 0.0]; 24]).unwrap();
    let skin = Skin::new(joints.map(|joint| (joint, DAffine3::IDENTITY)));
    world.spawn((MeshRenderer::with_material(cube, Material::default()), skin));
    assert_spans(world.snapshot().bounds(), [4.5, 1.5, -0.5], [5.5, 2.5, 0.5]);
}

#[test]
fn an_object_of_zero_scale_is_listed_and_does_not_stretch_the_bounds() {
    let mut world = World::new();
    world.spawn((MeshRenderer::default(),));
    let dot = world.spawn((MeshRenderer::default(), Transform::from_xyz(90.0, 0.0, 0.0).with_scale(DVec3::ZERO)));
    let snapshot = world.snapshot();
    assert_spans(snapshot.bounds(), [-0.5; 3], [0.5; 3]);
    assert_eq!(Vec::from_iter(snapshot.degenerate_objects()), [ObjectSource::Entity(dot)]);
}
