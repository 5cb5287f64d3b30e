//! Every way of filling the visibility buffer gives nearly the same picture, no limit changes it, and none leaves a crack.

use crate::support::*;
use farview::{
    AlphaMode, ColorSpace, MaterialHandle, MaterialTexture, MeshHandle, Rasterizer, Rect, RenderObject, Snapshot,
    Statistics, Topology, ViewCamera, prelude::*, test_hooks::TestLimits,
};
use std::sync::LazyLock;

/// A way of drawing opaque triangles.
#[derive(Clone, Copy, Debug)]
pub enum Mode {
    Compute,
    MeshShaders,
    VertexShaders,
    /// The hardware draws the larger triangles, as it does on a desktop card.
    Mixed,
}

impl Mode {
    const ALL: [Self; 4] = [Self::Compute, Self::MeshShaders, Self::VertexShaders, Self::Mixed];

    pub fn apply(self, options: &mut RendererOptions) {
        match self {
            Self::Compute => options.rasterizer = Rasterizer::Compute,
            Self::MeshShaders => options.rasterizer = Rasterizer::Hardware,
            Self::VertexShaders => {
                options.rasterizer = Rasterizer::Hardware;
                options.test_limits.mesh_shaders = false;
            }
            Self::Mixed => options.test_limits.hardware_area = Some(16.0),
        }
    }
}

/// A yard strewn with enough objects of all sizes for several rounds of culling, seen by three views on one
/// target. The floor crosses their near planes and guard bands.
fn busy_scene(configure: impl FnOnce(&mut RendererOptions)) -> (Vec<Outputs>, Statistics) {
    let mut gpu = Gpu::with(configure);
    let mut rng = fastrand::Rng::with_seed(1);
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    gpu.world.add(Transform::from_xyz(0.0, -0.01, 0.0), Mesh::plane(5000.0), patterned());
    gpu.world.add(Transform::from_xyz(0.0, 1.5, -1.0), PrimitiveShape::Sphere, patterned());
    let leaf = MeshRenderer::with_material(PrimitiveShape::Plane, changed(patterned(), |m| m.double_sided = true));
    let leaves = (0..4300).map(|_| {
        let mut random = || DVec3::from_array([(); 3].map(|()| rng.f64() * 2.0 - 1.0));
        let translation = random() * DVec3::new(6.0, 1.0, 6.0);
        let rotation = DQuat::from_scaled_axis(random() * 3.0);
        (Transform { translation, rotation, scale: random() * 0.25 }, leaf.clone())
    });
    gpu.world.spawn_children(yard.root, leaves).unwrap();

    add_see_through_things(&mut gpu.world);

    let target = gpu.add_target(256, 150);
    let views = [
        gpu.add_view(target, Rect::new(0, 0, 171, 150), yard.camera),
        gpu.add_view(target, Rect::new(171, 0, 85, 75), overhead(7.0)),
        gpu.add_view(target, Rect::new(171, 75, 85, 75), from(-0.3, 0.2, 2.0)),
    ];
    let outputs = views.map(|view| gpu.outputs(view)).into();
    gpu.renderer.finish().unwrap();
    (outputs, gpu.renderer.statistics())
}

/// A cut-out, a blended ball with both its sides, and a fan of lines.
fn add_see_through_things(world: &mut World) {
    let ramp = Some(MaterialTexture::new(texture(16, ColorSpace::Srgb, |x, y| [255, 200, 90, ((x ^ y) * 16) as u8])));
    for (x, alpha_mode) in [(-0.9, AlphaMode::Mask(0.5)), (0.3, AlphaMode::Blend)] {
        let material = changed(Material::default(), |material| {
            material.albedo_texture = ramp.clone();
            material.alpha_mode = alpha_mode;
            material.double_sided = true;
        });
        world.add(Transform::from_xyz(x, 1.0, 1.2), Mesh::uv_sphere(0.5, 8, 6), material);
    }
    let ends = (0..20_u8).flat_map(|index| [[0.0, 1.2, 0.0], [f32::from(index) - 9.5, 0.6, 8.0]]).collect();
    world.add(Transform::IDENTITY, Mesh::from_topology(Topology::Lines, ends, (0..40).collect()).unwrap(), patterned());
}

/// The busy scene in each mode, under no limit.
static USUAL: LazyLock<[(Vec<Outputs>, Statistics); 4]> =
    LazyLock::new(|| Mode::ALL.map(|mode| busy_scene(|options| mode.apply(options))));

