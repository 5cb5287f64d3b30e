//! The project's settings, which wait for Apply, and the same fields for a volume.

use super::fields::{self, Number, choice, color, kind, row, row_with};
use crate::editor::{panel_state::SettingsDraft, state::Editor, theme};
use egui::{Button, Label, ScrollArea, Ui};
use farview::{
    AmbientOcclusion, AntiAliasing, Background, Bloom, Color, ColorGrading, ColorLut, Exposure, GiMode, LocalShadows,
    RenderOverrides, RenderSettings, ShadowSettings, ToneMap,
};

pub const GI_MODES: [(GiMode, &str); 3] =
    [(GiMode::Auto, "Auto"), (GiMode::RayTraced, "Ray-traced"), (GiMode::Raster, "Raster")];

/// Each setting has a field for its own row, and may have rows below that.
macro_rules! settings {
    ($($name:ident: $label:literal, $field:expr $(, $details:expr)?;)*) => {
        fn project(ui: &mut Ui, settings: &mut RenderSettings) {
            $(
                row(ui, $label, |ui| $field(ui, &mut settings.$name));
                $(ui.push_id(($label, "details"), |ui| $details(ui, &mut settings.$name));)?
            )*
        }

        /// A setting that is ticked starts from the project's value.
        pub fn overrides(ui: &mut Ui, overrides: &mut RenderOverrides, project: &RenderSettings) {
            $(
                let mut value = overrides.$name;
                let tick = |ui: &mut Ui| {
                    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
                    fields::toggle(ui, $label, &mut overrides.$name, project.$name)
                };
                row_with(ui, $label, tick, |ui| value.iter_mut().for_each(|value| $field(ui, value)));
                $(value.iter_mut().for_each(|value| _ = ui.push_id(($label, "details"), |ui| $details(ui, value)));)?
                overrides.$name = overrides.$name.map(|ticked| value.unwrap_or(ticked));
            )*
        }
    };
}

settings! {
    background: "Background", background, background_details;
    exposure: "Exposure", exposure, exposure_details;
    tone_map: "Tone curve", tone_map;
    gi: "Indirect light", gi;
    reference: "Path tracer", flag;
    shadows: "Sun shadows", cascades, shadow_details;
    local_shadows: "Lamp shadows", local_shadow_count, local_shadow_details;
    ambient_occlusion: "Occlusion", occlusion, occlusion_details;
    anti_aliasing: "Anti-aliasing", anti_aliasing;
    samples: "Samples", samples;
    bloom: "Bloom", bloom;
    color_grading: "Colour grading", temperature, grading_details;
    detail_error: "Detail error", detail_error;
    atmosphere: "Atmosphere", flag;
    fog: "Fog", flag;
    hdr: "HDR", flag;
    dither: "Dither", flag;
}

impl Editor {
    pub(super) fn show_settings(&mut self, ui: &mut Ui) {
        let draft = &mut self.panels.draft;
        let applied = *self.document.world().project_settings();
        if draft.base != applied {
            *draft = SettingsDraft { typed: applied, base: applied };
        }
        let mistake = draft.typed.check().err();
        let is_changed = draft.typed != applied;
        // Always enabled, since the click that ends the typing of a value is the one that should apply it.
        let (applies, reverts) = ui
            .horizontal(|ui| {
                let apply = Button::new("Apply");
                let applies = ui.add(if is_changed { apply.fill(theme::ACCENT) } else { apply }).clicked();
                let reverts = ui.add_enabled(is_changed, Button::new("Revert")).clicked();
                ui.add(Label::new(if is_changed { "Not applied yet" } else { "For the whole project" }).truncate());
                (applies, reverts)
            })
            .inner;
        ui.separator();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let before = draft.typed;
            project(ui, &mut draft.typed);
            if let Some(mistake) = mistake {
                ui.colored_label(theme::WARNING, mistake.to_string());
            }
            if draft.typed != before {
                ui.ctx().request_repaint();
            }
        });
        if applies {
            self.notices.note(self.document.apply_settings(draft.typed));
        } else if reverts {
            draft.typed = applied;
        }
    }
}

fn flag(ui: &mut Ui, value: &mut bool) {
    ui.checkbox(value, "");
}

fn background(ui: &mut Ui, value: &mut Background) {
    let plain = Background::Color(Color::rgb(0.045, 0.05, 0.06));
    kind(ui, value, &[(plain, "Colour"), (Background::Sky, "Sky"), (Background::Target, "The program's")]);
}

fn background_details(ui: &mut Ui, value: &mut Background) {
    if let Background::Color(value) = value {
        color(ui, "    Colour", value);
    }
}

