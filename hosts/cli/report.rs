//! What `--report` writes.

use crate::{
    entities,
    entity_paths::{EntityPaths, degenerate_warnings},
    indirect::IndirectLight,
    labels::shown_entities,
    stage::{Stage, Tile},
};
use anyhow::Result;
use farview::{Exposure, glam::DMat4};
use serde_json::{Map, Value, json};

/// `ids` are the pixels of the id output.
pub fn describe(stage: &mut Stage, tiles: &[Tile], ids: &[u32]) -> Result<Value> {
    let snapshot = stage.session.world.snapshot();
    let world = &stage.session.world;
    let renderer = &stage.session.renderer;
    let mut names = entities::names(world);
    let view = |tile: &Tile| {
        let projection = renderer.projection(tile.view, &snapshot)?;
        let stack = renderer.effective_stack(tile.view, &snapshot)?;
        let ev100 = if let Exposure::Ev100(ev100) = stack.settings.exposure { Some(ev100) } else { None };
        Ok(json!({
            "camera": names.of(tile.camera),
            "viewport": [tile.rect.x, tile.rect.y, tile.rect.width, tile.rect.height],
            "camera_to_world": rows(projection.pose().to_affine().into()),
            "view_matrix": rows(projection.view_matrix()),
            "projection_matrix": rows(projection.projection_matrix()),
            "ev100": ev100,
            "lights_over_shadow_budget": stack.lights_over_shadow_budget,
            "settings": stack.settings,
        }))
    };
    let views = tiles.iter().map(view).collect::<Result<Vec<_>>>()?;
    let mut paths = EntityPaths::new(world, stage.scene.root);
    let mut id_names = Map::new();
    let mut id_paths = Map::new();
    for (id, entity) in shown_entities(world, ids) {
        id_names.insert(id.to_string(), json!(names.of(entity)));
        id_paths.insert(id.to_string(), json!(paths.of(entity)));
    }
    let mut warnings = stage.scene.warnings.clone();
    warnings.extend(degenerate_warnings(world, stage.scene.root, &snapshot));
    let indirect = IndirectLight::of(renderer.effective_stack(tiles[0].view, &snapshot)?, world, &snapshot);
    Ok(json!({
        "device": renderer.device().name,
        "triangles": snapshot.triangle_count(),
        "warnings": warnings,
        "gi": indirect.gi_json(),
        "ray_tracing": indirect.ray_tracing_json(),
        "views": views,
        "ids": id_names,
        "paths": id_paths,
        "statistics": renderer.statistics(),
    }))
}

fn rows(matrix: DMat4) -> [[f64; 4]; 4] {
    matrix.transpose().to_cols_array_2d()
}
