//! A mesh on the GPU: one buffer of meshlets, triangles and vertex attributes.

use super::{object_bounds::MeshBounds, overlaps, residency::Upload};
use crate::{
    Error, Result,
    assets::{
        Bounds, Mesh,
        closure::Closure,
        meshlets::{Meshlet, Meshlets},
        unique_id,
    },
    render::gpu,
    vulkan::{Buffer, BuildInput, Device, Memory, Recorder},
};
use bytemuck::{Pod, Zeroable, cast_slice};
use glam::Vec3;
use std::sync::Arc;

/// A mesh in a single buffer: the meshlets, the triangles in meshlet order, and then each
/// vertex attribute.
pub(super) struct GpuMesh {
    pub header: gpu::Mesh,
    pub extent: MeshExtent,
    pub deformation: DeformationLayout,
    pub buffer: Buffer,
    /// Unique to this upload.
    pub id: u64,
}

/// The offsets of a mesh's skinning and morph target data, which follow the `drawn_bytes` that drawing reads.
pub(super) struct DeformationLayout {
    pub drawn_bytes: u64,
    pub vertex_count: u32,
    pub influence_sets: u32,
    pub joints: u32,
    pub weights: u32,
    pub targets: Vec<gpu::ActiveTarget>,
}

/// The bounds and counts of a mesh, which are added up for each chunk of instances.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct MeshExtent {
    pub bounds: MeshBounds,
    /// Of all its levels of detail together, of the finest, and of the coarsest.
    pub triangles: u32,
    pub finest_triangles: u32,
    pub coarsest_triangles: u32,
    pub groups: u32,
}

impl GpuMesh {
    pub fn has_faces(&self) -> bool {
        self.header.corners == 3 && self.extent.triangles > 0
    }

    /// The BLAS input for the full-detail triangles, without the coarser LODs. It reads `posed` if the mesh is
    /// deformed.
    pub fn blas_input<'a>(&'a self, posed: Option<&'a Buffer>) -> BuildInput<'a> {
        BuildInput::Triangles {
            buffer: posed.unwrap_or(&self.buffer),
            positions: self.header.positions,
            vertex_count: self.deformation.vertex_count,
            indices: self.header.triangles,
            count: self.header.own_triangles.min(self.extent.triangles),
            is_deformed: posed.is_some(),
        }
    }
}

/// A mesh in staging memory, laid out as it will be on the GPU.
pub(super) struct StagedMesh {
    header: gpu::Mesh,
    extent: MeshExtent,
    deformation: DeformationLayout,
    staging: Buffer,
}

impl Upload for GpuMesh {
    type Asset = Mesh;
    /// Whether to build levels of detail (LODs).
    type Options = bool;
    type Staged = StagedMesh;

    fn cost(mesh: &Mesh) -> usize {
        // Building meshlets and LODs takes about as long per triangle as copying 2,048 bytes.
        mesh.indices().len() / 3 * 2048 + mesh.positions().len() * 48
    }

    fn stage(device: &Arc<Device>, mesh: &Mesh, builds_lods: bool) -> Result<Self::Staged> {
        let Meshlets { meshlets, triangles } = Meshlets::build(mesh, gpu::MESHLET_TRIANGLES as usize, builds_lods);
        let bounds = if triangles.is_empty() { Bounds::default() } else { mesh.bounds() };
        let parent_lods = meshlets.iter().map(|meshlet| meshlet.parent_lod).filter(|parent| parent.error.is_finite());
        let lod_radius = parent_lods
            .map(|parent| parent.center.distance(bounds.center().as_vec3()) + parent.radius)
            .fold(0.0, f32::max);
        let meshlets = encode_meshlets(meshlets);
        let closure = Closure::of(mesh);
        let groups = (meshlets.len() as u32).div_ceil(gpu::GROUP_MESHLETS);

        let mut sections = Sections::default();
        sections.add(Some(&meshlets));
        let (center, half_size) = encode_box(bounds);
        let header = gpu::Mesh {
            center,
            half_size,
            meshlet_count: meshlets.len() as u32,
            lod_radius: lod_radius * 1.001,
            own_triangles: (mesh.indices().len() / mesh.topology().corners()) as u32,
            all_triangles: triangles.len() as u32,
            triangles: sections.add(Some(&triangles)),
            positions: sections.add(Some(mesh.positions())),
            previous_positions: gpu::NONE,
            normals: sections.add(mesh.normals()),
            uvs: [mesh.uvs(), mesh.second_uvs()].map(|uvs| sections.add(uvs)),
            tangents: sections.add(mesh.tangents()),
            colors: sections.add(mesh.colors()),
            corners: mesh.topology().corners() as u32,
            is_closed: closure.is_closed.into(),
            is_solid: closure.is_solid.into(),
            lod_limit: if builds_lods { overlaps::own_lod_limit(mesh) } else { Zeroable::zeroed() },
            storage: gpu::NONE,
        };
        let deformation = add_deformation(&mut sections, mesh);
        let max_bytes = device.info().capabilities.max_buffer_bytes;
        Error::check_limit("a mesh", sections.end as u64, "bytes in a storage buffer on this device", max_bytes)?;
        let mut staging = Buffer::new(device, "a mesh's upload", sections.end as u64, Memory::Host)?;
        for (start, bytes) in sections.parts {
            staging.bytes_mut()[start..start + bytes.len()].copy_from_slice(bytes);
        }
        let roots = meshlets.iter().filter(|meshlet| meshlet.parent_error.is_infinite());
        let extent = MeshExtent {
            bounds: bounds.into(),
            triangles: header.all_triangles,
            finest_triangles: header.own_triangles,
            coarsest_triangles: roots.map(|meshlet| meshlet.triangle_count).sum(),
            groups,
        };
        Ok(StagedMesh { header, extent, deformation, staging })
    }

