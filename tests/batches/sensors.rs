//! Lenses and lidars, in a room whose distances are known along every ray. The Python tests compare the lenses with OpenCV.

use super::*;
use farview::{
    BatchOutput::{Depth, Flow, Normals, Ranges},
    Lens, Lidar,
    glam::DVec2,
};

const HALF_ROOM: DVec3 = DVec3::new(3.0, 2.0, 4.0);
const TO_OPENCV: DVec3 = DVec3::new(1.0, -1.0, -1.0);

/// Returns an entity in it that has a camera.
fn add_room(gpu: &mut Gpu, camera: Camera) -> Entity {
    let ramps = texture(64, farview::ColorSpace::Linear, |x, y| [(x * 4) as u8, (y * 4) as u8, 128, 255]);
    let walls = changed(screen(farview::MaterialTexture::new(ramps)), |material| material.double_sided = true);
    gpu.world.add(Transform::IDENTITY.with_scale(HALF_ROOM * 2.0), PrimitiveShape::Cube, walls);
    gpu.world.spawn((Transform::IDENTITY, camera))
}

/// `ray` is in the frame of `pose`.
fn metres_to_wall(pose: Transform, ray: DVec3) -> f64 {
    let ray = pose.rotation * ray.normalize();
    ((HALF_ROOM * ray.signum() - pose.translation) / ray).min_element()
}

#[test]
fn a_lens_gives_each_pixel_the_depth_and_flow_of_its_own_ray() {
    let barrel = Lens::distorted(&[-0.25, 0.08, 0.01, -0.02, 0.0, 0.01, 0.0, 0.0, 0.01, 0.0, -0.01, 0.0]).unwrap();
    let fisheye = Lens::fisheye(&[0.02, -0.003, 0.0, 0.0]).unwrap();
    for (lens, focal) in [(barrel, 40.0), (fisheye, 13.0)] {
        let mut gpu = Gpu::new();
        let principal = DVec2::new(23.0, 24.5);
        let camera = add_room(&mut gpu, Camera::pinhole(focal, focal, principal.x, principal.y, [SIZE; 2]));
        let mut batch = gpu.batch(&options(1, &[camera], &[Depth, Flow, Normals]).with_lenses([(camera, lens)]));
        let now = scattered(1);
        let before = Transform { translation: now.translation + 0.1, ..now };
        gpu.step(&mut batch, &[before]);
        let pictures = gpu.step(&mut batch, &[now]);

        let pixels = (0..SIZE * SIZE).map(|index| DVec2::new((index % SIZE).into(), (index / SIZE).into()));
        let (depths, flows): (Vec<_>, Vec<_>) = pixels
            .map(|pixel| {
                let ray = lens.ray((pixel - principal) / focal).unwrap();
                let point = ray * metres_to_wall(now, ray * TO_OPENCV);
                let earlier = point + now.rotation.inverse() * (now.translation - before.translation) * TO_OPENCV;
                (point.z as f32, pixel - (lens.project(earlier).unwrap() * focal + principal))
            })
            .unzip();
        assert_mostly(picture(&pictures, Depth, 0), &depths, same_depth, "depth");
        assert_mostly(
            picture(&pictures, Flow, 0),
            &flows,
            |a: [f32; 2], b| DVec2::from(a.map(f64::from)).abs_diff_eq(b, 0.01),
            "flow",
        );
        assert!(
            picture::<[f32; 3]>(&pictures, Normals, 0).iter().all(|&normal| vector(normal).abs().max_element() > 0.999)
        );
    }
}

#[test]
fn a_lens_that_bends_nothing_gives_a_plain_cameras_colours() {
    let mut gpu = Gpu::new();
    let plain = add_room(&mut gpu, Camera::perspective(30.0));
    let lensed = gpu.world.spawn((Camera::perspective(30.0),));
    let mut options = options(1, &[], &[BatchOutput::Color])
        .with_cameras([plain, lensed])
        .with_lenses([(lensed, Lens::distorted(&[0.0; 4]).unwrap())]);
    unexposed(&mut options.settings);
    let mut batch = gpu.batch(&options);
    let pictures = gpu.step(&mut batch, &[]);
    let [plain, lensed] = [0, 1].map(|camera| picture::<[u8; 4]>(&pictures, BatchOutput::Color, camera));
    assert!(steps_between(plain[0], plain[SIZE as usize - 1]) > 40);
    assert_mostly(lensed, plain, |a, b| steps_between(a, b) <= 1, "colour");
}

#[test]
fn a_lens_has_no_rays_beyond_its_fold() {
    let lens = Lens::distorted(&[-0.5, 0.0, 0.0, 0.0]).unwrap();
    // r (1 - r^2 / 2) is at most 0.544.
    assert!(
        lens.ray(DVec2::X * 0.54).is_some()
            && lens.ray(DVec2::X * 0.55).is_none()
            && lens.ray(DVec2::X * 3.0).is_none()
    );
    assert!(Lens::distorted(&[0.0; 3]).is_err() && Lens::fisheye(&[f64::NAN; 4]).is_err());
}

#[test]
fn lidars_measure_the_distance_along_each_ray() {
    let mut gpu = Gpu::new();
    let carrier = add_room(&mut gpu, Camera::default());
    let all_round =
        Vec::from_iter((0..700).map(|index| direction(f64::from(index) / 4.0 - 87.0, f64::from(index) * 137.5) * 2.0));
    let short = Lidar::new([DVec3::X, DVec3::Y, DVec3::Z]).with_far(2.5);
    let lidars = [(carrier, Lidar::new(all_round.clone()).with_resolution_degrees(1.0)), (carrier, short.clone())];
    let mut batch = gpu.batch(&options(2, &[carrier], &[Ranges, BatchOutput::Color]).with_lidars(lidars));
    let poses = [scattered(1), Transform::IDENTITY];
    let pictures = gpu.step(&mut batch, &poses);
    for (ranges, pose) in pictures.get::<f32>(Ranges).unwrap().chunks(703).zip(poses) {
        let within = |ray: &DVec3, far: f64| {
            Some(metres_to_wall(pose, *ray)).filter(|&metres| metres <= far).unwrap_or(f64::INFINITY) as f32
        };
        let expected =
            all_round.iter().map(|ray| within(ray, 99.0)).chain(short.directions.iter().map(|ray| within(ray, 2.5)));
        assert_mostly(ranges, &Vec::from_iter(expected), same_depth, "ranges");
    }
}
