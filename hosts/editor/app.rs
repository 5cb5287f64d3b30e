//! The editor apart from any window: input goes in through `update`, and pictures come out through `draw`.

use super::{
    commands::Command,
    document::Document,
    files::{Files, Recovery},
    fonts::SystemFonts,
    graphics::{Graphics, SceneToDraw},
    layout::Layout,
    notices::Notices,
    panel_state::Panels,
    state::Editor,
    theme,
    viewport::{Tools, Viewport},
};
use crate::{messages::print_message, windowing::controls::MAX_STEP_SECONDS};
use anyhow::{Context as _, Result, ensure};
use egui::{Context, PlatformOutput, RawInput, Vec2, ViewportId};
use farview::{
    Error, RenderTargetId, Renderer, RendererOptions,
    glam::{DVec3, UVec2},
};
use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

/// A smaller window is treated as minimised, because laying it out would shrink the panels permanently.
const SMALLEST_WINDOW: Vec2 = Vec2::new(240.0, 120.0);
const FONT_POLL_EVERY: Duration = Duration::from_millis(20);
const PROGRESS_EVERY: Duration = Duration::from_millis(100);

pub struct Setup {
    pub renderer: RendererOptions,
    pub layout_file: PathBuf,
    pub recovery_folder: PathBuf,
    pub recovery_interval: Duration,
}

impl Editor {
    pub fn new(setup: Setup) -> Result<Self> {
        let ctx = Context::default();
        let document = Document::new();
        let mut notices = Notices::default();
        theme::apply(&ctx);
        let layout = Layout::load(setup.layout_file, &mut notices);
        let mut editor = Self {
            ctx,
            viewports: layout.facings.map(Viewport::new),
            document,
            files: Files::new(Recovery::new(setup.recovery_folder, setup.recovery_interval)?)?,
            fonts: SystemFonts::new()?,
            graphics: Graphics::new(setup.renderer),
            layout,
            panels: Panels::default(),
            notices,
            tools: Tools::default(),
            active: 0,
            possessed: None,
            fly_direction: DVec3::ZERO,
            step_seconds: 0.0,
            commands: Vec::new(),
            outcome: None,
            ui_time: Duration::ZERO,
            update_time: Duration::ZERO,
            last_time: 0.0,
            last_state: 0,
            next_update: None,
        };
        editor.reset_cameras();
        Ok(editor)
    }

    /// Opens the device. `make_screen` makes the target that the UI is painted on.
    pub fn attach(
        &mut self,
        size: UVec2,
        make_screen: impl FnOnce(&mut Renderer, UVec2) -> farview::Result<RenderTargetId>,
    ) -> Result<()> {
        self.graphics.attach(size, make_screen).context("cannot start the editor")
    }

    pub fn resize(&mut self, size: UVec2) {
        self.notices.note(self.graphics.resize(size).map_err(Into::into));
    }

    pub fn request_quit(&mut self) {
        self.commands.push(Command::Quit);
    }

    pub fn title(&self) -> String {
        let unsaved = if self.document.is_unsaved() { "*" } else { "" };
        let playing = if self.document.is_playing() { " (playing)" } else { "" };
        format!("{}{unsaved}{playing} - farview", self.document.title())
    }

    /// Runs the UI on some input. It draws nothing, so it is quick, and there can be several updates for each frame.
    pub fn update(&mut self, input: RawInput) -> PlatformOutput {
        let started = Instant::now();
        let mut output = self.ctx.clone().run(input, |ctx| self.pass(ctx));
        let delay = output.viewport_output.get(&ViewportId::ROOT).map(|root| root.repaint_delay);
        self.next_update = delay.and_then(|delay| Instant::now().checked_add(delay));
        if self.fonts.cover(&self.ctx, &output.shapes) {
            self.update_by(Instant::now() + FONT_POLL_EVERY);
        }
        let platform = std::mem::take(&mut output.platform_output);
        self.graphics.painter.take(output);
        self.update_time += started.elapsed();
        platform
    }

    /// Whether the UI needs another update at once, for example to place a popup.
    pub fn is_behind(&self) -> bool {
        self.next_update.is_some_and(|due| due <= Instant::now())
    }

    /// When to update and draw again without any input; `None` once all has settled.
    pub fn next_frame(&self) -> Option<Instant> {
        self.next_update.into_iter().chain(self.graphics.next_frame()).min()
    }

    pub fn draw(&mut self) {
        let Self { document, viewports, tools, possessed, .. } = self;
        let scene = SceneToDraw { document, viewports, tools, possessed: *possessed };
        let started = Instant::now();
        let prepared = self.graphics.prepare(&self.ctx, scene);
        self.ui_time = std::mem::take(&mut self.update_time) + started.elapsed();
        match prepared.and_then(|needs| self.graphics.draw(needs)) {
            Ok(()) => {}
            Err(Error::DeviceLost) => self.survive_device_loss(),
            Err(error @ Error::Surface(_)) => self.outcome = Some(Err(error.into())),
            Err(error) => {
                let text = format!("cannot draw the scene: {error}");
                if self.graphics.failure.replace(text.clone()).as_ref() != Some(&text) {
                    self.notices.warn(&text);
                    self.next_update = Some(Instant::now());
                }
            }
        }
    }

