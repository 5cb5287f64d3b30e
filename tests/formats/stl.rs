//! STL files, as text and as bytes.

use super::*;
use std::f32::consts::TAU;

pub fn solid(name: &str, z: f32) -> String {
    let vertices = ["0 0", "1 0", "0 1"].map(|xy| format!("vertex {xy} {z}\n")).concat();
    format!("solid {name}\nfacet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\nendsolid {name}\n")
}

pub fn binary(header: &str, triangles: &[[Vec3; 3]]) -> Vec<u8> {
    let mut bytes = format!("{header:80}").into_bytes();
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for triangle in triangles {
        bytes.extend([0; 12].iter().chain(bytemuck::bytes_of(triangle)).chain(&[0; 2]));
    }
    bytes
}

#[test]
fn each_solid_is_a_named_frame() {
    let model = load("two.stl", solid("lid top", 0.0) + &solid("box", 2.0).to_uppercase());
    assert_spans(&model, [0.0; 3], [1.0, 1.0, 2.0]);
    let (world, _) = spawned(&model);
    assert!(["lid top", "BOX"].iter().all(|name| world.get::<MeshRenderer>(named(&world, name)).is_some()));
}

#[test]
fn a_cylinder_is_smooth_around_and_sharp_at_its_rim_even_if_its_bytes_start_with_solid() {
    let rim = |step: u32, z| farview::glam::Vec2::from_angle((step % 24) as f32 / 24.0 * TAU).extend(z);
    let wedge = |i| {
        let [low, next_low, high, next_high] = [rim(i, 0.0), rim(i + 1, 0.0), rim(i, 2.0), rim(i + 1, 2.0)];
        [[low, next_low, next_high], [low, next_high, high], [high, next_high, Vec3::Z * 2.0]]
    };
    let triangles = Vec::from_iter((0..24).flat_map(wedge));
    let model = load("can.stl", binary("solid can", &triangles));
    assert_eq!(first_mesh(&model).positions().len(), 24 * 3 + 1);
    for (index, (normal, corner)) in corner_normals(&model).into_iter().zip(triangles.as_flattened()).enumerate() {
        let expected = if index % 9 < 6 { corner.with_z(0.0) } else { Vec3::Z };
        assert!(normal.abs_diff_eq(expected, 1e-5), "at {corner} it is {normal}");
    }
}

#[test]
fn corners_are_joined_across_a_long_file_and_a_bad_one_is_numbered() {
    let square = |index: u32| {
        let corner = |x, y| Vec3::new((index % 400 + x) as f32, (index / 400 + y) as f32, 0.0);
        [[corner(0, 0), corner(1, 0), corner(1, 1)], [corner(0, 0), corner(1, 1), corner(0, 1)]]
    };
    let mut triangles = Vec::from_iter((0..400 * 400).flat_map(square));
    let mesh = first_mesh(&load("grid.stl", binary("", &triangles)));
    assert_eq!(mesh.positions().len(), 401 * 401);
    let corners = mesh.indices().iter().map(|&index| Vec3::from(mesh.positions()[index as usize]));
    assert!(corners.eq(triangles.as_flattened().iter().copied()));

    triangles[300_001][2].y = f32::NAN;
    assert_refused("grid.stl", binary("", &triangles), &["triangle 300001", "not finite"]);
}
