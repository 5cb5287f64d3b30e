//! The broad phase: keeps the contacts between a snapshot's objects, and looks again only around those that change.

use super::{
    bvh::{Bvh, touch},
    contact::{Contact, Placed, find_contact, has_levels},
    entry::{Entry, entries_in, entry_of, is_translucent, object_and_material},
    surface::Surface,
};
use crate::{
    assets::Bounds,
    snapshot::{CHUNK, Snapshot},
};
use parking_lot::Mutex;
use rayon::prelude::*;
use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    ops::ControlFlow,
    sync::{Arc, Weak},
};

/// So that a heap of objects in one place cannot take quadratic time, each looks at this many larger ones at most, and keeps
/// the nearest in size.
const MAX_NEIGHBOURS: usize = 256;
const MAX_CONTACTS: usize = 16;
/// Fewer items are not worth handing to another thread.
const ITEMS_PER_THREAD: usize = 64;

/// The surfaces that some search holds, by mesh version, so that scenes share them.
#[derive(Clone, Default)]
pub(in crate::render::scene) struct SharedSurfaces(Arc<Mutex<HashMap<u64, Weak<Surface>>>>);

#[derive(Default)]
pub(super) struct Search {
    pub snapshot: Snapshot,
    chunk_bounds: Vec<Bounds>,
    /// By the slot of the smaller object, with that of the larger.
    pub contacts: BTreeMap<u32, Vec<(u32, Contact)>>,
    /// By mesh version.
    surfaces: HashMap<u64, Arc<Surface>>,
}

fn tree_of(entries: &[Entry]) -> Bvh {
    Bvh::new(0..entries.len() as u32, |index| entries[index as usize].bounds)
}

impl Search {
    /// Whether nothing that contacts depend on differs from the last update.
    pub fn is_up_to_date(&self, now: &Snapshot) -> bool {
        self.snapshot.0.chunks.is_same(&now.0.chunks)
            && self.changed_meshes(now).is_empty()
            && self.changed_materials(now).is_empty()
    }

    /// About how many objects an update would look at, or as much work in preparing meshes. It stops counting at `enough`.
    pub fn cost_of(&self, now: &Snapshot, enough: usize) -> usize {
        let meshes = self.changed_meshes(now).into_iter().filter_map(|slot| now.0.assets.meshes.get(slot as usize));
        let triangles: usize = meshes.map(|mesh| mesh.version.value.triangle_count()).sum();
        let chunks = now.0.chunks.differences(&self.snapshot.0.chunks, Arc::ptr_eq).take(enough.div_ceil(CHUNK) + 1);
        triangles / 16 + chunks.count() * CHUNK
    }

    fn changed_meshes(&self, now: &Snapshot) -> HashSet<u32> {
        let before = &self.snapshot.0.assets;
        let replaced = now.0.assets.meshes.differences(&before.meshes, |a, b| a.version.id == b.version.id);
        let posed = now.0.assets.poses.differences(&before.poses, Arc::ptr_eq);
        let moved = posed.chain(now.0.assets.movers.differences(&before.movers, |_, _| true));
        replaced
            .chain(moved.filter(|&slot| before.is_moved(slot) != now.0.assets.is_moved(slot)))
            .map(|slot| slot as u32)
            .collect()
    }

    fn changed_materials(&self, now: &Snapshot) -> HashSet<u32> {
        let changed = now.0.assets.materials.differences(&self.snapshot.0.assets.materials, |a, b| {
            let [a, b] = [a, b].map(|entry| &*entry.version.value);
            a.double_sided == b.double_sided && is_translucent(a) == is_translucent(b)
        });
        changed.map(|slot| slot as u32).collect()
    }

    /// In ascending order.
    fn changed_slots(&self, now: &Snapshot) -> Vec<u32> {
        let before = &self.snapshot.0;
        // An asset in a slot that was empty can be used only by objects that have changed themselves.
        let mut meshes = self.changed_meshes(now);
        meshes.retain(|&slot| {
            before.assets.meshes.get(slot as usize).and(now.0.assets.meshes.get(slot as usize)).is_some()
        });
        let mut materials = self.changed_materials(now);
        materials.retain(|&slot| {
            before.assets.materials.get(slot as usize).and(now.0.assets.materials.get(slot as usize)).is_some()
        });
        let chunks: Vec<usize> = if meshes.is_empty() && materials.is_empty() {
            now.0.chunks.differences(&before.chunks, Arc::ptr_eq).collect()
        } else {
            (0..now.0.chunks.capacity().max(before.chunks.capacity())).collect()
        };
        let has_changed = |&slot: &usize| {
            let object = now.0.slot(slot);
            object != before.slot(slot)
                || object.is_some_and(|object| meshes.contains(&object.mesh) || materials.contains(&object.material))
        };
        let slots = chunks.into_iter().flat_map(|chunk| chunk * CHUNK..(chunk + 1) * CHUNK);
        slots.filter(has_changed).map(|slot| slot as u32).collect()
    }

