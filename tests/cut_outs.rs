//! A cut-out covers as much, and has the same colour, at any distance.

use crate::{shadows::sunlight, support::*};
use farview::{AlphaMode, ColorSpace, GiMode, MaterialTexture, Rasterizer, ShadowSettings, prelude::*};

const GREEN_TEXEL: [u8; 4] = [0, 200, 0, 255];

/// Green stripes that cover a quarter, with a magenta that must never show between them.
fn needles(alpha_mode: AlphaMode) -> Material {
    let stripes = texture(256, ColorSpace::Srgb, |x, _| if x % 8 < 2 { GREEN_TEXEL } else { [255, 0, 255, 0] });
    Material::default().with_albedo_texture(MaterialTexture::new(stripes)).with_alpha_mode(alpha_mode).with_unlit(true)
}

#[test]
fn small_cards_are_cut_out() {
    let mut gpu = Gpu::new();
    let disc = |x: u32, y: u32| [255, 255, 255, if (x as f32 - 31.5).hypot(y as f32 - 31.5) < 20.0 { 255 } else { 0 }];
    let material = Material::default().with_alpha_mode(AlphaMode::Mask(0.5));
    let material = material.with_albedo_texture(MaterialTexture::new(texture(64, ColorSpace::Srgb, disc)));
    let card = gpu.world.add(Transform::IDENTITY, PrimitiveShape::Plane, material);
    let view = gpu.lone_view(64, overhead(64.0));
    for side in [12.0, 24.0, 60.0] {
        gpu.world.insert(card, (Transform::IDENTITY.with_scale(DVec3::splat(side)),)).unwrap();
        let covered = gpu.ids(view).count(card.id() + 1) as f64 / (side * side);
        assert!((covered - 0.307).abs() < 0.04, "{covered} of a card of {side} pixels");
    }
}

#[test]
fn fine_stripes_keep_their_coverage_and_colour_from_afar() {
    for rasterizer in [Rasterizer::Compute, Rasterizer::Hardware] {
        let mut gpu = Gpu::with(|options| options.rasterizer = rasterizer);
        let material = farview::MaterialHandle::default();
        // At 32 pixels across, a pixel is exactly as wide as the stripes' period.
        for index in 0..4 {
            let at = Transform::from_xyz(f64::from(index % 2) - 0.5, 0.0, f64::from(index / 2) - 0.5);
            gpu.world.add(at, PrimitiveShape::Plane, &material);
        }
        for (alpha_mode, size) in [(AlphaMode::Mask(0.5), 64), (AlphaMode::Mask(0.5), 46), (AlphaMode::Blend, 32)] {
            material.replace(needles(alpha_mode));
            let view = gpu.lone_view(size, overhead(2.0));
            unexposed(&mut gpu.view(view).settings);
            let radiance = gpu.radiance(view);
            gpu.renderer.destroy_view(view).unwrap();
            let what = format!("{alpha_mode:?} at {size} pixels by {rasterizer:?}");
            let opacity: f64 = radiance.data.iter().map(|pixel| f64::from(pixel[3])).sum();
            assert!((opacity / radiance.data.len() as f64 - 0.25).abs() < 0.025, "{opacity} is covered: {what}");
            let color = radiance.data.iter().map(|&pixel| vector(pixel)).sum::<DVec3>() / (1.2 * opacity);
            assert_near(color, DVec3::Y * f64::from(Color::srgb(0.0, 200.0 / 255.0, 0.0).g), 0.03, &what);
        }
    }
}

#[test]
fn fine_stripes_shade_a_quarter_of_the_light() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(4.0), matte(Color::rgb(0.1, 0.1, 0.1)));
    gpu.world.add(Transform::from_xyz(6.0, 6.0, 0.0), Mesh::plane(5.0), needles(AlphaMode::Mask(0.5)));
    gpu.world.add_sun(direction(45.0, 0.0));
    let view = gpu.lone_view(45, overhead(3.0));
    gpu.view(view).settings.shadows = Some(ShadowSettings::new(1, 96, 6.0));
    gpu.view(view).settings.samples = Some(1);
    for gi in [GiMode::Raster, GiMode::RayTraced] {
        gpu.view(view).settings.gi = Some(gi);
        let shares = Vec::from_iter(sunlight(&mut gpu, view).into_iter().flatten().map(|(_, share)| share));
        let mean = shares.iter().sum::<f64>() / shares.len() as f64;
        assert!(shares.len() > 2000 && (mean - 0.75).abs() < 0.04, "{mean} by {gi:?}");
    }
}
