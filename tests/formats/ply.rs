//! PLY meshes and clouds.

use super::*;
use crate::support::*;

pub const TRIANGLE: &str = "ply\nformat ascii 1.0\ncomment é\nelement vertex 3\nproperty float x\nproperty float y\n\
    property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";

fn cloud(points: &[DVec3]) -> Vec<u8> {
    let properties = ["x", "y", "z"].map(|name| format!("property double {name}\n")).concat();
    let header =
        format!("ply\nformat binary_little_endian 1.0\nelement vertex {}\n{properties}end_header\n", points.len());
    [header.as_bytes(), bytemuck::cast_slice(points)].concat()
}

#[test]
fn text_and_both_byte_orders_give_one_mesh_with_colours_as_bytes_or_floats() {
    let header = |format: &str, color: &str| {
        let floats = ["x", "y", "z", "s", "t"].map(|name| format!("property float {name}\n")).concat();
        let colors = ["red", "green", "blue"].map(|name| format!("property {color} {name}\n")).concat();
        let faces = "element face 1\nproperty list uchar int vertex_indices";
        format!("ply\nformat {format} 1.0\nelement vertex 4\n{floats}{colors}{faces}\nend_header\n")
    };
    let square = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0_f32, 1.0]];
    let as_bytes = |format, encode: fn(u32) -> [u8; 4]| {
        let mut bytes = header(format, "uchar").into_bytes();
        for [x, y] in square {
            bytes.extend([x, y, 0.0, x, y].into_iter().flat_map(|it| encode(it.to_bits())).chain([255, 51, 0]));
        }
        bytes.extend([4].into_iter().chain((0..4).flat_map(encode)));
        bytes
    };
    let rows = square.map(|[x, y]| format!("{x} {y} 0 {x} {y} 1 0.2 0\n")).concat();
    for file in [
        format!("{}{rows}4 0 1 2 3", header("ascii", "float")).into_bytes(),
        as_bytes("binary_little_endian", u32::to_le_bytes),
        as_bytes("binary_big_endian", u32::to_be_bytes),
    ] {
        let model = load("square.ply", file);
        let mesh = first_mesh(&model);
        assert_eq!(areas(&model), [DVec3::Z / 2.0; 2]);
        assert_eq!(mesh.uvs().unwrap(), square.map(|[x, y]| [x, 1.0 - y]));
        assert_near(vector(mesh.colors().unwrap()[2]), DVec3::new(1.0, 0.033_1, 0.0), 1e-4, "the colour");
    }
}

#[test]
fn a_survey_keeps_its_millimetres_across_a_hundred_kilometres() {
    let site = DVec3::new(4_512_345.678, 312.123, -5_634_567.891);
    let points = Vec::from_iter((0..100).map(|step| site + DVec3::new(1000.001, 0.001, -700.003) * f64::from(step)));
    let mut found = corners(&load("survey.ply", cloud(&points)), Topology::Points);
    found.sort_by(|a, b| a.x.total_cmp(&b.x));
    assert_eq!(found.len(), points.len());
    assert!(found.iter().zip(points).all(|(found, point)| found.abs_diff_eq(point, 3e-4)), "{found:?}");
}

#[test]
fn a_survey_is_drawn_with_the_depth_of_each_point() {
    let site = DVec3::new(4_512_345.678, 312.123, -5_634_567.891);
    let offsets = [DVec3::new(-0.004, 0.001, 0.0), DVec3::new(0.003, 0.002, 0.002), DVec3::NAN];
    let model = load("survey.ply", cloud(&offsets.map(|offset| site + offset)));
    assert!(model.warnings()[0].contains("not finite"));
    let mut gpu = Gpu::new();
    gpu.world.spawn_model(&model, Transform::IDENTITY);
    let pose = Transform::from_translation(site + DVec3::Z * 0.5);
    let view = gpu.lone_view(64, farview::ViewCamera::Fixed(Camera::perspective(2.0), pose));
    let depth = gpu.depth(view);
    assert_eq!(depth.count(f32::INFINITY), 64 * 64 - 8);
    for offset in &offsets[..2] {
        let seen = depth.showing(&gpu.projection(view), site + offset);
        assert!((f64::from(seen) - 0.5 + offset.z).abs() < 1e-4, "{offset} is at {seen}");
    }
}

#[test]
fn faces_bring_their_own_uvs_and_texture() {
    let folder = Folder::new();
    folder.write_image("skin.png", [255; 4]);
    let text = TRIANGLE.replace("é", "TextureFile skin.png").replace("3 0 1 2", "3 0 1 2 6 0 0 0.5 0 0 0.25");
    let model = folder.load("a.ply", text.replace("end_header", "property list uchar float texcoord\nend_header"));
    assert_eq!(first_mesh(&model).uvs().unwrap(), [[0.0, 1.0], [0.5, 1.0], [0.0, 0.75]]);
    assert!(materials(&model)[0].albedo_texture.is_some());
}
