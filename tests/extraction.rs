//! Extraction and upload notice every change, and cost no more than it.

use crate::support::*;
use farview::{
    Layers, MaterialHandle, MeshHandle, ObjectSource, RenderObject, ShadowSettings, Snapshot, glam::DAffine3,
    hecs::Component, prelude::*,
};

/// A world that has never been extracted, with the same contents at the same entity indices.
fn rebuilt(world: &World) -> (World, Vec<(Entity, Entity)>) {
    fn copy<T: Component + Clone>(from: &World, to: &mut World, twins: &[Entity]) {
        for (entity, component) in from.query::<(Entity, &T)>().iter() {
            to.insert(twins[entity.id() as usize], (component.clone(),)).unwrap();
        }
    }
    let entities: Vec<Entity> = world.query::<Entity>().iter().collect();
    let mut fresh = World::new();
    let twins: Vec<Entity> =
        (0..=entities.iter().map(|e| e.id()).max().unwrap_or(0)).map(|_| fresh.spawn(())).collect();
    let twin = |entity: Entity| twins[entity.id() as usize];
    for &entity in &entities {
        fresh.set_parent(twin(entity), world.parent(entity).map(twin)).unwrap();
    }
    copy::<Transform>(world, &mut fresh, &twins);
    copy::<Visibility>(world, &mut fresh, &twins);
    copy::<MeshRenderer>(world, &mut fresh, &twins);
    copy::<Camera>(world, &mut fresh, &twins);
    copy::<DirectionalLight>(world, &mut fresh, &twins);
    copy::<Lighting>(world, &mut fresh, &twins);
    (fresh, entities.into_iter().map(|entity| (entity, twin(entity))).collect())
}

#[test]
fn after_any_changes_a_snapshot_holds_what_a_fresh_world_would_give() {
    for seed in 0..12 {
        let mut world = World::new();
        let mut churn = Churn::new(seed);
        for step in 0..250 {
            (0..churn.rng.u32(1..5)).for_each(|_| churn.change(&mut world));
            let (mut fresh, twins) = rebuilt(&world);
            let actual = world.snapshot();
            let expected = fresh.snapshot();
            let when = format!("seed {seed}, step {step}");
            assert_eq!(actual.triangle_count(), expected.triangle_count(), "{when}");
            assert_eq!(actual.bounds(), expected.bounds(), "{when}");
            for (entity, twin) in twins {
                let drawn = expected.object(twin.id() + 1).map(|_| ObjectSource::Entity(entity));
                assert_eq!(actual.object(entity.id() + 1), drawn, "{when}");
                assert_eq!(actual.camera(entity), expected.camera(twin), "{when}");
            }
        }
    }
}

/// As under a renderer, the last snapshot is held, so each is written into the memory of the one before that.
#[test]
fn a_world_in_which_everything_moves_keeps_every_other_change() {
    let mut world = World::new();
    let mut churn = Churn::new(3);
    let mut held = Vec::new();
    for step in 0..600 {
        (0..churn.rng.u32(..3)).for_each(|_| churn.change(&mut world));
        if step % 5 != 0 {
            world
                .par_for_each_mut::<Option<&mut Transform>>(|it| it.into_iter().for_each(|it| it.translation.x += 1.0));
        }
        let actual = world.snapshot();
        let expected = rebuilt(&world).0.snapshot();
        held = vec![(actual, expected)].into_iter().chain(held.into_iter().filter(|_| step % 7 == 0)).collect();
        for (actual, expected) in &held {
            let facts = |snapshot: &Snapshot| (snapshot.triangle_count(), snapshot.bounds());
            assert_eq!(facts(actual), facts(expected), "step {step}");
        }
    }
}

#[test]
fn after_any_changes_a_world_draws_what_a_fresh_one_would() {
    let mut gpu = Gpu::new();
    let mut churn = Churn::new(7);
    let views = [(); 2].map(|()| gpu.lone_view(64, from(2.0, 3.0, 6.0)));
    for view in views {
        // Shadow texels are laid out from where a world's content first appeared, which a copy cannot know.
        gpu.view(view).settings.shadows = Some(ShadowSettings::OFF);
        gpu.view(view).settings.layers = Layers(1);
    }
    let mut drawn = 0;
    for step in 0..150 {
        (0..churn.rng.u32(1..8)).for_each(|_| churn.change(&mut gpu.world));
        if churn.rng.u32(..4) == 0 {
            // The renderer never sees this one.
            gpu.world.snapshot();
            churn.change(&mut gpu.world);
        }
        gpu.view(views[1]).snapshot = Some(rebuilt(&gpu.world).0.snapshot());
        let [actual, expected] = gpu.colors(views);
        assert_same(&actual, &expected, &format!("step {step}"));
        drawn += usize::from(actual.count(BLACK) < 64 * 60);
    }
    assert!(drawn > 75, "only {drawn} pictures showed anything");
}

fn upload_bytes(gpu: &mut Gpu) -> u64 {
    let before = gpu.renderer.statistics().object_upload_bytes;
    gpu.frame();
    gpu.renderer.statistics().object_upload_bytes - before
}

