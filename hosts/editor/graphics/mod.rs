//! The editor's side of the renderer. Each viewport is a view on an offscreen target, which the UI shows as a texture.

mod painter;
mod pass_times;
mod thumbnails;
mod views;

pub use thumbnails::Subject;
pub use views::SceneToDraw;

use super::{
    theme,
    viewport::{VIEWPORTS, Viewport},
};
use crate::{
    capture::capture_next_frame,
    windowing::{self, device_losses::DeviceLosses, redraw_schedule::RedrawSchedule},
};
use egui::{Context, TextureId};
use farview::{
    EffectiveRenderStack, EngineSession, Entity, Frame, ObjectSource, RenderTargetId, Renderer, RendererOptions,
    Result, Snapshot, ValidationLog, ViewProjection, glam::UVec2,
};
use painter::Painter;
use pass_times::PassTimes;
use std::time::Instant;
use thumbnails::Thumbnails;
use views::Views;

/// The UI is painted this many more times after the scene has settled, because pass times and thumbnails arrive late.
const LATE_FRAMES: u32 = 3;

/// What the next frame has to draw besides the UI.
#[derive(Default)]
pub struct Needs {
    has_changed: bool,
    wants_thumbnails: bool,
}

/// Everything that exists only while a device is open.
pub struct Gpu {
    pub session: EngineSession,
    pub views: Views,
    pub screen: RenderTargetId,
    pub thumbnails: Thumbnails,
    pub pass_times: PassTimes,
    /// The meshes and textures that the last frame lacked.
    pub pending_assets: u64,
    redraw_schedule: RedrawSchedule,
    /// How many of the `LATE_FRAMES` are still to be painted.
    late_frames: u32,
}

pub struct Graphics {
    pub painter: Painter,
    pub gpu: Option<Gpu>,
    /// The error that kept the scene from being drawn in the last frame, if any.
    pub failure: Option<String>,
    options: RendererOptions,
    size: UVec2,
    device_losses: DeviceLosses,
    retry_at: Option<Instant>,
}

impl Graphics {
    pub fn new(options: RendererOptions) -> Self {
        Self {
            painter: Painter::default(),
            gpu: None,
            failure: None,
            options,
            size: UVec2::ZERO,
            device_losses: DeviceLosses::default(),
            retry_at: None,
        }
    }

    pub fn attach(
        &mut self,
        size: UVec2,
        make_screen: impl FnOnce(&mut Renderer, UVec2) -> Result<RenderTargetId>,
    ) -> Result<()> {
        let mut session = EngineSession::new(self.options.clone())?;
        // The viewports' targets are created before the screen, because targets draw in order of creation and the
        // screen samples them.
        let views = Views::new(&mut session.renderer)?;
        let screen = make_screen(&mut session.renderer, size)?;
        session.renderer.target_mut(screen)?.clear_color = theme::linear(theme::BACKDROP);
        // On a CPU, a complete frame with all of its samples would hold the UI up for seconds.
        let redraw_schedule = RedrawSchedule::new(!session.renderer.device().capabilities.is_software);

        let gpu = Gpu {
            session,
            views,
            screen,
            thumbnails: Thumbnails::after(VIEWPORTS),
            pass_times: PassTimes::default(),
            pending_assets: 0,
            redraw_schedule,
            late_frames: 0,
        };
        self.size = size;
        self.gpu = Some(gpu);
        Ok(())
    }

    /// Reopens a lost device. Views and targets are kept, and their pictures are drawn again.
    pub fn reopen_device(&mut self) -> Result<()> {
        let Some(gpu) = &mut self.gpu else { return Ok(()) };
        self.device_losses.reopen(&mut gpu.session.renderer)?;
        gpu.views.forget_scene();
        gpu.thumbnails.forget_pictures();
        gpu.pass_times.restart(&gpu.session.renderer.statistics());
        self.retry_at = Some(Instant::now());
        Ok(())
    }

    /// Closes the device, and returns all validation findings, including those of the shutdown.
    pub fn close(&mut self) -> Vec<String> {
        let log = self.gpu.take().map(|gpu| gpu.session.renderer.validation_log());
        log.iter().flat_map(ValidationLog::findings).collect()
    }

    /// Has RenderDoc capture the next frame. The viewports are redrawn in it, even if they have settled.
    pub fn capture_next_frame(&mut self) {
        self.gpu.iter_mut().for_each(|gpu| capture_next_frame(&mut gpu.session));
        self.forget_scene();
    }

    pub fn resize(&mut self, size: UVec2) -> Result<()> {
        self.size = size;
        self.gpu.iter_mut().try_for_each(|gpu| gpu.session.renderer.resize_target(gpu.screen, size.x, size.y))
    }

