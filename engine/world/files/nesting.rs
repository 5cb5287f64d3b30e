//! Decides where in the file each entity goes: among its parent's `children`, or at the top level with a `parent`.
//!
//! An entity stays where its file had it, as far as the order of siblings allows.

use super::{original::OriginalEntity, schema::EntityRecord, source::Source};
use crate::world::{ModelPart, World};
use hecs::Entity;
use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap, HashSet, VecDeque},
};

/// An entity is not newly nested below this depth.
const MAX_NEW_NESTING: usize = 12;
/// The deepest nesting that can be loaded.
const MAX_NESTING: usize = 32;

/// The original text of each entity that has one.
pub type Originals<'a> = HashMap<Entity, &'a OriginalEntity<'a>>;

/// An entity in its place in the file.
pub struct Placed<'a> {
    /// Its fields, without its children.
    pub record: EntityRecord,
    pub original: Option<&'a OriginalEntity<'a>>,
    pub children: Vec<Placed<'a>>,
}

/// Siblings that go in the top-level list, in their order.
struct Run {
    entities: VecDeque<Entity>,
    parent_id: Option<String>,
}

/// The file's top-level list. `source` is the file whose text is edited, and `record_of` gives an entity's components.
pub fn place<'a>(
    world: &'a World,
    roots: &[Entity],
    source: Option<&'a Source>,
    originals: &'a Originals<'a>,
    record_of: impl FnMut(Entity) -> Result<EntityRecord, String>,
) -> Result<Vec<Placed<'a>>, String> {
    let mut nester = Nester {
        world,
        source,
        originals,
        record_of,
        runs: Vec::new(),
        ready: BinaryHeap::new(),
        unclaimed_ids: originals.values().filter_map(|original| original.record.id.as_deref()).collect(),
        claimed_ids: HashSet::new(),
        last_number: 0,
    };
    nester.add_run(roots, None);
    let mut list = Vec::new();
    while let Some(Reverse((_, run))) = nester.ready.pop() {
        let Some(entity) = nester.runs[run].entities.pop_front() else { continue };
        let mut placed = nester.tree(entity, 1)?;
        placed.record.parent.clone_from(&nester.runs[run].parent_id);
        list.push(placed);
        nester.queue(run);
    }
    Ok(list)
}

struct Nester<'a, F> {
    world: &'a World,
    source: Option<&'a Source>,
    originals: &'a Originals<'a>,
    record_of: F,
    runs: Vec<Run>,
    /// Each run that has entities left, by the original position of its next one. Taking the lowest interleaves the
    /// runs as the file did.
    ready: BinaryHeap<Reverse<(usize, usize)>>,
    unclaimed_ids: HashSet<&'a str>,
    claimed_ids: HashSet<&'a str>,
    last_number: u64,
}

impl<'a, F: FnMut(Entity) -> Result<EntityRecord, String>> Nester<'a, F> {
    fn tree(&mut self, entity: Entity, depth: usize) -> Result<Placed<'a>, String> {
        let world = self.world;
        let original = self.originals.get(&entity).copied();
        let mut record = (self.record_of)(entity)?;
        record.id = original.and_then(|original| self.claim_id(original));

        let is_own_part = |child| record.model.is_some() && world.get::<ModelPart>(child).is_some();
        let children: Vec<Entity> = world.children(entity).filter(|&child| !is_own_part(child)).collect();
        let (nested, listed) = children.split_at(self.nested_count(&children, original, depth));
        let children = nested.iter().map(|&child| self.tree(child, depth + 1)).collect::<Result<_, _>>()?;
        if !listed.is_empty() {
            let id = record.id.get_or_insert_with(|| self.new_id());
            self.add_run(listed, Some(id.clone()));
        }
        Ok(Placed { record, original, children })
    }

    /// How many of an entity's children are nested in it. They are the first ones, because they are loaded first.
    fn nested_count(&self, children: &[Entity], parent: Option<&OriginalEntity<'a>>, depth: usize) -> usize {
        let original = |child: &Entity| self.originals.get(child);
        let was_nested = |child| original(child).is_some_and(|child| child.is_nested_in(parent));
        let had_parent_id = |child| original(child).is_some_and(|child| child.record.parent.is_some());
        let kept = children.iter().rposition(was_nested).map_or(0, |last| last + 1);
        let has_id = parent.is_some_and(|parent| parent.record.id.is_some());
        if depth >= MAX_NESTING {
            return 0;
        }
        if depth >= MAX_NEW_NESTING {
            return kept;
        }
        let first_listed = children[kept..].iter().position(had_parent_id).filter(|_| has_id);
        first_listed.map_or(children.len(), |first| kept + first)
    }

    fn add_run(&mut self, entities: &[Entity], parent_id: Option<String>) {
        self.runs.push(Run { entities: entities.iter().copied().collect(), parent_id });
        self.queue(self.runs.len() - 1);
    }

    fn queue(&mut self, run: usize) {
        let Some(next) = self.runs[run].entities.front() else { return };
        let original = self.originals.get(next).filter(|original| original.is_listed_in(self.source));
        self.ready.push(Reverse((original.map_or(0, |original| original.index), run)));
    }

    /// The entity's original id, unless an entity of another scene or copy has taken it.
    fn claim_id(&mut self, original: &'a OriginalEntity<'a>) -> Option<String> {
        let id = self.unclaimed_ids.take(original.record.id.as_deref()?)?;
        self.claimed_ids.insert(id);
        Some(id.into())
    }

    fn new_id(&mut self) -> String {
        loop {
            self.last_number += 1;
            let id = self.last_number.to_string();
            if !self.unclaimed_ids.contains(&*id) && !self.claimed_ids.contains(&*id) {
                return id;
            }
        }
    }
}
