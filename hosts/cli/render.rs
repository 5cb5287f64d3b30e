//! `farview render`: complete frames, into files.

use crate::{
    annotations,
    cameras::calibrated_size,
    capture::capture_next_frame,
    labels::LabelOptions,
    metering::hold_exposures,
    one_world::shoot_through,
    options::PictureOptions,
    output::{OutputFile, Stream},
    output_guard::OutputGuard,
    parse, report,
    shot::{Shot, Wanted, shoot},
    stage::{Stage, Tile, cannot_draw},
    timeline::{Moment, Timeline},
    turntable::Turntable,
};
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use exr::prelude::FlatSamples;
use farview::{Color, Labels, Lens, Lidar, RenderTargetId, glam::Vec4};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;

/// The progress bar's steps, which a ray-traced frame shares among its samples.
const STEPS_PER_FRAME: u64 = 1 << 16;

#[derive(Args)]
pub struct Arguments {
    /// A .png for a tone-mapped picture, or an .exr for radiance in nits; `-` sends a PNG to standard output
    #[arg(short, long, value_name = "OUT", value_parser = parse::png_or_exr)]
    output: PathBuf,
    /// Also write these as OUT.depth.exr, OUT.normal.exr and so on
    #[arg(long, value_delimiter = ',')]
    aov: Vec<Aov>,
    /// Write the device, warnings, cameras, object names and statistics as JSON; `-` is standard output
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write each view's K and extrinsics, and the boxes, visible shares and poses of what it shows, as JSON
    #[arg(long, value_name = "FILE", help_heading = "Labels")]
    labels: Option<PathBuf>,
    /// A JSON list of ray directions from each camera (x right, y down, z ahead); --labels gets their ranges
    #[arg(long, value_name = "FILE", requires = "labels", help_heading = "Labels")]
    lidar: Option<PathBuf>,
    #[command(flatten)]
    labelling: LabelOptions,
    /// Draw through a lens with OpenCV's 4, 5, 8 or 12 distortion coefficients
    #[arg(long, value_name = "K1,K2,P1,P2,...", value_parser = parse::distortion, allow_hyphen_values = true, help_heading = "Camera")]
    distortion: Option<Lens>,
    /// Draw through OpenCV's fisheye lens
    #[arg(long, value_name = "K1,K2,K3,K4", value_parser = parse::fisheye, allow_hyphen_values = true)]
    #[arg(conflicts_with = "distortion", help_heading = "Camera")]
    fisheye: Option<Lens>,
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
    Class,
    Flow,
}

/// Where one frame's outputs go.
struct FrameFiles {
    main: OutputFile,
    depth: Option<OutputFile>,
    normal: Option<OutputFile>,
    id: Option<OutputFile>,
    class: Option<OutputFile>,
    flow: Option<OutputFile>,
    labels: Option<OutputFile>,
    report: Option<OutputFile>,
}

impl FrameFiles {
    fn new(Arguments { output, aov, report, labels, .. }: &Arguments, moment: &Moment) -> Result<Self> {
        ensure!(aov.is_empty() || Stream::at(output).is_none(), "--aov names its files after -o, which is no file");
        let output = moment.file(output);
        let create = |path: Option<PathBuf>| path.as_deref().map(OutputFile::create).transpose();
        let aov_file = |which, extension| create(aov.contains(&which).then(|| output.with_extension(extension)));
        Ok(Self {
            main: OutputFile::create(&output)?,
            depth: aov_file(Aov::Depth, "depth.exr")?,
            normal: aov_file(Aov::Normal, "normal.exr")?,
            id: aov_file(Aov::Id, "id.exr")?,
            class: aov_file(Aov::Class, "class.exr")?,
            flow: aov_file(Aov::Flow, "flow.exr")?,
            labels: create(labels.as_deref().map(|labels| moment.file(labels)))?,
            report: create(report.as_deref().map(|report| moment.file(report)))?,
        })
    }

