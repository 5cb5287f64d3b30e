//! A surface shader gives the picture that ordinary meshes and materials would, on every path.

use super::*;
use farview::{AlphaMode, ColorSpace, GiMode, MaterialHandle, ObjectValue, Rasterizer, glam::Vec4};

const TINT: Color = Color::rgb(0.9, 0.5, 0.2);

/// A card over a sunlit floor. After a second, the shader has moved it, cut off half of it and tinted it.
fn add_card(gpu: &mut Gpu) -> Entity {
    gpu.world.add(Transform::IDENTITY, Mesh::plane(8.0), matte(GREY));
    gpu.world.add_sun(direction(50.0, 20.0));
    let shader = shader().with("velocity", [0.5, 1.0, 0.0]).unwrap().with("cut_from", 0.5).unwrap();
    gpu.world.add(
        Transform::IDENTITY,
        Mesh::plane(2.0),
        matte(Color::WHITE).with_shader(shader.with("tint", TINT).unwrap()),
    )
}

fn make_ordinary(gpu: &mut Gpu, card: Entity) {
    let half = Transform::from_xyz(0.0, 1.0, 0.0).with_scale(DVec3::new(0.5, 1.0, 1.0));
    gpu.world.insert(card, (half, MeshRenderer::with_material(Mesh::plane(2.0), matte(TINT)))).unwrap();
}

#[test]
fn a_moved_and_cut_card_has_the_picture_shadow_and_labels_of_an_ordinary_one() {
    for rasterizer in [Rasterizer::Compute, Rasterizer::Hardware] {
        let mut gpu = Gpu::with(|options| options.rasterizer = rasterizer);
        let card = add_card(&mut gpu);
        let view = gpu.lone_view(64, overhead(4.0));
        let draw = |gpu: &mut Gpu| {
            let labels = (gpu.renderer.read_ids(view).unwrap(), gpu.renderer.read_depth(view).unwrap());
            let color = gpu.color_and_radiance(view, Frame::complete(1.0)).0;
            (color, labels.0.wait().unwrap(), labels.1.wait().unwrap())
        };
        // Nothing of this frame may linger in a cached shadow map.
        gpu.frame();
        let (color, ids, depth) = draw(&mut gpu);
        assert_eq!(ids.count(card.id() + 1), 16 * 32);
        assert!((depth.middle() - 4.0).abs() < 1e-5);
        assert!(color.at(14, 24)[0] < color.at(56, 24)[0] / 2, "it has a shadow");
        make_ordinary(&mut gpu, card);
        let expected = draw(&mut gpu);
        assert_same(&ids, &expected.1, "ids");
        assert!(mean_difference(&color, &expected.0) < 0.3, "by {rasterizer:?}");
    }
}

#[test]
fn rays_and_the_reference_see_the_same_card() {
    let mut gpu = Gpu::new();
    let card = add_card(&mut gpu);
    let views = [false, true].map(|is_reference| {
        let view = gpu.lone_view(32, overhead(4.0));
        let settings = &mut gpu.view(view).settings;
        settings.gi = Some(GiMode::RayTraced);
        settings.reference = Some(is_reference);
        settings.samples = Some(8);
        view
    });
    let draw = |gpu: &mut Gpu| views.map(|view| gpu.color_and_radiance(view, Frame::complete(1.0)).0);
    let shaded = draw(&mut gpu);
    make_ordinary(&mut gpu, card);
    for (shaded, ordinary) in shaded.iter().zip(draw(&mut gpu)) {
        assert!(shaded.at(7, 12)[0] < shaded.at(28, 12)[0] / 2, "it has a shadow");
        assert!(mean_difference(shaded, &ordinary) < 0.5, "{}", mean_difference(shaded, &ordinary));
    }
}

#[test]
fn moved_vertices_have_motion_vectors_are_not_culled_and_stop_at_their_bound() {
    let mut gpu = Gpu::new();
    let drifting = unlit().with_shader(shader().with("velocity", [1.0, 0.0, 0.0]).unwrap());
    let card = gpu.world.add(Transform::from_xyz(-3.0, 0.0, 0.0), PrimitiveShape::Plane, drifting);
    let view = gpu.lone_view(32, overhead(4.0));
    assert_eq!(gpu.ids(view).count(card.id() + 1), 0);
    let mut at = |time: f64| {
        let tickets = (gpu.renderer.read_ids(view).unwrap(), gpu.renderer.read_flow(view).unwrap());
        gpu.run_frame(Frame::complete(time)).unwrap();
        (tickets.0.wait().unwrap(), tickets.1.wait().unwrap())
    };
    assert_eq!(at(1.5).0.count(card.id() + 1), 64);
    let (_, flow) = at(1.75);
    assert!((flow.at(6, 16)[0] - 2.0).abs() < 0.01 && flow.at(6, 16)[1].abs() < 0.01, "{:?}", flow.at(6, 16));
    assert_same(&at(9.0).0, &at(2.0).0, "past the bound");
}

