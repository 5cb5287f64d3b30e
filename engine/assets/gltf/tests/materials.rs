//! Materials, textures and samplers.

use super::*;
use crate::{Color, ColorSpace, Filter, Material, MaterialTexture, Sampler, Wrap, assets::TextureSource};

fn first_material(model: &Model) -> Arc<Material> {
    model.objects().next().unwrap().material.get()
}

fn first_pixel(slot: &Option<MaterialTexture>) -> (ColorSpace, [u8; 4]) {
    match &slot.as_ref().unwrap().texture.get().0 {
        TextureSource::Rgba8 { color_space, pixels, .. } => (*color_space, *pixels.first_chunk().unwrap()),
        _ => panic!("it is not plain pixels"),
    }
}

#[test]
fn the_default_material_is_the_specifications() {
    assert_eq!(*first_material(&Fixture::triangle().model()), Material::metal(Color::WHITE, 1.0));
}

#[test]
fn factors_and_all_five_textures_are_read() {
    let mut fixture = Fixture::triangle();
    for red in 0..5 {
        fixture.texture(&png([red, 20, 30]));
    }
    fixture.material(json!({
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.5, "roughnessFactor": 0.6,
            "baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1},
        },
        "normalTexture": {"index": 2, "scale": -2},
        "occlusionTexture": {"index": 3, "strength": 0.7},
        "emissiveTexture": {"index": 4},
        "emissiveFactor": [1, 0, 0],
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 40}},
        "doubleSided": true,
    }));
    let material = first_material(&fixture.model());
    assert_eq!((material.albedo, material.metallic, material.roughness), (Color::rgba(0.1, 0.2, 0.3, 0.4), 0.5, 0.6));
    assert_eq!((material.normal_scale, material.occlusion_strength, material.double_sided), (-2.0, 0.7, true));
    assert_eq!((material.emissive, material.emissive_intensity), (Color::RED, 40.0));
    assert_eq!(first_pixel(&material.albedo_texture), (ColorSpace::Srgb, [0, 20, 30, 255]));
    assert_eq!(first_pixel(&material.metallic_roughness_texture), (ColorSpace::Linear, [1, 20, 30, 255]));
    assert_eq!(first_pixel(&material.normal_texture), (ColorSpace::Linear, [2, 20, 30, 255]));
    assert_eq!(first_pixel(&material.occlusion_texture), (ColorSpace::Linear, [3, 20, 30, 255]));
    assert_eq!(first_pixel(&material.emissive_texture), (ColorSpace::Srgb, [4, 20, 30, 255]));
}

#[test]
fn a_used_image_makes_one_texture_for_each_colour_space() {
    let mut fixture = Fixture::triangle();
    fixture.texture(b"never decoded, because nothing uses it");
    fixture.push("images", json!({"uri": data_uri(&picture(image::ImageFormat::Jpeg, 8, [128; 3]))}));
    fixture.push("samplers", json!({"magFilter": 9728, "minFilter": 9729, "wrapS": 33071, "wrapT": 33648}));
    let plain = fixture.push("textures", json!({"source": 1}));
    let sampled = fixture.push("textures", json!({"source": 1, "sampler": 0}));
    fixture.material(json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": plain}},
        "emissiveTexture": {"index": sampled},
        "occlusionTexture": {"index": plain},
    }));
    let model = fixture.model();
    assert_warns(&model, &[]);
    assert_eq!(model.summary().textures, 2);

    let material = first_material(&model);
    assert_eq!(first_pixel(&material.occlusion_texture), (ColorSpace::Linear, [128, 128, 128, 255]));
    let albedo = material.albedo_texture.as_ref().unwrap();
    let emissive = material.emissive_texture.as_ref().unwrap();
    assert_eq!(albedo.texture, emissive.texture);
    assert_eq!(albedo.sampler, Sampler::default());
    let Sampler { wrap_u, wrap_v, mag_filter, min_filter, mipmap_filter } = emissive.sampler;
    assert_eq!((wrap_u, wrap_v), (Wrap::Clamp, Wrap::Mirror));
    assert_eq!((mag_filter, min_filter, mipmap_filter), (Filter::Nearest, Filter::Linear, None));
}

#[test]
fn a_texture_that_fails_is_a_warning() {
    let mut fixture = Fixture::triangle();
    fixture.texture(&png([1, 2, 3])[..45]);
    fixture.texture(&picture(image::ImageFormat::Png, 16_385, [0; 3]));
    fixture.push("images", json!({"uri": "elsewhere.png"}));
    fixture.push("textures", json!({"source": 2}));
    fixture.material(
        json!({"normalTexture": {"index": 0}, "occlusionTexture": {"index": 1}, "emissiveTexture": {"index": 2}}),
    );
    let model = fixture.model();
    assert_warns(&model, &["image 0 is left out: it cannot be decoded", "16385 pixels a side", "elsewhere.png"]);
    assert_eq!(first_material(&model).textures(), [None; Material::TEXTURE_COUNT]);
    assert_eq!((model.summary().textures, model.summary().triangles), (0, 1));
}

#[test]
fn what_is_not_drawn_as_authored_is_said_once() {
    let mut fixture = Fixture::triangle();
    fixture.texture(&png([0; 3]));
    let [first, second, third] = [0, 1, 2].map(|set| json!({"index": 0, "texCoord": set}));
    fixture.material(json!({
        "alphaMode": "DITHER", "emissiveTexture": first, "normalTexture": second, "occlusionTexture": third,
    }));
    fixture.primitive()["targets"] = json!([{"TEXCOORD_0": 0}]);
    let surface = fixture.primitive().clone();
    let empty = json!({"attributes": {}});
    fixture.json["meshes"][0]["primitives"] = json!([surface, empty, surface, empty]);
    fixture.json["nodes"][0] = json!({"mesh": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}});
    fixture.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "area"}]}});
    let model = fixture.model();
    assert_warns(&model, &["DITHER", "UV set", "morph", "without positions", "area"]);
    assert_eq!(model.summary().triangles, 2);
}

#[test]
fn a_material_may_use_any_two_uv_sets() {
    let mut fixture = Fixture::triangle();
    for set in 0..4 {
        fixture.attribute(&format!("TEXCOORD_{set}"), F32, &[[set as f32, 0.0]; 3]);
    }
    fixture.texture(&png([9; 3]));
    for [glow, shade] in [[0, 2], [3, 1], [3, 2]] {
        let slot = |set| json!({"index": 0, "texCoord": set});
        fixture.material(json!({"emissiveTexture": slot(glow), "occlusionTexture": slot(shade)}));
        assert_warns(&fixture.model(), &[]);
        let mesh = fixture.mesh();
        let material = fixture.loaded_material();
        let sampled = [&material.emissive_texture, &material.occlusion_texture]
            .map(|slot| [mesh.uvs(), mesh.second_uvs()][slot.as_ref().unwrap().uv_set as usize].unwrap()[0][0]);
        assert_eq!(sampled, [glow as f32, shade as f32]);
    }
}
