//! Each value that a world can have of its own gives the picture of a scene that has been changed in that way.

use super::*;
use farview::{MaterialHandle, MeshHandle, WorldValue};

/// Gives the second of three worlds a value, and compares all with the yard before and after `change`.
#[track_caller]
fn assert_value(value: WorldValue, numbers: &[f32], change: impl FnOnce(&mut Gpu, Yard, &BatchOptions)) {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    gpu.world.spawn((Transform::from_xyz(1.0, 2.0, 1.0), PointLight::new(0.0)));
    let meshes = [Mesh::plane(1.0), Mesh::uv_sphere(0.5, 48, 24)].map(MeshHandle::from);
    let materials = [MaterialHandle::from(matte(Color::GREEN))];
    let options = options(3, &[yard.cube], &[BatchOutput::Color]).with_meshes(meshes).with_materials(materials);
    let mut batch = gpu.batch(&options);
    batch.set(&mut gpu.renderer, value, Some(&[1]), numbers).unwrap();
    let pictures = gpu.step(&mut batch, &[scattered(1); 3]);

    gpu.put(yard.cube, scattered(1));
    let target = gpu.add_target(SIZE, SIZE);
    let view = gpu.add_view(target, farview::Viewport::FULL, yard.camera);
    gpu.view(view).settings = options.settings.clone();
    let before = gpu.color(view);
    change(&mut gpu, yard, &options);
    let after = gpu.color(view);
    assert!(mean_difference(&before, &after) > 0.05, "{value:?} changes nothing");
    [&before, &after, &before]
        .into_iter()
        .enumerate()
        .for_each(|(world, alone)| assert_colors(&pictures, world, alone, &format!("{value:?}")));
}

fn renderer_of(gpu: &mut Gpu, entity: Entity) -> &mut MeshRenderer {
    gpu.world.get_mut(entity).unwrap()
}

#[test]
fn a_body_has_its_own_scale_and_visibility() {
    assert_value(WorldValue::Scale, &[0.5, f32::NAN, -1.5], |gpu, yard, _| {
        gpu.world.get_mut::<Transform>(yard.cube).unwrap().scale = DVec3::new(0.5, 1.0, -1.5);
    });
    assert_value(WorldValue::Visible, &[0.0], |gpu, yard, _| gpu.world.despawn(yard.cube).unwrap());
}

#[test]
fn a_body_has_its_own_colour_and_roughness() {
    assert_value(WorldValue::Color, &[0.9, 0.1, 0.3], |gpu, yard, _| {
        renderer_of(gpu, yard.cube).material = changed(patterned(), |it| it.albedo = Color::rgb(0.9, 0.1, 0.3)).into();
    });
    assert_value(WorldValue::Roughness, &[0.3], |gpu, yard, _| {
        renderer_of(gpu, yard.cube).material = changed(patterned(), |it| it.roughness = 0.3).into();
    });
}

#[test]
fn a_body_has_its_own_mesh_and_material() {
    assert_value(WorldValue::Mesh, &[1.0], |gpu, yard, options| {
        renderer_of(gpu, yard.cube).geometry = (&options.meshes[1]).into()
    });
    assert_value(WorldValue::Material, &[0.0], |gpu, yard, options| {
        renderer_of(gpu, yard.cube).material = options.materials[0].clone()
    });
}

#[test]
fn lights_have_their_own_colours_and_intensities() {
    const OWN: f32 = f32::NAN;
    assert_value(WorldValue::LightColor, &[1.0, 0.2, 0.1, 0.0, 0.0, 1.0, OWN, OWN, OWN], |gpu, yard, _| {
        gpu.world.get_mut::<DirectionalLight>(yard.lights).unwrap().color = Color::rgb(1.0, 0.2, 0.1);
        gpu.world.get_mut::<Lighting>(yard.lights).unwrap().color = Color::BLUE;
    });
    assert_value(WorldValue::LightIntensity, &[0.0, OWN, 4000.0], |gpu, yard, _| {
        gpu.world.remove::<DirectionalLight>(yard.lights);
        gpu.world.query_mut::<&mut PointLight>().for_each(|lamp| lamp.intensity = 4000.0);
    });
}

#[test]
fn a_camera_has_its_own_intrinsics_and_a_world_its_own_background() {
    assert_value(WorldValue::Intrinsics, &[60.0, 50.0, 20.0, 27.5], |gpu, yard, _| {
        gpu.world.insert(yard.camera, (Camera::pinhole(60.0, 50.0, 20.0, 27.5, [SIZE; 2]),)).unwrap();
    });
    assert_value(WorldValue::Background, &[0.2, 0.5, 0.9, 1.0], |gpu, _, _| {
        let target = gpu.renderer.targets()[0];
        gpu.renderer.target_mut(target).unwrap().clear_color = Color::rgb(0.2, 0.5, 0.9);
    });
}
