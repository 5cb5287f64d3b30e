//! What only a batch draws, from a batch of the stage's one world: pictures through a lens, boxes and lidars.

use crate::{
    shot::{Shot, Wanted, assemble, go_to},
    stage::{Stage, Tile},
};
use anyhow::{Result, ensure};
use bytemuck::Pod;
use farview::{Batch, BatchOptions, BatchOutput, Color, Labels, Lens, Pictures, Poses, Step, glam::UVec2};

/// Draws the batch that `change` describes, at the moment that the stage is at.
pub fn draw(
    stage: &mut Stage,
    labels: &Labels,
    lens: Option<Lens>,
    change: impl FnOnce(BatchOptions) -> BatchOptions,
) -> Result<(Batch, Pictures)> {
    let size = stage.options.view_size();
    let mut options = stage.batch_options(BatchOptions::new(1, size.x, size.y))?.with_labels(labels.clone());
    options.lenses.extend(stage.scene.cameras.iter().filter_map(|&camera| Some((camera, lens?))));
    let session = &mut stage.session;
    let mut batch = Batch::new(&mut session.renderer, &mut session.world, &change(options))?;
    let pictures = batch.render(&mut session.renderer, Step::new(Poses::F32(&[])))?;
    Ok((batch, pictures))
}

/// What [`shoot`](crate::shot::shoot) gives, through a lens.
pub fn shoot_through(
    lens: Lens,
    stage: &mut Stage,
    size: UVec2,
    tiles: &[Tile],
    seconds: f64,
    wanted: Wanted,
    labels: &Labels,
) -> Result<Shot> {
    ensure!(
        wanted.flow.is_none(),
        "the command line gives no flow through a lens; a batch in the library or in Python does"
    );
    go_to(stage, tiles, seconds)?;
    let outputs = [
        (wanted.color || wanted.radiance, BatchOutput::Color),
        (wanted.radiance, BatchOutput::Radiance),
        (wanted.depth, BatchOutput::Depth),
        (wanted.normals, BatchOutput::Normals),
        (wanted.ids, BatchOutput::Ids),
        (wanted.classes, BatchOutput::Classes),
    ];
    let outputs = Vec::from_iter(outputs.into_iter().filter_map(|(is_wanted, output)| is_wanted.then_some(output)));
    let (_, pictures) = draw(stage, labels, Some(lens), |options| {
        // Over nothing, the colours' alpha is the coverage that radiance goes with.
        let background = if wanted.radiance { Color::TRANSPARENT } else { options.background };
        options.with_outputs(outputs.clone()).with_seed(seconds.to_bits()).with_background(background)
    })?;

    let tiled = Tiled { pictures: &pictures, outputs: &outputs, tiles, size };
    let color = tiled.get(BatchOutput::Color, [0_u8; 4])?;
    let radiance = tiled.get(BatchOutput::Radiance, [0.0; 3])?.into_iter().zip(&color);
    Ok(Shot {
        size,
        radiance: radiance.map(|([r, g, b], color)| [r, g, b, f32::from(color[3]) / 255.0]).collect(),
        color,
        depth: tiled.get(BatchOutput::Depth, f32::INFINITY)?,
        normals: tiled.get(BatchOutput::Normals, [0.0; 3])?,
        ids: tiled.get(BatchOutput::Ids, 0)?,
        classes: tiled.get(BatchOutput::Classes, 0)?,
        flow: Vec::new(),
    })
}

struct Tiled<'a> {
    pictures: &'a Pictures,
    outputs: &'a [BatchOutput],
    tiles: &'a [Tile],
    size: UVec2,
}

impl Tiled<'_> {
    fn get<T: Pod>(&self, output: BatchOutput, empty: T) -> Result<Vec<T>> {
        if !self.outputs.contains(&output) {
            return Ok(Vec::new());
        }
        let all: &[T] = self.pictures.get(output)?;
        Ok(assemble(self.tiles, &Vec::from_iter(all.chunks(all.len() / self.tiles.len())), self.size, empty))
    }
}
