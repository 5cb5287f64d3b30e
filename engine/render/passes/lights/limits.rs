//! Limits on a view's lights and shadow maps, and the worst-case memory that its shadow maps need.

use super::shadow_maps::map_bytes;
use crate::{
    Error, Result,
    render::{
        frame_view::FrameView,
        graph::RenderConfig,
        scene::{GpuScene, Need},
    },
    settings::EffectiveRenderStack,
    snapshot::Snapshot,
};

/// Directional lights beyond this number cast no shadows.
pub(super) const MAX_SHADOWED_SUNS: usize = 4;
const MAX_SUNS: u64 = 256;
const MAX_ENVIRONMENTS: u64 = 64;
const MAX_LOCAL_SHADOW_BYTES: u64 = 4 << 30;

/// Rejects lights and shadow settings that would not fit on the device, or would keep the GPU busy for minutes.
pub(in crate::render::passes) fn check_limits(
    config: &RenderConfig,
    stack: &EffectiveRenderStack,
    snapshot: &Snapshot,
) -> Result<()> {
    let surroundings = &snapshot.0.surroundings;
    let settings = &stack.settings;
    let suns = surroundings.suns.len() as u64;
    Error::check_limit("the scene", suns, "directional lights", MAX_SUNS)?;
    Error::check_limit("the scene", surroundings.environments.iter().count() as u64, "environments", MAX_ENVIRONMENTS)?;
    let size = if suns > 0 && settings.shadows.cascades > 0 { settings.shadows.size } else { 0 };
    let max_size = (config.max_buffer_bytes() / 4).isqrt().min(config.device.info().capabilities.max_image_size.into());
    Error::check_limit("the shadow size", size.into(), "texels across a cascade on this device", max_size)?;
    let bytes = max_local_maps(stack, snapshot) * map_bytes(settings.local_shadows.size);
    Error::check_limit("the budget for local shadows", bytes, "bytes of shadow maps", MAX_LOCAL_SHADOW_BYTES)
}

/// An upper bound on a view's shadow maps, wherever its camera points.
#[derive(Default)]
pub(in crate::render::passes) struct ShadowBudget {
    pub maps: u64,
    pub bytes: u64,
}

pub(in crate::render::passes) fn shadow_budget(scene: &GpuScene, view: &FrameView) -> ShadowBudget {
    if !has_shadow_maps(scene, view) {
        return ShadowBudget::default();
    }
    let stack = &view.stack.effective;
    let settings = &stack.settings;
    let suns = scene.snapshot().0.surroundings.suns(stack.layers).filter(|sun| sun.value.casts_shadows);
    let cascades = suns.take(MAX_SHADOWED_SUNS).count() as u64 * u64::from(settings.shadows.cascades);
    let faces = max_local_maps(stack, scene.snapshot());
    let bytes = cascades * map_bytes(settings.shadows.size) + faces * map_bytes(settings.local_shadows.size);
    ShadowBudget { maps: cascades + faces, bytes }
}

/// Whether a view needs shadow maps. A ray-traced view needs them only for translucent surfaces, because the denoised
/// path tracer starts no rays from those.
pub(super) fn has_shadow_maps(scene: &GpuScene, view: &FrameView) -> bool {
    view.rays.is_none() || scene.needs(Need::Translucent) && !view.settings().reference
}

fn max_local_maps(stack: &EffectiveRenderStack, snapshot: &Snapshot) -> u64 {
    u64::from(snapshot.0.local_lights.casting_count(stack.layers).min(stack.settings.local_shadows.count)) * 6
}
