//! Nonsense gives an error or is left out. It never panics, and spoils nothing else.

use crate::support::*;
use farview::{
    Background, ColorSpace, DeviceSelector, Error, Exposure, MaterialHandle, MaterialTexture, Rect, RenderLight,
    RenderObject, RenderView, Renderer, ShadowSettings, Snapshot, Texture, ViewCamera, Viewport, prelude::*,
};

const NAN: f64 = f64::NAN;

#[test]
fn malformed_meshes_textures_and_lists_are_refused() {
    let triangle = || vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let object = |key| RenderObject::new(key, Mesh::cube().into(), MaterialHandle::default(), Default::default());
    let unturnable = Transform::IDENTITY.with_rotation(DQuat::from_array([0.0; 4]));
    let outcomes = [
        Mesh::from_positions(triangle(), vec![0, 1]).map(drop),
        Mesh::from_positions(triangle(), vec![0, 1, 3]).map(drop),
        Mesh::from_positions(vec![[f32::NAN; 3]], vec![0; 3]).map(drop),
        Mesh::cube().with_normals(triangle()).map(drop),
        Texture::from_rgba8(0, 0, Vec::new(), ColorSpace::Srgb).map(drop),
        Texture::from_rgba8(u32::MAX, u32::MAX, vec![0; 4], ColorSpace::Srgb).map(drop),
        Snapshot::from_objects(&[object(1), object(1)], &[]).map(drop),
        Snapshot::from_objects(&[object(u32::MAX)], &[]).map(drop),
        Snapshot::from_objects(&[], &[RenderLight::new(DirectionalLight::default(), unturnable)]).map(drop),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::Invalid { .. }))), "{outcomes:?}");
}

#[test]
fn a_device_that_does_not_exist_is_an_error() {
    for device in [DeviceSelector::Index(999), DeviceSelector::Matching("an abacus".into())] {
        let outcome = Renderer::new(changed(RendererOptions::default(), |options| options.device = device));
        assert!(matches!(outcome, Err(Error::NoSuitableDevice(_))));
    }
}

#[test]
fn a_view_that_makes_no_sense_fails_alone() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let target = gpu.add_target(64, 64);
    let good = gpu.add_view(target, Viewport::FULL, yard.camera);
    let expected = gpu.color(good);

    let lens = |camera| move |view: &mut RenderView| view.camera = ViewCamera::Fixed(camera, yard_pose());
    let shadows = |cascades, size, distance| {
        move |view: &mut RenderView| view.settings.shadows = Some(ShadowSettings::new(cascades, size, distance))
    };
    let spoilers: [&dyn Fn(&mut RenderView); 17] = [
        &lens(Camera::perspective(NAN)),
        &lens(Camera::perspective(180.0)),
        &lens(Camera::orthographic(0.0)),
        &lens(Camera::pinhole(1.0, 1.0, 0.0, 0.0, [0, 1])),
        &lens(Camera::default().with_depth_range(0.0, None)),
        &lens(Camera::default().with_depth_range(2.0, Some(1.0))),
        &shadows(9, 64, 10.0),
        &shadows(1, 0, 10.0),
        &shadows(1, u32::MAX, 10.0),
        &shadows(1, 64, NAN),
        &|view| view.camera = yard.cube.into(),
        &|view| view.fov_y_degrees = Some(-1.0),
        &|view| view.pose_override = Some(Transform::from_xyz(NAN, 0.0, 0.0)),
        &|view| view.pose_override = Some(Transform::IDENTITY.with_rotation(DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0))),
        &|view| view.settings.exposure = Some(Exposure::Ev100(f32::NAN)),
        &|view| view.viewport = Rect::new(i32::MIN, i32::MIN, u32::MAX, u32::MAX).into(),
        &|view| view.viewport = Viewport::Fraction { x: 0.0, y: 0.0, width: f64::INFINITY, height: 1.0 },
    ];
    for (index, spoil) in spoilers.into_iter().enumerate() {
        let bad = gpu.add_view(target, Viewport::FULL, yard.camera);
        spoil(gpu.view(bad));
        let tickets = (gpu.renderer.read_color(bad).unwrap(), gpu.renderer.read_target(target).unwrap());
        assert!(gpu.run_frame(Frame::complete(0.0)).is_err(), "case {index}");
        assert!(matches!(tickets.0.try_read(), Err(Error::NotDrawn)), "case {index}");
        assert_same(&tickets.1.wait().unwrap(), &expected, &format!("beside case {index}"));
        gpu.renderer.destroy_view(bad).unwrap();
    }
}

