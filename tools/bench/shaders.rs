//! Times a model with no surface shader, with one, and with a hundred different ones that are mixed at random.
//!
//! `cargo bench --bench shaders -- city.glb`

use farview::{GiMode, LocalShadows, MaterialHandle, SurfaceShader, prelude::*};
use std::{error::Error, time::Instant};

const MATERIALS: usize = 100;
const FRAMES: u32 = 300;

/// Each has another chain of functions, so that no compiler can merge two of them.
fn source(number: usize, cuts: bool) -> String {
    let steps =
        ["sin(x * 3.1 + y)", "fract(x * 1.7 - y)", "abs(x - y * 0.6)", "smoothstep(-1.0, 1.0, x + y)", "cos(x * y)"];
    let chain = String::from_iter((0..6).map(|place| {
        let step = steps[(number / 5_usize.pow(place % 3) + place as usize) % 5];
        format!("x = {step}; y = y * 1.3 + x;")
    }));
    let alpha = if cuts { "s.alpha = step(0.1, fract(y));" } else { "" };
    format!(
        "uniform float scale = 4.0;
        void surface(Point p, inout Surface s) {{
            float x = p.position.x * scale;
            float y = (p.position.y + p.position.z) * scale;
            {chain}
            s.albedo *= 0.5 + 0.5 * fract(x);
            s.roughness = 0.3 + 0.6 * fract(y);
            {alpha}
        }}"
    )
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).filter(|path| !path.starts_with('-')).ok_or("give it a model's file")?;
    let mut session = EngineSession::new(RendererOptions::default())?;
    let world = &mut session.world;
    let spawned = world.spawn_model(&load_model(path)?, Transform::IDENTITY);
    world.spawn((Lighting::ambient(Color::WHITE, 80.0),));
    let settings = world.project_settings_mut();
    settings.gi = GiMode::Raster;
    settings.shadows.distance = 150.0;
    settings.local_shadows = LocalShadows::OFF;

    let materials = [(); MATERIALS].map(|()| MaterialHandle::default());
    let mut random = fastrand::Rng::with_seed(1);
    let objects = Vec::from_iter(world.query::<(Entity, &MeshRenderer)>().iter().map(|(entity, _)| entity));
    for entity in objects {
        world.get_mut::<MeshRenderer>(entity).ok_or("it has gone")?.material =
            materials[random.usize(..MATERIALS)].clone();
    }
    let target = session.renderer.create_offscreen_target(1920, 1080)?;
    session.renderer.create_view(target, *spawned.cameras.first().ok_or("the model needs a camera")?)?;

    println!("{}\nshaders  cut-outs  first frame, s  frame, ms", session.renderer.device().name);
    for (count, cuts) in [(0, false), (1, false), (MATERIALS, false), (1, true), (MATERIALS, true)] {
        let started = Instant::now();
        for (index, material) in materials.iter().enumerate() {
            let mut changed = Material::diffuse(Color::rgb(0.7, 0.6, 0.5));
            let shader = index.checked_rem(count).map(|number| SurfaceShader::new("pattern", &source(number, cuts)));
            changed.shader = shader.transpose()?.map(Into::into);
            material.replace(changed);
        }
        session.run_frame(Frame::complete(0.0))?;
        session.renderer.finish()?;
        let first_frame = started.elapsed().as_secs_f64();
        let mut time = || -> farview::Result<f64> {
            let started = Instant::now();
            (0..FRAMES).try_for_each(|frame| session.run_frame(Frame::realtime(f64::from(frame) / 60.0)))?;
            session.renderer.finish()?;
            Ok(started.elapsed().as_secs_f64() * 1e3 / f64::from(FRAMES))
        };
        time()?;
        println!("{count:7}  {cuts:8}  {first_frame:14.1}  {:9.3}", time()?);
    }
    Ok(())
}