#[test]
fn a_shader_that_only_moves_vertices_has_its_own_parameters() {
    let mut gpu = Gpu::new();
    let source = "uniform float max_displacement = 2.0; uniform float lift; void vertex(inout Vertex v) { v.position.y += lift; }";
    let shader = MaterialShader::new(SurfaceShader::new("lift.glsl", source).unwrap());
    gpu.world.add(Transform::IDENTITY, Mesh::plane(4.0), Material::default());
    for (x, lift) in [(-1.0, 0.5), (1.0, 1.5)] {
        let material = Material::default().with_shader(shader.clone().with("lift", lift).unwrap());
        gpu.world.add(Transform::from_xyz(x, 0.0, 0.0), PrimitiveShape::Plane, material);
    }
    let view = gpu.lone_view(16, overhead(4.0));
    let depth = gpu.depth(view);
    assert!((depth.at(4, 8) - 4.5).abs() < 1e-5 && (depth.at(12, 8) - 3.5).abs() < 1e-5);
}

#[test]
fn parameters_textures_and_values_reach_the_shader_without_another_pipeline() {
    let mut gpu = Gpu::with(|options| options.has_fixed_views = false);
    let material = MaterialHandle::from(unlit().with_shader(shader().with("shows_value", true).unwrap()));
    let cards = [-0.5, 0.5].map(|x| gpu.world.add(Transform::from_xyz(x, 0.0, 0.0), PrimitiveShape::Plane, &material));
    let view = gpu.lone_view(16, overhead(2.0));
    let both = |gpu: &mut Gpu| {
        let color = gpu.color(view);
        [color.at(4, 8), color.at(12, 8)]
    };
    gpu.world.insert(cards[0], (ObjectValue(Vec4::X),)).unwrap();
    assert_eq!(both(&mut gpu), [RED, BLACK]);
    let pipelines = gpu.renderer.statistics().pipelines;
    gpu.world.insert(cards[1], (ObjectValue(Vec4::Z),)).unwrap();
    gpu.world.get_mut::<ObjectValue>(cards[0]).unwrap().0 = Vec4::Y;
    assert_eq!(both(&mut gpu), [GREEN, BLUE]);

    let yellow = plain_texture([255, 255, 0, 255], ColorSpace::Srgb).unwrap();
    let decorated = shader().with_texture("decal", yellow).unwrap().with("tint", [0.0, 1.0, 1.0]).unwrap();
    material.replace(unlit().with_shader(decorated));
    assert_eq!(both(&mut gpu), [GREEN; 2]);
    assert_eq!(gpu.renderer.statistics().pipelines, pipelines);
}

#[test]
fn a_shaders_alpha_blends_and_shades_as_a_materials_does() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(8.0), matte(GREY));
    gpu.world.add_sun(direction(45.0, 0.0));
    let blended = |alpha| matte(Color::rgba(1.0, 0.0, 0.0, alpha)).with_alpha_mode(AlphaMode::Blend);
    let material = MaterialHandle::from(blended(1.0).with_shader(shader().with("opacity", 0.4).unwrap()));
    gpu.world.add(Transform::from_xyz(0.5, 1.0, 0.0), PrimitiveShape::Plane, &material);
    let view = gpu.lone_view(32, overhead(4.0));
    let shaded = gpu.color(view);
    assert!(shaded.at(12, 16)[1] < shaded.at(2, 16)[1] && shaded.at(20, 16)[0] > shaded.at(20, 16)[1]);
    material.replace(blended(0.4));
    assert_alike(&shaded, &gpu.color(view), "blended");
}

#[test]
fn shaders_that_use_the_same_names_keep_apart_far_from_the_origin() {
    let mut gpu = Gpu::new();
    let site = DVec3::splat(1e9);
    // Some of these names are also those of things in the renderer's own shaders.
    let source = |color: &str, kind: &str| {
        format!(
            "#define TILE 0.0
            struct Mesh {{ vec3 material; }};
            uniform {kind} views = 1;
            Mesh paint() {{ return Mesh({color}); }}
            void surface(Point p, inout Surface s) {{ s.albedo = paint().material * float(views) * step(TILE, p.position.z); }}"
        )
    };
    for (x, color, kind) in [(-0.5, "vec3(1, 0, 0)", "int"), (0.5, "vec3(0, 0, 1)", "float")] {
        let material = unlit().with_shader(SurfaceShader::new("same.glsl", &source(color, kind)).unwrap());
        gpu.world.add(Transform::from_translation(site + DVec3::X * x), PrimitiveShape::Plane, material);
    }
    let view = gpu.lone_view(16, overhead(2.0));
    gpu.view(view).pose_override = Some(Transform::from_translation(site + DVec3::Y).looking_at(site, DVec3::NEG_Z));
    let color = gpu.color(view);
    assert_eq!([(4, 7), (4, 8), (12, 7), (12, 8)].map(|(x, y)| color.at(x, y)), [BLACK, RED, BLACK, BLUE]);
}
