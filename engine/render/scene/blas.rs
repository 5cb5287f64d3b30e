//! Builds a bottom-level acceleration structure (BLAS) for each mesh of a scene, within a per-frame budget.

use super::{gpu_mesh::GpuMesh, resident_table::ResidentTable};
use crate::{
    Result,
    render::graph::{BufferDesc, Graph, RESIDENT},
    vulkan::{AccelerationStructure, Access, Buffer, BuildInput, Memory, Work},
};
use glam::UVec2;
use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::{Arc, Weak},
};

/// The number of triangles that a realtime frame builds BLASes for, which takes a millisecond or two. The mesh that
/// crosses the budget is still built.
const FRAME_BUDGET: u64 = 1 << 18;
/// The fixed cost of one build, as an equivalent number of triangles.
const BUILD_OVERHEAD: u64 = 1024;

const SCRATCH: BufferDesc =
    BufferDesc { name: "acceleration structure scratch", memory: Memory::AccelerationStructure, binding: None };

/// Builds the acceleration structures of all scenes.
pub(super) struct Builder {
    /// The BLASes of rigid meshes, by `GpuMesh::id`, so that slots and scenes can share them.
    built: HashMap<u64, Weak<AccelerationStructure>>,
    /// The triangles left in this frame's budget. It is `None` in a complete frame, which has no limit.
    budget: Option<u64>,
    pub builds: u64,
}

impl Builder {
    pub fn new() -> Self {
        Self { built: HashMap::new(), budget: None, builds: 0 }
    }

    pub fn begin_frame(&mut self, complete: bool) {
        self.budget = (!complete).then_some(FRAME_BUDGET);
    }

    pub fn build(&mut self, graph: &mut Graph, mut jobs: &[(&AccelerationStructure, BuildInput<'_>)]) -> Result<()> {
        let max_bytes = graph.config().allowances.scratch_bytes;
        let max_work = graph.config().device.max_submission();
        while !jobs.is_empty() {
            // As many at once as fit the scratch memory and one submission. A build that exceeds either runs alone.
            let mut count = 0;
            let mut bytes = 0;
            let mut work = Work::default();
            for (structure, _) in jobs {
                work = work + structure.build_work();
                if count > 0 && (bytes + structure.scratch_bytes() > max_bytes || work > max_work) {
                    break;
                }
                bytes += structure.scratch_bytes();
                count += 1;
            }
            let scratch = graph.transient_buffer(SCRATCH, bytes)?;
            let mut pass = graph.pass("build acceleration structures");
            pass.write(&scratch);
            pass.access(RESIDENT, Access::Write);
            pass.transfer()?.build(&jobs[..count], &scratch);
            jobs = &jobs[count..];
            self.builds += count as u64;
        }
        Ok(())
    }
}

/// The mesh that a BLAS was sized for.
#[derive(Clone, Copy, PartialEq)]
struct BlasSource {
    /// The mesh's `GpuMesh::id`.
    mesh: u64,
    is_deformed: bool,
}

pub(super) struct BlasTable {
    /// By mesh slot.
    structures: BTreeMap<usize, (Arc<AccelerationStructure>, BlasSource)>,
    /// The slots whose meshes have changed since they were built.
    pub stale: BTreeSet<usize>,
    pub addresses: ResidentTable<UVec2>,
}

impl BlasTable {
    pub fn new(slot_count: usize) -> Self {
        let addresses = ResidentTable::in_memory("the scene's BLAS addresses", Memory::Bindless);
        Self { structures: BTreeMap::new(), stale: (0..slot_count).collect(), addresses }
    }

    /// That of the first slot that has a BLAS, or 0.
    pub fn any_address(&self) -> UVec2 {
        self.structures.first_key_value().map_or(UVec2::ZERO, |(_, (structure, _))| structure.address())
    }

    /// Builds the stale BLASes, and returns whether there were any. `mesh_in` returns a slot's mesh, and its deformed
    /// copy if it has one.
    pub fn update<'a>(
        &mut self,
        graph: &mut Graph,
        builder: &mut Builder,
        mesh_in: impl Fn(usize) -> Option<(&'a GpuMesh, Option<&'a Buffer>)>,
    ) -> Result<bool> {
        let stale = std::mem::take(&mut self.stale);
        let mut jobs = Vec::new();
        for &slot in &stale {
            let old = self.structures.remove(&slot);
            self.addresses.set(slot, UVec2::ZERO);
            let Some((mesh, posed)) = mesh_in(slot).filter(|(mesh, _)| mesh.has_faces()) else { continue };
            let input = mesh.blas_input(posed);
            let source = BlasSource { mesh: mesh.id, is_deformed: posed.is_some() };
            let shared = builder.built.get(&mesh.id).and_then(Weak::upgrade).filter(|_| posed.is_none());
            let is_built = shared.is_some();
            // A deforming mesh rebuilds its existing BLAS regardless of the budget, so that rays match the raster
            // image.
            let structure = match shared.or(old.filter(|(_, was)| *was == source).map(|(structure, _)| structure)) {
                Some(structure) => structure,
                None if builder.budget == Some(0) => {
                    self.stale.insert(slot);
                    continue;
                }
                None => {
                    let cost = u64::from(mesh.header.own_triangles) + BUILD_OVERHEAD;
                    builder.budget = builder.budget.map(|budget| budget.saturating_sub(cost));
                    Arc::new(AccelerationStructure::new(&graph.config().device, "a mesh's BLAS", input)?)
                }
            };
            jobs.extend((!is_built).then(|| (structure.clone(), input, source)));
            self.addresses.set(slot, structure.address());
            self.structures.insert(slot, (structure, source));
        }
        builder.build(graph, &jobs.iter().map(|(structure, input, _)| (&**structure, *input)).collect::<Vec<_>>())?;
        for (structure, _, source) in jobs.iter().filter(|(_, _, source)| !source.is_deformed) {
            if builder.built.len() == builder.built.capacity() {
                builder.built.retain(|_, structure| structure.strong_count() > 0);
            }
            builder.built.insert(source.mesh, Arc::downgrade(structure));
        }
        if !stale.is_empty() || !self.addresses.is_flushed() {
            self.addresses.flush(graph.upload_pass())?;
        }
        Ok(!stale.is_empty())
    }
}
