//! A dissolve with a burning edge. The balls share one material, and each has its own progress. It saves dissolve.png.

use farview::{MaterialShader, ObjectValue, SurfaceShader, glam::Vec4, prelude::*};

const SHADER: &str = "
uniform vec3 ember;
uniform float grain = 5.0;

float hash(vec3 cell) {
    return fract(sin(dot(cell, vec3(12.9, 78.2, 37.7))) * 437.5);
}

float noise(vec3 at) {
    vec3 blend = smoothstep(0.0, 1.0, fract(at));
    float sum = 0.0;
    for (int i = 0; i < 8; i++) {
        vec3 corner = vec3(i & 1, i >> 1 & 1, i >> 2);
        vec3 weights = mix(1.0 - blend, blend, corner);
        sum += hash(floor(at) + corner) * weights.x * weights.y * weights.z;
    }
    return sum;
}

void surface(Point p, inout Surface s) {
    float left = 0.75 * noise(p.position * grain) + 0.25 * noise(p.position * grain * 3.0) - p.value.x;
    s.alpha = step(0.0, left);
    s.albedo *= smoothstep(0.02, 0.1, left);
    s.emission = ember * 2500.0 * (1.0 - smoothstep(0.0, 0.03, left));
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut session = EngineSession::new(RendererOptions::default())?;
    let world = &mut session.world;
    *world.project_settings_mut() = RenderSettings::polished();

    let shader = MaterialShader::new(SurfaceShader::new("dissolve.glsl", SHADER)?);
    let shader = shader.with("ember", Color::rgb(1.0, 0.2, 0.01))?;
    let paint = Material::diffuse(Color::rgb(0.05, 0.3, 0.6)).with_roughness(0.3).with_double_sided(true);
    let ball = MeshRenderer::with_material(Mesh::uv_sphere(0.5, 64, 32), paint.with_shader(shader));
    for (x, progress) in [(-1.2, 0.25), (0.0, 0.42), (1.2, 0.58)] {
        world.spawn((Transform::from_xyz(x, 0.5, 0.0), ball.clone(), ObjectValue(Vec4::splat(progress))));
    }
    world.spawn((MeshRenderer::with_material(Mesh::plane(60.0), Material::diffuse(Color::rgb(0.16, 0.16, 0.17))),));

    let aimed_from = |x, y, z| Transform::from_xyz(x, y, z).looking_at(DVec3::new(0.1, 0.35, 0.2), DVec3::Y);
    world.spawn((aimed_from(-1.6, 3.0, -1.2), DirectionalLight::default(), Lighting::default()));

    let target = session.renderer.create_offscreen_target(1280, 720)?;
    let view = session.renderer.create_view(target, aimed_from(0.0, 3.0, 4.2))?;
    session.renderer.view_mut(view)?.fov_y_degrees = Some(27.0);
    let ticket = session.renderer.read_target(target)?;
    session.run_frame(Frame::complete(0.0))?;
    let picture = ticket.wait()?;
    Ok(image::save_buffer("dissolve.png", picture.data.as_flattened(), 1280, 720, image::ColorType::Rgba8)?)
}
