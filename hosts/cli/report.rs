//! What `--report` writes.

use crate::{
    entities::name_of,
    indirect::IndirectLight,
    stage::{Stage, Tile},
};
use anyhow::Result;
use farview::{Exposure, ObjectSource, glam::DMat4};
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

/// `ids` are the pixels of the id output.
pub fn describe(stage: &mut Stage, tiles: &[Tile], ids: &[u32]) -> Result<Value> {
    let snapshot = stage.session.world.snapshot();
    let world = &stage.session.world;
    let renderer = &stage.session.renderer;
    let view = |tile: &Tile| {
        let projection = renderer.projection(tile.view, &snapshot)?;
        let stack = renderer.effective_stack(tile.view, &snapshot)?;
        let ev100 = if let Exposure::Ev100(ev100) = stack.settings.exposure { Some(ev100) } else { None };
        Ok(json!({
            "camera": name_of(world, tile.camera),
            "viewport": [tile.rect.x, tile.rect.y, tile.rect.width, tile.rect.height],
            "camera_to_world": rows(projection.pose().to_affine().into()),
            "view_matrix": rows(projection.view_matrix()),
            "projection_matrix": rows(projection.projection_matrix()),
            "ev100": ev100,
            "lights_over_shadow_budget": stack.lights_over_shadow_budget,
            "settings": stack.settings,
        }))
    };
    let seen: BTreeSet<u32> = ids.chunk_by(|a, b| a == b).map(|run| run[0]).collect();
    let names: Map<String, Value> = (seen.into_iter())
        .filter_map(|id| match snapshot.object(id)? {
            ObjectSource::Entity(entity) => Some((id.to_string(), json!(name_of(world, entity)))),
            _ => None,
        })
        .collect();
    let indirect = IndirectLight::of(renderer.effective_stack(tiles[0].view, &snapshot)?, world, &snapshot);
    Ok(json!({
        "device": renderer.device().name,
        "triangles": snapshot.triangle_count(),
        "warnings": stage.scene.warnings,
        "gi": indirect.gi_json(),
        "ray_tracing": indirect.ray_tracing_json(),
        "views": tiles.iter().map(view).collect::<Result<Vec<_>>>()?,
        "ids": names,
        "statistics": renderer.statistics(),
    }))
}

fn rows(matrix: DMat4) -> [[f64; 4]; 4] {
    matrix.transpose().to_cols_array_2d()
}
