//! The open window: its events, and when it draws.

use super::{input::Held, panes::Panes};
use crate::stage::Stage;
use anyhow::Result;
use farview::{
    Frame, RenderTargetId,
    glam::{DVec2, DVec3, UVec2},
};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};
use winit::{
    dpi::PhysicalSize,
    event::{KeyEvent, MouseScrollDelta, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow},
    keyboard::{KeyCode, NamedKey, PhysicalKey},
    window::Window,
};

const RETRY_AFTER: Duration = Duration::from_millis(50);
/// A stall must not fling the camera away.
const LONGEST_STEP_SECONDS: f64 = 0.5;
const TOUCHPAD_PIXELS_A_NOTCH: f64 = 50.0;

pub struct ViewerWindow {
    window: Arc<Window>,
    target: RenderTargetId,
    size: UVec2,
    is_hidden: bool,
    panes: Panes,
    held: Held,
    pointer: Option<DVec2>,
    opened: Instant,
    last_step: Instant,
}

impl ViewerWindow {
    pub fn open(events: &ActiveEventLoop, stage: &mut Stage, split: bool) -> Result<Self> {
        let wanted = stage.options.size.saturating_mul(Panes::grid(stage, split));
        // Without a monitor to ask about, winit describes one of a single pixel.
        let screens = events.available_monitors().map(|monitor| pixels(monitor.size())).filter(|size| size.x > 1);
        let screen = screens.reduce(UVec2::max).unwrap_or(UVec2::splat(4096));
        let shrink = (screen.as_dvec2() / wanted.as_dvec2()).min_element().min(1.0);
        let size = (wanted.as_dvec2() * shrink).round().as_uvec2().max(UVec2::ONE);

        let name = stage.options.input.file_name().unwrap_or_default().to_string_lossy();
        let attributes = Window::default_attributes()
            .with_title(format!("{} - farview", crate::plain(&name)))
            .with_inner_size(PhysicalSize::new(size.x, size.y));
        let window = Arc::new(events.create_window(attributes)?);
        let size = pixels(window.inner_size());
        let target = stage.session.renderer.create_surface_target(window.clone(), size.x, size.y)?;
        let (panes, held, now) = (Panes::new(stage, target, split)?, Held::default(), Instant::now());
        window.request_redraw();
        Ok(Self { window, target, size, is_hidden: false, panes, held, pointer: None, opened: now, last_step: now })
    }

    pub fn handle(&mut self, events: &ActiveEventLoop, stage: &mut Stage, event: WindowEvent) -> Result<()> {
        // The time until now belongs to the keys that were held until now.
        self.fly();
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => self.draw(events, stage)?,
            WindowEvent::Resized(size) => {
                self.size = pixels(size);
                stage.session.renderer.resize_target(self.target, size.width, size.height)?;
                self.window.request_redraw();
            }
            WindowEvent::Occluded(is_hidden) => {
                self.is_hidden = is_hidden;
                self.window.request_redraw();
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
                self.window.request_redraw();
            }
            _ => {}
        }
        Ok(())
    }

    /// Draws a frame, and asks for another only if the picture is still changing or was not shown.
    pub fn draw(&mut self, events: &ActiveEventLoop, stage: &mut Stage) -> Result<()> {
        events.set_control_flow(ControlFlow::Wait);
        if self.is_hidden {
            return Ok(());
        }
        self.panes.apply(stage)?;
        let presents = stage.session.renderer.statistics().presents;
        if self.size.min_element() > 0 {
            self.window.pre_present_notify();
        }
        stage.session.run_frame(Frame::realtime(self.opened.elapsed().as_secs_f64()))?;

        let statistics = stage.session.renderer.statistics();
        if stage.session.renderer.target(self.target)?.is_suspended() {
            // The resize that restores it wakes the loop.
        } else if statistics.presents == presents {
            // By a timer: Wayland holds redraws back until the announced frame has been presented.
            events.set_control_flow(ControlFlow::wait_duration(RETRY_AFTER));
        } else if statistics.pending_assets > 0 || self.held.thrust() != DVec3::ZERO {
            self.window.request_redraw();
        }
        Ok(())
    }

    fn fly(&mut self) {
        let seconds = std::mem::replace(&mut self.last_step, Instant::now()).elapsed().as_secs_f64();
        self.panes.active().fly(self.held.thrust(), seconds.min(LONGEST_STEP_SECONDS));
    }

    fn key(&mut self, events: &ActiveEventLoop, stage: &Stage, event: &KeyEvent) {
        let (thrust, is_pressed) = (self.held.thrust(), event.state.is_pressed());
        match event.physical_key {
            _ if is_pressed && event.logical_key == NamedKey::Escape => events.exit(),
            PhysicalKey::Code(KeyCode::KeyF) if is_pressed => {
                self.panes.frame_scene(stage, self.size);
                self.window.request_redraw();
            }
            PhysicalKey::Code(key) if is_pressed => _ = self.held.keys.insert(key),
            PhysicalKey::Code(key) => _ = self.held.keys.remove(&key),
            PhysicalKey::Unidentified(_) => {}
        }
        if self.held.thrust() != thrust {
            self.window.request_redraw();
        }
    }

    /// A drag stays with the pane where it began.
    fn point_at(&mut self, pointer: DVec2) {
        let from = self.pointer.replace(pointer).unwrap_or(pointer);
        if let Some(drag) = self.held.drag() {
            let by = (pointer - from) / self.panes.cell(self.size).y;
            self.panes.active().drag(drag, by);
            self.window.request_redraw();
        } else {
            self.panes.activate_at(pointer, self.size);
        }
    }
}

fn pixels(size: PhysicalSize<u32>) -> UVec2 {
    UVec2::new(size.width, size.height)
}
