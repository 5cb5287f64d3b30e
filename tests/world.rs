//! The world's own promises, which need no GPU.

use crate::support::*;
use farview::{Error, Geometry, Layers, MeshHandle, ObjectSource, ShadowCasting, Snapshot, Vertex, prelude::*};

#[test]
fn a_cycle_of_frames_is_refused_and_changes_nothing() {
    let mut world = World::new();
    let top = world.spawn(());
    let middle = world.spawn_child(top, ()).unwrap();
    let bottom = world.spawn_child(middle, ()).unwrap();
    let revision = world.revision();
    for parent in [top, middle, bottom] {
        assert!(matches!(world.set_parent(top, Some(parent)), Err(Error::FrameCycle { .. })));
    }
    assert_eq!((world.parent(top), world.parent(bottom), world.revision()), (None, Some(middle), revision));
}

#[test]
fn despawning_takes_the_descendants_and_their_ids_stay_dead() {
    let mut world = World::new();
    let parent = world.spawn((Name::new("parent"),));
    let child = world.spawn_child(parent, (Transform::IDENTITY,)).unwrap();
    world.despawn(parent).unwrap();
    assert!(world.is_empty());

    let heirs = [world.spawn((Transform::IDENTITY,)), world.spawn((Transform::IDENTITY,))];
    assert!(heirs.iter().any(|heir| heir.id() == child.id()), "the index is reused");
    assert!(!world.contains(child) && world.get_mut::<Transform>(child).is_none());
    let refusals = [
        world.despawn(child),
        world.insert(child, (Visibility::Hidden,)),
        world.set_parent(heirs[0], Some(child)),
        world.spawn_child(child, ()).map(drop),
        world.world_transform(child).map(drop),
    ];
    assert!(refusals.iter().all(|refusal| matches!(refusal, Err(Error::NoSuchEntity(_)))), "{refusals:?}");
    assert_eq!(world.len(), 2);
}

#[test]
fn a_child_inherits_shear_from_an_unevenly_scaled_parent() {
    let mut world = World::new();
    let parent = world.spawn((Transform::from_xyz(1e9, 0.0, 0.0).with_scale(DVec3::new(-2.0, 1.0, 1.0)),));
    let turned = Transform::from_xyz(0.001, 0.0, 0.0).with_rotation(DQuat::from_rotation_z(45_f64.to_radians()));
    let child = world.spawn_child(parent, (turned,)).unwrap();
    let frame = world.world_transform(child).unwrap();
    let half = 0.5_f64.sqrt();
    assert_near(frame.matrix3.x_axis, DVec3::new(-2.0 * half, half, 0.0), 1e-12, "x");
    assert_near(frame.matrix3.y_axis, DVec3::new(2.0 * half, half, 0.0), 1e-12, "y");
    assert_eq!(frame.translation.x, 1e9 - 0.002);
}

#[test]
fn a_chain_of_a_hundred_thousand_frames_resolves_and_despawns() {
    let mut world = World::new();
    let root = world.spawn(());
    let tip =
        (0..100_000).fold(root, |above, _| world.spawn_child(above, (Transform::from_xyz(1.0, 0.0, 0.0),)).unwrap());
    world.insert(tip, (MeshRenderer::default(),)).unwrap();
    assert_eq!(world.snapshot().bounds().center(), DVec3::X * 100_000.0);
    world.despawn(root).unwrap();
    assert!(world.snapshot().bounds().is_empty());
}

#[test]
fn looking_at_points_minus_z_at_the_target_even_along_up() {
    for target in [DVec3::new(3.0, -1.0, 2.0), DVec3::Y, DVec3::NEG_Y] {
        let pose = Transform::IDENTITY.looking_at(target, DVec3::Y);
        assert_near(pose.forward(), target.normalize(), 1e-12, "forward");
        assert!((pose.rotation * DVec3::X).y.abs() < 1e-12, "the horizon is level");
    }
}

#[test]
fn hiding_an_entity_hides_its_descendants() {
    let mut world = World::new();
    let top = world.spawn((MeshRenderer::default(),));
    let middle = world.spawn_child(top, (MeshRenderer::default(),)).unwrap();
    world.spawn_child(middle, (MeshRenderer::default(), Visibility::Visible)).unwrap();
    assert_eq!(world.snapshot().triangle_count(), 36);
    world.insert(middle, (Visibility::Hidden,)).unwrap();
    assert_eq!(world.snapshot().triangle_count(), 12);
    world.remove::<Visibility>(middle);
    assert_eq!(world.snapshot().triangle_count(), 36);
}

