//! What has to be settled before a frame: which pipelines exist, and whether a view can be drawn at all.

use super::{atmosphere, clear, layer_2d, lights, overlay, resolve_depth, visibility};
use crate::{
    Error, Result,
    render::{
        graph::{GraphState, RenderConfig},
        projection::ViewProjection,
        shaders,
    },
    settings::EffectiveRenderStack,
    snapshot::Snapshot,
    vulkan::PipelineDesc,
};
use glam::UVec2;

/// Builds every pipeline that a view's settings can ask for, so that adding a view or turning an effect on builds none.
/// A compute shader joins these with `#pragma preload`. Pipelines that only some scenes need are built at first use.
pub(in crate::render) fn preload_pipelines(state: &GraphState) -> Result<()> {
    let config = &state.config;
    let compute = shaders::PRELOADED.iter().copied().chain(clear::shader(config)).map(PipelineDesc::Compute);
    let graphics = [resolve_depth::pipeline(), overlay::pipeline(), layer_2d::pipeline()].map(PipelineDesc::Graphics);
    for desc in
        compute.chain(graphics).chain(visibility::pipelines(config, visibility::Split::choose(config, true), false))
    {
        state.pipelines.get(match desc {
            PipelineDesc::Compute(shader) => PipelineDesc::Compute(config.profile.variant_for_small_tables(shader)),
            other => other,
        })?;
    }
    Ok(())
}

pub(in crate::render) fn check_view_size(config: &RenderConfig, size: UVec2) -> Result<()> {
    let max = visibility::max_view_size(config);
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
