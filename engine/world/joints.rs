//! Poses a spawned robot by the values of its joints.

use super::{parts::Parts, store::World};
use crate::{
    Error, Result,
    assets::{Joint, JointKind, Transform},
};
use hecs::Entity;
use std::{collections::HashMap, sync::Arc};

/// The most names that an error lists.
const LISTED_JOINTS: usize = 40;

/// The component on a robot's root that holds the values of its joints. [`World::set_joint`] changes it together with the
/// transforms of the links.
#[derive(Clone, Debug, PartialEq)]
pub struct JointValues(Vec<f64>);

impl JointValues {
    pub(super) fn zero(joints: &[Joint]) -> Self {
        Self(vec![0.0; joints.len()])
    }

    pub(super) fn get(&self, joints: &[Joint], index: usize) -> f64 {
        let own = |index| self.0.get(index).copied().unwrap_or(0.0);
        joints[index].mimic.map_or(own(index), |mimic| mimic.value_for(own(mimic.leader)))
    }

    /// Returns the index of the joint whose own value was set, which is the leader's for a mimic.
    pub(super) fn set(&mut self, joints: &[Joint], name: &str, value: f64) -> Result<usize> {
        let index = find_joint(joints, name)?;
        let (leader, own_value) = match joints[index].mimic {
            Some(mimic) if mimic.multiplier == 0.0 => (index, value - mimic.offset),
            Some(mimic) => (mimic.leader, (value - mimic.offset) / mimic.multiplier),
            None => (index, value),
        };
        if !own_value.is_finite() {
            return Err(Error::invalid("joint", format!("the value of {name:?} is not finite")));
        }
        if !joints[leader].is_free() && own_value != 0.0 {
            return Err(Error::invalid("joint", format!("{name:?} is fixed, so it cannot be set to {value}")));
        }
        self.0.resize(joints.len(), 0.0);
        self.0[leader] = own_value;
        Ok(leader)
    }
}

pub(super) fn find_joint(joints: &[Joint], name: &str) -> Result<usize> {
    joints.iter().position(|joint| joint.name == name).ok_or_else(|| {
        let moving = joints.iter().filter(|joint| joint.kind != JointKind::Fixed).map(|joint| &joint.name);
        let listed = Vec::from_iter(moving.take(LISTED_JOINTS));
        Error::invalid("joint", format!("there is no joint {name:?}; those that move are {listed:?}"))
    })
}

/// A copy of what a robot's root knows about its joints.
pub(super) struct Robot {
    pub joints: Arc<[Joint]>,
    /// The entity that each joint moves.
    pub links: Arc<[Entity]>,
    pub values: JointValues,
}

impl Robot {
    /// It has no joints if the entity is not the root of a robot.
    pub fn at(world: &World, root: Entity) -> Self {
        let (joints, links) = world.get::<Parts>(root).map(|it| (it.model.joints.clone(), it.links.clone())).unzip();
        let joints = joints.unwrap_or_default();
        let values = world.get::<JointValues>(root).as_deref().cloned().unwrap_or_else(|| JointValues::zero(&joints));
        Self { joints, links: links.unwrap_or_default(), values }
    }

    pub fn value(&self, index: usize) -> f64 {
        self.values.get(&self.joints, index)
    }

    /// A joint, and those that mimic it.
    pub fn moved_by(&self, leader: usize) -> impl Iterator<Item = usize> {
        let leader_of = |index: usize| self.joints[index].mimic.map_or(index, |mimic| mimic.leader);
        (0..self.joints.len()).filter(move |&index| leader_of(index) == leader)
    }

    /// Where the joints put each link.
    pub fn link_transforms(&self) -> HashMap<Entity, Transform> {
        let transform = |(index, joint): (usize, &Joint)| (self.links[index], joint.transform_at(self.value(index)));
        self.joints.iter().enumerate().map(transform).collect()
    }
}

impl World {
    /// Sets a joint of the model whose root is `robot`, in radians or metres, and so moves its link. Joints that mimic it
    /// follow. Setting a joint that mimics another sets that one to match.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the model has no such joint, if the value is not finite, or if the joint is fixed and the
    /// value is not zero.
    pub fn set_joint(&mut self, robot: Entity, name: &str, value: f64) -> Result<()> {
        self.check(robot)?;
        let mut posed = Robot::at(self, robot);
        let leader = posed.values.set(&posed.joints, name, value)?;
        for index in posed.moved_by(leader) {
            if let Some(transform) = self.get_mut::<Transform>(posed.links[index]) {
                *transform = posed.joints[index].transform_at(posed.value(index)).with_scale(transform.scale);
            }
        }
        self.insert(robot, (posed.values,))
    }

    /// Each joint of the model whose root is `robot`, with the link that it moves and its value. It is empty for any other
    /// entity.
    pub fn joints(&self, robot: Entity) -> Vec<(Joint, Entity, f64)> {
        let robot = Robot::at(self, robot);
        let describe = |(index, joint): (usize, &Joint)| (joint.clone(), robot.links[index], robot.value(index));
        robot.joints.iter().enumerate().map(describe).collect()
    }
}
