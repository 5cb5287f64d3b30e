//! A picture over a transparent background, composited as an image editor does it: in encoded values.

use crate::{
    support::*,
    translucency::{glass, tinted},
};
use farview::{
    AntiAliasing, Background, Batch, BatchOptions, BatchOutput, Poses, RenderViewId, Step, ViewCamera, prelude::*,
};

const SIZE: u32 = 32;

/// The picture's pixels over a background, with their channels from 0 to 255.
fn over(gpu: &mut Gpu, view: RenderViewId, background: Color) -> Vec<(DVec3, f64)> {
    gpu.view(view).settings.background = Some(Background::Color(background));
    let split = |&[r, g, b, alpha]: &[u8; 4]| (DVec3::new(r.into(), g.into(), b.into()), alpha.into());
    gpu.color(view).data.iter().map(split).collect()
}

fn sheet_from_above(gpu: &mut Gpu, material: Material) -> RenderViewId {
    gpu.world.add(Transform::IDENTITY, Mesh::plane(4.0), material);
    let view = gpu.lone_view(4, overhead(1.0));
    unexposed(&mut gpu.view(view).settings);
    view
}

#[test]
fn glass_blended_surfaces_and_edges_without_a_tint_are_exact_over_white_and_black() {
    let mut gpu = Gpu::new();
    let smoked = glass(|_| {}).with_albedo(GREY).with_roughness(0.2);
    let materials = [glass(|solid| solid.thickness = 1.0), smoked, tinted(Color::WHITE, 0.3), Material::diffuse(GREY)];
    for (material, (x, z)) in materials.into_iter().zip([(-0.6, -0.6), (0.6, -0.6), (-0.6, 0.6), (0.6, 0.6)]) {
        gpu.world.add(Transform::from_xyz(x, 0.0, z), Mesh::uv_sphere(0.5, 16, 8), material);
    }
    gpu.world.spawn((from(1.0, 3.0, 1.0), DirectionalLight::default().with_casts_shadows(false), Lighting::default()));
    let view = gpu.lone_view(SIZE, overhead(2.5));
    gpu.view(view).settings.anti_aliasing = Some(AntiAliasing::Taa);
    gpu.view(view).settings.samples = Some(4);
    let matte = over(&mut gpu, view, Color::TRANSPARENT);
    let count =
        |alphas: std::ops::RangeInclusive<f64>| matte.iter().filter(|(_, alpha)| alphas.contains(alpha)).count();
    assert!(count(0.0..=0.0) > 300 && count(1.0..=254.0) > 300 && count(255.0..=255.0) > 90);
    for (background, level) in [(Color::BLACK, 0.0), (Color::WHITE, 1.0)] {
        for ((color, alpha), (direct, _)) in matte.iter().zip(over(&mut gpu, view, background)) {
            let composite = color + (255.0 - alpha) * level;
            assert!(composite.abs_diff_eq(direct, 1.0), "{composite} is not {direct} over {background:?}");
        }
    }
}

#[test]
fn black_that_stops_half_of_the_light_darkens_a_white_page_to_half_of_its_light() {
    let mut gpu = Gpu::new();
    let view = sheet_from_above(&mut gpu, tinted(Color::BLACK, 0.5));
    let alpha = ((1.0 - encode_srgb(0.5)) * 255.0).round() as u8;
    assert!(steps_between(gpu.color_over_nothing(view), [0, 0, 0, alpha]) <= 1);

    let ViewCamera::Fixed(lens, pose) = overhead(1.0) else { unreachable!() };
    gpu.world.spawn((lens, pose));
    let options = BatchOptions::new(1, 4, 4).with_outputs([BatchOutput::Color]).with_background(Color::TRANSPARENT);
    let session = &mut *gpu;
    let mut batch = Batch::new(&mut session.renderer, &mut session.world, &options).unwrap();
    let pictures = batch.render(&mut session.renderer, Step::new(Poses::F32(&[]))).unwrap();
    assert!(steps_between(pictures.get(BatchOutput::Color).unwrap()[5], [0, 0, 0, alpha]) <= 1);
}

#[test]
fn tinted_glass_gets_the_least_squares_fit_to_white_and_black() {
    let mut gpu = Gpu::new();
    let view = sheet_from_above(&mut gpu, glass(|_| {}).with_albedo(Color::rgb(0.25, 1.0, 0.25)));
    let [side, green] = [0.25, 1.0].map(|albedo| encode_srgb(albedo * 0.96));
    // White counts twice, and the glass is black over black. So only green gets a colour, which is two thirds of what the
    // alpha fails to pass of it, and the other third pulls at the alpha.
    let passed = (2.0 * side + green / 3.0) / (2.0 + 1.0 / 3.0);
    let expected = [0.0, (green - passed) * 2.0 / 3.0, 0.0, 1.0 - passed].map(|value| (value * 255.0).round() as u8);
    let actual = gpu.color_over_nothing(view);
    assert!(steps_between(actual, expected) <= 1, "{actual:?} is not {expected:?}");
}

impl Gpu {
    fn color_over_nothing(&mut self, view: RenderViewId) -> [u8; 4] {
        self.view(view).settings.background = Some(Background::Color(Color::TRANSPARENT));
        self.color(view).middle()
    }
}
