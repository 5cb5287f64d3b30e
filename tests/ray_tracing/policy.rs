//! When a running renderer traces rays, and what it holds for them.

use super::*;
use farview::{GiFallback, LocalShadows, RayTracingReadiness};
use std::sync::{Arc, Mutex};

/// Draws a realtime frame, which must be about as bright as `expected`.
#[track_caller]
fn lit_frame(gpu: &mut Gpu, view: RenderViewId, expected: DVec3) -> (GiPath, Option<GiFallback>) {
    assert_near(mean(&gpu.after_frames(view, 1)), expected, 0.15, "a frame");
    let stack = gpu.stack(view);
    (stack.effective_gi, stack.gi_fallback)
}

#[test]
fn no_frame_is_dark_while_warming_up_falling_back_or_switching() {
    let mut gpu = Gpu::with(|options| options.test_limits.chooses_like_software = Some(false));
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    // More meshes than one frame builds.
    for _ in 0..600 {
        gpu.world.add(Transform::from_xyz(0.0, -3.0, 0.0), Mesh::plane(0.1), Material::default());
    }
    let view = gpu.lone_view(32, yard.camera);
    gpu.view(view).settings.gi = Some(GiMode::Raster);
    let expected = mean(&gpu.radiance(view));

    gpu.view(view).settings.gi = Some(GiMode::Auto);
    let mut builds = vec![0];
    while lit_frame(&mut gpu, view, expected) == (GiPath::Raster, Some(GiFallback::WarmingUp)) {
        builds.push(gpu.renderer.statistics().structure_builds);
    }
    assert!(builds.len() > 2 && builds.windows(2).all(|pair| pair[1] - pair[0] < 300), "builds: {builds:?}");
    assert_eq!(lit_frame(&mut gpu, view, expected), (GiPath::RayTraced, None));

    let lamp = gpu.world.spawn((Transform::from_xyz(0.0, 3.0, 0.0), PointLight::new(1.0)));
    for _ in 0..4 {
        assert_eq!(lit_frame(&mut gpu, view, expected), (GiPath::Raster, Some(GiFallback::LocalShadowLights)));
    }
    assert_eq!(gpu.stack(view).ray_tracing, RayTracingReadiness::Ready, "so the fallback ends at once");
    gpu.view(view).settings.local_shadows = Some(LocalShadows::OFF);
    assert_eq!(lit_frame(&mut gpu, view, expected), (GiPath::RayTraced, None));
    gpu.world.despawn(lamp).unwrap();
    gpu.view(view).settings.reference = Some(true);
    assert_eq!(lit_frame(&mut gpu, view, expected), (GiPath::RayTraced, None));
    let settings = &mut gpu.view(view).settings;
    settings.reference = None;
    settings.gi = Some(GiMode::Raster);
    assert_eq!(lit_frame(&mut gpu, view, expected), (GiPath::Raster, None));
}

#[test]
fn rays_that_are_not_requested_cost_nothing_and_are_let_go() {
    let held = |has_rays| {
        let mut gpu = Gpu::with(|options| {
            options.test_limits.ray_tracing = has_rays;
            options.has_fixed_views = false;
        });
        let room = cornell(&mut gpu.world, Transform::IDENTITY, Source::Panel);
        let view = gpu.traced_view(16, room.camera, 1);
        gpu.view(view).settings.gi = Some(GiMode::Raster);
        let memory = gpu.settled_memory();
        let statistics = gpu.renderer.statistics();
        assert_eq!(statistics.structure_builds, 0);
        (gpu, view, (memory, statistics.pipelines))
    };
    let (mut gpu, view, with_rays) = held(true);
    assert_eq!(with_rays, held(false).2);

    let rounds = [0, 1].map(|_| {
        gpu.view(view).settings.gi = Some(GiMode::RayTraced);
        let traced = gpu.settled_memory();
        gpu.view(view).settings.gi = Some(GiMode::Raster);
        gpu.frame();
        assert!(traced.0 > with_rays.0.0 + 10);
        gpu.settled_memory()
    });
    // What stays is the ray-tracing pipeline's table of shaders.
    assert!(rounds[0].0 <= with_rays.0.0 + 1, "{} resources, and {} before", rounds[0].0, with_rays.0.0);
    assert_eq!(rounds[1], rounds[0]);
}

#[test]
fn a_complete_frame_reports_its_progress() {
    let mut gpu = Gpu::new();
    let room = cornell(&mut gpu.world, Transform::IDENTITY, Source::Panel);
    gpu.traced_view(8, room.camera, 5);
    let reports = Arc::new(Mutex::new(Vec::new()));
    let noted = reports.clone();
    gpu.renderer.on_progress(move |done, all| noted.lock().unwrap().push((done, all)));
    gpu.frame();
    assert_eq!(*reports.lock().unwrap(), [(0, 5), (1, 5), (2, 5), (3, 5)]);
}

#[test]
fn builds_and_rays_cut_into_short_submissions_draw_the_same_bytes() {
    let [(whole, few), (cut, many)] = [u64::MAX, 5000].map(|nanoseconds| {
        let mut gpu = Gpu::with(|options| options.test_limits.submission_nanoseconds = nanoseconds);
        let room = cornell(&mut gpu.world, Transform::IDENTITY, Source::Panel);
        for x in [-0.5, 0.0, 0.5] {
            gpu.world.add(Transform::from_xyz(x, 0.3, -0.5), Mesh::uv_sphere(0.2, 32, 16), patterned());
        }
        let view = gpu.reference_view(64, room.camera, 2);
        (gpu.color(view), gpu.renderer.statistics().submissions)
    });
    assert!(many > 10 * few, "{many} submissions against {few}");
    assert_detailed(&whole);
    assert_same(&cut, &whole, "in short submissions");
}