    pub fn forget_scene(&mut self) {
        self.gpu.iter_mut().for_each(|gpu| gpu.views.forget_scene());
    }

    pub fn viewport_texture(index: usize) -> TextureId {
        TextureId::User(index as u64)
    }

    /// How a viewport sees the world through the editor's camera.
    pub fn projection(&mut self, index: usize, viewport: &Viewport) -> Option<ViewProjection> {
        let gpu = self.gpu.as_mut()?;
        gpu.views.projection(&mut gpu.session.renderer, index, viewport).ok()
    }

    /// A viewport's effective stack in its last frame, and the snapshot of that frame.
    pub fn stack(&self, index: usize) -> Option<(EffectiveRenderStack, &Snapshot)> {
        let views = &self.gpu.as_ref()?.views;
        Some((views.stacks[index]?, &views.snapshot))
    }

    /// The entity under a click, once the GPU has returned it, and whether the click extends the selection.
    pub fn take_pick(&mut self) -> Option<(Option<Entity>, bool)> {
        let (source, extends) = self.gpu.as_mut()?.views.take_pick()?;
        Some((if let Some(ObjectSource::Entity(entity)) = source { Some(entity) } else { None }, extends))
    }

    /// When to draw again, after a frame that was not presented.
    pub fn retry_at(&self) -> Option<Instant> {
        self.retry_at
    }

    pub fn next_frame(&self) -> Option<Instant> {
        let gpu = self.gpu.as_ref().filter(|_| self.size.min_element() > 0)?;
        let late = || (gpu.late_frames > 0).then(Instant::now);
        if gpu.views.is_picking() { Some(Instant::now()) } else { gpu.redraw_schedule.next_frame().or_else(late) }
    }

    /// Tells the renderer of the views, the thumbnails and the UI's triangles.
    pub fn prepare(&mut self, ctx: &Context, scene: SceneToDraw<'_>) -> Result<Needs> {
        self.retry_at = None;
        let Some(Gpu { session, views, screen, thumbnails, .. }) = &mut self.gpu else { return Ok(Needs::default()) };
        let has_changed = views.arrange(&mut session.renderer, scene)?;
        let wants_thumbnails = thumbnails.arrange(&mut session.renderer, has_changed)?;
        let texture = |number: u64| views.texture(number).or_else(|| thumbnails.texture(number));
        self.painter.paint(ctx, &mut session.renderer.target_mut(*screen)?.layer, texture)?;
        Ok(Needs { has_changed, wants_thumbnails })
    }

    pub fn draw(&mut self, needs: Needs) -> Result<()> {
        let Some(gpu) = &mut self.gpu else { return Ok(()) };
        if needs.has_changed {
            gpu.redraw_schedule.note_change();
        }
        let presents = gpu.session.renderer.statistics().presents;
        let due = gpu.redraw_schedule.next_frame();
        let drawn = if needs.wants_thumbnails || due.is_some_and(|due| due <= Instant::now()) {
            gpu.draw_scene().inspect(|()| self.failure = None)
        } else {
            gpu.late_frames = gpu.late_frames.saturating_sub(due.is_none().into());
            gpu.draw_ui()
        };
        // With one late frame left, the times of the last frame that drew the scene have arrived and can still be
        // shown.
        gpu.pass_times.update(&gpu.session.renderer.statistics(), gpu.late_frames == 1);
        drawn?;
        self.retry_at = windowing::retry_at(&gpu.session.renderer, gpu.screen, presents)?;
        Ok(())
    }
}

impl Gpu {
    fn draw_scene(&mut self) -> Result<()> {
        let drawn = self.session.run_frame_with(&self.views.snapshot, self.redraw_schedule.begin());
        let renderer = &mut self.session.renderer;
        self.views.read_stacks(renderer);
        self.pending_assets = renderer.statistics().pending_assets;
        self.late_frames = LATE_FRAMES;
        self.thumbnails.note_frame(renderer, self.pending_assets == 0 || drawn.is_err())?;
        match drawn {
            Ok(()) => {
                self.redraw_schedule.end(&Vec::from_iter(self.views.stacks.into_iter().flatten()), self.pending_assets)
            }
            Err(_) => self.redraw_schedule.give_up(),
        }
        self.pass_times.note_scene_frame();
        drawn
    }

    /// Draws only the UI. The viewports keep their settled pictures.
    fn draw_ui(&mut self) -> Result<()> {
        let begun = self.session.renderer.begin_frame(Frame::realtime(self.redraw_schedule.time()));
        begun.and(self.session.renderer.render_target(self.screen, &self.views.snapshot))
    }
}
