//! Propagates transforms and visibility down the hierarchy, starting from the entities that changed.

use crate::{
    assets::Transform,
    world::{
        RaytracingExcluded, Visibility,
        changes::{BLOCK, Change, Changes, set_bits},
        frames::Frames,
    },
};
use glam::{DAffine3, DMat3};
use hecs::Entity;
use std::collections::{HashMap, HashSet};

/// What a frame's children inherit.
#[derive(Clone, Copy)]
pub(super) struct Inherited {
    pub transform: DAffine3,
    /// Whether the transform is only a translation, as that of most roots is. That saves a product for each child.
    is_translation: bool,
    pub visible: bool,
    pub is_traced: bool,
}

impl Inherited {
    pub const ROOT: Self = Self { transform: DAffine3::IDENTITY, is_translation: true, visible: true, is_traced: true };

    pub fn shows(&self, own: Option<&Visibility>) -> bool {
        self.visible && own != Some(&Visibility::Hidden)
    }

    #[inline]
    pub fn transform_of(&self, local: Option<&Transform>) -> DAffine3 {
        let Some(local) = local.map(Transform::to_affine) else { return self.transform };
        if self.is_translation {
            DAffine3 { translation: local.translation + self.transform.translation, ..local }
        } else {
            self.transform * local
        }
    }
}

/// The resolved state of frames that have children, by entity index. Leaves, which are most entities, store nothing.
#[derive(Default)]
pub(super) struct Hierarchy {
    parents: HashMap<u32, Inherited>,
}

impl Hierarchy {
    /// What the children of `parent` inherit.
    pub fn under(&self, parent: Option<Entity>) -> &Inherited {
        parent.and_then(|parent| self.parents.get(&parent.id())).unwrap_or(&Inherited::ROOT)
    }

    pub fn resolve(&self, ecs: &hecs::World, frames: &Frames, entity: Entity) -> Inherited {
        let inherited = self.under(frames.parent(entity));
        let transform = inherited.transform_of(ecs.get::<&Transform>(entity).ok().as_deref());
        Inherited {
            transform,
            is_translation: transform.matrix3 == DMat3::IDENTITY,
            visible: inherited.shows(ecs.get::<&Visibility>(entity).ok().as_deref()),
            is_traced: inherited.is_traced && !ecs.satisfies::<&RaytracingExcluded>(entity),
        }
    }

    /// Brings every parent up to date, and dirty the descendants of those that changed.
    pub fn propagate(&mut self, ecs: &hecs::World, frames: &Frames, changes: &mut Changes) {
        let mut affected: Vec<Entity> = changes
            .touched()
            .flat_map(|(block, dirty)| {
                set_bits(dirty.any & frames.parents_in_block(block)).map(move |bit| (block, bit))
            })
            .filter_map(|(block, bit)| frames.entity((block * BLOCK + bit) as u32))
            .collect();
        let mut stale: HashSet<Entity> = affected.iter().copied().collect();
        let mut next = 0;
        while let Some(&parent) = affected.get(next) {
            next += 1;
            for child in frames.children(parent) {
                changes.mark(child, Change::TRANSFORM);
                if frames.has_children(child) && stale.insert(child) {
                    affected.push(child);
                }
            }
        }

        let mut unresolved = Vec::new();
        for parent in affected {
            // Ancestors are resolved first. Each is removed from `stale`, so it is resolved only once.
            let upwards = std::iter::once(parent).chain(frames.ancestors(parent));
            unresolved.extend(upwards.take_while(|frame| stale.remove(frame)));
            while let Some(frame) = unresolved.pop() {
                let now = self.resolve(ecs, frames, frame);
                let differs = |before: Inherited| (before.visible, before.is_traced) != (now.visible, now.is_traced);
                if self.parents.insert(frame.id(), now).is_some_and(differs) {
                    frames.children(frame).for_each(|child| changes.mark(child, Change::APPEARANCE));
                }
            }
        }
    }
}
