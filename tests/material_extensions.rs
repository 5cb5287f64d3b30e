//! Material extensions, vertex colours and texture placement, against their specifications' formulas.

use crate::support::*;
use farview::{
    Anisotropy, Clearcoat, ColorSpace, Filter, Iridescence, MaterialTexture, Sheen, Specular,
    glam::{Affine2, Vec2},
    prelude::*,
};
use std::f64::consts::PI;

/// The radiance of each material's floor from straight above, for one lux along `sun` or else one nit all round.
fn seen<const N: usize>(materials: [Material; N], sun: Option<DVec3>) -> [DVec3; N] {
    let mut gpu = Gpu::new();
    match sun {
        Some(sun) => gpu.world.spawn((from(sun.x, sun.y, sun.z), DirectionalLight::new(1.0))),
        None => gpu.world.spawn((Lighting::ambient(Color::WHITE, 1.0),)),
    };
    let view = gpu.lone_view(8, overhead(1.0));
    unexposed(&mut gpu.view(view).settings);
    materials.map(|material| {
        let floor = gpu.world.add(Transform::IDENTITY, Mesh::plane(4.0), material);
        let radiance = vector(gpu.radiance(view).middle());
        gpu.world.despawn(floor).unwrap();
        radiance
    })
}

fn black(roughness: f32, change: impl FnOnce(&mut Material)) -> Material {
    changed(changed(Material::diffuse(Color::BLACK), |material| material.roughness = roughness), change)
}

#[test]
fn extensions_of_no_strength_change_nothing() {
    let plain = changed(Material::diffuse(Color::rgb(0.8, 0.4, 0.2)), |material| material.roughness = 0.4);
    let extended = changed(plain.clone(), |material| {
        material.specular = Some(Specular::default());
        material.clearcoat = Some(changed(Clearcoat::default(), |extension| extension.strength = 0.0));
        material.sheen = Some(changed(Sheen::default(), |extension| extension.color = Color::BLACK));
        material.iridescence = Some(changed(Iridescence::default(), |extension| extension.strength = 0.0));
        material.anisotropy = Some(changed(Anisotropy::default(), |extension| extension.strength = 1e-4));
    });
    let [plain, extended] = seen([plain, extended], Some(direction(70.0, 20.0)));
    assert_near(extended, plain, HALF_FLOAT, "idle extensions");
}

#[test]
fn the_index_of_refraction_and_specular_set_the_reflectance() {
    let tinted = changed(Specular::default(), |extension| {
        extension.strength = 0.5;
        extension.color = Color::rgb(1.0, 4.0, 50.0);
    });
    let textured =
        changed(Specular::default(), |extension| extension.texture = plain_texture([0, 0, 0, 51], ColorSpace::Linear));
    let [diamond, tinted, textured] = seen(
        [
            black(0.0, |material| material.ior = 2.42),
            black(0.0, |material| material.specular = Some(tinted)),
            black(0.0, |material| material.specular = Some(textured)),
        ],
        None,
    );
    assert_near(diamond, DVec3::splat((1.42_f64 / 3.42).powi(2)), HALF_FLOAT, "diamond");
    assert_near(tinted, DVec3::new(0.02, 0.08, 0.5), HALF_FLOAT, "tinted, and clamped before its strength");
    assert_near(textured, DVec3::splat(0.008), HALF_FLOAT, "strength from alpha");
}

#[test]
fn specular_glossiness_can_describe_a_metal() {
    let gold = Color::rgb(1.0, 0.7, 0.3);
    let described = black(0.0, |material| {
        let color_texture = plain_texture([255, 255, 255, 153], ColorSpace::Srgb);
        material.ior = 0.0;
        material.specular = Some(changed(Specular::default(), |extension| {
            extension.color = gold;
            extension.color_texture = color_texture;
            extension.color_alpha_is_glossiness = true;
        }));
    });
    let [described, metal] = seen([described, Material::metal(gold, 0.4)], Some(direction(70.0, 0.0)));
    assert_near(described, metal, 2.0 * HALF_FLOAT, "gold");
}

#[test]
fn a_clear_coat_adds_its_own_highlight_and_dims_what_is_under_it() {
    let base = changed(Material::diffuse(GREY), |material| material.emissive = Color::rgb(0.1, 0.0, 0.0));
    let coat = Some(changed(Clearcoat::default(), |extension| extension.roughness = 0.3));
    let coated = changed(base.clone(), |material| material.clearcoat = coat);
    let [base, coated, lobe] = seen([base, coated, Material::metal(Color::WHITE, 0.3)], Some(direction(80.0, 0.0)));
    assert_near(coated, base * 0.96 + lobe * 0.04, 2.0 * HALF_FLOAT, "a coat");
}

#[test]
fn sheen_follows_the_charlie_distribution() {
    let cloth = black(1.0, |material| {
        material.ior = 1.0;
        material.sheen = Some(changed(Sheen::default(), |extension| {
            extension.color = Color::RED;
            extension.roughness = 0.8;
        }));
    });
    let [cloth] = seen([cloth], Some(direction(20.0, 0.0)));
    let sharpness = 1.0 / 0.64;
    let cosine = 70_f64.to_radians().cos();
    let distribution = (2.0 + sharpness) * 35_f64.to_radians().sin().powf(sharpness) / (2.0 * PI);
    assert_near(cloth, DVec3::X * distribution / 4.0 * cosine, 0.01, "sheen");
}