/// Under these limits, a mode must draw the very bytes that it does without them.
#[track_caller]
fn assert_mode_draws_its_usual_bytes(mode: Mode, limit: impl Fn(&mut TestLimits)) -> Statistics {
    let (outputs, statistics) = busy_scene(|options| {
        mode.apply(options);
        limit(&mut options.test_limits);
    });
    for (index, (actual, usual)) in outputs.iter().zip(&USUAL[mode as usize].0).enumerate() {
        actual.assert_same_as(usual, &format!("view {index} by {mode:?}"));
    }
    statistics
}

#[track_caller]
fn assert_draws_the_usual_bytes(limit: impl Fn(&mut TestLimits)) -> [Statistics; 4] {
    Mode::ALL.map(|mode| assert_mode_draws_its_usual_bytes(mode, &limit))
}

#[test]
fn the_modes_differ_in_under_a_thousandth_of_the_pixels() {
    let by_compute = &USUAL[Mode::Compute as usize].0;
    for (mode, (views, statistics)) in Mode::ALL.iter().zip(&*USUAL) {
        let uses_hardware = statistics.gpu_pass_seconds.contains_key("hardware raster");
        assert_eq!(uses_hardware, !matches!(mode, Mode::Compute), "{mode:?}");
        let mut pixels = 0;
        let mut different = 0;
        for (actual, expected) in views.iter().zip(by_compute) {
            assert_detailed(&actual.color);
            let differs = |&at: &usize| {
                actual.ids.data[at] != expected.ids.data[at]
                    || actual.depth.data[at] != expected.depth.data[at]
                    || steps_between(actual.color.data[at], expected.color.data[at]) > 1
            };
            pixels += actual.ids.data.len();
            different += (0..actual.ids.data.len()).filter(differs).count();
        }
        assert!(different * 1000 < pixels, "{mode:?}: {different} of {pixels} pixels differ");
    }
}

#[test]
fn a_device_without_64_bit_atomics_draws_the_usual_bytes() {
    for mode in [Mode::Compute, Mode::VertexShaders] {
        assert_mode_draws_its_usual_bytes(mode, |limits| limits.atomics_64 = false);
    }
}

#[test]
fn full_triangle_lists_drop_nothing() {
    let statistics = assert_draws_the_usual_bytes(|limits| limits.triangles = 8);
    assert!(statistics.iter().all(|statistics| statistics.list_overflows > 0), "a mode had no list overflow");
}

#[test]
fn a_frame_cut_into_short_submissions_draws_the_usual_bytes() {
    let cut = assert_draws_the_usual_bytes(|limits| limits.submission_nanoseconds = 20_000);
    for (cut, (_, whole)) in cut.iter().zip(&*USUAL) {
        assert!(whole.submissions <= whole.frames && cut.submissions > 10 * whole.submissions, "{cut:?}");
    }
}

#[test]
fn culling_in_many_rounds_draws_the_usual_bytes() {
    assert_draws_the_usual_bytes(|limits| limits.groups = 100);
}

#[test]
fn views_cut_into_batches_and_bands_draw_the_usual_bytes() {
    assert_draws_the_usual_bytes(|limits| {
        limits.batch_bytes = 1;
        limits.band_pixels = 5000;
        limits.layers = 1;
    });
}

#[test]
fn every_limit_at_once_draws_the_usual_bytes() {
    assert_draws_the_usual_bytes(|limits| {
        limits.groups = 100;
        limits.triangles = 2000;
        limits.batch_bytes = 1;
        limits.band_pixels = 13_000;
    });
}

fn in_each_mode(test: impl Fn(&mut Gpu, Mode)) {
    for mode in Mode::ALL {
        test(&mut Gpu::with(|options| mode.apply(options)), mode);
    }
}

#[test]
fn a_closed_mesh_has_no_holes_from_any_distance() {
    in_each_mode(|gpu, mode| {
        // Back faces are culled, so the background shows through any crack.
        gpu.world.add(Transform::IDENTITY, Mesh::uv_sphere(1.0, 96, 48), Material::default());
        let view = gpu.lone_view(128, Transform::IDENTITY);
        for step in 0..14 {
            let eye = direction(f64::from(step) * 6.9, f64::from(step) * 47.0) * (1.0 + 0.15 * 1.55_f64.powi(step));
            gpu.view(view).camera = from(eye.x, eye.y, eye.z).into();
            let projection = gpu.projection(view);
            for (at, id) in gpu.ids(view).pixels() {
                let miss = eye.reject_from(projection.unproject(at, 1.0) - eye).length();
                assert!((miss - 1.0).abs() < 0.01 || (id != 0) == (miss < 1.0), "{mode:?} from {eye} at {at}");
            }
        }
    });
}

