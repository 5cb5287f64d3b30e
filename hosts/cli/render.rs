//! `farview render`: complete frames, into files.

use crate::{
    cameras::calibrated_size,
    capture::capture_next_frame,
    options::PictureOptions,
    output::{OutputFile, Stream},
    output_guard::OutputGuard,
    parse, report,
    stage::{Stage, Tile, cannot_draw},
    timeline::{Moment, Timeline},
};
use anyhow::{Context, Result, ensure};
use bytemuck::Pod;
use clap::{Args, ValueEnum};
use exr::prelude::FlatSamples;
use farview::{
    Color, Frame, RenderTargetId, RenderViewId, Renderer, Ticket,
    glam::{UVec2, Vec4},
};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;

/// The progress bar's steps, which a ray-traced frame shares among its samples.
const STEPS_PER_FRAME: u64 = 1 << 16;

#[derive(Args)]
pub struct Arguments {
    /// A .png for a tone-mapped picture, or an .exr for radiance in nits; `-` sends a PNG to standard output
    #[arg(short, long, value_name = "OUT", value_parser = parse::png_or_exr)]
    output: PathBuf,
    /// Also write these as OUT.depth.exr, OUT.normal.exr and OUT.id.exr
    #[arg(long, value_delimiter = ',')]
    aov: Vec<Aov>,
    /// Write the device, warnings, cameras, object names and statistics as JSON; `-` is standard output
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    timeline: Timeline,
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
enum Aov {
    Depth,
    Normal,
    Id,
}

/// Where one frame's outputs go.
struct FrameFiles {
    main: OutputFile,
    depth: Option<OutputFile>,
    normal: Option<OutputFile>,
    id: Option<OutputFile>,
    report: Option<OutputFile>,
}

impl FrameFiles {
    fn new(Arguments { output, aov, report, .. }: &Arguments, moment: &Moment) -> Result<Self> {
        ensure!(aov.is_empty() || Stream::at(output).is_none(), "--aov names its files after -o, which is no file");
        let output = moment.file(output);
        let create = |path: Option<PathBuf>| path.as_deref().map(OutputFile::create).transpose();
        let aov_file = |which, extension| create(aov.contains(&which).then(|| output.with_extension(extension)));
        Ok(Self {
            main: OutputFile::create(&output)?,
            depth: aov_file(Aov::Depth, "depth.exr")?,
            normal: aov_file(Aov::Normal, "normal.exr")?,
            id: aov_file(Aov::Id, "id.exr")?,
            report: create(report.as_deref().map(|report| moment.file(report)))?,
        })
    }

