//! The path tracer's pipelines.

use crate::{
    render::shaders,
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

pub(super) fn scatter_shader(has_extended_materials: bool) -> Shader {
    if has_extended_materials { shaders::SCATTER_COMP_EXTENDED } else { shaders::SCATTER_COMP }
}

/// All that tracing needs, for scenes with extended materials, without them, or both.
pub(in crate::render) fn ray_pipelines(has_extended_materials: &[bool]) -> Vec<PipelineDesc> {
    let scatter = has_extended_materials.iter().copied().map(scatter_shader);
    let others = [
        shaders::TLAS_INSTANCES_COMP,
        shaders::SCHEDULE_TILES_COMP,
        shaders::TEMPORAL_ACCUMULATION_COMP,
        shaders::ATROUS_FILTER_COMP,
    ];
    let compute = scatter.chain(others).map(PipelineDesc::Compute);
    [PipelineDesc::RayTracing(ray_pipeline())].into_iter().chain(compute).collect()
}
