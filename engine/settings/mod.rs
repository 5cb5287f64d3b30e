//! What is requested for a view, and the one place that decides what it gets. Nothing here touches the GPU.

mod effects;
mod profile;
mod stack;

pub use effects::{
    AmbientOcclusion, AntiAliasing, AutoExposure, Background, Bloom, DebugView, Exposure, GiMode, LocalShadows,
    ShadowSettings, ToneMap,
};
pub use profile::ActiveCameraRenderProfile;
pub use stack::{EffectiveRenderStack, GiFallback, GiPath, LeftOut, RayTracingReadiness};

use crate::world::Layers;
use effects::Blend;
use serde::{Deserialize, Serialize};

/// Declares each setting once, for the project, for volumes and for views.
macro_rules! settings {
    ($($(#[doc = $doc:literal])* $name:ident: $kind:ty = $default:expr,)*) => {
        /// A value for every setting: a project's, or what they come to for one view.
        ///
        /// The default is the plainest and fastest picture; see also [`RenderSettings::polished`].
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct RenderSettings {
            $($(#[doc = $doc])* pub $name: $kind,)*
        }

        impl Default for RenderSettings {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        /// The settings that a [`PostProcessVolume`](crate::PostProcessVolume) changes. `None` leaves one as it is.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct RenderOverrides {
            $($(#[doc = $doc])* #[serde(skip_serializing_if = "Option::is_none")] pub $name: Option<$kind>,)*
        }

        /// One view's own settings. Where a field is `None`, the view takes that of the project and its volumes.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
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
            /// Sets every field, so that the view owes nothing to the project or its volumes.
            fn from(settings: RenderSettings) -> Self {
                Self { layers: Layers::ALL, $($name: Some(settings.$name),)* }
            }
        }

        impl RenderSettings {
            pub(crate) fn blended(self, overrides: &RenderOverrides, weight: f32) -> Self {
                Self { $($name: overrides.$name.map_or(self.$name, |value| self.$name.blend(value, weight)),)* }
            }

            fn overridden(self, view: &RenderViewSettings) -> Self {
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
    /// How indirect light is found.
    gi: GiMode = GiMode::Auto,
    /// Draws with the reference path tracer, which has no denoiser and follows light through any number of bounces and
    /// through glass. It asks for ray tracing whatever `gi` is. Realtime frames add a sample each while nothing changes.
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
    /// The glow around bright things.
    bloom: Bloom = Bloom::OFF,
    /// How brightness is fitted to the display.
    tone_map: ToneMap = ToneMap::Neutral,
    /// Whether noise of one 8-bit step hides the bands in smooth gradients.
    dither: bool = false,
    /// A diagnostic picture to show instead.
    debug_view: DebugView = DebugView::Off,
}

impl RenderSettings {
    /// For pictures that people look at: the default with ambient occlusion, temporal anti-aliasing, bloom and dither.
    pub fn polished() -> Self {
        Self {
            ambient_occlusion: AmbientOcclusion::default(),
            anti_aliasing: AntiAliasing::Taa,
            bloom: Bloom::default(),
            dither: true,
            ..Self::default()
        }
    }
}
