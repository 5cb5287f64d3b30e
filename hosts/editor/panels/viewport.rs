//! A viewport's panel: its picture, and what the pointer does in it.

use crate::{
    editor::{
        graphics::Graphics,
        state::Editor,
        theme,
        viewport::{Facing, Gizmo, GizmoDrag, ScreenProjection, icons},
    },
    windowing::controls::{Drag, TOUCHPAD_NOTCH},
};
use egui::{
    Align2, Color32, Event, FontId, Key, MouseWheelUnit, PointerButton, Pos2, Rect, Response, Sense, Ui, pos2, vec2,
};
use farview::glam::{DVec2, DVec3};

impl Editor {
    pub fn show_viewport(&mut self, ui: &mut Ui, index: usize) {
        // The picture is snapped to whole pixels, so that each texel of the target is one pixel of the window.
        let scale = ui.pixels_per_point();
        let panel = ui.max_rect().intersect(ui.clip_rect());
        let pixels = Rect::from_min_max((panel.min * scale).round(), (panel.max * scale).round());
        let rect = pixels / scale;
        let viewport = &mut self.viewports[index];
        viewport.size = DVec2::new(pixels.width().into(), pixels.height().into()).as_uvec2();
        viewport.corner = DVec2::new(pixels.min.x.into(), pixels.min.y.into());
        viewport.scale = scale;
        if !viewport.is_shown() {
            return;
        }
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        ui.painter().image(Graphics::viewport_texture(index), rect, whole, Color32::WHITE);
        let response = ui.interact(rect, ui.id().with("picture"), Sense::CLICK | Sense::DRAG);
        if response.hovered() {
            self.active = index;
        }
        if self.possessed != Some(index) {
            self.point(ui, &response, index);
            self.navigate(ui, &response, index);
        }
        if let Some(hint) = self.hint(index) {
            let text = ui.painter().layout(hint, FontId::proportional(13.0), theme::WARNING, rect.width() - 32.0);
            let place = Align2::CENTER_BOTTOM.anchor_size(rect.center_bottom() - vec2(0.0, 12.0), text.size());
            ui.painter().rect_filled(place.expand(5.0), 4.0, Color32::from_black_alpha(190));
            ui.painter().galley(place.min, text, theme::WARNING);
        }
    }

    fn hint(&self, index: usize) -> Option<String> {
        let is_flying = self.tools.is_flying && self.active == index && self.possessed != Some(index);
        let is_dark = !self.document.catalog().has_light && self.tools.shows_overlays && self.possessed != Some(index);
        let flying =
            is_flying.then(|| "Flying: W A S D move, Q E sink and rise, a drag looks around. Esc ends it.".into());
        self.graphics.failure.clone().or(flying).or(is_dark.then(|| "The scene has no light. Add one.".into()))
    }

    /// Selects, and drags the gizmo.
    fn point(&mut self, ui: &Ui, response: &Response, index: usize) {
        let viewport = &mut self.viewports[index];
        let document = &mut self.document;
        let (pointer, modifiers) = ui.input(|input| (input.pointer.clone(), input.modifiers));
        let Some(projection) = self.graphics.projection(index, viewport) else { return };
        let screen = ScreenProjection::new(projection, viewport.scale);
        // Adding 0.01 before the floor only undoes the rounding error of the scale.
        let to_pixel =
            |at: Pos2| (DVec2::new(at.x.into(), at.y.into()) * screen.scale + 0.01).floor() - viewport.corner;
        let pixel = pointer.latest_pos().map(to_pixel);

        if let Some(gizmo_drag) = &mut viewport.gizmo_drag {
            if ui.input(|input| input.key_pressed(Key::Escape)) {
                gizmo_drag.is_cancelled = true;
                document.cancel_gesture();
            }
            let snap = (self.tools.snaps != modifiers.command).then(|| self.tools.snap_steps[self.tools.tool as usize]);
            if let Some(edits) =
                pixel.filter(|_| !gizmo_drag.is_cancelled).and_then(|pixel| gizmo_drag.edits(&screen, pixel, snap))
            {
                self.notices.note(document.edit(gizmo_drag.label(), edits));
            }
            viewport.gizmo_drag.take_if(|_| !pointer.primary_down());
            return;
        }

        let pixel = pixel.filter(|_| response.hovered() && !response.dragged() || response.clicked());
        let shows_overlays = self.tools.shows_overlays;
        let gizmo = Gizmo::of(document, &screen, &self.tools).filter(|_| shows_overlays && !self.tools.is_flying);
        viewport.highlighted_handle = gizmo.zip(pixel).and_then(|(gizmo, pixel)| gizmo.handle_at(&screen, pixel));
        let Some(pixel) = pixel else { return };
        if let Some((gizmo, handle)) = gizmo.zip(viewport.highlighted_handle).filter(|_| pointer.primary_pressed()) {
            document.end_gesture();
            viewport.gizmo_drag = Some(GizmoDrag::new(gizmo, handle, pixel, document));
        } else if response.clicked() {
            let extends = modifiers.shift || modifiers.command;
            match icons::at(&screen, document, pixel).filter(|_| shows_overlays) {
                Some(entity) => self.select_in_viewport(Some(entity), extends),
                None => viewport.click = Some((pixel.as_uvec2(), extends)),
            }
        }
    }

    fn navigate(&mut self, ui: &Ui, response: &Response, index: usize) {
        let viewport = &mut self.viewports[index];
        if viewport.gizmo_drag.is_some() {
            return;
        }
        let (modifiers, is_right_held) = ui.input(|it| (it.modifiers, it.pointer.secondary_down()));
        let has_keys = self.active == index && !ui.ctx().wants_keyboard_input() && !self.files.is_asking();
        let may_fly = self.tools.is_flying || (is_right_held && response.is_pointer_button_down_on());
        let flies = has_keys && may_fly && !modifiers.command && viewport.facing == Facing::Perspective;
        let fly_direction = if flies { self.fly_direction } else { DVec3::ZERO };
        // The movement so far uses the keys that were held before this update.
        let held = std::mem::replace(&mut viewport.fly_direction, fly_direction);
        if held != DVec3::ZERO {
            viewport.steer().fly(held, self.step_seconds);
        }
        if fly_direction != DVec3::ZERO {
            ui.ctx().request_repaint();
        }

        let by = response.drag_delta() / response.rect.height();
        if by != egui::Vec2::ZERO {
            let drag = match response.dragged_by(PointerButton::Primary) {
                _ if self.tools.is_flying || fly_direction != DVec3::ZERO => Drag::Look,
                true => Drag::Orbit,
                false => Drag::Pan,
            };
            viewport.drag(drag, DVec2::new(by.x.into(), by.y.into()));
        }
        let notches = |event: &Event| match event {
            Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => delta.y / TOUCHPAD_NOTCH as f32,
            Event::MouseWheel { delta, .. } => delta.y,
            _ => 0.0,
        };
        let notches: f32 = ui.input(|input| input.events.iter().map(notches).sum());
        if notches != 0.0 && response.hovered() {
            viewport.steer().zoom(notches.into());
        }
    }
}
