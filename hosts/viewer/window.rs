//! The open window: its events, and when it draws.

use super::{input::Held, losses::Losses, panes::Panes, playback::Playback};
use crate::{
    framing,
    player::Player,
    stage::{Scene, Stage},
};
use anyhow::Result;
use farview::{
    Animation, EffectiveRenderStack, Error, Frame, GiFallback, GiPath, RenderTargetId, World,
    glam::{DVec2, DVec3, UVec2},
};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};
use winit::{
    dpi::PhysicalSize,
    event::{KeyEvent, MouseScrollDelta, WindowEvent},
    event_loop::ActiveEventLoop,
    keyboard::{KeyCode, NamedKey, PhysicalKey},
    window::Window,
};

const RETRY_AFTER: Duration = Duration::from_millis(50);
/// The frames that a ray-traced picture is given to settle, unless it asks for more samples.
const LEAST_TRACED_FRAMES: u32 = 64;
/// A stall must not fling the camera away.
const LONGEST_STEP_SECONDS: f64 = 0.5;
const SHADER_POLL: Duration = Duration::from_millis(300);
const TOUCHPAD_PIXELS_A_NOTCH: f64 = 50.0;

pub struct ViewerWindow {
    window: Arc<Window>,
    title: String,
    /// What the last frame gave the active pane.
    stack: Option<EffectiveRenderStack>,
    /// The frames since the picture last had a reason to change.
    still_frames: u32,
    target: RenderTargetId,
    size: UVec2,
    is_hidden: bool,
    split: bool,
    panes: Panes,
    held: Held,
    pointer: Option<DVec2>,
    playback: Playback,
    /// When to draw again, after a frame that was not shown.
    retry_at: Option<Instant>,
    /// When to ask for a frame although nothing has changed.
    follow_up_at: Option<Instant>,
    /// From when on a frame is drawn complete, since nothing has happened for a moment.
    settle_at: Option<Instant>,
    losses: Losses,
    opened: Instant,
    last_step: Instant,
}

