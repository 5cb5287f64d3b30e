//! Damaged and oversized files give errors, and never a panic.

use super::*;
use crate::{Transform, World, assets::gltf::limits};

/// Uses most of what the importer reads.
fn rich() -> Fixture {
    let mut fixture = Fixture::triangle();
    fixture.indices(U16, &[0u16, 1, 2]);
    fixture.attribute("NORMAL", F32, &[[0f32, 0.0, 1.0]; 3]);
    fixture.attribute("TEXCOORD_0", U8, &[[0u8, 1], [1, 1], [0, 0]]);
    let offsets = fixture.accessor(F32, &TRIANGLE);
    let indices = fixture.view(&[1u8]);
    let values = fixture.view(&[2f32; 3]);
    fixture.json["accessors"][offsets]["sparse"] =
        json!({"count": 1, "indices": {"bufferView": indices, "componentType": U8}, "values": {"bufferView": values}});
    fixture.json["bufferViews"][0]["byteStride"] = json!(12);
    fixture.primitive()["mode"] = json!(5);
    fixture.texture(&png([128, 128, 255]));
    fixture.json["textures"][0]["sampler"] = fixture.push("samplers", json!({"wrapS": 33071})).into();
    fixture.material(json!({"normalTexture": {"index": 0, "scale": 1}, "emissiveFactor": [1, 1, 1]}));
    fixture.push("cameras", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 1, "zfar": 9}}));
    fixture.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "directional"}]}});
    fixture.json["nodes"] = json!([
        {"matrix": [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], "children": [1, 2]},
        {"mesh": 0, "children": [], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": offsets}}}},
        {"camera": 0, "rotation": [0, 0, 0, 1], "scale": [1, 1, 1], "extensions": {"KHR_lights_punctual": {"light": 0}}},
    ]);
    fixture.primitive()["targets"] = json!([{"POSITION": offsets, "NORMAL": 0}]);
    fixture.push("nodes", json!({"mesh": 0, "weights": [0.5]}));
    fixture.push("nodes", json!({}));
    fixture.json["scenes"][0]["nodes"] = json!([0, 3]);
    fixture.skin(3, [2, 4]);
    fixture.animation(1, "weights", "CUBICSPLINE", &[0.0, 1.0], &[[0.5]; 6]);
    fixture.animation(4, "rotation", "LINEAR", &[0.0, 1.0], &[[0.5; 4], [1.0, 0.0, 0.0, 0.0]]);
    fixture
}

#[test]
fn errors_name_the_part_at_fault() {
    assert_warns(&rich().model(), &[]);
    for (pointer, value, reason) in [
        ("/accessors/0/count", json!(4), "mesh 0, primitive 0: accessor 0 ends past buffer view 0"),
        ("/accessors/0/count", json!(u32::MAX), "accessor 0 ends past buffer view 0"),
        ("/accessors/1/count", json!(-1), "accessor 1: -1.0 is not a whole number"),
        ("/accessors/2/count", json!(2), "accessor 2 has 2 elements for 3 vertices"),
        ("/accessors/0/type", json!("VEC2"), "accessor 0 is \"VEC2\", where VEC3 is needed"),
        ("/accessors/0/componentType", json!(1), "accessor 0 has the unknown component type 1"),
        ("/accessors/1/componentType", json!(I16), "accessor 1 holds indices that are not unsigned"),
        ("/accessors/1/bufferView", json!(3), "accessor 1 holds the index 256, past 3 vertices"),
        ("/accessors/0/bufferView", json!(99), "accessor 0: buffer view 99 does not exist"),
        ("/bufferViews/0/byteStride", json!(4), "wider than the stride of buffer view 0"),
        ("/bufferViews/1/byteOffset", json!(9999), "buffer view 1 ends past buffer 0"),
        ("/buffers/0/byteLength", json!(9999), "buffer 0 has only"),
        ("/materials/0/normalTexture/index", json!(5), "material 0: texture 5 does not exist"),
        ("/meshes/0/primitives/0/mode", json!(7), "mode 7 is unknown"),
        ("/nodes/1/mesh", json!(3), "node 1: mesh 3 does not exist"),
        ("/nodes/1/mesh", json!("three"), "node 1: invalid type"),
        ("/nodes/1/children", json!([0]), "is its own ancestor"),
        ("/nodes/1/children", json!([2]), "node 2 is a child twice, of nodes 0 and 1"),
        ("/scenes/0/nodes", json!([0, 1]), "node 1 is both a root of scene 0 and a child of node 0"),
        ("/scenes/0/nodes", json!([0, 0]), "scene 0 lists node 0 twice"),
    ] {
        let mut fixture = rich();
        *fixture.json.pointer_mut(pointer).unwrap() = value;
        assert_refused(fixture.load(), reason);
    }
    assert_refused(Fixture::of(&[[f32::NAN; 3]; 3]).load(), "accessor 0 holds a position that is not finite");

    let mut fixture = Fixture::triangle();
    fixture.json["nodes"] = json!([{"scale": [1e200, 1, 1], "children": [1]}, {"scale": [1e200, 1, 1]}]);
    assert_refused(fixture.load(), "node 1: its transform is too large");
}

