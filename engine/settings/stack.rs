use super::{ActiveCameraRenderProfile, AmbientOcclusion, Exposure, GiMode, RenderSettings};
use crate::{
    Error, Result,
    assets::Topology,
    snapshot::{Layers, Object, ObjectSource, Snapshot},
    vulkan::RenderingCapabilities,
};
use serde::Serialize;
use std::{fmt, ops::RangeInclusive};

/// What a view really gets. Passes and reports read this, and none derives an answer of its own.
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
    /// Why that is less than was asked for, if it is.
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
    /// The view asks for raster, or leaves the choice to [`GiMode::Auto`] on a software device.
    NotRequested,
    /// The device cannot trace them.
    Unavailable,
    /// Its pipelines and acceleration structures are being built. A complete frame waits for them.
    WarmingUp,
    /// They could, or are.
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
    /// The device cannot trace rays.
    Unavailable,
    /// See [`RayTracingReadiness::WarmingUp`].
    WarmingUp,
}

/// Why rays pass through an object. It displays as a short phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LeftOut {
    /// It or an ancestor is [`RaytracingExcluded`](crate::RaytracingExcluded).
    Excluded,
    /// Its mesh is of lines or points.
    NotTriangles,
    /// Its transform is not finite, or leaves it no area.
    DegenerateTransform,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Excluded => "excluded from ray tracing",
            Self::NotTriangles => "lines or points",
            Self::DegenerateTransform => "degenerate transform",
        })
    }
}

impl fmt::Display for GiFallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LocalShadowLights => "local shadow lights",
            Self::SoftwareDevice => "software device",
            Self::Unavailable => "the device has no ray tracing",
            Self::WarmingUp => "warming up",
        })
    }
}

impl EffectiveRenderStack {
    pub(crate) const MAX_CASCADES: u32 = 8;

    /// What a device makes of a request for this snapshot. `is_warm` says that the snapshot has been prepared for
    /// ray tracing. Fails on a setting that is out of range.
    pub fn resolve(
        profile: &ActiveCameraRenderProfile,
        capabilities: &RenderingCapabilities,
        snapshot: &Snapshot,
        is_warm: bool,
    ) -> Result<Self> {
        let (&ActiveCameraRenderProfile { mut settings, layers }, around) = (profile, &snapshot.0.surroundings);
        settings.check()?;
        settings.atmosphere &= around.atmosphere(layers).is_some();
        settings.fog &= around.fogs(layers).next().is_some();

        let budget = settings.local_shadows.count;
        let casting = if budget > 0 { snapshot.0.lamps.casting_count(layers) } else { 0 };
        let requested_gi = if settings.reference { GiMode::RayTraced } else { settings.gi };
        let ray_tracing = match requested_gi {
            GiMode::Raster => RayTracingReadiness::NotRequested,
            _ if !capabilities.ray_tracing => RayTracingReadiness::Unavailable,
            GiMode::Auto if capabilities.is_software => RayTracingReadiness::NotRequested,
            _ if is_warm => RayTracingReadiness::Ready,
            _ => RayTracingReadiness::WarmingUp,
        };
        let has_light_to_trace = || {
            let shines = |light: &crate::Lighting| light.layers.intersects(layers) && light.intensity > 0.0;
            around.suns(layers).next().is_some()
                || around.ambients.values().any(|light| shines(&light.value))
                || snapshot.has_emission()
        };
        let (effective_gi, gi_fallback) = match (requested_gi, ray_tracing) {
            (GiMode::Raster, _) => (GiPath::Raster, None),
            (GiMode::Auto, _) if casting > 0 => (GiPath::Raster, Some(GiFallback::LocalShadowLights)),
            (GiMode::Auto, _) if capabilities.is_software => (GiPath::Raster, Some(GiFallback::SoftwareDevice)),
            (_, RayTracingReadiness::Unavailable) => (GiPath::Raster, Some(GiFallback::Unavailable)),
            (GiMode::Auto, _) if !has_light_to_trace() => (GiPath::Raster, None),
            (_, RayTracingReadiness::Ready) => (GiPath::RayTraced, None),
            _ => (GiPath::Raster, Some(GiFallback::WarmingUp)),
        };

        let is_traced = effective_gi == GiPath::RayTraced;
        let forces_hdr = is_traced && !settings.hdr;
        settings.reference &= is_traced;
        if is_traced {
            (settings.hdr, settings.ambient_occlusion, settings.detail_error) = (true, AmbientOcclusion::OFF, 0.0);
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

    /// The objects in the view's layers that rays would pass through, and why. Visits each object.
    pub fn left_out_of_ray_tracing(&self, snapshot: &Snapshot) -> Vec<(ObjectSource, LeftOut)> {
        let has_area = |object: &Object| {
            let linear = object.linear.as_dmat3();
            let scale = (linear.x_axis.abs() + linear.y_axis.abs() + linear.z_axis.abs()).max_element();
            // As in top_level.comp.
            (0..3).any(|axis| linear.col(axis).cross(linear.col((axis + 1) % 3)).length() > 1e-12 * scale * scale)
        };
        let reason = |object: &Object| match () {
            () if !object.is_traced => Some(LeftOut::Excluded),
            () if snapshot.0.assets.mesh(object.mesh).topology() != Topology::Triangles => Some(LeftOut::NotTriangles),
            () => (!object.is_finite() || !has_area(object)).then_some(LeftOut::DegenerateTransform),
        };
        let objects = snapshot.objects().filter(|object| object.layers.intersects(self.layers));
        objects.filter_map(|object| Some((object.source, reason(object)?))).collect()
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
