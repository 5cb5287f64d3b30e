//! Textures of more than 8 bits a channel.

use super::*;
use image::{ImageBuffer, ImageFormat, Rgb};

#[test]
fn a_16_bit_normal_map_tilts_by_less_than_an_8_bit_step_in_every_mipmap() {
    // In 8 bits, the mean of the two columns would be 129, which tilts by 0.0118.
    let columns = [32_950, 33_150];
    let tilt = 33_050.0 / 65_535.0 * 2.0 - 1.0;
    let map = ImageBuffer::from_fn(512, 512, |x, _| Rgb([columns[x as usize % 2], 32_768, u16::MAX]));
    let mut fixture = cube();
    let texture = fixture.texture(&encode(&map.into(), ImageFormat::Png));
    fixture.json["materials"][0]["normalTexture"] = json!({"index": texture});
    for (has_unorm16, tolerance) in [(true, 2e-4), (false, 1.2e-3)] {
        let gpu = Gpu::with(|options| options.test_limits.unorm16_textures = has_unorm16);
        let mut studio = Studio::on(gpu, Camera::orthographic(2.0), Transform::from_xyz(0.0, 0.0, 3.0));
        let normal = vector(studio.with(&fixture, Gpu::normals).middle());
        let found = normal.truncate().length();
        assert!((found - tilt).abs() < tolerance, "{found} is not {tilt}; 16-bit UNORM: {has_unorm16}");
    }
}
