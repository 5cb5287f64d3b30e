//! Cameras, and the depth, normals and ids that views deliver.

use crate::{gltf::fixture::Fixture, support::*};
use farview::{
    ObjectSource, Rect, ViewCamera, Viewport,
    glam::{DVec2, Vec3Swizzles},
    load_gltf_slice,
    prelude::*,
};
use serde_json::json;

fn lenses() -> [Camera; 3] {
    [Camera::perspective(50.0), Camera::orthographic(3.0), Camera::pinhole(120.0, 90.0, 41.0, 55.5, [120, 80])]
}

#[test]
fn each_camera_projects_by_its_formula_and_its_matrices_agree() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(120, 80);
    let pose = from(1.0, 2.0, 3.0);
    let point = pose.to_affine().transform_point3(DVec3::new(0.5, 0.25, -2.0));
    let focal = 40.0 / 25_f64.to_radians().tan();
    let expected = [
        DVec2::new(59.5 + focal * 0.25, 39.5 - focal * 0.125),
        DVec2::new(59.5 + 0.5 * 80.0 / 3.0, 39.5 - 0.25 * 80.0 / 3.0),
        DVec2::new(41.0 + 120.0 * 0.25, 55.5 - 90.0 * 0.125),
    ];
    for (camera, pixel) in lenses().into_iter().zip(expected) {
        let view = gpu.add_view(target, Viewport::FULL, ViewCamera::Fixed(camera, pose));
        let projection = gpu.projection(view);
        let what = format!("{camera:?}");
        assert_near(projection.project(point).unwrap(), pixel.extend(2.0), 1e-12, &what);
        assert_near(projection.unproject(pixel, 2.0), point, 1e-12, &what);

        let is_parallel = matches!(camera, Camera::Orthographic(_));
        let clip = (projection.projection_matrix() * projection.view_matrix()).project_point3(point);
        let from_clip = (clip.xy() + 1.0) * DVec2::new(60.0, 40.0) - 0.5;
        assert_near(from_clip.extend(clip.z), pixel.extend(if is_parallel { 0.998 } else { 0.05 }), 1e-12, &what);
        assert_eq!(projection.project(pose.translation * 2.0).is_some(), is_parallel, "behind {what}");
    }
}

#[test]
fn each_camera_draws_a_box_where_its_rays_meet_it_with_that_depth_and_normal() {
    let mut gpu = Gpu::new();
    let site = DVec3::new(1e9, -2e8, 3.0);
    let turn = DQuat::from_rotation_y(0.4);
    let half = DVec3::new(0.9, 0.5, 0.7);
    let placed = Transform { translation: site, rotation: turn, scale: half * 2.0 };
    let cube = gpu.world.add(placed, PrimitiveShape::Cube, Material::default());
    let target = gpu.add_target(200, 100);
    let pose = Transform::from_translation(site + DVec3::new(2.0, 1.5, 2.5)).looking_at(site, DVec3::Y);
    let view = gpu.add_view(target, Rect::new(31, 7, 120, 80), pose);

    for camera in lenses() {
        gpu.view(view).camera = ViewCamera::Fixed(camera, pose);
        let outputs = gpu.outputs(view);
        let projection = gpu.projection(view);
        let mut hits = 0;
        for (at, depth) in outputs.depth.pixels() {
            let [start, ahead] = [0.0, 100.0].map(|depth| turn.inverse() * (projection.unproject(at, depth) - site));
            let along = (ahead - start) / 100.0;
            let a = (-half - start) / along;
            let b = (half - start) / along;
            let entries = a.min(b);
            let exit = a.max(b).min_element();
            let entry = entries.max_element();
            let x = at.x as u32;
            let y = at.y as u32;
            let what = format!("{camera:?} at {at}");
            let id = outputs.ids.at(x, y);
            let normal = vector(outputs.normals.at(x, y));
            if entry > exit + 0.002 {
                assert_eq!((depth, id, normal), (f32::INFINITY, 0, DVec3::ZERO), "{what}");
            } else if entry < exit - 0.002 && entries.cmpgt(DVec3::splat(entry - 0.002)).bitmask().count_ones() == 1 {
                let face = DVec3::select(entries.cmpeq(DVec3::splat(entry)), -along.signum(), DVec3::ZERO);
                assert!((f64::from(depth) - entry).abs() < 1e-4 && id == cube.id() + 1, "{what}: {depth}, not {entry}");
                assert_near(normal, turn * face, 1e-5, &what);
                hits += 1;
            }
        }
        assert!(hits > 1000, "{hits} pixels of {camera:?}");
    }
}

