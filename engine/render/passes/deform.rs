//! Morphs and skins the objects whose poses have changed, once for all views and shadows.

use super::{folded, spirv};
use crate::{
    Result,
    render::gpu,
    vulkan::{Pipeline, PipelineLayout, Recorder},
};
use std::sync::Arc;

pub(in crate::render) struct Deform {
    layout: Arc<PipelineLayout>,
    /// For vertices, then meshlets; built when first needed.
    pipelines: Option<[Pipeline; 2]>,
}

impl Deform {
    pub fn new(layout: &Arc<PipelineLayout>) -> Self {
        Self { layout: layout.clone(), pipelines: None }
    }

    pub fn run(&mut self, recorder: &mut Recorder, jobs: &[gpu::DeformConstants]) -> Result<()> {
        if jobs.is_empty() {
            return Ok(());
        }
        let [vertices, meshlets] = match &mut self.pipelines {
            Some(built) => built,
            missing => missing.insert([
                self.layout.compute("deform vertices", spirv::DEFORM_COMP)?,
                self.layout.compute("deform meshlets", spirv::DEFORM_COMP_MESHLETS)?,
            ]),
        };
        let threads = |count: u32| folded(count.div_ceil(gpu::DEFORM_WORKGROUP));
        recorder.pass("deform");
        jobs.iter().for_each(|job| recorder.dispatch(vertices, job, threads(job.vertex_count)));
        recorder.barrier();
        jobs.iter().for_each(|job| recorder.dispatch(meshlets, job, threads(job.mesh.meshlet_count)));
        recorder.pass("upload");
        Ok(())
    }
}