#[test]
fn users_components_and_reading_leave_the_revision_alone() {
    struct Health(u32);
    let mut world = World::new();
    let entity = world.spawn((Transform::IDENTITY, MeshRenderer::default(), Health(3)));
    let revision = world.snapshot().revision();

    world.query_mut::<(&Transform, &mut Health)>().for_each(|(_, health)| health.0 += 1);
    world.par_for_each_mut::<(&Transform, &mut Health)>(|(_, health)| health.0 += 1);
    world.get_mut::<Health>(entity).unwrap().0 += 1;
    world.insert(entity, (7_u8,)).unwrap();
    assert_eq!(world.query::<&Health>().iter().map(|health| health.0).sum::<u32>(), 6);
    assert_eq!((world.revision(), world.snapshot().revision()), (revision, revision));

    world.query_mut::<Option<&mut Transform>>().flatten().for_each(|transform| transform.translation.x = 4.0);
    let snapshot = world.snapshot();
    assert!(snapshot.revision() > revision && snapshot.revision() == world.revision());
    assert_eq!(snapshot.bounds().center(), DVec3::X * 4.0);
}

#[test]
fn a_parallel_query_visits_each_entity_once_and_none_of_its_writes_goes_unnoticed() {
    let mut world = World::new();
    let cube = MeshRenderer::default();
    let entities: Vec<Entity> = (0..10_000).map(|_| world.spawn((Transform::IDENTITY, cube.clone()))).collect();
    // Another archetype, and so another order than that of the indices.
    entities.iter().rev().step_by(3).for_each(|&entity| world.insert(entity, (7_u8,)).unwrap());
    world.snapshot();

    world.par_for_each_mut::<&mut Transform>(|transform| transform.translation.x += 4.0);
    let bounds = world.snapshot().bounds();
    assert_eq!((bounds.center(), bounds.size()), (DVec3::X * 4.0, DVec3::ONE));

    let interrupted = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        world.par_for_each_mut::<(Entity, &mut Transform)>(|(entity, transform)| {
            if entity == entities[5_000] {
                transform.translation.y = 9.0;
                std::panic::resume_unwind(Box::new(()));
            }
        });
    }));
    assert!(interrupted.is_err());
    assert_eq!(world.snapshot().bounds().max.y, 9.5);
}

#[test]
fn a_cameras_pose_is_its_frames_without_the_scale() {
    let mut world = World::new();
    let turn = DQuat::from_rotation_y(1.0);
    let rig = world.spawn((Transform::from_xyz(0.0, 1e9, 0.0).with_rotation(turn).with_scale(DVec3::splat(3.0)),));
    let entity = world.spawn_child(rig, (Transform::from_xyz(0.0, 1.0, 0.0), Camera::default())).unwrap();
    let (camera, pose) = world.snapshot().camera(entity).unwrap();
    assert_eq!(camera, Camera::perspective(60.0).with_depth_range(0.1, None));
    assert_eq!((pose.translation, pose.scale), (DVec3::Y * (1e9 + 3.0), DVec3::ONE));
    assert_near(pose.forward(), turn * DVec3::NEG_Z, 1e-12, "forward");
}

#[test]
fn the_built_in_shapes_have_their_sizes_and_face_outwards() {
    let shapes = [(Mesh::cube(), DVec3::ONE), (Mesh::plane(3.0), DVec3::new(3.0, 0.0, 3.0))];
    for (mesh, size) in shapes.into_iter().chain([(Mesh::uv_sphere(2.0, 8, 4), DVec3::splat(4.0))]) {
        assert_near(mesh.bounds().size(), size, 1e-6, "size");
        for corners in mesh.indices().chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| vector(mesh.positions()[corners[corner] as usize]));
            assert!((b - a).cross(c - a).dot(vector(mesh.normals().unwrap()[corners[0] as usize])) > 0.0);
        }
    }
    assert_eq!(size_of::<Vertex>(), 32);
}

