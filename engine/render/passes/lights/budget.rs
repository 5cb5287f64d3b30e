//! Limits on a view's lights, the sizes of their shadow maps, and the most memory that those need.

use super::{
    cascades::cascade_ends,
    lobes::{LOBE_RANK, environment_lobes},
};
use crate::{
    Error, Result,
    render::{
        frame_view::FrameView,
        graph::RenderConfig,
        scene::{Need, SceneSet},
    },
    settings::{EffectiveRenderStack, LocalShadows},
    snapshot::Snapshot,
};

pub(super) const TEXEL_BYTES: u64 = 4;
const MAX_SUNS: u64 = 256;
const MAX_ENVIRONMENTS: u64 = 64;
const MAX_LOCAL_SHADOW_BYTES: u64 = 4 << 30;

/// This many suns have maps of the full size, and so have this many of the cascades that are added to reach the horizon.
const FULL_SIZE_SUNS: usize = 4;
/// Every lamp has maps of the full size if a view asks for up to this many. If it asks for more, only the brightest few do.
const FEW_LAMPS: u32 = 64;
const FULL_SIZE_LAMPS: usize = 8;

/// Of one plane.
pub(super) fn map_bytes(size: u32) -> u64 {
    u64::from(size).pow(2) * TEXEL_BYTES
}

/// The size of the maps of the light with this rank, counted from 0. The first `full` have `size`. Twice as many have half of
/// it, and so on, so all of them together take less than twice the memory of the first, until they reach `least`.
fn graded(size: u32, rank: usize, full: usize, least: u32) -> u32 {
    (size >> (rank / full + 1).ilog2()).max(least.min(size))
}

/// `extra` counts the cascades before this one that are beyond the number that the settings give.
pub(super) fn cascade_size(size: u32, sun_rank: usize, extra: usize) -> u32 {
    graded(size, sun_rank.max(extra), FULL_SIZE_SUNS, 256)
}

pub(super) fn lamp_map_size(settings: LocalShadows, rank: usize) -> u32 {
    let full = if settings.count <= FEW_LAMPS { FEW_LAMPS as usize } else { FULL_SIZE_LAMPS };
    graded(settings.size, rank, full, if rank < 1024 { 64 } else { 32 })
}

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
    let size = if (suns > 0 || settings.environment_shadows) && settings.shadows.cascades > 0 {
        settings.shadows.size
    } else {
        0
    };
    let max_size = (config.max_buffer_bytes() / 4).isqrt().min(config.device.info().capabilities.max_image_size.into());
    Error::check_limit("the shadow size", size.into(), "texels across a cascade on this device", max_size)?;
    let bytes = lamp_map_sizes(stack, snapshot).map(map_bytes).sum();
    Error::check_limit("the budget for local shadows", bytes, "bytes of shadow maps", MAX_LOCAL_SHADOW_BYTES)
}

/// An upper bound on a view's shadow maps, wherever its camera points.
#[derive(Default)]
pub(in crate::render::passes) struct ShadowBudget {
    pub maps: u64,
    pub bytes: u64,
}

pub(in crate::render::passes) fn shadow_budget(scenes: &SceneSet, view: &FrameView, is_complete: bool) -> ShadowBudget {
    let stack = &view.stack.effective;
    let shadows = stack.settings.shadows;
    let scene = scenes.of(view);
    let mut budget = ShadowBudget::default();
    // A cached cascade may have one raster view to be drawn through, and another to be read through.
    let cascade_views = if is_complete { 1 } else { 2 };
    let mut add = |size, raster_views| {
        budget.maps += raster_views;
        budget.bytes += map_bytes(size) * planes_per_map(scenes) as u64;
    };
    if has_sun_maps(scenes, view) {
        let suns = scene.snapshot().0.surroundings.suns(stack.layers).filter(|sun| sun.value.casts_shadows);
        let cascades = cascade_ends(&scene, view).count();
        for rank in (0..suns.count()).chain(environment_lobes(scenes, view).iter().map(|_| LOBE_RANK)) {
            (0..cascades).for_each(|index| {
                add(cascade_size(shadows.size, rank, index.saturating_sub(shadows.cascades as usize)), cascade_views)
            });
        }
    }
    if has_lamp_maps(scenes, view) {
        lamp_map_sizes(stack, scene.snapshot()).for_each(|size| add(size, 1));
    }
    budget
}

/// The same from a view's stack alone, for a complete frame whose shadows have a distance.
pub(in crate::render::passes) fn budget_within_distance(
    scenes: &SceneSet,
    snapshot: &Snapshot,
    stack: &EffectiveRenderStack,
) -> ShadowBudget {
    let shadows = stack.settings.shadows;
    let suns = snapshot.0.surroundings.suns(stack.layers).filter(|sun| sun.value.casts_shadows).count();
    let cascades =
        (0..suns).flat_map(|rank| std::iter::repeat_n(cascade_size(shadows.size, rank, 0), shadows.cascades as usize));
    let sizes = Vec::from_iter(cascades.chain(lamp_map_sizes(stack, snapshot)));
    ShadowBudget {
        maps: sizes.len() as u64,
        bytes: sizes.into_iter().map(map_bytes).sum::<u64>() * planes_per_map(scenes) as u64,
    }
}

/// The words for each texel: one for the opaque casters, and three more for translucent ones.
pub(super) fn planes_per_map(scenes: &SceneSet) -> usize {
    if scenes.needs(Need::Translucent) { 4 } else { 1 }
}

/// A ray-traced view needs shadow maps only for what no ray starts from. That is translucent surfaces, unless the reference
/// path tracer draws them.
pub(super) fn has_lamp_maps(scenes: &SceneSet, view: &FrameView) -> bool {
    view.rays.is_none() || scenes.needs(Need::Translucent) && !view.settings().reference
}

/// Suns also light fog.
pub(super) fn has_sun_maps(scenes: &SceneSet, view: &FrameView) -> bool {
    view.settings().shadows.cascades > 0 && (has_lamp_maps(scenes, view) || view.settings().fog)
}

/// Of each map that the view's lamps can have.
fn lamp_map_sizes(stack: &EffectiveRenderStack, snapshot: &Snapshot) -> impl Iterator<Item = u32> {
    let settings = stack.settings.local_shadows;
    let lamps = snapshot.0.local_lights.casting_count(stack.layers).min(settings.count);
    (0..lamps as usize).flat_map(move |rank| [lamp_map_size(settings, rank); 6])
}
