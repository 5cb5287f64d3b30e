//! How a view's settings are resolved, and how its effects pass through changes.

use crate::{shadows::sunlight, support::*};
use farview::{
    ActiveCameraRenderProfile, AmbientOcclusion, AntiAliasing, Atmosphere, Background, Bloom, EffectiveRenderStack,
    Environment, Exposure, Fog, GiFallback, GiMode, GiPath, Layers, LocalShadows, PostProcessVolume,
    RayTracingReadiness, Rect, RenderOverrides, RenderViewSettings, ShadowSettings, ToneMap, Viewport, VolumeShape,
    prelude::*,
};

fn volume(shape: VolumeShape, ev100: f32, priority: i32, blend_distance: f64) -> PostProcessVolume {
    let settings = changed(RenderOverrides::default(), |settings| settings.exposure = Some(Exposure::Ev100(ev100)));
    changed(PostProcessVolume::new(shape, settings), |volume| {
        volume.priority = priority;
        volume.blend_distance = blend_distance;
    })
}

#[test]
fn volumes_blend_over_the_project_by_priority_and_the_view_has_the_last_word() {
    let mut world = World::new();
    world.project_settings_mut().exposure = Exposure::Ev100(10.0);
    world.project_settings_mut().dither = true;
    let site = DVec3::splat(1e9);
    let ball = world.spawn((Transform::from_translation(site), volume(VolumeShape::Sphere(1.0), 0.0, 5, 0.0)));
    let hall = changed(volume(VolumeShape::Box(DVec3::new(2.0, 2.0, 4.0)), 6.0, -1, 4.0), |hall| {
        hall.settings.tone_map = Some(ToneMap::Agx);
        hall.settings.bloom = Some(Bloom::new(0.5));
        hall.layers = Layers(2);
    });
    let turned = Transform::from_translation(site).with_rotation(DQuat::from_rotation_y(90_f64.to_radians()));
    world.spawn((turned.with_scale(DVec3::splat(2.0)), hall));
    let at = |world: &mut World, x: f64, view: &RenderViewSettings| {
        let settings = ActiveCameraRenderProfile::new(&world.snapshot(), site + DVec3::X * x, view).settings;
        assert!(settings.dither);
        (settings.exposure, settings.bloom.strength, settings.tone_map)
    };

    let view = RenderViewSettings::default();
    let expected = [
        (0.0, 0.0, 0.5, ToneMap::Agx),
        (3.9, 6.0, 0.5, ToneMap::Agx),
        (5.0, 7.0, 0.375, ToneMap::Agx),
        (-7.0, 9.0, 0.125, ToneMap::Neutral),
        (8.5, 10.0, 0.0, ToneMap::Neutral),
    ];
    for (x, ev100, bloom, tone_map) in expected {
        assert_eq!(at(&mut world, x, &view), (Exposure::Ev100(ev100), bloom, tone_map), "at {x}");
    }
    assert_eq!(
        at(&mut world, 0.0, &changed(view.clone(), |view| view.exposure = Some(Exposure::AUTO))).0,
        Exposure::AUTO
    );
    world.insert(ball, (Visibility::Hidden,)).unwrap();
    assert_eq!(at(&mut world, 0.0, &view).0, Exposure::Ev100(6.0));
    assert_eq!(at(&mut world, 0.0, &changed(view, |view| view.layers = Layers::DEFAULT)).0, Exposure::Ev100(10.0));
}