#[test]
fn a_mesh_renderer_serialises_by_naming_its_geometry() {
    let shape = changed(MeshRenderer::with_material(PrimitiveShape::Sphere, Material::metal(GREY, 0.3)), |shape| {
        shape.layers = Layers(6);
        shape.shadows = ShadowCasting::Only;
    });
    let read: MeshRenderer = ron::from_str(&ron::to_string(&shape).unwrap()).unwrap();
    assert_eq!((&read.geometry, read.layers, read.shadows), (&shape.geometry, shape.layers, shape.shadows));
    assert_eq!(read.material.get(), shape.material.get());

    let mesh = MeshHandle::named("models/ball", Mesh::uv_sphere(1.0, 64, 64));
    let text = ron::to_string(&MeshRenderer::with_material(mesh, Material::default())).unwrap();
    assert!(text.len() < 600 && size_of::<MeshRenderer>() <= 32, "{text}");
    assert_eq!(ron::from_str::<MeshRenderer>(&text).unwrap().geometry.mesh().name(), Some("models/ball"));

    assert_eq!(ron::from_str::<MeshRenderer>("()").unwrap().geometry, Geometry::Shape(PrimitiveShape::Cube));
    assert!(ron::to_string(&MeshRenderer::with_material(Mesh::cube(), Material::default())).is_err());
}

#[test]
fn a_snapshot_outlives_its_world_on_another_thread() {
    let mut world = World::new();
    let entity = world.add(Transform::IDENTITY, Mesh::cube(), Material::default());
    let snapshot: &Snapshot = &world.snapshot();
    drop(world);
    let seen = std::thread::scope(|scope| scope.spawn(|| snapshot.object(entity.id() + 1)).join().unwrap());
    assert_eq!((seen, snapshot.triangle_count()), (Some(ObjectSource::Entity(entity)), 12));
}

#[test]
fn reparenting_keeps_the_place_and_shape_or_is_refused() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut outcomes = [0; 2];
    for _ in 0..500 {
        let mut frame = || {
            let angle = random.choice([0.0, 0.0, 90.0, 180.0, 30.0_f64]).unwrap().to_radians();
            let rotation = DQuat::from_axis_angle(random.choice(DVec3::AXES).unwrap(), angle);
            let scale = random.choice([[1.0; 3], [-2.0; 3], [1.0, -1.0, 1.0], [4.0, 0.5, 1.0]]).unwrap();
            Transform::from_xyz(random.f64(), 2.0, -3.0).with_rotation(rotation).with_scale(scale.into())
        };
        let mut world = World::new();
        let [old_parent, new_parent] = [frame(), frame()].map(|frame| world.spawn((frame,)));
        let child = world.spawn_child(old_parent, (frame(), Name::new("box"), MeshRenderer::default())).unwrap();
        let before = world.world_transform(child).unwrap();
        let local = (world.world_transform(new_parent).unwrap().inverse() * before).matrix3;
        let products = [local.x_axis.dot(local.y_axis), local.y_axis.dot(local.z_axis), local.z_axis.dot(local.x_axis)];
        let needs_shear = products.iter().any(|product| product.abs() > 1e-9);

        let outcome = world.reparent(child, Some(new_parent));
        assert!(world.world_transform(child).unwrap().abs_diff_eq(before, 1e-12));
        assert_eq!(world.parent(child), Some(if needs_shear { old_parent } else { new_parent }));
        assert_eq!(
            outcome.is_err_and(|error| error.to_string().contains("\"box\" cannot keep its shape")),
            needs_shear
        );
        outcomes[usize::from(needs_shear)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

#[test]
fn reparenting_keeps_a_cameras_direction_and_far_positions_and_refuses_a_flat_parent() {
    let mut world = World::new();
    let planet = world.spawn((Transform::from_xyz(1e9, 0.0, 0.0).with_rotation(DQuat::from_rotation_z(1.0)),));
    let wall = world.spawn_child(planet, (Transform::IDENTITY.with_scale(DVec3::new(4.0, 1.0, 0.25)),)).unwrap();
    let pose = Transform::from_xyz(0.1, 2.0, 3.0).looking_at(DVec3::X, DVec3::Y);
    let camera = world.spawn_child(planet, (pose, Camera::default())).unwrap();
    let forward = |world: &World| world.world_transform(camera).unwrap().matrix3.z_axis.normalize();
    let before = forward(&world);
    world.reparent(camera, Some(wall)).unwrap();
    assert!(forward(&world).abs_diff_eq(before, 1e-12));
    assert_eq!(world.get::<Transform>(camera).unwrap().translation, DVec3::new(0.025, 2.0, 12.0));

    let flat = world.spawn((Transform::IDENTITY.with_scale(DVec3::new(1.0, 0.0, 1.0)),));
    assert!(world.reparent(camera, Some(flat)).unwrap_err().to_string().contains("scale is zero"));
    assert!(matches!(world.reparent(planet, Some(planet)), Err(Error::FrameCycle { .. })));
}
