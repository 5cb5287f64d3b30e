//! Shadow catchers, and the shadows of an environment by raster.

use crate::support::*;
use farview::{Environment, GiMode, RenderViewId, prelude::*};

fn views_by_each_path(gpu: &mut Gpu, size: u32) -> [RenderViewId; 3] {
    [(GiMode::Raster, false), (GiMode::RayTraced, false), (GiMode::RayTraced, true)].map(|(gi, is_reference)| {
        let view = gpu.lone_view(size, overhead(6.0));
        let settings = &mut gpu.view(view).settings;
        settings.gi = Some(gi);
        settings.reference = Some(is_reference);
        settings.samples = Some(64);
        settings.environment_shadows = Some(true);
        view
    })
}

/// The mean of one channel over a square of a 12x12 grid, whose corner is given in 24ths.
fn around(picture: &farview::Pixels<[f32; 4]>, x: i32, y: i32, channel: usize) -> f32 {
    let side = picture.width / 12;
    let [x, y] = [x, y].map(|corner| corner * side as i32 / 2);
    let square = picture.crop(farview::Rect::new(x, y, side, side));
    square.data.iter().map(|pixel| pixel[channel]).sum::<f32>() / (side * side) as f32
}

#[test]
fn a_catcher_is_as_opaque_as_the_share_of_light_that_is_hidden() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(20.0), Material::shadow_catcher());
    gpu.world.add(Transform::from_xyz(0.0, 2.0, 0.0), PrimitiveShape::Plane, matte(Color::BLACK));
    // One sun gives three times the light of the other.
    for (azimuth, lux) in [(0.0, 3000.0), (180.0, 1000.0)] {
        let sun = gpu.world.add_sun(direction(45.0, azimuth));
        gpu.world.get_mut::<DirectionalLight>(sun).unwrap().illuminance = lux;
    }
    for view in views_by_each_path(&mut gpu, 24) {
        let radiance = gpu.radiance(view);
        let opacities = [(3, 11), (19, 11), (11, 11), (11, 2)].map(|(x, y)| around(&radiance, x, y, 3));
        for (opacity, expected) in opacities.into_iter().zip([0.75, 0.25, 1.0, 0.0]) {
            assert!((opacity - expected).abs() < 0.05, "{opacities:?} in {view:?}");
        }
        assert!(radiance.data.iter().all(|pixel| pixel[0] < 1e-3), "a shadow is black");
        assert!(radiance.at(11, 2)[3] < 1e-6, "it leaves no veil");
    }
}

/// A black cube on a floor, under a bright panel towards -X. Returns the floor.
fn add_cube_under_panel(gpu: &mut Gpu) -> Entity {
    let is_panel = |texel: usize| (14..18).contains(&(texel % 64)) && (6..10).contains(&(texel / 64));
    let texels = Vec::from_iter((0..64 * 32).map(|texel| [if is_panel(texel) { 200.0 } else { 0.2 }; 3]));
    gpu.world.spawn((Lighting::environment(Environment::from_rgb(64, 32, &texels).unwrap(), 1.0),));
    let floor = gpu.world.add(Transform::IDENTITY, Mesh::plane(20.0), matte(GREY));
    gpu.world.add(
        Transform::from_xyz(0.0, 0.75, 0.0).with_scale(DVec3::splat(1.5)),
        PrimitiveShape::Cube,
        matte(Color::BLACK),
    );
    floor
}

#[test]
fn an_environments_shadow_stays_in_its_place_in_a_view_two_pixels_high() {
    let mut gpu = Gpu::new();
    add_cube_under_panel(&mut gpu);
    let target = gpu.add_target(64, 2);
    // The view is 2.4 m wide, and its right end is in the cube's shadow.
    let view = gpu.add_view(target, farview::Viewport::FULL, overhead(0.075));
    let [open, shadowed] = [false, true].map(|has_shadows| {
        gpu.view(view).settings.environment_shadows = Some(has_shadows);
        gpu.radiance(view)
    });
    let [left, right] = [2, 63].map(|x| shadowed.at(x, 0)[0] / open.at(x, 0)[0]);
    assert!(left > 0.95 && right < 0.5, "{left} and {right} of the light arrives");
}

#[test]
fn an_environments_bright_part_casts_the_references_soft_shadow() {
    let mut gpu = Gpu::new();
    let floor = add_cube_under_panel(&mut gpu);
    let [raster, _, reference] = views_by_each_path(&mut gpu, 48);
    gpu.view(raster).settings.anti_aliasing = Some(farview::AntiAliasing::Taa);
    gpu.view(raster).settings.samples = Some(8);
    gpu.view(reference).settings.anti_aliasing = Some(farview::AntiAliasing::Taa);

    // The light on a floor, and then the opacity of a catcher.
    for channel in [0, 3] {
        let [drawn, expected] = [raster, reference].map(|view| gpu.radiance(view));
        let blocks =
            |picture| Vec::from_iter((0..144).map(|block| around(picture, block % 12 * 2, block / 12 * 2, channel)));
        let [drawn, expected] = [&drawn, &expected].map(blocks);
        let brightest = expected.iter().copied().fold(0.0, f32::max);
        let errors = Vec::from_iter(drawn.iter().zip(&expected).map(|(a, b)| (a - b).abs() / brightest));
        let is_shadow = |value: &&f32| if channel == 0 { **value < 0.4 * brightest } else { **value > 0.6 };
        assert!(expected.iter().filter(is_shadow).count() > 12, "there is more than the cube");
        let worst = errors.iter().copied().fold(0.0, f32::max);
        let mean = errors.iter().sum::<f32>() / 144.0;
        assert!(worst < 0.2 && mean < 0.025, "{worst} at worst and {mean} on average, in channel {channel}");
        gpu.world.get_mut::<MeshRenderer>(floor).unwrap().material = Material::shadow_catcher().into();
    }
}
