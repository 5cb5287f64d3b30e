//! Builds a bottom-level acceleration structure (BLAS) for each mesh of a scene, within a per-frame budget.

use super::{gpu_mesh::GpuMesh, resident_table::ResidentTable};
use crate::{
    Result,
    render::graph::{BufferDesc, Graph, RESIDENT},
    vulkan::{AccelerationStructure, Access, Buffer, BuildJob, Memory, Work},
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

/// A refitted tree gets slower to trace as the mesh moves away from the pose that it was built for.
const MAX_REFITS: u32 = 64;
const SCRATCH: BufferDesc =
    BufferDesc { name: "acceleration structure scratch", memory: Memory::AccelerationStructure, binding: None };

/// Builds the acceleration structures of all scenes.
pub(super) struct Builder {
    /// The BLASes of rigid meshes, by `GpuMesh::id`, so that slots and scenes can share them.
    built: HashMap<u64, Weak<AccelerationStructure>>,
    /// The triangles left in this frame's budget. It is `None` in a complete frame, which has no limit.
    budget: Option<u64>,
    pub builds: u64,
    pub refits: u64,
}

impl Builder {
    pub fn new() -> Self {
        Self { built: HashMap::new(), budget: None, builds: 0, refits: 0 }
    }

    pub fn begin_frame(&mut self, complete: bool) {
        self.budget = (!complete).then_some(FRAME_BUDGET);
    }

    pub fn build(&mut self, graph: &mut Graph, mut jobs: &[BuildJob<'_>]) -> Result<()> {
        let max_bytes = graph.config().allowances.scratch_bytes;
        let max_work = graph.config().device.max_submission();
        while !jobs.is_empty() {
            // As many at once as fit the scratch memory and one submission. A build that exceeds either runs alone.
            let mut count = 0;
            let mut bytes = 0;
            let mut work = Work::default();
            for BuildJob { structure, .. } in jobs {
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
            let refits = jobs[..count].iter().filter(|job| job.refits).count();
            self.refits += refits as u64;
            self.builds += (count - refits) as u64;
            jobs = &jobs[count..];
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
    /// How often each slot's BLAS has been refitted since it was built, if at all.
    refits: BTreeMap<usize, u32>,
    /// The slots whose meshes have changed since they were built.
    pub stale: BTreeSet<usize>,
    pub addresses: ResidentTable<UVec2>,
}

impl BlasTable {
    pub fn new(slot_count: usize) -> Self {
        let addresses = ResidentTable::in_memory("the scene's BLAS addresses", Memory::Bindless);
        Self { structures: BTreeMap::new(), refits: BTreeMap::new(), stale: (0..slot_count).collect(), addresses }
    }

    /// That of the first slot that has a BLAS, or 0.
    pub fn any_address(&self) -> UVec2 {
        self.structures.first_key_value().map_or(UVec2::ZERO, |(_, (structure, _))| structure.address())
    }

    /// Builds or refits the stale BLASes, and returns whether there were any. `mesh_in` returns a slot's mesh, and its deformed
    /// copy if it has one.
    pub fn update<'a>(
        &mut self,
        graph: &mut Graph,
        builder: &mut Builder,
        mesh_in: impl Fn(usize) -> Option<(&'a GpuMesh, Option<&'a Buffer>)>,
    ) -> Result<bool> {
        // The tree decides which of two triangles at one distance a ray hits, and a complete frame has to be repeatable.
        if graph.frame.complete {
            self.stale.extend(self.refits.keys());
        }
        let stale = std::mem::take(&mut self.stale);
        let mut jobs = Vec::new();
        for &slot in &stale {
            let old = self.structures.remove(&slot);
            let earlier_refits = self.refits.remove(&slot).unwrap_or(0);
            self.addresses.set(slot, UVec2::ZERO);
            let Some((mesh, posed)) = mesh_in(slot).filter(|(mesh, _)| mesh.has_faces()) else { continue };
            let input = mesh.blas_input(posed);
            let source = BlasSource { mesh: mesh.id, is_deformed: posed.is_some() };
            let shared = builder.built.get(&mesh.id).and_then(Weak::upgrade).filter(|_| posed.is_none());
            let is_built = shared.is_some();
            let own = old.filter(|(_, was)| *was == source).map(|(structure, _)| structure);
            // The limit differs a little between slots, so that a crowd is not built again all in one frame.
            let may_refit = earlier_refits < MAX_REFITS + slot as u32 % MAX_REFITS && !graph.frame.complete;
            let refits = own.is_some() && source.is_deformed && may_refit;
            self.refits.extend(refits.then_some((slot, earlier_refits + 1)));
            // A deforming mesh updates its existing BLAS regardless of the budget, so that rays match the raster image.
            let structure = match shared.or(own) {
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
            jobs.extend((!is_built).then(|| (structure.clone(), input, source, refits)));
            self.addresses.set(slot, structure.address());
            self.structures.insert(slot, (structure, source));
        }
        let builds = jobs.iter().map(|&(ref structure, input, _, refits)| BuildJob { structure, input, refits });
        builder.build(graph, &Vec::from_iter(builds))?;
        for (structure, _, source, _) in jobs.iter().filter(|(_, _, source, _)| !source.is_deformed) {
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
