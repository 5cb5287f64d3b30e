//! Surfaces that lie on each other stay in order: layers under levels of detail, and whatever is coplanar.

use crate::{rasterizers::Mode, support::*, translucency::tinted};
use farview::{MeshHandle, Pixels, Topology, glam::Vec3, prelude::*};

fn count_red(picture: &Pixels<[u8; 4]>) -> usize {
    picture.data.iter().filter(|pixel| pixel[0] > 0).count()
}

fn flat(color: Color) -> Material {
    Material::diffuse(color).with_unlit(true)
}

#[test]
fn a_ball_does_not_show_through_its_cover_at_any_distance() {
    let mut gpu = Gpu::new();
    let ball = MeshHandle::new(Mesh::uv_sphere(1.0, 192, 96));
    gpu.world.add(Transform::IDENTITY, &ball, flat(Color::BLUE));
    let turned = Transform::IDENTITY.with_rotation(DQuat::from_rotation_x(1.0)).with_scale(DVec3::splat(0.999));
    let inner = gpu.world.add(turned, &ball, flat(Color::RED));
    let view = gpu.lone_view(96, Transform::IDENTITY);
    // Only colour is read, since reading ids or depths turns levels of detail off.
    for distance in [2.5, 6.0, 15.0] {
        gpu.view(view).camera = from(0.3, 0.4, distance).into();
        let picture = gpu.color(view);
        assert!(picture.count(BLUE) > 80 && count_red(&picture) == 0, "{} red from {distance} m", count_red(&picture));
    }

    // Once they are apart, the cover is simplified again; and not once they are back together.
    gpu.view(view).camera = from(0.3, 0.4, 4.0).into();
    gpu.view(view).settings.detail_error = Some(8.0);
    let together = gpu.color(view);
    gpu.world.get_mut::<Transform>(inner).unwrap().translation.z = 50.0;
    assert!(gpu.color(view).count(BLUE) < together.count(BLUE));
    gpu.world.insert(inner, (turned,)).unwrap();
    assert_same(&gpu.color(view), &together, "back together");
}

#[test]
fn the_layers_of_one_mesh_stay_in_order() {
    let mut gpu = Gpu::new();
    let ball = Mesh::uv_sphere(1.0, 192, 96);
    let count = ball.positions().len();
    let inner = ball.positions().iter().map(|&[x, y, z]| (Vec3::new(y, z, x) * 0.998).into());
    let positions = ball.positions().iter().copied().chain(inner).collect();
    let indices = ball.indices().iter().copied().chain(ball.indices().iter().map(|index| index + count as u32));
    let colors = [vec![[0.0, 0.0, 1.0, 1.0]; count], vec![[1.0, 0.0, 0.0, 1.0]; count]].concat();
    let both = Mesh::from_positions(positions, indices.collect()).unwrap().with_colors(colors).unwrap();
    gpu.world.add(Transform::IDENTITY, both, flat(Color::WHITE));
    let view = gpu.lone_view(96, from(0.3, 0.4, 4.0));
    let picture = gpu.color(view);
    assert!(picture.count(BLUE) > 1000 && count_red(&picture) == 0, "{} are red", count_red(&picture));
}

#[test]
fn what_is_read_back_is_of_the_mesh_as_given_and_colour_lines_up_with_it() {
    let [simplified, exact] = [false, true].map(|skips| {
        let mut gpu = Gpu::with(|options| options.skips_levels_of_detail = skips);
        gpu.world.add(Transform::IDENTITY, Mesh::uv_sphere(1.0, 192, 96), flat(Color::BLUE));
        let view = gpu.lone_view(64, from(1.0, 2.0, 5.0));
        gpu.outputs(view)
    });
    simplified.assert_same_as(&exact, "a mesh with levels of detail");
}

/// A frame that is turned about no axis in particular, so that nothing in it is exact.
fn slanted(gpu: &mut Gpu) -> (Entity, Transform) {
    let slant = Transform::from_xyz(3.3, -1.7, 0.9).with_rotation(DQuat::from_scaled_axis(DVec3::new(0.3, 0.5, 0.2)));
    (gpu.world.spawn((slant,)), slant)
}

