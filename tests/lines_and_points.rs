//! Meshes without faces.

use crate::support::*;
use farview::{ObjectSource, Topology, prelude::*};

fn mesh(topology: Topology, positions: &[[f32; 3]]) -> Mesh {
    Mesh::from_topology(topology, positions.to_vec(), (0..positions.len() as u32).collect()).unwrap()
}

#[test]
fn a_line_has_one_pixel_in_each_column_with_its_own_depth_and_colour() {
    let mut gpu = Gpu::new();
    let line = mesh(Topology::Lines, &[[-4.0, 0.0, -1.0], [4.0, 2.0, 1.3]]);
    let line = line.with_colors(vec![[0.0, 0.0, 0.0, 1.0], [1.0; 4]]).unwrap();
    let entity = gpu.world.add(Transform::IDENTITY, line, Material::default());
    let view = gpu.lone_view(64, overhead(4.0));
    unexposed(&mut gpu.view(view).settings);
    let seen = gpu.outputs(view);
    for x in 0..64 {
        let rows: Vec<u32> = (0..64).filter(|&y| seen.ids.at(x, y) != 0).collect();
        let along = 0.25 + (f64::from(x) + 0.5) / 128.0;
        assert_eq!(rows, [(32.0 + 16.0 * (2.3 * along - 1.0)) as u32], "column {x}");
        assert!((f64::from(seen.depth.at(x, rows[0])) - (5.0 - 2.0 * along)).abs() < 1e-3, "column {x}");
        assert_near(vector(seen.radiance.at(x, rows[0])), DVec3::splat(1.2 * along), 0.01, "an unlit ramp");
        assert_eq!(gpu.world.snapshot().object(seen.ids.at(x, rows[0])), Some(ObjectSource::Entity(entity)));
    }
}

#[test]
fn a_line_that_passes_the_eye_is_clipped_and_one_behind_a_wall_is_hidden() {
    let mut gpu = Gpu::new();
    gpu.world.add(
        Transform::IDENTITY,
        mesh(Topology::Lines, &[[0.0, -1.0, 50.0], [0.0, -1.0, -1000.0]]),
        Material::default(),
    );
    gpu.world.add(upright(0.0, 0.0, -4.0), Mesh::plane(20.0), Material::default());
    let view = gpu.lone_view(65, farview::ViewCamera::Fixed(Camera::perspective(90.0), Transform::IDENTITY));
    let ids = gpu.ids(view);
    let rows: Vec<_> = ids.pixels().filter(|&(_, id)| id == 1).map(|(at, _)| (at.x as u32, at.y as u32)).collect();
    assert_eq!(rows, (41..65).map(|row| (32, row)).collect::<Vec<_>>());
}

#[test]
fn points_are_two_pixels_across_lit_by_their_normals_and_cast_no_shadow() {
    let mut gpu = Gpu::new();
    let floor = gpu.world.add(Transform::IDENTITY, Mesh::plane(20.0), Material::diffuse(GREY));
    let grid: Vec<[f32; 3]> = (0..225).map(|i| [(i % 15 - 7) as f32 / 4.0, 1.0, (i / 15 - 7) as f32 / 4.0]).collect();
    let points = mesh(Topology::Points, &grid).with_normals(vec![[0.0, 1.0, 0.0]; 225]).unwrap();
    gpu.world.add(Transform::IDENTITY, points, Material::diffuse(GREY));
    gpu.world.add_sun(direction(50.0, 10.0));
    let view = gpu.lone_view(64, overhead(4.0));
    let seen = gpu.outputs(view);
    assert_eq!(seen.ids.count(floor.id() + 1), 64 * 64 - 225 * 4);
    let lit = vector(seen.radiance.at(0, 0));
    assert!(lit.x > 100.0);
    seen.radiance.data.iter().for_each(|&pixel| assert_near(vector(pixel), lit, HALF_FLOAT, "points and floor alike"));
}
