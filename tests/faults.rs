//! Failures of the device, brought about on purpose.

use crate::support::*;
use farview::{AlphaMode, Environment, Error, Exposure, GiMode, MaterialTexture, RenderViewId, prelude::*};

/// A world that needs most kinds of GPU memory, all of its assets new, with a ray-traced and a raster view.
fn furnish(gpu: &mut Gpu) -> [RenderViewId; 2] {
    gpu.world = World::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let veil = changed(glowing(Color::rgba(0.2, 0.4, 0.9, 0.5), 500.0), |veil| veil.alpha_mode = AlphaMode::Blend);
    gpu.world.add(upright(0.0, 0.5, 1.2), Mesh::plane(1.0), veil);
    gpu.world.spawn((Transform::from_xyz(1.0, 2.0, 1.0), PointLight::new(2000.0)));
    gpu.world.spawn((Lighting::environment(Environment::from_rgb(4, 2, &[[1.0; 3]; 8]).unwrap(), 100.0),));
    *gpu.world.project_settings_mut() = changed(RenderSettings::polished(), |settings| {
        settings.gi = GiMode::RayTraced;
        settings.samples = 1;
        settings.exposure = Exposure::Auto(Default::default());
        settings.local_shadows.size = 16;
    });
    let views = [gpu.lone_view(8, yard.camera), gpu.lone_view(8, from(0.0, 3.0, 3.0))];
    gpu.view(views[1]).settings.shadows = Some(farview::ShadowSettings::new(1, 32, 8.0));
    gpu.view(views[1]).settings.gi = Some(GiMode::Raster);
    views
}

fn clear(gpu: &mut Gpu) -> (u64, u64) {
    gpu.world = World::new();
    gpu.renderer.targets().into_iter().for_each(|target| gpu.renderer.destroy_target(target).unwrap());
    gpu.settled_memory()
}

#[test]
fn memory_may_run_out_at_any_allocation_and_nothing_leaks_or_stays_wrong() {
    let mut gpu = Gpu::new();
    let views = furnish(&mut gpu);
    let expected = gpu.colors(views);
    let empty = clear(&mut gpu);
    for allocation in 0.. {
        let views = furnish(&mut gpu);
        let ticket = gpu.renderer.read_depth(views[0]).unwrap();
        gpu.renderer.inject_out_of_memory(allocation..u64::MAX);
        let outcome = gpu.run_frame(Frame::complete(0.0));
        gpu.renderer.inject_out_of_memory(0..0);
        drop(ticket);
        for (actual, expected) in gpu.colors(views).iter().zip(&expected) {
            assert_same(actual, expected, &format!("after allocation {allocation} gave {outcome:?}"));
        }
        assert_eq!(clear(&mut gpu), empty, "after allocation {allocation} gave {outcome:?}");
        match outcome {
            Err(Error::OutOfMemory(_)) => {}
            Ok(()) => return assert!(allocation > 40, "only {allocation} allocations were tried"),
            Err(other) => panic!("allocation {allocation} gave {other}"),
        }
    }
}

#[test]
fn after_a_lost_device_the_same_ids_draw_the_same_pictures() {
    let mut gpu = Gpu::new();
    let sampled = gpu.add_target(8, 8);
    gpu.renderer.target_mut(sampled).unwrap().clear_color = Color::RED;
    let views = furnish(&mut gpu);
    let shown = screen(MaterialTexture::new(gpu.renderer.target_texture(sampled).unwrap()));
    gpu.world.add(upright(1.0, 1.0, 0.0), PrimitiveShape::Plane, shown);
    let expected = gpu.colors(views);

    let unread = gpu.renderer.read_depth(views[0]).unwrap();
    gpu.renderer.inject_device_loss();
    assert!(matches!(gpu.run_frame(Frame::complete(0.0)), Err(Error::DeviceLost)));
    gpu.renderer.reopen_device().unwrap();
    assert!(matches!(unread.try_read(), Err(Error::NotDrawn)));
    for (actual, expected) in gpu.colors(views).iter().zip(&expected) {
        assert_same(actual, expected, "on the new device");
    }
}

#[test]
fn objects_that_their_transforms_leave_nothing_of_are_counted() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    gpu.lone_view(8, yard.camera);
    let flaws = [Transform::from_xyz(f64::NAN, 0.0, 0.0), Transform::IDENTITY.with_scale(DVec3::ZERO)];
    for (transform, count) in flaws.into_iter().map(|flaw| (flaw, 3)).chain([(Transform::IDENTITY, 0)]) {
        gpu.world.insert(yard.root, (transform,)).unwrap();
        gpu.world.set_parent(yard.camera, None).unwrap();
        gpu.frame();
        assert_eq!(gpu.renderer.statistics().degenerate_objects, count);
    }
}
