//! Labelled rows that edit a value, in one entity or in several. None changes a value that is only looked at, or accepts
//! one that is not finite.

use super::each::Each;
use crate::{
    editor::{file_names::name_of, theme},
    messages::escape_controls,
};
use egui::{
    Align, Checkbox, Color32, ComboBox, Context, Id, Key, Label, Layout, RichText, Sense, TextEdit, Ui, WidgetText,
    vec2,
};
use farview::{Color, Handle, Layers};
use std::{fmt::Display, mem::discriminant, path::Path};

const LABEL_WIDTH: f32 = 96.0;
pub const HEIGHT: f32 = 20.0;
/// What a field shows when the selected entities differ in it.
pub const MIXED: &str = "mixed";

pub fn row<R>(ui: &mut Ui, label: &str, value: impl FnOnce(&mut Ui) -> R) -> R {
    row_with(ui, label, |ui| _ = ui.add(Label::new(label).truncate()), value)
}

pub fn row_with<R>(ui: &mut Ui, id: &str, label: impl FnOnce(&mut Ui), value: impl FnOnce(&mut Ui) -> R) -> R {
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
    section_with(ui, title, |ui| {
        is_removable && ui.add(egui::Button::new("×").frame(false)).on_hover_text("Remove").clicked()
    })
}

