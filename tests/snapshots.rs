//! Drawing snapshots other than the world's latest: kept ones, other worlds' and lists'.

use crate::support::*;
use farview::{
    ColorSpace, MaterialHandle, MaterialTexture, MeshHandle, ObjectSource, Rect, RenderLight, RenderObject,
    ShadowSettings, Snapshot, TextureHandle, prelude::*,
};

#[test]
fn a_kept_snapshot_draws_the_same_after_its_world_and_assets_have_changed() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let mesh = MeshHandle::new(Mesh::cube());
    let picture = TextureHandle::new(texture(2, ColorSpace::Srgb, |_, _| RED));
    let material = MaterialHandle::new(screen(MaterialTexture::new(&picture)));
    gpu.world.add(Transform::from_xyz(1.0, 0.5, -1.0), &mesh, &material);
    let view = gpu.lone_view(64, yard.camera);
    let kept = gpu.world.snapshot();
    let before = gpu.outputs(view);
    assert_detailed(&before.color);

    picture.replace(texture(2, ColorSpace::Srgb, |_, _| BLUE));
    mesh.replace(Mesh::plane(1.0));
    material.replace(patterned());
    gpu.world.despawn(yard.cube).unwrap();
    gpu.world.insert(yard.camera, (from(0.0, 5.0, 1.0),)).unwrap();
    assert_ne!(gpu.color(view), before.color);

    gpu.world = World::new();
    drop((mesh, picture, material));
    gpu.view(view).snapshot = Some(kept);
    gpu.outputs(view).assert_same_as(&before, "the kept snapshot");
}

#[test]
fn snapshots_can_be_drawn_in_any_order_and_side_by_side() {
    let mut gpu = Gpu::new();
    let mut churn = Churn::new(3);
    let target = gpu.add_target(128, 64);
    let views = [0, 64].map(|x| gpu.add_view(target, Rect::new(x, 0, 64, 64), from(2.0, 3.0, 6.0)));
    let history: Vec<_> = (0..16)
        .map(|_| {
            (0..15).for_each(|_| churn.change(&mut gpu.world));
            (gpu.world.snapshot(), gpu.color(views[0]))
        })
        .collect();
    assert_detailed(&history[15].1);

    for _ in 0..30 {
        let chosen = views.map(|view| {
            let index = churn.rng.usize(..history.len());
            gpu.view(view).snapshot = Some(history[index].0.clone());
            index
        });
        for (picture, index) in gpu.colors(views).iter().zip(chosen) {
            assert_same(picture, &history[index].1, &format!("snapshot {index} of {chosen:?}"));
        }
    }
}

#[test]
fn a_view_draws_another_world_that_shares_assets_with_the_first() {
    let mut gpu = Gpu::new();
    let mut other = World::new();
    let mesh = MeshHandle::new(Mesh::plane(1.0));
    let material = MaterialHandle::new(glowing(Color::RED, 1.2));
    gpu.world.add(Transform::from_xyz(-0.5, 0.0, 0.0), &mesh, &material);
    other.add(Transform::from_xyz(0.5, 0.0, 0.0), &mesh, &material);
    let views = [(); 2].map(|()| gpu.lone_view(64, overhead(2.0)));
    views.iter().for_each(|&view| unexposed(&mut gpu.view(view).settings));

    for (color, expected) in [(Color::RED, RED), (Color::GREEN, GREEN)] {
        material.replace(glowing(color, 1.2));
        gpu.view(views[1]).snapshot = Some(other.snapshot());
        let sides = gpu.colors(views).map(|picture| [picture.at(16, 32), picture.at(48, 32)]);
        assert_eq!(sides, [[expected, BLACK], [BLACK, expected]]);
    }
    assert_eq!(gpu.renderer.statistics().mesh_uploads, 1);
}

#[test]
fn a_list_of_objects_draws_as_the_same_world_does_and_maps_ids_to_keys() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let key = |entity: Entity| 4_000_000_000 - entity.id() * 1000;
    let objects: Vec<RenderObject> = (gpu.world.query::<(Entity, &MeshRenderer)>().iter())
        .map(|(entity, shown)| {
            let transform = gpu.world.world_transform(entity).unwrap();
            RenderObject::new(key(entity), shown.geometry.mesh().clone(), shown.material.clone(), transform)
        })
        .collect();
    let pose = gpu.world.get::<Transform>(yard.lights).unwrap().with_scale(DVec3::splat(3.0));
    let lights = [RenderLight::new(DirectionalLight::default(), pose), RenderLight::new(Lighting::default(), pose)];
    let list = Snapshot::from_objects(&objects, &lights).unwrap();

    let view = gpu.lone_view(96, yard_pose());
    let snapshot = gpu.world.snapshot();
    let expected = gpu.outputs(view);
    gpu.view(view).snapshot = Some(list.clone());
    let actual = gpu.outputs(view);
    assert_alike(&actual.color, &expected.color, "the list");
    for (&listed, &extracted) in actual.ids.data.iter().zip(&expected.ids.data) {
        let expected = snapshot.object(extracted).map(|source| match source {
            ObjectSource::Entity(entity) => ObjectSource::Key(key(entity)),
            key => panic!("a world has no {key:?}"),
        });
        assert_eq!(list.object(listed), expected);
    }
}

#[test]
fn a_model_draws_the_same_spawned_with_its_hierarchy_or_listed_flat() {
    let mut gpu = Gpu::new();
    let model = farview::load_gltf_slice(include_bytes!("../hosts/examples/demo.gltf")).unwrap();
    let spawned = gpu.world.spawn_model(&model, Transform::IDENTITY);
    gpu.world.query_mut::<&mut DirectionalLight>().for_each(|sun| sun.illuminance = 0.0);
    gpu.world.spawn((Lighting::default(),));
    let (camera, pose) = gpu.world.snapshot().camera(spawned.cameras[0]).unwrap();
    let views = [(); 2].map(|()| gpu.lone_view(96, farview::ViewCamera::Fixed(camera, pose)));
    views.iter().for_each(|&view| gpu.view(view).settings.shadows = Some(ShadowSettings::OFF));

    let flat = (0..).zip(model.objects()).map(|(key, o)| RenderObject::new(key, o.mesh, o.material, o.transform));
    let ambient = RenderLight::new(Lighting::default(), Transform::IDENTITY);
    let list = Snapshot::from_objects(&flat.collect::<Vec<_>>(), &[ambient]);
    gpu.view(views[1]).snapshot = Some(list.unwrap());
    let [spawned, listed] = gpu.colors(views);
    assert_detailed(&spawned);
    assert_alike(&listed, &spawned, "the flat list");
}
