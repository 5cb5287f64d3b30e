//! Groups, subsets, bad poses, memory and errors.

use super::*;
use farview::{BatchOutput::*, Error, Poses, SharedBuffer, Step, WorldValue};

fn yard_batch(gpu: &mut Gpu, worlds: usize, outputs: &[BatchOutput]) -> Batch {
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    gpu.batch(&options(worlds, &[yard.cube], outputs))
}

fn scattered_worlds(count: usize) -> Vec<Transform> {
    (0..count).map(scattered).collect()
}

#[test]
fn a_picture_does_not_depend_on_its_group_its_neighbours_or_earlier_steps() {
    let draw = |batch_bytes: u64| {
        let mut gpu = Gpu::with(|options| options.test_limits.batch_bytes = batch_bytes);
        let mut batch = yard_batch(&mut gpu, 7, &[Color]);
        let all = gpu.step(&mut batch, &scattered_worlds(7));
        let poses = [5, 0, 3].map(|world| pose_of(scattered(world)));
        let some = batch.render(&mut gpu.renderer, Step::from(&poses[..]).with_worlds(&[5, 0, 3])).unwrap();
        for (index, world) in [5, 0, 3].into_iter().enumerate() {
            assert!(picture::<u32>(&some, Color, index) == picture::<u32>(&all, Color, world), "world {world}");
        }
        all.get::<u8>(Color).unwrap().to_vec()
    };
    let together = draw(u64::MAX);
    assert!(draw(2 << 20) == together && draw(1) == together);
    assert!(together[..together.len() / 7] != together[together.len() / 7 * 6..]);
}

#[test]
fn the_dispatches_do_not_grow_with_the_worlds() {
    let dispatches = [2, 40].map(|worlds| {
        let mut gpu = Gpu::with(|options| options.test_limits.takes_gpu_branches = true);
        let mut batch = yard_batch(&mut gpu, worlds, &[Color, Depth]);
        let before = gpu.renderer.statistics().dispatches;
        gpu.step(&mut batch, &scattered_worlds(worlds));
        gpu.renderer.statistics().dispatches - before
    });
    assert!(dispatches[0] > 5 && dispatches[0] == dispatches[1], "{dispatches:?}");
}

#[test]
fn a_pose_that_is_not_finite_hides_its_body_and_is_counted() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let options = options(5, &[yard.cube, yard.camera], &[Color, Ids]);
    let mut batch = gpu.batch(&options);
    let mut poses = [[scattered(0), yard_pose()].map(|pose| pose_of(pose).map(|number| number as f32)); 5];
    poses[1][0][1] = f32::NAN;
    poses[2][0][6] = f32::INFINITY;
    poses[3][0][3..].fill(0.0);
    poses[4][1][0] = f32::NAN;
    let pictures = batch.render(&mut gpu.renderer, poses.as_flattened()).unwrap();
    gpu.renderer.finish().unwrap();
    assert_eq!(gpu.renderer.statistics().non_finite_poses, 4);

    let view = gpu.twin_view(&options, yard.camera);
    gpu.put(yard.cube, scattered(0));
    assert_colors(&pictures, 0, &gpu.color(view), "the finite world");
    gpu.world.despawn(yard.cube).unwrap();
    (1..4).for_each(|world| assert_colors(&pictures, world, &gpu.color(view), "a world without its cube"));
    assert!(picture::<[u8; 4]>(&pictures, Color, 4).iter().all(|&pixel| pixel == BLACK));
    assert!(picture::<u32>(&pictures, Ids, 4).iter().all(|&id| id == 0));
}

#[test]
fn quaternions_can_be_in_mujocos_order() {
    let mut gpu = Gpu::new();
    let mut batch = yard_batch(&mut gpu, 1, &[Color]);
    let usual = gpu.step(&mut batch, &[scattered(1)]);
    let mut pose = [pose_of(scattered(1))];
    pose[0][3..].rotate_right(1);
    let w_first = batch.render(&mut gpu.renderer, Step::from(&pose[..]).with_is_w_first(true)).unwrap();
    assert!(picture::<u32>(&usual, Color, 0) == picture::<u32>(&w_first, Color, 0));
}

