//! Builds every pipeline without drawing, to learn what a driver's compiler makes of the shaders.

use super::{
    graph::GraphState,
    options::RendererOptions,
    passes::{ray_pipelines, setup},
    shaders,
};
use crate::{
    Result,
    vulkan::{Device, Format, LayoutDesc, PipelineDesc, PipelineLayout, PipelineStatistics, Shader},
};
use rayon::prelude::*;

/// A batch of worlds builds these when it first needs them.
static BATCH_SHADERS: [Shader; 10] = [
    shaders::POSE_BODIES_COMP,
    shaders::POSE_FIXTURES_COMP,
    shaders::POSE_OBJECTS_COMP,
    shaders::PLACE_VIEWS_COMP,
    shaders::WRITE_GEOMETRY_COMP,
    shaders::WRITE_GEOMETRY_COMP_TEXTURED,
    shaders::WRITE_COLORS_COMP,
    shaders::COUNT_BOXES_COMP,
    shaders::WRITE_LABELS_COMP,
    shaders::COPY_OUTPUT_COMP,
];

/// Builds every pipeline that a renderer with these options could use, and returns the driver's figures for each, in
/// order of name. It fails if one does not build, or if the driver reports no figures.
pub fn pipeline_statistics(options: &RendererOptions) -> Result<Vec<PipelineStatistics>> {
    let device = Device::for_compiling(&options.device, &options.limits().restrictions(&options.device))?;
    let config = GraphState::new(&device, options)?.config;
    let mut descs = [setup::view_pipelines(&config), setup::scene_pipelines(&config, &[Format::RGBA8_UNORM])].concat();
    descs.extend(BATCH_SHADERS.map(PipelineDesc::Compute));
    if device.info().capabilities.ray_tracing {
        descs.extend(ray_pipelines(&config, &[false, true]));
    }
    descs.sort_by_cached_key(|desc| desc.name());
    descs.dedup();

    let layout = LayoutDesc { captures_statistics: true, ..config.profile.pipeline_layout() };
    let layout = PipelineLayout::new(&device, layout)?;
    let statistics = descs.into_par_iter().map(|desc| layout.build(desc, &[])?.statistics(&desc.name()));
    Ok(statistics.collect::<Result<Vec<_>>>()?.concat())
}
