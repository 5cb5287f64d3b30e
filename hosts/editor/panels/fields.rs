//! Labelled rows that edit one value. None changes a value that is only looked at, or accepts one that is not finite.

use crate::{editor::theme, messages::escape_controls};
use egui::{
    Align, Color32, ComboBox, Context, DragValue, Id, Key, Label, Layout, Rect, Response, RichText, Sense, TextEdit,
    Ui, emath::Numeric, vec2,
};
use farview::{Color, Layers, glam::DVec3};
use std::{fmt::Display, ops::RangeInclusive};

const LABEL_WIDTH: f32 = 96.0;
const HEIGHT: f32 = 20.0;

pub fn row<R>(ui: &mut Ui, label: &str, value: impl FnOnce(&mut Ui) -> R) -> R {
    row_with(ui, label, |ui| ui.add(Label::new(label).truncate()), value)
}

pub fn row_with<R>(
    ui: &mut Ui,
    id: &str,
    label: impl FnOnce(&mut Ui) -> Response,
    value: impl FnOnce(&mut Ui) -> R,
) -> R {
    let width = LABEL_WIDTH.min(ui.available_width() * 0.36).max(1.0);
    let contents = |ui: &mut Ui| {
        let place = ui.allocate_exact_size(vec2(width, HEIGHT), Sense::hover()).0;
        label(&mut ui.new_child(egui::UiBuilder::new().max_rect(place).layout(Layout::left_to_right(Align::Center))));
        value(ui)
    };
    // What does not fit a narrow panel is cut off, and does not widen the rows below it.
    let room = ui.available_rect_before_wrap();
    let mut row = ui.new_child(egui::UiBuilder::new().id_salt(id).max_rect(room));
    let outcome = row.horizontal(contents).inner;
    ui.advance_cursor_after_rect(row.min_rect().with_max_x(room.right()));
    outcome
}

/// A heading, and whether its button for removing the component was clicked.
pub fn section(ui: &mut Ui, title: &str, is_removable: bool) -> bool {
    ui.add_space(4.0);
    let bar = egui::Frame::new().fill(Color32::from_rgb(47, 50, 57)).corner_radius(3).inner_margin(vec2(6.0, 0.0));
    let contents = |ui: &mut Ui| {
        ui.label(RichText::new(title).strong());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            is_removable && ui.add(egui::Button::new("×").frame(false)).on_hover_text("Remove").clicked()
        })
    };
    bar.show(ui, |ui| ui.horizontal(contents)).inner.inner.inner
}

#[derive(Clone)]
pub struct Number {
    /// The change for each point of the UI that is dragged. `None` means a hundredth of the value.
    speed: Option<f64>,
    range: RangeInclusive<f64>,
    unit: &'static str,
    has_all_digits: bool,
}

impl Number {
    pub fn new(speed: f64) -> Self {
        Self { speed: Some(speed), range: -1e30..=1e30, unit: "", has_all_digits: false }
    }

    /// A field for a number of any magnitude that is not negative.
    pub fn amount(unit: &'static str) -> Self {
        Self { speed: None, range: 0.0..=1e30, unit, has_all_digits: false }
    }

    pub fn length() -> Self {
        Self::amount(" m").within(1e-9..=1e30)
    }

    pub fn share() -> Self {
        Self::new(0.005).within(0.0..=1.0)
    }

    pub fn within(self, range: RangeInclusive<f64>) -> Self {
        Self { range, ..self }
    }

    pub fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    pub fn with_all_digits(self) -> Self {
        Self { has_all_digits: true, ..self }
    }

    /// Fills the width that is left.
    pub fn show<T: Numeric + Display>(&self, ui: &mut Ui, value: &mut T) {
        let before = value.to_f64();
        let shown = self.format(*value);
        let ctx = ui.ctx().clone();
        let parse = |text: &str| match text.trim().trim_end_matches(self.unit.trim()).trim() {
            text if text == shown => Some(before),
            text => self.parse(&ctx, text),
        };
        // What is out of range stays so until it is changed.
        let range = self.range.start().min(before)..=self.range.end().max(before);
        let field = DragValue::new(value)
            .speed(self.speed.unwrap_or((before.abs() * 0.01).max(1e-4)))
            .range(range)
            .update_while_editing(false)
            .suffix(self.unit)
            .custom_formatter(|number, _| self.format(T::from_f64(number)))
            .custom_parser(parse);
        ui.add_sized([ui.available_width().max(1.0), HEIGHT], field);
    }