/// From steeply above a slanted floor to 6 degrees above it.
fn poses_over(slant: Transform) -> impl Iterator<Item = Transform> {
    [(70.0, 10.0), (25.0, 130.0), (6.0, 250.0)].into_iter().map(move |(elevation, azimuth)| {
        let eye = slant.translation + slant.rotation * direction(elevation, azimuth) * 4.0;
        Transform::from_translation(eye).looking_at(slant.translation, slant.rotation * DVec3::Y)
    })
}

#[test]
fn of_coplanar_surfaces_the_smaller_is_drawn_whole_and_at_its_true_depth() {
    for mode in [Mode::Compute, Mode::MeshShaders, Mode::Mixed] {
        let mut gpu = Gpu::with(|options| mode.apply(options));
        let (root, slant) = slanted(&mut gpu);
        let mut add = |size, turn, material| {
            let at = Transform::IDENTITY.with_rotation(DQuat::from_rotation_y(turn));
            gpu.world.spawn_child(root, (at, MeshRenderer::with_material(Mesh::plane(size), material))).unwrap()
        };
        // The order of spawning is the opposite of what would let the keys decide.
        let tint = add(0.5, 0.9, tinted(Color::GREEN, 0.5));
        let sticker = add(1.0, 0.4, flat(Color::RED));
        let poster = add(3.0, 0.1, flat(Color::BLUE));
        let floor = add(300.0, 0.0, flat(GREY));
        let view = gpu.lone_view(96, Transform::IDENTITY);
        for pose in poses_over(slant) {
            gpu.view(view).camera = pose.into();
            let seen = gpu.outputs(view);
            let projection = gpu.projection(view);
            let normal = slant.rotation * DVec3::Y;
            let mut on_top = 0;
            for ((at, id), &depth) in seen.ids.pixels().zip(&seen.depth.data) {
                let ray = projection.unproject(at, 1.0) - pose.translation;
                let metres = (slant.translation - pose.translation).dot(normal) / ray.dot(normal);
                let radius = (pose.translation + ray * metres).distance(slant.translation);
                let expected = match radius {
                    ..0.24 => tint,
                    0.36..0.49 => sticker,
                    0.72..1.49 => poster,
                    2.13..20.0 if metres > 0.0 => floor,
                    _ => continue,
                };
                assert_eq!(id, expected.id() + 1, "{mode:?} at {at}, {radius} m out, from {}", pose.translation);
                assert!(expected == floor || (f64::from(depth) - metres).abs() < 1e-4, "{depth} and not {metres}");
                on_top += usize::from(expected != floor);
            }
            assert!(on_top > 100);
        }
    }
}

#[test]
fn lines_and_points_in_a_face_are_drawn_whole_and_those_behind_it_are_not() {
    let on_ring = |step: u32, height: f32| [(step as f32 * 0.1).cos(), height, (step as f32 * 0.1).sin()];
    for (topology, face) in
        [(Topology::Lines, flat(GREY)), (Topology::Points, flat(GREY)), (Topology::Lines, tinted(GREY, 0.6))]
    {
        let mut gpu = Gpu::new();
        let is_opaque = face.alpha_mode == farview::AlphaMode::Opaque;
        let (root, slant) = slanted(&mut gpu);
        let mut add_ring = |height, color| {
            let ends = (0..62).flat_map(|step| [on_ring(step, height), on_ring(step + 1, height)]);
            let ring = Mesh::from_topology(topology, ends.collect(), (0..124).collect()).unwrap();
            gpu.world.spawn_child(root, (MeshRenderer::with_material(ring, flat(color)),)).unwrap()
        };
        let ring = add_ring(0.0, Color::BLUE);
        if is_opaque {
            add_ring(-0.1, Color::RED);
        }
        let view = gpu.lone_view(96, Transform::IDENTITY);
        let draw = |gpu: &mut Gpu| {
            Vec::from_iter(poses_over(slant).map(|pose| {
                gpu.view(view).camera = pose.into();
                gpu.outputs(view)
            }))
        };
        let alone = draw(&mut gpu);
        gpu.world.spawn_child(root, (MeshRenderer::with_material(Mesh::plane(8.0), face),)).unwrap();
        for (alone, in_face) in alone.iter().zip(draw(&mut gpu)) {
            let pixels = alone.ids.count(ring.id() + 1);
            assert!(pixels > 40);
            assert_eq!([in_face.ids.count(ring.id() + 1), in_face.color.count(BLUE)], [pixels; 2], "{topology:?}");
            assert_eq!(in_face.color.count(RED), 0, "{topology:?}");
        }
    }
}
