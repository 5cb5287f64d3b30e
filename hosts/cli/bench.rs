//! `farview bench`: times the public API's ordinary frame loop on an offscreen target.

use crate::{
    capture::capture_next_frame,
    entities,
    options::PictureOptions,
    output::OutputFile,
    output_guard::OutputGuard,
    parse,
    player::InitialAnimation,
    stage::{Stage, Tile, cannot_draw},
};
use anyhow::{Context, Result};
use clap::{Args, value_parser};
use farview::{
    Entity, Frame, Ticket, Transform, World,
    glam::{DQuat, DVec3},
};
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use std::{collections::VecDeque, io::Write, path::PathBuf, time::Instant};

const CAMERA_DEGREES_PER_FRAME: f64 = 0.05;
const INSTANCE_DEGREES_PER_FRAME: f64 = 1.0;

#[derive(Args)]
#[command(after_help = "Unless told otherwise, bench draws every camera at EV100 9.7, with 80 nits of ambient light \
                        and shadows to 150 m, with raster GI and no local shadows, anti-aliasing, occlusion, bloom \
                        or dither.")]
pub struct Arguments {
    /// Frames to time
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// Frames to draw before timing
    #[arg(long, value_name = "N", default_value_t = 20)]
    warmup: u32,
    /// Turn every instanced entity in every frame
    #[arg(long)]
    moving: bool,
    /// Play the file's first animation in a loop, at 60 frames a second
    #[arg(long)]
    animated: bool,
    /// Read every view's colour and depth back in every frame
    #[arg(long)]
    read: bool,
    /// Save the last frame, outside the timing
    #[arg(short, long, value_name = "PNG", value_parser = parse::png)]
    output: Option<PathBuf>,
    #[command(flatten)]
    picture: PictureOptions,
}

/// An instance's turn in one frame, in its parent's axes.
struct Spin(DQuat);

pub fn run(arguments: &Arguments) -> Result<()> {
    let launched = Instant::now();
    let mut options = arguments.picture.clone();
    options.camera.get_or_insert_with(|| "all".into());
    options.is_bench = true;
    let animation = if arguments.animated { InitialAnimation::First } else { InitialAnimation::Rest };
    let mut stage = Stage::open(&options, &animation)?;
    let file = arguments.output.as_deref().map(OutputFile::create).transpose()?;
    OutputGuard::new(stage.inputs()).check(&file)?;
    let result = measure(&mut stage, arguments, launched, file)?;
    stage.close()?;
    Ok(writeln!(std::io::stdout(), "{result}")?)
}

