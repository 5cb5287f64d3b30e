//! Draws and judges each scene in each mode, and carries on after a failure.

use super::{
    draw::{Drawing, draw},
    expected::expected_views,
    judge::judge,
    mode::Mode,
    pictures::PictureFolder,
    scene::{Scene, Setup},
    table::{self, Cell},
};
use anyhow::{Result, bail, ensure};
use farview::{DeviceInfo, Error, Rasterizer, Renderer, RendererOptions, Snapshot};
use std::{
    io::Write,
    path::Path,
    time::{Duration, Instant},
};
use tracing::{Level, subscriber::DefaultGuard};

/// How long a driver is given to reset a lost device, before the device is opened again.
const RESET_TIME: Duration = Duration::from_secs(3);

pub struct Runner {
    options: RendererOptions,
    device: DeviceInfo,
    pictures: Option<PictureFolder>,
    /// The rasteriser is an option of a whole renderer, so there is a renderer for each. They are opened on first use.
    renderers: Vec<(Rasterizer, Renderer)>,
    /// The validation findings from closing renderers, such as leaks, which belong to no cell.
    closing_findings: usize,
}

impl Runner {
    pub fn new(options: RendererOptions, pictures: Option<&Path>) -> Result<Self> {
        let device = options.device.choose(&farview::devices()?)?.clone();
        let pictures = pictures.map(PictureFolder::create).transpose()?;
        let mut runner = Self { options, device, pictures, renderers: Vec::new(), closing_findings: 0 };
        // A missing layer says nothing about the device. Any other failure to open it belongs in the table.
        if runner.options.validation
            && let Err(error @ Error::NoValidationLayer) = runner.renderer(Rasterizer::Auto)
        {
            return Err(error.into());
        }
        Ok(runner)
    }

    /// Writes the report to `out`, and then fails unless every picture was right.
    ///
    /// Each row is written as soon as it is known, so a driver that crashes or hangs leaves the rows before it.
    pub fn run(mut self, scenes: &[&Scene], out: &mut impl Write) -> Result<()> {
        let started = Instant::now();
        writeln!(out, "{}", table::heading(&self.device, self.options.validation))?;
        let mut cells = Vec::new();
        for scene in scenes {
            let row = self.check_scene(scene)?;
            writeln!(out, "{}", table::row(scene.name, &row))?;
            cells.extend(row);
        }
        self.close_renderers();

        let right = cells.iter().filter(|cell| matches!(cell, Cell::Right(_))).count();
        let failed = cells.iter().filter(|cell| matches!(cell, Cell::Wrong(_) | Cell::Error(_))).count();
        let total = right + failed;
        let seconds = started.elapsed().as_secs_f64();
        writeln!(out, "\n{right} of {total} pictures are right. The check took {seconds:.1} s.")?;
        ensure!(failed == 0, "{failed} of {total} pictures are wrong or could not be drawn on {}", self.device.name);
        ensure!(self.closing_findings == 0, "validation reported {} findings at shutdown", self.closing_findings);
        Ok(())
    }

    fn check_scene(&mut self, scene: &Scene) -> Result<Vec<Cell>> {
        let mut setup = (scene.build)()?;
        let _silence = setup.draws_warning.then(log_only_errors);
        let snapshot = setup.world.snapshot();
        let expected = expected_views(&setup);
        if let Some(folder) = &self.pictures {
            folder.save_expected(scene.name, setup.target_size(), &expected)?;
        }

        let check_mode = |&mode: &Mode| {
            if !scene.modes.contains(&mode) {
                return Ok(Cell::NotApplicable);
            }
            if mode.traces_rays() && !self.device.capabilities.ray_tracing {
                return Ok(Cell::NoRayTracing);
            }
            let drawing = match self.draw_validated(&setup, &snapshot, mode) {
                Ok(drawing) => drawing,
                Err(error) => {
                    self.recover_from(&error);
                    return Ok(Cell::Error(format!("{error:#}")));
                }
            };
            if let Some(folder) = &self.pictures {
                folder.save_drawn(scene.name, mode, &drawing.target)?;
            }
            let verdict = judge(&expected, &drawing.views, setup.tolerance_in(mode));
            Ok(verdict.map_or_else(Cell::Wrong, |()| Cell::Right(drawing.frame_time)))
        };
        Mode::ALL.iter().map(check_mode).collect()
    }

    fn draw_validated(&mut self, setup: &Setup, snapshot: &Snapshot, mode: Mode) -> Result<Drawing> {
        let renderer = self.renderer(mode.rasterizer())?;
        let drawing = draw(renderer, setup, snapshot, mode)?;
        // The log has nothing from earlier cells, because a finding closes its renderer.
        let findings = renderer.validation_log().findings();
        if let Some(first) = findings.first() {
            bail!("validation reported {} findings, first {first}", findings.len());
        }
        Ok(drawing)
    }

    fn renderer(&mut self, rasterizer: Rasterizer) -> farview::Result<&mut Renderer> {
        let index = self.renderers.iter().position(|(kind, _)| *kind == rasterizer).unwrap_or(self.renderers.len());
        if index == self.renderers.len() {
            self.renderers.push((rasterizer, Renderer::new(self.options.clone().with_rasterizer(rasterizer))?));
        }
        Ok(&mut self.renderers[index].1)
    }

    /// Closes all the renderers and not just the one that failed, because resetting a GPU can lose every device on it.
    fn recover_from(&mut self, error: &anyhow::Error) {
        self.close_renderers();
        if matches!(error.downcast_ref::<Error>(), Some(Error::DeviceLost)) {
            std::thread::sleep(RESET_TIME);
        }
    }

    fn close_renderers(&mut self) {
        for (_, renderer) in self.renderers.drain(..) {
            let log = renderer.validation_log();
            let reported = log.findings().len();
            drop(renderer);
            self.closing_findings += log.findings().len() - reported;
        }
    }
}

/// Hides warnings until the guard is dropped. The validation layer's findings are errors, so they still show.
fn log_only_errors() -> DefaultGuard {
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).without_time().with_max_level(Level::ERROR);
    tracing::subscriber::set_default(log.finish())
}
