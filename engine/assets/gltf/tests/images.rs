//! Image formats, and images that cannot be decoded.

use super::*;
use crate::{Texture, assets::TextureSource};
use image::{DynamicImage, ImageFormat};

fn emitting(encoded: &[u8]) -> Fixture {
    let mut fixture = Fixture::triangle();
    fixture.texture(encoded);
    fixture.material(json!({"emissiveTexture": {"index": 0}}));
    fixture
}

fn texture_of(fixture: &Fixture) -> Arc<Texture> {
    assert_warns(&fixture.model(), &[]);
    fixture.loaded_material().emissive_texture.as_ref().unwrap().texture.get()
}

/// Compares the middle of each quarter.
#[track_caller]
fn assert_shows(form: &str, texture: &Texture, expected: &DynamicImage, tolerance: u8) {
    let pixels = match &texture.0 {
        TextureSource::Rgba8 { pixels, .. } => pixels.clone(),
        TextureSource::Blocks { image, .. } => image.pixels().unwrap(),
        TextureSource::Rgba16 { .. } | TextureSource::Target(_) => panic!("{texture:?} holds no colours"),
    };
    let actual = image::RgbaImage::from_raw(24, 16, pixels).unwrap();
    let expected = expected.to_rgba8();
    for (x, y) in [(5, 4), (18, 4), (5, 12), (18, 12)] {
        let a = actual[(x, y)].0;
        let b = expected[(x, y)].0;
        assert!(a.iter().zip(b).all(|(a, b)| a.abs_diff(b) <= tolerance), "{form}: {a:?} is not {b:?}");
    }
}

#[test]
fn png_is_read_in_every_form() {
    let mut translucent = quarters().into_rgba8();
    translucent.enumerate_pixels_mut().filter(|&(x, y, _)| x >= 12 && y >= 8).for_each(|(.., pixel)| pixel[3] = 128);
    let picture = DynamicImage::from(translucent);
    let forms: [DynamicImage; 7] = [
        picture.to_luma8().into(),
        picture.to_luma16().into(),
        picture.to_luma_alpha8().into(),
        picture.to_luma_alpha16().into(),
        picture.to_rgb16().into(),
        picture.to_rgba16().into(),
        picture.clone(),
    ];
    for form in forms {
        assert_shows(
            &format!("{:?}", form.color()),
            &texture_of(&emitting(&encode(&form, ImageFormat::Png))),
            &form,
            0,
        );
    }
    let interlaced = include_bytes!("../../../../tests/fixtures/interlaced-palette.png");
    assert_shows("interlaced palette", &texture_of(&emitting(interlaced)), &picture, 0);
}

#[test]
fn jpeg_and_webp_are_read_in_every_form() {
    let grey = quarters().grayscale();
    assert_shows("greyscale", &texture_of(&emitting(&encode(&grey, ImageFormat::Jpeg))), &grey, 4);
    for (form, encoded, tolerance) in [
        ("progressive", &include_bytes!("../../../../tests/fixtures/progressive.jpg")[..], 4),
        ("CMYK", include_bytes!("../../../../tests/fixtures/cmyk.jpg"), 4),
        ("lossy WebP", include_bytes!("../../../../tests/fixtures/lossy.webp"), 4),
        ("lossless WebP", &encode(&quarters(), ImageFormat::WebP), 0),
    ] {
        assert_shows(form, &texture_of(&emitting(encoded)), &quarters(), tolerance);
    }
}

#[test]
fn an_extensions_image_is_taken_before_the_fallback() {
    for (extension, encoded) in
        [("EXT_texture_webp", &*encode(&quarters(), ImageFormat::WebP)), ("KHR_texture_basisu", UASTC)]
    {
        let mut fixture = emitting(&png([0; 3]));
        let extended = fixture.extended_texture(extension, encoded);
        fixture.json["textures"][0]["extensions"] = fixture.json["textures"][extended]["extensions"].clone();
        assert_shows(extension, &texture_of(&fixture), &quarters(), 0);
    }
}

#[test]
fn basis_stays_compressed_only_where_it_brings_mipmaps() {
    // ETC1S has five bits a channel.
    for (form, encoded, tolerance) in [("ETC1S", ETC1S, 8), ("UASTC", UASTC, 0)] {
        let texture = texture_of(&emitting(encoded));
        assert_shows(form, &texture, &quarters(), tolerance);
        let TextureSource::Blocks { image, .. } = &texture.0 else { panic!("{form} is {texture:?}") };
        assert_eq!(image.levels.iter().map(|level| level.len() / 16).collect::<Vec<_>>(), [24, 6, 2, 1, 1]);
    }
    let texture = texture_of(&emitting(UASTC_ONE_LEVEL));
    assert!(matches!(texture.0, TextureSource::Rgba8 { .. }));
    assert_shows("one level", &texture, &quarters(), 0);
}

#[test]
fn a_ktx2_header_cannot_ask_for_much_memory() {
    // The offsets are of the width, the depth, and the upper half of level 0's inflated size.
    for (offset, word, reason) in [(20, 1u32 << 20, "pixels a side"), (28, 9, "2D"), (100, 1, "level 0 is too large")] {
        let mut file = UASTC.to_vec();
        file[offset..][..4].copy_from_slice(&word.to_le_bytes());
        assert_warns(&emitting(&file).model(), &[reason]);
    }
}