#[test]
fn the_resolver_follows_each_row_of_the_policy() {
    use {GiFallback::*, GiMode::*, RayTracingReadiness as Readiness};
    let mut capabilities = farview::devices().unwrap()[0].capabilities;
    // The request; the scene's lights and the device; and the path, reason and readiness that come of them.
    let rows = [
        (Raster, "sun lamp rays warm", (GiPath::Raster, None, Readiness::NotRequested)),
        (Auto, "sun lamp rays warm", (GiPath::Raster, Some(LocalShadowLights), Readiness::Ready)),
        (Auto, "sun lamp rays software", (GiPath::Raster, Some(LocalShadowLights), Readiness::NotRequested)),
        (Auto, "sun rays warm software", (GiPath::Raster, Some(SoftwareDevice), Readiness::NotRequested)),
        (Auto, "sun lamp no-budget rays warm", (GiPath::RayTraced, None, Readiness::Ready)),
        (Auto, "sun rays warm", (GiPath::RayTraced, None, Readiness::Ready)),
        (Auto, "glow rays warm", (GiPath::RayTraced, None, Readiness::Ready)),
        (Auto, "sky rays warm", (GiPath::RayTraced, None, Readiness::Ready)),
        (Auto, "lamp no-budget rays warm", (GiPath::Raster, None, Readiness::Ready)),
        (Auto, "sun rays", (GiPath::Raster, Some(WarmingUp), Readiness::WarmingUp)),
        (Auto, "sun", (GiPath::Raster, Some(Unavailable), Readiness::Unavailable)),
        (RayTraced, "lamp rays warm software", (GiPath::RayTraced, None, Readiness::Ready)),
        (RayTraced, "lamp rays", (GiPath::Raster, Some(WarmingUp), Readiness::WarmingUp)),
        (RayTraced, "lamp", (GiPath::Raster, Some(Unavailable), Readiness::Unavailable)),
    ];
    for (gi, facts, expected) in rows {
        let mut world = World::new();
        let has = |fact| facts.split(' ').any(|word| word == fact);
        has("sun").then(|| world.spawn((DirectionalLight::default(),)));
        has("lamp").then(|| world.spawn((SpotLight::default(),)));
        has("sky").then(|| world.spawn((Lighting::default(),)));
        has("glow").then(|| world.add(Transform::IDENTITY, PrimitiveShape::Cube, glowing(Color::WHITE, 1.0)));
        capabilities.ray_tracing = has("rays");
        capabilities.is_software = has("software");
        let view = changed(RenderViewSettings::default(), |view| {
            view.gi = Some(gi);
            view.hdr = Some(false);
            view.local_shadows = has("no-budget").then_some(LocalShadows::OFF);
        });
        let snapshot = world.snapshot();
        let profile = ActiveCameraRenderProfile::new(&snapshot, DVec3::ZERO, &view);
        let stack = EffectiveRenderStack::resolve(&profile, &capabilities, &snapshot, has("warm")).unwrap();
        assert_eq!((stack.effective_gi, stack.gi_fallback, stack.ray_tracing), expected, "{gi:?} with {facts}");
        assert_eq!((stack.requested_gi, stack.has_local_shadows), (gi, has("lamp") && !has("no-budget")));
        assert_eq!(stack.settings.hdr, expected.0 == GiPath::RayTraced, "rays force HDR");
    }
    let reasons = [LocalShadowLights, SoftwareDevice, WarmingUp].map(|reason| reason.to_string());
    assert_eq!(reasons, ["local shadow lights", "software device", "warming up"]);
}

#[test]
fn a_setting_out_of_range_is_refused_by_name() {
    let spoilers: [(&str, Change<RenderSettings>); 6] = [
        ("samples", |settings| settings.samples = 0),
        ("bloom.strength", |settings| settings.bloom.strength = f32::NAN),
        ("ambient_occlusion.radius", |settings| settings.ambient_occlusion.radius = -1.0),
        ("local_shadows.count", |settings| settings.local_shadows.count = 8193),
        ("local_shadows.size", |settings| settings.local_shadows.size = 1),
        ("max_ev100", |settings| {
            settings.exposure =
                Exposure::Auto(changed(Default::default(), |auto: &mut farview::AutoExposure| auto.max_ev100 = -20.0))
        }),
    ];
    let mut gpu = Gpu::new();
    gpu.lone_view(8, Transform::IDENTITY);
    for (name, spoil) in spoilers {
        *gpu.world.project_settings_mut() = changed(RenderSettings::default(), spoil);
        let error = gpu.run_frame(Frame::complete(0.0)).unwrap_err().to_string();
        assert!(error.contains(name), "{error}");
    }
}

/// A yard with every kind of light and air, and every effect.
fn dressed_yard(gpu: &mut Gpu) -> Yard {
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    gpu.world.spawn((
        from(-1.3, 0.7, 1.1),
        PointLight::new(2000.0),
        Lighting::environment(Environment::studio(), 200.0),
    ));
    gpu.world.spawn((Atmosphere::default(), Fog::new(0.05)));
    gpu.world.add(Transform::from_xyz(0.5, 1.0, 0.0), Mesh::uv_sphere(0.15, 8, 4), glowing(Color::RED, 1e5));
    *gpu.world.project_settings_mut() = changed(RenderSettings::polished(), |settings| {
        settings.exposure = Exposure::AUTO;
        settings.background = Background::Sky;
        settings.samples = 4;
        settings.shadows = SMALL_SHADOWS;
        settings.local_shadows = LocalShadows::new(1, 64);
    });
    yard
}

const CHANGES: [fn(&mut RenderViewSettings); 13] = [
    |own| own.exposure = Some(Exposure::Ev100(12.0)),
    |own| own.tone_map = Some(ToneMap::Aces),
    |own| own.bloom = Some(Bloom::new(0.6)),
    |own| own.anti_aliasing = Some(AntiAliasing::Fxaa),
    |own| own.samples = Some(2),
    |own| own.ambient_occlusion = Some(AmbientOcclusion::OFF),
    |own| own.shadows = Some(ShadowSettings::OFF),
    |own| own.local_shadows = Some(LocalShadows::new(1, 16)),
    |own| own.atmosphere = Some(false),
    |own| own.fog = Some(false),
    |own| own.dither = Some(false),
    |own| own.hdr = Some(false),
    |own| own.background = Some(Background::Target),
];