#[test]
fn a_pinhole_far_off_centre_shows_a_crop_of_the_centred_picture() {
    let mut gpu = Gpu::new();
    gpu.world.add_yard(Transform::IDENTITY);
    let mut through = |size: u32, cx, cy| {
        let view =
            gpu.lone_view(size, ViewCamera::Fixed(Camera::pinhole(200.0, 200.0, cx, cy, [size; 2]), yard_pose()));
        // Cascades are fitted to the frustum, so their texels would differ.
        gpu.view(view).settings.shadows = Some(farview::ShadowSettings::OFF);
        gpu.color(view)
    };
    let whole = through(192, 95.5, 95.5);
    let part = through(64, 95.5 - 110.0, 95.5 - 70.0);
    assert_detailed(&part);
    assert_alike(&part, &whole.crop(Rect::new(110, 70, 64, 64)), "the crop");
}

#[test]
fn a_plane_over_half_the_view_reads_its_distance_and_the_rest_infinity() {
    let mut gpu = Gpu::new();
    let wall = gpu.world.add(Transform::IDENTITY, PrimitiveShape::Plane, Material::default());
    let view = gpu.lone_view(64, Transform::IDENTITY);
    for distance in [2.5, 0.11, 4e8] {
        gpu.world.insert(wall, (upright(-distance, 0.0, -distance).with_scale(DVec3::splat(distance * 2.0)),)).unwrap();
        for (at, depth) in gpu.depth(view).pixels() {
            let is_right =
                if at.x < 32.0 { (f64::from(depth) / distance - 1.0).abs() < 1e-5 } else { depth == f32::INFINITY };
            assert!(is_right, "{depth} at {at} for {distance} m");
        }
    }
}

#[test]
fn reversed_depth_tells_apart_a_centimetre_at_ten_kilometres() {
    let mut gpu = Gpu::new();
    // The nearer comes first, so a tie would go to the other.
    let [near, _] =
        [-10_000.0, -10_000.01].map(|z| gpu.world.add(upright(0.0, 0.0, z), Mesh::plane(3e4), Material::default()));
    let view = gpu.lone_view(64, Transform::IDENTITY);
    assert_eq!(gpu.ids(view).count(near.id() + 1), 64 * 64);
}

#[test]
fn a_perspective_far_plane_culls_whole_objects_and_an_orthographic_one_cuts() {
    let mut gpu = Gpu::new();
    let floor = gpu.world.add(Transform::from_xyz(0.0, -1.0, 0.0), Mesh::plane(60.0), Material::default());
    gpu.world.add(Transform::from_xyz(0.0, 1.0, -12.0), PrimitiveShape::Cube, Material::default());
    let view = gpu.lone_view(64, Transform::IDENTITY);
    let mut range = |camera: Camera, pose| {
        gpu.view(view).camera = ViewCamera::Fixed(camera, pose);
        let outputs = gpu.outputs(view);
        assert_eq!(outputs.ids.count(0) + outputs.ids.count(floor.id() + 1), 64 * 64, "only the floor is seen");
        let depths = outputs.depth.data.into_iter().filter(|depth| depth.is_finite());
        depths.fold((f32::MAX, f32::MIN), |(least, most), depth| (least.min(depth), most.max(depth)))
    };
    assert!(range(Camera::default().with_depth_range(0.1, Some(10.0)), Transform::IDENTITY).1 > 20.0);
    let slanted = Transform::IDENTITY.looking_at(DVec3::new(0.0, -1.0, -1.0), DVec3::Y);
    let (least, most) = range(Camera::orthographic(8.0).with_depth_range(-1.0, Some(3.0)), slanted);
    assert!((-1.0..-0.8).contains(&least) && (2.8..3.0).contains(&most), "{least} to {most}");
}

