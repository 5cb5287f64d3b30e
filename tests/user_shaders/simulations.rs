//! Objects and vertices that a user's code moves on the GPU.

use super::*;
use farview::{Bounds, GiMode, Simulated, Simulation, SimulationHandle};

/// Each element slides along X from its own row, as fast as its state says.
const SLIDING: &str = "
uniform float speed = 1.0;
struct State { float speed; };
void simulate(Tick tick, inout State state, inout Placement placement) {
    if (tick.is_first) placement.position = vec3(-1.0, 1.0, float(tick.index) - 1.0);
    placement.position.x += state.speed * tick.delta;
    state.speed = speed;
    placement.scale = vec3(0.5);
    placement.value = vec4(1.0, 0.0, 0.0, 1.0);
}";

fn sliding() -> Simulation {
    let bounds = Bounds::between(DVec3::splat(-1.0), DVec3::new(1.5, 1.0, 1.0));
    Simulation::of_objects("sliding.glsl", SLIDING, 3, bounds).unwrap().with_time_step(0.125).unwrap()
}

#[test]
fn simulated_objects_have_the_picture_of_ordinary_ones_at_any_time_in_any_order() {
    for gi in [GiMode::Raster, GiMode::RayTraced] {
        let mut gpu = Gpu::new();
        gpu.world.add(Transform::IDENTITY, Mesh::plane(8.0), matte(GREY));
        gpu.world.add_sun(direction(60.0, 10.0));
        let simulation = SimulationHandle::from(sliding());
        // The last has no element.
        let cubes = [0, 1, 2, 3].map(|element| {
            let cube = MeshRenderer::with_material(PrimitiveShape::Cube, matte(Color::RED));
            gpu.world.spawn((cube, Simulated::object(&simulation, element)))
        });
        let view = gpu.lone_view(32, overhead(4.0));
        gpu.view(view).settings.gi = Some(gi);
        gpu.view(view).settings.samples = Some(4);
        let draw = |gpu: &mut Gpu, time| gpu.color_and_radiance(view, Frame::complete(time)).0;
        let pictures = [(1.0, 0.0), (9.0, 1.5), (0.5, -0.5)].map(|(time, x)| (draw(&mut gpu, time), x));

        gpu.world.despawn(cubes[3]).unwrap();
        for (picture, x) in pictures {
            for (&cube, z) in cubes.iter().zip([-1.0, 0.0, 1.0]) {
                gpu.world.remove::<Simulated>(cube);
                gpu.world.insert(cube, (Transform::from_xyz(x, 1.0, z).with_scale(DVec3::splat(0.5)),)).unwrap();
            }
            let difference = mean_difference(&picture, &draw(&mut gpu, 0.0));
            assert!(difference < 0.3, "{difference} at {x} by {gi:?}");
        }
    }
}

#[test]
fn a_new_parameter_keeps_the_state_and_the_objects_have_motion_vectors() {
    let mut gpu = Gpu::new();
    let simulation = SimulationHandle::from(sliding());
    let cube = gpu
        .world
        .spawn((MeshRenderer::with_material(PrimitiveShape::Cube, unlit()), Simulated::object(&simulation, 1)));
    let view = gpu.lone_view(32, overhead(4.0));
    gpu.run_frame(Frame::complete(1.0)).unwrap();
    simulation.replace(sliding().with("speed", 3.0).unwrap());
    let tickets = (gpu.renderer.read_ids(view).unwrap(), gpu.renderer.read_flow(view).unwrap());
    gpu.run_frame(Frame::complete(1.25)).unwrap();
    assert_eq!(tickets.0.wait().unwrap().crop(farview::Rect::new(18, 14, 4, 4)).count(cube.id() + 1), 16);
    let flow = tickets.1.wait().unwrap().at(20, 16);
    assert!((flow[0] - 4.0).abs() < 0.01, "{flow:?}");
    gpu.renderer.finish().unwrap();
    assert!(gpu.renderer.statistics().gpu_pass_seconds.contains_key("sliding.glsl"));
}

#[test]
fn a_complete_frame_makes_up_for_skipped_ticks_and_a_value_ends_with_its_simulation() {
    let mut gpu = Gpu::new();
    let material = unlit().with_shader(shader().with("shows_value", true).unwrap());
    let simulation = sliding().with("speed", 0.05).unwrap();
    let cube = gpu
        .world
        .spawn((MeshRenderer::with_material(PrimitiveShape::Cube, material), Simulated::object(simulation, 1)));
    let view = gpu.lone_view(32, overhead(4.0));
    assert_eq!(gpu.color_at(view, 20.0).middle(), BLACK);
    assert_eq!(gpu.color_and_radiance(view, Frame::complete(20.0)).0.middle(), RED);
    gpu.world.remove::<Simulated>(cube);
    let outputs = gpu.outputs(view);
    assert_eq!((outputs.ids.middle(), outputs.color.middle()), (cube.id() + 1, BLACK));
}

#[test]
fn a_vertex_sees_the_others_as_the_last_tick_left_them() {
    let mut gpu = Gpu::new();
    // A height passes on by one vertex in each tick.
    let source = "struct State { float unused; };
        void simulate(Tick tick, inout State state, inout Vertex v) {
            v.position.y = tick.index == 0u ? 1.0 : vertex_of(tick.index - 1u).position.y;
            v.color.r = 0.0;
        }";
    let mesh = Mesh::plane(2.0).with_colors(vec![[1.0, 1.0, 0.0, 1.0]; 4]).unwrap();
    let bounds = Bounds::between(DVec3::splat(-1.0), DVec3::ONE);
    let simulation = Simulation::of_vertices("wave.glsl", source, &mesh, bounds).unwrap().with_time_step(1.0).unwrap();
    let corners = Vec::from_iter(mesh.positions().iter().map(|&position| vector(position) * 0.97));
    gpu.world.spawn((MeshRenderer::with_material(mesh, unlit()), Simulated::vertices(simulation)));
    let view = gpu.lone_view(64, overhead(2.0));
    let projection = gpu.projection(view);
    assert_eq!(gpu.color(view).middle(), GREEN);
    for tick in 0..4 {
        let ticket = gpu.renderer.read_depth(view).unwrap();
        gpu.run_frame(Frame::complete(tick as f64)).unwrap();
        let depth = ticket.wait().unwrap();
        for (index, &corner) in corners.iter().enumerate() {
            let height = 5.0 - depth.showing(&projection, corner);
            assert!((height - f32::from(index <= tick)).abs() < 0.06, "vertex {index} is at {height} in tick {tick}");
        }
    }
}
