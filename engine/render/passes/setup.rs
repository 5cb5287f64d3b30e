//! What has to be settled before a frame: which pipelines exist, and whether a view can be drawn at all.

use super::{
    atmosphere, clear, composite, layer_2d, lights, overlay, path_tracing, resolve_depth, shade, split::Split,
    viewport, visibility,
};
use crate::{
    Error, Result,
    render::{graph::RenderConfig, projection::ViewProjection, shaders},
    settings::EffectiveRenderStack,
    snapshot::Snapshot,
    vulkan::{Format, PipelineDesc},
};
use glam::UVec2;

/// Every pipeline that a view's settings can ask for, so that adding a view or turning an effect on builds none. A compute
/// shader joins these with `#pragma preload`.
pub(in crate::render) fn view_pipelines(config: &RenderConfig) -> Vec<PipelineDesc> {
    let compute = shaders::PRELOADED.iter().copied().chain(clear::shader(config)).chain(shade::lean_shaders(config));
    let compute = compute.map(PipelineDesc::Compute);
    let graphics = [resolve_depth::pipeline(), overlay::pipeline(), layer_2d::pipeline()].map(PipelineDesc::Graphics);
    let solid = visibility::pipelines(config, Split::choose(config, true), false);
    for_device(config, compute.chain(graphics).chain(solid))
}

/// Those among them that a picture of a textured model takes. The first is the slowest to build.
pub(in crate::render) fn common_pipelines(config: &RenderConfig) -> Vec<PipelineDesc> {
    use shaders::*;
    let compute = [CULL_INSTANCES_COMP, CULL_MESHLETS_COMP, GTAO_COMP, ACCUMULATE_COMP, BLOOM_COMP, TONE_MAP_COMP];
    let solid = visibility::pipelines(config, Split::choose(config, true), false);
    let shading = SHADE_COMP_TEXTURED.in_mode(config.profile.lean_shading.first().copied().unwrap_or(0));
    for_device(config, [shading].into_iter().chain(compute).map(PipelineDesc::Compute).chain(solid))
}

/// The other pipelines that a scene can ask for without rays, and those that draw into swapchains of these formats. A
/// window waits for all of them, so that nothing in a later scene stalls it. Without a window, each is built at its first
/// use. A new compute shader joins these by itself.
pub(in crate::render) fn scene_pipelines(config: &RenderConfig, formats: &[Format]) -> Vec<PipelineDesc> {
    let compute = shaders::PRELOADED_FOR_WINDOWS.iter().copied().map(PipelineDesc::Compute);
    let rasterizers =
        [false, true].map(|is_alpha_tested| visibility::pipelines(config, Split::widest(config), is_alpha_tested));
    let composites = formats.iter().map(|&format| PipelineDesc::Graphics(composite::pipeline(format)));
    #[cfg(feature = "text")]
    let composites = composites.chain([PipelineDesc::Graphics(super::text::pipeline())]);
    for_device(config, compute.chain(rasterizers.concat()).chain(composites))
}

/// All that may take users' code. A program builds those among them that take its own.
pub(in crate::render) fn pipelines_for_user_code(config: &RenderConfig, has_rays: bool) -> Vec<PipelineDesc> {
    let own = [shaders::VIEW_PASS_COMP, shaders::SIMULATE_COMP].map(PipelineDesc::Compute).into();
    let rays = if has_rays { path_tracing::ray_pipelines(config, &[false, true]) } else { Vec::new() };
    [own, view_pipelines(config), scene_pipelines(config, &[]), rays].concat()
}

/// Those that draw solid surfaces, by either rasteriser that the device may turn out to prefer.
pub(in crate::render) fn solid_pipelines(config: &RenderConfig) -> Vec<PipelineDesc> {
    for_device(config, visibility::pipelines(config, Split::widest(config), false).into_iter())
}

fn for_device(config: &RenderConfig, descs: impl Iterator<Item = PipelineDesc>) -> Vec<PipelineDesc> {
    let choose_variant = |desc| match desc {
        PipelineDesc::Compute(shader) => PipelineDesc::Compute(config.profile.variant_for_small_tables(shader)),
        other => other,
    };
    descs.map(choose_variant).collect()
}

pub(in crate::render) fn check_view_size(config: &RenderConfig, size: UVec2) -> Result<()> {
    let max = viewport::max_view_size(config);
    Error::check_limit("a viewport", size.max_element().into(), "pixels along a side on this device", max.into())
}

/// Checks a view's limits before it joins a batch, so that an error fails only that view.
pub(in crate::render) fn check_view(
    config: &RenderConfig,
    stack: &EffectiveRenderStack,
    projection: &ViewProjection,
    snapshot: &Snapshot,
) -> Result<()> {
    lights::check_limits(config, stack, snapshot)?;
    atmosphere::check(stack, projection, snapshot)
}
