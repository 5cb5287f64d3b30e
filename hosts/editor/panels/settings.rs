//! The project's settings, which wait for Apply, and the same fields for a volume.

use super::{
    each::{Each, field, variant},
    fields::{self, choice, color, kind, row, row_with, switch},
    number::Number,
};
use crate::editor::{panel_state::SettingsDraft, state::Editor, theme};
use egui::{Button, Label, ScrollArea, Ui};
use farview::{
    AmbientOcclusion, AntiAliasing, Background, Bloom, Color, ColorGrading, ColorLut, DepthOfField, Exposure, GiMode,
    LocalShadows, MotionBlur, RenderOverrides, RenderSettings, ShadowSettings, ToneMap,
};

pub const GI_MODES: [(GiMode, &str); 3] =
    [(GiMode::Auto, "Auto"), (GiMode::RayTraced, "Ray-traced"), (GiMode::Raster, "Raster")];

/// Each setting has a field for its own row, and may have rows below that.
macro_rules! settings {
    ($($name:ident: $label:literal, $field:expr $(, $details:expr)?;)*) => {
        fn project(ui: &mut Ui, mut settings: Each<RenderSettings>) {
            $(
                row(ui, $label, |ui| $field(ui, field!(settings.$name)));
                $(ui.push_id(($label, "details"), |ui| $details(ui, field!(settings.$name)));)?
            )*
        }

        /// A setting that is ticked starts from the project's value.
        pub fn overrides(ui: &mut Ui, mut overrides: Each<RenderOverrides>, project: &RenderSettings) {
            $(
                let mut setting = field!(overrides.$name);
                let mut ticked = None;
                let state = setting.common(Option::is_some);
                let tick = |ui: &mut Ui| {
                    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
                    ticked = fields::check_box(ui, $label, state);
                };
                row_with(ui, $label, tick, |ui| setting.inner().map(|values| $field(ui, values)));
                $(if let Some(values) = setting.inner() {
                    ui.push_id(($label, "details"), |ui| $details(ui, values));
                })?
                if let Some(is_on) = ticked {
                    setting.change(|value| *value = is_on.then_some(value.unwrap_or(project.$name)));
                }
            )*
        }
    };
}

