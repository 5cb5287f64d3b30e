//! Turns a snapshot's objects into the instances that shaders read, and adds up their bounds and counts.

use super::{gpu_mesh::MeshExtent, grid::Grid, ground::Silhouette, object_bounds::ObjectBounds};
use crate::{
    assets::Bounds,
    prefetch::{prefetch, prefetch_beyond},
    render::gpu,
    snapshot::{CHUNK, Chunk, Object, ShadowCasting},
};
use bytemuck::Zeroable;

const _: () = assert!(CHUNK == gpu::CHUNK_SIZE as usize);

/// How much some instances give one view to draw, if none is culled.
#[derive(Clone, Copy, Default)]
pub(in crate::render) struct DrawLoad {
    pub groups: u64,
    /// At the finest level of detail, and at the coarsest.
    pub finest_triangles: u64,
    pub coarsest_triangles: u64,
}

impl DrawLoad {
    pub(super) fn of_mesh(mesh: &MeshExtent) -> Self {
        Self {
            groups: mesh.groups.into(),
            finest_triangles: mesh.finest_triangles.into(),
            coarsest_triangles: mesh.coarsest_triangles.into(),
        }
    }

    /// The greater of each count.
    pub fn max(self, other: Self) -> Self {
        Self {
            groups: self.groups.max(other.groups),
            finest_triangles: self.finest_triangles.max(other.finest_triangles),
            coarsest_triangles: self.coarsest_triangles.max(other.coarsest_triangles),
        }
    }
}

impl std::ops::Add for DrawLoad {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            groups: self.groups + other.groups,
            finest_triangles: self.finest_triangles + other.finest_triangles,
            coarsest_triangles: self.coarsest_triangles + other.coarsest_triangles,
        }
    }
}

/// The bounds and totals of the instances in a chunk or a page.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    pub bounds: Bounds,
    pub triangles: u64,
    pub load: DrawLoad,
    /// A filter of the mesh slots in use: bit `slot % 64` is set for each.
    pub meshes: u64,
    /// The number of objects that are not drawn because their transforms are degenerate.
    pub degenerate: u64,
    pub widest: Silhouette,
}

impl Summary {
    pub fn merge(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            triangles: self.triangles + other.triangles,
            load: self.load + other.load,
            meshes: self.meshes | other.meshes,
            degenerate: self.degenerate + other.degenerate,
            widest: self.widest.wider(other.widest),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Drawn {
    No,
    Plain,
    Mirrored,
}

/// Where everything moves, this is much of a frame. It has two loops, since one would not keep its values in registers.
pub(super) fn encode_chunk(out: &mut gpu::Chunk, chunk: &Chunk, meshes: &[MeshExtent], grid: Grid) -> Summary {
    let mut summary = Summary::default();
    let mut drawn = [Drawn::No; CHUNK];
    for slot in 0..CHUNK {
        prefetch_beyond(&chunk[slot]);
        prefetch(&out.instances[slot]);
        let Some(object) = &chunk[slot] else { continue };
        summary.meshes |= 1 << (object.mesh % 64);
        let mesh = meshes.get(object.mesh as usize).filter(|mesh| mesh.triangles > 0);
        let Some(placed) = mesh.and_then(|mesh| ObjectBounds::of(object, &mesh.bounds)) else {
            summary.degenerate += u64::from(object.is_degenerate());
            continue;
        };
        drawn[slot] = if placed.is_mirrored { Drawn::Mirrored } else { Drawn::Plain };
        summary.bounds = summary.bounds.union(placed.bounds);
        summary.widest.include(slot as u32, placed.half_size * 2.0);
    }
    let mut layers = 0;
    for slot in 0..CHUNK {
        // This can overflow only in a scene that `Instances::update` rejects before it is drawn.
        out.first_triangles[slot] = summary.triangles as u32;
        let Some(object) = chunk[slot].as_ref().filter(|_| drawn[slot] != Drawn::No) else {
            out.instances[slot] = Zeroable::zeroed();
            continue;
        };
        out.instances[slot] = encode_instance(object, drawn[slot] == Drawn::Mirrored, &grid);
        layers |= object.layers.0;
        let mesh = &meshes[object.mesh as usize];
        summary.triangles += u64::from(mesh.triangles);
        summary.load = summary.load + DrawLoad::of_mesh(mesh);
    }
    (out.cell, out.offset) = grid.locate(summary.bounds.center());
    out.layers = layers;
    out.half_size = (summary.bounds.size() / 2.0).as_vec3() + grid.cell_size() * 1e-6;
    summary
}

#[inline(always)]
pub(super) fn encode_instance(object: &Object, is_mirrored: bool, grid: &Grid) -> gpu::Instance {
    let Object { linear, mesh, material, .. } = *object;
    let (cell, offset) = grid.locate(object.translation);
    let visibility = match object.shadows {
        ShadowCasting::On => gpu::INSTANCE_SEEN | gpu::INSTANCE_CASTS,
        ShadowCasting::Off => gpu::INSTANCE_SEEN,
        ShadowCasting::Only => gpu::INSTANCE_CASTS,
    };
    let traced = if object.is_traced { gpu::INSTANCE_TRACED } else { 0 };
    let cut = if object.is_cut { gpu::INSTANCE_CUT } else { 0 };
    let flags = visibility | traced | cut | if is_mirrored { gpu::INSTANCE_MIRRORED } else { 0 };
    let x_axis = linear.x_axis;
    let y_axis = linear.y_axis;
    let z_axis = linear.z_axis;
    let layers = object.layers.0;
    gpu::Instance { x_axis, mesh, y_axis, material, z_axis, flags, offset, layers, cell, id: object.id() }
}
