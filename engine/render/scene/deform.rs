//! Compute skinning and morph targets. Each object whose pose has changed is deformed once, for all views and shadow
//! maps, and one dispatch serves many objects.

use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, Resource, folded},
        shaders,
    },
    vulkan::Work,
};
use glam::UVec2;

/// A dispatch ends with the object that reaches either of these.
const MAX_POSE_ROWS: usize = 1 << 20;
const MAX_WORKGROUPS: u32 = 1 << 18;

#[derive(Default)]
pub(super) struct Deformations(Vec<Dispatch>);

#[derive(Default)]
struct Dispatch {
    jobs: Vec<gpu::DeformJob>,
    poses: Vec<[u32; 4]>,
    /// Over the vertices, and over the meshlets.
    workgroups: UVec2,
}

impl Deformations {
    /// `pose` has the rows of the joint matrices, and then the active morph targets.
    pub fn add(&mut self, job: gpu::DeformJob, pose: impl Iterator<Item = [u32; 4]>) {
        let has_room = |last: &&mut Dispatch| last.poses.len() < MAX_POSE_ROWS && last.workgroups.x < MAX_WORKGROUPS;
        let dispatch = match self.0.last_mut().filter(has_room) {
            Some(last) => last,
            None => self.0.push_mut(Dispatch::default()),
        };
        dispatch.jobs.push(gpu::DeformJob {
            first_workgroup: dispatch.workgroups,
            pose: dispatch.poses.len() as u32,
            ..job
        });
        dispatch.poses.extend(pose);
        let threads = UVec2::new(job.vertex_count, job.mesh.meshlet_count);
        dispatch.workgroups += threads.map(|threads| threads.div_ceil(gpu::DEFORM_WORKGROUP));
    }

    pub fn record(&self, graph: &mut Graph, scene: &impl Resource) -> Result<()> {
        for Dispatch { jobs, poses, workgroups } in &self.0 {
            graph.recorder().add_work(Work::PIXEL * u64::from(workgroups.x * gpu::DEFORM_WORKGROUP));
            let job_table = graph.table(jobs)?;
            let pose_table = graph.table(poses)?;
            // Refitting the meshlets' bounds is a second pass, because it reads the new positions.
            for (shader, count) in [(shaders::DEFORM_COMP, workgroups.x), (shaders::DEFORM_COMP_MESHLETS, workgroups.y)]
            {
                let mut pass = graph.pass("deform");
                pass.write(scene);
                let job_count = jobs.len() as u32;
                let constants =
                    gpu::DeformConstants { jobs: pass.read(&job_table), job_count, poses: pass.read(&pose_table) };
                pass.dispatch(shader, &constants, folded(count))?;
            }
        }
        Ok(())
    }
}
