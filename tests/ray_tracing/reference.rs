//! The path tracer, against closed forms.

use super::*;
use farview::{Background, Environment, Transmission};
use std::f64::consts::PI;

#[test]
fn white_things_vanish_in_a_furnace() {
    let mut gpu = Gpu::new();
    gpu.world.spawn((Lighting::ambient(Color::WHITE, 1.0),));
    // A ball in a corner, so that paths bounce many times.
    let parts = [
        gpu.world.add(Transform::IDENTITY, Mesh::uv_sphere(0.5, 24, 12), Material::default()),
        gpu.world.add(Transform::from_xyz(0.0, -1.0, 0.0), PrimitiveShape::Cube, Material::default()),
        gpu.world.add(Transform::from_xyz(-1.0, 0.0, 0.0), PrimitiveShape::Cube, Material::default()),
    ];
    let view = gpu.reference_view(24, ViewCamera::Fixed(Camera::orthographic(0.9), from(2.0, 2.0, 1.0)), 48);
    gpu.view(view).settings.background = Some(Background::Sky);
    let plastic = |roughness| changed(Material::diffuse(Color::WHITE), |material| material.roughness = roughness);
    let metal = |roughness| Material::metal(Color::WHITE, roughness);
    let glass = changed(plastic(0.0), |glass| {
        glass.transmission = Some(changed(Transmission::default(), |solid| solid.thickness = 1.0));
    });
    let materials = [matte(Color::WHITE), plastic(0.2), plastic(1.0), metal(0.0), metal(0.5), metal(1.0), glass];
    for (index, material) in materials.into_iter().enumerate() {
        parts
            .iter()
            .for_each(|&part| gpu.world.get_mut::<MeshRenderer>(part).unwrap().material = material.clone().into());
        assert_near(mean(&gpu.radiance(view)), DVec3::ONE, 0.01, &format!("material {index}"));
    }
}

#[test]
fn a_closed_emissive_room_has_the_radiance_of_its_emission_over_one_less_its_albedo() {
    let mut gpu = Gpu::new();
    let albedo = Color::rgb(0.2, 0.5, 0.8);
    let glow = changed(matte(albedo), |walls| {
        walls.emissive = Color::WHITE;
        walls.emissive_intensity = 2.0;
    });
    for (_, wall) in inner_walls() {
        gpu.world.add(wall, PrimitiveShape::Plane, glow.clone());
    }
    let view = gpu.reference_view(32, from(0.5, 0.3, 0.7), 64);
    let ratios = mean(&gpu.radiance(view)) / (2.0 / (1.0 - DVec3::new(0.2, 0.5, 0.8)));
    assert_near(ratios, DVec3::ONE, 0.01, "radiance over that of the formula");
}

#[test]
fn each_kind_of_light_gives_a_floor_the_radiance_of_its_formula() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(20.0), matte(GREY));
    let camera = ViewCamera::Fixed(Camera::orthographic(0.01), from(1.0, 1.0, 0.3));
    let views = [gpu.reference_view(16, camera, 32), gpu.traced_view(16, camera, 32)];
    let above = Transform::from_xyz(0.0, 2.0, 0.0).looking_at(DVec3::ZERO, DVec3::Z);
    // The lux under the middle of a square that is as wide as it is far, for each nit.
    let square = 4.0 * 0.2_f64.sqrt() * 0.2_f64.sqrt().atan();
    let panel = sheet(DVec3::Y * 2.0, DVec3::NEG_Y, 2.0);
    let stripes = texture(64, farview::ColorSpace::Linear, |x, _| if x < 32 { WHITE } else { BLACK });
    let striped =
        changed(glowing(Color::WHITE, 8.0), |it| it.emissive_texture = Some(farview::MaterialTexture::new(stripes)));
    // Lit within 45 degrees of the zenith.
    let cap: Vec<_> = (0..256 * 128).map(|texel| [f32::from(texel / 256 < 32); 3]).collect();
    let cap = Environment::from_rgb(256, 128, &cap).unwrap();
    type Add<'a> = &'a dyn Fn(&mut World) -> Entity;
    let lights: [(Add, f64); 6] = [
        (&|world| world.spawn((from(1.0, 1.0, 0.0), DirectionalLight::new(4.0))), 4.0 * 0.5_f64.sqrt()),
        (&|world| world.spawn((above, PointLight::new(12.0))), 3.0),
        (&|world| world.spawn((above, SpotLight::new(12.0, 20.0, 30.0))), 3.0),
        (&|world| world.add(panel, PrimitiveShape::Plane, glowing(Color::WHITE, 4.0)), 4.0 * square),
        (&|world| world.add(panel, PrimitiveShape::Plane, striped.clone()), 4.0 * square),
        (&|world| world.spawn((Lighting::environment(cap.clone(), 2.0),)), PI),
    ];
    for (index, (add, lux)) in lights.into_iter().enumerate() {
        let light = add(&mut gpu.world);
        for (view, tolerance) in views.into_iter().zip([0.01, 0.02]) {
            assert_near(mean(&gpu.radiance(view)), DVec3::splat(0.5 * lux / PI), tolerance, &format!("light {index}"));
        }
        gpu.world.despawn(light).unwrap();
    }
}

#[test]
fn realtime_frames_add_up_to_the_reference_and_start_again_after_a_change() {
    let mut gpu = Gpu::new();
    let room = cornell(&mut gpu.world, Transform::IDENTITY, Source::Point);
    let view = gpu.reference_view(16, room.camera, 128);
    let expected = gpu.radiance(view);
    gpu.view(view).cut_history();
    let noise = |picture: Pixels<[f32; 4]>| -> f64 {
        picture.data.iter().zip(&expected.data).map(|(&a, &b)| vector(a).distance(vector(b))).sum()
    };
    let first = noise(gpu.after_frames(view, 1));
    let later = noise(gpu.after_frames(view, 48));
    assert!(later < 0.3 * first, "the noise went from {first} to {later}");
    gpu.world.despawn(room.light).unwrap();
    assert_eq!(mean(&gpu.after_frames(view, 1)), DVec3::ZERO);
}

#[test]
fn a_lamp_lights_a_traced_floor_whether_it_casts_shadows_or_not() {
    let mut gpu = Gpu::new();
    gpu.world.add(Transform::IDENTITY, Mesh::plane(4.0), Material::diffuse(WALL));
    let lamps = [-0.5, 0.5].map(|x| gpu.world.spawn((Transform::from_xyz(x, 1.0, 0.0), PointLight::new(2.0))));
    let camera = gpu.world.spawn((from(0.0, 2.0, 1.0), Camera::default()));
    let view = gpu.traced_view(16, camera, 4);
    let [both, one, neither] = [[true, true], [true, false], [false, false]].map(|casts_shadows| {
        for (lamp, casts_shadows) in lamps.into_iter().zip(casts_shadows) {
            gpu.world.get_mut::<PointLight>(lamp).unwrap().casts_shadows = casts_shadows;
        }
        mean(&gpu.radiance(view))
    });
    assert!(both.min_element() > 0.0);
    assert_near(one, both, 0.01, "with one that casts");
    assert_near(neither, both, 0.01, "with none that casts");
}
