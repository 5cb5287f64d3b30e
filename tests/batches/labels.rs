//! Ids of wholes, classes, flow, boxes, poses and calibration, each against its formula.

use super::*;
use farview::{
    BatchOutput::*,
    Labels, ViewProjection,
    glam::{DMat4, DVec2, Mat3, Mat4},
};

#[test]
fn wholes_share_an_id_and_descendants_a_class() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let knob = gpu.world.add(Transform::from_xyz(0.0, 0.7, 0.0), Mesh::uv_sphere(0.3, 12, 6), matte(GREY));
    gpu.world.set_parent(knob, Some(yard.cube)).unwrap();
    let labels = Labels::default().with_whole(yard.cube).with_class(yard.root, 7).with_class(knob, 3);
    let options = options(1, &[], &[Ids, Classes]).with_labels(labels);
    let mut batch = gpu.batch(&options);
    let pictures = gpu.step(&mut batch, &[]);

    let view = gpu.twin_view(&options, yard.camera);
    let own_ids = gpu.ids(view);
    let [knob, cube] = [knob, yard.cube].map(|entity| entity.id() + 1);
    assert!(own_ids.count(knob) > 10 && own_ids.count(0) > 10);
    assert_mostly(
        picture(&pictures, Ids, 0),
        &own_ids.data,
        |id: u32, own| id == if own == knob { cube } else { own },
        "ids",
    );
    let class_of = |own| if own == knob { 3 } else { 7 * u32::from(own != 0) };
    assert_mostly(picture(&pictures, Classes, 0), &own_ids.data, |class: u32, own| class == class_of(own), "classes");
    assert_eq!(batch.labels().len(), 3);
}

/// The flow of a yard whose cube and camera have moved.
fn expected_flow(cube: Entity, now: &Outputs, projections: [ViewProjection; 2], poses: [Transform; 2]) -> Vec<DVec2> {
    let back = poses[0].to_affine() * poses[1].to_affine().inverse();
    let flow = |((pixel, depth), &id): ((DVec2, f32), &u32)| {
        if id == 0 {
            return DVec2::ZERO;
        }
        let point = projections[1].unproject(pixel, depth.into());
        pixel
            - projections[0]
                .project(if id == cube.id() + 1 { back.transform_point3(point) } else { point })
                .unwrap()
                .truncate()
    };
    now.depth.pixels().zip(&now.ids.data).map(flow).collect()
}

fn same_flow(actual: [f32; 2], expected: DVec2) -> bool {
    DVec2::from(actual.map(f64::from)).abs_diff_eq(expected, 2e-3)
}

#[test]
fn flow_is_how_far_each_surface_has_moved_in_a_batch_and_in_a_view() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let options = options(2, &[yard.cube, yard.camera], &[Flow]);
    let steps = [[scattered(1), from(1.2, 2.3, 3.0)], [scattered(2), yard_pose()]];
    let mut batch = gpu.batch(&options);
    let first = gpu.step(&mut batch, &[steps[0], steps[0]].concat());
    assert!(first.get::<f32>(Flow).unwrap().iter().all(|&flow| flow == 0.0));
    batch.cut_history(&mut gpu.renderer, Some(&[0])).unwrap();
    let second = gpu.step(&mut batch, &[steps[1], steps[1]].concat());
    assert!(picture::<[f32; 2]>(&second, Flow, 0).iter().all(|&flow| flow == [0.0; 2]));

    let view = gpu.twin_view(&options, yard.camera);
    let go_to = |gpu: &mut Gpu, [cube, camera]: [Transform; 2]| {
        gpu.put(yard.cube, cube);
        gpu.put(yard.camera, camera);
        gpu.projection(view)
    };
    let before = go_to(&mut gpu, steps[0]);
    gpu.frame();
    let now = go_to(&mut gpu, steps[1]);
    let ticket = gpu.renderer.read_flow(view).unwrap();
    let expected = expected_flow(yard.cube, &gpu.outputs(view), [before, now], [steps[0][0], steps[1][0]]);
    assert!(expected.iter().any(|flow| flow.length() > 5.0));
    assert_mostly(picture(&second, Flow, 1), &expected, same_flow, "a batch's flow");
    assert_mostly(&ticket.wait().unwrap().data, &expected, same_flow, "a view's flow");
}

#[test]
fn a_box_has_the_visible_pixels_and_their_share() {
    let mut gpu = Gpu::new();
    // A metre is four pixels.
    gpu.world.spawn((Transform::from_xyz(0.0, 0.0, 9.0), Camera::orthographic(12.0)));
    let back =
        gpu.world.add(Transform::IDENTITY.with_scale(DVec3::new(4.0, 2.0, 1.0)), PrimitiveShape::Cube, matte(GREY));
    let front =
        gpu.world.add(Transform::IDENTITY.with_scale(DVec3::new(6.0, 6.0, 1.0)), PrimitiveShape::Cube, matte(GREY));
    let mut batch = gpu.batch(&options(3, &[front], &[Boxes]));
    assert_eq!(batch.labels().iter().map(|&(_, entity)| entity).collect::<Vec<_>>(), [back, front]);
    let pictures = gpu.step(&mut batch, &[4.0, 0.0, 20.0].map(|x| Transform::from_xyz(x, 0.0, 2.0)));
    let expected = [
        [[16.0, 20.0, 12.0, 8.0, 96.0, 0.75], [28.0, 12.0, 20.0, 24.0, 480.0, 1.0]],
        [[0.0; 6], [12.0, 12.0, 24.0, 24.0, 576.0, 1.0]],
        [[16.0, 20.0, 16.0, 8.0, 128.0, 1.0], [0.0; 6]],
    ];
    assert_eq!(pictures.get::<[[f32; 6]; 2]>(Boxes).unwrap(), expected);
}

#[test]
fn poses_and_calibration_project_as_the_camera_does() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let options =
        options(2, &[yard.cube, yard.camera], &[Poses, Intrinsics, Extrinsics]).with_labelled_ids([yard.cube.id() + 1]);
    let mut batch = gpu.batch(&options);
    let poses = [[scattered(1), from(1.2, 2.3, 3.0)], [scattered(2), yard_pose()]];
    let pictures = gpu.step(&mut batch, poses.as_flattened());
    let view = gpu.twin_view(&options, yard.camera);
    for (world, [cube, camera]) in poses.into_iter().enumerate() {
        gpu.put(yard.camera, camera);
        let projection = gpu.projection(view);
        let matrix = |output| Mat4::from_cols_array(&pictures.get(output).unwrap()[world]).transpose().as_dmat4();
        let k = Mat3::from_cols_array(&pictures.get(Intrinsics).unwrap()[world]).transpose().as_dmat3();
        assert!(k.abs_diff_eq(projection.intrinsics(), 1e-5));
        assert!(matrix(Extrinsics).abs_diff_eq(projection.extrinsics(), 1e-5));
        assert!(matrix(Poses).abs_diff_eq(projection.extrinsics() * DMat4::from(cube.to_affine()), 1e-5));

        let seen = projection.intrinsics() * projection.extrinsics().transform_point3(cube.translation);
        assert!(
            (seen.truncate() / seen.z).extend(seen.z).abs_diff_eq(projection.project(cube.translation).unwrap(), 1e-9)
        );
    }
}
