//! Churns views, meshes and settings for many frames, and fails unless memory stays level.
//!
//! `cargo run --release --example soak -- FRAMES`

use farview::{AntiAliasing, GiMode, MeshHandle, Rect, ShadowSettings, prelude::*};
use std::{collections::VecDeque, error::Error};

const PERIODS: u32 = 10;

fn main() -> Result<(), Box<dyn Error>> {
    let frames = std::env::args().nth(1).map_or(Ok(100_000), |frames| frames.parse::<u32>())?;
    let mut session = EngineSession::new(RendererOptions::default())?;
    let mut rng = fastrand::Rng::with_seed(1);
    let sun = Transform::from_xyz(1.0, 3.0, 2.0).looking_at(DVec3::ZERO, DVec3::Y);
    session.world.spawn((sun, DirectionalLight::default(), Lighting::default()));
    session.world.project_settings_mut().shadows = ShadowSettings::new(2, 64, 20.0);
    let target = session.renderer.create_offscreen_target(64, 64)?;
    let shared = MeshHandle::default();
    let mut things = VecDeque::new();
    let mut views = VecDeque::new();

    println!("frames, then the most of each in the period: resources, GPU bytes, staging bytes, process bytes");
    let mut peaks = [[0; 4]; PERIODS as usize];
    for (period, peak) in (1..).zip(&mut peaks) {
        for frame in 0..frames / PERIODS {
            let EngineSession { world, renderer, .. } = &mut session;
            let ball = Mesh::uv_sphere(0.3, rng.u32(3..12), rng.u32(2..8));
            let mesh = if rng.bool() { ball.into() } else { (shared.replace(ball), shared.clone()).1 };
            let place = Transform::from_xyz(rng.f64() * 4.0 - 2.0, rng.f64() * 4.0 - 2.0, -5.0);
            let paint = Material::diffuse(Color::rgb(rng.f32(), rng.f32(), rng.f32()));
            things.push_back(world.spawn((place, MeshRenderer::with_material(mesh, paint))));
            things.drain(..things.len().saturating_sub(20)).try_for_each(|thing| world.despawn(thing))?;

            if frame % 3 == 0 {
                views.push_back(renderer.create_view(target, Transform::IDENTITY)?);
                views.drain(..views.len().saturating_sub(3)).try_for_each(|view| renderer.destroy_view(view))?;
            }
            let id = views[rng.usize(..views.len())];
            let view = renderer.view_mut(id)?;
            view.viewport = Rect::new(rng.i32(0..32), rng.i32(0..32), rng.u32(8..32), rng.u32(8..32)).into();
            view.settings.anti_aliasing = rng.choice([AntiAliasing::None, AntiAliasing::Fxaa, AntiAliasing::Taa]);
            view.settings.gi = Some(if rng.u32(..16) == 0 { GiMode::RayTraced } else { GiMode::Raster });
            view.settings.bloom = rng.bool().then(Default::default);
            let _depths = renderer.read_depth(id)?;
            session.run_frame(Frame::realtime(f64::from(frame) / 60.0))?;

            let now = session.renderer.statistics();
            let process = memory_stats::memory_stats().ok_or("the process's memory is unknown")?.physical_mem as u64;
            let levels = [now.live_resources + now.retiring_resources, now.gpu_bytes, now.staging_bytes, process];
            peak.iter_mut().zip(levels).for_each(|(peak, level)| *peak = level.max(*peak));
        }
        println!("{} {peak:?}", period * (frames / PERIODS));
    }
    // The first periods fill caches.
    let grew = |kind: usize| peaks[9][kind] * 10 > peaks[2][kind].max(peaks[3][kind]) * 11;
    if (0..4).any(grew) { Err("memory grew by more than a tenth".into()) } else { Ok(()) }
}
