//! Ids die, resources retire, and nothing is left behind.

use crate::support::*;
use farview::{
    Error, Exposure, MaterialTexture, Rect, RenderTargetId, RenderViewId, ShadowSettings, Ticket, Viewport, prelude::*,
};

#[test]
fn a_views_index_is_reused_and_its_old_id_is_stale_for_ever() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(64, 64);
    let first = gpu.add_view(target, Viewport::FULL, yard_pose());
    assert_eq!((first.index(), first.generation()), (0, 1));
    gpu.renderer.destroy_view(first).unwrap();
    let second = gpu.add_view(target, Viewport::FULL, yard_pose());
    assert_eq!((second.index(), second.generation()), (0, 2));

    let snapshot = gpu.world.snapshot();
    let renderer = &mut gpu.renderer;
    let stale = [
        renderer.view(first).map(drop),
        renderer.view_mut(first).map(drop),
        renderer.destroy_view(first),
        renderer.read_color(first).map(drop),
        renderer.projection(first, &snapshot).map(drop),
        renderer.effective_stack(first, &snapshot).map(drop),
    ];
    assert!(stale.iter().all(|outcome| matches!(outcome, Err(Error::StaleView))), "{stale:?}");
    assert!(renderer.view(second).is_ok());
}

#[test]
fn destroying_a_target_kills_its_id_and_its_views() {
    let mut gpu = Gpu::new();
    let target = gpu.add_target(64, 64);
    let view = gpu.add_view(target, Viewport::FULL, yard_pose());
    gpu.renderer.destroy_target(target).unwrap();
    let heir = gpu.add_target(64, 64);

    let snapshot = gpu.world.snapshot();
    let renderer = &mut gpu.renderer;
    let stale = [
        renderer.target(target).map(drop),
        renderer.resize_target(target, 1, 1),
        renderer.destroy_target(target),
        renderer.read_target(target).map(drop),
        renderer.target_texture(target).map(drop),
        renderer.create_view(target, yard_pose()).map(drop),
        renderer.render_target(target, &snapshot),
    ];
    assert!(stale.iter().all(|outcome| matches!(outcome, Err(Error::StaleTarget))), "{stale:?}");
    assert!(matches!(renderer.view(view), Err(Error::StaleView)));
    assert_eq!(renderer.targets(), [heir]);
}

#[test]
fn a_destroyed_views_resources_retire_without_a_wait_or_a_further_frame() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let views = [(); 2].map(|()| gpu.lone_view(64, yard.camera));
    gpu.settled_memory();
    gpu.frame();
    let before = gpu.renderer.statistics();
    gpu.renderer.destroy_view(views[1]).unwrap();
    let after = gpu.renderer.statistics();
    assert_eq!((after.pacing_waits, after.readback_waits), (before.pacing_waits, before.readback_waits));

    gpu.renderer.finish().unwrap();
    let end = gpu.renderer.statistics();
    // The two views take turns with one pooled depth attachment, so that stays.
    assert!(end.gpu_bytes + 64 * 64 * 8 <= before.gpu_bytes, "its radiance is freed");
    assert_eq!((end.retiring_resources, end.queue_waits), (0, 0));
}

#[test]
fn ten_thousand_recreated_views_leave_memory_and_the_picture_as_they_were() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let target = gpu.add_target(32, 16);
    // Everything is tiny, so that a software device can draw each round.
    let shadows = |cascades| Some(ShadowSettings::new(cascades, 32, 9.0));
    let add = |gpu: &mut Gpu, x| {
        let view = gpu.add_view(target, Rect::new(x, 0, 16, 16), yard.camera);
        gpu.view(view).settings.shadows = shadows(1);
        view
    };
    let steady = add(&mut gpu, 0);
    let mut view = add(&mut gpu, 16);
    let picture = gpu.picture(target);
    let memory = gpu.settled_memory();
    let staging = gpu.renderer.statistics().staging_bytes;

    for round in 1..=10_000 {
        let settings = &mut gpu.view(steady).settings;
        settings.shadows = shadows(1 + round % 2);
        settings.exposure = (round % 2 == 1).then_some(Exposure::Ev100(5.0));
        gpu.renderer.destroy_view(view).unwrap();
        view = add(&mut gpu, 16);
        gpu.frame();
    }
    assert_eq!((view.index(), view.generation()), (1, 10_001));
    assert_same(&gpu.picture(target), &picture, "after the churn");
    assert_eq!(gpu.settled_memory(), memory);
    assert!(gpu.renderer.statistics().staging_bytes <= staging * 2);
}

