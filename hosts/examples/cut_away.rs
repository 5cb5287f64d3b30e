//! A bearing in its housing, cut open by a section plane, with labels. It saves cut_away.png.

use farview::{Layers, SectionPlane, TextAnchor, TextStyle, prelude::*};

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

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut session = EngineSession::new(RendererOptions::default())?;
    let world = &mut session.world;
    *world.project_settings_mut() = RenderSettings::polished();

    let race = |back: f32, face: f32, groove: f32| {
        [[back, 0.3], [face, 0.3], [face, 0.45], [groove, 0.55], [groove, 0.65], [face, 0.75], [face, 0.9], [back, 0.9]]
    };
    let mut outer_race = race(1.15, 0.94, 1.01);
    outer_race.reverse();
    let housing =
        [[0.9, 0.0], [2.0, 0.0], [2.0, 0.25], [1.45, 0.3], [1.45, 1.0], [1.155, 1.0], [1.155, 0.295], [0.9, 0.295]];
    let shaft = [[0.0, 0.1], [0.445, 0.1], [0.445, 0.905], [0.55, 0.905], [0.55, 1.55], [0.5, 1.6], [0.0, 1.6]];
    let paint = |r, g, b| Material::diffuse(Color::rgb(r, g, b)).with_roughness(0.4);
    world.spawn((MeshRenderer::with_material(turned(&housing)?, paint(0.08, 0.25, 0.5)),));
    world.spawn((MeshRenderer::with_material(turned(&outer_race)?, paint(0.85, 0.55, 0.1)),));
    world.spawn((MeshRenderer::with_material(turned(&race(0.45, 0.66, 0.59))?, paint(0.7, 0.15, 0.05)),));
    world.spawn((MeshRenderer::with_material(turned(&shaft)?, paint(0.4, 0.42, 0.45)),));
    let ball = MeshRenderer::with_material(Mesh::uv_sphere(0.2, 48, 24), paint(0.8, 0.8, 0.8));
    for step in 0..12 {
        let around = DQuat::from_rotation_y(f64::from(step) * std::f64::consts::TAU / 12.0);
        world.spawn((Transform::from_translation(around * DVec3::new(0.8, 0.6, 0.0)), ball.clone()));
    }
    // What is not in the plane's layers stays whole.
    let whole = Layers(2);
    world.spawn((MeshRenderer::with_material(Mesh::plane(80.0), paint(0.7, 0.7, 0.7)).with_layers(whole),));

    let aimed_from = |x, y, z| Transform::from_xyz(x, y, z).looking_at(DVec3::Y * 0.55, DVec3::Y);
    world.spawn((aimed_from(3.0, 4.0, 1.6), DirectionalLight::default(), Lighting::default()));

    let target = session.renderer.create_offscreen_target(1280, 720)?;
    let view = session.renderer.create_view(target, aimed_from(-1.6, 3.6, 5.0))?;
    let view = session.renderer.view_mut(view)?;
    view.fov_y_degrees = Some(27.0);
    view.sections.push(SectionPlane::new(DVec3::ZERO, DVec3::Z).with_layers(Layers::DEFAULT));
    let style = TextStyle::default().with_size(26.0).with_anchor(TextAnchor::Top).with_backing(Color::BLACK);
    for (text, x, y) in [
        ("Housing", -1.35, 0.4),
        ("Ball", -0.8, 0.6),
        ("Shaft", -0.15, 0.6),
        ("Inner race", 0.5, 0.38),
        ("Outer race", 1.12, 0.5),
    ] {
        let foot = DVec3::new(x * 1.3, 0.0, 0.5);
        view.overlay.line(DVec3::new(x, y, 0.0), foot, Color::BLACK, 2.0);
        view.overlay.label(foot, text, &style)?;
    }
    let ticket = session.renderer.read_target(target)?;
    session.run_frame(Frame::complete(0.0))?;
    let picture = ticket.wait()?;
    Ok(image::save_buffer("cut_away.png", picture.data.as_flattened(), 1280, 720, image::ColorType::Rgba8)?)
}
