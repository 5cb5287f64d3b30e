//! Builds the path tracer's pipelines in the background, because they take too long for a realtime frame to wait.

use crate::{
    render::{
        graph::Pipelines,
        scene::{GpuScene, Need},
        shaders,
    },
    vulkan::{PipelineDesc, RayTracingDesc, Shader},
};
use std::{sync::Arc, thread::JoinHandle};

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

#[derive(Default)]
pub(in crate::render) struct RayPipelineWarmup {
    builder: Option<JoinHandle<()>>,
    is_finished: bool,
}

impl RayPipelineWarmup {
    /// Starts on the pipelines if that has not happened yet. A complete frame also waits for them.
    pub fn advance(&mut self, pipelines: &Arc<Pipelines>, scene: &GpuScene, is_complete: bool) {
        if !self.is_finished && self.builder.is_none() {
            // A window's scene may get a material with extensions at any time.
            let variants = if is_complete { vec![scene.needs(Need::Extended)] } else { vec![false, true] };
            let pipelines = pipelines.clone();
            self.builder = Some(std::thread::spawn(move || build(&pipelines, variants)));
        }
        if let Some(builder) = self.builder.take_if(|builder| is_complete || builder.is_finished()) {
            self.is_finished = builder.join().is_ok();
        }
    }

    pub fn is_finished(&self) -> bool {
        self.is_finished
    }
}

/// A failure comes up again, and is reported, where the pipeline is used.
fn build(pipelines: &Pipelines, scatter_variants: Vec<bool>) {
    let others = [shaders::TLAS_INSTANCES_COMP, shaders::TEMPORAL_ACCUMULATION_COMP, shaders::ATROUS_FILTER_COMP];
    std::thread::scope(|scope| {
        scope.spawn(|| drop(pipelines.get(PipelineDesc::RayTracing(ray_pipeline()))));
        for shader in scatter_variants.into_iter().map(scatter_shader).chain(others) {
            drop(pipelines.get(PipelineDesc::Compute(shader)));
        }
    });
}

impl Drop for RayPipelineWarmup {
    /// So that no thread is inside the driver when the process ends.
    fn drop(&mut self) {
        self.builder.take().map(JoinHandle::join);
    }
}
