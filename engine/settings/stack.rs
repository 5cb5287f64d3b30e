//! The effective stack: what a view gets, given its request, the device and the scene.

use super::{ActiveCameraRenderProfile, AmbientOcclusion, GiMode, RenderSettings};
use crate::{Result, assets::Layers, vulkan::RenderingCapabilities};
use serde::Serialize;
use std::fmt;

/// The settings and the indirect light that a view is actually drawn with. Passes and reports read this, and none works
/// out an answer of its own.
///
/// ```
/// # use farview::{ActiveCameraRenderProfile, EffectiveRenderStack, GiFallback, devices, prelude::*};
/// let mut world = World::new();
/// world.spawn((PointLight::default(),));
/// let snapshot = world.snapshot();
/// let profile = ActiveCameraRenderProfile::new(&snapshot, DVec3::ZERO, &Default::default());
/// let stack = EffectiveRenderStack::resolve(&profile, &devices()?[0].capabilities, &snapshot, true)?;
/// // On any device, `GiMode::Auto` leaves a light that casts shadows to shadow maps.
/// assert_eq!(stack.gi_fallback, Some(GiFallback::LocalShadowLights));
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EffectiveRenderStack {
    /// The settings in force. `atmosphere` and `fog` are true only if the view has one to see, and `reference` only if
    /// it is drawn. Ray tracing forces `hdr`, and does without ambient occlusion and simplified meshes.
    pub settings: RenderSettings,
    /// The view's layers.
    pub layers: Layers,
    /// The indirect light that was asked for.
    pub requested_gi: GiMode,
    /// The indirect light that is drawn.
    pub effective_gi: GiPath,
    /// The reason for a fallback to raster, if there is one.
    pub gi_fallback: Option<GiFallback>,
    /// Whether rays could be traced now.
    pub ray_tracing: RayTracingReadiness,
    /// Whether ray tracing has turned on an `hdr` that was asked to be off.
    pub forces_hdr: bool,
    /// Whether any point or spot light casts shadows in this view.
    pub has_local_shadows: bool,
    /// How many more point and spot lights ask for shadows than the budget allows; 0 if it turns them all off,
    /// and with ray tracing, which has no budget.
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

/// Whether rays could be traced for a view. It displays as a short phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum RayTracingReadiness {
    /// The view asks for raster, or leaves the choice to [`GiMode::Auto`] on a device that is too slow for rays.
    NotRequested,
    /// The device cannot trace rays.
    Unavailable,
    /// Its pipelines and acceleration structures are being built. A complete frame waits for them.
    WarmingUp,
    /// Rays are being traced, or could be at once.
    Ready,
}

impl fmt::Display for RayTracingReadiness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotRequested => "not requested",
            Self::Unavailable => "unavailable",
            Self::WarmingUp => "warming up",
            Self::Ready => "ready",
        })
    }
}

/// Why a view is drawn by raster although it would take ray tracing. It displays as a short phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GiFallback {
    /// [`GiMode::Auto`] leaves a scene with shadow-casting point or spot lights to shadow maps.
    LocalShadowLights,
    /// [`GiMode::Auto`] does not trace rays on the CPU.
    SoftwareDevice,
    /// [`GiMode::Auto`] does not trace rays in a realtime frame on a device that was measured to be too slow for that.
    SlowRays,
    /// The device cannot trace rays.
    Unavailable,
    /// See [`RayTracingReadiness::WarmingUp`].
    WarmingUp,
}

impl fmt::Display for GiFallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LocalShadowLights => "local shadow lights",
            Self::SoftwareDevice => "software device",
            Self::SlowRays => "slow rays",
            Self::Unavailable => "the device has no ray tracing",
            Self::WarmingUp => "warming up",
        })
    }
}

/// What the choice of a view's stack needs to know about the scene, as far as it is in the view's layers.
pub(crate) struct SceneFacts<'a> {
    pub has_atmosphere: bool,
    pub has_fog: bool,
    /// The number of point and spot lights that ask for shadows.
    pub shadow_casting_lights: u32,
    /// Whether there is a sun, an environment or emission. It may visit every material, so it is called only if needed.
    pub has_light_to_trace: &'a dyn Fn() -> bool,
    /// Whether the pipelines and acceleration structures for ray tracing have been built.
    pub is_ready_for_rays: bool,
}

impl EffectiveRenderStack {
    /// Decides what a view gets. It is a pure function, and fails only on a setting that is out of range.
    pub(crate) fn decide(
        profile: &ActiveCameraRenderProfile,
        capabilities: &RenderingCapabilities,
        scene: &SceneFacts,
    ) -> Result<Self> {
        let ActiveCameraRenderProfile { mut settings, layers } = *profile;
        settings.check()?;
        settings.atmosphere &= scene.has_atmosphere;
        settings.fog &= scene.has_fog;

        let budget = settings.local_shadows.count;
        let casting = if budget > 0 { scene.shadow_casting_lights } else { 0 };
        let requested_gi = if settings.reference { GiMode::RayTraced } else { settings.gi };
        let ray_tracing = match requested_gi {
            GiMode::Raster => RayTracingReadiness::NotRequested,
            _ if !capabilities.ray_tracing => RayTracingReadiness::Unavailable,
            GiMode::Auto if capabilities.is_software || capabilities.has_slow_rays => RayTracingReadiness::NotRequested,
            _ if scene.is_ready_for_rays => RayTracingReadiness::Ready,
            _ => RayTracingReadiness::WarmingUp,
        };
        let (effective_gi, gi_fallback) = match (requested_gi, ray_tracing) {
            (GiMode::Raster, _) => (GiPath::Raster, None),
            (GiMode::Auto, _) if casting > 0 => (GiPath::Raster, Some(GiFallback::LocalShadowLights)),
            (GiMode::Auto, _) if capabilities.is_software => (GiPath::Raster, Some(GiFallback::SoftwareDevice)),
            (GiMode::Auto, _) if capabilities.has_slow_rays => (GiPath::Raster, Some(GiFallback::SlowRays)),
            (_, RayTracingReadiness::Unavailable) => (GiPath::Raster, Some(GiFallback::Unavailable)),
            (GiMode::Auto, _) if !(scene.has_light_to_trace)() => (GiPath::Raster, None),
            (_, RayTracingReadiness::Ready) => (GiPath::RayTraced, None),
            _ => (GiPath::Raster, Some(GiFallback::WarmingUp)),
        };

        let is_traced = effective_gi == GiPath::RayTraced;
        let forces_hdr = is_traced && !settings.hdr;
        settings.reference &= is_traced;
        if is_traced {
            settings.hdr = true;
            settings.ambient_occlusion = AmbientOcclusion::OFF;
            settings.detail_error = 0.0;
        }
        Ok(Self {
            settings,
            layers,
            requested_gi,
            effective_gi,
            gi_fallback,
            ray_tracing,
            forces_hdr,
            has_local_shadows: casting > 0,
            lights_over_shadow_budget: if is_traced { 0 } else { casting.saturating_sub(budget) },
        })
    }
}
