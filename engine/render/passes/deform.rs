//! Morphs and skins the objects whose poses have changed, once for all views and shadows.

use super::{Lazy, folded, spirv};
use crate::{
    Result,
    render::gpu,
    vulkan::{PipelineLayout, Recorder},
};
use std::sync::Arc;

pub(in crate::render) struct Deform {
    vertices: Lazy,
    meshlets: Lazy,
}

impl Deform {
    pub fn new(layout: &Arc<PipelineLayout>) -> Self {
        Self {
            vertices: Lazy::new(layout, "deform vertices", spirv::DEFORM_COMP),
            meshlets: Lazy::new(layout, "deform meshlets", spirv::DEFORM_COMP_MESHLETS),
        }
    }

    pub fn run(&self, recorder: &mut Recorder, jobs: &[gpu::DeformConstants]) -> Result<()> {
        if jobs.is_empty() {
            return Ok(());
        }
        let (vertices, meshlets) = (self.vertices.get()?, self.meshlets.get()?);
        let threads = |count: u32| folded(count.div_ceil(gpu::DEFORM_WORKGROUP));
        recorder.pass("deform");
        jobs.iter().for_each(|job| recorder.dispatch(vertices, job, threads(job.vertex_count)));
        recorder.barrier();
        jobs.iter().for_each(|job| recorder.dispatch(meshlets, job, threads(job.mesh.meshlet_count)));
        recorder.pass("upload");
        Ok(())
    }
}
