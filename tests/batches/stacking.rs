//! Views of many ordinary worlds in one frame share their dispatches, and each shows its own world alone.

use super::*;
use farview::{AlphaMode, AntiAliasing, Rasterizer, Rect, Snapshot};

/// Yards that differ in their objects, materials, lights and number of chunks.
fn yard(number: usize) -> (World, Yard) {
    let mut world = World::new();
    (0..number % 3 * 50).for_each(|_| _ = world.spawn(()));
    let yard = world.add_yard(Transform::IDENTITY);
    *world.get_mut::<Transform>(yard.cube).unwrap() = scattered(number);
    if number % 2 == 1 {
        world.spawn((Transform::from_xyz(1.0, 1.5, 1.0), PointLight::new(2000.0 * number as f32)));
        let poster = screen(plain_texture([255, 40 * number as u8, 0, 255], farview::ColorSpace::Srgb).unwrap());
        world.add(
            Transform::from_xyz(0.5, 0.0, 1.0),
            Mesh::plane(1.0),
            changed(poster, |it| it.emissive_intensity = 500.0),
        );
    }
    if number == 2 {
        let blended =
            changed(Material::diffuse(Color::rgba(1.0, 0.2, 0.2, 0.5)), |it| it.alpha_mode = AlphaMode::Blend);
        world.add(scattered(5), Mesh::uv_sphere(0.5, 12, 6), blended);
    }
    (world, yard)
}

fn tiled_views(gpu: &mut Gpu, snapshots: &[Snapshot]) -> Vec<RenderViewId> {
    let target = gpu.add_target(SIZE * snapshots.len() as u32, SIZE);
    let add = |(index, snapshot): (usize, &Snapshot)| {
        let view = gpu.add_view(target, Rect::new(index as i32 * SIZE as i32, 0, SIZE, SIZE), yard_pose());
        gpu.view(view).snapshot = Some(snapshot.clone());
        gpu.view(view).settings.local_shadows = Some(farview::LocalShadows::new(4, 64));
        view
    };
    snapshots.iter().enumerate().map(add).collect()
}

#[test]
fn stacked_worlds_look_as_they_do_alone() {
    for rasterizer in [Rasterizer::Compute, Rasterizer::Hardware] {
        let mut gpu = Gpu::with(|options| options.rasterizer = rasterizer);
        let snapshots = [yard(0).0, yard(1).0, World::new(), yard(2).0, yard(3).0].map(|mut world| world.snapshot());
        let together = tiled_views(&mut gpu, &snapshots);
        for (snapshot, view) in snapshots.iter().zip(together) {
            let alone = tiled_views(&mut gpu, std::slice::from_ref(snapshot))[0];
            let [stacked, alone] = [view, alone].map(|view| gpu.outputs(view));
            assert_same(&stacked.ids, &alone.ids, "ids");
            assert_same(&stacked.depth, &alone.depth, "depth");
            assert_alike(&stacked.color, &alone.color, "colour");
        }
    }
}

#[test]
fn stacked_worlds_keep_their_motion_and_their_cached_shadows() {
    let mut gpu = Gpu::new();
    let mut yards = [yard(1), yard(3)];
    let snapshots = yards.each_mut().map(|(world, _)| world.snapshot());
    let views = [
        tiled_views(&mut gpu, &snapshots),
        tiled_views(&mut gpu, &snapshots[..1]),
        tiled_views(&mut gpu, &snapshots[1..]),
    ]
    .concat();
    for frame in 0..4 {
        for (world, yard) in &mut yards {
            world.get_mut::<Transform>(yard.cube).unwrap().translation.x += 0.1;
        }
        for (index, &view) in views.iter().enumerate() {
            gpu.view(view).snapshot = Some(yards[index % 2].0.snapshot());
            gpu.view(view).settings.anti_aliasing = Some(AntiAliasing::Taa);
        }
        let tickets = Vec::from_iter(views.iter().map(|&view| gpu.renderer.read_color(view).unwrap()));
        gpu.run_frame(Frame::realtime(frame.into())).unwrap();
        (0..2).for_each(|world| {
            assert_alike(&tickets[world].wait().unwrap(), &tickets[world + 2].wait().unwrap(), "colour")
        });
    }
}

#[test]
fn the_dispatches_do_not_grow_with_the_ordinary_worlds() {
    let dispatches = [2, 24].map(|worlds| {
        let mut gpu = Gpu::with(|options| options.test_limits.takes_gpu_branches = true);
        tiled_views(&mut gpu, &Vec::from_iter((0..worlds).map(|number| yard(number * 6).0.snapshot())));
        gpu.frame();
        gpu.renderer.statistics().dispatches
    });
    assert!(dispatches[0] > 5 && dispatches[0] == dispatches[1], "{dispatches:?}");
}