    pub fn row<T: Numeric + Display>(&self, ui: &mut Ui, label: &str, value: &mut T) {
        row(ui, label, |ui| self.show(ui, value));
    }

    pub fn optional_row<T: Numeric + Display>(&self, ui: &mut Ui, label: &str, value: &mut Option<T>, first: T) {
        row(ui, label, |ui| {
            toggle(ui, "", value, first);
            match value {
                Some(value) => self.show(ui, value),
                None => _ = ui.weak("no limit"),
            }
        });
    }

    /// With a mark in the colour of the axis.
    pub fn show_for_axis(&self, ui: &mut Ui, axis: usize, value: &mut f64) {
        let mark = Rect::from_min_size(ui.available_rect_before_wrap().min, vec2(2.0, HEIGHT));
        self.show(ui, value);
        ui.painter().rect_filled(mark.shrink2(vec2(0.0, 2.0)), 1.0, theme::AXES[axis].gamma_multiply(0.8));
    }

    pub fn vector_row(&self, ui: &mut Ui, label: &str, vector: &mut DVec3) {
        row(ui, label, |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.spacing_mut().button_padding.x = 2.0;
            ui.spacing_mut().interact_size.x = HEIGHT;
            let size = vec2(((ui.available_width() - 6.0) / 3.0).max(1.0), HEIGHT);
            for axis in 0..3 {
                ui.allocate_ui(size, |ui| self.show_for_axis(ui, axis, &mut vector[axis]));
            }
        });
    }

    fn parse(&self, ctx: &Context, text: &str) -> Option<f64> {
        let number = text.parse::<f64>().ok().filter(|number| number.is_finite());
        match number {
            None => complain(ctx, format!("\"{text:.40}\" is not a number")),
            Some(number) if !self.range.contains(&number) => {
                let [least, most] = [*self.range.start(), *self.range.end()].map(|end| self.format(end));
                complain(ctx, format!("{text:.40} is not between {least} and {most}, so the nearer was taken"));
            }
            Some(_) => {}
        }
        number
    }

    fn format<T: Numeric + Display>(&self, value: T) -> String {
        let exact = value.to_string();
        let number = value.to_f64();
        match exact.len() {
            25.. if self.has_all_digits => format!("{number:e}"),
            7.. if !self.has_all_digits && !(1e-3..1e7).contains(&number.abs()) => format!("{number:.1e}"),
            7.. if !self.has_all_digits => {
                let decimals = (3.0 - number.abs().log10().floor()).clamp(0.0, 4.0) as usize;
                format!("{number:.decimals$}").parse::<f64>().map_or(exact, |short| short.to_string())
            }
            _ => exact,
        }
    }
}

/// Has the editor show what is wrong with something that was typed.
pub fn complain(ctx: &Context, text: String) {
    ctx.data_mut(|data| data.insert_temp(Id::new("complaint"), text));
    ctx.request_repaint();
}

/// What was wrong with the last thing typed into a field.
pub fn take_complaint(ctx: &Context) -> Option<String> {
    ctx.data_mut(|data| data.remove_temp(Id::new("complaint")))
}

/// A check box that gives the option its `first` value, or takes its value away.
pub fn toggle<T>(ui: &mut Ui, label: &str, value: &mut Option<T>, first: T) -> Response {
    let response = ui.checkbox(&mut value.is_some(), label);
    if response.changed() {
        *value = value.is_none().then_some(first);
    }
    response
}

pub fn flag(ui: &mut Ui, label: &str, value: &mut bool) {
    row(ui, label, |ui| ui.checkbox(value, ""));
}

pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) {
    let current = options.iter().find(|option| option.0 == *value).map_or("Other", |option| option.1);
    ComboBox::from_id_salt("choice").selected_text(current).width(ui.available_width()).truncate().show_ui(ui, |ui| {
        for &(option, name) in options {
            ui.selectable_value(value, option, name);
        }
    });
}