fn exposure(ui: &mut Ui, value: &mut Exposure) {
    kind(ui, value, &[(Exposure::default(), "Fixed"), (Exposure::AUTO, "Metered")]);
}

fn exposure_details(ui: &mut Ui, value: &mut Exposure) {
    let stops = |min: f32, max: f32| Number::new(0.02).within(min.into()..=max.into());
    match value {
        Exposure::Ev100(ev100) => stops(-64.0, 64.0).row(ui, "    EV100", ev100),
        Exposure::Auto(auto) => {
            stops(-64.0, 64.0).row(ui, "    Brighter by", &mut auto.compensation);
            stops(-64.0, auto.max_ev100).row(ui, "    Least EV100", &mut auto.min_ev100);
            stops(auto.min_ev100, 64.0).row(ui, "    Most EV100", &mut auto.max_ev100);
            Number::new(0.01).within(0.0..=3600.0).unit(" s").row(ui, "    Adapts in", &mut auto.seconds);
        }
        _ => {}
    }
}

fn tone_map(ui: &mut Ui, value: &mut ToneMap) {
    use ToneMap::{Aces, Agx, Neutral, None};
    choice(ui, value, &[(Neutral, "Neutral"), (Agx, "AgX"), (Aces, "ACES"), (None, "None")]);
}

fn gi(ui: &mut Ui, value: &mut GiMode) {
    choice(ui, value, &GI_MODES);
}

fn cascades(ui: &mut Ui, value: &mut ShadowSettings) {
    Number::new(0.03).within(0.0..=8.0).unit(" cascades").show(ui, &mut value.cascades);
}

fn shadow_details(ui: &mut Ui, value: &mut ShadowSettings) {
    Number::new(8.0).within(16.0..=8192.0).unit(" texels").row(ui, "    Size", &mut value.size);
    let mut limit = Some(value.distance).filter(|&distance| distance < ShadowSettings::UNLIMITED);
    Number::length().optional_row(ui, "    Distance", &mut limit, 150.0);
    value.distance = limit.unwrap_or(ShadowSettings::UNLIMITED);
}

fn local_shadow_count(ui: &mut Ui, value: &mut LocalShadows) {
    Number::new(0.1).within(0.0..=LocalShadows::MAX_COUNT.into()).unit(" lamps").show(ui, &mut value.count);
}

fn local_shadow_details(ui: &mut Ui, value: &mut LocalShadows) {
    Number::new(8.0).within(16.0..=4096.0).unit(" texels").row(ui, "    Size", &mut value.size);
}

fn occlusion(ui: &mut Ui, value: &mut AmbientOcclusion) {
    Number::share().show(ui, &mut value.strength);
}

fn occlusion_details(ui: &mut Ui, value: &mut AmbientOcclusion) {
    Number::length().row(ui, "    Radius", &mut value.radius);
}

fn anti_aliasing(ui: &mut Ui, value: &mut AntiAliasing) {
    choice(ui, value, &[(AntiAliasing::None, "None"), (AntiAliasing::Fxaa, "FXAA"), (AntiAliasing::Taa, "Temporal")]);
}

fn samples(ui: &mut Ui, value: &mut u32) {
    Number::new(0.2).within(1.0..=4096.0).show(ui, value);
}

fn bloom(ui: &mut Ui, value: &mut Bloom) {
    Number::new(0.001).within(0.0..=1.0).show(ui, &mut value.strength);
}

fn temperature(ui: &mut Ui, value: &mut ColorGrading) {
    Number::new(10.0).within(2000.0..=25000.0).unit(" K").show(ui, &mut value.temperature);
}

fn grading_details(ui: &mut Ui, value: &mut ColorGrading) {
    Number::new(0.005).within(-1.0..=1.0).row(ui, "    Tint", &mut value.tint);
    Number::new(0.005).within(0.25..=4.0).row(ui, "    Contrast", &mut value.contrast);
    Number::new(0.005).within(0.0..=4.0).row(ui, "    Saturation", &mut value.saturation);
    Number::share().row(ui, "    Vignette", &mut value.vignette);
    let path = value.lut.map(|lut| lut.path().display().to_string()).unwrap_or_default();
    let typed = row(ui, "    LUT", |ui| fields::text(ui, ui.id().with("lut"), &path, "A .cube file"));
    match typed.map(|path| (!path.is_empty()).then(|| ColorLut::load(path)).transpose()) {
        Some(Ok(lut)) => value.lut = lut,
        Some(Err(error)) => fields::complain(ui.ctx(), error.to_string()),
        None => {}
    }
}

fn detail_error(ui: &mut Ui, value: &mut f32) {
    Number::new(0.02).within(0.0..=64.0).unit(" px").show(ui, value);
}