impl ViewerWindow {
    pub fn open(events: &ActiveEventLoop, stage: &mut Stage, split: bool) -> Result<Self> {
        let size = fitting_size(events, stage, split);
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("farview").with_inner_size(size))?);
        let size = pixels(window.inner_size());
        let target = stage.session.renderer.create_surface_target(window.clone(), size.x, size.y)?;
        let (panes, now) = (Panes::new(stage, target, split)?, Instant::now());
        window.request_redraw();
        Ok(Self {
            window,
            title: String::new(),
            stack: None,
            still_frames: 0,
            target,
            size,
            is_hidden: false,
            split,
            panes,
            held: Held::default(),
            pointer: None,
            playback: Playback::default(),
            retry_at: None,
            follow_up_at: None,
            settle_at: None,
            losses: Losses::default(),
            opened: now,
            last_step: now,
        })
    }

    /// Puts a loaded file on the stage. A reload keeps the cameras where they are, and the animation where it is.
    pub fn show(
        &mut self,
        events: &ActiveEventLoop,
        stage: &mut Stage,
        world: World,
        scene: Scene,
        is_reload: bool,
    ) -> Result<()> {
        let (playing, grid) = (current_animation(stage).map(|(index, _)| index), Panes::grid(stage, self.split));
        (stage.session.world, stage.scene) = (world, scene);
        match playing.filter(|_| is_reload) {
            Some(index) => select_animation(stage, index),
            None => self.playback = Playback::default(),
        }
        self.animate(stage);
        self.panes.destroy_views(stage)?;
        let old = std::mem::replace(&mut self.panes, Panes::new(stage, self.target, self.split)?);
        if is_reload {
            self.panes.keep_cameras_of(&old);
        } else if Panes::grid(stage, self.split) != grid
            && let Some(size) = self.window.request_inner_size(fitting_size(events, stage, self.split))
        {
            self.handle(events, stage, WindowEvent::Resized(size))?;
        }
        self.note_change();
        Ok(())
    }

    pub fn set_title(&mut self, title: &str) {
        if self.title != title {
            self.window.set_title(title);
            self.title = title.into();
        }
    }

    /// The animation's name, and whether it is paused.
    pub fn describe_playback(&self, stage: &Stage) -> Option<String> {
        let (index, animation) = current_animation(stage)?;
        let name = if animation.name().is_empty() { format!("animation {index}") } else { animation.name().into() };
        Some(name + if self.playback.is_paused() { ", paused" } else { "" })
    }

    /// How indirect light is found, and why.
    pub fn describe_gi(&self) -> Option<String> {
        let stack = self.stack?;
        Some(match (stack.effective_gi, stack.gi_fallback) {
            _ if stack.settings.reference => "reference".into(),
            (GiPath::RayTraced, _) => "ray-traced".into(),
            (_, Some(reason)) => format!("raster: {reason}"),
            (_, None) => "raster".into(),
        })
    }

    pub fn next_wake(&self) -> Option<Instant> {
        self.retry_at.or(self.follow_up_at)
    }

    /// Only a frame that was not shown is drawn at once. Wayland holds a redraw back while the window is hidden, and
    /// a second present would block for as long.
    pub fn wake(&mut self, stage: &mut Stage) -> Result<()> {
        if self.follow_up_at.take().is_some() {
            self.window.request_redraw();
        }
        if self.retry_at.is_some() { self.draw(stage) } else { Ok(()) }
    }

    pub fn handle(&mut self, events: &ActiveEventLoop, stage: &mut Stage, event: WindowEvent) -> Result<()> {
        // The time until now belongs to the keys that were held until now.
        self.fly();
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => self.draw(stage)?,
            WindowEvent::Resized(size) => {
                self.size = pixels(size);
                stage.session.renderer.resize_target(self.target, size.width, size.height)?;
                self.note_change();
            }
            WindowEvent::Occluded(is_hidden) => {
                self.is_hidden = is_hidden;
                self.note_change();
            }
            WindowEvent::Focused(false) => self.held = Held::default(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.key(events, stage, &event),
            WindowEvent::MouseInput { state, button, .. } => self.held.button = state.is_pressed().then_some(button),
            WindowEvent::CursorMoved { position, .. } => self.point_at(DVec2::new(position.x, position.y)),
            WindowEvent::MouseWheel { delta, .. } => {
                self.panes.active().zoom(match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / TOUCHPAD_PIXELS_A_NOTCH,
                });
                self.note_change();
            }
            _ => {}
        }
        Ok(())
    }

    /// Draws a frame, and asks for another only if the picture is still changing or was not shown.
    fn draw(&mut self, stage: &mut Stage) -> Result<()> {
        (self.retry_at, self.follow_up_at) = (None, None);
        if self.is_hidden {
            return Ok(());
        }
        let is_playing = self.animate(stage);
        self.panes.apply(stage)?;
        let presents = stage.session.renderer.statistics().presents;
        if self.size.min_element() > 0 {
            self.window.pre_present_notify();
        }
        let mut frame = Frame::realtime(self.opened.elapsed().as_secs_f64());
        frame.complete = self.settle_at.take().is_some_and(|due| Instant::now() >= due);
        if stage.scene.player.is_some() && std::mem::take(&mut stage.options.capture) {
            frame.complete = true;
            crate::capture_next_frame(&mut stage.session);
        }
        match stage.session.run_frame(frame) {
            Err(Error::DeviceLost) => {
                self.losses.note(Instant::now())?;
                crate::tell("warning: the Vulkan device was lost, and is opened again");
                stage.session.renderer.reopen_device()?;
                stage.session.run_frame(frame)?;
            }
            outcome => outcome?,
        }

        let (statistics, stack) = (stage.session.renderer.statistics(), self.panes.stack(stage)?);
        let is_loading = statistics.pending_assets > 0 || stack.gi_fallback == Some(GiFallback::WarmingUp);
        self.stack = Some(stack);
        if stage.session.renderer.target(self.target)?.is_suspended() {
            // The resize that restores it wakes the loop.
        } else if statistics.presents == presents {
            // By a timer: Wayland holds redraws back until the announced frame has been presented.
            self.retry_at = Some(Instant::now() + RETRY_AFTER);
        } else if is_playing || is_loading || self.held.thrust() != DVec3::ZERO {
            self.note_change();
        } else if stack.effective_gi == GiPath::RayTraced {
            // Samples are gathered frame by frame, since a complete frame would keep the window from answering.
            self.still_frames += 1;
            if self.still_frames < stack.settings.samples.max(LEAST_TRACED_FRAMES) {
                self.follow_up_at = Some(Instant::now());
            }
        } else if !frame.complete {
            // A realtime frame may lack deep translucent layers, so the picture that stays is a complete one.
            self.settle_at = Some(Instant::now() + RETRY_AFTER);
            self.follow_up_at = self.settle_at;
        }
        if stage.options.watches_shaders() {
            self.follow_up_at.get_or_insert(Instant::now() + SHADER_POLL);
        }
        Ok(())
    }

    fn note_change(&mut self) {
        (self.still_frames, self.settle_at) = (0, None);
        self.window.request_redraw();
    }

    /// Poses the scene for now. Returns whether it will move on.
    fn animate(&mut self, stage: &mut Stage) -> bool {
        let duration = current_animation(stage).map_or(0.0, |(_, animation)| animation.duration());
        stage.pose(self.playback.advance(Instant::now(), duration));
        duration > 0.0 && !self.playback.is_paused()
    }

    fn fly(&mut self) {
        let seconds = std::mem::replace(&mut self.last_step, Instant::now()).elapsed().as_secs_f64();
        self.panes.active().fly(self.held.thrust(), seconds.min(LONGEST_STEP_SECONDS));
    }

    fn key(&mut self, events: &ActiveEventLoop, stage: &mut Stage, event: &KeyEvent) {
        let (thrust, is_pressed) = (self.held.thrust(), event.state.is_pressed());
        match event.physical_key {
            _ if is_pressed && event.logical_key == NamedKey::Escape => events.exit(),
            PhysicalKey::Code(KeyCode::KeyF) if is_pressed => {
                self.panes.frame_scene(stage, self.size);
                self.note_change();
            }
            PhysicalKey::Code(KeyCode::F12) if is_pressed && !event.repeat => {
                crate::capture_next_frame(&mut stage.session);
                self.note_change();
            }
            PhysicalKey::Code(KeyCode::Space) if is_pressed && !event.repeat => {
                self.playback.toggle_pause();
                self.note_change();
            }
            PhysicalKey::Code(KeyCode::KeyN) if is_pressed && !event.repeat => {
                select_animation(stage, current_animation(stage).map_or(0, |(index, _)| index + 1));
                self.playback.rewind();
                self.note_change();
            }
            PhysicalKey::Code(key) if is_pressed => _ = self.held.keys.insert(key),
            PhysicalKey::Code(key) => _ = self.held.keys.remove(&key),
            PhysicalKey::Unidentified(_) => {}
        }
        if self.held.thrust() != thrust {
            self.note_change();
        }
    }

    /// A drag stays with the pane where it began.
    fn point_at(&mut self, pointer: DVec2) {
        let from = self.pointer.replace(pointer).unwrap_or(pointer);
        if let Some(drag) = self.held.drag() {
            let by = (pointer - from) / self.panes.cell(self.size).y;
            self.panes.active().drag(drag, by);
            self.note_change();
        } else {
            self.panes.activate_at(pointer, self.size);
        }
    }
}

