//! What a frame of many samples leaves out of each of them, against the same picture drawn without that.

use crate::support::*;
use farview::{AlphaMode, AmbientOcclusion, AntiAliasing, ColorSpace, MaterialTexture, RenderViewId, prelude::*};

fn accumulate(gpu: &mut Gpu, view: RenderViewId, samples: u32) {
    let settings = &mut gpu.view(view).settings;
    settings.anti_aliasing = Some(AntiAliasing::Taa);
    settings.samples = Some(samples);
}

#[test]
fn a_small_scene_looks_the_same_when_only_its_part_of_the_view_is_drawn() {
    for band_pixels in [u32::MAX, 96 * 50] {
        let mut gpu = Gpu::with(|options| options.test_limits.band_pixels = band_pixels);
        gpu.world.spawn((Lighting::default(),));
        let root = gpu.world.spawn((Transform::IDENTITY,));
        let blended = changed(Material::diffuse(Color { a: 0.5, ..Color::RED }), |it| it.alpha_mode = AlphaMode::Blend);
        let parts = [
            gpu.world.add(Transform::IDENTITY, PrimitiveShape::Cube, patterned()),
            gpu.world.add(Transform::from_xyz(0.5, 0.3, 0.3), PrimitiveShape::Cube, Material::diffuse(GREY)),
            gpu.world.add(Transform::from_xyz(-0.3, -0.3, 0.4), PrimitiveShape::Cube, blended),
        ];
        parts.into_iter().for_each(|part| gpu.world.set_parent(part, Some(root)).unwrap());
        let view = gpu.lone_view(96, Transform::from_xyz(0.0, 0.0, 7.0));
        accumulate(&mut gpu, view, 3);
        gpu.view(view).settings.ambient_occlusion = Some(AmbientOcclusion::default());

        // Each place lies where the picture before it showed nothing, and the last is out of sight.
        for (x, y) in [(-1.3, 1.1), (1.2, -1.4), (-2.7, -0.2), (30.0, 0.0)] {
            // With something behind the camera, the scene's bounds may cover any pixel.
            let behind = gpu.world.add(Transform::from_xyz(0.0, 0.0, 20.0), PrimitiveShape::Cube, patterned());
            let old_place = *gpu.world.get::<Transform>(root).unwrap();
            gpu.world.insert(root, (Transform::from_xyz(x, y, 0.0),)).unwrap();
            let expected = gpu.outputs(view);
            gpu.world.insert(root, (old_place,)).unwrap();
            gpu.frame();
            gpu.world.despawn(behind).unwrap();
            gpu.world.insert(root, (Transform::from_xyz(x, y, 0.0),)).unwrap();
            let cropped = gpu.outputs(view);
            cropped.assert_same_as(&expected, &format!("at {x}, {y} in bands of {band_pixels}"));
            if x < 10.0 {
                assert_detailed(&cropped.color);
            }
        }
    }
}

#[test]
fn minified_stripes_fade_as_under_trilinear_filtering() {
    let mut gpu = Gpu::new();
    let stripes = texture(256, ColorSpace::Linear, |x, _| if x % 8 < 4 { WHITE } else { BLACK });
    gpu.world.add(Transform::IDENTITY, Mesh::plane(1.0), screen(MaterialTexture::new(stripes)));
    let view = gpu.lone_view(32, overhead(1.0));
    unexposed(&mut gpu.view(view).settings);
    // Level 2 has the stripes and level 3 is grey. These widths lie between the two.
    for metres in [0.9, 1.15, 1.4] {
        gpu.view(view).camera = overhead(metres);
        let [blended, dithered] = [15, 16].map(|samples| {
            accumulate(&mut gpu, view, samples);
            let radiance = gpu.radiance(view);
            let row = Vec::from_iter((6..26).map(|x| f64::from(radiance.at(x, 16)[0]) / 1.2 - 0.5));
            (row.iter().map(|value| value * value).sum::<f64>() / 20.0).sqrt()
        });
        assert!(blended > 0.01 && (dithered - blended).abs() < 0.02, "at {metres}: {dithered} against {blended}");
    }
}

#[test]
fn a_corner_is_as_dark_when_each_sample_searches_from_half_of_the_pixels() {
    let draw = |samples: u32, size: u32, band_pixels: u32| {
        let mut gpu = Gpu::with(|options| options.test_limits.band_pixels = band_pixels);
        let dark = matte(Color::rgb(0.05, 0.05, 0.05));
        gpu.world.add(Transform::IDENTITY, Mesh::plane(40.0), dark.clone());
        gpu.world.add(upright(0.0, 0.0, 0.0), Mesh::plane(40.0), dark);
        gpu.world.spawn((Lighting::ambient(Color::WHITE, 1e4),));
        let view = gpu.lone_view(size, from(2.0, 3.0, 3.0));
        accumulate(&mut gpu, view, samples);
        gpu.view(view).settings.ambient_occlusion = Some(AmbientOcclusion::new(0.8));
        gpu.radiance(view)
    };
    // Odd sizes leave a part of a tile.
    for size in [97, 43] {
        let [whole, halved] = [15, 16].map(|samples| draw(samples, size, u32::MAX));
        let ratios = Vec::from_iter(halved.data.iter().zip(&whole.data).map(|(halved, whole)| halved[0] / whole[0]));
        let mean = ratios.iter().sum::<f32>() / ratios.len() as f32;
        let worst = ratios.iter().map(|ratio| (ratio - 1.0).abs()).fold(0.0, f32::max);
        assert!((mean - 1.0).abs() < 0.005 && worst < 0.05, "{mean}, and up to {worst} off, at {size} pixels");
    }
    let picture = draw(16, 97, u32::MAX);
    assert!(picture.middle()[0] < 0.8 * picture.at(48, 96)[0], "the corner is not dark");
    assert_same(&draw(16, 97, 97 * 41), &picture, "in bands");
}