    fn all(&self) -> impl Iterator<Item = &OutputFile> {
        [&self.depth, &self.normal, &self.id, &self.report].into_iter().flatten().chain([&self.main])
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { timeline, picture, .. } = arguments;
    let moments = timeline.moments().with_context(|| cannot_draw(picture))?;
    let mut stage = Stage::open(picture, &timeline.initial_animation())?;
    let size = calibrated_size(&stage.session.world, &stage.scene.cameras, picture.size);
    stage.options.size = size.with_context(|| cannot_draw(picture))?;
    let has_animation = stage.scene.player.as_ref().is_some_and(|player| player.current().is_some());
    if let Some(option) = timeline.option().filter(|_| !has_animation) {
        stage.warn(format!("it has no animation, so nothing moves with {option}"));
    }
    let mut guard = OutputGuard::new(stage.inputs());
    for moment in timeline.moments()? {
        guard.check(FrameFiles::new(arguments, &moment)?.all())?;
    }
    let (target, tiles) = stage.tile_offscreen()?;
    // indicatif draws on a terminal only.
    let frames = moments.len() as u64;
    let bar = ProgressBar::new(moments.len() as u64 * STEPS_PER_FRAME);
    bar.set_style(ProgressStyle::with_template("{wide_bar} {prefix}{msg}{eta} left")?);
    let within_frame = bar.clone();
    stage.session.renderer.on_progress(move |done, all| {
        let start = within_frame.position() / STEPS_PER_FRAME * STEPS_PER_FRAME;
        within_frame.set_position(start + STEPS_PER_FRAME * u64::from(done) / u64::from(all));
        within_frame.set_message(format!("{done}/{all} samples, "));
    });
    if picture.capture {
        capture_next_frame(&mut stage.session);
    }
    for (done, moment) in (0..).zip(moments) {
        if timeline.is_sequence() {
            bar.set_position(done * STEPS_PER_FRAME);
            bar.set_prefix(format!("{done}/{frames} frames, "));
        }
        go_to(&mut stage, &tiles, &moment)?;
        draw(&mut stage, target, &tiles, &moment, arguments)?;
    }
    bar.finish_and_clear();
    stage.close()
}

/// Poses the scene and cuts every view's history, so that a frame is the same in any range.
fn go_to(stage: &mut Stage, tiles: &[Tile], moment: &Moment) -> Result<()> {
    stage.pose(moment.seconds);
    for tile in tiles {
        let eye = stage.position_of(tile.camera)?;
        stage.apply_options(tile.view, eye)?;
        stage.session.renderer.view_mut(tile.view)?.cut_history();
    }
    Ok(())
}

fn draw(
    stage: &mut Stage,
    target: RenderTargetId,
    tiles: &[Tile],
    moment: &Moment,
    arguments: &Arguments,
) -> Result<()> {
    let Arguments { output, picture, .. } = arguments;
    let files = FrameFiles::new(arguments, moment)?;

    let renderer = &mut stage.session.renderer;
    let size = renderer.target(target)?.size();
    let is_exr = parse::with_extension(output, "exr").is_ok();
    let colors = (!is_exr).then(|| renderer.read_target(target)).transpose()?;
    let radiance = TiledReadback::request(is_exr, renderer, tiles, Renderer::read_radiance)?;
    let depths = TiledReadback::request(files.depth.is_some(), renderer, tiles, Renderer::read_depth)?;
    let normals = TiledReadback::request(files.normal.is_some(), renderer, tiles, Renderer::read_normals)?;
    let ids =
        TiledReadback::request(files.id.is_some() || files.report.is_some(), renderer, tiles, Renderer::read_ids)?;
    let mut frame = Frame::complete(moment.seconds);
    frame.seed = moment.seconds.to_bits();
    stage.session.run_frame(frame).with_context(|| cannot_draw(picture))?;
    stage.session.renderer.finish().with_context(|| cannot_draw(picture))?;

    if let Some(colors) = colors {
        files.main.save_png(&colors.wait()?)?;
    } else {
        let Color { r, g, b, a } = picture.background_color().unwrap_or(Color::TRANSPARENT);
        let mut pixels = radiance.assemble(size, [0.0; 4])?;
        for pixel in &mut pixels {
            *pixel = (Vec4::from(*pixel) + Vec4::new(r, g, b, a) * (1.0 - pixel[3])).into();
        }
        files.main.save_exr(size, planes(["R", "G", "B", "A"], &pixels))?;
    }
    if let Some(file) = files.depth {
        file.save_exr(size, vec![("Z", FlatSamples::F32(depths.assemble(size, f32::INFINITY)?))])?;
    }
    if let Some(file) = files.normal {
        file.save_exr(size, planes(["R", "G", "B"], &normals.assemble(size, [0.0; 3])?))?;
    }
    let ids = ids.assemble(size, 0)?;
    if let Some(file) = files.report {
        file.save_json(&report::describe(stage, tiles, &ids)?)?;
    }
    if let Some(file) = files.id {
        file.save_exr(size, vec![("id", FlatSamples::U32(ids))])?;
    }
    Ok(())
}

/// The readbacks of one output from every tile.
struct TiledReadback<'a, T>(Vec<(&'a Tile, Ticket<T>)>);

impl<'a, T: Pod> TiledReadback<'a, T> {
    fn request(
        is_wanted: bool,
        renderer: &mut Renderer,
        tiles: &'a [Tile],
        read: fn(&mut Renderer, RenderViewId) -> farview::Result<Ticket<T>>,
    ) -> Result<Self> {
        let tickets = tiles.iter().filter(|_| is_wanted).map(|tile| Ok((tile, read(renderer, tile.view)?)));
        tickets.collect::<Result<_>>().map(Self)
    }

    /// Joins the tiles into one image, with `empty` in the cells that have no view. It is empty if the output was not
    /// requested.
    fn assemble(self, size: UVec2, empty: T) -> Result<Vec<T>> {
        let width = size.x as usize;
        let mut whole = vec![empty; if self.0.is_empty() { 0 } else { width * size.y as usize }];
        for (tile, ticket) in self.0 {
            let part = ticket.wait()?;
            let left = tile.rect.x as usize;
            for (from, to) in
                part.data.chunks(part.width as usize).zip(whole.chunks_mut(width).skip(tile.rect.y as usize))
            {
                to[left..left + from.len()].copy_from_slice(from);
            }
        }
        Ok(whole)
    }
}

fn planes<const N: usize>(names: [&'static str; N], pixels: &[[f32; N]]) -> Vec<(&'static str, FlatSamples)> {
    let plane = |channel: usize| FlatSamples::F32(pixels.iter().map(|pixel| pixel[channel]).collect());
    names.into_iter().zip((0..N).map(plane)).collect()
}
