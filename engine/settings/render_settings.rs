//! The table of settings, with their defaults and valid ranges. A new setting is added here.

use super::camera_blur::{DepthOfField, MotionBlur};
use super::color_grading::ColorGrading;
use super::effects::{
    AmbientOcclusion, AntiAliasing, Background, Blend, Bloom, DebugView, Exposure, GiMode, LocalShadows,
    ShadowSettings, ToneMap,
};
use crate::{Error, Result, assets::Layers};
use derive_setters::Setters;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// Generates `RenderSettings`, `RenderOverrides` and `RenderViewSettings` from one table, so that a setting is declared
/// once for projects, volumes and views.
macro_rules! settings {
    ($($(#[doc = $doc:literal])* $name:ident: $kind:ty = $default:expr,)*) => {
        /// A value for every setting: those of a project, or the result for one view.
        ///
        /// The default has no anti-aliasing, ambient occlusion, bloom or dither; [`RenderSettings::polished`] adds
        /// them. It is not always the fastest picture: its [`GiMode::Auto`] traces rays on a GPU that can, and
        /// [`GiMode::Raster`] is faster there.
        ///
        /// ```
        /// # use farview::{Exposure, GiMode, prelude::*};
        /// let settings = RenderSettings::polished().with_gi(GiMode::Raster).with_exposure(Exposure::AUTO);
        /// settings.check()?;
        /// *World::new().project_settings_mut() = settings;
        /// assert!(settings.with_samples(0).check().is_err());
        /// # Ok::<(), farview::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Setters)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        #[setters(prefix = "with_")]
        pub struct RenderSettings {
            $($(#[doc = $doc])* pub $name: $kind,)*
        }

        impl Default for RenderSettings {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        /// The settings that a [`PostProcessVolume`](crate::PostProcessVolume) changes. `None` leaves one as it is.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Setters)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        #[setters(prefix = "with_", strip_option)]
        pub struct RenderOverrides {
            $($(#[doc = $doc])* #[serde(skip_serializing_if = "Option::is_none")] pub $name: Option<$kind>,)*
        }

        /// One view's own settings. Where a field is `None`, the view takes that of the project and its volumes.
        ///
        /// ```
        /// # use farview::{RenderViewSettings, ShadowSettings, prelude::*};
        /// let minimap = RenderViewSettings::default().with_shadows(ShadowSettings::OFF).with_fog(false);
        /// assert_eq!(minimap.fog, Some(false));
        /// assert_eq!(minimap.exposure, None);
        /// ```
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        #[setters(prefix = "with_", strip_option)]
        pub struct RenderViewSettings {
            /// The objects that it draws and that cast its shadows, and the lights and volumes that act on it.
            pub layers: Layers,
            $($(#[doc = $doc])* #[serde(skip_serializing_if = "Option::is_none")] pub $name: Option<$kind>,)*
        }

        impl Default for RenderViewSettings {
            fn default() -> Self {
                Self { layers: Layers::ALL, $($name: None,)* }
            }
        }

        impl From<RenderSettings> for RenderViewSettings {
            /// Sets every field, so that neither the project nor its volumes affect the view.
            fn from(settings: RenderSettings) -> Self {
                Self { layers: Layers::ALL, $($name: Some(settings.$name),)* }
            }
        }

        impl RenderSettings {
            pub(crate) fn blended(self, overrides: &RenderOverrides, weight: f32) -> Self {
                Self { $($name: overrides.$name.map_or(self.$name, |value| self.$name.blend(value, weight)),)* }
            }

            pub(super) fn overridden(self, view: &RenderViewSettings) -> Self {
                Self { $($name: view.$name.unwrap_or(self.$name),)* }
            }
        }
    };
}

settings! {
    /// What shows where nothing is drawn.
    background: Background = Background::Target,
    /// How many pixels a simplified mesh may be off by, up to 64; 0 draws every triangle.
    detail_error: f32 = 1.0,
    /// The suns' shadows.
    shadows: ShadowSettings = ShadowSettings::default(),
    /// The shadows of point and spot lights.
    local_shadows: LocalShadows = LocalShadows::default(),
    /// Whether the bright parts of an environment map cast soft shadows by raster, within the reach of the suns' shadows.
    environment_shadows: bool = false,
    /// How indirect light is found.
    gi: GiMode = GiMode::Auto,
    /// Draws with the reference path tracer, which has no denoiser and follows light through any number of bounces and
    /// through glass. It asks for ray tracing whatever `gi` is. Realtime frames add a sample each while nothing
    /// changes.
    reference: bool = false,
    /// How nearby surfaces shade each other from ambient light.
    ambient_occlusion: AmbientOcclusion = AmbientOcclusion::OFF,
    /// Whether the world's [`Atmosphere`](crate::Atmosphere) is seen and gives light.
    atmosphere: bool = true,
    /// Whether the world's [`Fog`](crate::Fog) is seen.
    fog: bool = true,
    /// False clamps exposed colour to 1 before the effects.
    hdr: bool = true,
    /// How edges are smoothed.
    anti_aliasing: AntiAliasing = AntiAliasing::None,
    /// How many samples a complete frame accumulates for [`AntiAliasing::Taa`] or for ray tracing, from 1 to 4096.
    samples: u32 = 16,
    /// How radiance becomes brightness.
    exposure: Exposure = Exposure::default(),
    /// The blur of what is out of focus.
    depth_of_field: DepthOfField = DepthOfField::OFF,
    /// The blur of what moves.
    motion_blur: MotionBlur = MotionBlur::OFF,
    /// The glow around bright things.
    bloom: Bloom = Bloom::OFF,
    /// White balance, contrast, saturation, a vignette and a look-up table.
    color_grading: ColorGrading = ColorGrading::NEUTRAL,
    /// How brightness is fitted to the display.
    tone_map: ToneMap = ToneMap::Neutral,
    /// Whether noise of one 8-bit step hides the bands in smooth gradients.
    dither: bool = false,
    /// A diagnostic picture to show instead.
    debug_view: DebugView = DebugView::Off,
}

impl RenderSettings {
    /// For pictures that people look at: the default with ambient occlusion, an environment's shadows, temporal anti-aliasing, bloom and dither.
    pub fn polished() -> Self {
        Self {
            ambient_occlusion: AmbientOcclusion::default(),
            anti_aliasing: AntiAliasing::Taa,
            bloom: Bloom::default(),
            dither: true,
            environment_shadows: true,
            ..Self::default()
        }
    }

    /// Fails on the first setting that is out of range, and names it.
    pub fn check(&self) -> Result<()> {
        const EV100: RangeInclusive<f64> = -64.0..=64.0;
        const LENGTH: RangeInclusive<f64> = f64::MIN_POSITIVE..=1e30;
        let within = |name: &str, value: f64, range: RangeInclusive<f64>| {
            let min = *range.start();
            let max = *range.end();
            let wanted =
                || if range == LENGTH { "a positive length".into() } else { format!("between {min} and {max}") };
            let reason = || format!("`{name}` is {}, which is not {}", value as f32, wanted());
            if range.contains(&value) { Ok(()) } else { Err(Error::invalid("settings", reason())) }
        };
        match self.exposure {
            Exposure::Ev100(ev100) => within("exposure", ev100.into(), EV100)?,
            Exposure::Auto(auto) => {
                within("exposure.compensation", auto.compensation.into(), EV100)?;
                within("exposure.min_ev100", auto.min_ev100.into(), EV100)?;
                within("exposure.max_ev100", auto.max_ev100.into(), auto.min_ev100.into()..=*EV100.end())?;
                within("exposure.seconds", auto.seconds.into(), 0.0..=3600.0)?;
            }
        }
        within("shadows.cascades", self.shadows.cascades.into(), 0.0..=ShadowSettings::MAX_CASCADES.into())?;
        within("shadows.size", self.shadows.size.into(), 16.0..=8192.0)?;
        within("shadows.distance", self.shadows.distance, LENGTH)?;
        within("local_shadows.count", self.local_shadows.count.into(), 0.0..=LocalShadows::MAX_COUNT.into())?;
        within("local_shadows.size", self.local_shadows.size.into(), 16.0..=4096.0)?;
        within("ambient_occlusion.strength", self.ambient_occlusion.strength.into(), 0.0..=1.0)?;
        within("ambient_occlusion.radius", self.ambient_occlusion.radius.into(), LENGTH)?;
        within("detail_error", self.detail_error.into(), 0.0..=64.0)?;
        within("depth_of_field.focus_distance", self.depth_of_field.focus_distance.into(), 1e-6..=1e30)?;
        within("depth_of_field.aperture", self.depth_of_field.aperture.into(), 0.0..=1e6)?;
        within("motion_blur.shutter", self.motion_blur.shutter.into(), 0.0..=1.0)?;
        within("bloom.strength", self.bloom.strength.into(), 0.0..=1.0)?;
        within("color_grading.temperature", self.color_grading.temperature.into(), 2000.0..=25000.0)?;
        within("color_grading.tint", self.color_grading.tint.into(), -1.0..=1.0)?;
        within("color_grading.contrast", self.color_grading.contrast.into(), 0.25..=4.0)?;
        within("color_grading.saturation", self.color_grading.saturation.into(), 0.0..=4.0)?;
        within("color_grading.vignette", self.color_grading.vignette.into(), 0.0..=1.0)?;
        within("samples", self.samples.into(), 1.0..=4096.0)
    }
}
