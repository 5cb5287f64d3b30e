//! The field for a number, which is dragged or typed.

use super::{
    each::{Each, field},
    fields::{HEIGHT, MIXED, complain, row, toggle},
};
use crate::editor::theme;
use egui::{Context, DragValue, Rect, Ui, emath::Numeric, vec2};
use std::{
    fmt::Display,
    ops::{IndexMut, RangeInclusive},
};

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
    pub fn show<'a, T: Numeric + Display>(&self, ui: &mut Ui, values: impl Into<Each<'a, T>>) {
        let mut values = values.into();
        let before = values.active().to_f64();
        let is_mixed = values.common(|&value| value).is_none();
        let format = |number| if is_mixed { MIXED.into() } else { self.format(T::from_f64(number)) };
        let ctx = ui.ctx().clone();
        let parse = |text: &str| match text.trim() {
            MIXED => None,
            text => match text.trim_end_matches(self.unit.trim()).trim() {
                text if text == format(before) => None,
                text => self.parse(&ctx, text),
            },
        };
        // What is out of range stays so until it is changed, and does not jump when it is dragged.
        let range = self.range.start().min(before)..=self.range.end().max(before);
        // A number that is typed goes to all, even if the active value has it already.
        let get_or_set = |number: Option<f64>| {
            number.inspect(|&number| values.set(T::from_f64(number)));
            values.active().to_f64()
        };
        let field = DragValue::from_get_set(get_or_set)
            .speed(self.speed.unwrap_or((before.abs() * 0.01).max(1e-4)))
            .range(if is_mixed { self.range.clone() } else { range })
            .clamp_existing_to_range(false)
            .max_decimals_opt(T::INTEGRAL.then_some(0))
            .update_while_editing(false)
            .suffix(if is_mixed { "" } else { self.unit })
            .custom_formatter(|number, _| format(number))
            .custom_parser(parse);
        let normal_color = ui.visuals().override_text_color;
        ui.visuals_mut().override_text_color = is_mixed.then_some(theme::MIXED).or(normal_color);
        ui.add_sized([ui.available_width().max(1.0), HEIGHT], field);
        ui.visuals_mut().override_text_color = normal_color;
    }

    pub fn row<'a, T: Numeric + Display>(&self, ui: &mut Ui, label: &str, values: impl Into<Each<'a, T>>) {
        row(ui, label, |ui| self.show(ui, values));
    }

    pub fn optional_row<T: Numeric + Display>(&self, ui: &mut Ui, label: &str, mut values: Each<Option<T>>, first: T) {
        row(ui, label, |ui| {
            toggle(ui, "", &mut values, first);
            let is_mixed = values.common(Option::is_some).is_none();
            match values.inner() {
                Some(values) => self.show(ui, values),
                None if is_mixed => _ = ui.colored_label(theme::MIXED, MIXED),
                None => _ = ui.weak("no limit"),
            }
        });
    }

    /// With a mark in the colour of the axis.
    pub fn show_for_axis<T: Numeric + Display>(&self, ui: &mut Ui, axis: usize, values: Each<T>) {
        let mark = Rect::from_min_size(ui.available_rect_before_wrap().min, vec2(2.0, HEIGHT));
        self.show(ui, values);
        if let Some(color) = theme::AXES.get(axis) {
            ui.painter().rect_filled(mark.shrink2(vec2(0.0, 2.0)), 1.0, color.gamma_multiply(0.8));
        }
    }

    /// A field for each of the vectors' first `axes` components.
    pub fn vector_row<V, T>(&self, ui: &mut Ui, label: &str, axes: usize, mut vectors: Each<V>)
    where
        V: IndexMut<usize, Output = T>,
        T: Numeric + Display,
    {
        const GAP: f32 = 3.0;
        row(ui, label, |ui| {
            ui.spacing_mut().item_spacing.x = GAP;
            ui.spacing_mut().button_padding.x = 2.0;
            ui.spacing_mut().interact_size.x = HEIGHT;
            let size = vec2(((ui.available_width() + GAP) / axes as f32 - GAP).max(1.0), HEIGHT);
            for axis in 0..axes {
                ui.allocate_ui(size, |ui| self.show_for_axis(ui, axis, field!(vectors[axis])));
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
