//! The open window, and what its events do.

use super::{
    drawing::Drawing,
    gi_status::GiStatus,
    panes::Panes,
    playback::{Playback, current_animation, select_animation},
};
use crate::{
    capture::capture_next_frame,
    stage::{Scene, Stage},
    windowing::{
        Title,
        controls::{MAX_STEP_SECONDS, TOUCHPAD_NOTCH},
        input::HeldInput,
        monitors, pixels,
    },
};
use anyhow::Result;
use farview::{
    World,
    glam::{DVec2, DVec3, UVec2},
};
use std::{sync::Arc, time::Instant};
use winit::{
    dpi::PhysicalSize,
    event::{KeyEvent, MouseScrollDelta, WindowEvent},
    event_loop::ActiveEventLoop,
    keyboard::{KeyCode, NamedKey},
    window::Window,
};

pub struct ViewerWindow {
    window: Arc<Window>,
    title: Title,
    drawing: Drawing,
    gi: GiStatus,
    size: UVec2,
    is_hidden: bool,
    split: bool,
    panes: Panes,
    held: HeldInput,
    pointer: Option<DVec2>,
    playback: Playback,
    last_step: Instant,
}

impl ViewerWindow {
    pub fn open(events: &ActiveEventLoop, stage: &mut Stage, split: bool) -> Result<Self> {
        let size = fitting_size(events, stage, split);
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("farview").with_inner_size(size))?);
        let size = pixels(window.inner_size());
        let target = stage.session.renderer.create_surface_target(window.clone(), size.x, size.y)?;
        let panes = Panes::new(stage, target, split)?;
        window.request_redraw();
        Ok(Self {
            window,
            title: Title::default(),
            drawing: Drawing::new(target),
            gi: GiStatus::default(),
            size,
            is_hidden: false,
            split,
            panes,
            held: HeldInput::default(),
            pointer: None,
            playback: Playback::default(),
            last_step: Instant::now(),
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
        let playing = current_animation(stage).map(|(index, _)| index);
        let grid = Panes::grid(stage, self.split);
        stage.session.world = world;
        stage.scene = scene;
        match playing.filter(|_| is_reload) {
            Some(index) => select_animation(stage, index),
            None => self.playback = Playback::default(),
        }
        self.playback.animate(stage);
        self.gi.forget_world();
        self.panes.destroy_views(stage)?;
        let old = std::mem::replace(&mut self.panes, Panes::new(stage, self.drawing.target, self.split)?);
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

    pub fn set_title(&mut self, title: String) {
        self.title.set(&self.window, title);
    }

    pub fn describe_playback(&self, stage: &Stage) -> Option<String> {
        self.playback.describe(stage)
    }

    pub fn describe_gi(&self) -> Option<String> {
        self.gi.indirect.as_ref().map(ToString::to_string)
    }

    pub fn next_wake(&self) -> Option<Instant> {
        self.drawing.retry_at.or(self.drawing.follow_up_at)
    }

    /// Handles a timer. Only a frame that was not presented is drawn at once; any other is requested from the window.
    /// Wayland withholds redraws while the window is hidden, and a second present would block until it is shown.
    pub fn wake(&mut self, stage: &mut Stage) -> Result<()> {
        if self.drawing.follow_up_at.take().is_some() {
            self.window.request_redraw();
        }
        if self.drawing.retry_at.is_some() { self.draw(stage) } else { Ok(()) }
    }

    pub fn handle(&mut self, events: &ActiveEventLoop, stage: &mut Stage, event: WindowEvent) -> Result<()> {
        // The movement so far uses the keys that were held before this event.
        self.fly();
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => self.draw(stage)?,
            WindowEvent::Resized(size) => {
                self.size = pixels(size);
                stage.session.renderer.resize_target(self.drawing.target, size.width, size.height)?;
                self.note_change();
            }
            WindowEvent::Occluded(is_hidden) => {
                self.is_hidden = is_hidden;
                self.note_change();
            }
            WindowEvent::Focused(false) => self.held = HeldInput::default(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.key(events, stage, &event),
            WindowEvent::MouseInput { state, button, .. } => self.held.button = state.is_pressed().then_some(button),
            WindowEvent::CursorMoved { position, .. } => self.point_at(DVec2::new(position.x, position.y)),
            WindowEvent::MouseWheel { delta, .. } => {
                self.panes.active().zoom(match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / TOUCHPAD_NOTCH,
                });
                self.note_change();
            }
            _ => {}
        }
        Ok(())
    }

    fn draw(&mut self, stage: &mut Stage) -> Result<()> {
        self.drawing.retry_at = None;
        self.drawing.follow_up_at = None;
        if self.is_hidden {
            return Ok(());
        }
        let is_playing = self.playback.animate(stage);
        self.panes.apply(stage)?;
        if self.size.min_element() > 0 {
            self.window.pre_present_notify();
        }
        let stack = self.drawing.draw(stage, &self.panes, is_playing || self.held.fly_direction() != DVec3::ZERO)?;
        self.gi.update(stage, stack, is_playing);
        Ok(())
    }

    fn note_change(&mut self) {
        self.drawing.redraw_schedule.note_change();
        self.window.request_redraw();
    }

    fn fly(&mut self) {
        let seconds = std::mem::replace(&mut self.last_step, Instant::now()).elapsed().as_secs_f64();
        self.panes.active().fly(self.held.fly_direction(), seconds.min(MAX_STEP_SECONDS));
    }

    fn key(&mut self, events: &ActiveEventLoop, stage: &mut Stage, event: &KeyEvent) {
        let fly_direction = self.held.fly_direction();
        match self.held.note_key(event) {
            _ if event.state.is_pressed() && event.logical_key == NamedKey::Escape => return events.exit(),
            Some(KeyCode::KeyF) => self.panes.frame_scene(stage, self.size),
            Some(KeyCode::F12) => capture_next_frame(&mut stage.session),
            Some(KeyCode::Space) => self.playback.toggle_pause(),
            Some(KeyCode::KeyN) => self.playback.start_next(stage),
            _ if self.held.fly_direction() == fly_direction => return,
            _ => {}
        }
        self.note_change();
    }

    /// A drag stays with the pane where it began.
    fn point_at(&mut self, pointer: DVec2) {
        let from = self.pointer.replace(pointer).unwrap_or(pointer);
        if let Some(drag) = self.held.drag() {
            let by = (pointer - from) / self.panes.picture_height(self.size);
            self.panes.active().drag(drag, by);
            self.note_change();
        } else {
            self.panes.activate_at(pointer, self.size);
        }
    }
}

/// The size for all panes, or the largest of that shape that fits the screen.
fn fitting_size(events: &ActiveEventLoop, stage: &Stage, split: bool) -> PhysicalSize<u32> {
    let wanted = stage.options.view_size().saturating_mul(Panes::grid(stage, split));
    let screen = monitors(events).map(|it| pixels(it.size())).reduce(UVec2::max).unwrap_or(UVec2::splat(4096));
    let shrink = (screen.as_dvec2() / wanted.as_dvec2()).min_element().min(1.0);
    let size = (wanted.as_dvec2() * shrink).round().as_uvec2().max(UVec2::ONE);
    PhysicalSize::new(size.x, size.y)
}