/// A heading with a control at its right end.
pub fn section_with<R>(ui: &mut Ui, title: &str, control: impl FnOnce(&mut Ui) -> R) -> R {
    ui.add_space(4.0);
    let bar = egui::Frame::new().fill(Color32::from_rgb(47, 50, 57)).corner_radius(3).inner_margin(vec2(6.0, 0.0));
    let contents = |ui: &mut Ui| {
        ui.label(RichText::new(title).strong());
        ui.with_layout(Layout::right_to_left(Align::Center), control)
    };
    bar.show(ui, |ui| ui.horizontal(contents)).inner.inner.inner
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

/// A check box, with a dash for a `state` of `None`. Returns the new state after a click, which turns a dash on.
pub fn check_box(ui: &mut Ui, label: &str, state: Option<bool>) -> Option<bool> {
    let mut is_on = state == Some(true);
    let is_changed = ui.add(Checkbox::new(&mut is_on, label).indeterminate(state.is_none())).changed();
    is_changed.then_some(is_on)
}

/// A check box that gives the options that lack one their `first` value, or takes all their values away.
pub fn toggle<T: Clone>(ui: &mut Ui, label: &str, values: &mut Each<Option<T>>, first: T) {
    match check_box(ui, label, values.common(Option::is_some)) {
        Some(true) => values.change(|value| _ = value.get_or_insert_with(|| first.clone())),
        Some(false) => values.set(None),
        None => {}
    }
}

pub fn switch(ui: &mut Ui, mut values: Each<bool>) {
    if let Some(is_on) = check_box(ui, "", values.common(|&is_on| is_on)) {
        values.set(is_on);
    }
}

pub fn flag(ui: &mut Ui, label: &str, values: Each<bool>) {
    row(ui, label, |ui| switch(ui, values));
}

fn text_or_mixed(text: Option<impl Into<WidgetText>>) -> WidgetText {
    text.map_or_else(|| RichText::new(MIXED).color(theme::MIXED).into(), Into::into)
}

/// A drop-down list. `current` is `None` if it is mixed. Returns the option that was clicked.
pub fn pick<T: Copy + PartialEq>(ui: &mut Ui, current: Option<T>, options: &[(T, &str)]) -> Option<T> {
    let name_of = |value: T| options.iter().find(|option| option.0 == value).map_or("Other", |option| option.1);
    let list = ComboBox::from_id_salt("choice").selected_text(text_or_mixed(current.map(name_of)));
    let mut picked = None;
    list.width(ui.available_width()).truncate().show_ui(ui, |ui| {
        for &(option, name) in options {
            if ui.selectable_label(current == Some(option), name).clicked() {
                picked = Some(option);
            }
        }
    });
    picked
}

pub fn choice<'a, T: Copy + PartialEq + 'a>(ui: &mut Ui, values: impl Into<Each<'a, T>>, options: &[(T, &str)]) {
    let mut values = values.into();
    if let Some(picked) = pick(ui, values.common(|&value| value), options) {
        values.set(picked);
    }
}

/// A drop-down list of an enum's variants. Values that are of another variant than the chosen one become the value from
/// `options`.
pub fn kind<T: Copy>(ui: &mut Ui, values: &mut Each<T>, options: &[(T, &str)]) {
    let index_of = |value: &T| options.iter().position(|option| discriminant(&option.0) == discriminant(value));
    let names = Vec::from_iter(options.iter().enumerate().map(|(index, option)| (Some(index), option.1)));
    let Some(Some(picked)) = pick(ui, values.common(index_of), &names) else { return };
    values.change(|value| {
        if index_of(value) != Some(picked) {
            *value = options[picked].0;
        }
    });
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

/// As [`text`], with a `current` of `None` if it is mixed.
pub fn common_text(ui: &mut Ui, id: Id, current: Option<&str>, hint: &str) -> Option<String> {
    text(ui, id, current.unwrap_or_default(), if current.is_some() { hint } else { MIXED })
}

/// A swatch that opens a picker, and the sRGB colour as hexadecimal digits. Alpha stays as it is.
pub fn color(ui: &mut Ui, label: &str, mut colors: Each<Color>) {
    row(ui, label, |ui| {
        let channels = |color: &Color| [color.r, color.g, color.b];
        let mut linear = channels(colors.active());
        ui.spacing_mut().interact_size.x = (ui.available_width() / 2.0 - 3.0).max(1.0);
        if ui.color_edit_button_rgb(&mut linear).changed() {
            colors.change(|color| [color.r, color.g, color.b] = linear);
        }
        let encoded = colors.common(channels).map(|linear| linear.map(egui::ecolor::gamma_u8_from_linear_f32));
        let digits = encoded.map(|[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}"));
        let Some(typed) = common_text(ui, ui.id().with("hex"), digits.as_deref(), "") else { return };
        match Color32::from_hex(&format!("#{}", typed.trim().trim_start_matches('#'))) {
            Ok(parsed) if parsed.is_opaque() => {
                colors.change(|color| *color = Color { a: color.a, ..theme::linear(parsed) });
            }
            _ => complain(ui.ctx(), format!("\"{typed:.40}\" is not a colour like #ff8800")),
        }
    });
}

pub fn layers(ui: &mut Ui, mut masks: Each<Layers>) {
    let has = |mask: &Layers, bit: u32| mask.0 >> bit & 1 == 1;
    let numbers = |mask: Layers| Vec::from_iter((0..32).filter(|&bit| has(&mask, bit)).map(|bit| bit.to_string()));
    row(ui, "Layers", |ui| {
        ComboBox::from_id_salt("layers")
            .selected_text(text_or_mixed(masks.common(|&mask| mask).map(|mask| numbers(mask).join(" "))))
            .width(ui.available_width())
            .truncate()
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
            .show_ui(ui, |ui| {
                for bit in 0..32 {
                    if let Some(is_on) = check_box(ui, &bit.to_string(), masks.common(|mask| has(mask, bit))) {
                        masks.change(|mask| mask.0 = mask.0 & !(1 << bit) | u32::from(is_on) << bit);
                    }
                }
            });
    });
}

/// A button with the name of an asset's file, or `fileless` if it has none, and a button that clears it. Returns whether
/// another file is to be chosen.
pub fn file<T: Clone, A>(
    ui: &mut Ui,
    label: &str,
    files: &mut Each<Option<T>>,
    asset_of: impl Fn(&T) -> &Handle<A>,
    fileless: &str,
) -> bool {
    // Two loads of one file count as the same.
    let identity = |asset: &Handle<A>| asset.path().map(Path::to_owned).ok_or_else(|| asset.clone());
    let asset = files.common(|file| file.as_ref().map(&asset_of).map(identity));
    let name = asset.map(|asset| asset.map(|path| path.map_or(fileless.into(), |path| name_of(&path))));
    let buttons = |ui: &mut Ui| {
        if name != Some(None) && ui.button("×").on_hover_text("Clear").clicked() {
            files.set(None);
        }
        let button = egui::Button::new(text_or_mixed(name.map(|name| name.unwrap_or("Choose…".into())))).truncate();
        ui.add_sized([ui.available_width().max(1.0), HEIGHT], button).clicked()
    };
    row(ui, label, |ui| ui.with_layout(Layout::right_to_left(Align::Center), buttons).inner)
}

pub fn fact(ui: &mut Ui, label: &str, value: impl Display) {
    row(ui, label, |ui| ui.add(Label::new(RichText::new(escape_controls(&value.to_string())).strong()).wrap()));
}
