//! Depth of field and motion blur, against the reference path tracer.

use crate::support::*;
use farview::{AntiAliasing, DepthOfField, MotionBlur, Pixels, RenderViewId, prelude::*};

const SIZE: usize = 96;

/// A view along -Z from the origin.
fn add_view(gpu: &mut Gpu, is_reference: bool, samples: u32) -> RenderViewId {
    let view = gpu.lone_view(SIZE as u32, Transform::IDENTITY);
    let settings = &mut gpu.view(view).settings;
    unexposed(settings);
    settings.reference = Some(is_reference);
    settings.anti_aliasing = Some(AntiAliasing::Taa);
    settings.samples = Some(samples);
    view
}

/// A glowing card at a depth, with a place and a size that are in proportion to that.
fn add_card(gpu: &mut Gpu, x: f64, depth: f64, size: f64, color: Color) -> Entity {
    let place = upright(x * depth, 0.0, -depth).with_scale(DVec3::splat(size * depth));
    gpu.world.add(place, PrimitiveShape::Plane, glowing(color, 1.0))
}

fn colors(radiance: &Pixels<[f32; 4]>) -> Vec<DVec3> {
    radiance.data.iter().map(|&pixel| vector(pixel)).collect()
}

fn error(a: &[DVec3], b: &[DVec3]) -> f64 {
    (a.iter().zip(b).map(|(a, b)| a.distance_squared(*b)).sum::<f64>() / (3 * a.len()) as f64).sqrt()
}

#[test]
fn depth_of_field_is_that_of_a_thin_lens() {
    let mut gpu = Gpu::new();
    add_card(&mut gpu, -0.25, 1.0, 0.3, Color::RED);
    add_card(&mut gpu, 0.0, 2.0, 0.4, Color::GREEN);
    add_card(&mut gpu, 0.25, 8.0, 0.5, Color::BLUE);
    let views = [add_view(&mut gpu, false, 8), add_view(&mut gpu, true, 64)];
    let sharp = colors(&gpu.radiance(views[0]));
    views.iter().for_each(|&view| gpu.view(view).settings.depth_of_field = Some(DepthOfField::new(2.0, 0.4)));
    let [drawn, reference] = views.map(|view| colors(&gpu.radiance(view)));
    let errors = [error(&drawn, &reference), error(&sharp, &reference)];
    assert!(errors[0] < 0.025 && errors[1] > 0.06, "{errors:?}");
    // The edge of the card that is in focus stays sharp against what lies behind it.
    let edge = |picture: &[DVec3]| Vec::from_iter((60..72).map(|x| picture[SIZE / 2 * SIZE + x].y));
    assert!(edge(&drawn).iter().zip(edge(&sharp)).all(|(a, b)| (a - b).abs() < 0.05), "{:?}", edge(&drawn));
}

#[test]
fn motion_blur_is_the_mean_over_the_shutter() {
    let mut gpu = Gpu::new();
    add_card(&mut gpu, 0.0, 4.0, 0.8, Color::BLUE);
    let card = add_card(&mut gpu, 0.0, 2.0, 0.4, Color::RED);
    let place = |gpu: &mut Gpu, frames: f64| gpu.world.get_mut::<Transform>(card).unwrap().translation.x = frames;

    let view = add_view(&mut gpu, true, 4);
    let mut reference = vec![DVec3::ZERO; SIZE * SIZE];
    for step in 0..16 {
        place(&mut gpu, (f64::from(step) - 7.5) / 32.0);
        reference.iter_mut().zip(colors(&gpu.radiance(view))).for_each(|(sum, color)| *sum += color / 16.0);
    }
    gpu.renderer.destroy_view(view).unwrap();

    let view = add_view(&mut gpu, false, 8);
    gpu.view(view).settings.motion_blur = Some(MotionBlur::new(0.5));
    place(&mut gpu, -1.0);
    gpu.frame();
    place(&mut gpu, 0.0);
    let [moving, still] = [(); 2].map(|()| colors(&gpu.radiance(view)));
    let errors = [error(&moving, &reference), error(&still, &reference)];
    assert!(errors[0] < 0.025 && errors[1] > 0.06, "{errors:?}");
}
