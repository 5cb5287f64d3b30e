//! Levels of detail are wrong by no more than they say, and culling what is hidden changes nothing.

use crate::{rasterizers::Mode, support::*};
use farview::{
    AlphaMode, AntiAliasing, ColorSpace, MaterialTexture, MeshHandle, Pixels, ShadowSettings, ViewCamera, prelude::*,
};

/// A closed lump about a metre in radius, with ripples of several sizes and a seam in its UVs.
fn rock() -> Mesh {
    let ball = Mesh::uv_sphere(1.0, 192, 96);
    let bumped = |&at: &[f32; 3]| {
        let at = vector(at);
        let ripple = |octave: i32| {
            (at.dot(direction(f64::from(octave) * 50.0, f64::from(octave) * 77.0)) * 2_f64.powi(octave)).sin()
                / 2_f64.powi(octave)
        };
        (at * (1.0 + 0.1 * (1..6).map(ripple).sum::<f64>())).as_vec3().into()
    };
    let lump = Mesh::from_positions(ball.positions().iter().map(bumped).collect(), ball.indices().to_vec()).unwrap();
    lump.with_normals(ball.normals().unwrap().to_vec()).unwrap().with_uvs(ball.uvs().unwrap().to_vec()).unwrap()
}

/// The least and greatest of `value` within `reach` pixels of one.
fn around<T: Copy + PartialEq>(
    picture: &Pixels<T>,
    at: farview::glam::DVec2,
    reach: i32,
    value: impl Fn(T) -> f64,
) -> [f64; 2] {
    let steps = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| (x, y)));
    let near = steps.filter_map(|(x, y)| picture.get((at.x as i32 + x) as u32, (at.y as i32 + y) as u32));
    near.map(value).fold([f64::MAX, f64::MIN], |[least, most], value| [least.min(value), most.max(value)])
}

#[test]
fn a_simplified_mesh_has_no_cracks_and_its_outline_and_texture_are_within_the_bound_at_any_distance() {
    let mut gpu = Gpu::new();
    let checks = texture(16, ColorSpace::Srgb, |x, y| [((x + y) % 2 * 255) as u8, 0, 255, 255]);
    let mut sharp = MaterialTexture::new(checks);
    sharp.sampler.mag_filter = farview::Filter::Nearest;
    sharp.sampler.min_filter = farview::Filter::Nearest;
    sharp.sampler.mipmap_filter = None;
    gpu.world.add(Transform::IDENTITY.with_scale(DVec3::new(1.0, 0.7, -1.3)), rock(), screen(sharp));
    let view = gpu.lone_view(160, Transform::IDENTITY);
    unexposed(&mut gpu.view(view).settings);
    let mut simplified = [0, 0];
    for step in 0..12 {
        let eye = direction(f64::from(step) * 7.9, f64::from(step) * 47.0) * (1.6 + 0.2 * 1.6_f64.powi(step));
        let camera = if step == 5 { Camera::orthographic(5.0) } else { Camera::perspective(70.0) };
        gpu.view(view).camera = ViewCamera::Fixed(camera, from(eye.x, eye.y, eye.z));
        gpu.view(view).settings.detail_error = Some(0.0);
        // Reading ids or depths would turn levels of detail off.
        let (exact_color, exact) = gpu.color_and_radiance(view, Frame::complete(0.0));
        for (index, bound) in [1_u8, 4].into_iter().enumerate() {
            gpu.view(view).settings.detail_error = Some(bound.into());
            let (seen_color, seen) = gpu.color_and_radiance(view, Frame::complete(0.0));
            let mut slipped = 0;
            let mut covered = 0;
            for ((at, [.., coverage]), color) in seen.pixels().zip(&seen_color.data) {
                // Back faces are culled, so the background shows through any crack.
                let [least, most] = around(&exact, at, bound.into(), |pixel| pixel[3].into());
                assert!((least..=most).contains(&coverage.into()), "{at} from {eye} with a bound of {bound}");
                let [least, most] = around(&exact_color, at, bound.into(), |color| color[0].into());
                slipped += usize::from(!(least..=most).contains(&color[0].into()));
                covered += usize::from(coverage != 0.0);
            }
            // Checks at the poles are narrower than a pixel, and may fall between the neighbours' centres.
            assert!(slipped <= covered / 1000, "{slipped} of {covered} from {eye} with a bound of {bound}");
            simplified[index] += seen.data.iter().zip(&exact.data).filter(|(a, b)| a != b).count();
        }
    }
    assert!(simplified[0] > 0 && simplified[1] > simplified[0], "{simplified:?}");
}

