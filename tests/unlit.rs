//! An unlit surface shows its own colours, whatever the view's effects.

use crate::support::*;
use farview::{AlphaMode, Background, ColorSpace, Exposure, Filter, GiMode, MaterialTexture, ToneMap, prelude::*};

const TEXELS: [[u8; 4]; 4] = [[32, 32, 32, 255], [255, 255, 255, 255], [64, 200, 10, 255], [255, 0, 0, 255]];

#[test]
fn an_unlit_texture_keeps_its_bytes_under_every_effect() {
    let mut gpu = Gpu::new();
    let mut swatches = MaterialTexture::new(texture(2, ColorSpace::Srgb, |x, y| TEXELS[(y * 2 + x) as usize]));
    swatches.sampler.mag_filter = Filter::Nearest;
    let material = farview::MaterialHandle::default();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(2.0), &material);
    gpu.world.spawn((Lighting::default(),));
    *gpu.world.project_settings_mut() = RenderSettings::polished().with_samples(3).with_exposure(Exposure::AUTO);
    let view = gpu.lone_view(32, overhead(2.5));
    let cases = [
        (ToneMap::Neutral, AlphaMode::Opaque, GiMode::Raster, false),
        (ToneMap::Agx, AlphaMode::Blend, GiMode::Raster, false),
        (ToneMap::Aces, AlphaMode::Opaque, GiMode::RayTraced, false),
        (ToneMap::Neutral, AlphaMode::Blend, GiMode::RayTraced, true),
    ];
    for (tone_map, alpha_mode, gi, reference) in cases {
        material.replace(
            Material::default().with_albedo_texture(swatches.clone()).with_unlit(true).with_alpha_mode(alpha_mode),
        );
        let settings = &mut gpu.view(view).settings;
        settings.tone_map = Some(tone_map);
        settings.gi = Some(gi);
        settings.reference = Some(reference);
        settings.background = Some(Background::Color(Color::BLACK));
        for picture in [gpu.color(view), gpu.color_at(view, 0.0), gpu.color_at(view, 0.0)] {
            let seen = [(9, 9), (22, 9), (9, 22), (22, 22)].map(|(x, y)| picture.at(x, y));
            assert_eq!(seen, TEXELS, "{tone_map:?}, {alpha_mode:?}, {gi:?}");
        }
    }
}

#[test]
fn a_lit_surface_beside_an_unlit_one_is_still_tone_mapped() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::from_xyz(-1.0, 0.0, 0.0), Mesh::plane(2.0), glowing(Color::WHITE, 900.0));
    let view = gpu.lone_view(16, overhead(2.0));
    let alone = gpu.color(view).at(3, 8);
    gpu.world.add(
        Transform::from_xyz(1.0, 0.0, 0.0),
        Mesh::plane(2.0),
        Material::diffuse(Color::WHITE).with_unlit(true),
    );
    let picture = gpu.color(view);
    assert!(alone[0] < 240);
    assert_eq!([picture.at(3, 8), picture.at(12, 8)], [alone, WHITE]);
}
