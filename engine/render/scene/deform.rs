//! Compute skinning and morph targets. Each object whose pose has changed is deformed once, for all views and shadow
//! maps.

use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, RESIDENT, folded},
        shaders,
    },
    vulkan::Access,
};

pub(super) fn deform(graph: &mut Graph, jobs: &[gpu::DeformConstants]) -> Result<()> {
    let workgroups = |threads: u32| folded(threads.div_ceil(gpu::DEFORM_WORKGROUP));
    let mut pass = graph.pass("deform");
    pass.access(RESIDENT, Access::Write);
    for job in jobs {
        pass.dispatch(shaders::DEFORM_COMP, job, workgroups(job.vertex_count))?;
    }

    // Refit the meshlet bounds. This is a second pass because it reads the new positions.
    let mut pass = graph.pass("deform");
    pass.access(RESIDENT, Access::Write);
    for job in jobs {
        pass.dispatch(shaders::DEFORM_COMP_MESHLETS, job, workgroups(job.mesh.meshlet_count))?;
    }
    Ok(())
}
