//! The options that are a view's settings. One that is given beats the project and its volumes.

use crate::parse::{self, BackgroundOption, WhiteBalance};
use clap::{Args, ValueEnum, value_parser};
use farview::{
    AmbientOcclusion, AntiAliasing, Background, Bloom, ColorLut, DepthOfField, Exposure, GiMode, LocalShadows,
    MotionBlur, RenderSettings, RenderViewSettings, ShadowSettings, ToneMap,
};
use std::path::PathBuf;

#[derive(Args, Clone)]
pub struct EffectOptions {
    /// Cascades of sun shadows; 0 turns them off [default: 4]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=8), help_heading = "Light")]
    cascades: Option<u32>,
    /// Texels across each cascade [default: 2048]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(16..=8192), help_heading = "Light")]
    shadow_size: Option<u32>,
    /// How far the sun's shadows reach, in metres [default: fitted to the scene]
    #[arg(long, value_name = "M", value_parser = parse::distance, help_heading = "Light")]
    shadow_distance: Option<f64>,
    /// The most point and spot lights with shadows in a view; 0 turns them off [default: all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=LocalShadows::MAX_COUNT as i64), help_heading = "Light")]
    local_shadows: Option<u32>,
    /// Texels across each of their maps [default: 512]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(16..=4096), help_heading = "Light")]
    local_shadow_size: Option<u32>,
    /// Soft shadows from the bright parts of the environment, by raster [default: on, unless it is only a fill light]
    #[arg(long, help_heading = "Light")]
    env_shadows: Option<Switch>,
    /// How indirect light is found [default: auto]
    #[arg(long, help_heading = "Light")]
    gi: Option<Gi>,
    /// Draw with the reference path tracer: no denoiser, so give it many --samples
    #[arg(long, conflicts_with = "gi", help_heading = "Light")]
    reference: bool,
    /// Ambient occlusion by what is within so many metres [default: fitted to the scene]
    #[arg(long, value_name = "RADIUS|off", value_parser = parse::occlusion, help_heading = "Light")]
    ao: Option<AmbientOcclusion>,

    /// The exposure; `auto` meters the picture [default: from the scene's lights]
    #[arg(long, value_name = "N|auto", value_parser = parse::exposure, allow_negative_numbers = true)]
    #[arg(help_heading = "Picture")]
    ev100: Option<Exposure>,
    /// The tone curve [default: neutral]
    #[arg(long, help_heading = "Picture")]
    tonemap: Option<ToneMapOption>,
    /// Anti-aliasing; `none` samples pixel centres [default: taa]
    #[arg(long, help_heading = "Picture")]
    aa: Option<AntiAliasingOption>,
    /// The samples that `taa` and ray tracing accumulate for one picture [default: 16]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=4096), help_heading = "Picture")]
    pub samples: Option<u32>,
    /// Depth of field: the distance that is in focus and the diameter of the lens, both in metres [default: off]
    #[arg(long, value_name = "FOCUS,APERTURE|off", value_parser = parse::depth_of_field, help_heading = "Picture")]
    dof: Option<DepthOfField>,
    /// The share of the time between two frames for which the shutter is open, from 0 to 1 [default: off]
    #[arg(long, value_name = "SHUTTER|off", value_parser = parse::motion_blur, help_heading = "Picture")]
    motion_blur: Option<MotionBlur>,
    /// The share of the light that the lens spreads, from 0 to 1 [default: 0.03]
    #[arg(long, value_name = "STRENGTH|off", value_parser = parse::bloom, help_heading = "Picture")]
    bloom: Option<Bloom>,
    /// The colour temperature of the light that is to look white, and a tint from -1 to 1 [default: 6500,0]
    #[arg(long, value_name = "KELVIN[,TINT]", value_parser = parse::white_balance, help_heading = "Picture")]
    white_balance: Option<WhiteBalance>,
    /// Contrast around middle grey, from 0.25 to 4 [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = parse::contrast, help_heading = "Picture")]
    contrast: Option<f32>,
    /// Saturation, from 0 to 4 [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = parse::saturation, help_heading = "Picture")]
    saturation: Option<f32>,
    /// The share of the light that is lost in the corners, from 0 to 1 [default: 0]
    #[arg(long, value_name = "STRENGTH", value_parser = parse::vignette, help_heading = "Picture")]
    vignette: Option<f32>,
    /// A .cube look-up table, which is applied after the tone curve
    #[arg(long, value_name = "FILE", help_heading = "Picture")]
    pub lut: Option<PathBuf>,
    /// Noise of one 8-bit step, which hides bands [default: on]
    #[arg(long, help_heading = "Picture")]
    dither: Option<Switch>,
    /// How many pixels a simplified mesh may be off by; 0 draws every triangle [default: 1]
    #[arg(long, value_name = "PIXELS", value_parser = parse::detail_error, help_heading = "Picture")]
    pub detail_error: Option<f32>,
    /// What shows behind the scene: linear values from 0 to 1, or what lights it from afar [default: grey]
    #[arg(long, value_name = "R,G,B|transparent|sky", value_parser = parse::background, help_heading = "Picture")]
    pub background: Option<BackgroundOption>,
}

