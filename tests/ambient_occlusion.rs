//! Ambient occlusion, against the share of the sky that a point sees.

use crate::support::*;
use farview::{AmbientOcclusion, AntiAliasing, RenderViewId, ViewCamera, prelude::*};

/// So dark and matte that no light comes back from what occludes.
fn soot() -> Material {
    matte(Color::rgb(0.01, 0.01, 0.01))
}

/// Each point that a view sees, with the share of the ambient light that is left to it.
fn openness(gpu: &mut Gpu, view: RenderViewId, occlusion: AmbientOcclusion) -> Vec<(DVec3, f64)> {
    gpu.view(view).settings.ambient_occlusion = None;
    let open = gpu.outputs(view);
    let projection = gpu.projection(view);
    gpu.view(view).settings.ambient_occlusion = Some(occlusion);
    let shares = gpu
        .radiance(view)
        .data
        .into_iter()
        .zip(&open.radiance.data)
        .map(|(occluded, open)| f64::from(occluded[0] / open[0]));
    let points = open.depth.pixels().map(|(at, depth)| projection.unproject(at, depth.into()));
    points.zip(shares).filter(|(point, _)| point.is_finite()).collect()
}

#[test]
fn nothing_flat_or_convex_occludes_itself_at_any_angle_or_distance() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(4000.0), soot());
    gpu.world.add(Transform::from_xyz(0.0, 50.0, 0.0), Mesh::uv_sphere(1.0, 48, 24), soot());
    gpu.world.spawn((Lighting::ambient(Color::WHITE, 1e4),));
    let view = gpu.lone_view(96, Transform::IDENTITY);
    let at_ball = Transform::from_xyz(0.0, 50.0, 2.5);
    for camera in [from(0.1, 0.3, 2.0).into(), from(3.0, 9.0, 1.0).into(), overhead(3.0), at_ball.into()] {
        gpu.view(view).camera = camera;
        let seen = openness(&mut gpu, view, AmbientOcclusion::default());
        let dimmed: Vec<_> = seen.iter().filter(|(_, share)| *share < 0.98).collect();
        assert!(seen.len() > 3000 && dimmed.is_empty(), "{} of {}: {:?}", dimmed.len(), seen.len(), dimmed.first());
    }
}

#[test]
fn a_wall_hides_half_the_sky_from_its_foot_and_none_beyond_the_radius() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(40.0), soot());
    gpu.world.add(upright(0.0, 0.0, 0.0), Mesh::plane(40.0), soot());
    gpu.world.spawn((Lighting::ambient(Color::WHITE, 1e4),));
    let view = gpu.lone_view(256, Transform::IDENTITY);
    for camera in [Camera::perspective(40.0), Camera::orthographic(5.0)] {
        gpu.view(view).camera = ViewCamera::Fixed(camera, from(0.0, 5.0, 5.0));
        for strength in [1.0, 0.5] {
            let seen = openness(
                &mut gpu,
                view,
                changed(AmbientOcclusion::new(0.6), |occlusion| occlusion.strength = strength),
            );
            let mean = |from_corner: std::ops::Range<f64>| {
                let inside =
                    seen.iter().filter(|(point, _)| point.x.abs() < 1.5 && from_corner.contains(&(point.y + point.z)));
                inside.clone().map(|(_, share)| share).sum::<f64>() / inside.count() as f64
            };
            let hidden =
                [0.02..0.08, 0.15..0.25, 0.4..0.5, 0.7..9.0].map(|band| (1.0 - mean(band)) / f64::from(strength));
            assert!(
                (0.36..0.52).contains(&hidden[0]) && hidden.is_sorted_by(|a, b| a > b) && hidden[3] == 0.0,
                "{hidden:?}"
            );
        }
    }
}

#[test]
fn it_leaves_direct_light_alone_and_has_no_seam_between_bands() {
    let pictures = [u32::MAX, 4000].map(|band_pixels| {
        let mut gpu = Gpu::with(|options| options.test_limits.band_pixels = band_pixels);
        let yard = gpu.world.add_yard(Transform::IDENTITY);
        let lighting = gpu.world.remove::<Lighting>(yard.lights).unwrap();
        gpu.world.spawn((from(1.0, 2.0, -1.0), PointLight::new(900.0)));
        let veil = changed(Material::diffuse(Color::rgba(1.0, 0.0, 0.0, 0.4)), |veil| {
            veil.alpha_mode = farview::AlphaMode::Blend
        });
        gpu.world.add(upright(0.0, 0.5, 1.0), PrimitiveShape::Plane, veil);
        let view = gpu.lone_view(96, yard.camera);
        let direct = gpu.radiance(view);
        gpu.view(view).settings.ambient_occlusion = Some(AmbientOcclusion::default());
        assert_same(&gpu.radiance(view), &direct, "without ambient light");

        gpu.world.insert(yard.lights, (lighting,)).unwrap();
        *gpu.world.project_settings_mut() = changed(RenderSettings::polished(), |settings| {
            settings.exposure = farview::Exposure::AUTO;
            settings.anti_aliasing = AntiAliasing::Taa;
            settings.samples = 3;
        });
        gpu.outputs(view)
    });
    pictures[1].assert_same_as(&pictures[0], "every effect in bands");
}