#[test]
fn extreme_but_lawful_views_draw_without_touching_their_neighbour() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let target = gpu.add_target(128, 64);
    let left = Rect::new(0, 0, 64, 64);
    gpu.add_view(target, left, yard.camera);
    let expected = gpu.picture(target).crop(left);

    let lens = |camera| move |view: &mut RenderView| view.camera = ViewCamera::Fixed(camera, yard_pose());
    let extremes: [&dyn Fn(&mut RenderView); 16] = [
        &lens(Camera::perspective(1e-30)),
        &lens(Camera::perspective(179.999_999)),
        &lens(Camera::orthographic(1e300)),
        &lens(Camera::pinhole(1.0, 1e9, -1e12, 1e12, [1, 1])),
        &lens(Camera::default().with_depth_range(1e-300, None)),
        &|view| view.pose_override = Some(Transform::from_xyz(1e300, -1e300, 1e20)),
        &|view| view.settings.shadows = Some(ShadowSettings::new(8, 16, 1e29)),
        &|view| view.settings.shadows = Some(ShadowSettings::new(8, 17, 1e-300)),
        &|view| view.settings.background = Some(Background::Color(Color::rgba(f32::NAN, -1.0, 9.0, f32::NAN))),
        &|view| view.viewport = Rect::new(i32::MAX, i32::MAX, 9, 9).into(),
        &|view| view.viewport = Rect::new(i32::MIN, i32::MIN, 9, 9).into(),
        &|view| view.viewport = Rect::new(64, 0, 0, 9).into(),
        &|view| view.viewport = Viewport::Fraction { x: NAN, y: 2.0, width: -1.0, height: NAN },
        &|view| view.scissor = Some(Rect::new(i32::MAX, i32::MIN, u32::MAX, u32::MAX)),
        &|view| view.overlay.line(DVec3::ZERO, DVec3::X, Color::RED, f32::NAN),
        &|view| view.overlay.triangle([DVec3::NAN, DVec3::INFINITY, DVec3::splat(1e300)], Color::RED),
    ];
    for (index, strain) in extremes.into_iter().enumerate() {
        let view = gpu.add_view(target, Rect::new(64, 0, 64, 64), yard.camera);
        strain(gpu.view(view));
        // A view that is out of sight is still drawn for a ticket.
        let _ticket = gpu.renderer.read_color(view).unwrap();
        assert_same(&gpu.picture(target).crop(left), &expected, &format!("beside case {index}"));
        gpu.renderer.destroy_view(view).unwrap();
    }
}

#[test]
fn an_object_that_is_nowhere_or_nothing_leaves_the_picture_as_it_was() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let view = gpu.lone_view(64, yard.camera);
    let expected = gpu.color(view);
    let cube = || Mesh::cube();
    let strays = [
        (Transform::from_xyz(NAN, 0.0, 0.0), cube()),
        (Transform::from_xyz(0.0, f64::INFINITY, 0.0), cube()),
        (Transform::from_xyz(0.0, -1e300, 0.0), cube()),
        (Transform::from_xyz(0.0, -1e30, 0.0), cube()),
        (Transform::from_xyz(1e15, -1e15, 0.0), cube()),
        (Transform::IDENTITY.with_rotation(DQuat::NAN), cube()),
        (Transform::IDENTITY.with_scale(DVec3::ZERO), cube()),
        (Transform::IDENTITY.with_scale(DVec3::splat(1e300)), cube()),
        (Transform::IDENTITY, Mesh::default()),
        (Transform::IDENTITY, Mesh::plane(f32::NAN)),
        (Transform::IDENTITY, Mesh::uv_sphere(0.0, 0, 0)),
        (Transform::IDENTITY, Mesh::from_positions(vec![[1.0; 3]], vec![0; 300]).unwrap()),
    ];
    for (transform, mesh) in strays {
        let what = format!("{mesh:?} at {transform:?}");
        let stray = gpu.world.add(transform, mesh, Material::default());
        assert_alike(&gpu.color(view), &expected, &what);
        gpu.world.despawn(stray).unwrap();
    }
}

#[test]
fn a_light_that_makes_no_sense_does_not_put_out_the_others() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let view = gpu.lone_view(64, yard.camera);
    let expected = gpu.color(view);
    for (color, amount) in [(Color::WHITE, f32::NAN), (Color::WHITE, -500.0), (Color::rgb(f32::NAN, -1.0, 0.0), 500.0)]
    {
        let sun = changed(DirectionalLight::new(amount), |sun| sun.color = color);
        let light = gpu.world.spawn((from(1.0, 1.0, 1.0), sun, Lighting::ambient(color, amount)));
        assert_same(&gpu.color(view), &expected, &format!("{amount} of {color:?}"));
        gpu.world.despawn(light).unwrap();
    }
}

