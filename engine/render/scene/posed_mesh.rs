//! The per-object output buffers of skinning, morphing and users' code that moves vertices.

use super::{
    deform::Deformations,
    gpu_mesh::{GpuMesh, MeshExtent, encode_box},
};
use crate::{
    Result,
    assets::Bounds,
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
}

/// The mesh header and extent that result from a new pose.
pub(super) struct PoseUpdate {
    pub header: gpu::Mesh,
    pub extent: MeshExtent,
}

impl PosedMesh {
    /// Reuses `old` if it is a copy of the same mesh. `bounds` hold the result.
    pub fn update(
        old: Option<Self>,
        recorder: &mut Recorder,
        mesh: &GpuMesh,
        pose: Option<&Pose>,
        motion: Option<gpu::UserMotion>,
        bounds: Bounds,
        deformations: &mut Deformations,
    ) -> Result<(Self, PoseUpdate)> {
        let layout = &mesh.deformation;
        let (palette, weights) = pose.map_or((&[][..], &[][..]), |pose| (&pose.palette, &pose.weights));
        let targets = layout.targets.iter().zip(weights).filter(|&(_, &weight)| weight != 0.0);
        let old = old.filter(|old| old.source == mesh.id);
        // The previous frame's positions, for motion vectors, are stored after the copied data.
        let previous_positions = layout.drawn_bytes.div_ceil(POSITION_BYTES);
        let has_previous_pose = old.is_some();
        let posed = match old {
            Some(old) => old,
            None => {
                let bytes = (previous_positions + u64::from(layout.vertex_count)) * POSITION_BYTES;
                let vertices = Buffer::new(recorder.device(), "a deformed mesh", bytes, Memory::Geometry)?;
                recorder.copy_buffer(&mesh.buffer, 0..layout.drawn_bytes, &vertices, 0);
                Self { source: mesh.id, vertices }
            }
        };

        let gpu::Mesh {
            storage,
            meshlet_count,
            triangles,
            positions,
            normals,
            tangents,
            uvs,
            colors,
            own_triangles,
            ..
        } = mesh.header;
        let unmoved = gpu::UserMotion {
            simulated: gpu::Elements { storage: gpu::NONE, count: 0 },
            material: gpu::NONE,
            ..bytemuck::Zeroable::zeroed()
        };
        let job = gpu::DeformJob {
            first_workgroup: glam::UVec2::ZERO,
            mesh: gpu::MeshSections {
                storage,
                meshlet_count,
                triangles,
                positions,
                normals,
                tangents,
                uvs,
                colors,
                own_triangles,
            },
            posed: posed.vertices.index(),
            previous_positions: previous_positions as u32,
            pose: 0,
            vertex_count: layout.vertex_count,
            joints: layout.joints,
            weights: layout.weights,
            influence_sets: layout.influence_sets,
            joint_count: palette.len() as u32,
            target_count: targets.clone().count() as u32,
            motion: motion.unwrap_or(unmoved),
        };
        let rows = palette.as_flattened().iter().map(|&row| bytemuck::cast(row));
        let targets = targets.map(|(target, &weight)| bytemuck::cast(gpu::ActiveTarget { weight, ..*target }));
        deformations.add(job, rows.chain(targets));
        let (center, half_size) = encode_box(bounds);
        let previous_positions = if has_previous_pose { job.previous_positions } else { mesh.header.positions };
        let header = gpu::Mesh {
            center,
            half_size,
            storage: job.posed,
            previous_positions,
            lod_radius: 0.0,
            is_solid: 0,
            ..mesh.header
        };
        Ok((
            posed,
            PoseUpdate {
                header,
                extent: MeshExtent { bounds: bounds.into(), coarsest_triangles: own_triangles, ..mesh.extent },
            },
        ))
    }
}
