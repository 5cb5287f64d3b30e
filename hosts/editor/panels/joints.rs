//! The inspector's sliders for the joints of a robot.

use super::fields;
use crate::{editor::state::Editor, entities::self_and_ancestors, messages::escape_controls};
use egui::{Slider, SliderClamping, Ui};
use farview::{Entity, JointKind, JointValues};
use std::f64::consts::PI;

impl Editor {
    /// Shows the joints of the robot that `entity` is, or is a part of.
    pub(super) fn show_joints(&mut self, ui: &mut Ui, entity: Entity) {
        let world = self.document.world();
        let root = self_and_ancestors(world, entity).find(|&above| !self.document.is_part(above));
        let Some(robot) = root.filter(|&root| world.get::<JointValues>(root).is_some()) else { return };
        let joints = world.joints(robot);
        fields::section(ui, "Joints", false);
        for (joint, _, value) in joints.into_iter().filter(|(joint, ..)| joint.kind != JointKind::Fixed) {
            let (factor, unit, reach) = match joint.kind {
                JointKind::Prismatic => (1.0, " m", 1.0),
                _ => (1.0_f64.to_degrees(), "°", PI),
            };
            let [lower, upper] = joint.limits.unwrap_or([-reach, reach]).map(|limit| limit * factor);
            let mut shown = value * factor;
            let label = escape_controls(&format!("{:.200}", joint.name));
            let response = fields::row(ui, &label, |ui| {
                ui.spacing_mut().slider_width = (ui.available_width() - 70.0).max(40.0);
                // A joint starts at zero, which may be outside its limits.
                ui.add(Slider::new(&mut shown, lower..=upper).suffix(unit).clamping(SliderClamping::Edits))
            });
            if response.changed() {
                self.notices.note(self.document.set_joint(robot, &joint.name, shown / factor));
            }
        }
    }
}
