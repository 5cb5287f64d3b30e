//! What `--labels` writes: each view's calibration, the boxes and poses of what it shows, and a lidar's ranges.

use crate::{
    entities,
    entity_paths::EntityPaths,
    one_world,
    shot::Shot,
    stage::{Stage, Tile},
};
use anyhow::{Context, Result, bail, ensure};
use farview::{Batch, BatchOutput, Labels, Lens, Lidar, Pictures, Rect, glam::DVec3};
use serde_json::{Value, json};
use std::path::Path;

/// The file is a JSON list of directions in OpenCV's frame of the camera.
pub fn read_lidar(path: &Path) -> Result<Lidar> {
    let directions = read_directions(path);
    let directions = directions.with_context(|| format!("cannot read {} as a list of [x, y, z]", path.display()))?;
    Ok(Lidar::new(Vec::from_iter(directions.into_iter().map(|direction| direction * DVec3::new(1.0, -1.0, -1.0)))))
}

/// The library would find these faults too, but only after the picture has been drawn, and without the file's name.
fn read_directions(path: &Path) -> Result<Vec<DVec3>> {
    let bytes = std::fs::read(path)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let directions: Vec<DVec3> = serde_json::from_str(&text)?;
    ensure!(!directions.is_empty(), "the list is empty");
    if let Some(index) = directions.iter().position(|direction| direction.try_normalize().is_none()) {
        bail!("direction {index} has a length of zero or infinity");
    }
    Ok(directions)
}

/// The shot must have ids. Each camera carries the lidar.
pub fn describe(
    stage: &mut Stage,
    tiles: &[Tile],
    shot: &Shot,
    labels: &Labels,
    lens: Option<Lens>,
    lidar: Option<&Lidar>,
) -> Result<Value> {
    let mut views = Vec::new();
    for tile in tiles {
        let mut options = one_world::options(stage, tile.camera, lens, labels)?;
        options.outputs = vec![BatchOutput::Boxes, BatchOutput::Poses];
        // Each label takes a pass of its own, so those that this view does not show are left out.
        options.labelled_ids = Some(ids_within(shot, tile.rect));
        if let Some(lidar) = lidar {
            options.lidars.push((tile.camera, lidar.clone()));
            options.outputs.push(BatchOutput::Ranges);
        }
        let (batch, pictures) = one_world::draw(stage, &options)?;

        let name = entities::names(&stage.session.world).of(tile.camera);
        let projection = batch.projection(0).context("the camera is missing")?;
        let objects = describe_objects(stage, labels, &batch, &pictures)?;
        let ranges = lidar.map(|_| pictures.get::<f32>(BatchOutput::Ranges)).transpose()?;
        views.push(json!({
            "camera": name,
            "size": projection.size(),
            "K": projection.intrinsics().transpose().to_cols_array_2d(),
            "world_to_camera": projection.extrinsics().transpose().to_cols_array_2d(),
            "objects": objects,
            "ranges": ranges,
        }));
    }
    Ok(json!({ "views": views }))
}

/// An id may be listed more than once.
fn ids_within(shot: &Shot, rect: Rect) -> Vec<u32> {
    let rows = shot.ids.chunks(shot.size.x as usize).skip(rect.y as usize).take(rect.height as usize);
    let mut ids: Vec<u32> = rows.flat_map(|row| &row[rect.x as usize..][..rect.width as usize]).copied().collect();
    ids.dedup();
    ids
}

fn describe_objects(stage: &Stage, labels: &Labels, batch: &Batch, pictures: &Pictures) -> Result<Vec<Value>> {
    let boxes: &[[f32; 6]] = pictures.get(BatchOutput::Boxes)?;
    let poses: &[[[f32; 4]; 4]] = pictures.get(BatchOutput::Poses)?;
    let world = &stage.session.world;
    let mut names = entities::names(world);
    let mut paths = EntityPaths::new(world, stage.scene.root);
    let mut objects = Vec::new();
    for (index, &(id, entity)) in batch.labels().iter().enumerate() {
        let [left, top, width, height, area, share] = boxes[index];
        if area > 0.0 {
            objects.push(json!({
                "id": id,
                "name": names.of(entity),
                "path": paths.of(entity),
                "class": labels.class_of(world, entity),
                "box": ([left, top, width, height].map(|pixels| pixels as u32)),
                "area": area as u32,
                "visible_share": share,
                "object_to_camera": poses[index],
            }));
        }
    }
    Ok(objects)
}