/// A host that does things to a renderer at random.
struct Host {
    churn: Churn,
    views: Vec<(RenderTargetId, RenderViewId)>,
    tickets: Vec<Ticket<[u8; 4]>>,
    depths: Vec<Ticket<f32>>,
}

impl Host {
    fn side(&mut self) -> u32 {
        if self.churn.rng.u32(..10) == 0 { 0 } else { self.churn.rng.u32(1..100) }
    }

    fn rect(&mut self) -> Rect {
        Rect::new(self.churn.rng.i32(-20..50), self.churn.rng.i32(-20..50), self.side(), self.side())
    }

    fn change_targets(&mut self, gpu: &mut Gpu) {
        let targets = gpu.renderer.targets();
        let Some(&target) = self.churn.rng.choice(&targets) else {
            gpu.add_target(self.side(), self.side());
            return;
        };
        match self.churn.rng.u32(..12) {
            0 if targets.len() < 3 => _ = gpu.add_target(self.side(), self.side()),
            0 => {
                gpu.renderer.destroy_target(target).unwrap();
                self.views.retain(|&(owner, _)| owner != target);
            }
            1..=3 => gpu.renderer.resize_target(target, self.side(), self.side()).unwrap(),
            4 | 5 => self.tickets.push(gpu.renderer.read_target(target).unwrap()),
            6 => {
                let feed = MaterialTexture::new(gpu.renderer.target_texture(target).unwrap());
                gpu.world.add(Transform::IDENTITY, PrimitiveShape::Cube, screen(feed));
            }
            _ if self.views.len() < 6 => self.views.push((target, gpu.add_view(target, Viewport::FULL, yard_pose()))),
            _ => {}
        }
    }

    fn change_views(&mut self, gpu: &mut Gpu) {
        let Some(index) = self.churn.rng.choice(0..self.views.len()) else { return };
        let view = self.views[index].1;
        match self.churn.rng.u32(..9) {
            0 | 1 => gpu.renderer.destroy_view(self.views.swap_remove(index).1).unwrap(),
            2 => gpu.view(view).viewport = self.rect().into(),
            3 => gpu.view(view).scissor = Some(self.rect()).filter(|_| self.churn.rng.bool()),
            4 => {
                gpu.view(view).settings.shadows =
                    Some(ShadowSettings::new(self.churn.rng.u32(..4), 16 + self.side(), 9.0))
            }
            5 => gpu.view(view).snapshot = self.churn.rng.bool().then(|| gpu.world.snapshot()),
            6 => gpu.view(view).overlay.line(DVec3::ZERO, DVec3::Y, Color::RED, 2.0),
            7 => self.tickets.push(gpu.renderer.read_color(view).unwrap()),
            _ => self.depths.push(gpu.renderer.read_depth(view).unwrap()),
        }
    }
}

#[test]
fn a_random_sequence_of_everything_leaves_no_finding_and_no_resource() {
    let mut gpu = Gpu::new();
    let mut delivered = 0;
    for seed in 0..3 {
        let mut host = Host { churn: Churn::new(seed), views: Vec::new(), tickets: Vec::new(), depths: Vec::new() };
        gpu.world.add_sun(DVec3::ONE);
        for _ in 0..800 {
            match host.churn.rng.u32(..16) {
                0..=3 => host.change_targets(&mut gpu),
                4..=8 => host.change_views(&mut gpu),
                9..=12 => host.churn.change(&mut gpu.world),
                13 => {
                    delivered += host.tickets.drain(..).filter(|ticket| ticket.wait().is_ok()).count();
                    host.depths.retain(|ticket| matches!(ticket.try_read(), Ok(None)));
                    gpu.renderer.evict_mesh(PrimitiveShape::Cube.mesh());
                }
                14 => gpu.run_frame(Frame::realtime(0.0)).unwrap(),
                _ => gpu.frame(),
            }
        }
        for target in gpu.renderer.targets() {
            gpu.renderer.destroy_target(target).unwrap();
        }
        drop(host);
        gpu.world = World::new();
        gpu.renderer.evict_mesh(PrimitiveShape::Cube.mesh());
        assert_eq!(gpu.settled_memory(), (0, 0), "seed {seed}");
    }
    assert!(delivered > 30, "only {delivered} pictures were read");
    assert_eq!(gpu.renderer.statistics().queue_waits, 0);
}