#[test]
fn uploads_follow_what_changed_and_not_what_exists() {
    let mut gpu = Gpu::new();
    let root = gpu.world.spawn(());
    let plane = MeshRenderer::with_material(PrimitiveShape::Plane, Material::default());
    let row = (0..20_000).map(|index| (Transform::from_xyz(f64::from(index), 0.0, 0.0), plane.clone()));
    let objects = gpu.world.spawn_children(root, row).unwrap();
    let camera = gpu.world.spawn((from(0.0, 2.0, 2.0), Camera::default()));
    gpu.lone_view(64, camera);
    let everything = upload_bytes(&mut gpu);
    assert_eq!(upload_bytes(&mut gpu), 0, "a still world");

    gpu.world.get_mut::<Transform>(camera).unwrap().translation.x += 1e6;
    assert_eq!(upload_bytes(&mut gpu), 0, "a moved camera");
    gpu.world.insert(objects[5], (Name::new("named"), 5_u8)).unwrap();
    plane.material.replace(Material::diffuse(Color::RED));
    assert_eq!(upload_bytes(&mut gpu), 0, "a name, a user's component and a material");

    gpu.world.get_mut::<Transform>(objects[9_000]).unwrap().translation.y = 1.0;
    let one = upload_bytes(&mut gpu);
    assert!(one > 0 && one < everything / 200, "{one} of {everything} bytes for one object");
    gpu.world.despawn(objects[15_000]).unwrap();
    gpu.world.insert(objects[100], (Visibility::Hidden,)).unwrap();
    assert_eq!(upload_bytes(&mut gpu), 2 * one, "two objects gone");
    gpu.world.insert(root, (Transform::from_xyz(0.0, 1.0, 0.0),)).unwrap();
    assert_eq!(upload_bytes(&mut gpu), everything, "a moved root");
}

#[test]
fn a_crowd_moved_by_a_query_is_drawn_as_it_is_and_as_it_was() {
    let mut gpu = Gpu::new();
    let views = [(); 2].map(|()| gpu.lone_view(96, overhead(96.0)));
    let plane = MeshRenderer::with_material(Mesh::plane(0.9), Material::default());
    for (x, z) in (-40..40).flat_map(|x| (-40..40).map(move |z| (x, z))) {
        gpu.world.spawn((Transform::from_xyz(f64::from(x) + 0.5, 0.0, f64::from(z) + 0.5), plane.clone()));
    }
    let first = gpu.world.snapshot();
    let first_ids = gpu.ids(views[0]);
    for step in 1..7 {
        // Some chunks are borrowed and left as they are.
        for transform in gpu.world.query_mut::<&mut Transform>().filter(|it| it.translation.x < f64::from(step * 9)) {
            transform.translation.z += 1.0;
        }
        gpu.view(views[1]).snapshot = Some(rebuilt(&gpu.world).0.snapshot());
        assert!(gpu.ids(views[0]).data == gpu.ids(views[1]).data, "step {step}");
    }
    gpu.world.query_mut::<&mut Transform>().for_each(drop);
    assert_eq!(upload_bytes(&mut gpu), 0, "nothing written");
    gpu.view(views[0]).snapshot = Some(first);
    assert!(gpu.ids(views[0]).data == first_ids.data, "a kept snapshot");
}

#[test]
fn a_new_grid_reaches_the_objects_that_did_not_change() {
    let mut gpu = Gpu::new();
    let view = gpu.lone_view(64, overhead(256.0));
    let plane = MeshRenderer::with_material(Mesh::plane(8.0), Material::default());
    let stray = gpu.world.spawn((Transform::from_xyz(999.0, 0.0, 0.0), plane.clone()));
    for x in -100..100 {
        gpu.world.spawn((Transform::from_xyz(f64::from(x * 8), 0.0, 16.0), plane.clone()));
    }
    let near = gpu.ids(view);
    assert!(near.data.iter().any(|&id| id != 0));
    gpu.world.get_mut::<Transform>(stray).unwrap().translation.x = 1e10;
    assert!(gpu.ids(view).data == near.data);
}

#[test]
fn a_list_that_is_made_anew_uploads_only_what_differs() {
    let mut gpu = Gpu::new();
    let view = gpu.lone_view(64, from(0.0, 2.0, 2.0));
    let mesh = MeshHandle::new(Mesh::plane(1.0));
    let material = MaterialHandle::default();
    let place = |key| DAffine3::from_translation(DVec3::X * f64::from(key));
    let mut list: Vec<_> =
        (0..5_000).map(|key| RenderObject::new(key, mesh.clone(), material.clone(), place(key))).collect();
    let mut draw = |list: &[RenderObject]| {
        gpu.view(view).snapshot = Some(Snapshot::from_objects(list, &[]).unwrap());
        upload_bytes(&mut gpu)
    };
    let everything = draw(&list);
    list.reverse();
    assert_eq!(draw(&list), 0);
    list[77].transform.translation.y = 1.0;
    assert!((1..everything / 50).contains(&draw(&list)));
}
