//! The values that a scene gives to the joints of a robot.

use crate::{
    assets::Joint,
    world::{JointValues, World, joints::Robot},
};
use hecs::Entity;
use std::{collections::BTreeMap, sync::Arc};

/// A file's values for one copy of a model, by name. It is a component of the model's root, so that a save keeps those
/// that have no joint to apply to.
#[derive(Clone, Default)]
pub struct WrittenJoints(pub Arc<BTreeMap<String, f64>>);

impl WrittenJoints {
    /// What they set a model's joints to, and a warning for each that has no effect.
    pub fn applied_to(&self, joints: &[Joint]) -> (JointValues, Vec<String>) {
        let mut values = JointValues::zero(joints);
        let errors = self.0.iter().filter_map(|(name, &value)| values.set(joints, name, value).err());
        let warnings = errors.map(|error| error.to_string()).collect();
        (values, warnings)
    }

    pub fn apply(&self, world: &mut World, root: Entity) -> crate::Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        for (name, &value) in self.0.iter() {
            // Loading has warned of those that fail.
            _ = world.set_joint(root, name, value);
        }
        world.insert(root, (self.clone(),))
    }
}

/// What to save for the model at `root`.
pub fn joints_of(world: &World, root: Entity) -> BTreeMap<String, f64> {
    let written = world.get::<WrittenJoints>(root).as_deref().cloned().unwrap_or_default();
    let robot = Robot::at(world, root);
    let mut record = BTreeMap::clone(&written.0);
    if written.applied_to(&robot.joints).0 == robot.values {
        return record;
    }
    for (index, joint) in robot.joints.iter().enumerate() {
        let was_written = record.remove(&joint.name).is_some();
        if joint.is_free() && (was_written || robot.value(index) != 0.0) {
            record.insert(joint.name.clone(), robot.value(index));
        }
    }
    record
}
