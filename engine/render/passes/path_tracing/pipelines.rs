//! The path tracer's pipelines.

use crate::{
    render::{gpu, graph::RenderConfig, shaders},
    vulkan::{PipelineDesc, RayTracingDesc, Shader},
};

pub(super) fn ray_pipeline() -> RayTracingDesc {
    RayTracingDesc {
        generation: shaders::TRACE_RGEN,
        miss: shaders::TRACE_RMISS,
        closest_hit: shaders::TRACE_RCHIT,
        any_hit: shaders::TRACE_RAHIT,
    }
}

/// One of `gpu::SCATTERS_*`. A device without such modes gets the pipeline that serves them all.
pub(super) fn scatter_shader(config: &RenderConfig, has_extended_materials: bool, mode: u32) -> Shader {
    let shader = if has_extended_materials { shaders::SCATTER_COMP_EXTENDED } else { shaders::SCATTER_COMP };
    shader.in_mode(if config.profile.has_scatter_modes { mode } else { gpu::SCATTERS_ANY })
}

/// All that tracing needs, for scenes with extended materials, without them, or both.
pub(in crate::render) fn ray_pipelines(config: &RenderConfig, has_extended_materials: &[bool]) -> Vec<PipelineDesc> {
    let modes = [gpu::SCATTERS_FIRST, gpu::SCATTERS_LATER, gpu::SCATTERS_RESTING];
    let scatter = has_extended_materials
        .iter()
        .flat_map(|&is_extended| modes.map(|mode| scatter_shader(config, is_extended, mode)));
    let others = [
        shaders::TLAS_INSTANCES_COMP,
        shaders::SCHEDULE_TILES_COMP,
        shaders::TEMPORAL_ACCUMULATION_COMP,
        shaders::ATROUS_FILTER_COMP,
    ];
    let compute =
        scatter.chain(others).map(|shader| PipelineDesc::Compute(config.profile.variant_for_small_tables(shader)));
    [PipelineDesc::RayTracing(ray_pipeline())].into_iter().chain(compute).collect()
}
