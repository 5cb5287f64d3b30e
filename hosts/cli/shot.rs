//! The pictures of one complete frame, with all its views tiled into one image each.

use crate::{
    labels::relabel,
    stage::{Stage, Tile, cannot_draw},
};
use anyhow::{Context, Result};
use bytemuck::Pod;
use farview::{
    Frame, GiMode, Labels, LocalShadows, MotionBlur, RenderSettings, RenderTargetId, RenderViewId, Renderer,
    ShadowSettings, Ticket, glam::UVec2,
};

#[derive(Clone, Copy, Default)]
pub struct Wanted {
    pub color: bool,
    pub radiance: bool,
    pub depth: bool,
    pub normals: bool,
    pub ids: bool,
    pub classes: bool,
    pub flow: bool,
    /// The seconds of the frame before, from which flow and motion blur are measured.
    pub earlier: f64,
}

/// Each image is empty unless it was wanted.
#[derive(Default)]
pub struct Shot {
    pub size: UVec2,
    /// With straight alpha.
    pub color: Vec<[u8; 4]>,
    pub radiance: Vec<[f32; 4]>,
    pub depth: Vec<f32>,
    pub normals: Vec<[f32; 3]>,
    pub ids: Vec<u32>,
    pub classes: Vec<u32>,
    pub flow: Vec<[f32; 2]>,
}

/// Poses the scene and cuts every view's history, so that a frame is the same in any range.
pub fn go_to(stage: &mut Stage, tiles: &[Tile], seconds: f64) -> Result<()> {
    go_on_to(stage, tiles, seconds)?;
    for tile in tiles {
        stage.session.renderer.view_mut(tile.view)?.cut_history();
    }
    Ok(())
}

fn go_on_to(stage: &mut Stage, tiles: &[Tile], seconds: f64) -> Result<()> {
    stage.pose(seconds);
    for tile in tiles {
        stage.session.renderer.view_mut(tile.view)?.settings = stage.camera_settings(tile.camera)?;
    }
    Ok(())
}

/// The settings that the views have now.
pub fn effective_settings(stage: &mut Stage, tiles: &[Tile]) -> Result<Vec<RenderSettings>> {
    let snapshot = stage.session.world.snapshot();
    tiles.iter().map(|tile| Ok(stage.session.renderer.effective_stack(tile.view, &snapshot)?.settings)).collect()
}

pub fn shoot(
    stage: &mut Stage,
    target: RenderTargetId,
    tiles: &[Tile],
    seconds: f64,
    wanted: Wanted,
    labels: &Labels,
) -> Result<Shot> {
    let size = stage.session.renderer.target(target)?.size();
    let flow = wanted.flow.then(|| draw_flow(stage, tiles, size, wanted.earlier, seconds)).transpose()?;

    go_to(stage, tiles, seconds)?;
    if effective_settings(stage, tiles)?.iter().any(|settings| settings.motion_blur.shutter > 0.0) {
        draw_plainly(stage, tiles, wanted.earlier)?;
        go_on_to(stage, tiles, seconds)?;
    }
    let renderer = &mut stage.session.renderer;
    let color = wanted.color.then(|| renderer.read_target(target)).transpose()?;
    let radiance = TiledReadback::request(wanted.radiance, renderer, tiles, Renderer::read_radiance)?;
    let depth = TiledReadback::request(wanted.depth, renderer, tiles, Renderer::read_depth)?;
    let normals = TiledReadback::request(wanted.normals, renderer, tiles, Renderer::read_normals)?;
    let ids = TiledReadback::request(wanted.ids || wanted.classes, renderer, tiles, Renderer::read_ids)?;
    draw(stage, seconds)?;

    let own_ids = ids.assemble(size, 0)?;
    let ids_if = |is_wanted: bool| if is_wanted { &own_ids[..] } else { &[] };
    let world = &mut stage.session.world;
    Ok(Shot {
        size,
        color: color
            .map(|ticket| ticket.wait())
            .transpose()?
            .map_or(Vec::new(), |it| it.data.iter().map(straight_alpha).collect()),
        radiance: radiance.assemble(size, [0.0; 4])?,
        depth: depth.assemble(size, f32::INFINITY)?,
        normals: normals.assemble(size, [0.0; 3])?,
        ids: relabel(world, ids_if(wanted.ids), |world, entity| labels.id_of(world, entity)),
        classes: relabel(world, ids_if(wanted.classes), |world, entity| labels.class_of(world, entity)),
        flow: flow.unwrap_or_default(),
    })
}

