//! Accessors, primitive modes and vertex attributes.

use super::*;

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];

#[test]
fn missing_attributes_stay_missing() {
    let mut fixture = Fixture::triangle();
    fixture.attribute("TANGENT", F32, &[[1f32, 0.0, 0.0, 1.0]; 3]);
    let mesh = fixture.mesh();
    assert_eq!(mesh.indices(), [0, 1, 2]);
    assert_eq!((mesh.normals(), mesh.uvs(), mesh.tangents()), (None, None, None));
}

#[test]
fn indices_of_every_width_are_read() {
    let mut fixture = Fixture::triangle();
    fixture.indices(U8, &[2u8, 1, 0]);
    assert_eq!(fixture.mesh().indices(), [2, 1, 0]);
    fixture.indices(U16, &[1u16, 2, 0]);
    assert_eq!(fixture.mesh().indices(), [1, 2, 0]);
    fixture.indices(U32, &[0u32, 2, 1, 1]);
    assert_eq!(fixture.mesh().indices(), [0, 2, 1], "an unfinished triangle is dropped");
}

#[test]
fn strips_and_fans_keep_one_winding() {
    let mut fixture = Fixture::of(&SQUARE);
    fixture.primitive()["mode"] = json!(5);
    assert_eq!(fixture.mesh().indices(), [0, 1, 2, 1, 3, 2]);
    fixture.primitive()["mode"] = json!(6.0);
    fixture.indices(U8, &[0u8, 1, 3, 2]);
    assert_eq!(fixture.mesh().indices(), [1, 3, 0, 3, 2, 0]);
}

#[test]
fn integer_components_are_normalised_only_on_request() {
    fn first_uv<T: bytemuck::Pod>(component: u32, uv: [T; 2], normalized: bool) -> [f32; 2] {
        let mut fixture = Fixture::triangle();
        let accessor = fixture.attribute("TEXCOORD_0", component, &[uv; 3]);
        fixture.json["accessors"][accessor]["normalized"] = normalized.into();
        fixture.mesh().uvs().unwrap()[0]
    }
    assert_eq!(first_uv(I8, [i8::MIN, i8::MAX], true), [-1.0, 1.0]);
    assert_eq!(first_uv(U8, [51u8, 255], true), [0.2, 1.0]);
    assert_eq!(first_uv(I16, [i16::MIN, i16::MAX], true), [-1.0, 1.0]);
    assert_eq!(first_uv(U16, [13107u16, 65535], true), [0.2, 1.0]);
    assert_eq!(first_uv(I8, [-7i8, 9], false), [-7.0, 9.0]);
    assert_eq!(first_uv(I16, [-300i16, 300], false), [-300.0, 300.0]);
    assert_eq!(first_uv(U32, [70_000u32, 1], false), [70_000.0, 1.0]);
}

#[test]
fn interleaved_attributes_are_separated() {
    let mut fixture = Fixture::triangle();
    let view = fixture.view(&[[1f32, 2.0, 3.0, 0.1, 0.2], [4.0, 5.0, 6.0, 0.3, 0.4], [7.0, 8.0, 9.0, 0.5, 0.6]]);
    fixture.json["bufferViews"][view]["byteStride"] = json!(20);
    fixture.json["accessors"][0]["bufferView"] = view.into();
    let uvs = json!({"bufferView": view, "byteOffset": 12, "componentType": F32, "count": 3, "type": "VEC2"});
    let uvs = fixture.push("accessors", uvs);
    fixture.primitive()["attributes"]["TEXCOORD_0"] = uvs.into();
    let mesh = fixture.mesh();
    assert_eq!(mesh.positions(), [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]);
    assert_eq!(mesh.uvs().unwrap(), [[0.1, 0.2], [0.3, 0.4], [0.5, 0.6]]);
}

#[test]
fn sparse_values_replace_data_or_zeros() {
    let mut fixture = Fixture::triangle();
    let indices = fixture.view(&[0u16, 2]);
    let values = fixture.view(&[[5f32; 3], [6.0; 3]]);
    fixture.json["accessors"][0]["sparse"] =
        json!({"count": 2, "indices": {"bufferView": indices, "componentType": U16}, "values": {"bufferView": values}});
    assert_eq!(fixture.mesh().positions(), [[5.0; 3], TRIANGLE[1], [6.0; 3]]);
    fixture.json["accessors"][0]["bufferView"].take();
    assert_eq!(fixture.mesh().positions(), [[5.0; 3], [0.0; 3], [6.0; 3]]);

    for (bad, reason) in [([2u16, 0], "do not ascend"), ([0, 3], "sparse index 3, past its 3 elements")] {
        fixture.json["accessors"][0]["sparse"]["indices"]["bufferView"] = fixture.view(&bad).into();
        assert_refused(fixture.load(), reason);
    }
}

