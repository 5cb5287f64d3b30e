//! What `--labels` writes: each view's calibration, the boxes and poses of what it shows, and a lidar's ranges.

use crate::{entities, entity_paths::EntityPaths, labels::shown_entities, one_world, stage::Stage};
use anyhow::{Context, Result};
use farview::{BatchOutput, Labels, Lens, Lidar, glam::DVec3};
use serde_json::{Value, json};
use std::path::Path;

/// The file is a JSON list of directions in OpenCV's frame of the camera.
pub fn read_lidar(path: &Path) -> Result<Lidar> {
    let read =
        || -> Result<Vec<DVec3>> { Ok(serde_json::from_str(&encoding_rs::UTF_8.decode(&std::fs::read(path)?).0)?) };
    let directions = read().with_context(|| format!("cannot read {} as a list of [x, y, z]", path.display()))?;
    Ok(Lidar::new(Vec::from_iter(directions.into_iter().map(|direction| direction * DVec3::new(1.0, -1.0, -1.0)))))
}

/// `ids` are the pixels of the id output. Each camera carries the lidar.
pub fn describe(
    stage: &mut Stage,
    labels: &Labels,
    lens: Option<Lens>,
    lidar: Option<&Lidar>,
    ids: &[u32],
) -> Result<Value> {
    let cameras = stage.scene.cameras.clone();
    let shown = Vec::from_iter(shown_entities(&stage.session.world, ids).into_iter().map(|(id, _)| id));
    let lidars = Vec::from_iter(cameras.iter().filter_map(|&camera| Some((camera, lidar?.clone()))));
    let outputs =
        Vec::from_iter([BatchOutput::Boxes, BatchOutput::Poses].into_iter().chain(lidar.map(|_| BatchOutput::Ranges)));
    let (batch, pictures) = one_world::draw(stage, labels, lens, |options| {
        options.with_outputs(outputs).with_lidars(lidars).with_labelled_ids(shown)
    })?;
    let boxes: &[[f32; 6]] = pictures.get(BatchOutput::Boxes)?;
    let poses: &[[[f32; 4]; 4]] = pictures.get(BatchOutput::Poses)?;
    let ranges: Option<&[f32]> = lidar.map(|_| pictures.get(BatchOutput::Ranges)).transpose()?;

    let world = &stage.session.world;
    let mut names = entities::names(world);
    let mut paths = EntityPaths::new(world, stage.scene.root);
    let mut views = Vec::new();
    for (view, &camera) in cameras.iter().enumerate() {
        let mut objects = Vec::new();
        for (index, &(id, entity)) in (view * batch.labels().len()..).zip(batch.labels()) {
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
        let projection = batch.projection(view).context("a camera is missing")?;
        views.push(json!({
            "camera": names.of(camera),
            "size": projection.size(),
            "K": projection.intrinsics().transpose().to_cols_array_2d(),
            "world_to_camera": projection.extrinsics().transpose().to_cols_array_2d(),
            "objects": objects,
            "ranges": ranges.and_then(|all| all.chunks(all.len() / cameras.len()).nth(view)),
        }));
    }
    Ok(json!({ "views": views }))
}
