//! Draws a sunlit cube without any display, and saves it as cube.png.

use farview::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut session = EngineSession::new(RendererOptions::default())?;
    let world = &mut session.world;

    // The whole scene stands a billion metres from the origin, and is none the worse for it.
    let site = world.spawn((Transform::from_xyz(1e9, 0.0, 0.0),));
    let cube = MeshRenderer::with_material(PrimitiveShape::Cube, Material::diffuse(Color::rgb(0.8, 0.1, 0.05)));
    let ground = MeshRenderer::with_material(Mesh::plane(40.0), Material::diffuse(Color::rgb(0.5, 0.5, 0.5)));
    world.spawn_child(site, (Transform::from_xyz(0.0, 0.5, 0.0), cube))?;
    world.spawn_child(site, (Transform::IDENTITY, ground))?;

    let aimed_from = |x, y, z| Transform::from_xyz(x, y, z).looking_at(DVec3::Y * 0.4, DVec3::Y);
    world.spawn((aimed_from(-2.0, 3.0, 2.0), DirectionalLight::default(), Lighting::default()));
    let camera = world.spawn_child(site, (aimed_from(1.6, 1.6, 2.4), Camera::default()))?;

    let target = session.renderer.create_offscreen_target(1280, 720)?;
    session.renderer.create_view(target, camera)?;
    let ticket = session.renderer.read_target(target)?;
    session.run_frame(Frame::complete(0.0))?;

    let picture = ticket.wait()?;
    image::save_buffer(
        "cube.png",
        picture.data.as_flattened(),
        picture.width,
        picture.height,
        image::ColorType::Rgba8,
    )?;
    println!("Saved cube.png, drawn on {}", session.renderer.device().name);
    Ok(())
}
