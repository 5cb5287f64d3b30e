//! Finds the objects that lie on each other, which a depth test alone does not keep in order.
//!
//! - **Layers** are surfaces with a small gap between them, such as clothes on a body. A level of detail may be a pixel off,
//!   which at a distance is more than that gap. So both get a limit on their error, and then cannot pass through each other.
//! - **Coplanar** surfaces, such as a poster on a wall, would fight over their pixels as rounding has it. So each gets a rank,
//!   by which triangle setup moves it towards the eye. A translucent one is above an opaque one, then the smaller object is
//!   above the larger, and then the one with the later slot is above.
//!
//! Both follow from the snapshot alone. A complete frame waits for them. A realtime frame leaves a large change to a
//! background thread and keeps the last answers meanwhile, which still hold for objects that move together.

mod bvh;
mod contact;
mod entry;
mod rules;
mod search;
mod surface;

pub(super) use contact::own_lod_limit;
pub(super) use search::SharedSurfaces;

use super::{residency::background_pool, resident_table::ResidentTable};
use crate::{
    Result,
    render::gpu,
    snapshot::Snapshot,
    vulkan::{Buffer, Recorder},
};
use bytemuck::Zeroable;
use search::Search;
use std::{
    collections::BTreeMap,
    sync::mpsc,
    time::{Duration, Instant},
};

/// The most objects that a realtime frame looks at itself: in a scene's first frame, and in a later one.
const FIRST_BUDGET: usize = 4096;
const FRAME_BUDGET: usize = 128;
/// A search that took longer than this is not made on the frame's thread the next time.
const FRAME_TIME: Duration = Duration::from_micros(500);
/// While a scene keeps changing, searches in the background rest for this many times as long as they run.
const REST: u32 = 20;

struct Finished {
    search: Search,
    overlaps: BTreeMap<u32, gpu::Overlap>,
    took: Duration,
}

enum State {
    Idle(Search),
    Searching(mpsc::Receiver<Finished>),
}

pub(super) struct Overlaps {
    state: State,
    /// How long the last search took, and when it was taken in.
    last: Option<(Duration, Instant)>,
    slots: Vec<u32>,
    table: ResidentTable<gpu::Overlap>,
    pub has_coplanar: bool,
    /// Whether the scene is at rest or new, and its answers are still to come.
    pub is_pending: bool,
}

fn run(mut search: Search, snapshot: &Snapshot, shared: &SharedSurfaces) -> Finished {
    let started = Instant::now();
    search.update(snapshot, shared);
    Finished { overlaps: rules::overlaps(&search), search, took: started.elapsed() }
}

impl Overlaps {
    pub fn new() -> Self {
        let table = ResidentTable::new("the scene's overlaps");
        let state = State::Idle(Search::default());
        Self { state, last: None, slots: Vec::new(), table, has_coplanar: false, is_pending: false }
    }

    /// `is_at_rest` says whether the objects are as they were in the last update.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        snapshot: &Snapshot,
        shared: &SharedSurfaces,
        is_complete: bool,
        is_at_rest: bool,
    ) -> Result<()> {
        if let State::Searching(receiver) = &self.state {
            let finished = if is_complete { receiver.recv().ok() } else { receiver.try_recv().ok() };
            finished.into_iter().for_each(|finished| self.take_in(finished));
        }
        if let State::Idle(search) = &mut self.state
            && search.is_up_to_date(snapshot)
        {
            // An older snapshot would keep its textures and environments alive.
            search.snapshot = snapshot.clone();
        } else if let State::Idle(search) = &mut self.state {
            let budget = if self.last.is_none() { FIRST_BUDGET } else { FRAME_BUDGET };
            let was_slow = self.last.is_some_and(|(took, _)| took > FRAME_TIME);
            let is_quick = !was_slow && search.cost_of(snapshot, budget) <= budget;
            let has_rested = is_at_rest || self.last.is_none_or(|(took, ended)| ended.elapsed() > took * REST);
            match background_pool().filter(|_| !is_complete && !is_quick) {
                None => {
                    let finished = run(std::mem::take(search), snapshot, shared);
                    self.take_in(finished);
                }
                Some(pool) if has_rested => {
                    let (sender, receiver) = mpsc::channel();
                    let search = std::mem::take(search);
                    let snapshot = snapshot.clone();
                    let shared = shared.clone();
                    pool.spawn_fifo(move || drop(sender.send(run(search, &snapshot, &shared))));
                    self.state = State::Searching(receiver);
                }
                Some(_) => {}
            }
        }
        self.is_pending = matches!(self.state, State::Searching(_)) && (is_at_rest || self.last.is_none());
        if self.table.is_flushed() { Ok(()) } else { self.table.flush(recorder) }
    }

    fn take_in(&mut self, Finished { search, overlaps, took }: Finished) {
        for slot in self.slots.drain(..).filter(|slot| !overlaps.contains_key(slot)) {
            self.table.set(slot as usize, Zeroable::zeroed());
        }
        for (&slot, &overlap) in &overlaps {
            self.table.set(slot as usize, overlap);
            self.slots.push(slot);
        }
        self.has_coplanar = overlaps.values().any(|overlap| overlap.rank > 0.0);
        self.state = State::Idle(search);
        self.last = Some((took, Instant::now()));
    }

    /// The slots from this one on have no overlap, and may have no row in the table.
    pub fn count(&self) -> u32 {
        self.slots.last().map_or(0, |last| last + 1)
    }

    pub fn rows(&self) -> &[gpu::Overlap] {
        &self.table.values()[..self.count() as usize]
    }

    pub fn buffer(&self) -> &Buffer {
        self.table.buffer()
    }
}
