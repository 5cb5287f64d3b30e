//! Meshes that are compressed with Draco or meshopt.

use super::*;

const KHRONOS_MESHOPT: &str = "KHR_meshopt_compression";

#[track_caller]
fn assert_close<const N: usize>(actual: &[[f32; N]], expected: &[[f32; N]], tolerance: f32) {
    let is_close = actual.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close && actual.len() == expected.len(), "{actual:?} is not {expected:?}");
}

/// The mesh of a triangle with one more attribute, which is filtered, and compressed in the newer version.
fn filtered<T: bytemuck::Pod>(name: &str, component: u32, filter: &str, values: &[[T; 4]]) -> Arc<Mesh> {
    let mut fixture = Fixture::indexed();
    let accessor = fixture.attribute(name, component, values);
    fixture.json["accessors"][accessor]["normalized"] = json!(component != F32);
    let stream = json!({"mode": "ATTRIBUTES", "byteStride": size_of::<[T; 4]>(), "filter": filter});
    let encoded = meshopt::encode_vertex_buffer_level(values, 2, Some(1)).unwrap();
    fixture.meshopt_stream(accessor, KHRONOS_MESHOPT, stream, &encoded);
    fixture.mesh()
}

#[test]
fn meshopt_gives_back_the_plain_mesh_without_its_fallback_buffer() {
    let plain = Fixture::indexed().mesh();
    let fixture = Fixture::indexed().with_meshopt();
    assert_warns(&fixture.model(), &[]);
    let mesh = fixture.mesh();
    assert_eq!((mesh.positions(), mesh.indices()), (plain.positions(), plain.indices()));
    assert_eq!((mesh.normals(), mesh.uvs()), (plain.normals(), plain.uvs()));
}

#[test]
fn both_meshopt_index_modes_give_both_widths() {
    let indices = [0, 1, 2, 2, 1, 3];
    let triangles = meshopt::encode_index_buffer(&indices, 4).unwrap();
    let sequence = meshopt::encode_index_sequence(&indices, 4).unwrap();
    for (mode, encoded) in [("TRIANGLES", triangles), ("INDICES", sequence)] {
        for (component, stride) in [(U16, 2), (U32, 4)] {
            let mut fixture = Fixture::of(&[[0.0; 3]; 4]);
            fixture.indices(component, &[0u32; 6]);
            fixture.meshopt_stream(1, MESHOPT, json!({"mode": mode, "byteStride": stride}), &encoded);
            assert_eq!(fixture.mesh().indices(), indices);
        }
    }
}

#[test]
fn every_meshopt_filter_is_undone() {
    let directions = [[0.6, 0.0, -0.8, 1.0], [0.0, -1.0, 0.0, -1.0], [0.48, 0.6, 0.64, 1.0]];
    let tangents = |mesh: Arc<Mesh>| mesh.tangents().unwrap().to_vec();
    let bytes = meshopt::encode_filter_oct::<i8>(&directions, 8);
    assert_close(&tangents(filtered("TANGENT", I8, "OCTAHEDRAL", &bytes)), &directions, 0.02);
    let shorts = meshopt::encode_filter_oct::<i16>(&directions, 16);
    assert_close(&tangents(filtered("TANGENT", I16, "OCTAHEDRAL", &shorts)), &directions, 1e-4);
    let words = meshopt::encode_filter_exp(&directions, 20, meshopt::EncodeExpMode::Separate);
    assert_close(&tangents(filtered("TANGENT", F32, "EXPONENTIAL", &words)), &directions, 1e-5);
    let rotations = [[0.0, 0.0, 0.0, 1.0], [0.8, 0.0, -0.6, 0.0], [0.0, 0.48, 0.64, 0.6]];
    let shorts = meshopt::encode_filter_quat(&rotations, 16);
    assert_close(&tangents(filtered("TANGENT", I16, "QUATERNION", &shorts)), &rotations, 1e-4);

    let colors = [[1.0, 0.0, 0.0, 1.0], [0.2, 0.4, 0.6, 0.5], [0.0, 1.0, 1.0, 0.0]];
    let bytes = meshopt::encode_filter_color::<u8>(&colors, 8);
    assert_close(filtered("COLOR_0", U8, "COLOR", &bytes).colors().unwrap(), &colors, 0.01);
    let shorts = meshopt::encode_filter_color::<u16>(&colors, 16);
    assert_close(filtered("COLOR_0", U16, "COLOR", &shorts).colors().unwrap(), &colors, 1e-4);
}

