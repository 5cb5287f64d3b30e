//! What `--report` writes.

use crate::stage::{Stage, Tile, name_of};
use anyhow::Result;
use farview::{EffectiveRenderStack, Exposure, GiMode, LeftOut, ObjectSource, Snapshot, World, glam::DMat4};
use serde::Serialize;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

/// `ids` are the pixels of the id output.
pub fn describe(stage: &mut Stage, tiles: &[Tile], ids: &[u32]) -> Result<Value> {
    let snapshot = stage.session.world.snapshot();
    let (world, renderer) = (&stage.session.world, &stage.session.renderer);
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
    let stack = renderer.effective_stack(tiles[0].view, &snapshot)?;
    Ok(json!({
        "device": renderer.device().name,
        "triangles": snapshot.triangle_count(),
        "warnings": stage.scene.warnings,
        "gi": Gi::of(&stack),
        "ray_tracing": {
            "readiness": stack.ray_tracing.to_string(),
            "left_out": left_out(world, &stack, &snapshot),
        },
        "views": tiles.iter().map(view).collect::<Result<Vec<_>>>()?,
        "ids": names,
        "statistics": renderer.statistics(),
    }))
}

/// The objects that rays pass through, unless none are asked for.
pub fn left_out(world: &World, stack: &EffectiveRenderStack, snapshot: &Snapshot) -> Vec<LeftOutObject> {
    let describe = |(object, reason): (ObjectSource, LeftOut)| {
        let name = if let ObjectSource::Entity(entity) = object { name_of(world, entity) } else { None };
        LeftOutObject { name, reason: reason.to_string() }
    };
    let objects = (stack.requested_gi != GiMode::Raster).then(|| stack.left_out_of_ray_tracing(snapshot));
    objects.into_iter().flatten().map(describe).collect()
}

#[derive(Serialize)]
pub struct LeftOutObject {
    pub name: Option<String>,
    pub reason: String,
}

#[derive(Serialize)]
pub struct Gi {
    pub requested: String,
    pub effective: String,
    pub reason: Option<String>,
}

impl Gi {
    pub fn of(stack: &EffectiveRenderStack) -> Self {
        Self {
            requested: format!("{:?}", stack.requested_gi).to_lowercase(),
            effective: format!("{:?}", stack.effective_gi).to_lowercase(),
            reason: stack.gi_fallback.map(|reason| reason.to_string()),
        }
    }
}

fn rows(matrix: DMat4) -> [[f64; 4]; 4] {
    matrix.transpose().to_cols_array_2d()
}