#[test]
fn nothing_tears_where_two_meshes_meet_or_where_a_part_cannot_be_simplified() {
    let mut gpu = Gpu::new();
    let rock = rock();
    let (upper, lower) = rock.indices().split_at(rock.indices().len() / 6 * 3);
    for half in [upper, lower] {
        // Near +X every triangle has UVs of its own, so no edge there can be collapsed.
        let positions: Vec<[f32; 3]> = half.iter().map(|&vertex| rock.positions()[vertex as usize]).collect();
        let uv = |index: usize| if positions[index / 3 * 3][0] > 0.3 { [(index / 3) as f32, 0.0] } else { [0.0; 2] };
        let uvs = (0..half.len()).map(uv).collect();
        let mesh = Mesh::from_positions(positions, (0..half.len() as u32).collect()).unwrap().with_uvs(uvs).unwrap();
        gpu.world.add(
            Transform::IDENTITY,
            mesh,
            changed(Material::default(), |inside_too| inside_too.double_sided = true),
        );
    }
    gpu.world.spawn((Transform::IDENTITY, changed(PointLight::new(100.0), |lamp| lamp.casts_shadows = false)));
    let view = gpu.lone_view(200, Transform::IDENTITY);
    let mut simplified = 0;
    for way in [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z] {
        gpu.view(view).camera =
            ViewCamera::Fixed(Camera::perspective(100.0), Transform::IDENTITY.looking_at(way, DVec3::Y));
        let [exact, coarse] = [0.0, 64.0].map(|bound| {
            gpu.view(view).settings.detail_error = Some(bound);
            gpu.radiance(view)
        });
        assert_eq!(coarse.count([0.0; 4]), 0, "towards {way}");
        simplified += exact.data.iter().zip(&coarse.data).filter(|(a, b)| a != b).count();
    }
    // Reading depths would turn levels of detail off, and radiance shows only the changes that half floats can hold.
    assert!(simplified > 6 * 200 * 200 / 10, "only {simplified} pixels, under a tenth, show a simplified surface");
}

#[test]
fn a_bound_of_zero_draws_the_mesh_itself() {
    let [with, without] = [false, true].map(|skips| {
        let mut gpu = Gpu::with(|options| options.skips_levels_of_detail = skips);
        gpu.world.add(Transform::IDENTITY, rock(), patterned());
        gpu.world.spawn((Lighting::default(),));
        let view = gpu.lone_view(96, from(1.0, 2.0, 3.0));
        gpu.view(view).settings.detail_error = Some(if skips { 8.0 } else { 0.0 });
        gpu.color(view)
    });
    assert_detailed(&with);
    assert_same(&with, &without, "colour");
}

#[test]
fn a_simplified_surface_is_not_shadowed_by_its_finer_self() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::uv_sphere(1.0, 128, 64), Material::default());
    let to_sun = direction(35.0, 60.0);
    gpu.world.add_sun(to_sun);
    let view = gpu.lone_view(48, from(0.5, 0.5, 2.5));
    for (size, detail_error) in [(2048, 1.0), (2048, 4.0), (64, 1.0)] {
        let settings = &mut gpu.view(view).settings;
        settings.shadows = Some(ShadowSettings::new(1, size, 4.0));
        settings.detail_error = Some(detail_error);
        let shadowed = gpu.radiance(view);
        gpu.view(view).settings.shadows = Some(ShadowSettings::OFF);
        let open = gpu.radiance(view);
        let brightest = open.data.iter().map(|pixel| pixel[0]).fold(0.0, f32::max);
        let sunny = shadowed.data.iter().zip(&open.data).filter(|(_, open)| open[0] > 0.35 * brightest);
        let sunny = Vec::from_iter(sunny.map(|(shadowed, open)| shadowed[0] / open[0]));
        assert!(sunny.len() > 300 && sunny.iter().all(|&light| light > 0.97), "{size} texels, {detail_error} pixels");
    }
}

