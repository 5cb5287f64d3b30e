//! What textures and samplers do to a material.

use crate::support::*;
use farview::{ColorSpace, Filter, MaterialHandle, MaterialTexture, RenderViewId, Sampler, Wrap, prelude::*};

/// A tile that fills an unexposed view, with its UVs multiplied by `repeats`.
fn tile(gpu: &mut Gpu, repeats: f32) -> (MaterialHandle, RenderViewId) {
    let plane = Mesh::plane(1.0);
    let material = MaterialHandle::default();
    let uvs = plane.uvs().unwrap().iter().map(|uv| uv.map(|c| c * repeats)).collect();
    gpu.world.add(Transform::IDENTITY, plane.with_uvs(uvs).unwrap(), &material);
    let view = gpu.lone_view(64, overhead(1.0));
    unexposed(&mut gpu.view(view).settings);
    (material, view)
}

fn sampled(texture: farview::Texture, change: impl FnOnce(&mut Sampler)) -> Material {
    screen(changed(MaterialTexture::new(texture), |used| change(&mut used.sampler)))
}

#[test]
fn each_texture_multiplies_its_factor() {
    let mut gpu = Gpu::new();
    let (material, view) = tile(&mut gpu, 1.0);
    gpu.world.add_sun(direction(70.0, 0.0));
    gpu.world.spawn((Lighting::default(),));
    let base = changed(Material::diffuse(GREY), |m| {
        m.metallic = 0.5;
        m.roughness = 0.8;
        m.emissive = Color::WHITE;
        m.emissive_intensity = 100.0;
    });
    let mut radiance = |change: &dyn Fn(&mut Material)| {
        material.replace(changed(base.clone(), change));
        vector(gpu.radiance(view).middle())
    };
    let texel = || plain_texture([51, 102, 204, 255], ColorSpace::Linear);
    let pairs = [
        ("albedo", radiance(&|m| m.albedo_texture = texel()), radiance(&|m| m.albedo = Color::rgb(0.1, 0.2, 0.4))),
        (
            "emission",
            radiance(&|m| m.emissive_texture = texel()),
            radiance(&|m| m.emissive = Color::rgb(0.2, 0.4, 0.8)),
        ),
        (
            "roughness in green and metallic in blue",
            radiance(&|m| m.metallic_roughness_texture = texel()),
            radiance(&|m| {
                m.roughness = 0.32;
                m.metallic = 0.4;
            }),
        ),
    ];
    for (what, textured, factored) in pairs {
        assert_near(textured, factored, HALF_FLOAT, what);
    }

    // Occlusion takes only from the ambient light.
    let open = radiance(&|_| {});
    for strength in [1.0, 0.5] {
        let occluded = radiance(&|m| {
            m.occlusion_texture = texel();
            m.occlusion_strength = strength;
        });
        assert_near(
            occluded,
            open - 150.0 * ambient_albedo(0.5, 0.5, 0.8) * 0.8 * f64::from(strength),
            2.0 * HALF_FLOAT,
            "occlusion in red",
        );
    }
}

#[test]
fn srgb_textures_are_decoded_and_linear_ones_are_not() {
    let mut gpu = Gpu::new();
    let (material, view) = tile(&mut gpu, 1.0);
    let texel = |x: u32, y: u32| [(x * 4) as u8, (y * 4 + 3) as u8, 128, 255];
    for color_space in [ColorSpace::Srgb, ColorSpace::Linear] {
        material.replace(screen(MaterialTexture::new(texture(64, color_space, texel))));
        for (at, pixel) in gpu.color(view).pixels() {
            let stored = texel(at.x as u32, at.y as u32);
            let encoded = stored.map(|byte| (encode_srgb(f64::from(byte) / 255.0) * 255.0).round() as u8);
            let expected = if color_space == ColorSpace::Srgb { stored } else { encoded };
            assert!(steps_between(pixel, expected) <= 1, "{color_space:?} at {at}: {pixel:?}, not {expected:?}");
        }
    }
}

#[test]
fn mipmaps_average_a_fine_pattern_in_linear_light() {
    let mut gpu = Gpu::new();
    let (material, view) = tile(&mut gpu, 4.3);
    let checks = || texture(64, ColorSpace::Srgb, |x, y| if (x + y) % 2 == 0 { WHITE } else { BLACK });
    material.replace(sampled(checks(), |_| {}));
    let picture = gpu.color(view);
    assert!(
        picture.data.iter().all(|&pixel| steps_between(pixel, [188, 188, 188, 255]) <= 1),
        "{:?}",
        picture.middle()
    );

    material.replace(sampled(checks(), |s| {
        s.min_filter = Filter::Nearest;
        s.mipmap_filter = None;
    }));
    let picture = gpu.color(view);
    assert!(picture.count(WHITE) > 1500 && picture.count(BLACK) == 64 * 64 - picture.count(WHITE));
}

