//! A product with its contact shadow on a transparent background, lit by a soft box. It saves product_shot.png.

use farview::{Environment, prelude::*};

/// The closed solid that an outline of (radius, height) corners sweeps around the Y axis.
fn turned(outline: &[[f32; 2]]) -> farview::Result<Mesh> {
    const STEPS: u32 = 96;
    let mut positions = Vec::new();
    let mut normals = Vec::new();
    let mut indices = Vec::new();
    for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let first = positions.len() as u32;
        for step in 0..STEPS {
            let (sin, cos) = (step as f32 / STEPS as f32 * std::f32::consts::TAU).sin_cos();
            positions.extend([from, to].map(|&[radius, height]| [radius * sin, height, radius * cos]));
            normals.extend([[(to[1] - from[1]) * sin, from[0] - to[0], (to[1] - from[1]) * cos]; 2]);
            indices.extend([0, 2, 3, 0, 3, 1].map(|corner| first + (2 * step + corner) % (2 * STEPS)));
        }
    }
    Mesh::from_positions(positions, indices)?.with_normals(normals)
}

/// A dim studio with one bright panel, high on the left.
fn studio() -> farview::Result<Environment> {
    let is_panel = |texel: usize| (14..24).contains(&(texel % 128)) && (12..19).contains(&(texel / 128));
    let texels = Vec::from_iter((0..128 * 64).map(|texel| [if is_panel(texel) { 90.0 } else { 0.35 }; 3]));
    Environment::from_rgb(128, 64, &texels)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut session = EngineSession::new(RendererOptions::default())?;
    let world = &mut session.world;
    *world.project_settings_mut() = RenderSettings::polished();

    // A jar's outline, with shoulders that are quarter circles.
    let outline = |radius: f32, bottom: f32, top: f32, bevel: f32| {
        let arc = (0..=16).map(|step| (step as f32 * std::f32::consts::FRAC_PI_2 / 16.0).sin_cos());
        let lower = arc.clone().map(|(sin, cos)| [radius - bevel * (1.0 - sin), bottom + bevel * (1.0 - cos)]);
        let upper = arc.map(|(sin, cos)| [radius - bevel * (1.0 - cos), top - bevel * (1.0 - sin)]);
        Vec::from_iter([[0.0, bottom]].into_iter().chain(lower).chain(upper).chain([[0.0, top]]))
    };
    let gold = Material::metal(Color::rgb(0.95, 0.7, 0.35), 0.3);
    let products = [
        (-0.03, 0.0, 0.028, 0.1, Color::rgb(0.02, 0.16, 0.14)),
        (0.045, 0.03, 0.036, 0.034, Color::rgb(0.8, 0.5, 0.42)),
    ];
    for (x, z, radius, height, color) in products {
        let place = Transform::from_xyz(x, 0.0, z);
        let glaze = Material::diffuse(color).with_roughness(0.15);
        let lid = outline(radius * radius * 26.0, height, height + 0.018, 0.002);
        world.spawn((place, MeshRenderer::with_material(turned(&outline(radius, 0.0, height, 0.007))?, glaze)));
        world.spawn((place, MeshRenderer::with_material(turned(&lid)?, gold.clone())));
    }
    world.spawn((MeshRenderer::with_material(Mesh::plane(2.0), Material::shadow_catcher()),));
    world.spawn((Lighting::environment(studio()?, 700.0),));
    let eye = Transform::from_xyz(0.02, 0.17, 0.34).looking_at(DVec3::new(0.02, 0.05, 0.0), DVec3::Y);

    let target = session.renderer.create_offscreen_target(1280, 720)?;
    session.renderer.target_mut(target)?.clear_color = Color::TRANSPARENT;
    let view = session.renderer.create_view(target, eye)?;
    session.renderer.view_mut(view)?.fov_y_degrees = Some(27.0);
    let ticket = session.renderer.read_target(target)?;
    session.run_frame(Frame::complete(0.0))?;
    let picture = ticket.wait()?;
    Ok(image::save_buffer("product_shot.png", picture.data.as_flattened(), 1280, 720, image::ColorType::Rgba8)?)
}
