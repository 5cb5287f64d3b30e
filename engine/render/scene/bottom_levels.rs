//! An acceleration structure for each mesh of a scene, built as far as each frame has time for.

use super::{gpu_mesh::GpuMesh, table::Table};
use crate::{
    Result,
    render::scratch::Scratch,
    vulkan::{Buffer, Memory, Recorder, Shapes, Structure},
};
use glam::UVec2;
use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Weak},
};

/// The triangles that a realtime frame builds, beyond its first mesh: a millisecond or two.
const FRAME_BUDGET: u64 = 1 << 18;
/// Starting a build costs about as much as this many triangles do.
const MESH_COST: u64 = 1024;
/// Builds that need more scratch memory than this together take turns.
const SCRATCH_BYTES: u64 = 128 << 20;

/// What all scenes share.
pub(super) struct Builder {
    /// Those of rigid meshes, by the id of their upload.
    built: HashMap<u64, Weak<Structure>>,
    pub scratch: Scratch,
    /// What is left of this frame's; `None` in a complete frame.
    budget: Option<u64>,
    pub builds: u64,
}

impl Builder {
    pub fn new() -> Self {
        let scratch = Scratch::new("scratch for acceleration structures", Memory::Rays);
        Self { built: HashMap::new(), scratch, budget: None, builds: 0 }
    }

    pub fn begin_frame(&mut self, complete: bool) {
        self.budget = (!complete).then_some(FRAME_BUDGET);
        self.scratch.forget_peak();
    }

    pub fn build(&mut self, recorder: &mut Recorder, mut jobs: &[(&Structure, Shapes<'_>)]) -> Result<()> {
        while !jobs.is_empty() {
            let totals = jobs.iter().scan(0, |total, (structure, _)| {
                *total += structure.scratch_bytes();
                Some(*total)
            });
            let fitting = totals.enumerate().take_while(|&(index, total)| index == 0 || total <= SCRATCH_BYTES);
            let (last, bytes) = fitting.last().unwrap_or_default();
            let scratch = self.scratch.fit(recorder.device(), bytes)?;
            recorder.pass("build structures");
            recorder.build(&jobs[..=last], scratch);
            (jobs, self.builds) = (&jobs[last + 1..], self.builds + last as u64 + 1);
        }
        Ok(())
    }
}

pub(super) struct BottomLevels {
    /// By mesh slot, each with the id of its upload and whether that is deformed.
    structures: HashMap<usize, (Arc<Structure>, (u64, bool))>,
    /// The slots whose meshes have changed since they were built.
    pub stale: BTreeSet<usize>,
    pub addresses: Table<UVec2>,
}

impl BottomLevels {
    pub fn new(slot_count: usize) -> Self {
        let addresses = Table::in_memory("the scene's bottom levels", Memory::Table);
        Self { structures: HashMap::new(), stale: (0..slot_count).collect(), addresses }
    }

    /// `mesh_in` gives a slot's mesh, and its deformed copy if it has one. Returns whether anything changed.
    pub fn update<'a>(
        &mut self,
        recorder: &mut Recorder,
        builder: &mut Builder,
        mesh_in: impl Fn(usize) -> Option<(&'a GpuMesh, Option<&'a Buffer>)>,
    ) -> Result<bool> {
        let (stale, mut jobs) = (std::mem::take(&mut self.stale), Vec::new());
        for &slot in &stale {
            let old = self.structures.remove(&slot);
            self.addresses.set(slot, UVec2::ZERO);
            let Some((mesh, posed)) = mesh_in(slot).filter(|(mesh, _)| mesh.has_faces()) else { continue };
            let (shapes, source) = (mesh.shapes(posed), (mesh.id, posed.is_some()));
            let shared = builder.built.get(&mesh.id).and_then(Weak::upgrade).filter(|_| posed.is_none());
            let is_built = shared.is_some();
            // One that is being deformed must keep up with what is drawn, whatever that costs.
            let structure = match shared.or(old.filter(|(_, was)| *was == source).map(|(structure, _)| structure)) {
                Some(structure) => structure,
                None if builder.budget == Some(0) => {
                    self.stale.insert(slot);
                    continue;
                }
                None => {
                    let cost = u64::from(mesh.header.own_triangles) + MESH_COST;
                    builder.budget = builder.budget.map(|budget| budget.saturating_sub(cost));
                    Arc::new(Structure::new(recorder.device(), "a mesh's bottom level", shapes)?)
                }
            };
            jobs.extend((!is_built).then(|| (structure.clone(), shapes, source)));
            self.addresses.set(slot, structure.address());
            self.structures.insert(slot, (structure, source));
        }
        builder
            .build(recorder, &jobs.iter().map(|(structure, shapes, _)| (&**structure, *shapes)).collect::<Vec<_>>())?;
        for (structure, _, (id, _)) in jobs.iter().filter(|(_, _, (_, is_posed))| !is_posed) {
            if builder.built.len() == builder.built.capacity() {
                builder.built.retain(|_, structure| structure.strong_count() > 0);
            }
            builder.built.insert(*id, Arc::downgrade(structure));
        }
        if !stale.is_empty() || !self.addresses.is_flushed() {
            recorder.pass("upload");
            self.addresses.flush(recorder)?;
        }
        Ok(!stale.is_empty())
    }
}