fn current_animation(stage: &Stage) -> Option<(usize, &Animation)> {
    stage.scene.player.as_ref()?.current()
}

fn select_animation(Stage { session, options, scene }: &mut Stage, index: usize) {
    let is_another = |player: &&mut Player| player.current().is_some_and(|(current, _)| current != index);
    if let Some(player) = scene.player.as_mut().filter(is_another) {
        player.select(&mut session.world, index);
        scene.bounds = framing::usable_bounds(player.swept_bounds(&mut session.world), options.origin);
    }
}

/// The size for all panes, or the largest of that shape that fits the screen.
fn fitting_size(events: &ActiveEventLoop, stage: &Stage, split: bool) -> PhysicalSize<u32> {
    let wanted = stage.options.size.saturating_mul(Panes::grid(stage, split));
    // Without a monitor to ask about, winit describes one of a single pixel.
    let screens = events.available_monitors().map(|monitor| pixels(monitor.size())).filter(|size| size.x > 1);
    let screen = screens.reduce(UVec2::max).unwrap_or(UVec2::splat(4096));
    let shrink = (screen.as_dvec2() / wanted.as_dvec2()).min_element().min(1.0);
    let size = (wanted.as_dvec2() * shrink).round().as_uvec2().max(UVec2::ONE);
    PhysicalSize::new(size.x, size.y)
}

fn pixels(size: PhysicalSize<u32>) -> UVec2 {
    UVec2::new(size.width, size.height)
}
