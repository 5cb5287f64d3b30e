//! Scenes for light that comes from all around, and in which the radiance is the same everywhere.

use super::placing::placed;
use crate::check::{
    answer::Answer,
    eye::{Eye, Ray},
    layout::Layout,
    scene::{Setup, Tolerance},
    shapes::Shape,
    surface::{Surface, color_of},
};
use farview::{
    Background, Color, Environment, Lighting, Material, MeshRenderer, Result, Transform,
    glam::{DVec3, UVec2},
};

/// The white furnace test: a surface that absorbs nothing has the radiance of the uniform light around it.
pub fn furnace() -> Result<Setup> {
    let light = DVec3::new(0.6, 0.5, 0.4);
    let mut layout = Layout::new();
    for (x, z, roughness) in [(-1.0, -1.0, 0.1), (1.0, -1.0, 0.4), (-1.0, 1.0, 0.7), (1.0, 1.0, 1.0)] {
        let ball = layout.add(Shape::Ball, placed(x, 0.0, z, 1.6), Surface::BLACK)?;
        let metal = Material::metal(Color::WHITE, roughness);
        layout.world.insert(ball, (MeshRenderer::with_material(Shape::Ball.primitive(), metal),))?;
    }
    // An environment map, and not ambient light, so that the device has to prefilter and sample it.
    let environment = Environment::from_rgb(16, 8, &[light.as_vec3().to_array(); 16 * 8])?;
    layout.world.spawn((Lighting::environment(environment, 1.0),));

    let mut setup = with_radiance(layout.seen_by([Eye::overhead(4.0)]), light);
    setup.settings.background = Background::Sky;
    setup.settings.samples = 64;
    Ok(Setup {
        view_size: UVec2::splat(40),
        tolerance: Tolerance { pixel: 0.02, mean: 0.005 },
        traced_tolerance: Some(Tolerance { pixel: 0.5, mean: 0.01 }),
        ..setup
    })
}

/// Walls that emit E and reflect the fraction R have the radiance E (1 + R + R^2 + ...) = E / (1 - R).
pub fn bounces() -> Result<Setup> {
    let emission = DVec3::splat(0.3);
    let albedo = DVec3::new(0.6, 0.4, 0.2);
    let walls = Surface { is_double_sided: true, ..Surface::matte(albedo) };
    let mut layout = Layout::new();
    let room = layout.add(Shape::Cube, Transform::IDENTITY.with_scale(DVec3::splat(4.0)), walls)?;
    let glowing = walls.material()?.with_emissive(color_of(emission));
    layout.world.insert(room, (MeshRenderer::with_material(Shape::Cube.primitive(), glowing),))?;

    let mut setup = with_radiance(layout.seen_by([Eye::at(1.0, 0.7, 1.2)]), emission / (1.0 - albedo));
    setup.settings.samples = 64;
    Ok(Setup { view_size: UVec2::splat(32), tolerance: Tolerance { pixel: 0.5, mean: 0.01 }, ..setup })
}

/// Keeps the formula's geometry, and gives every ray the same radiance.
fn with_radiance(setup: Setup, radiance: DVec3) -> Setup {
    let geometry = setup.formula;
    Setup { formula: Box::new(move |ray: &Ray| Answer { radiance, ..geometry(ray) }), ..setup }
}