    fn all(&self) -> impl Iterator<Item = &OutputFile> {
        [&self.depth, &self.normal, &self.id, &self.class, &self.flow, &self.labels, &self.report]
            .into_iter()
            .flatten()
            .chain([&self.main])
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { timeline, picture, .. } = arguments;
    let moments = timeline.moments().with_context(|| cannot_draw(picture))?;
    let options = PictureOptions { is_turntable: timeline.turn_seconds().is_some(), ..picture.clone() };
    let mut stage = Stage::open(&options, &timeline.initial_animation())?;
    let size = calibrated_size(&stage.session.world, &stage.scene.cameras, picture.size);
    stage.options.size = size.with_context(|| cannot_draw(picture))?;
    let has_animation = stage.scene.player.as_ref().is_some_and(|player| player.current().is_some());
    if let Some(option) = timeline.option().filter(|_| !has_animation) {
        stage.warn(format!("it has no animation, so nothing moves with {option}"));
    }
    let labels = arguments.labelling.labels(&stage).with_context(|| cannot_draw(picture))?;
    let lidar = arguments.lidar.as_deref().map(annotations::read_lidar).transpose()?;
    let mut guard = OutputGuard::new(stage.inputs().chain(&arguments.lidar));
    for moment in timeline.moments()? {
        guard.check(FrameFiles::new(arguments, &moment)?.all())?;
    }
    if let Some(seconds) = timeline.turn_seconds() {
        let Stage { session, scene, .. } = &mut stage;
        scene.turntable =
            Some(Turntable::new(&mut session.world, scene.root, &mut scene.cameras, scene.bounds, seconds)?);
    }
    let (target, tiles) = stage.tile_offscreen()?;
    if let Some(seconds) = timeline.turn_seconds() {
        hold_exposures(&mut stage, target, &tiles, seconds)?;
    }
    let job = Job { arguments, target, tiles, labels, lidar };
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
        job.draw(&mut stage, &moment)?;
    }
    bar.finish_and_clear();
    stage.close()
}

/// What all the frames share.
struct Job<'a> {
    arguments: &'a Arguments,
    target: RenderTargetId,
    tiles: Vec<Tile>,
    labels: Labels,
    lidar: Option<Lidar>,
}

impl Job<'_> {
    fn draw(&self, stage: &mut Stage, moment: &Moment) -> Result<()> {
        let Arguments { output, picture, timeline, distortion, fisheye, .. } = self.arguments;
        let mut files = FrameFiles::new(self.arguments, moment)?;
        let is_exr = parse::with_extension(output, "exr").is_ok();
        let wanted = Wanted {
            color: !is_exr,
            radiance: is_exr,
            depth: files.depth.is_some(),
            normals: files.normal.is_some(),
            ids: files.id.is_some() || files.report.is_some() || files.labels.is_some(),
            classes: files.class.is_some(),
            flow: files.flow.is_some(),
            earlier: timeline.frame_before(moment),
        };
        let lens = distortion.or(*fisheye);
        let size = stage.session.renderer.target(self.target)?.size();
        let shot = match lens {
            Some(lens) => shoot_through(lens, stage, size, &self.tiles, moment.seconds, wanted, &self.labels)
                .with_context(|| cannot_draw(picture))?,
            None => shoot(stage, self.target, &self.tiles, moment.seconds, wanted, &self.labels)?,
        };

        if let Some(file) = files.labels.take() {
            let annotations = annotations::describe(stage, &self.tiles, &shot, &self.labels, lens, self.lidar.as_ref());
            file.save_json(&annotations.with_context(|| cannot_draw(picture))?)?;
        }
        if let Some(file) = files.report.take() {
            file.save_json(&report::describe(stage, &self.tiles, &shot.ids)?)?;
        }
        save_pictures(files, shot, picture.background_color())
    }
}

fn save_pictures(files: FrameFiles, mut shot: Shot, background: Option<Color>) -> Result<()> {
    let size = shot.size;
    if shot.radiance.is_empty() {
        files.main.save_png(size, &shot.color)?;
    } else {
        let Color { r, g, b, a } = background.unwrap_or(Color::TRANSPARENT);
        for pixel in &mut shot.radiance {
            *pixel = (Vec4::from(*pixel) + Vec4::new(r, g, b, a) * (1.0 - pixel[3])).into();
        }
        files.main.save_exr(size, planes(["R", "G", "B", "A"], &shot.radiance))?;
    }
    let images = [
        (files.depth, vec![("Z", FlatSamples::F32(shot.depth))]),
        (files.normal, planes(["R", "G", "B"], &shot.normals)),
        (files.id, vec![("id", FlatSamples::U32(shot.ids))]),
        (files.class, vec![("class", FlatSamples::U32(shot.classes))]),
        (files.flow, planes(["X", "Y"], &shot.flow)),
    ];
    images.into_iter().try_for_each(|(file, channels)| file.map_or(Ok(()), |file| file.save_exr(size, channels)))
}

fn planes<const N: usize>(names: [&'static str; N], pixels: &[[f32; N]]) -> Vec<(&'static str, FlatSamples)> {
    let plane = |channel: usize| FlatSamples::F32(pixels.iter().map(|pixel| pixel[channel]).collect());
    names.into_iter().zip((0..N).map(plane)).collect()
}
