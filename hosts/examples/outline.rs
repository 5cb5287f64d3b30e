//! Ink outlines, from a pass that compares each pixel's id and normal with those around it. It saves outline.png.

use farview::{PassDesc, PassImage, PassPoint, prelude::*};

const PASS: &str = "
uniform int radius = 2;
uniform vec3 ink = vec3(0.01, 0.01, 0.02);

void pass(View view, ivec2 pixel) {
    uint id = read_id(pixel);
    vec3 normal = read_normal(pixel);
    float edge = 0.0;
    for (int y = -radius; y <= radius; y++) {
        for (int x = -radius; x <= radius; x++) {
            ivec2 other = pixel + ivec2(x, y);
            bool is_crease = abs(x) + abs(y) == 1 && distance(read_normal(other), normal) > 0.8;
            if (read_id(other) != id || is_crease) edge = max(edge, min(float(radius) + 0.5 - length(vec2(x, y)), 1.0));
        }
    }
    write_color(mix(read_color(pixel), vec4(ink, 1.0), edge));
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut session = EngineSession::new(RendererOptions::default())?;
    let world = &mut session.world;
    *world.project_settings_mut() = RenderSettings::polished();

    let paints = [Color::rgb(0.9, 0.25, 0.1), Color::rgb(0.95, 0.7, 0.1), Color::rgb(0.1, 0.5, 0.7)];
    let mut random = fastrand::Rng::with_seed(4);
    for (x, z) in (-2..3).flat_map(|x| (-2..1).map(move |z| (f64::from(x) * 1.5, f64::from(z) * 1.5))) {
        let blocks = random.usize(1..3);
        for level in 0..=blocks {
            let shape = if level == blocks { PrimitiveShape::Sphere } else { PrimitiveShape::Cube };
            let place = Transform::from_xyz(x, 0.3 + 0.6 * level as f64, z).with_scale(DVec3::splat(0.6));
            let paint = Material::diffuse(paints[random.usize(..3)]);
            world.spawn((
                place.with_rotation(DQuat::from_rotation_y(random.f64())),
                MeshRenderer::with_material(shape, paint),
            ));
        }
    }
    world.spawn((MeshRenderer::with_material(Mesh::plane(80.0), Material::diffuse(Color::rgb(0.8, 0.77, 0.7))),));

    let aimed_from = |x, y, z| Transform::from_xyz(x, y, z).looking_at(DVec3::new(0.0, 0.5, -1.2), DVec3::Y);
    world.spawn((aimed_from(-3.0, 5.0, 2.0), DirectionalLight::default(), Lighting::default()));

    // Here it runs for each sample, so the lines are anti-aliased with the rest.
    let desc = PassDesc::new("outline", PassPoint::AfterOpaque).writes(PassImage::Color);
    let desc = desc.reads(PassImage::Color).reads(PassImage::Ids).reads(PassImage::Normals);

    let target = session.renderer.create_offscreen_target(1280, 720)?;
    let view = session.renderer.create_view(target, aimed_from(3.0, 6.5, 7.0))?;
    session.renderer.view_mut(view)?.fov_y_degrees = Some(27.0);
    session.renderer.view_mut(view)?.passes.push(desc.compile("outline.glsl", PASS)?);
    let ticket = session.renderer.read_target(target)?;
    session.run_frame(Frame::complete(0.0))?;
    let picture = ticket.wait()?;
    Ok(image::save_buffer("outline.png", picture.data.as_flattened(), 1280, 720, image::ColorType::Rgba8)?)
}