#[test]
fn a_primitive_copies_only_its_part_of_a_long_vertex_list() {
    let mut fixture = Fixture::of(&(0..100).map(|i| [i as f32, 0.0, 0.0]).collect::<Vec<_>>());
    fixture.attribute("TEXCOORD_0", U8, &(0..100u8).map(|i| [i, 0]).collect::<Vec<_>>());
    fixture.indices(U8, &[90u8, 7, 40]);
    let mesh = fixture.mesh();
    let corners = mesh.indices().iter().map(|&i| (mesh.positions()[i as usize][0], mesh.uvs().unwrap()[i as usize][0]));
    assert_eq!(corners.collect::<Vec<_>>(), [(90.0, 90.0), (7.0, 7.0), (40.0, 40.0)]);
    assert_eq!(mesh.positions().len(), 3);
}

#[test]
fn primitives_of_the_same_accessors_share_a_mesh() {
    let mut fixture = Fixture::triangle();
    fixture.push("materials", json!({}));
    let primitives =
        json!([{"attributes": {"POSITION": 0}, "material": 0}, {"attributes": {"POSITION": 0}, "mode": 6}]);
    fixture.push("meshes", json!({"primitives": primitives}));
    fixture.push("nodes", json!({"mesh": 1}));
    fixture.json["scenes"][0]["nodes"] = json!([0, 1]);
    let model = fixture.model();
    let objects: Vec<_> = model.objects().collect();
    assert!(objects[0].mesh == objects[1].mesh && objects[0].material != objects[1].material);
    assert!(objects[0].mesh != objects[2].mesh && objects[0].material == objects[2].material);
    assert_eq!((model.summary().meshes, model.summary().materials, model.summary().triangles), (2, 2, 3));
}

/// In glTF the tangent follows u, and `cross(normal, tangent) * w` points up the image, against v.
#[test]
fn generated_tangents_follow_the_specification() {
    for (uvs, expected) in [
        ([[0f32, 1.0], [1.0, 1.0], [0.0, 0.0]], [1.0, 0.0, 0.0, 1.0]),
        ([[1.0, 1.0], [0.0, 1.0], [1.0, 0.0]], [-1.0, 0.0, 0.0, -1.0]),
    ] {
        let mut fixture = Fixture::triangle();
        fixture.attribute("NORMAL", F32, &[[0f32, 0.0, 1.0]; 3]);
        fixture.attribute("TEXCOORD_0", F32, &uvs);
        assert_eq!(fixture.mesh().tangents(), None, "only a normal map needs them");

        let texture = fixture.texture(&png([128, 128, 255]));
        fixture.material(json!({"normalTexture": {"index": texture}}));
        assert!(glam::Vec4::from(fixture.mesh().tangents().unwrap()[0]).abs_diff_eq(expected.into(), 1e-6));

        fixture.attribute("TANGENT", F32, &[[0f32, 1.0, 0.0, 1.0]; 3]);
        assert_eq!(fixture.mesh().tangents().unwrap()[0], [0.0, 1.0, 0.0, 1.0], "authored ones are kept");
    }
}

#[test]
fn points_and_every_form_of_line_become_lists() {
    use crate::Topology::{Lines, Points};
    for (mode, topology, indices) in
        [(0, Points, &[0, 1, 2][..]), (1, Lines, &[0, 1]), (2, Lines, &[0, 1, 1, 2, 2, 0]), (3, Lines, &[0, 1, 1, 2])]
    {
        let mut fixture = Fixture::triangle();
        fixture.primitive()["mode"] = json!(mode);
        let mesh = fixture.mesh();
        assert_eq!((mesh.topology(), mesh.indices(), fixture.model().summary().triangles), (topology, indices, 0));
    }
}

#[test]
fn colours_are_clamped_and_opaque_unless_they_have_alpha() {
    let mut fixture = Fixture::triangle();
    fixture.attribute("COLOR_0", F32, &[[0.5f32, 2.0, -1.0]; 3]);
    assert_eq!(fixture.mesh().colors().unwrap()[2], [0.5, 1.0, 0.0, 1.0]);
    let accessor = fixture.attribute("COLOR_0", U8, &[[255u8, 0, 0, 51]; 3]);
    fixture.json["accessors"][accessor]["normalized"] = json!(true);
    assert_eq!(fixture.mesh().colors().unwrap()[2], [1.0, 0.0, 0.0, 0.2]);
}

#[test]
fn tangents_follow_the_uv_set_of_whatever_needs_them() {
    let along_x = [1.0, 0.0, 0.0, 1.0];
    let against_x = [-1.0, 0.0, 0.0, -1.0];
    let second = json!({"index": 0, "texCoord": 1});
    let coat = json!({"clearcoatFactor": 1, "clearcoatNormalTexture": second});
    for (material, expected) in [
        (json!({"normalTexture": second}), against_x),
        (json!({"extensions": {"KHR_materials_clearcoat": coat}}), against_x),
        (json!({"extensions": {"KHR_materials_anisotropy": {"anisotropyStrength": 1}}}), along_x),
    ] {
        let mut fixture = Fixture::indexed();
        fixture.attribute("TEXCOORD_1", F32, &[[1f32, 1.0], [0.0, 1.0], [1.0, 0.0]]);
        fixture.texture(&png([128, 128, 255]));
        fixture.material(material);
        assert!(glam::Vec4::from(fixture.mesh().tangents().unwrap()[0]).abs_diff_eq(expected.into(), 1e-6));
    }
}