    fn commit(recorder: &mut Recorder, staged: Self::Staged) -> Result<Self> {
        let StagedMesh { header, extent, deformation, staging } = staged;
        let buffer = Buffer::new(recorder.device(), "a mesh", staging.size(), Memory::Geometry)?;
        recorder.copy_buffer(&staging, 0..staging.size(), &buffer, 0);
        Ok(Self {
            header: gpu::Mesh { storage: buffer.index(), previous_positions: header.positions, ..header },
            extent,
            deformation,
            buffer,
            id: unique_id(),
        })
    }
}

/// Returns a box's centre and half size in f32. The size is padded for rounding in the centre and in deformed vertices.
pub(super) fn encode_box(bounds: Bounds) -> (Vec3, Vec3) {
    (bounds.center().as_vec3(), (bounds.size() / 2.0 + bounds.center().abs() * 1e-6).as_vec3())
}

fn add_deformation<'a>(sections: &mut Sections<'a>, mesh: &'a Mesh) -> DeformationLayout {
    let drawn_bytes = sections.end as u64;
    let deformation = mesh.deformation();
    // The sets of joint influences are contiguous, so only the first one's offset is kept.
    let joints = deformation.influences.iter().map(|set| sections.add(Some(&set.joints))).min();
    let weights = deformation.influences.iter().map(|set| sections.add(Some(&set.weights))).min();
    let targets = deformation.targets.iter().map(|target| gpu::ActiveTarget {
        weight: 0.0,
        positions: sections.add(target.positions.as_deref()),
        normals: sections.add(target.normals.as_deref()),
        tangents: sections.add(target.tangents.as_deref()),
    });
    DeformationLayout {
        drawn_bytes,
        vertex_count: mesh.positions().len() as u32,
        influence_sets: deformation.influences.len() as u32,
        joints: joints.unwrap_or(gpu::NONE),
        weights: weights.unwrap_or(gpu::NONE),
        targets: targets.collect(),
    }
}

fn encode_meshlets(meshlets: Vec<Meshlet>) -> Vec<gpu::Meshlet> {
    let encode = |min_later_error: &mut f32, meshlet: Meshlet| {
        let Meshlet { center, radius, cone_axis, cone_cutoff, triangles, lod, parent_lod } = meshlet;
        *min_later_error = min_later_error.min(lod.error);
        Some(gpu::Meshlet {
            center,
            radius,
            cone_axis,
            cone_cutoff,
            first_triangle: triangles.start,
            triangle_count: triangles.len() as u32,
            error: lod.error,
            parent_error: parent_lod.error,
            lod_bounds: lod.center.extend(lod.radius).into(),
            parent_bounds: parent_lod.center.extend(parent_lod.radius).into(),
            min_later_error: *min_later_error,
            padding: [0; 3],
        })
    };
    let mut encoded: Vec<_> = meshlets.into_iter().rev().scan(f32::INFINITY, encode).collect();
    encoded.reverse();
    encoded
}

/// Lays out arrays one after another in a buffer.
#[derive(Default)]
struct Sections<'a> {
    parts: Vec<(usize, &'a [u8])>,
    end: usize,
}

impl<'a> Sections<'a> {
    /// Appends a section, and returns its offset in elements of `T`. Returns `gpu::NONE` if there are no values.
    fn add<T: Pod>(&mut self, values: Option<&'a [T]>) -> u32 {
        let Some(values) = values else { return gpu::NONE };
        let start = self.end.next_multiple_of(size_of::<T>());
        self.parts.push((start, cast_slice(values)));
        self.end = start + size_of_val(values);
        (start / size_of::<T>()) as u32
    }
}
