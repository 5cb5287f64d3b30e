//! Read-only access to a world during extraction.

use super::hierarchy::{Hierarchy, Inherited};
use crate::world::frames::Frames;
use hecs::Entity;

/// A world whose hierarchy has been brought up to date.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub ecs: &'a hecs::World,
    pub frames: &'a Frames,
    pub hierarchy: &'a Hierarchy,
}

impl<'a> Reader<'a> {
    /// The entity's own world transform and visibility.
    pub fn resolve(self, entity: Entity) -> Inherited {
        self.hierarchy.resolve(self.ecs, self.frames, entity)
    }

    /// A function that looks up what an entity inherits from its parent. It caches the last parent, because
    /// consecutive entities are usually siblings.
    pub fn inherited(self) -> impl FnMut(Entity) -> &'a Inherited {
        let mut last_parent = None;
        let mut inherited = &Inherited::ROOT;
        move |entity| {
            let parent = self.frames.parent_index(entity);
            if parent != last_parent {
                last_parent = parent;
                inherited = self.hierarchy.under(self.frames.parent(entity));
            }
            inherited
        }
    }
}