#[test]
fn radiance_stays_finite_whatever_a_material_holds() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let view = gpu.lone_view(64, yard.camera);
    for value in [f32::NAN, f32::INFINITY, -3.0, 0.0, 1e38] {
        let color = Color::rgb(value, value, value);
        let material = changed(glowing(color, value), |m| {
            m.albedo = color;
            m.metallic = value;
            m.roughness = value;
            m.normal_scale = value;
            m.occlusion_strength = value;
            m.normal_texture = plain_texture([0, 255, 128, 0], ColorSpace::Linear);
        });
        gpu.world.get_mut::<MeshRenderer>(yard.cube).unwrap().material = material.into();
        let outputs = gpu.outputs(view);
        assert!(outputs.radiance.data.as_flattened().iter().all(|nits| nits.is_finite() && *nits >= 0.0), "{value}");
        assert!(outputs.normals.data.as_flattened().iter().all(|c| c.is_finite()), "{value}");
    }
}

#[test]
fn sizes_beyond_the_device_name_the_limit_and_the_renderer_recovers() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let target = gpu.add_target(64, 64);
    let too_wide = gpu.renderer.device().capabilities.max_image_size + 1;
    gpu.add_view(target, Viewport::FULL, yard.camera);
    let expected = gpu.picture(target);

    let strip = Texture::from_rgba8(too_wide, 1, vec![0; too_wide as usize * 4], ColorSpace::Srgb).unwrap();
    let banner = gpu.world.add(Transform::IDENTITY, Mesh::cube(), screen(MaterialTexture::new(strip)));
    let outcomes = [
        gpu.renderer.create_offscreen_target(too_wide, 1).map(drop),
        gpu.renderer.resize_target(target, 1, too_wide),
        gpu.run_frame(Frame::complete(0.0)),
    ];
    for outcome in outcomes {
        assert!(matches!(outcome, Err(Error::Limit { needed, .. }) if needed == u64::from(too_wide)), "{outcome:?}");
    }
    gpu.world.despawn(banner).unwrap();
    assert_same(&gpu.picture(target), &expected, "afterwards");
}

#[test]
fn an_asset_that_fails_in_the_background_fails_only_the_view_that_shows_it() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let [good, bad] = [(); 2].map(|()| gpu.lone_view(32, yard_pose()));
    let mut other = World::new();
    let too_wide = gpu.renderer.device().capabilities.max_image_size + 1;
    let banner = Texture::from_rgba8(too_wide, 128, vec![0; too_wide as usize * 512], ColorSpace::Srgb).unwrap();
    other.add(Transform::IDENTITY, Mesh::cube(), screen(MaterialTexture::new(banner)));
    gpu.view(bad).snapshot = Some(other.snapshot());
    gpu.view(good).camera = yard.camera.into();

    let mut failures = 0;
    while failures < 3 {
        let ticket = gpu.renderer.read_color(good).unwrap();
        match gpu.run_frame(Frame::realtime(0.0)) {
            Ok(()) => assert_eq!(failures, 0, "the failure is remembered"),
            Err(Error::Limit { .. }) => failures += 1,
            Err(other) => panic!("{other}"),
        }
        assert_detailed(&ticket.wait().unwrap());
    }
}

#[test]
fn too_many_suns_or_deformed_copies_are_refused_before_the_gpu_sees_them() {
    let mut gpu = Gpu::new();
    gpu.lone_view(8, yard_pose());
    let root = gpu.world.spawn(());
    gpu.world.spawn_children(root, (0..257).map(|_| (DirectionalLight::default(),))).unwrap();
    assert!(matches!(gpu.run_frame(Frame::complete(0.0)), Err(Error::Limit { needed: 257, .. })));
    gpu.world.despawn(root).unwrap();

    let mesh = Mesh::uv_sphere(0.5, 256, 128).with_morph_target(farview::MorphTarget::default()).unwrap();
    let root = gpu.world.spawn(());
    let renderer = MeshRenderer::with_material(mesh, Material::default());
    let copies = (0..10_000).map(|_| (renderer.clone(), farview::MorphWeights(vec![1.0])));
    gpu.world.spawn_children(root, copies).unwrap();
    assert!(matches!(gpu.run_frame(Frame::complete(0.0)), Err(Error::Limit { limit: "bytes of deformed meshes", .. })));
}

#[test]
fn a_target_is_drawn_once_in_a_frame() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(64, 64);
    let snapshot = Snapshot::default();
    gpu.renderer.begin_frame(Frame::complete(0.0)).unwrap();
    gpu.renderer.render_target(target, &snapshot).unwrap();
    assert!(matches!(gpu.renderer.render_target(target, &snapshot), Err(Error::Invalid { .. })));
}