#[test]
fn an_objects_id_lasts_its_life_and_maps_back_to_its_entity() {
    let mut gpu = Gpu::new();
    let others: Vec<_> =
        (0..200).map(|_| gpu.world.spawn((Transform::from_xyz(9.0, 0.0, 0.0), MeshRenderer::default()))).collect();
    let cube = gpu.world.spawn((MeshRenderer::default(),));
    let view = gpu.lone_view(64, overhead(3.0));
    let id = gpu.ids(view).middle();
    assert_eq!(gpu.world.snapshot().object(id), Some(ObjectSource::Entity(cube)));

    others[1..].iter().for_each(|&other| gpu.world.despawn(other).unwrap());
    gpu.world.set_parent(cube, Some(others[0])).unwrap();
    let ball = MeshRenderer::with_material(PrimitiveShape::Sphere, patterned());
    gpu.world.insert(cube, (Transform::from_xyz(-9.0, 0.0, 0.0), ball)).unwrap();
    assert_eq!(gpu.ids(view).middle(), id);
    gpu.world.despawn(cube).unwrap();
    assert_eq!([0, id, u32::MAX].map(|id| gpu.world.snapshot().object(id)), [None; 3]);
}

/// Where a view of this size puts the point 2 m to the right, 1 m up and 2 m ahead.
fn corner_pixel(gpu: &mut Gpu, camera: Camera, [width, height]: [u32; 2]) -> DVec3 {
    let target = gpu.add_target(width, height);
    let view = gpu.add_view(target, Viewport::FULL, ViewCamera::Fixed(camera, Transform::IDENTITY));
    gpu.projection(view).project(DVec3::new(2.0, 1.0, -2.0)).unwrap()
}

#[test]
fn a_cameras_own_picture_is_neither_cropped_nor_stretched_in_a_viewport_of_any_shape() {
    let mut gpu = Gpu::new();
    let mut imported = |camera| {
        let mut fixture = Fixture::triangle();
        fixture.json["nodes"][0]["camera"] = fixture.push("cameras", camera).into();
        let spawned = gpu.world.spawn_model(&load_gltf_slice(&fixture.glb()).unwrap(), Transform::IDENTITY);
        *gpu.world.get::<Camera>(spawned.cameras[0]).unwrap()
    };
    let yfov = 2.0 * 0.5_f64.atan();
    // Each has that point in the top right corner of a picture that is twice as wide as high.
    let cameras = [
        imported(json!({"type": "perspective", "perspective": {"yfov": yfov, "aspectRatio": 2, "znear": 0.1}})),
        imported(json!({"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 1, "znear": 0, "zfar": 9}})),
        Camera::pinhole(100.0, 100.0, 99.5, 49.5, [200, 100]),
    ];
    for camera in cameras {
        for (size, [x, y]) in [([64, 32], [63.5, -0.5]), ([64, 64], [63.5, 15.5]), ([128, 32], [95.5, -0.5])] {
            let what = format!("{camera:?} at {size:?}");
            assert_near(corner_pixel(&mut gpu, camera, size), DVec3::new(x, y, 2.0), 1e-9, &what);
        }
    }

    let view = gpu.lone_view(64, ViewCamera::Fixed(cameras[0], Transform::IDENTITY));
    gpu.view(view).fov_y_degrees = Some(90.0);
    let top = gpu.projection(view).project(DVec3::new(0.0, 1.0, -1.0)).unwrap();
    assert_near(top, DVec3::new(31.5, -0.5, 1.0), 1e-9, "a view's own angle is exactly its vertical one");
}

#[test]
fn a_pinhole_of_unknown_size_keeps_its_numbers_in_any_viewport() {
    let mut gpu = Gpu::new();
    let camera = Camera::pinhole(20.0, 30.0, 11.0, 17.0, [0, 0]);
    for size in [[40, 30], [64, 64]] {
        assert_near(corner_pixel(&mut gpu, camera, size), DVec3::new(31.0, 2.0, 2.0), 1e-9, &format!("{size:?}"));
    }
}