impl EffectOptions {
    /// The view settings for these options. If an option sets only part of a setting, the rest comes from `below`,
    /// which is what the view would get without options. `reach` is the default for `--shadow-distance`, and `lut`
    /// is the table that `--lut` names.
    pub fn view_settings(
        &self,
        below: &RenderSettings,
        reach: Option<f64>,
        lut: Option<ColorLut>,
    ) -> RenderViewSettings {
        let mut view = RenderViewSettings::default();
        let shadows = ShadowSettings::new(
            self.cascades.unwrap_or(below.shadows.cascades),
            self.shadow_size.unwrap_or(below.shadows.size),
            self.shadow_distance.or(reach).unwrap_or(below.shadows.distance),
        );
        let local_shadows = LocalShadows::new(
            self.local_shadows.unwrap_or(below.local_shadows.count),
            self.local_shadow_size.unwrap_or(below.local_shadows.size),
        );
        let mut grading = below.color_grading;
        if let Some(WhiteBalance { kelvin, tint }) = self.white_balance {
            grading = grading.with_temperature(kelvin).with_tint(tint);
        }
        grading.contrast = self.contrast.unwrap_or(grading.contrast);
        grading.saturation = self.saturation.unwrap_or(grading.saturation);
        grading.vignette = self.vignette.unwrap_or(grading.vignette);
        grading.lut = lut.or(grading.lut);
        view.color_grading = (grading != below.color_grading).then_some(grading);
        view.shadows = (shadows != below.shadows).then_some(shadows);
        view.local_shadows = (local_shadows != below.local_shadows).then_some(local_shadows);
        view.ambient_occlusion = self.ao;
        view.exposure = self.ev100;
        view.samples = self.samples;
        view.bloom = self.bloom;
        view.depth_of_field = self.dof;
        view.motion_blur = self.motion_blur;
        view.environment_shadows = self.env_shadows.map(|shadows| shadows == Switch::On);
        view.detail_error = self.detail_error;
        view.dither = self.dither.map(|dither| dither == Switch::On);
        view.gi = self.gi.map(|gi| match gi {
            Gi::Auto => GiMode::Auto,
            Gi::Raytraced => GiMode::RayTraced,
            Gi::Raster => GiMode::Raster,
        });
        view.reference = (self.reference || self.gi.is_some()).then_some(self.reference);
        view.tone_map = self.tonemap.map(|curve| match curve {
            ToneMapOption::Neutral => ToneMap::Neutral,
            ToneMapOption::Agx => ToneMap::Agx,
            ToneMapOption::Aces => ToneMap::Aces,
            ToneMapOption::None => ToneMap::None,
        });
        view.anti_aliasing = self.aa.map(|method| match method {
            AntiAliasingOption::None => AntiAliasing::None,
            AntiAliasingOption::Fxaa => AntiAliasing::Fxaa,
            AntiAliasingOption::Taa => AntiAliasing::Taa,
        });
        view.background = self.background.map(|background| match background {
            BackgroundOption::Color(_) => Background::Target,
            BackgroundOption::Sky => Background::Sky,
        });
        view
    }
}

#[derive(ValueEnum, Clone, Copy)]
enum Gi {
    Auto,
    Raytraced,
    Raster,
}

#[derive(ValueEnum, Clone, Copy)]
enum ToneMapOption {
    Neutral,
    Agx,
    Aces,
    None,
}

#[derive(ValueEnum, Clone, Copy)]
enum AntiAliasingOption {
    None,
    Fxaa,
    Taa,
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
enum Switch {
    On,
    Off,
}