#[test]
fn every_mip_level_is_filled_whether_or_not_its_sides_are_even() {
    let mut gpu = Gpu::new();
    // The repeats select each level in turn, down to the last.
    for repeats in [3.0, 6.0, 12.0, 24.0, 48.0, 200.0] {
        let (material, view) = tile(&mut gpu, repeats);
        for (color_space, size) in [(ColorSpace::Srgb, 48), (ColorSpace::Linear, 48), (ColorSpace::Linear, 64)] {
            let checks = texture(size, color_space, |x, y| if (x + y) % 2 == 0 { WHITE } else { [255, 0, 0, 255] });
            material.replace(sampled(checks, |_| {}));
            let picture = gpu.color(view);
            let wrong = picture.data.iter().find(|&&pixel| steps_between(pixel, [255, 188, 188, 255]) > 1);
            assert_eq!(wrong, None, "{size} texels of {color_space:?}, {repeats} times");
        }
        gpu.world = World::default();
    }
}

#[test]
fn a_receding_floor_is_sharp_nearby_and_averaged_far_off() {
    let mut gpu = Gpu::new();
    let (material, view) = tile(&mut gpu, 200.0);
    gpu.world.query_mut::<&mut Transform>().for_each(|floor| floor.scale = DVec3::splat(200.0));
    let checks = texture(64, ColorSpace::Srgb, |x, y| if (x < 32) == (y < 32) { WHITE } else { BLACK });
    material.replace(sampled(checks, |_| {}));
    gpu.view(view).camera = from(0.0, 1.0, 2.0).into();
    let picture = gpu.color(view);
    let projection = gpu.projection(view);
    let seen = |x, z| picture.showing(&projection, DVec3::new(x, 0.0, z));
    assert_eq!([seen(0.25, 1.25), seen(-0.25, 1.25)], [WHITE, BLACK]);
    for x in -10..10 {
        let far = seen(f64::from(x) * 2.1, -50.0);
        assert!(steps_between(far, [188, 188, 188, 255]) <= 2, "{far:?}");
    }
}

#[test]
fn samplers_repeat_mirror_and_clamp_along_each_axis() {
    let mut gpu = Gpu::new();
    let (material, view) = tile(&mut gpu, 2.0);
    let quadrants = [[RED, GREEN], [BLUE, WHITE]];
    let modes = [(Wrap::Repeat, [0, 1, 0, 1]), (Wrap::Mirror, [0, 1, 1, 0]), (Wrap::Clamp, [0, 1, 1, 1])];
    for (&(wrap_u, columns), &(wrap_v, rows)) in modes.iter().zip(modes.iter().cycle().skip(1)) {
        let picture = texture(2, ColorSpace::Srgb, |x, y| quadrants[y as usize][x as usize]);
        material.replace(sampled(picture, |s| {
            s.wrap_u = wrap_u;
            s.wrap_v = wrap_v;
            s.mag_filter = Filter::Nearest;
        }));
        for (at, pixel) in gpu.color(view).pixels() {
            let expected = quadrants[rows[at.y as usize / 16]][columns[at.x as usize / 16]];
            assert_eq!(pixel, expected, "{wrap_u:?} across and {wrap_v:?} down, at {at}");
        }
    }
}

#[test]
fn linear_magnification_blends_between_texel_centres() {
    let mut gpu = Gpu::new();
    let (material, view) = tile(&mut gpu, 1.0);
    let halves = texture(2, ColorSpace::Linear, |x, _| [BLACK, WHITE][x as usize]);
    material.replace(sampled(halves, |sampler| sampler.wrap_u = Wrap::Clamp));
    for (at, pixel) in gpu.radiance(view).pixels() {
        let expected = ((at.x + 0.5) / 32.0 - 0.5).clamp(0.0, 1.0);
        // Filter weights may have as few as eight bits.
        assert!((f64::from(pixel[0]) / 1.2 - expected).abs() < 1.5 / 256.0, "{pixel:?} at {at}");
    }
}

#[test]
fn a_mesh_without_uvs_samples_the_textures_corner() {
    let mut gpu = Gpu::new();
    let plane = Mesh::plane(1.0);
    let bare = Mesh::from_positions(plane.positions().to_vec(), plane.indices().to_vec()).unwrap();
    let corner = texture(4, ColorSpace::Srgb, |x, y| if x + y == 0 { GREEN } else { RED });
    gpu.world.add(
        Transform::IDENTITY,
        bare,
        sampled(corner, |s| {
            s.wrap_u = Wrap::Clamp;
            s.wrap_v = Wrap::Clamp;
        }),
    );
    let view = gpu.lone_view(64, overhead(1.0));
    unexposed(&mut gpu.view(view).settings);
    assert_eq!(gpu.color(view).count(GREEN), 64 * 64);
}
