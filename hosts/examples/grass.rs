//! Grass in the wind. A vertex function bends the blades, and their shadows follow. It saves grass.png.

use farview::{Background, ObjectValue, SurfaceShader, glam::Vec4, prelude::*};

const SHADER: &str = "
uniform float max_displacement = 0.4;
uniform vec2 wind = vec2(0.9, 0.3);

void vertex(inout Vertex v) {
    // The value is where the patch lies, so that a gust runs on from one patch to the next.
    vec2 place = v.value.xy + v.position.xz;
    float gust = 0.5 + 0.5 * sin(2.2 * dot(place, wind) - 2.0 * v.time + sin(1.7 * place.y));
    float lean = (0.15 + 0.75 * gust * gust) * v.uv.y;
    v.position += v.position.y * vec3(wind.x * sin(lean), cos(lean) - 1.0, wind.y * sin(lean));
}

void surface(Point p, inout Surface s) {
    s.albedo = mix(vec3(0.03, 0.1, 0.01), mix(vec3(0.2, 0.45, 0.04), vec3(0.5, 0.5, 0.1), p.uv.x), p.uv.y);
    s.normal = p.normal + vec3(0.0, 1.0, 0.0);
}";

/// A square metre of blades. A vertex's UV holds its blade's dryness and how far up that it is.
fn patch() -> farview::Result<Mesh> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut positions = Vec::new();
    let mut uvs = Vec::new();
    let mut indices = Vec::new();
    for _ in 0..700 {
        let [x, z, turn, dryness] = [(); 4].map(|()| random.f32());
        let height = 0.2 + 0.2 * random.f32();
        let (sin, cos) = (turn * std::f32::consts::TAU).sin_cos();
        let first = positions.len() as u32;
        for up in [0.0, 0.4, 0.75, 1.0] {
            let half_width = 0.009 * (1.02 - up * up);
            positions.extend([-half_width, half_width].map(|side| [x + side * cos, up * height, z + side * sin]));
            uvs.extend([[dryness, up]; 2]);
        }
        indices.extend([0, 2, 4].iter().flat_map(|row| [0, 1, 3, 0, 3, 2].map(|corner| first + row + corner)));
    }
    Mesh::from_positions(positions, indices)?.with_uvs(uvs)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut session = EngineSession::new(RendererOptions::default())?;
    let world = &mut session.world;
    *world.project_settings_mut() = RenderSettings::polished();

    let grass = Material::default().with_double_sided(true).with_shader(SurfaceShader::new("grass.glsl", SHADER)?);
    let grass = MeshRenderer::with_material(patch()?, grass);
    for (x, z) in (-9..0).flat_map(|x| (-12..2).map(move |z| (x as f32, z as f32))) {
        world.spawn((
            Transform::from_xyz(x.into(), 0.0, z.into()),
            grass.clone(),
            ObjectValue(Vec4::new(x, z, 0.0, 0.0)),
        ));
    }
    let path = Material::diffuse(Color::rgb(0.6, 0.5, 0.38));
    world.spawn((MeshRenderer::with_material(Mesh::plane(2000.0), path),));

    let aimed_from = |x, y, z| Transform::from_xyz(x, y, z).looking_at(DVec3::new(-0.3, 0.1, 0.0), DVec3::Y);
    world.spawn((
        aimed_from(-3.0, 1.7, 1.0),
        DirectionalLight::default(),
        Lighting::ambient(Color::rgb(0.6, 0.8, 1.0), 250.0),
    ));

    let target = session.renderer.create_offscreen_target(1280, 720)?;
    let view = session.renderer.create_view(target, aimed_from(0.6, 1.25, 1.2))?;
    session.renderer.view_mut(view)?.settings.background = Some(Background::Sky);
    let ticket = session.renderer.read_target(target)?;
    session.run_frame(Frame::complete(1.0))?;
    let picture = ticket.wait()?;
    Ok(image::save_buffer("grass.png", picture.data.as_flattened(), 1280, 720, image::ColorType::Rgba8)?)
}
