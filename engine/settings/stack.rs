use super::{ActiveCameraRenderProfile, Exposure, GiMode, RenderSettings};
use crate::{
    Error, Result,
    snapshot::{Layers, Snapshot},
    vulkan::RenderingCapabilities,
};
use serde::Serialize;
use std::{fmt, ops::RangeInclusive};

/// What a view really gets. Passes and reports read this, and none derives an answer of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EffectiveRenderStack {
    /// The settings in force. `atmosphere` and `fog` are true only if the view has one to see.
    pub settings: RenderSettings,
    /// The view's layers.
    pub layers: Layers,
    /// The indirect light that was asked for.
    pub requested_gi: GiMode,
    /// The indirect light that is drawn.
    pub effective_gi: GiPath,
    /// Why that is less than was asked for, if it is.
    pub gi_fallback: Option<GiFallback>,
    /// Whether rays could be traced now.
    pub ray_tracing: RayTracingReadiness,
    /// Whether any point or spot light casts shadows in this view.
    pub has_local_shadows: bool,
    /// How many more point and spot lights ask for shadows than the budget allows; 0 if it turns them all off.
    pub lights_over_shadow_budget: u32,
}

/// How indirect light is really found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum GiPath {
    /// By tracing rays.
    RayTraced,
    /// Direct light, shadow maps, environment light and ambient occlusion.
    Raster,
}

/// Whether rays could be traced for a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum RayTracingReadiness {
    /// The view asks for raster.
    NotRequested,
    /// They cannot be.
    Unavailable,
}

/// Why a view is drawn by raster although it would take ray tracing. It displays as a short phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GiFallback {
    /// [`GiMode::Auto`] leaves a scene with shadow-casting point or spot lights to shadow maps.
    LocalShadowLights,
    /// [`GiMode::Auto`] does not trace rays on the CPU.
    SoftwareDevice,
    /// Rays cannot be traced.
    Unavailable,
}

impl fmt::Display for GiFallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LocalShadowLights => "local shadow lights",
            Self::SoftwareDevice => "software device",
            Self::Unavailable => "ray tracing is unavailable",
        })
    }
}

impl EffectiveRenderStack {
    pub(crate) const MAX_CASCADES: u32 = 8;

    /// What a device makes of a request for this snapshot. Fails on a setting that is out of range.
    pub fn resolve(
        profile: &ActiveCameraRenderProfile,
        capabilities: &RenderingCapabilities,
        snapshot: &Snapshot,
    ) -> Result<Self> {
        let (&ActiveCameraRenderProfile { mut settings, layers }, around) = (profile, &snapshot.0.surroundings);
        settings.check()?;
        settings.atmosphere &= around.atmosphere(layers).is_some();
        settings.fog &= around.fogs(layers).next().is_some();

        let budget = settings.local_shadows.count;
        let casting = if budget > 0 { snapshot.0.lamps.casting_count(layers) } else { 0 };
        let gi_fallback = match settings.gi {
            GiMode::Raster => None,
            GiMode::Auto if casting > 0 => Some(GiFallback::LocalShadowLights),
            GiMode::Auto if capabilities.is_software => Some(GiFallback::SoftwareDevice),
            GiMode::Auto | GiMode::RayTraced => Some(GiFallback::Unavailable),
        };
        Ok(Self {
            settings,
            layers,
            requested_gi: settings.gi,
            effective_gi: GiPath::Raster,
            gi_fallback,
            ray_tracing: match settings.gi {
                GiMode::Raster => RayTracingReadiness::NotRequested,
                GiMode::Auto | GiMode::RayTraced => RayTracingReadiness::Unavailable,
            },
            has_local_shadows: casting > 0,
            lights_over_shadow_budget: casting.saturating_sub(budget),
        })
    }
}

impl RenderSettings {
    /// Fails on the first setting that is out of range, and names it.
    pub fn check(&self) -> Result<()> {
        const EV100: RangeInclusive<f64> = -64.0..=64.0;
        const LENGTH: RangeInclusive<f64> = f64::MIN_POSITIVE..=1e30;
        let within = |name: &str, value: f64, range: RangeInclusive<f64>| {
            let (least, most) = (*range.start(), *range.end());
            let wanted =
                || if range == LENGTH { "a positive length".into() } else { format!("between {least} and {most}") };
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
        within("shadows.cascades", self.shadows.cascades.into(), 0.0..=EffectiveRenderStack::MAX_CASCADES.into())?;
        within("shadows.size", self.shadows.size.into(), 16.0..=8192.0)?;
        within("shadows.distance", self.shadows.distance, LENGTH)?;
        within("local_shadows.count", self.local_shadows.count.into(), 0.0..=64.0)?;
        within("local_shadows.size", self.local_shadows.size.into(), 16.0..=4096.0)?;
        within("ambient_occlusion.strength", self.ambient_occlusion.strength.into(), 0.0..=1.0)?;
        within("ambient_occlusion.radius", self.ambient_occlusion.radius.into(), LENGTH)?;
        within("detail_error", self.detail_error.into(), 0.0..=64.0)?;
        within("bloom.strength", self.bloom.strength.into(), 0.0..=1.0)?;
        within("samples", self.samples.into(), 1.0..=4096.0)
    }
}
