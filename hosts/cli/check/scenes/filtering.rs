//! Scenes for filters that must keep a level: mipmaps and temporal anti-aliasing.

use super::placing::placed;
use crate::check::{
    answer::Answer,
    eye::{Eye, Ray},
    layout::Layout,
    scene::{Setup, Tolerance},
    shapes::Shape,
    surface::{Surface, checkerboard},
};
use farview::{
    AntiAliasing, Material, MaterialTexture, Mesh, MeshRenderer, Result, World,
    glam::{Affine2, DVec3, UVec2, Vec2},
};

/// Filtering the encoded bytes instead of linear light would give 0.21, and too fine a level would give moiré.
pub fn mipmaps() -> Result<Setup> {
    let mut layout = Layout::new();
    let floor = layout.add(Shape::Square, placed(0.0, 0.0, 0.0, 8.0), Surface::unlit(DVec3::splat(0.5)))?;
    let texture = MaterialTexture::new(checkerboard(256, [[0, 0, 0, 255], [255; 4]])?);
    let repeated = texture.with_transform(Affine2::from_scale(Vec2::splat(8.0)));
    let material = Material::default().with_unlit(true).with_albedo_texture(repeated);
    layout.world.insert(floor, (MeshRenderer::with_material(Shape::Square.primitive(), material),))?;
    // A half lies between two sRGB bytes, which are 1.2% apart, and a mipmap may hold either.
    Ok(Setup { tolerance: Tolerance { pixel: 0.015, mean: 0.015 }, ..layout.seen_by([Eye::at(1.0, 2.0, 4.0)]) })
}

/// A strip whose level is constant left of the origin, and a zigzag to the right of it. One view looks at each part.
///
/// TAA clamps its history to the range of the neighbouring pixels. That corrects any drift of a constant level, but the
/// zigzag leaves the history free to sink if half floats are rounded towards zero.
pub fn taa() -> Result<Setup> {
    let level_at = |x: f64| if x < 0.0 { 0.4 } else { 0.6 - 0.2 * (x % 2.0 - 1.0).abs() };
    let columns = || (-5..=5).map(f64::from);
    let positions = columns().flat_map(|x| [-3.0, 3.0].map(|z| [x as f32, 0.0, z])).collect();
    let colors = columns().map(|x| level_at(x) as f32).flat_map(|level| [[level, level, level, 1.0]; 2]).collect();
    let indices = (0..10).flat_map(|quad| [0, 1, 3, 0, 3, 2].map(|corner| 2 * quad + corner)).collect();
    let mesh = Mesh::from_positions(positions, indices)?.with_colors(colors)?;
    let mut world = World::new();
    let strip = world.spawn((MeshRenderer::with_material(mesh, Material::default().with_unlit(true)),));

    let formula = move |ray: &Ray| Answer {
        object: Some(strip),
        depth: Some(ray.origin.y),
        normal: Some(DVec3::Y),
        radiance: DVec3::splat(level_at(ray.origin.x)),
        // The zigzag's corners are edges, which the filter rounds off.
        region: ray.origin.x.max(0.0) as u64,
    };
    let eyes = [-2.5, 2.5].map(|x| {
        let mut eye = Eye::overhead(2.0);
        eye.pose.translation.x = x;
        eye
    });
    let mut setup = Setup::new(world, eyes, formula);
    setup.settings.anti_aliasing = AntiAliasing::Taa;
    Ok(Setup {
        view_size: UVec2::new(64, 32),
        realtime_frames: Some(96),
        margin: Setup::WIDE_MARGIN,
        // At the edge of a view, the clamp lets the last jitter through, and half a pixel of the zigzag is 1.5%.
        tolerance: Tolerance { pixel: 0.02, mean: 0.002 },
        ..setup
    })
}
