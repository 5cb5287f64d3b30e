//! Checks a batch's options against its world, and turns the two into what the renderer makes the batch from.

use super::options::BatchOptions;
use crate::{
    Error, Result,
    assets::Transform,
    render::{BatchOutput, SensorDesc, SensorKind, WorldsDesc},
    settings::Background,
    world::{Rigger, World},
};
use hecs::Entity;
use std::collections::BTreeSet;

const MAX_WORLDS: u64 = 1 << 20;
const MAX_BODIES: u64 = 1 << 16;
const MAX_SENSORS: u64 = 256;
/// Of all the outputs of one step.
const MAX_OUTPUT_BYTES: u64 = 64 << 30;

/// Also returns the cameras.
pub(super) fn describe(world: &mut World, options: &BatchOptions) -> Result<(WorldsDesc, Vec<Entity>)> {
    let snapshot = world.snapshot();
    let cameras =
        options.cameras.clone().unwrap_or_else(|| snapshot.0.cameras.values().map(|placed| placed.entity).collect());
    check(options, &cameras)?;

    let mut rigger = Rigger::new(world, &options.bodies)?;
    let mut sensors = Vec::new();
    for &entity in &cameras {
        let (camera, pose) = snapshot.camera(entity).ok_or(Error::NoSuchCamera(entity))?;
        let lens = options.lenses.iter().find(|(own, _)| *own == entity).map(|&(_, lens)| lens);
        sensors.push(SensorDesc { mount: rigger.mount(entity)?, pose, kind: SensorKind::Camera(camera, lens) });
    }
    for (entity, lidar) in &options.lidars {
        let pose = Transform::pose_of(&world.world_transform(*entity)?);
        sensors.push(SensorDesc { mount: rigger.mount(*entity)?, pose, kind: SensorKind::Lidar(lidar.clone()) });
    }

    let mut rig =
        rigger.rig(&snapshot, options.settings.layers, &options.labels, &options.meshes, &options.materials)?;
    if let Some(wanted) = &options.labelled_ids {
        let wanted = BTreeSet::from_iter(wanted);
        rig.labels.retain(|(id, _)| wanted.contains(id));
    }
    let mut outputs = options.outputs.clone();
    outputs.sort_unstable_by_key(|&output| output as u32);
    outputs.dedup();
    let background = match options.settings.background.unwrap_or(world.project_settings().background) {
        Background::Color(color) => color,
        _ => options.background,
    };
    let BatchOptions { worlds, size, seed, .. } = *options;
    let desc = WorldsDesc { rig, worlds, size, sensors, outputs, settings: options.settings.clone(), background, seed };
    let bytes = desc.outputs.iter().fold(0, |sum: u64, &output| sum.saturating_add(desc.bytes_per_world(output)));
    Error::check_limit(
        "a step of the batch",
        bytes.saturating_mul(worlds.into()),
        "bytes of outputs",
        MAX_OUTPUT_BYTES,
    )?;
    Ok((desc, cameras))
}

fn check(options: &BatchOptions, cameras: &[Entity]) -> Result<()> {
    Error::check_limit("a batch", options.worlds.into(), "worlds", MAX_WORLDS)?;
    Error::check_limit("a batch", options.bodies.len() as u64, "bodies", MAX_BODIES)?;
    Error::check_limit("a batch", (cameras.len() + options.lidars.len()) as u64, "cameras and lidars", MAX_SENSORS)?;
    let has_ranges = options.outputs.contains(&BatchOutput::Ranges);
    let needs_camera = options.outputs.iter().any(|&output| output != BatchOutput::Ranges);
    let flaws = [
        (options.worlds == 0, "it needs at least one world"),
        (options.size.min_element() == 0, "its pictures need a width and a height"),
        (options.outputs.is_empty(), "it needs at least one output"),
        (needs_camera && cameras.is_empty(), "its outputs need a camera, and it has none"),
        (has_ranges && options.lidars.is_empty(), "ranges need a lidar, and it has none"),
        (
            options.lenses.iter().any(|(camera, _)| !cameras.contains(camera)),
            "a lens is for a camera that it does not draw",
        ),
    ];
    flaws.into_iter().find(|(is_so, _)| *is_so).map_or(Ok(()), |(_, reason)| Err(Error::invalid("batch", reason)))
}
