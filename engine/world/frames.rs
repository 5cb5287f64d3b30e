//! The transform hierarchy. It is stored outside the components, so that no query can create a cycle in it.

use super::changes::BLOCK;
use hecs::Entity;

/// Siblings form a doubly linked list, so that adding or removing a child takes constant time.
#[derive(Clone, Copy, Default)]
struct Node {
    entity: Option<Entity>,
    first_child: Link,
    last_child: Link,
    previous: Link,
    next: Link,
}

/// An entity's index plus one, or 0 for none.
#[derive(Clone, Copy, Default)]
struct Link(u32);

impl Link {
    fn to(entity: Entity) -> Self {
        Self(entity.id() + 1)
    }

    fn index(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }
}

/// The tree, indexed by entity index. Callers must pass living entities only.
#[derive(Default)]
pub(crate) struct Frames {
    nodes: Vec<Node>,
    /// Each entity's parent. Extraction reads this for every entity that moved, so it is a compact array of its own.
    parent_links: Vec<Link>,
    /// A bit for each entity that has children.
    has_children_bits: Vec<u64>,
}

impl Frames {
    pub fn add(&mut self, entity: Entity) {
        let index = entity.id() as usize;
        if index >= self.nodes.len() {
            self.nodes.resize(index + 1, Node::default());
            self.parent_links.resize(index + 1, Link::default());
            self.has_children_bits.resize(index / BLOCK + 1, 0);
        }
        self.nodes[index] = Node { entity: Some(entity), ..Node::default() };
    }

    /// Removes an entity without unlinking it. The caller is removing its whole subtree, siblings included.
    pub fn remove(&mut self, entity: Entity) {
        self.nodes[entity.id() as usize] = Node::default();
        self.parent_links[entity.id() as usize] = Link::default();
        self.refresh_parent_bit(entity.id() as usize);
    }

    pub fn entity(&self, index: u32) -> Option<Entity> {
        self.nodes.get(index as usize)?.entity
    }

    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.follow(self.parent_links[entity.id() as usize])
    }

    #[inline]
    pub fn parent_index(&self, entity: Entity) -> Option<usize> {
        self.parent_links[entity.id() as usize].index()
    }

    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> + '_ {
        std::iter::successors(self.parent(entity), |&ancestor| self.parent(ancestor))
    }

    pub fn children(&self, entity: Entity) -> impl Iterator<Item = Entity> + '_ {
        let first = self.follow(self.nodes[entity.id() as usize].first_child);
        std::iter::successors(first, |child| self.follow(self.nodes[child.id() as usize].next))
    }

    pub fn has_children(&self, entity: Entity) -> bool {
        self.nodes[entity.id() as usize].first_child.index().is_some()
    }

    pub fn parents_in_block(&self, block: usize) -> u64 {
        self.has_children_bits[block]
    }

    pub fn set_parent(&mut self, child: Entity, parent: Option<Entity>) {
        self.unlink(child);
        let Some(parent) = parent else { return };
        let previous = std::mem::replace(&mut self.nodes[parent.id() as usize].last_child, Link::to(child));
        match previous.index() {
            Some(sibling) => self.nodes[sibling].next = Link::to(child),
            None => self.nodes[parent.id() as usize].first_child = Link::to(child),
        }
        self.nodes[child.id() as usize].previous = previous;
        self.parent_links[child.id() as usize] = Link::to(parent);
        self.refresh_parent_bit(parent.id() as usize);
    }

    fn unlink(&mut self, child: Entity) {
        let node = &mut self.nodes[child.id() as usize];
        let parent_links = &mut self.parent_links[child.id() as usize];
        let [parent, previous, next] = [parent_links, &mut node.previous, &mut node.next].map(std::mem::take);
        let Some(parent) = parent.index() else { return };
        match previous.index() {
            Some(sibling) => self.nodes[sibling].next = next,
            None => self.nodes[parent].first_child = next,
        }
        match next.index() {
            Some(sibling) => self.nodes[sibling].previous = previous,
            None => self.nodes[parent].last_child = previous,
        }
        self.refresh_parent_bit(parent);
    }

    fn refresh_parent_bit(&mut self, index: usize) {
        let has_children = u64::from(self.nodes[index].first_child.index().is_some());
        let word = &mut self.has_children_bits[index / BLOCK];
        let bit = index % BLOCK;
        *word = *word & !(1 << bit) | has_children << bit;
    }

    fn follow(&self, link: Link) -> Option<Entity> {
        self.nodes[link.index()?].entity
    }
}