#[test]
fn a_closed_mesh_has_no_holes_from_inside_or_where_the_near_plane_cuts_it() {
    in_each_mode(|gpu, mode| {
        let mesh = MeshHandle::default();
        let mut rng = fastrand::Rng::with_seed(2);
        gpu.world.add(Transform::IDENTITY, &mesh, changed(Material::default(), |m| m.double_sided = true));
        let view = gpu.lone_view(96, Transform::IDENTITY);
        // The camera stays farther from the walls than the near plane's corners reach.
        for (closed, room) in
            [(Mesh::cube(), 0.3), (Mesh::uv_sphere(0.5, 48, 24), 0.17), (Mesh::uv_sphere(900.0, 5, 3), 99.0)]
        {
            mesh.replace(closed);
            for _ in 0..6 {
                let [at, turn] = [(); 2].map(|()| DVec3::from_array([(); 3].map(|()| rng.f64() * 2.0 - 1.0)));
                let pose = Transform::from_translation(at * room).with_rotation(DQuat::from_scaled_axis(turn * 3.0));
                gpu.view(view).camera = ViewCamera::Fixed(Camera::perspective(90.0), pose);
                assert_eq!(gpu.ids(view).count(0), 0, "{mode:?} in {:?} at {pose:?}", mesh.get());
            }
        }

        // Through the hole that the near plane cuts, the far wall shows.
        mesh.replace(Mesh::uv_sphere(0.5, 48, 24));
        gpu.view(view).camera = from(0.1, 0.2, 0.553).into();
        let depth = gpu.depth(view);
        assert!(depth.data.iter().all(|depth| (0.0999..1.1).contains(depth)), "{mode:?}");
        assert!(depth.middle() > 1.0 && depth.at(0, 0) < 0.2);
    });
}

#[test]
fn a_huge_floor_reaches_the_horizon_at_its_true_depth() {
    in_each_mode(|gpu, mode| {
        let mesh = MeshHandle::default();
        gpu.world.add(Transform::IDENTITY, &mesh, Material::default());
        let view = gpu.lone_view(96, from(3.0, 1.7, 9.0));
        let projection = gpu.projection(view);
        for size in [2e3, 1e5] {
            mesh.replace(Mesh::plane(size));
            for (at, depth) in gpu.depth(view).pixels() {
                let expected = 1.7 / (1.7 - projection.unproject(at, 1.0).y);
                let what = format!("{mode:?}, {size} m, at {at}: {depth} and not {expected}");
                if expected < 0.0 {
                    assert_eq!(depth, f32::INFINITY, "{what}");
                } else if expected < f64::from(size) / 4.0 {
                    // Corners that far off are rounded by this much in f32.
                    let height_error = (f64::from(depth) / expected - 1.0).abs() * 1.7;
                    assert!(height_error < f64::from(size) * 1.2e-7, "{what}");
                }
            }
        }
    });
}

#[test]
fn coplanar_objects_resolve_by_their_keys_and_not_by_their_order() {
    in_each_mode(|gpu, mode| {
        let tile = |key| RenderObject::new(key, Mesh::plane(2.0).into(), MaterialHandle::default(), Default::default());
        let mut list = [3, 900, 41, 7].map(tile);
        let view = gpu.lone_view(64, yard_pose());
        for _ in 0..3 {
            list.rotate_left(1);
            gpu.view(view).snapshot = Some(Snapshot::from_objects(&list, &[]).unwrap());
            let ids = gpu.ids(view);
            assert!(ids.count(901) > 200 && ids.count(901) + ids.count(0) == 64 * 64, "{mode:?}");
        }
    });
}

#[test]
fn the_order_of_opaque_objects_does_not_change_the_picture() {
    let mut gpu = Gpu::new();
    let view = gpu.lone_view(96, yard_pose());
    let mut order: Vec<u8> = (0..90).collect();
    let pictures = [1, 2].map(|seed| {
        fastrand::Rng::with_seed(seed).shuffle(&mut order);
        gpu.world = World::new();
        for &index in &order {
            let axis = direction(f64::from(index) * 37.0, f64::from(index) * 11.0);
            let at = Transform::from_translation(axis).with_rotation(DQuat::from_scaled_axis(axis));
            gpu.world.add(at, PrimitiveShape::Cube, glowing(Color::WHITE, f32::from(index) * 9.0));
        }
        gpu.color(view)
    });
    assert_detailed(&pictures[0]);
    assert_same(&pictures[1], &pictures[0], "another order");
}
