//! What the panels remember between frames.

use super::{document::Document, layout::Tab};
use egui::Pos2;
use farview::{
    EffectiveRenderStack, Entity, Name, RenderSettings,
    glam::{DQuat, DVec3},
};
use std::collections::HashSet;

/// What the panels remember about the scene that is open.
#[derive(Default)]
pub struct Panels {
    pub hierarchy: Hierarchy,
    /// The rotation of each selected entity, and its Euler angles as they were typed.
    pub euler: Vec<(DQuat, DVec3)>,
    pub draft: SettingsDraft,
    pub scene_counts: SceneCounts,
    pub add_menu_at: Pos2,
    /// A panel that was asked for while the dock was being shown.
    pub to_reveal: Option<Tab>,
    pub shows_help: bool,
    /// Whether a text field had the focus at the end of the last pass. Escape removes the focus before the next pass
    /// can see it.
    pub was_typing: bool,
}

/// The settings as edited but not yet applied, and the project's settings that the edit started from.
#[derive(Default)]
pub struct SettingsDraft {
    pub typed: RenderSettings,
    pub base: RenderSettings,
}

/// Statistics that need a visit to every object. They are cached until the scene is edited.
#[derive(Default)]
pub struct SceneCounts {
    pub of: Option<(u64, EffectiveRenderStack)>,
    pub lines: Vec<String>,
    pub count: usize,
    pub triangles: u64,
}

#[derive(Default)]
pub struct Hierarchy {
    /// The entity and the depth of each row.
    pub rows: Vec<(Entity, u32)>,
    /// The document's structure counter when the rows were listed.
    pub listed: Option<u64>,
    pub expanded: HashSet<Entity>,
    pub filter: String,
    pub renaming: Option<Entity>,
    /// The active entity, when it was last brought into view.
    pub followed: Option<Entity>,
}

impl Hierarchy {
    /// Returns the row to scroll to, if the active entity is another than before.
    pub fn refresh(&mut self, document: &Document) -> Option<usize> {
        let newly_active = document.active().filter(|_| self.followed != document.active());
        self.followed = document.active();
        for ancestor in newly_active.into_iter().flat_map(|entity| document.self_and_ancestors(entity).skip(1)) {
            if self.expanded.insert(ancestor) {
                self.listed = None;
            }
        }
        if self.listed.replace(document.structure()) != Some(document.structure()) {
            self.list(document);
        }
        newly_active.and_then(|active| self.rows.iter().position(|row| row.0 == active))
    }

    /// Lists the rows. With a filter, the list is flat.
    fn list(&mut self, document: &Document) {
        let world = document.world();
        let filter = self.filter.trim().to_lowercase();
        self.rows.clear();
        if !filter.is_empty() {
            let matches = |&it: &Entity| world.get::<Name>(it).is_some_and(|it| it.0.to_lowercase().contains(&filter));
            return self.rows.extend(document.tree(document.root()).filter(matches).map(|entity| (entity, 0)));
        }
        let mut levels = vec![world.children(document.root())];
        while let Some(level) = levels.last_mut() {
            let Some(entity) = level.next() else {
                levels.pop();
                continue;
            };
            self.rows.push((entity, levels.len() as u32 - 1));
            if self.expanded.contains(&entity) {
                levels.push(world.children(entity));
            }
        }
    }

    pub fn toggle(&mut self, entity: Entity) {
        if !self.expanded.remove(&entity) {
            self.expanded.insert(entity);
        }
        self.listed = None;
    }
}
