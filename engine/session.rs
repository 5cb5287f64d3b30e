//! `EngineSession`, which joins a world to a renderer and runs the frame loop's one call.

use crate::{
    Result,
    render::{Frame, Renderer, RendererOptions},
    snapshot::Snapshot,
    vulkan::Capture,
    world::World,
};

/// A world and the renderer that draws it. A host changes the world, then calls [`run_frame`](Self::run_frame).
///
/// ```
/// # use farview::prelude::*;
/// let mut session = EngineSession::new(RendererOptions::default())?;
/// let camera = session.world.spawn((Camera::default(), Transform::IDENTITY));
/// let target = session.renderer.create_offscreen_target(16, 16)?;
/// session.renderer.target_mut(target)?.clear_color = Color::BLUE;
/// session.renderer.create_view(target, camera)?;
///
/// let ticket = session.renderer.read_target(target)?;
/// session.run_frame(Frame::complete(0.0))?;
/// assert_eq!(ticket.wait()?.data[0], [0, 0, 255, 255]);
/// # Ok::<(), farview::Error>(())
/// ```
#[non_exhaustive]
pub struct EngineSession {
    /// What exists.
    pub world: World,
    /// The views and targets that show it.
    pub renderer: Renderer,
    wants_capture: bool,
}

impl EngineSession {
    /// An empty world, and a renderer without targets.
    pub fn new(options: RendererOptions) -> Result<Self> {
        Ok(Self { world: World::new(), renderer: Renderer::new(options)?, wants_capture: false })
    }

    /// Has RenderDoc capture the next frame, with all its targets. Fails unless the program runs under RenderDoc.
    pub fn capture_next_frame(&mut self) -> Result<()> {
        Capture::check_attached().map(|()| self.wants_capture = true)
    }

    /// Extracts the world once and draws every target, in order of creation.
    ///
    /// A view or target that fails does not keep the others from being drawn; the first error is returned.
    pub fn run_frame(&mut self, frame: Frame) -> Result<()> {
        let snapshot = self.world.snapshot();
        self.run_frame_with(&snapshot, frame)
    }

    /// Like [`run_frame`](Self::run_frame), but draws a snapshot that the host supplies: an earlier one, another
    /// world's, or one made from a list.
    pub fn run_frame_with(&mut self, snapshot: &Snapshot, frame: Frame) -> Result<()> {
        let _capture = std::mem::take(&mut self.wants_capture).then(Capture::start).transpose()?;
        let mut outcome = self.renderer.begin_frame(frame);
        for target in self.renderer.targets() {
            outcome = outcome.and(self.renderer.render_target(target, snapshot));
        }
        outcome
    }
}
