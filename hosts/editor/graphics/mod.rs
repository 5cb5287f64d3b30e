//! The editor's side of the renderer. Each viewport is a view on an offscreen target, which the UI shows as a texture.

mod painter;
mod pass_times;
mod settling;
mod thumbnails;
mod views;

pub use thumbnails::Subject;
pub use views::Stage;

use super::{
    theme,
    viewport::{VIEWPORTS, Viewport},
};
use crate::viewer::losses::Losses;
use egui::{Context, TextureId};
use farview::{
    EffectiveRenderStack, EngineSession, Entity, Frame, ObjectSource, RenderTargetId, Renderer, RendererOptions,
    Result, Snapshot, ValidationLog, ViewProjection, glam::UVec2, test_hooks::InjectFaults,
};
use painter::Painter;
use pass_times::PassTimes;
use settling::Settling;
use std::time::{Duration, Instant};
use thumbnails::Thumbnails;
use views::Views;

const RETRY_AFTER: Duration = Duration::from_millis(50);

/// Makes the target that the UI is painted on.
pub type MakeScreen = Box<dyn Fn(&mut Renderer, UVec2) -> Result<RenderTargetId>>;

/// What the next frame has to draw besides the UI.
#[derive(Default)]
pub struct Needs {
    has_changed: bool,
    wants_thumbnails: bool,
}

/// All that goes with a device.
pub struct Gpu {
    pub session: EngineSession,
    pub views: Views,
    pub screen: RenderTargetId,
    pub thumbnails: Thumbnails,
    pub pass_times: PassTimes,
    /// The meshes and textures that the last frame lacked.
    pub pending_assets: u64,
    settling: Settling,
}

pub struct Graphics {
    pub painter: Painter,
    pub gpu: Option<Gpu>,
    /// Why the scene was last not drawn.
    pub failure: Option<String>,
    options: RendererOptions,
    make_screen: Option<MakeScreen>,
    size: UVec2,
    logs: Vec<ValidationLog>,
    losses: Losses,
    retry_at: Option<Instant>,
}

impl Graphics {
    pub fn new(options: RendererOptions) -> Self {
        let (painter, gpu, failure, make_screen, size, logs, losses, retry_at) = Default::default();
        Self { painter, gpu, failure, options, make_screen, size, logs, losses, retry_at }
    }

    pub fn attach(&mut self, size: UVec2, make_screen: MakeScreen) -> Result<()> {
        (self.size, self.make_screen) = (size, Some(make_screen));
        self.open()
    }

    /// After a lost device.
    pub fn restart(&mut self) -> Result<()> {
        self.losses.note(Instant::now())?;
        self.open()
    }

    /// Returns what validation found, in the shutdown too.
    pub fn close(&mut self) -> Vec<String> {
        self.gpu = None;
        self.logs.iter().flat_map(ValidationLog::findings).collect()
    }

    /// With the viewports, which a frame would otherwise leave as they are.
    pub fn capture_next_frame(&mut self) {
        self.gpu.iter_mut().for_each(|gpu| crate::capture_next_frame(&mut gpu.session));
        self.forget_scene();
    }

    pub fn inject_device_loss(&mut self) {
        self.gpu.iter_mut().for_each(|gpu| gpu.session.renderer.inject_device_loss());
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

    /// What a viewport got in its last frame, and the snapshot of that frame.
    pub fn stack(&self, index: usize) -> Option<(EffectiveRenderStack, &Snapshot)> {
        let views = &self.gpu.as_ref()?.views;
        Some((views.stacks[index]?, &views.snapshot))
    }

    /// What a click found, once the GPU knows, and whether it extends the selection.
    pub fn take_pick(&mut self) -> Option<(Option<Entity>, bool)> {
        let (source, extends) = self.gpu.as_mut()?.views.take_pick()?;
        Some((if let Some(ObjectSource::Entity(entity)) = source { Some(entity) } else { None }, extends))
    }

    /// When to draw again, after a frame that the window did not take.
    pub fn retry_at(&self) -> Option<Instant> {
        self.retry_at
    }

    pub fn next_frame(&self) -> Option<Instant> {
        let gpu = self.gpu.as_ref().filter(|_| self.size.min_element() > 0)?;
        if gpu.views.is_picking() { Some(Instant::now()) } else { gpu.settling.next_frame() }
    }

    /// Tells the renderer of the views, the thumbnails and the UI's triangles.
    pub fn prepare(&mut self, ctx: &Context, stage: Stage<'_>) -> Result<Needs> {
        self.retry_at = None;
        let Some(Gpu { session, views, screen, thumbnails, .. }) = &mut self.gpu else { return Ok(Needs::default()) };
        let has_changed = views.arrange(&mut session.renderer, stage)?;
        let wants_thumbnails = thumbnails.arrange(&mut session.renderer, has_changed)?;
        let texture = |number: u64| views.texture(number).or_else(|| thumbnails.texture(number));
        self.painter.paint(ctx, &mut session.renderer.target_mut(*screen)?.layer, texture)?;
        Ok(Needs { has_changed, wants_thumbnails })
    }

    pub fn draw(&mut self, Needs { has_changed, wants_thumbnails }: Needs) -> Result<()> {
        let Some(Gpu { session, views, screen, thumbnails, pass_times, pending_assets, settling }) = &mut self.gpu
        else {
            return Ok(());
        };
        let presents = session.renderer.statistics().presents;
        let drawn = match settling.begin(has_changed, wants_thumbnails) {
            Some(frame) => {
                let drawn = session.run_frame_with(&views.snapshot, frame);
                views.read_stacks(&session.renderer);
                *pending_assets = session.renderer.statistics().pending_assets;
                thumbnails.note_frame(&mut session.renderer, *pending_assets == 0 || drawn.is_err())?;
                let is_software = session.renderer.device().capabilities.is_software;
                settling.end(drawn.is_ok().then_some(&views.stacks), *pending_assets, is_software);
                pass_times.note_scene_frame();
                self.failure.take_if(|_| drawn.is_ok());
                drawn
            }
            // The viewports keep their settled pictures, so that the UI costs no more than its own triangles.
            None => {
                let begun = session.renderer.begin_frame(Frame::realtime(settling.time()));
                begun.and(session.renderer.render_target(*screen, &views.snapshot))
            }
        };
        let (statistics, target) = (session.renderer.statistics(), session.renderer.target(*screen)?);
        pass_times.update(&statistics, settling.is_finishing());
        if drawn.is_ok() {
            let is_window = target.kind() == farview::RenderTargetKind::Surface && !target.is_suspended();
            self.retry_at = (is_window && statistics.presents == presents).then(|| Instant::now() + RETRY_AFTER);
        }
        drawn
    }

    fn open(&mut self) -> Result<()> {
        // The old swapchain must let go of the window first.
        self.gpu = None;
        let Some(make_screen) = &self.make_screen else { return Ok(()) };
        let mut session = EngineSession::new(self.options.clone())?;
        self.logs.push(session.renderer.validation_log());
        // Before the screen, since targets draw in order of creation and it samples them.
        let views = Views::new(&mut session.renderer)?;
        let screen = make_screen(&mut session.renderer, self.size)?;
        session.renderer.target_mut(screen)?.clear_color = theme::linear(theme::BACKDROP);
        let (thumbnails, pass_times, settling) = (Thumbnails::after(VIEWPORTS), <_>::default(), <_>::default());
        self.gpu = Some(Gpu { session, views, screen, thumbnails, pass_times, pending_assets: 0, settling });
        Ok(())
    }
}
