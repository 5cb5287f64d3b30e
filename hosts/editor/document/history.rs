//! The undo history, by the command pattern: applying a change returns its inverse.

use super::{Components, next_sibling};
use farview::{Entity, Material, MaterialHandle, RenderSettings, World};

pub enum Change {
    /// Moves an entity under `parent`, before the child `before` or else last.
    Place {
        entity: Entity,
        parent: Entity,
        before: Option<Entity>,
    },
    Components(Entity, Box<Components>),
    Material(MaterialHandle, Box<Material>),
    Settings(Box<RenderSettings>),
}

impl Change {
    /// Applies the change, and returns its inverse.
    pub fn apply(self, world: &mut World) -> Self {
        const CHECKED: &str = "an edit's entities exist and form no cycle";
        match self {
            Self::Place { entity, parent, before } => {
                let old_parent = world.parent(entity).expect(CHECKED);
                let old_next = next_sibling(world, entity);
                world.set_parent(entity, Some(parent)).expect(CHECKED);
                // A child can only be appended, so the siblings that should follow it are appended again.
                let followers = before.into_iter().flat_map(|before| {
                    world.children(parent).skip_while(move |&it| it != before).take_while(|&it| it != entity)
                });
                for follower in Vec::from_iter(followers) {
                    world.set_parent(follower, Some(parent)).expect(CHECKED);
                }
                Self::Place { entity, parent: old_parent, before: old_next }
            }
            Self::Components(entity, components) => {
                let old = Components::read(world, entity);
                components.write(world, entity);
                Self::Components(entity, Box::new(old))
            }
            Self::Material(handle, material) => {
                let old = Material::clone(&handle.get());
                handle.replace(*material);
                Self::Material(handle, Box::new(old))
            }
            Self::Settings(settings) => {
                Self::Settings(Box::new(std::mem::replace(world.project_settings_mut(), *settings)))
            }
        }
    }

    /// Whether it would show in the hierarchy or the catalog.
    pub fn is_structural(&self, world: &World) -> bool {
        match self {
            Self::Place { .. } => true,
            Self::Components(entity, new) => !new.is_listed_like(&Components::read(world, *entity)),
            Self::Material(..) | Self::Settings(_) => false,
        }
    }

    /// Whether this change overwrites all that `other` changed.
    fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Components(a, _), Self::Components(b, _)) => a == b,
            (Self::Material(a, _), Self::Material(b, _)) => a == b,
            _ => false,
        }
    }
}

pub struct Step {
    label: &'static str,
    /// The changes that undo this step, or that redo it once it has been undone.
    pub changes: Vec<Change>,
    created: Vec<Entity>,
    /// The selection before and after the step.
    pub selections: [Vec<Entity>; 2],
    /// Identifies the state of the document after this step.
    state: u64,
}

#[derive(Default)]
pub struct History {
    done: Vec<Step>,
    undone: Vec<Step>,
    /// Whether the last step's gesture is still going on.
    is_open: bool,
    newest_state: u64,
    saved_state: u64,
}

impl History {
    /// Records a step, or merges it into the last one during a gesture. Returns the entities that no redo can bring
    /// back any more.
    pub fn record(
        &mut self,
        label: &'static str,
        changes: Vec<Change>,
        created: Vec<Entity>,
        selections: [Vec<Entity>; 2],
    ) -> Vec<Entity> {
        self.newest_state += 1;
        let continues = |last: &Step| {
            let is_covered = last.changes.iter().zip(&changes).all(|(old, new)| old.covers(new));
            self.is_open && last.label == label && last.changes.len() == changes.len() && is_covered
        };
        match self.done.last_mut() {
            Some(last) if continues(last) => last.state = self.newest_state,
            _ => self.done.push(Step { label, changes, created, selections, state: self.newest_state }),
        }
        self.is_open = true;
        self.undone.drain(..).flat_map(|step| step.created).collect()
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn close(&mut self) {
        self.is_open = false;
    }

    pub fn take_done(&mut self) -> Option<Step> {
        self.close();
        self.done.pop()
    }

    pub fn take_undone(&mut self) -> Option<Step> {
        self.close();
        self.undone.pop()
    }

    pub fn put_done(&mut self, step: Step) {
        self.done.push(step);
    }

    pub fn put_undone(&mut self, step: Step) {
        self.undone.push(step);
    }

    pub fn forget_last_undone(&mut self) {
        self.undone.pop();
    }

    pub fn next_labels(&self) -> [Option<&'static str>; 2] {
        [&self.done, &self.undone].map(|steps| steps.last().map(|step| step.label))
    }

    pub fn state(&self) -> u64 {
        self.done.last().map_or(0, |step| step.state)
    }

    pub fn is_unsaved(&self) -> bool {
        self.state() != self.saved_state
    }

    /// `state` is the one that was written, which the document may have left meanwhile.
    pub fn mark_saved(&mut self, state: u64) {
        self.saved_state = state;
    }

    pub fn mark_unsaved(&mut self) {
        self.saved_state = u64::MAX;
    }
}