settings! {
    background: "Background", background, background_details;
    exposure: "Exposure", exposure, exposure_details;
    tone_map: "Tone curve", tone_map;
    gi: "Indirect light", gi;
    reference: "Path tracer", switch;
    shadows: "Sun shadows", cascades, shadow_details;
    environment_shadows: "Sky shadows", switch;
    local_shadows: "Lamp shadows", local_shadow_count, local_shadow_details;
    ambient_occlusion: "Occlusion", occlusion, occlusion_details;
    anti_aliasing: "Anti-aliasing", anti_aliasing;
    samples: "Samples", samples;
    depth_of_field: "Aperture", aperture, focus;
    motion_blur: "Motion blur", shutter;
    bloom: "Bloom", bloom;
    color_grading: "Colour grading", temperature, grading_details;
    detail_error: "Detail error", detail_error;
    atmosphere: "Atmosphere", switch;
    fog: "Fog", switch;
    hdr: "HDR", switch;
    dither: "Dither", switch;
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
            project(ui, Each::from(&mut draft.typed));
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

fn background(ui: &mut Ui, mut value: Each<Background>) {
    let plain = Background::Color(Color::rgb(0.045, 0.05, 0.06));
    kind(ui, &mut value, &[(plain, "Colour"), (Background::Sky, "Sky"), (Background::Target, "The program's")]);
}

fn background_details(ui: &mut Ui, mut value: Each<Background>) {
    if let Some(value) = variant!(value, Background::Color(it) => it) {
        color(ui, "    Colour", value);
    }
}

fn exposure(ui: &mut Ui, mut value: Each<Exposure>) {
    kind(ui, &mut value, &[(Exposure::default(), "Fixed"), (Exposure::AUTO, "Metered")]);
}

fn exposure_details(ui: &mut Ui, mut value: Each<Exposure>) {
    let stops = |min: f32, max: f32| Number::new(0.02).within(min.into()..=max.into());
    if let Some(ev100) = variant!(value, Exposure::Ev100(it) => it) {
        stops(-64.0, 64.0).row(ui, "    EV100", ev100);
    }
    if let Some(mut auto) = variant!(value, Exposure::Auto(it) => it) {
        let highest_min = auto.iter().map(|it| it.min_ev100).fold(-64.0, f32::max);
        let lowest_max = auto.iter().map(|it| it.max_ev100).fold(64.0, f32::min);
        stops(-64.0, 64.0).row(ui, "    Brighter by", field!(auto.compensation));
        stops(-64.0, lowest_max).row(ui, "    Least EV100", field!(auto.min_ev100));
        stops(highest_min, 64.0).row(ui, "    Most EV100", field!(auto.max_ev100));
        Number::new(0.01).within(0.0..=3600.0).unit(" s").row(ui, "    Adapts in", field!(auto.seconds));
    }
}

fn tone_map(ui: &mut Ui, value: Each<ToneMap>) {
    use ToneMap::{Aces, Agx, Neutral, None};
    choice(ui, value, &[(Neutral, "Neutral"), (Agx, "AgX"), (Aces, "ACES"), (None, "None")]);
}

fn gi(ui: &mut Ui, value: Each<GiMode>) {
    choice(ui, value, &GI_MODES);
}

fn cascades(ui: &mut Ui, mut value: Each<ShadowSettings>) {
    Number::new(0.03).within(0.0..=8.0).unit(" cascades").show(ui, field!(value.cascades));
}

fn shadow_details(ui: &mut Ui, mut value: Each<ShadowSettings>) {
    Number::new(8.0).within(16.0..=8192.0).unit(" texels").row(ui, "    Size", field!(value.size));
    value.edit_as(
        |it| Some(it.distance).filter(|&distance| distance < ShadowSettings::UNLIMITED),
        |limit| Number::length().optional_row(ui, "    Distance", limit, 150.0),
        |it, limit| it.distance = limit.unwrap_or(ShadowSettings::UNLIMITED),
    );
}

fn local_shadow_count(ui: &mut Ui, mut value: Each<LocalShadows>) {
    Number::new(0.1).within(0.0..=LocalShadows::MAX_COUNT.into()).unit(" lamps").show(ui, field!(value.count));
}

fn local_shadow_details(ui: &mut Ui, mut value: Each<LocalShadows>) {
    Number::new(8.0).within(16.0..=4096.0).unit(" texels").row(ui, "    Size", field!(value.size));
}

fn occlusion(ui: &mut Ui, mut value: Each<AmbientOcclusion>) {
    Number::share().show(ui, field!(value.strength));
}

fn occlusion_details(ui: &mut Ui, mut value: Each<AmbientOcclusion>) {
    Number::length().row(ui, "    Radius", field!(value.radius));
}

fn anti_aliasing(ui: &mut Ui, value: Each<AntiAliasing>) {
    choice(ui, value, &[(AntiAliasing::None, "None"), (AntiAliasing::Fxaa, "FXAA"), (AntiAliasing::Taa, "Temporal")]);
}

fn samples(ui: &mut Ui, value: Each<u32>) {
    Number::new(0.2).within(1.0..=4096.0).show(ui, value);
}

fn aperture(ui: &mut Ui, mut value: Each<DepthOfField>) {
    Number::new(0.0005).within(0.0..=1e6).unit(" m").show(ui, field!(value.aperture));
}

fn focus(ui: &mut Ui, mut value: Each<DepthOfField>) {
    Number::length().within(1e-6..=1e30).row(ui, "    In focus at", field!(value.focus_distance));
}

fn shutter(ui: &mut Ui, mut value: Each<MotionBlur>) {
    Number::share().show(ui, field!(value.shutter));
}

fn bloom(ui: &mut Ui, mut value: Each<Bloom>) {
    Number::new(0.001).within(0.0..=1.0).show(ui, field!(value.strength));
}

fn temperature(ui: &mut Ui, mut value: Each<ColorGrading>) {
    Number::new(10.0).within(2000.0..=25000.0).unit(" K").show(ui, field!(value.temperature));
}

fn grading_details(ui: &mut Ui, mut value: Each<ColorGrading>) {
    Number::new(0.005).within(-1.0..=1.0).row(ui, "    Tint", field!(value.tint));
    Number::new(0.005).within(0.25..=4.0).row(ui, "    Contrast", field!(value.contrast));
    Number::new(0.005).within(0.0..=4.0).row(ui, "    Saturation", field!(value.saturation));
    Number::share().row(ui, "    Vignette", field!(value.vignette));
    let path = value.common(|it| it.lut.map(|lut| lut.path().display().to_string()).unwrap_or_default());
    let typed = row(ui, "    LUT", |ui| fields::common_text(ui, ui.id().with("lut"), path.as_deref(), "A .cube file"));
    match typed.map(|path| (!path.is_empty()).then(|| ColorLut::load(path)).transpose()) {
        Some(Ok(lut)) => field!(value.lut).set(lut),
        Some(Err(error)) => fields::complain(ui.ctx(), error.to_string()),
        None => {}
    }
}

fn detail_error(ui: &mut Ui, value: Each<f32>) {
    Number::new(0.02).within(0.0..=64.0).unit(" px").show(ui, value);
}
