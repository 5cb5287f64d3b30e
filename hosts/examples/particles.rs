//! A fountain of 100,000 sparks that never visit the CPU. It saves particles.png.

use farview::{Bounds, Simulated, Simulation, SimulationHandle, SurfaceShader, prelude::*};

const COUNT: u32 = 100_000;

const SIMULATION: &str = "
uniform float lifetime = 2.5;

struct State {
    vec3 velocity;
    float age;
};

float random(uint seed) {
    seed = (seed ^ seed >> 15) * 2246822519u;
    seed = (seed ^ seed >> 13) * 3266489917u;
    return float(seed >> 8) / 16777216.0;
}

void simulate(Tick tick, inout State state, inout Placement placement) {
    if (tick.is_first) state.age = -lifetime * float(tick.index) / float(tick.count);
    state.age += tick.delta;
    if (state.age > lifetime) state.age = 0.0;
    if (state.age <= 0.0 || tick.is_first) {
        // Five jets that turn.
        float turn = 1.2566 * float(tick.index % 5u) + 2.0 * tick.time + 0.35 * random(3u * tick.index);
        float spread = 0.9 + 0.5 * random(3u * tick.index + 1u);
        state.velocity = vec3(spread * cos(turn), 5.8 + random(3u * tick.index + 2u), spread * sin(turn));
        placement.position = vec3(0.0);
    }
    state.velocity.y -= 9.81 * tick.delta;
    placement.position += state.velocity * tick.delta;
    if (placement.position.y < 0.0) state.velocity.y = 0.35 * abs(state.velocity.y);
    placement.scale = vec3(state.age > 0.0 ? 1.0 : 0.0);
    placement.value.x = 1.0 - state.age / lifetime;
}";

const SPARK: &str = "
void surface(Point p, inout Surface s) {
    float heat = max(p.value.x, 0.0);
    s.emission = 3000.0 * pow(vec3(heat), vec3(1.0, 3.5, 9.0)) * vec3(1.0, 0.6, 0.3);
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut session = EngineSession::new(RendererOptions::default())?;
    let world = &mut session.world;
    *world.project_settings_mut() = RenderSettings::polished();

    let bounds = Bounds::between(DVec3::new(-4.0, 0.0, -4.0), DVec3::splat(4.0));
    let fountain = SimulationHandle::from(Simulation::of_objects("fountain.glsl", SIMULATION, COUNT, bounds)?);
    let glow = Material::diffuse(Color::BLACK).with_shader(SurfaceShader::new("spark.glsl", SPARK)?);
    let spark = MeshRenderer::with_material(Mesh::uv_sphere(0.005, 4, 2), glow);
    for element in 0..COUNT {
        world.spawn((spark.clone(), Simulated::object(&fountain, element)));
    }
    world.spawn((MeshRenderer::with_material(Mesh::plane(4000.0), Material::diffuse(Color::rgb(0.2, 0.2, 0.2))),));
    world.spawn((Lighting::ambient(Color::rgb(0.3, 0.5, 1.0), 120.0),));
    let eye = Transform::from_xyz(0.0, 4.0, 6.5).looking_at(DVec3::Y * 0.6, DVec3::Y);

    let target = session.renderer.create_offscreen_target(1280, 720)?;
    let view = session.renderer.create_view(target, eye)?;
    session.renderer.view_mut(view)?.fov_y_degrees = Some(35.0);
    let ticket = session.renderer.read_target(target)?;
    session.run_frame(Frame::complete(2.5))?;
    let picture = ticket.wait()?;
    Ok(image::save_buffer("particles.png", picture.data.as_flattened(), 1280, 720, image::ColorType::Rgba8)?)
}
