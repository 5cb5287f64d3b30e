//! The per-object output buffers of skinning and morphing.

use super::gpu_mesh::{GpuMesh, MeshExtent, encode_box};
use crate::{
    Result,
    render::gpu,
    snapshot::Pose,
    vulkan::{Buffer, Memory, Recorder},
};

const POSITION_BYTES: u64 = size_of::<[f32; 3]>() as u64;

/// One object's deformed copy of a mesh. It has the mesh's own layout, so every pass reads it as it would the mesh.
pub(super) struct PosedMesh {
    /// The `GpuMesh::id` of the mesh that it was copied from.
    source: u64,
    pub vertices: Buffer,
    /// The rows of the joint matrices, followed by the morph targets with non-zero weights.
    pose: Buffer,
}

/// The compute job that applies a new pose, and the mesh header and extent that result.
pub(super) struct PoseUpdate {
    pub job: gpu::DeformConstants,
    pub header: gpu::Mesh,
    pub extent: MeshExtent,
}

impl PosedMesh {
    /// Reuses `old` if it is a copy of the same mesh.
    pub fn update(
        old: Option<Self>,
        recorder: &mut Recorder,
        mesh: &GpuMesh,
        pose: &Pose,
    ) -> Result<(Self, PoseUpdate)> {
        let layout = &mesh.deformation;
        let targets = layout.targets.iter().zip(&pose.weights).filter(|&(_, &weight)| weight != 0.0);
        let mut words: Vec<[u32; 4]> = pose.palette.as_flattened().iter().map(|&row| bytemuck::cast(row)).collect();
        words.extend(
            targets.map(|(target, &weight)| bytemuck::cast::<_, [u32; 4]>(gpu::ActiveTarget { weight, ..*target })),
        );

        let pose_bytes = (pose.palette.len() * 3 + layout.targets.len()) as u64 * 16;
        let old = old.filter(|old| old.source == mesh.id && old.pose.size() >= pose_bytes);
        // The previous frame's positions, for motion vectors, are stored after the copied data.
        let previous_positions = layout.drawn_bytes.div_ceil(POSITION_BYTES);
        let has_previous_pose = old.is_some();
        let posed = match old {
            Some(old) => old,
            None => {
                let bytes = (previous_positions + u64::from(layout.vertex_count)) * POSITION_BYTES;
                let vertices = Buffer::new(recorder.device(), "a deformed mesh", bytes, Memory::Geometry)?;
                recorder.copy_buffer(&mesh.buffer, 0..layout.drawn_bytes, &vertices, 0);
                Self {
                    source: mesh.id,
                    vertices,
                    pose: Buffer::new(recorder.device(), "a pose", pose_bytes, Memory::Bindless)?,
                }
            }
        };
        recorder.upload(&posed.pose, &words)?;

        let gpu::Mesh { storage, meshlet_count, triangles, positions, normals, tangents, .. } = mesh.header;
        let job = gpu::DeformConstants {
            mesh: gpu::MeshSections { storage, meshlet_count, triangles, positions, normals, tangents },
            posed: posed.vertices.index(),
            previous_positions: previous_positions as u32,
            pose: posed.pose.index(),
            vertex_count: layout.vertex_count,
            joints: layout.joints,
            weights: layout.weights,
            influence_sets: layout.influence_sets,
            joint_count: pose.palette.len() as u32,
            target_count: (words.len() - pose.palette.len() * 3) as u32,
        };
        let (center, half_size) = encode_box(pose.bounds);
        let previous_positions = if has_previous_pose { job.previous_positions } else { mesh.header.positions };
        let header = gpu::Mesh { center, half_size, storage: job.posed, previous_positions, ..mesh.header };
        Ok((posed, PoseUpdate { job, header, extent: MeshExtent { bounds: pose.bounds, ..mesh.extent } }))
    }
}