#[test]
fn held_pictures_stay_and_dropped_ones_are_reused() {
    let mut gpu = Gpu::new();
    let mut batch = yard_batch(&mut gpu, 1, &[Color]);
    let held = gpu.step(&mut batch, &[scattered(0)]).take(Color).unwrap();
    let copy = held.bytes().to_vec();
    let mut places = std::collections::HashSet::new();
    for step in 1..6 {
        let mut later = gpu.step(&mut batch, &[scattered(step)]).take(Color).unwrap();
        assert!(later.bytes() != copy);
        places.insert(later.as_mut_ptr());
    }
    assert!(held.bytes() == copy);
    assert_eq!(places.len(), 1);
}

#[test]
fn making_and_dropping_batches_leaves_memory_level() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let mut levels = Vec::new();
    for _ in 0..6 {
        let mut batch = gpu.batch(&options(2, &[yard.cube], &[Color, Flow]));
        gpu.step(&mut batch, &scattered_worlds(2));
        drop(batch);
        gpu.renderer.finish().unwrap();
        let statistics = gpu.renderer.statistics();
        levels.push((statistics.live_resources, statistics.gpu_bytes, statistics.retiring_resources));
    }
    assert!(levels.iter().all(|level| *level == levels[0]), "{levels:?}");
}

#[test]
fn a_batch_outlives_the_growth_of_the_bindless_tables_and_of_its_lists() {
    let mut gpu = Gpu::new();
    let mut batch = yard_batch(&mut gpu, 2, &[Color]);
    let before = gpu.step(&mut batch, &scattered_worlds(2));
    let target = gpu.add_target(1, 1);
    for _ in 0..1100 {
        let view = gpu.add_view(target, farview::Viewport::FULL, yard_pose());
        gpu.view(view).settings.shadows = Some(farview::ShadowSettings::OFF);
    }
    gpu.frame();
    gpu.renderer.finish().unwrap();
    let after = gpu.step(&mut batch, &scattered_worlds(2));
    assert!(before.get::<u8>(Color).unwrap() == after.get::<u8>(Color).unwrap());
}

#[test]
fn shared_buffers_carry_outputs_out_and_poses_in() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let shared = SharedBuffer::new(&gpu.renderer, 4096).unwrap();
    #[cfg(unix)]
    drop(shared.export().unwrap());

    // Only a batch can fill the buffer here. The first seven numbers of K, as this one writes it, make a pose.
    let mut writer = gpu.batch(&options(1, &[], &[Intrinsics]));
    writer.set(&mut gpu.renderer, WorldValue::Intrinsics, None, &[0.3, 0.5, 0.4, 0.7]).unwrap();
    let destinations = [(Intrinsics, &shared)];
    let written =
        writer.render(&mut gpu.renderer, Step::new(Poses::F32(&[])).with_destinations(&destinations)).unwrap();
    assert!(written.get::<f32>(Intrinsics).is_err());

    let mut reader = gpu.batch(&options(1, &[yard.cube], &[Depth]));
    let from_gpu = reader.render(&mut gpu.renderer, Step::new(Poses::SharedF32(&shared))).unwrap();
    let from_host = reader.render(&mut gpu.renderer, &[[0.3_f32, 0.0, 0.4, 0.0, 0.5, 0.7, 0.0]][..]).unwrap();
    assert!(picture::<f32>(&from_gpu, Depth, 0) == picture::<f32>(&from_host, Depth, 0));
}

#[test]
fn a_step_raises_a_shared_semaphore_by_one_and_never_lowers_it() {
    let mut gpu = Gpu::new();
    let mut batch = yard_batch(&mut gpu, 1, &[Depth]);
    let semaphore = farview::SharedSemaphore::new(&gpu.renderer).unwrap();
    let poses = [pose_of(scattered(1))];
    let mut draw = |value| batch.render(&mut gpu.renderer, Step::from(&poses[..]).with_semaphore((&semaphore, value)));
    draw(0).unwrap();
    draw(1).unwrap().wait().unwrap();
    assert_eq!(semaphore.value().unwrap(), 2);
    for value in [1, u64::MAX] {
        assert!(draw(value).unwrap_err().to_string().contains("a step can wait for 2.."));
    }
}

