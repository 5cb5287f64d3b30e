//! The editor's window: its events, and when it draws.

use super::state::Editor;
use crate::windowing::{Title, input::HeldInput, monitors, pixels, sleep_until};
use anyhow::{Context, Result};
use farview::glam::UVec2;
use std::{sync::Arc, time::Instant};
use winit::{
    application::ApplicationHandler,
    dpi::{LogicalSize, PhysicalSize, Size},
    event::WindowEvent,
    event_loop::ActiveEventLoop,
    keyboard::KeyCode,
    window::{Window, WindowId},
};

/// In scale-independent units.
const DEFAULT_SIZE: LogicalSize<f64> = LogicalSize::new(1280.0, 800.0);

pub struct Host {
    editor: Editor,
    wanted_size: Option<UVec2>,
    open: Option<Open>,
}

struct Open {
    window: Arc<Window>,
    input: egui_winit::State,
    held: HeldInput,
    title: Title,
    is_hidden: bool,
    /// Wayland holds a requested redraw back for as long as the window is not seen.
    is_redraw_requested: bool,
}

impl Host {
    pub fn new(editor: Editor, wanted_size: Option<UVec2>) -> Self {
        Self { editor, wanted_size, open: None }
    }

    pub fn close(mut self, ended: Result<()>) -> Result<()> {
        let outcome = self.editor.outcome.take().unwrap_or(Ok(()));
        self.editor.close(outcome.and(ended))
    }

    fn open(&mut self, events: &ActiveEventLoop) -> Result<Open> {
        let size = self.wanted_size.map_or_else(|| fitting_size(events), |it| PhysicalSize::new(it.x, it.y).into());
        let attributes = Window::default_attributes().with_title("farview").with_inner_size(size);
        let window = Arc::new(events.create_window(attributes).context("cannot open the editor's window")?);
        self.editor.attach(pixels(window.inner_size()), |renderer, size| {
            renderer.create_surface_target(window.clone(), size.x, size.y)
        })?;
        let ctx = self.editor.ctx.clone();
        let scale = Some(window.scale_factor() as f32);
        let input = egui_winit::State::new(ctx, egui::ViewportId::ROOT, &window, scale, None, None);

        Ok(Open {
            window,
            input,
            held: HeldInput::default(),
            title: Title::default(),
            is_hidden: false,
            is_redraw_requested: false,
        })
    }
}

impl Open {
    fn update(&mut self, editor: &mut Editor) {
        let output = editor.update(self.input.take_egui_input(&self.window));
        self.input.handle_platform_output(&self.window, output);
    }

    fn draw(&mut self, editor: &mut Editor) {
        self.update(editor);
        if self.window.inner_size().width > 0 && editor.outcome.is_none() {
            self.window.pre_present_notify();
        }
        editor.draw();
    }

    fn request_redraw(&mut self) {
        self.is_redraw_requested = true;
        self.window.request_redraw();
    }
}

impl ApplicationHandler for Host {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match self.open(events) {
            Ok(open) => self.open.insert(open).request_redraw(),
            Err(error) => self.editor.outcome = Some(Err(error)),
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        let editor = &mut self.editor;
        if editor.outcome.is_some() {
            return;
        }
        // When frames are slow, a press, a move and a release arrive together, and egui would see only the final state.
        // So each button or key event gets an update of its own.
        let is_decisive = matches!(
            event,
            WindowEvent::MouseInput { .. } | WindowEvent::KeyboardInput { .. } | WindowEvent::CloseRequested
        );
        if is_decisive && (editor.is_behind() || !open.input.egui_input().events.is_empty()) {
            open.update(editor);
        }
        let repaints = open.input.on_window_event(&open.window, &event).repaint;
        match &event {
            WindowEvent::RedrawRequested => {
                open.is_redraw_requested = false;
                return if !open.is_hidden {
                    open.draw(editor)
                };
            }
            WindowEvent::CloseRequested => editor.request_quit(),
            WindowEvent::Destroyed => editor.outcome = Some(Err(anyhow::anyhow!("the editor's window was destroyed"))),
            WindowEvent::Resized(size) => editor.resize(pixels(*size)),
            WindowEvent::Occluded(is_hidden) => open.is_hidden = *is_hidden,
            WindowEvent::Focused(false) => open.held = HeldInput::default(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                let pressed = open.held.note_key(event);
                if pressed == Some(KeyCode::F12) {
                    editor.graphics.capture_next_frame();
                }
            }
            _ => {}
        }
        editor.fly_direction = open.held.fly_direction();
        if is_decisive {
            open.update(editor);
        }
        if repaints && editor.outcome.is_none() {
            open.request_redraw();
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(open) = self.open.as_mut().filter(|_| self.editor.outcome.is_none()) else { return events.exit() };
        let now = Instant::now();
        self.editor.keep_files(now);
        if self.editor.graphics.retry_at().is_some_and(|retry| retry <= now) && !open.is_hidden {
            open.draw(&mut self.editor);
        }
        let is_free = !open.is_hidden && !open.is_redraw_requested && self.editor.graphics.retry_at().is_none();
        let mut next_frame = self.editor.next_frame().filter(|_| is_free);
        if next_frame.take_if(|due| *due <= Instant::now()).is_some() {
            open.request_redraw();
        }
        let retry = self.editor.graphics.retry_at().filter(|_| !open.is_hidden);
        sleep_until(events, [next_frame, retry, self.editor.files_due(now)]);
        open.title.set(&open.window, self.editor.title());
        if self.editor.outcome.is_some() {
            events.exit();
        }
    }
}

fn fitting_size(events: &ActiveEventLoop) -> Size {
    let room = monitors(events).next().map_or(DEFAULT_SIZE, |screen| screen.size().to_logical(screen.scale_factor()));
    LogicalSize::new(DEFAULT_SIZE.width.min(room.width), DEFAULT_SIZE.height.min(room.height)).into()
}
