//! The editor without a window: on an offscreen target, with made-up input. For the benchmark and the tests.

use super::state::Editor;
use anyhow::Result;
use egui::{Event, Modifiers, PointerButton, Pos2, RawInput, Rect, ViewportId, vec2};
use farview::glam::UVec2;
use std::time::{Duration, Instant};

const SECONDS_PER_UPDATE: f64 = 1.0 / 60.0;
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(2);

pub struct Headless {
    pub editor: Editor,
    /// In physical pixels.
    pub size: UVec2,
    pub scale: f32,
    pub modifiers: Modifiers,
    pub time: f64,
}

impl Headless {
    pub fn new(editor: Editor, size: UVec2) -> Self {
        Self { editor, size, scale: 1.0, modifiers: Modifiers::NONE, time: 0.0 }
    }

    /// Opens the device. Before this, the editor lays out its UI but draws nothing.
    pub fn open_device(&mut self) -> Result<()> {
        self.editor.attach(self.size, |renderer, size| renderer.create_offscreen_target(size.x, size.y))
    }

    pub fn update(&mut self, mut input: RawInput) {
        self.time += SECONDS_PER_UPDATE;
        let points = vec2(self.size.x as f32, self.size.y as f32) / self.scale;
        input.screen_rect = Some(Rect::from_min_size(Pos2::ZERO, points));
        input.time = Some(self.time);
        input.modifiers = self.modifiers;
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(self.scale);
        self.editor.update(input);
    }

    pub fn send(&mut self, event: Event) {
        self.update(RawInput { events: vec![event], ..RawInput::default() });
    }

    pub fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.send(Event::PointerMoved(pos));
        self.send(Event::PointerButton { pos, button, pressed, modifiers: self.modifiers });
    }

    pub fn frame(&mut self) {
        self.update(RawInput::default());
        self.editor.draw();
    }

    /// Runs frames until the editor would sleep, or end.
    pub fn settle(&mut self) {
        self.frame();
        while let (Some(due), None) = (self.editor.next_frame(), &self.editor.outcome) {
            std::thread::sleep(due.saturating_duration_since(Instant::now()).max(LOOK_AGAIN_AFTER));
            self.time += 0.1;
            self.frame();
        }
    }
}
