//! Many or very large things, where tables grow and batches split.

use crate::support::*;
use farview::{Background, ColorSpace, MaterialTexture, Rasterizer, Rect, Texture, Viewport, prelude::*};

/// A colour for each cell of a grid.
fn cell_color(x: u32, y: u32) -> [u8; 4] {
    [(x * 5) as u8, (y * 5) as u8, 77, 255]
}

#[test]
fn thousands_of_meshes_materials_and_textures_each_show_in_their_own_place() {
    let mut gpu = Gpu::new();
    let view = gpu.lone_view(66, overhead(66.0));
    unexposed(&mut gpu.view(view).settings);
    // The tables grow while they are in use, and at last beyond the short layouts that they have on some drivers.
    for rows in [0..1, 1..9, 9..48, 48..66] {
        for (x, y) in rows.clone().flat_map(|y| (0..66).map(move |x| (x, y))) {
            let own = plain_texture(cell_color(x, y), ColorSpace::Srgb).unwrap();
            let at = Transform::from_xyz(f64::from(x) - 32.5, 0.0, f64::from(y) - 32.5);
            gpu.world.add(at, Mesh::plane(1.0), screen(own));
        }
        for (at, pixel) in gpu.color(view).pixels() {
            let expected = if at.y < rows.end.into() { cell_color(at.x as u32, at.y as u32) } else { BLACK };
            assert!(steps_between(pixel, expected) <= 1, "{pixel:?} at {at}");
        }
    }
}

#[test]
fn more_than_a_thousand_views_each_draw_their_own_tile() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::from_xyz(-0.5, 0.0, 0.0), Mesh::plane(1.0), glowing(Color::WHITE, 9.0));
    gpu.world.add_sun(DVec3::ONE);
    let target = gpu.add_target(68, 33);
    for (x, y) in (0..33).flat_map(|y| (0..34).map(move |x| (x, y))) {
        let view = gpu.add_view(target, Rect::new(x * 2, y, 2, 1), overhead(1.0));
        let [r, g, b, _] = cell_color(x as u32, y as u32);
        let settings = &mut gpu.view(view).settings;
        let [r, g, b] = [r, g, b].map(|byte| f32::from(byte) / 255.0);
        settings.background = Some(Background::Color(Color::srgb(r, g, b)));
        settings.shadows = Some(farview::ShadowSettings::new(2, 16, 9.0));
        unexposed(settings);
    }
    for (at, pixel) in gpu.picture(target).pixels() {
        let x = at.x as u32;
        let y = at.y as u32;
        assert!(
            steps_between(pixel, if x.is_multiple_of(2) { WHITE } else { cell_color(x / 2, y) }) <= 1,
            "{pixel:?} at {at}"
        );
    }
}

#[test]
fn edges_are_exact_along_a_view_of_eight_thousand_pixels() {
    for rasterizer in [Rasterizer::Hardware, Rasterizer::Compute] {
        let mut gpu = Gpu::with(|options| options.rasterizer = rasterizer);
        let corners = vec![[-4000.0, 0.0, 4.0], [4000.0, 0.0, 4.0], [4000.0, 0.0, -4.0]];
        gpu.world.add(Transform::IDENTITY, Mesh::from_positions(corners, vec![0, 1, 2]).unwrap(), Material::default());
        let target = gpu.add_target(8000, 8);
        let view = gpu.add_view(target, Viewport::FULL, overhead(8.0));
        for (at, id) in gpu.ids(view).pixels() {
            assert_eq!(id != 0, (at.x + 0.5) / 1000.0 > 7.5 - at.y, "{rasterizer:?} at {at}");
        }
    }
}

#[test]
fn a_texture_of_any_size_fades_to_about_its_mean() {
    let mut gpu = Gpu::new();
    let plane = Mesh::plane(1.0);
    let material = farview::MaterialHandle::default();
    let uvs = plane.uvs().unwrap().iter().map(|uv| uv.map(|c| c * 999.0)).collect();
    gpu.world.add(Transform::IDENTITY, plane.with_uvs(uvs).unwrap(), &material);
    let view = gpu.lone_view(64, overhead(1.0));
    unexposed(&mut gpu.view(view).settings);
    for (width, height) in [(256, 2), (100, 37), (3, 129), (2, 1)] {
        let ramp = |index: u32| [(index % width * 200 / (width - 1)) as u8, 0, 0, 255];
        let pixels = (0..width * height).flat_map(ramp).collect();
        material.replace(screen(MaterialTexture::new(
            Texture::from_rgba8(width, height, pixels, ColorSpace::Linear).unwrap(),
        )));
        let mean = gpu.radiance(view).middle()[0] / 1.2 * 255.0;
        // Each of up to eight levels is rounded to a byte.
        assert!((mean - 100.0).abs() <= 4.0, "{mean} for {width}x{height}");
    }
}