#[test]
fn changing_any_effect_of_one_view_changes_it_and_no_pixel_of_another() {
    let mut gpu = Gpu::with(|options| options.has_fixed_views = false);
    let yard = dressed_yard(&mut gpu);
    let target = gpu.add_target(80, 40);
    let rects = [0, 40].map(|x| Rect::new(x, 0, 40, 40));
    let views = rects.map(|rect| gpu.add_view(target, rect, yard.camera));
    let lone = gpu.lone_view(40, yard.camera);
    let expected = gpu.color(lone);
    assert_detailed(&expected);
    gpu.renderer.destroy_view(lone).unwrap();
    let pipelines = gpu.renderer.statistics().pipelines;
    for (index, change) in CHANGES.into_iter().enumerate() {
        let changing = index % 2;
        let other = 1 - index % 2;
        gpu.view(views[changing]).settings = changed(RenderViewSettings::default(), change);
        gpu.view(views[other]).settings = RenderViewSettings::default();
        let picture = gpu.picture(target);
        assert_same(&picture.crop(rects[other]), &expected, &format!("beside change {index}"));
        assert!(picture.crop(rects[changing]) != expected, "change {index} did nothing");
    }
    assert_eq!(gpu.renderer.statistics().pipelines, pipelines);
}

#[test]
fn no_frame_lacks_light_or_an_effect_across_a_resize_new_settings_or_a_new_owner() {
    let mut gpu = Gpu::new();
    let yard = dressed_yard(&mut gpu);
    let other = gpu.world.spawn((from(-2.0, 0.4, -1.5), Camera::default()));
    gpu.world.spawn_child(other, (volume(VolumeShape::Sphere(0.5), 7.0, 0, 0.0),)).unwrap();
    let target = gpu.add_target(48, 48);
    let view = gpu.add_view(target, Viewport::FULL, yard.camera);
    let thumbnail = gpu.lone_view(16, yard.camera);
    gpu.view(thumbnail).settings = RenderSettings::polished().into();
    gpu.view(thumbnail).settings.shadows = Some(SMALL_SHADOWS);
    gpu.frame();

    let events: [&dyn Fn(&mut Gpu); 6] = [
        &|gpu| gpu.view(view).camera = other.into(),
        &|gpu| gpu.view(view).camera = yard.camera.into(),
        &|gpu| gpu.renderer.resize_target(target, 56, 40).unwrap(),
        &|gpu| gpu.world.project_settings_mut().exposure = Exposure::Ev100(11.0),
        &|gpu| gpu.world.project_settings_mut().exposure = Exposure::AUTO,
        &|gpu| {
            gpu.renderer.resize_target(target, 0, 0).unwrap();
            gpu.run_frame(Frame::realtime(0.0)).unwrap();
            gpu.renderer.resize_target(target, 48, 48).unwrap();
        },
    ];
    for (index, event) in events.into_iter().enumerate() {
        gpu.color_at(view, 0.0);
        let before = gpu.view(thumbnail).history_frames();
        event(&mut gpu);
        let [first, second] = [(); 2].map(|()| gpu.color_at(view, 0.0));
        assert!(gpu.view(thumbnail).history_frames() >= before + 2, "event {index} cut the thumbnail");
        assert_eq!(gpu.view(view).history_frames() == 2, ![3, 4].contains(&index), "event {index}");
        let settled = gpu.color(view);
        if [0, 1, 4, 5].contains(&index) {
            assert_same(&first, &settled, &format!("the first frame after event {index}"));
        }
        let errors = [first, second].map(|picture| mean_difference(&picture, &settled));
        assert!(errors.iter().all(|&steps| steps < 3.0), "event {index}: {errors:?}");
    }
}

#[test]
fn effects_that_are_turned_off_give_their_memory_back() {
    let mut gpu = Gpu::new();
    let yard = dressed_yard(&mut gpu);
    let view = gpu.lone_view(32, yard.camera);
    let plain = changed(RenderSettings::default(), |plain| {
        plain.shadows = SMALL_SHADOWS;
        plain.atmosphere = false;
        plain.fog = false;
    });
    gpu.view(view).settings = plain.into();
    let before = gpu.settled_memory();
    gpu.view(view).settings = RenderViewSettings::default();
    (0..3).for_each(|_| drop(gpu.color_at(view, 0.0)));
    assert!(gpu.renderer.statistics().live_resources > before.0);
    gpu.view(view).settings = plain.into();
    assert_eq!(gpu.settled_memory(), before);
}

#[test]
fn a_sun_takes_its_cascades_from_the_project_whenever_that_changes() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    gpu.world.remove::<Lighting>(yard.lights);
    let view = gpu.lone_view(64, yard.camera);
    gpu.view(view).settings.shadows = None;
    let soft_and_dark =
        [ShadowSettings::new(1, 32, 8.0), ShadowSettings::new(3, 512, 8.0), ShadowSettings::OFF].map(|shadows| {
            gpu.world.project_settings_mut().shadows = shadows;
            assert_eq!(gpu.stack(view).settings.shadows, shadows);
            let lights: Vec<f64> = sunlight(&mut gpu, view).into_iter().flatten().map(|(_, light)| light).collect();
            [0.05..0.95, 0.0..0.05].map(|range| lights.iter().filter(|&light| range.contains(light)).count())
        });
    let [coarse, fine, off] = soft_and_dark;
    assert!(coarse[0] > 4 * fine[0] && fine[1] > 50 && off == [0, 0], "{soft_and_dark:?}");
}
