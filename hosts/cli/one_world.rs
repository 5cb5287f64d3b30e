//! What only a batch draws, from a batch of the stage's one world: pictures through a lens, boxes and lidars.
//!
//! Each camera gets a batch of its own, because some settings are fitted to the camera and a batch has one set of them.

use crate::{
    shot::{Shot, Wanted, assemble, effective_settings, go_to},
    stage::{Stage, Tile},
};
use anyhow::{Result, ensure};
use bytemuck::Pod;
use farview::{
    ActiveCameraRenderProfile, Background, Batch, BatchOptions, BatchOutput, Color, Entity, Labels, Lens, Pictures,
    Poses, RenderSettings, Step, ToneMap, glam::UVec2,
};

/// The options of a batch that sees what this camera's view does.
pub fn options(stage: &mut Stage, camera: Entity, lens: Option<Lens>, labels: &Labels) -> Result<BatchOptions> {
    let size = stage.options.view_size();
    let mut options = stage.batch_options(BatchOptions::new(1, size.x, size.y))?;
    options.cameras = Some(vec![camera]);
    options.lenses.extend(lens.map(|lens| (camera, lens)));
    options.settings = stage.camera_settings(camera)?;
    options.labels = labels.clone();
    Ok(options)
}

/// Draws the moment that the stage is at.
pub fn draw(stage: &mut Stage, options: &BatchOptions) -> Result<(Batch, Pictures)> {
    let session = &mut stage.session;
    let mut batch = Batch::new(&mut session.renderer, &mut session.world, options)?;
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
    ensure!(!wanted.flow, "the command line gives no flow through a lens; a batch in the library or in Python does");
    go_to(stage, tiles, seconds)?;
    let is_blurred = |it: &RenderSettings| it.depth_of_field.aperture > 0.0 || it.motion_blur.shutter > 0.0;
    ensure!(!effective_settings(stage, tiles)?.iter().any(is_blurred), "a lens takes no depth of field or motion blur");
    let outputs = outputs_for(wanted);
    let mut pictures = Vec::new();
    for tile in tiles {
        let mut options = options(stage, tile.camera, Some(lens), labels)?;
        options.outputs = outputs.clone();
        options.seed = seconds.to_bits();
        if wanted.radiance {
            remove_background_color(stage, tile.camera, &mut options)?;
        }
        let (_, drawn) = draw(stage, &options)?;
        pictures.push(drawn);
    }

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

fn outputs_for(wanted: Wanted) -> Vec<BatchOutput> {
    let outputs = [
        (wanted.color || wanted.radiance, BatchOutput::Color),
        (wanted.radiance, BatchOutput::Radiance),
        (wanted.depth, BatchOutput::Depth),
        (wanted.normals, BatchOutput::Normals),
        (wanted.ids, BatchOutput::Ids),
        (wanted.classes, BatchOutput::Classes),
    ];
    outputs.into_iter().filter_map(|(is_wanted, output)| is_wanted.then_some(output)).collect()
}

/// A batch's radiance has no alpha. Over nothing and without a tone curve, the colours' alpha is the coverage that it goes with.
fn remove_background_color(stage: &mut Stage, camera: Entity, options: &mut BatchOptions) -> Result<()> {
    let eye = stage.position_of(camera)?;
    let profile = ActiveCameraRenderProfile::new(&stage.session.world.snapshot(), eye, &options.settings);
    if profile.settings.background != Background::Sky {
        options.settings.background = Some(Background::Target);
    }
    options.background = Color::TRANSPARENT;
    options.settings.tone_map = Some(ToneMap::None);
    Ok(())
}

struct Tiled<'a> {
    /// One for each tile.
    pictures: &'a [Pictures],
    outputs: &'a [BatchOutput],
    tiles: &'a [Tile],
    size: UVec2,
}

impl Tiled<'_> {
    fn get<T: Pod>(&self, output: BatchOutput, empty: T) -> Result<Vec<T>> {
        if !self.outputs.contains(&output) {
            return Ok(Vec::new());
        }
        let parts = self.pictures.iter().map(|pictures| pictures.get::<T>(output));
        let parts = parts.collect::<farview::Result<Vec<_>>>()?;
        Ok(assemble(self.tiles, &parts, self.size, empty))
    }
}