#[test]
fn a_small_file_cannot_ask_for_much_memory() {
    let zeros = json!({"componentType": F32, "count": 1_000_000_000, "type": "VEC3"});
    let mut fixture = Fixture::triangle();
    fixture.json["accessors"][0] = zeros.clone();
    assert_refused(fixture.load(), "bytes of decoded geometry");

    let mut fixture = rich();
    fixture.json["accessors"][4] = zeros;
    assert_refused(fixture.load(), "entities");

    let mut fixture = Fixture::triangle();
    fixture.json["buffers"] = vec![json!({"byteLength": u32::MAX}); 5].into();
    assert_refused(fixture.load(), "bytes of buffers");

    let scenes = format!(r#"{{"asset": {{"version": "2.0"}}, "scenes": [{}{{}}]}}"#, "{},".repeat(limits::SHORT_LIST));
    assert_refused(load_gltf_slice(scenes.as_bytes()), "the limit is 1048576");
}

#[test]
fn too_many_texels_are_refused_from_headers_alone() {
    let mut jpeg = picture(image::ImageFormat::Jpeg, 8, [0; 3]);
    let frame_header = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    jpeg[frame_header + 5..][..4].copy_from_slice(&[0x40, 0, 0x40, 0]);
    let mut fixture = Fixture::triangle();
    let primitives = (0..17).map(|_| {
        let texture = fixture.texture(&jpeg);
        let material = fixture.push("materials", json!({"emissiveTexture": {"index": texture}}));
        json!({"attributes": {"POSITION": 0}, "material": material})
    });
    let primitives: Value = primitives.collect();
    fixture.json["meshes"][0]["primitives"] = primitives;
    assert_refused(fixture.load(), "bytes of decoded textures");
}

fn mutate(value: &mut Value, random: &mut fastrand::Rng) {
    let children: Vec<&mut Value> = match value {
        Value::Array(entries) => entries.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(child) = random.choice(children).filter(|_| random.u8(..12) != 0) {
        return mutate(child, random);
    }
    let odd = [json!(null), json!([]), json!({}), json!("VEC4"), json!(-1), json!(0.5), json!(1e300), json!(u32::MAX)];
    *value = match random.u8(..4) {
        0 => random.choice(odd).unwrap(),
        1 => random.u32(I8..=F32).into(),
        _ => random.u32(..8).into(),
    };
}

#[test]
fn mutated_files_load_consistently_or_fail_in_one_line() {
    survives_mutation(&rich());
}

#[test]
fn so_do_mutated_compressed_meshes() {
    survives_mutation(&Fixture::indexed().with_meshopt());
    for speed in [0, 5, 10] {
        survives_mutation(&Fixture::indexed().with_draco(speed));
    }
}

#[test]
fn so_do_mutated_extensions_variants_and_compressed_images() {
    let mut fixture = Fixture::indexed();
    fixture.extended_texture("KHR_texture_basisu", ETC1S);
    fixture.extended_texture("KHR_texture_basisu", UASTC);
    fixture.extended_texture("EXT_texture_webp", &encode(&quarters(), image::ImageFormat::WebP));
    let transform = json!({"KHR_texture_transform": {"rotation": 1, "scale": [2, 2], "texCoord": 1}});
    fixture.material(json!({"alphaMode": "MASK", "alphaCutoff": 0.3, "extensions": {
        "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatNormalTexture": {"index": 0, "extensions": transform}},
        "KHR_materials_sheen": {"sheenColorFactor": [1, 1, 1], "sheenColorTexture": {"index": 1}},
        "KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": {"index": 2}},
        "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 1},
    }}));
    fixture.attribute("TEXCOORD_1", U8, &[[0u8, 1], [1, 1], [0, 0]]);
    fixture.attribute("COLOR_0", F32, &TRIANGLE);
    fixture.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}});
    fixture.json["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "one"}]}});
    fixture.json["nodes"][0]["extensions"] = json!({"KHR_node_visibility": {"visible": false}});
    survives_mutation(&fixture);
}

fn survives_mutation(original: &Fixture) {
    assert_warns(&original.model(), &[]);
    let mut random = fastrand::Rng::with_seed(7);
    let mut loaded = 0;
    let mut refused = 0;
    for case in 0..12_000 {
        let mut fixture = original.clone();
        for _ in 0..case % 3 {
            let part = random.choice(fixture.json.as_object_mut().unwrap().values_mut()).unwrap();
            mutate(part, &mut random);
        }
        let mut bytes = fixture.glb();
        if case % 3 == 0 {
            // Half of these hit the binary chunk alone, which would rarely be reached otherwise.
            let start = if random.bool() { bytes.len() - fixture.binary.len() } else { 0 };
            for _ in 0..3 {
                let position = random.usize(start..bytes.len());
                bytes[position] = random.u8(..);
            }
        }
        match load_gltf_slice(&bytes) {
            Ok(model) => {
                let triangles = model.objects().map(|object| object.mesh.get().triangle_count() as u64).sum::<u64>();
                let mut world = World::new();
                let spawned = world.spawn_model(&model, Transform::IDENTITY);
                model.animations().iter().for_each(|animation| world.animate(&spawned, animation, 0.5));
                assert!(world.snapshot().triangle_count() <= triangles, "case {case}");
                assert_eq!(
                    (triangles, spawned.instances.len() as u64),
                    (model.summary().triangles, model.summary().instances)
                );
                assert!(model.warnings().iter().all(|warning| !warning.contains('\n')), "case {case}: {model:?}");
                loaded += 1;
            }
            Err(error) => {
                assert!(!error.to_string().contains('\n'), "case {case}: {error}");
                refused += 1;
            }
        }
    }
    assert!(loaded > 1000 && refused > 1000, "{loaded} loaded and {refused} were refused");
}
