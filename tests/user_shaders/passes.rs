//! A user's passes in a view's stack.

use super::*;
use farview::{AlphaMode, PassDesc, PassImage::*, PassPoint, Rect, ViewPass};

fn pass(desc: PassDesc, body: &str) -> ViewPass {
    desc.compile("pass.glsl", &format!("uniform float gain = 1.0; void pass(View view, ivec2 pixel) {{ {body} }}"))
        .unwrap()
}

fn recoloring(point: PassPoint, color: &str) -> ViewPass {
    pass(PassDesc::new("recolour", point).reads(Color).writes(Color), &format!("write_color({color});"))
}

#[test]
fn a_pass_reads_the_depths_normals_ids_and_motion_that_are_read_back() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let view = gpu.lone_view(32, yard.camera);
    unexposed(&mut gpu.view(view).settings);
    let desc = PassDesc::new("show", PassPoint::AfterOpaque).reads(Depth).reads(Normals).reads(Ids).reads(Motion);
    let body = "float mixed = 8.0 + read_normal(pixel).x + read_motion(pixel).x;
        write_color(vec4(min(length(point_at(vec2(pixel), read_depth(pixel))), 99.0), float(read_id(pixel)), mixed, 1.0));";
    gpu.view(view).passes.push(pass(desc.writes(Color), body));
    gpu.frame();
    gpu.world.get_mut::<Transform>(yard.cube).unwrap().translation.x += 0.2;
    let flow = gpu.renderer.read_flow(view).unwrap();
    let outputs = gpu.outputs(view);
    let flow = flow.wait().unwrap();
    assert!(flow.data.iter().any(|motion| motion[0] > 1.0));
    let projection = gpu.projection(view);
    for (index, (at, depth)) in outputs.depth.pixels().enumerate().filter(|(_, (_, depth))| depth.is_finite()) {
        let distance = projection.unproject(at, depth.into()).distance(yard_pose().translation);
        let mixed = 8.0 + outputs.normals.data[index][0] + flow.data[index][0];
        let expected = DVec3::new(distance, outputs.ids.data[index].into(), mixed.into());
        assert_near(vector(outputs.radiance.data[index]) / 1.2, expected, 2.0 * HALF_FLOAT, &format!("at {at}"));
    }
    gpu.renderer.finish().unwrap();
    assert!(gpu.renderer.statistics().gpu_pass_seconds.contains_key("show"));
}

#[test]
fn each_point_of_the_stack_has_its_own_colour() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(2.0), glowing(farview::Color::WHITE, 0.6));
    let veil = glowing(farview::Color::BLUE, 1.2).with_albedo(farview::Color::rgba(0.0, 0.0, 0.0, 0.5));
    gpu.world.add(Transform::from_xyz(0.0, 1.0, 0.0), Mesh::plane(2.0), veil.with_alpha_mode(AlphaMode::Blend));
    let view = gpu.lone_view(8, overhead(1.0));
    unexposed(&mut gpu.view(view).settings);
    let expected = [
        (PassPoint::AfterOpaque, [encode_srgb(0.125), encode_srgb(0.625)]),
        (PassPoint::BeforeToneMap, [encode_srgb(0.125), encode_srgb(0.375)]),
        (PassPoint::AfterToneMap, [encode_srgb(0.25) / 2.0, encode_srgb(0.75) / 2.0]),
    ];
    for (point, expected) in expected {
        let mut dim = recoloring(point, "read_color(pixel) * vec4(vec3(gain), 1.0)");
        dim.set("gain", 0.5).unwrap();
        gpu.view(view).passes = vec![dim];
        let [grey, blue] = expected.map(|value| (value * 255.0).round() as u8);
        let color = gpu.color(view).middle();
        assert!(steps_between(color, [grey, grey, blue, 255]) <= 1, "{color:?} {point:?}");
    }
}

#[test]
fn a_pass_neither_sees_nor_changes_another_view() {
    let mut gpu = Gpu::with(|options| options.test_limits.band_pixels = 12 * 8);
    gpu.world.add_yard(Transform::IDENTITY);
    let target = gpu.add_target(32, 24);
    gpu.add_view(target, farview::Viewport::FULL, overhead(4.0));
    let rect = Rect::new(9, 3, 12, 17);
    let view = gpu.add_view(target, rect, yard_pose());
    let plain = gpu.picture(target);
    for point in [PassPoint::BeforeToneMap, PassPoint::AfterToneMap] {
        gpu.view(view).passes = vec![recoloring(point, "read_color(pixel + ivec2(-100, 9))")];
        for (at, color) in gpu.picture(target).pixels() {
            let source = if covers(rect, at) { [9, (at.y as u32 + 9).min(19)] } else { at.as_uvec2().into() };
            assert!(steps_between(color, plain.at(source[0], source[1])) <= 1, "at {at}, {point:?}");
        }
    }
}

#[test]
fn own_images_last_a_frame_and_histories_until_a_cut() {
    let mut gpu = Gpu::new();
    let view = gpu.lone_view(8, overhead(1.0));
    let desc = PassDesc::new("count", PassPoint::AfterOpaque).reads(History("count")).writes(History("count"));
    let count = pass(desc.writes(Own("copy")), "write_count(read_count(pixel) + 10.0); write_copy(read_count(pixel));");
    let desc = PassDesc::new("show", PassPoint::AfterToneMap).reads(Own("copy")).writes(Color);
    let show = pass(desc, "write_color(vec4(read_copy(pixel).x / 255.0, float(view.has_history), 0.0, 1.0));");
    gpu.view(view).passes = vec![show.clone(), count];
    assert_eq!(gpu.color(view).middle(), BLACK);
    gpu.view(view).cut_history();
    let frames = |gpu: &mut Gpu| [0.0, 0.1, 0.2].map(|time| gpu.color_at(view, time).middle()[0]);
    assert_eq!(frames(&mut gpu), [0, 10, 20]);
    assert_eq!(gpu.color(view).middle(), BLACK);
    assert_eq!(frames(&mut gpu), [30, 40, 50]);
    gpu.view(view).cut_history();
    assert_eq!(frames(&mut gpu), [0, 10, 20]);

    gpu.view(view).passes = vec![show];
    assert!(gpu.run_frame(Frame::complete(0.0)).unwrap_err().to_string().contains("no pass has written"));
}
