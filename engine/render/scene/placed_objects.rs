//! The objects that simulations place. A pass overwrites their instances, so the host uploads nothing as they move.

use super::{encoding::encode_instance, grid::Grid, resident_table::ResidentTable, simulations::Simulated};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Pass, folded},
        shaders,
    },
    snapshot::{CHUNK, Contents, Object},
    vulkan::{Memory, Recorder},
};
use bytemuck::Zeroable;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub(super) struct PlacedObjects {
    /// By object slot.
    rows: ResidentTable<gpu::PlacedObject>,
    /// Those that have any such object.
    pub chunks: BTreeSet<usize>,
    /// The grid that the rows are on, or `None` while there are none.
    grid: Option<Grid>,
    /// Of the simulations, when they were last applied.
    versions: Vec<u64>,
}

impl PlacedObjects {
    pub fn new() -> Self {
        let rows = ResidentTable::in_memory("the scene's simulated objects", Memory::Bindless);
        Self { rows, chunks: BTreeSet::new(), grid: None, versions: Vec::new() }
    }

    /// Returns whether they have to be placed again, other than because their instances were uploaded. `release` gets each slot
    /// that may have been placed, and is not now.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        [before, now]: [&Contents; 2],
        grid: Grid,
        placing: &BTreeMap<u64, Simulated>,
        mut release: impl FnMut(usize),
    ) -> Result<bool> {
        if placing.is_empty() {
            if self.grid.is_some() {
                self.chunks.iter().flat_map(|chunk| chunk * CHUNK..(chunk + 1) * CHUNK).for_each(release);
                *self = Self::new();
            }
            return Ok(false);
        }
        let mut stale = BTreeSet::from_iter(now.chunks.differences(&before.chunks, Arc::ptr_eq));
        if self.grid.replace(grid) != Some(grid) || !now.assets.movers.is_same(&before.assets.movers) {
            stale.extend(0..now.chunks.end());
        }
        for &chunk in &stale {
            let was_placed = self.chunks.remove(&chunk);
            for slot in chunk * CHUNK..(chunk + 1) * CHUNK {
                let row = now.slot(slot).and_then(|object| row_of(now, slot, object, &grid));
                self.chunks.extend(row.map(|_| chunk));
                if was_placed && row.is_none() {
                    release(slot);
                }
                if row.is_some() || was_placed && slot < self.rows.values().len() {
                    self.rows.set(slot, row.unwrap_or_else(Zeroable::zeroed));
                }
            }
        }
        let has_new_rows = !self.rows.is_flushed();
        self.rows.flush(recorder)?;
        let versions = Vec::from_iter(placing.values().map(|simulated| simulated.version));
        let has_advanced = std::mem::replace(&mut self.versions, versions) != self.versions;
        Ok(has_new_rows || has_advanced)
    }

    /// `pass` writes the scene, whose instances are in the buffer `chunks`.
    pub fn place(&self, pass: &mut Pass, chunks: u32, placing: &BTreeMap<u64, Simulated>) -> Result<()> {
        let Some((first, last)) = self.chunks.first().zip(self.chunks.last()) else { return Ok(()) };
        for (&handle_id, simulated) in placing {
            let constants = gpu::PlaceObjectsConstants {
                objects: self.rows.buffer().index(),
                first_slot: (first * CHUNK) as u32,
                end_slot: self.rows.values().len() as u32,
                simulation: key_of(handle_id),
                elements: simulated.elements,
                chunks,
            };
            pass.dispatch(shaders::PLACE_OBJECTS_COMP, &constants, folded((last + 1 - first) as u32))?;
        }
        Ok(())
    }
}

/// It is never 0.
fn key_of(handle_id: u64) -> u32 {
    (handle_id % u64::from(u32::MAX)) as u32 + 1
}

fn row_of(now: &Contents, slot: usize, object: &Object, grid: &Grid) -> Option<gpu::PlacedObject> {
    let entry = now.assets.movers.get(object.mesh as usize)?.simulation.as_ref()?;
    (entry.version.value.places_objects() && !object.is_degenerate()).then(|| gpu::PlacedObject {
        rest: encode_instance(object, object.linear.determinant() < 0.0, grid),
        simulation: key_of(entry.handle_id),
        element: now.shader_inputs.get(slot).map_or(0, |inputs| inputs.element),
    })
}
