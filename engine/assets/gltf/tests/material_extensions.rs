//! The `KHR_materials_*` extensions.

use super::*;
use crate::{
    AlphaMode, Anisotropy, Clearcoat, Color, ColorSpace, Iridescence, Sheen, Specular, Transmission,
    assets::TextureSource,
};
use glam::Vec2;

/// Texture `n` has `n` for its red.
fn convert(material: Value) -> Material {
    let mut fixture = Fixture::triangle();
    for red in 0..12 {
        fixture.texture(&png([red, 0, 0]));
    }
    fixture.material(material);
    Material::clone(&fixture.loaded_material())
}

/// Takes each texture off, giving its number and colour space.
fn take_textures(material: &mut Material) -> Vec<(u8, ColorSpace)> {
    let describe = |slot: crate::MaterialTexture| match &slot.texture.get().0 {
        TextureSource::Rgba8 { pixels, color_space, .. } => (pixels[0], *color_space),
        _ => panic!("it is not plain pixels"),
    };
    material.texture_slots_mut().filter_map(Option::take).map(describe).collect()
}

#[test]
fn every_extension_has_its_factors_and_textures() {
    let texture = |index: u32| json!({"index": index});
    let mut material = convert(json!({"extensions": {
        "KHR_materials_ior": {"ior": 1.33},
        "KHR_materials_specular": {
            "specularFactor": 0.1, "specularColorFactor": [2, 0, 0],
            "specularTexture": texture(0), "specularColorTexture": texture(1),
        },
        "KHR_materials_clearcoat": {
            "clearcoatFactor": 0.2, "clearcoatRoughnessFactor": 0.3, "clearcoatTexture": texture(2),
            "clearcoatRoughnessTexture": texture(3), "clearcoatNormalTexture": {"index": 4, "scale": 3},
        },
        "KHR_materials_sheen": {
            "sheenColorFactor": [1, 0, 0], "sheenRoughnessFactor": 0.4,
            "sheenColorTexture": texture(5), "sheenRoughnessTexture": texture(6),
        },
        "KHR_materials_transmission": {"transmissionFactor": 0.5, "transmissionTexture": texture(7)},
        "KHR_materials_volume": {
            "thicknessFactor": 4, "thicknessTexture": texture(8), "attenuationDistance": 5, "attenuationColor": [1, 0, 0],
        },
        "KHR_materials_dispersion": {"dispersion": 6},
        "KHR_materials_iridescence": {
            "iridescenceFactor": 0.6, "iridescenceIor": 1.8, "iridescenceThicknessMaximum": 900,
            "iridescenceTexture": texture(9), "iridescenceThicknessTexture": texture(10),
        },
        "KHR_materials_anisotropy": {"anisotropyStrength": 0.7, "anisotropyRotation": -1, "anisotropyTexture": texture(11)},
    }}));
    let space = |number| if number == 1 || number == 5 { ColorSpace::Srgb } else { ColorSpace::Linear };
    assert_eq!(take_textures(&mut material), (0..12).map(|number| (number, space(number))).collect::<Vec<_>>());
    let expected = Material {
        ior: 1.33,
        specular: Some(Specular { strength: 0.1, color: Color::rgb(2.0, 0.0, 0.0), ..Specular::default() }),
        clearcoat: Some(Clearcoat { strength: 0.2, roughness: 0.3, normal_scale: 3.0, ..Clearcoat::default() }),
        sheen: Some(Sheen { color: Color::RED, roughness: 0.4, ..Sheen::default() }),
        transmission: Some(Transmission {
            strength: 0.5,
            thickness: 4.0,
            attenuation_color: Color::RED,
            attenuation_distance: Some(5.0),
            dispersion: 6.0,
            ..Transmission::default()
        }),
        iridescence: Some(Iridescence {
            strength: 0.6,
            ior: 1.8,
            thickness_range: [100.0, 900.0],
            ..Default::default()
        }),
        anisotropy: Some(Anisotropy { strength: 0.7, rotation: -1.0, texture: None }),
        ..Material::metal(Color::WHITE, 1.0)
    };
    assert_eq!(material, expected);
}

#[test]
fn extensions_without_effect_are_left_off() {
    let mut material = json!({});
    for extension in ["ior", "specular", "clearcoat", "sheen", "transmission", "volume", "iridescence", "anisotropy"] {
        material["extensions"][format!("KHR_materials_{extension}")] = json!({});
    }
    assert_eq!(convert(material), Material::metal(Color::WHITE, 1.0));
}

#[test]
fn specular_glossiness_replaces_its_fallback() {
    let mut material = convert(json!({
        "pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0}},
        "extensions": {"KHR_materials_pbrSpecularGlossiness": {
            "diffuseFactor": [1, 0, 0, 1], "specularFactor": [0, 0, 1], "glossinessFactor": 0.75,
            "diffuseTexture": {"index": 1}, "specularGlossinessTexture": {"index": 2},
        }},
    }));
    assert_eq!(take_textures(&mut material), [(1, ColorSpace::Srgb), (2, ColorSpace::Srgb)]);
    let specular = Some(Specular { color: Color::BLUE, color_alpha_is_glossiness: true, ..Specular::default() });
    assert_eq!(material, Material { roughness: 0.25, ior: 0.0, specular, ..Material::diffuse(Color::RED) });
}

#[test]
fn an_unlit_material_keeps_only_its_colour_and_alpha() {
    let material = convert(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "alphaMode": "BLEND",
        "emissiveFactor": [1, 1, 1], "normalTexture": {"index": 0}, "extensions": {"KHR_materials_unlit": {}},
    }));
    assert_eq!(material, Material { unlit: true, alpha_mode: AlphaMode::Blend, ..Material::diffuse(Color::RED) });
}

#[test]
fn the_cutoff_applies_only_to_masks() {
    assert_eq!(convert(json!({"alphaMode": "MASK"})).alpha_mode, AlphaMode::Mask(0.5));
    assert_eq!(convert(json!({"alphaMode": "MASK", "alphaCutoff": 0.25})).alpha_mode, AlphaMode::Mask(0.25));
    assert_eq!(convert(json!({"alphaCutoff": 0.25})).alpha_mode, AlphaMode::Opaque);
}

#[test]
fn a_texture_transform_scales_then_turns_u_up_the_picture_then_offsets() {
    let transform =
        json!({"scale": [2, 3], "rotation": std::f32::consts::FRAC_PI_2, "offset": [10, 20], "texCoord": 1});
    let material =
        convert(json!({"emissiveTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}}}));
    let slot = material.emissive_texture.unwrap();
    assert_eq!(slot.uv_set, 1);
    assert!(slot.transform.transform_point2(Vec2::X).abs_diff_eq(Vec2::new(10.0, 18.0), 1e-5));
    assert!(slot.transform.transform_point2(Vec2::Y).abs_diff_eq(Vec2::new(13.0, 20.0), 1e-5));
}