/// Each frame of a camera that walks, cuts and turns among walls, rocks and specks, while things move and vanish.
fn walk(configure: impl FnOnce(&mut RendererOptions)) -> (Vec<Outputs>, bool) {
    let mut gpu = Gpu::with(configure);
    let mut random = fastrand::Rng::with_seed(3);
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let ball = MeshHandle::new(Mesh::uv_sphere(0.5, 32, 16));
    let grey = farview::MaterialHandle::default();
    let mut walls = Vec::new();
    for index in 0..600 {
        let at = DVec3::new(random.f64() - 0.5, random.f64() * 0.1, random.f64() - 0.5) * 16.0;
        let place = Transform::from_translation(at);
        let size = 0.01 + random.f64().powi(3);
        match index % 30 {
            0 => walls.push(gpu.world.add(place.with_scale(DVec3::new(3.0, 4.0, 0.1)), PrimitiveShape::Cube, &grey)),
            1..4 => _ = gpu.world.add(place.with_scale(DVec3::splat(size * 3.0)), &ball, &grey),
            _ => _ = gpu.world.add(place.with_scale(DVec3::splat(size)), PrimitiveShape::Cube, &grey),
        }
    }
    let veil = changed(Material::diffuse(Color::rgba(1.0, 0.0, 0.0, 0.6)), |veil| veil.alpha_mode = AlphaMode::Blend);
    gpu.world.add(Transform::from_xyz(1.0, 1.0, 1.0), PrimitiveShape::Cube, veil);
    let view = gpu.lone_view(70, yard.camera);
    let frame = |step: u32| {
        let eye = direction(8.0, f64::from(step / 3) * 130.0 + f64::from(step) * 2.0) * 7.0;
        let camera = if step / 3 == 2 { Camera::orthographic(9.0) } else { Camera::default() };
        gpu.world.insert(yard.camera, (from(eye.x, eye.y, eye.z), camera)).unwrap();
        gpu.world.despawn(walls.pop().unwrap()).unwrap();
        gpu.world.get_mut::<Transform>(walls[0]).unwrap().translation.x += 0.7;
        let settings = &mut gpu.view(view).settings;
        settings.anti_aliasing = (step > 9).then_some(AntiAliasing::Taa);
        settings.samples = Some(2);
        gpu.outputs(view)
    };
    let frames = (0..12).map(frame).collect();
    gpu.renderer.finish().unwrap();
    (frames, gpu.renderer.statistics().gpu_pass_seconds.contains_key("build HZB"))
}

#[test]
fn culling_what_is_hidden_changes_no_pixel_through_moves_and_cuts() {
    for (mode, atomics_64) in [(Mode::Compute, true), (Mode::Mixed, true), (Mode::VertexShaders, false)] {
        let [(expected, did_cull_anyway), (culled, did_cull)] = [u64::MAX, 0].map(|threshold| {
            walk(|options| {
                mode.apply(options);
                options.test_limits.occlusion_culling_from = Some(threshold);
                options.test_limits.atomics_64 &= atomics_64;
            })
        });
        assert_detailed(&expected[0].color);
        assert!(did_cull && !did_cull_anyway);
        for (step, (culled, expected)) in culled.iter().zip(&expected).enumerate() {
            culled.assert_same_as(expected, &format!("step {step} with {mode:?}"));
        }
    }
}

#[test]
fn a_speck_is_culled_only_if_it_covers_no_pixel_centre() {
    let mut gpu = Gpu::new();
    // The same specks as one meshlet, whose box covers many centres, and as an object each.
    let places: Vec<DVec3> = (0..64)
        .map(|index| DVec3::new(f64::from(index % 8) * 1.03 - 3.6, 0.0, f64::from(index / 8) * 0.97 - 3.4))
        .collect();
    let speck = Mesh::plane(0.125);
    let corners = places
        .iter()
        .flat_map(|at| speck.positions().iter().map(move |&corner| (*at + vector(corner)).as_vec3().into()));
    let indices = (0..64).flat_map(|index| speck.indices().iter().map(move |corner| corner + index * 4));
    let joined = gpu.world.add(
        Transform::IDENTITY,
        Mesh::from_positions(corners.collect(), indices.collect()).unwrap(),
        Material::default(),
    );
    let view = gpu.lone_view(8, overhead(8.0));
    let covered = |gpu: &mut Gpu| gpu.ids(view).data.iter().map(|&id| id != 0).collect::<Vec<_>>();
    let expected = covered(&mut gpu);
    assert!((4..60).contains(&expected.iter().filter(|&&is_covered| is_covered).count()));
    gpu.world.despawn(joined).unwrap();
    let speck = MeshHandle::new(speck);
    places.iter().for_each(|&at| _ = gpu.world.add(Transform::from_translation(at), &speck, Material::default()));
    assert_eq!(covered(&mut gpu), expected);
}
