//! Section planes: a cut view looks as if the scene had been built without what is cut away.

use crate::support::*;
use farview::{GiMode, Layers, Rasterizer, SectionPlane, prelude::*};

/// A cube of 2 m on a sunlit floor.
fn add_block(gpu: &mut Gpu) -> Entity {
    gpu.world.add(Transform::IDENTITY, Mesh::plane(12.0), matte(GREY));
    gpu.world.add_sun(direction(35.0, 160.0));
    gpu.world.add(
        Transform::from_xyz(0.0, 1.0, 0.0).with_scale(DVec3::splat(2.0)),
        PrimitiveShape::Cube,
        matte(Color::RED),
    )
}

#[test]
fn a_cut_block_has_the_picture_shadow_and_labels_of_a_smaller_one() {
    let paths = [
        (Rasterizer::Compute, GiMode::Raster, false),
        (Rasterizer::Hardware, GiMode::Raster, false),
        (Rasterizer::Compute, GiMode::RayTraced, false),
        (Rasterizer::Compute, GiMode::RayTraced, true),
    ];
    for (rasterizer, gi, is_reference) in paths {
        let what = format!("{rasterizer:?}, {gi:?}, {is_reference}");
        let mut gpu = Gpu::with(|options| options.rasterizer = rasterizer);
        let block = add_block(&mut gpu);
        let view = gpu.lone_view(40, from(2.1, 4.0, 3.3));
        let settings = &mut gpu.view(view).settings;
        settings.gi = Some(gi);
        settings.reference = Some(is_reference);
        settings.samples = Some(8);
        let whole = gpu.color(view);
        gpu.view(view).sections = vec![SectionPlane::new(DVec3::Y * 0.8, DVec3::Y * 3.0)];
        let cut = gpu.outputs(view);
        assert!(mean_difference(&cut.color, &whole) > 5.0, "{what}");

        gpu.view(view).sections.clear();
        gpu.world.insert(block, (Transform::from_xyz(0.0, 0.4, 0.0).with_scale(DVec3::new(2.0, 0.8, 2.0)),)).unwrap();
        let smaller = gpu.outputs(view);
        let same = |index: &usize| {
            let depths = [cut.depth.data[*index], smaller.depth.data[*index]];
            cut.ids.data[*index] == smaller.ids.data[*index]
                && (depths[0] == depths[1] || (depths[0] - depths[1]).abs() < 1e-3)
        };
        assert!((0..1600).filter(same).count() >= 1598, "{what}");
        let difference = mean_difference(&cut.color, &smaller.color);
        assert!(difference < 0.5, "{difference}: {what}");
    }
}

#[test]
fn a_cap_leaves_a_hole_open_and_belongs_to_one_view_and_its_object() {
    let mut gpu = Gpu::new();
    let site = DVec3::splat(1e9);
    gpu.world.spawn((Lighting::ambient(Color::WHITE, 2000.0),));
    // A hollow cube, whose inner faces look inwards.
    let cube = Mesh::cube();
    let positions = [2.0, -1.0].iter().flat_map(|scale| cube.positions().iter().map(move |at| at.map(|x| x * scale)));
    let indices =
        [0, cube.positions().len() as u32].into_iter().flat_map(|first| cube.indices().iter().map(move |i| first + i));
    let hollow = Mesh::from_positions(positions.collect(), indices.collect()).unwrap();
    let hollow = gpu.world.add(Transform::from_translation(site), hollow, matte(Color::RED));
    let [view, other] = [(); 2].map(|()| gpu.lone_view(32, overhead(4.0)));
    for view in [view, other] {
        gpu.view(view).pose_override =
            Some(Transform::from_translation(site + DVec3::Y * 5.0).looking_at(site, DVec3::NEG_Z));
    }
    let plane = SectionPlane::new(site, DVec3::Y).with_cap_color(Color::BLUE);
    gpu.view(view).sections = vec![plane];

    let uncut = gpu.renderer.read_depth(other).unwrap();
    let pick = gpu.renderer.pick(view, 9, 16).unwrap();
    let cut = gpu.outputs(view);
    let count_at =
        |depth: &farview::Pixels<f32>, metres: f32| depth.data.iter().filter(|&&it| (it - metres).abs() < 1e-3).count();
    assert_eq!([count_at(&cut.depth, 5.0), count_at(&cut.depth, 5.5)], [192, 64]);
    assert_eq!(count_at(&uncut.wait().unwrap(), 4.0), 256);
    assert_eq!(cut.ids.count(hollow.id() + 1), 256);
    assert_eq!(pick.wait().unwrap().middle().id, hollow.id() + 1);
    assert!(cut.color.at(9, 16)[2] > 200 && cut.color.middle()[0] > 200);

    gpu.view(view).sections.push(SectionPlane::new(site, DVec3::X));
    assert_eq!(count_at(&gpu.depth(view), 5.0), 96, "one plane cuts another's cap");
    gpu.view(view).sections = vec![plane.with_layers(Layers(2))];
    assert_eq!(count_at(&gpu.depth(view), 4.0), 256);

    for wrong in [vec![plane.with_normal(DVec3::ZERO)], vec![plane; SectionPlane::MAX_COUNT + 1]] {
        gpu.view(view).sections = wrong;
        assert!(gpu.run_frame(Frame::complete(0.0)).unwrap_err().to_string().contains("section plane"));
    }
}

#[test]
fn a_detailed_cap_shows_in_each_realtime_frame_while_its_plane_moves() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::uv_sphere(1.0, 2048, 4), Material::default());
    let view = gpu.lone_view(8, overhead(2.0));
    gpu.frame();
    for height in [0.1, 0.2, 0.3] {
        gpu.view(view).sections = vec![SectionPlane::new(DVec3::Y * height, DVec3::Y)];
        let depth = gpu.renderer.read_depth(view).unwrap();
        gpu.run_frame(Frame::realtime(height)).unwrap();
        assert!((f64::from(depth.wait().unwrap().middle()) + height - 5.0).abs() < 1e-3);
    }
}

#[test]
fn a_cap_follows_its_object_and_an_open_mesh_has_none() {
    let mut gpu = Gpu::new();
    let ball = Mesh::uv_sphere(1.0, 64, 32);
    let open = Mesh::from_positions(ball.positions().into(), ball.indices()[60..].into()).unwrap();
    let entity = gpu.world.add(Transform::IDENTITY, ball, Material::default());
    let view = gpu.lone_view(64, overhead(2.0));
    gpu.view(view).sections = vec![SectionPlane::new(DVec3::ZERO, DVec3::Y)];
    let area =
        |gpu: &mut Gpu| gpu.depth(view).data.iter().filter(|&&it| (it - 5.0).abs() < 1e-3).count() as f64 / 1024.0;
    for height in [0.0, 0.6, -0.8] {
        gpu.world.insert(entity, (Transform::from_xyz(0.0, height, 0.0),)).unwrap();
        let area = area(&mut gpu);
        assert!((area / (std::f64::consts::PI * (1.0 - height * height)) - 1.0).abs() < 0.02, "{area} at {height}");
    }
    gpu.world.insert(entity, (MeshRenderer::with_material(open, Material::default()),)).unwrap();
    assert!(area(&mut gpu) < 0.02, "only the rim is at the depth of the plane");
}
