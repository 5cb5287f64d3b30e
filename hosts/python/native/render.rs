//! One picture of a scene, as `farview render` draws it.

use crate::{
    cameras::calibrated_size,
    devices::{Device, DeviceState},
    dlpack::DataType,
    entities,
    entity_paths::EntityPaths,
    errors::Result,
    host_array::HostArray,
    keywords::Keywords,
    labels::shown_entities,
    options::PictureOptions,
    player::InitialAnimation,
    scene::Scene,
    shot::{Shot, Wanted, shoot},
    stage::{self, Stage},
};
use farview::{Entity, World};
use pyo3::prelude::*;
use std::collections::HashMap;

/// `farview render` has as many frames a second by default.
const FRAME_SECONDS: f64 = 1.0 / 30.0;

/// An animation's name or index, and a time in it.
pub type Moment = (Option<String>, Option<f64>);
/// An id, a name and a path.
pub type Named = (u32, String, String);

/// Runs `draw` with a scene on a device's stage, and clears the stage again.
pub fn on_stage<T>(
    state: &mut DeviceState,
    scene: &Scene,
    options: PictureOptions,
    (animation, time): &Moment,
    draw: impl FnOnce(&mut Stage) -> Result<T>,
) -> Result<T> {
    let default = if time.is_some() { InitialAnimation::First } else { InitialAnimation::Rest };
    let animation = animation.as_deref().map(str::parse).transpose()?.map_or(default, InitialAnimation::Chosen);
    let stage = &mut state.stage;
    (stage.session.world, stage.scene) = stage::Scene::of(scene.build(options.origin)?, &options, &animation)?;
    stage.options = options;
    stage.pose(time.unwrap_or(0.0));
    let outcome = draw(stage);

    stage.session.world = World::new();
    stage.scene.player = None;
    let renderer = &mut stage.session.renderer;
    renderer.targets().into_iter().try_for_each(|target| renderer.destroy_target(target))?;
    outcome
}

/// An entity without a name has that of its nearest ancestor with one, or else its path.
pub fn named(stage: &Stage, entities: impl IntoIterator<Item = Entity>) -> Vec<Named> {
    let mut names = entities::names(&stage.session.world);
    let mut paths = EntityPaths::new(&stage.session.world, stage.scene.root);
    let describe = |entity: Entity| {
        let path = paths.of(entity);
        (entity.id() + 1, names.of(entity).unwrap_or_else(|| path.clone()), path)
    };
    entities.into_iter().map(describe).collect()
}

/// Returns the outputs, and the entities that its ids show.
#[pyfunction]
pub fn render(
    py: Python<'_>,
    scene: &Scene,
    options: Vec<String>,
    cuda_index: Option<i32>,
    moment: Moment,
    outputs: Vec<String>,
) -> Result<(HashMap<&'static str, HostArray>, Vec<Named>)> {
    let Keywords { mut picture, labels } = Keywords::of(&scene.name, &options)?;
    let seconds = moment.1.unwrap_or(0.0);
    let has = |name: &str| outputs.iter().any(|output| output == name);
    let wanted = Wanted {
        color: has("color"),
        radiance: has("radiance"),
        depth: has("depth"),
        normals: has("normals"),
        ids: has("ids"),
        classes: has("classes"),
        flow: has("flow"),
        earlier: (seconds - FRAME_SECONDS).max(0.0),
    };
    py.detach(|| {
        let device = Device::open(&mut picture, cuda_index)?;
        on_stage(&mut *device.lock()?, scene, picture, &moment, |stage| {
            stage.options.size = calibrated_size(&stage.session.world, &stage.scene.cameras, stage.options.size)?;
            let labels = labels.labels(stage)?;
            let (target, tiles) = stage.tile_offscreen()?;
            let shot = shoot(stage, target, &tiles, seconds, wanted, &labels)?;
            let shown = shown_entities(&stage.session.world, &shot.ids);
            Ok((arrays_of(shot), named(stage, shown.into_iter().map(|(_, entity)| entity))))
        })
    })
}

/// Those that were not wanted are left out.
fn arrays_of(shot: Shot) -> HashMap<&'static str, HostArray> {
    let shape = |channels: &[usize]| [&[shot.size.y as usize, shot.size.x as usize], channels].concat();
    let radiance = Vec::from_iter(shot.radiance.iter().map(|&[r, g, b, _]| [r, g, b]));
    let arrays = [
        ("color", shot.color.is_empty(), HostArray::of_vec(shot.color, shape(&[4]), DataType::U8)),
        ("radiance", radiance.is_empty(), HostArray::of_vec(radiance, shape(&[3]), DataType::F32)),
        ("depth", shot.depth.is_empty(), HostArray::of_vec(shot.depth, shape(&[]), DataType::F32)),
        ("normals", shot.normals.is_empty(), HostArray::of_vec(shot.normals, shape(&[3]), DataType::F32)),
        ("ids", shot.ids.is_empty(), HostArray::of_vec(shot.ids, shape(&[]), DataType::I32)),
        ("classes", shot.classes.is_empty(), HostArray::of_vec(shot.classes, shape(&[]), DataType::I32)),
        ("flow", shot.flow.is_empty(), HostArray::of_vec(shot.flow, shape(&[2]), DataType::F32)),
    ];
    arrays.into_iter().filter(|(_, is_empty, _)| !is_empty).map(|(name, _, array)| (name, array)).collect()
}