    pub fn update(&mut self, now: &Snapshot, shared: &SharedSurfaces) {
        let changed = self.changed_slots(now);
        let before = std::mem::replace(&mut self.snapshot, now.clone());
        self.chunk_bounds.resize(now.0.chunks.capacity(), Bounds::EMPTY);
        for slots in changed.chunk_by(|a, b| *a as usize / CHUNK == *b as usize / CHUNK) {
            let chunk = slots[0] as usize / CHUNK;
            if let Some(bounds) = self.chunk_bounds.get_mut(chunk) {
                *bounds = entries_in(now, chunk).map(|entry| entry.bounds).fold(Bounds::EMPTY, Bounds::union);
            }
        }
        changed.iter().for_each(|slot| _ = self.contacts.remove(slot));

        // A contact belongs to the smaller object. So those that are smaller than a changed one, and touch it where it is or
        // where it was, look again too.
        let slots: usize = self.chunk_bounds.iter().filter(|bounds| !bounds.is_empty()).count() * CHUNK;
        if changed.len() * 4 >= slots {
            let all = self.entries_near(None);
            self.contacts.clear();
            return self.find_contacts(&all, &all, shared);
        }
        let places = Vec::from_iter(
            [&before, now].into_iter().flat_map(|snapshot| changed.iter().filter_map(|&slot| entry_of(snapshot, slot))),
        );
        let largest = places.iter().map(|entry| entry.size).fold(0.0, f64::max);
        let mut dirty = self.entries_near(Some(&places));
        dirty.retain(|entry| entry.size <= largest * 1.001);
        let neighbours = self.entries_near(Some(&dirty));
        self.find_contacts(&dirty, &neighbours, shared);
    }

    /// Those that touch any of `others`, or else all.
    fn entries_near(&self, others: Option<&[Entry]>) -> Vec<Entry> {
        let others = others.map(|others| (others, tree_of(others)));
        let is_near = |bounds: &Bounds| {
            others.as_ref().is_none_or(|(others, tree)| {
                let stop_at = |index| {
                    if touch(&others[index as usize].bounds, bounds) {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    }
                };
                tree.visit(|node| touch(node, bounds), stop_at).is_break()
            })
        };
        let chunks = Vec::from_iter(
            (0..self.chunk_bounds.len())
                .filter(|&chunk| !self.chunk_bounds[chunk].is_empty() && is_near(&self.chunk_bounds[chunk])),
        );
        let in_chunk = |&chunk: &usize| entries_in(&self.snapshot, chunk).filter(|entry| is_near(&entry.bounds));
        if chunks.len() < ITEMS_PER_THREAD {
            return chunks.iter().flat_map(in_chunk).collect();
        }
        chunks.par_iter().flat_map_iter(in_chunk).collect()
    }

    fn find_contacts(&mut self, dirty: &[Entry], neighbours: &[Entry], shared: &SharedSurfaces) {
        self.hold_surfaces(neighbours, shared);
        let tree = tree_of(neighbours);
        let contacts_of = |small: &Entry| {
            let mut larger: Vec<&Entry> = Vec::new();
            let _ = tree.visit(
                |node| touch(node, &small.bounds),
                |index| {
                    let other = &neighbours[index as usize];
                    larger.extend(
                        (touch(&other.bounds, &small.bounds) && other.order() < small.order()).then_some(other),
                    );
                    if larger.len() < MAX_NEIGHBOURS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                },
            );
            larger.sort_by_cached_key(|other| Reverse(other.order()));
            let small = self.placed(small);
            let contact = |large: &Entry| Some((large.slot, find_contact(&small, &self.placed(large))?));
            Vec::from_iter(larger.into_iter().filter_map(contact).take(MAX_CONTACTS))
        };
        let found: Vec<_> = if dirty.len() < 2 * ITEMS_PER_THREAD {
            dirty.iter().map(contacts_of).collect()
        } else {
            dirty.par_iter().with_min_len(ITEMS_PER_THREAD).map(contacts_of).collect()
        };
        for (entry, contacts) in dirty.iter().zip(found) {
            if contacts.is_empty() {
                self.contacts.remove(&entry.slot);
            } else {
                self.contacts.insert(entry.slot, contacts);
            }
        }
    }

    /// Makes the surfaces that these entries lack, and lets go of those whose meshes are gone.
    fn hold_surfaces(&mut self, entries: &[Entry], shared: &SharedSurfaces) {
        let meshes = &self.snapshot.0.assets.meshes;
        if self.surfaces.len() > meshes.capacity() {
            let current: HashSet<u64> = meshes.iter().map(|(_, mesh)| mesh.version.id).collect();
            self.surfaces.retain(|version, _| current.contains(version));
        }
        let slots: HashSet<u32> =
            entries.iter().map(|entry| object_and_material(&self.snapshot, entry.slot).0.mesh).collect();
        for mesh in slots.into_iter().filter_map(|slot| meshes.get(slot as usize)) {
            self.surfaces.entry(mesh.version.id).or_insert_with(|| {
                let known = shared.0.lock().get(&mesh.version.id).and_then(Weak::upgrade);
                known.unwrap_or_else(|| {
                    let surface = Arc::new(Surface::new(&mesh.version.value));
                    let mut shared = shared.0.lock();
                    if shared.len() == shared.capacity() {
                        shared.retain(|_, surface| surface.strong_count() > 0);
                    }
                    shared.insert(mesh.version.id, Arc::downgrade(&surface));
                    surface
                })
            });
        }
    }

    fn placed(&self, entry: &Entry) -> Placed<'_> {
        let (object, material) = object_and_material(&self.snapshot, entry.slot);
        let version =
            &self.snapshot.0.assets.meshes.get(object.mesh as usize).expect("objects keep their meshes").version;
        Placed {
            mesh: &version.value,
            surface: &self.surfaces[&version.id],
            transform: object.transform(),
            size: entry.size,
            is_double_sided: material.double_sided,
            has_levels: has_levels(&version.value),
        }
    }
}