    /// Takes in the writes that have ended, and starts a recovery copy if one is due. It needs no update, so it also
    /// works while the window is hidden.
    pub fn keep_files(&mut self, now: Instant) {
        if self.finish_saves() {
            self.update_by(now);
        }
        if let Err(error) = self.files.recovery.poll(now) {
            self.notices.warn(&format!("{error:#}"));
            self.update_by(now);
        }
        let reloaded = self.files.shaders.reload(&mut self.document, now);
        if !matches!(reloaded, Ok(false)) {
            self.update_by(now);
        }
        self.notices.note(reloaded);
        if self.files.saves.is_busy() || self.outcome.is_some() {
            self.files.recovery.postpone();
        } else {
            self.files.recovery.keep_up(&mut self.document, now);
        }
    }

    /// When to call [`keep_files`](Self::keep_files) next.
    pub fn files_due(&self, now: Instant) -> Option<Instant> {
        let writes = if self.files.is_writing() { Some(now + PROGRESS_EVERY) } else { self.files.recovery.due() };
        writes.into_iter().chain(self.files.shaders.due()).min()
    }

    /// Ends the editor. After a failure it writes a recovery copy of unsaved work. It fails if validation found
    /// anything.
    pub fn close(mut self, outcome: Result<()>) -> Result<()> {
        self.remember_layout();
        self.wait_for_writes();
        let outcome = outcome.map_err(|error| match self.document.is_unsaved() {
            true => match self.files.recovery.write_now(&mut self.document) {
                Ok(copy) => error.context(format!("the editor ended; the unsaved scene is in {}", copy.display())),
                Err(second) => error.context(second),
            },
            false => error,
        });
        let findings = self.graphics.close().len();
        outcome?;
        ensure!(findings == 0, "validation reported {findings} findings while editing {}", self.document.title());
        Ok(())
    }

    fn pass(&mut self, ctx: &Context) {
        let (time, is_dragging) = ctx.input(|input| (input.time, input.pointer.any_down()));
        let seconds = time - std::mem::replace(&mut self.last_time, time);
        self.step_seconds = seconds.clamp(0.0, MAX_STEP_SECONDS);
        self.document.advance(seconds);
        self.finish_saves();
        self.finish_jobs(is_dragging);
        if let Some((entity, extends)) = self.graphics.take_pick() {
            self.select_in_viewport(entity, extends);
        }
        for path in ctx.input(|input| input.raw.dropped_files.clone()).into_iter().filter_map(|file| file.path) {
            let taken = self.take_dropped(path);
            self.notices.alert(taken);
        }

        let revision = self.document.revision();
        self.viewports.iter_mut().for_each(|viewport| viewport.size = UVec2::ZERO);
        if ctx.content_rect().size().min(SMALLEST_WINDOW) == SMALLEST_WINDOW {
            self.read_shortcuts(ctx);
            self.show_panels(ctx);
        }
        // A command that follows a click applies to what was clicked, so it waits until the GPU has returned the pick.
        let waits = self.is_picking() && !self.commands.contains(&Command::Quit);
        for command in if waits { Vec::new() } else { std::mem::take(&mut self.commands) } {
            self.document.end_gesture();
            let done = self.run(command);
            self.notices.note(done);
            ctx.request_repaint();
        }
        if !is_dragging {
            self.document.end_gesture();
            self.remember_layout();
            if std::mem::replace(&mut self.last_state, self.document.state()) != self.document.state() {
                self.keep_selection_in_range();
            }
        }
        // Panels that were laid out before an edit was made still show the old state.
        if self.document.is_animating() || self.document.revision() != revision {
            ctx.request_repaint();
        } else if !self.files.jobs.running.is_empty() || self.files.saves.is_busy() {
            ctx.request_repaint_after(PROGRESS_EVERY);
        }
    }

    fn update_by(&mut self, due: Instant) {
        self.next_update = Some(self.next_update.map_or(due, |earlier| earlier.min(due)));
    }

    fn is_picking(&self) -> bool {
        let is_clicked = self.viewports.iter().any(|viewport| viewport.click.is_some());
        self.graphics.gpu.as_ref().is_some_and(|gpu| is_clicked || gpu.views.is_picking())
    }

    fn remember_layout(&mut self) {
        self.layout.facings = self.viewports.each_ref().map(|viewport| viewport.facing);
        self.notices.note(self.layout.save_if_changed());
    }

    /// Reopens a lost device. Unsaved work is written first, because reopening may fail.
    fn survive_device_loss(&mut self) {
        self.wait_for_writes();
        if self.document.is_unsaved() {
            self.notices.note(self.files.recovery.write_now(&mut self.document));
        }
        match self.graphics.reopen_device() {
            Ok(()) => {
                const TEXT: &str = "the Vulkan device was lost, and has been opened anew; the scene is as it was";
                print_message(&format!("warning: {TEXT}"));
                self.notices.warn(TEXT);
                self.next_update = Some(Instant::now());
            }
            Err(error) => self.outcome = Some(Err(anyhow::Error::from(error).context("cannot open the device anew"))),
        }
    }
}