#[test]
fn a_white_surface_with_any_extension_returns_all_of_a_uniform_light() {
    let with = |change: fn(&mut Material)| changed(Material::default(), change);
    let materials = [
        with(|material| material.clearcoat = Some(Clearcoat::default())),
        with(|material| material.sheen = Some(Sheen::default())),
        with(|material| material.anisotropy = Some(Anisotropy::default())),
        with(|material| material.ior = 2.0),
    ];
    seen(materials, None).into_iter().for_each(|radiance| assert_near(radiance, DVec3::ONE, HALF_FLOAT, "white"));
}

#[test]
fn a_quarter_wave_film_cancels_green_and_a_half_wave_one_leaves_it() {
    let ior = 1.5_f32.sqrt();
    let film = |waves: f32| {
        let extension = changed(Iridescence::default(), |extension| {
            extension.ior = ior;
            extension.thickness_range = [waves * 540.0 / ior; 2];
        });
        black(0.0, |material| material.iridescence = Some(extension))
    };
    let [quarter, half] = seen([film(0.25), film(0.5)], None);
    assert!(quarter.y < 0.001 && quarter.z > 2.0 * quarter.y, "{quarter}");
    assert!((half.y - 0.04).abs() < 0.002 && half.z < half.y, "{half}");
}

#[test]
fn anisotropy_stretches_the_highlight_along_its_direction() {
    let brushed = |rotation| {
        let extension = changed(Anisotropy::default(), |extension| {
            extension.strength = 0.6;
            extension.rotation = rotation;
        });
        changed(Material::metal(Color::WHITE, 0.3), |material| material.anisotropy = Some(extension))
    };
    // The plane's tangent is +X and its bitangent -Z, so this sun is an eighth of a turn counter-clockwise.
    let eighth = std::f32::consts::FRAC_PI_4;
    let [along, across] = seen([brushed(eighth), brushed(-eighth)], Some(direction(50.0, -45.0)));
    let expected = |towards: f64, sideways: f64| {
        let (sin_h, cos_h) = 20_f64.to_radians().sin_cos();
        let (sin_l, cos_l) = 40_f64.to_radians().sin_cos();
        let distribution = 1.0 / (PI * towards * sideways * ((sin_h / towards).powi(2) + cos_h.powi(2)).powi(2));
        DVec3::splat(distribution * 0.5 / (cos_l + (towards * sin_l).hypot(cos_l)) * cos_l)
    };
    let rough = 0.09 + 0.91 * 0.36;
    assert_near(along, expected(rough, 0.09), 0.01, "along the grain");
    assert_near(across, expected(0.09, rough), 0.01, "across the grain");
}

#[test]
fn an_unlit_surface_shows_its_albedo_times_its_vertex_colours_at_any_exposure() {
    let mut gpu = Gpu::new();
    gpu.world.add_sun(DVec3::Y);
    let plane = Mesh::plane(4.0).with_colors(vec![[1.0, 0.5, 0.0, 1.0]; 4]).unwrap();
    gpu.world.add(Transform::IDENTITY, plane, changed(Material::diffuse(GREY), |material| material.unlit = true));
    let view = gpu.lone_view(8, overhead(1.0));
    gpu.view(view).settings.tone_map = Some(farview::ToneMap::None);
    let expected = [0.5, 0.25, 0.0, 1.0].map(|linear| (encode_srgb(linear) * 255.0).round() as u8);
    for ev100 in [0.0, 15.0] {
        gpu.view(view).settings.exposure = Some(farview::Exposure::Ev100(ev100));
        assert!(steps_between(gpu.color(view).middle(), expected) <= 1, "at EV100 {ev100}");
    }
}

#[test]
fn a_texture_transform_on_the_second_uvs_equals_moving_the_first() {
    let transform = Affine2::from_scale_angle_translation(Vec2::new(2.0, 0.5), 0.6, Vec2::new(0.3, -0.2));
    let mut ramps = patterned().albedo_texture.unwrap();
    ramps.sampler.min_filter = Filter::Linear;
    let uvs = Mesh::plane(4.0).uvs().unwrap().to_vec();
    let moved = uvs.iter().map(|&uv| transform.transform_point2(uv.into()).into()).collect();
    let second = Mesh::plane(4.0).with_uvs(vec![[0.0; 2]; 4]).unwrap().with_second_uvs(uvs).unwrap();
    let placed: MaterialTexture = changed(ramps.clone(), |used| {
        used.uv_set = 1;
        used.transform = transform;
    });
    let [expected, actual] =
        [(Mesh::plane(4.0).with_uvs(moved).unwrap(), ramps), (second, placed)].map(|(mesh, used)| {
            let mut gpu = Gpu::new();
            gpu.world.add(Transform::IDENTITY, mesh, screen(used));
            let view = gpu.lone_view(64, from(1.0, 2.0, 2.0));
            unexposed(&mut gpu.view(view).settings);
            gpu.color(view)
        });
    assert_detailed(&expected);
    assert_alike(&actual, &expected, "a transformed texture");
}