#[test]
fn a_step_can_be_cancelled_and_the_batch_drawn_again() {
    let mut gpu = Gpu::with(|options| options.test_limits.batch_bytes = 1);
    let mut batch = yard_batch(&mut gpu, 3, &[Color]);
    let whole = gpu.step(&mut batch, &scattered_worlds(3));
    let mut asked = 0;
    gpu.renderer.cancel_if(move || {
        asked += 1;
        asked == 2
    });
    assert!(matches!(batch.render(&mut gpu.renderer, &[pose_of(scattered(9)); 3][..]), Err(Error::Cancelled)));
    assert!(gpu.step(&mut batch, &scattered_worlds(3)).get::<u8>(Color).unwrap() == whole.get::<u8>(Color).unwrap());
}

#[test]
fn an_empty_world_shows_its_background() {
    let mut gpu = Gpu::new();
    gpu.world.spawn((Camera::default(),));
    let mut batch = gpu.batch(&options(2, &[], &[Color, Depth, Boxes]).with_background(farview::Color::GREEN));
    let pictures = gpu.step(&mut batch, &[]);
    assert!(pictures.get::<[u8; 4]>(Color).unwrap().iter().all(|&pixel| pixel == GREEN));
    assert!(pictures.get::<f32>(Depth).unwrap().iter().all(|&depth| depth == f32::INFINITY));
    assert!(pictures.get::<f32>(Boxes).unwrap().is_empty());
}

#[test]
fn mistakes_are_errors_that_name_their_cause() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let gone = gpu.world.spawn((Transform::IDENTITY,));
    gpu.world.despawn(gone).unwrap();
    let good = options(2, &[yard.cube], &[Color]);
    let refused = [
        (changed(good.clone(), |it| it.worlds = 0), "at least one world"),
        (changed(good.clone(), |it| it.worlds = u32::MAX), "worlds"),
        (changed(good.clone(), |it| it.size.x = 0), "a width and a height"),
        (changed(good.clone(), |it| it.size.x = 100_000), "pixels along a side"),
        (changed(good.clone(), |it| it.size = farview::glam::UVec2::MAX), "bytes of outputs"),
        (good.clone().with_bodies([yard.cube, yard.cube]), "listed twice"),
        (good.clone().with_bodies([gone]), "does not exist"),
        (good.clone().with_cameras([yard.cube]), "has no camera"),
        (good.clone().with_outputs([Ranges]), "need a lidar"),
        (good.clone().with_outputs([]), "at least one output"),
    ];
    for (options, cause) in refused {
        let session = &mut *gpu;
        let error = Batch::new(&mut session.renderer, &mut session.world, &options).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }

    let mut batch = gpu.batch(&good);
    let poses = [pose_of(scattered(0)); 2];
    let renderer = &mut gpu.renderer;
    let errors = [
        (batch.render(renderer, &poses[..1]).map(drop), "2 worlds of 1 bodies need 2"),
        (batch.render(renderer, Step::from(&poses[..]).with_worlds(&[1, 1])).map(drop), "listed twice"),
        (batch.render(renderer, Step::from(&poses[..]).with_worlds(&[0, 2])).map(drop), "no world 2"),
        (batch.set(renderer, WorldValue::Color, None, &[0.5; 3]), "need 3 each"),
        (batch.set(renderer, WorldValue::Roughness, None, &[0.5, 2.0]), "not between 0 and 1"),
        (batch.set(renderer, WorldValue::Mesh, None, &[0.0, -1.0]), "not between -1 and -1"),
        (batch.render(&mut Gpu::new().renderer, &poses[..]).map(drop), "another renderer"),
    ];
    for (outcome, cause) in errors {
        assert!(outcome.as_ref().is_err_and(|error| error.to_string().contains(cause)), "{outcome:?}");
    }
}