/// A drop-down list of an enum's variants. Choosing another variant gives the value from `options`.
pub fn kind<T: Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) {
    let before = options.iter().position(|option| std::mem::discriminant(&option.0) == std::mem::discriminant(value));
    let mut after = before;
    choice(ui, &mut after, &Vec::from_iter(options.iter().enumerate().map(|(index, it)| (Some(index), it.1))));
    if let Some(index) = after.filter(|_| after != before) {
        *value = options[index].0;
    }
}

/// Returns the new text once the typing has ended, unless Escape ended it.
pub fn text(ui: &mut Ui, id: Id, current: &str, hint: &str) -> Option<String> {
    let mut typed = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| current.to_owned());
    let field = TextEdit::singleline(&mut typed).id(id).hint_text(hint).vertical_align(Align::Center);
    let response = ui.add_sized([ui.available_width().max(1.0), HEIGHT], field);
    if response.gained_focus() {
        select_all(ui.ctx(), id, &typed);
    }
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed));
        return None;
    }
    (typed != current && !ui.input(|input| input.key_pressed(Key::Escape))).then_some(typed)
}

pub fn select_all(ctx: &Context, id: Id, text: &str) {
    use egui::text::{CCursor, CCursorRange};
    let mut state = TextEdit::load_state(ctx, id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
    state.store(ctx, id);
}

/// A swatch that opens a picker, and the sRGB colour as hexadecimal digits. Alpha stays as it is.
pub fn color(ui: &mut Ui, label: &str, color: &mut Color) {
    row(ui, label, |ui| {
        let mut linear = [color.r, color.g, color.b];
        ui.spacing_mut().interact_size.x = (ui.available_width() / 2.0 - 3.0).max(1.0);
        if ui.color_edit_button_rgb(&mut linear).changed() {
            [color.r, color.g, color.b] = linear;
        }
        let [r, g, b] = [color.r, color.g, color.b].map(egui::ecolor::gamma_u8_from_linear_f32);
        let typed = text(ui, ui.id().with("hex"), &format!("#{r:02x}{g:02x}{b:02x}"), "");
        let Some(typed) = typed else { return };
        match Color32::from_hex(&format!("#{}", typed.trim().trim_start_matches('#'))) {
            Ok(parsed) if parsed.is_opaque() => *color = Color { a: color.a, ..theme::linear(parsed) },
            _ => complain(ui.ctx(), format!("\"{typed:.40}\" is not a colour like #ff8800")),
        }
    });
}

pub fn layers(ui: &mut Ui, layers: &mut Layers) {
    row(ui, "Layers", |ui| {
        let numbers = Vec::from_iter((0..32).filter(|bit| layers.0 >> bit & 1 == 1).map(|bit| bit.to_string()));
        ComboBox::from_id_salt("layers")
            .selected_text(numbers.join(" "))
            .width(ui.available_width())
            .truncate()
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
            .show_ui(ui, |ui| {
                for bit in 0..32 {
                    layers.0 ^=
                        u32::from(ui.checkbox(&mut (layers.0 >> bit & 1 == 1), bit.to_string()).changed()) << bit;
                }
            });
    });
}

pub enum FileAction {
    Choose,
    Clear,
}

/// A button with the file's name, and one that clears it.
pub fn file(ui: &mut Ui, label: &str, name: Option<String>) -> Option<FileAction> {
    row(ui, label, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let clears = name.is_some() && ui.button("×").on_hover_text("Clear").clicked();
            let button = egui::Button::new(name.unwrap_or("Choose…".into())).truncate();
            let chooses = ui.add_sized([ui.available_width().max(1.0), HEIGHT], button).clicked();
            clears.then_some(FileAction::Clear).or(chooses.then_some(FileAction::Choose))
        })
        .inner
    })
}

pub fn fact(ui: &mut Ui, label: &str, value: impl Display) {
    row(ui, label, |ui| ui.add(Label::new(RichText::new(escape_controls(&value.to_string())).strong()).wrap()));
}