#[test]
fn a_meshopt_stream_that_the_format_forbids_is_refused() {
    // Views 4 to 7 are the normals, positions, UVs and indices.
    for (view, field, value, reason) in [
        (5, "byteStride", json!(13), "buffer view 5: meshopt has no mode \"ATTRIBUTES\" with a stride of 13"),
        (5, "byteStride", json!(260), "with a stride of 260"),
        (5, "filter", json!("QUATERNION"), "no filter \"QUATERNION\" with a stride of 12"),
        (5, "byteLength", json!(9), "buffer view 5: its meshopt data is damaged"),
        (5, "byteOffset", json!(9999), "buffer view 5 ends past buffer 0"),
        (5, "count", json!(u32::MAX), "bytes of decompressed buffers"),
        (7, "count", json!(4), "buffer view 7: 4 indices are not whole triangles"),
    ] {
        let mut fixture = Fixture::indexed().with_meshopt();
        fixture.json["bufferViews"][view]["extensions"][MESHOPT][field] = value;
        assert_refused(fixture.load(), reason);
    }
}

#[test]
fn draco_keeps_each_vertex_with_its_attributes_at_every_speed() {
    for speed in [0, 5, 10] {
        let mut fixture = Fixture::indexed();
        let colors = fixture.attribute("COLOR_0", U8, &[[0u8, 0, 51, 255], [255, 0, 51, 255], [0, 255, 51, 255]]);
        fixture.json["accessors"][colors]["normalized"] = json!(true);
        fixture.attribute("TEXCOORD_1", U16, &[[0u16, 0], [300, 0], [0, 300]]);
        let fixture = fixture.with_draco(speed);
        assert_warns(&fixture.model(), &[]);
        let mesh = fixture.mesh();
        let mut corners: Vec<_> = mesh.indices().iter().map(|&index| mesh.positions()[index as usize]).collect();
        let first = corners.iter().position(|&corner| corner == TRIANGLE[0]).unwrap();
        corners.rotate_left(first);
        assert_close(&corners, &TRIANGLE, 1e-4);
        for (vertex, [x, y, _]) in mesh.positions().iter().map(|position| position.map(f32::round)).enumerate() {
            assert_eq!(mesh.uvs().unwrap()[vertex], [x, 1.0 - y]);
            assert_eq!(mesh.second_uvs().unwrap()[vertex], [x * 300.0, y * 300.0]);
            assert_eq!(mesh.colors().unwrap()[vertex], [x, y, 0.2, 1.0]);
        }
    }
}

#[test]
fn draco_primitives_share_a_mesh_by_stream_and_not_by_placeholder() {
    let mut larger = Fixture::indexed();
    larger.attribute("POSITION", F32, &TRIANGLE.map(|corner| corner.map(|coordinate| coordinate * 2.0)));
    let mut larger = larger.with_draco(10);
    let view = number(&larger.primitive()["extensions"][DRACO]["bufferView"]);
    let stream = &larger.binary[number(&larger.json["bufferViews"][view]["byteOffset"])..];

    let mut fixture = Fixture::indexed().with_draco(10);
    let first = fixture.primitive().clone();
    let mut other = fixture.primitive().clone();
    other["extensions"][DRACO]["bufferView"] = fixture.view(stream).into();
    fixture.json["meshes"][0]["primitives"] = json!([first, other, first]);
    let model = fixture.model();
    let widths: Vec<_> = model.objects().map(|object| object.mesh.get().bounds().max.x.round()).collect();
    assert_eq!((widths, model.summary().meshes), (vec![1.0, 2.0, 1.0], 2));
}

#[test]
fn damaged_draco_names_its_primitive() {
    let draco = format!("/meshes/0/primitives/0/extensions/{DRACO}");
    for (pointer, value, reason) in [
        (format!("{draco}/bufferView"), json!(0), "mesh 0, primitive 0: its Draco data cannot be decoded"),
        (format!("{draco}/attributes/NORMAL"), json!(9), "its Draco data has no attribute 9"),
        ("/accessors/0/count".into(), json!(u32::MAX), "bytes of decompressed buffers"),
    ] {
        let mut fixture = Fixture::indexed().with_draco(5);
        *fixture.json.pointer_mut(&pointer).unwrap() = value;
        assert_refused(fixture.load(), reason);
    }
}

#[test]
fn draco_carries_joints_and_weights() {
    let mut fixture = Fixture::indexed();
    fixture.attribute("JOINTS_0", U16, &[[0u16, 300, 0, 0], [1, 300, 0, 0], [2, 300, 0, 0]]);
    fixture.attribute("WEIGHTS_0", F32, &[[0.25f32, 0.75, 0.0, 0.0]; 3]);
    let mesh = fixture.with_draco(5).mesh();
    let set = &mesh.deformation.influences[0];
    for (vertex, [x, y, _]) in mesh.positions().iter().enumerate() {
        assert_eq!(set.joints[vertex], [(x + 2.0 * y).round() as u16, 300, 0, 0]);
        assert_eq!(set.weights[vertex], [0.25, 0.75, 0.0, 0.0]);
    }
}