fn measure(stage: &mut Stage, arguments: &Arguments, launched: Instant, file: Option<OutputFile>) -> Result<Value> {
    let (target, tiles) = stage.tile_offscreen()?;
    let Stage { session, scene, options } = stage;
    let instances = scene.player.iter().flat_map(|player| &player.spawned).flat_map(|model| &model.instances);
    let instances = instances.filter(|_| arguments.moving).map(|&instance| (instance, INSTANCE_DEGREES_PER_FRAME));
    let cameras = tiles.iter().map(|tile| (tile.camera, CAMERA_DEGREES_PER_FRAME));
    add_spins(&mut session.world, instances.chain(cameras))?;

    let mut number = 0;
    let mut in_flight = VecDeque::new();
    let mut run = |count: u32| -> farview::Result<_> {
        let started = Instant::now();
        let before = session.renderer.statistics();
        for _ in 0..count {
            session.world.par_for_each_mut::<(&mut Transform, &Spin)>(|(transform, spin)| {
                transform.rotation = spin.0 * transform.rotation;
            });
            let time = f64::from(number) / 60.0;
            if let Some(player) = &scene.player
                && let Some((_, animation)) = player.current()
            {
                player.pose(&mut session.world, time % animation.duration().max(f64::MIN_POSITIVE));
            }
            let renderer = &mut session.renderer;
            let ask = |tile: &Tile| Ok((renderer.read_color(tile.view)?, renderer.read_depth(tile.view)?));
            in_flight.push_back(tiles.iter().filter(|_| arguments.read).map(ask).collect::<farview::Result<Vec<_>>>()?);
            // The first frame is complete, so that no frame is timed with part of the scene missing.
            session.run_frame(if number == 0 { Frame::complete(time) } else { Frame::realtime(time) })?;
            number += 1;
            // The renderer runs at most two frames ahead, so the pictures of earlier frames have arrived.
            in_flight.drain(..in_flight.len().saturating_sub(2)).try_for_each(collect)?;
        }
        in_flight.drain(..).try_for_each(collect)?;
        session.renderer.finish()?;
        Ok((started.elapsed().as_secs_f64(), before, session.renderer.statistics()))
    };
    run(arguments.warmup).with_context(|| cannot_draw(options))?;
    let ready = launched.elapsed();
    let (seconds, before, after) = run(arguments.frames).with_context(|| cannot_draw(options))?;

    let ms_per_frame = |seconds: f64| seconds * 1e3 / f64::from(arguments.frames);
    let pass_ms = |(&pass, &total): (&&str, &f64)| {
        (pass.to_owned(), ms_per_frame(total - before.gpu_pass_seconds.get(pass).unwrap_or(&0.0)))
    };
    let passes: Vec<(String, f64)> = after.gpu_pass_seconds.iter().map(pass_ms).collect();
    let result = json!({
        "device": session.renderer.device().name,
        "frame_ms": ms_per_frame(seconds),
        "ready_s": ready.as_secs_f64(),
        "calibration_s": after.calibration_seconds,
        "cpu_ms": ms_per_frame(seconds - (after.pacing_seconds - before.pacing_seconds)),
        "gpu_ms": passes.iter().map(|(_, ms)| ms).sum::<f64>(),
        "gpu_pass_ms": passes.into_iter().map(|(pass, ms)| (pass, json!(ms))).collect::<Map<_, _>>(),
        "gpu_bytes": after.gpu_bytes,
        "process_bytes": memory_stats::memory_stats().map(|memory| memory.physical_mem),
        "list_overflows": after.list_overflows - before.list_overflows,
        "views": tiles.len(),
        "pictures_a_second": tiles.len() as f64 * f64::from(arguments.frames) / seconds,
        "readback_waits": after.readback_waits - before.readback_waits,
        "settings": session.renderer.effective_stack(tiles[0].view, &session.world.snapshot())?.settings,
    });
    if options.capture {
        capture_next_frame(session);
    }
    let ticket = file.is_some().then(|| session.renderer.read_target(target)).transpose()?;
    if options.capture || ticket.is_some() {
        session.run_frame(Frame::realtime(f64::from(number - 1) / 60.0))?;
    }
    if let Some((file, ticket)) = file.zip(ticket) {
        file.save_target(&ticket.wait()?)?;
    }
    Ok(result)
}

/// Takes every picture of a frame into memory of its own, as a consumer would.
fn collect(tickets: Vec<(Ticket<[u8; 4]>, Ticket<f32>)>) -> farview::Result<()> {
    tickets.par_iter().try_for_each(|(color, depth)| {
        std::hint::black_box((color.wait()?, depth.wait()?));
        Ok(())
    })
}

/// Gives each entity a turn of so many degrees about the world's Y axis.
fn add_spins(world: &mut World, turns: impl Iterator<Item = (Entity, f64)>) -> farview::Result<()> {
    let mut frames = entities::frames(world);
    let spin = |(entity, degrees): (Entity, f64)| {
        let parent = world.parent(entity).map(|parent| frames.of(parent)).unwrap_or_default();
        let axis = (parent.matrix3.inverse() * DVec3::Y).normalize_or(DVec3::Y);
        (entity, Spin(DQuat::from_axis_angle(axis, degrees.to_radians())))
    };
    let spins = Vec::from_iter(turns.map(spin));
    spins.into_iter().try_for_each(|(entity, spin)| world.insert(entity, (spin,)))
}
