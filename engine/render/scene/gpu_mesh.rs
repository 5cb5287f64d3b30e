use super::residency::Upload;
use crate::{
    Error, Result,
    assets::{Bounds, Mesh, meshlets},
    render::gpu,
    vulkan::{Buffer, Device, Memory, Recorder},
};
use bytemuck::{Pod, cast_slice};
use std::sync::Arc;

/// A mesh as one buffer: its meshlets, its triangles in their order, then each vertex attribute.
pub(super) struct GpuMesh {
    pub header: gpu::Mesh,
    pub extent: MeshExtent,
    _buffer: Buffer,
}

/// What an instance's chunk has to know of its mesh.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct MeshExtent {
    pub bounds: Bounds,
    pub triangles: u32,
    pub groups: u32,
}

impl Upload for GpuMesh {
    type Asset = Mesh;
    type Staged = (gpu::Mesh, MeshExtent, Buffer);

    fn cost(mesh: &Mesh) -> usize {
        // Building meshlets takes about as long for a triangle as copying this many bytes does.
        mesh.indices().len() / 3 * 512 + mesh.positions().len() * 48
    }

    fn stage(device: &Arc<Device>, mesh: &Mesh) -> Result<Self::Staged> {
        let (meshlets, triangles) = meshlets::build(mesh, gpu::MESHLET_TRIANGLES as usize);
        let meshlets: Vec<gpu::Meshlet> = meshlets.into_iter().map(encode_meshlet).collect();
        let bounds = if triangles.is_empty() { Bounds::default() } else { mesh.bounds() };
        let groups = (meshlets.len() as u32).div_ceil(gpu::GROUP_MESHLETS);

        let mut sections = Sections::default();
        sections.add(Some(&meshlets));
        let header = gpu::Mesh {
            center: bounds.center().as_vec3(),
            // The rounding of the centre is made up for in the size.
            half_size: (bounds.size() / 2.0 + bounds.center().abs() * 2e-7).as_vec3(),
            meshlet_count: meshlets.len() as u32,
            triangles: sections.add(Some(&triangles)),
            positions: sections.add(Some(mesh.positions())),
            normals: sections.add(mesh.normals()),
            uvs: [mesh.uvs(), mesh.second_uvs()].map(|uvs| sections.add(uvs)),
            tangents: sections.add(mesh.tangents()),
            colors: sections.add(mesh.colors()),
            corners: mesh.topology().corners() as u32,
            storage: gpu::NONE,
        };
        let most = device.info().capabilities.max_buffer_bytes;
        Error::check_limit("a mesh", sections.end as u64, "bytes in a storage buffer on this device", most)?;
        let mut staging = Buffer::new(device, "a mesh's upload", sections.end as u64, Memory::Host)?;
        for (start, bytes) in sections.parts {
            staging.bytes_mut()[start..start + bytes.len()].copy_from_slice(bytes);
        }
        Ok((header, MeshExtent { bounds, triangles: triangles.len() as u32, groups }, staging))
    }

    fn commit(recorder: &mut Recorder, (header, extent, staging): Self::Staged) -> Result<Self> {
        let buffer = Buffer::new(recorder.device(), "a mesh", staging.size(), Memory::Table)?;
        recorder.copy_buffer(&staging, 0..staging.size(), &buffer, 0);
        Ok(Self { header: gpu::Mesh { storage: buffer.index(), ..header }, extent, _buffer: buffer })
    }
}

fn encode_meshlet(meshlet: meshlets::Meshlet) -> gpu::Meshlet {
    let meshlets::Meshlet { center, radius, cone_axis, cone_cutoff, triangles } = meshlet;
    let (first_triangle, triangle_count) = (triangles.start, triangles.len() as u32);
    gpu::Meshlet { center, radius, cone_axis, cone_cutoff, first_triangle, triangle_count, padding: [0; 2] }
}

#[derive(Default)]
struct Sections<'a> {
    parts: Vec<(usize, &'a [u8])>,
    end: usize,
}

impl<'a> Sections<'a> {
    /// Where the values start, in elements of their own type.
    fn add<T: Pod>(&mut self, values: Option<&'a [T]>) -> u32 {
        let Some(values) = values else { return gpu::NONE };
        let start = self.end.next_multiple_of(size_of::<T>());
        self.parts.push((start, cast_slice(values)));
        self.end = start + size_of_val(values);
        (start / size_of::<T>()) as u32
    }
}