fn draw(stage: &mut Stage, seconds: f64) -> Result<()> {
    let drawn = stage.session.run_frame(Frame::complete(seconds).with_seed(seconds.to_bits()));
    drawn.and_then(|()| stage.session.renderer.finish()).with_context(|| cannot_draw(&stage.options))
}

/// A frame without shadows or effects, for the next one to measure its motion from.
fn draw_plainly(stage: &mut Stage, tiles: &[Tile], seconds: f64) -> Result<()> {
    go_to(stage, tiles, seconds)?;
    // Nothing is blurred after a cut, but the setting has the renderer remember where things were.
    let plain = RenderSettings::default()
        .with_motion_blur(MotionBlur::default())
        .with_gi(GiMode::Raster)
        .with_shadows(ShadowSettings::OFF)
        .with_local_shadows(LocalShadows::OFF);
    for tile in tiles {
        stage.session.renderer.view_mut(tile.view)?.settings = plain.into();
    }
    draw(stage, seconds)
}

/// It takes two frames of its own, since the picture's frame has no history.
fn draw_flow(stage: &mut Stage, tiles: &[Tile], size: UVec2, earlier: f64, seconds: f64) -> Result<Vec<[f32; 2]>> {
    draw_plainly(stage, tiles, earlier)?;
    stage.pose(seconds);
    let flow = TiledReadback::request(true, &mut stage.session.renderer, tiles, Renderer::read_flow)?;
    draw(stage, seconds)?;
    flow.assemble(size, [0.0; 2])
}

/// The readbacks of one output from every tile.
struct TiledReadback<'a, T>(&'a [Tile], Vec<Ticket<T>>);

impl<'a, T: Pod> TiledReadback<'a, T> {
    fn request(
        is_wanted: bool,
        renderer: &mut Renderer,
        tiles: &'a [Tile],
        read: fn(&mut Renderer, RenderViewId) -> farview::Result<Ticket<T>>,
    ) -> Result<Self> {
        let tickets = tiles.iter().filter(|_| is_wanted).map(|tile| read(renderer, tile.view));
        Ok(Self(tiles, tickets.collect::<farview::Result<_>>()?))
    }

    fn assemble(self, size: UVec2, empty: T) -> Result<Vec<T>> {
        let parts = self.1.iter().map(Ticket::wait).collect::<farview::Result<Vec<_>>>()?;
        Ok(assemble(self.0, &Vec::from_iter(parts.iter().map(|part| &part.data[..])), size, empty))
    }
}

/// Joins a picture for each tile into one image, with `empty` in the cells that have no view. Without pictures it is empty.
pub fn assemble<T: Copy>(tiles: &[Tile], parts: &[&[T]], size: UVec2, empty: T) -> Vec<T> {
    let width = size.x as usize;
    let mut whole = vec![empty; if parts.is_empty() { 0 } else { width * size.y as usize }];
    for (Tile { rect, .. }, part) in tiles.iter().zip(parts) {
        for (from, to) in part.chunks(rect.width as usize).zip(whole.chunks_mut(width).skip(rect.y as usize)) {
            to[rect.x as usize..][..from.len()].copy_from_slice(from);
        }
    }
    whole
}

/// Targets hold colour multiplied by alpha, and a PNG does not.
pub fn straight_alpha(&[r, g, b, alpha]: &[u8; 4]) -> [u8; 4] {
    if alpha == 0 || alpha == u8::MAX {
        return [r, g, b, alpha];
    }
    let [r, g, b] = [r, g, b].map(|channel| (f32::from(channel) * 255.0 / f32::from(alpha)).round() as u8);
    [r, g, b, alpha]
}
