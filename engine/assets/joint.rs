//! The joints of a robot.

use super::Transform;
use glam::{DQuat, DVec3};
use serde::Serialize;

/// What connects a robot's link to its parent. Its value is an angle in radians, or a distance in metres.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Joint {
    /// Unique in its model.
    pub name: String,
    /// How it moves.
    pub kind: JointKind,
    /// The least and the greatest value that the real joint reaches. Values outside them are still drawn.
    pub limits: Option<[f64; 2]>,
    /// The joint that it follows, if any.
    pub mimic: Option<Mimic>,
    /// The index of its link among the model's nodes.
    #[serde(skip)]
    pub(crate) node: usize,
    /// The link's frame in its parent's, at a value of zero.
    #[serde(skip)]
    pub(crate) origin: Transform,
    /// A unit vector in the link's frame.
    #[serde(skip)]
    pub(crate) axis: DVec3,
}

/// How a [`Joint`] moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum JointKind {
    /// Its value is always zero.
    Fixed,
    /// It turns between limits.
    Revolute,
    /// It turns without limits.
    Continuous,
    /// It slides.
    Prismatic,
}

/// Makes a joint's value `multiplier` times another's, plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mimic {
    /// The other's index in [`Model::joints`](crate::Model::joints). That joint follows no third one.
    pub leader: usize,
    /// What the other's value is multiplied by.
    pub multiplier: f64,
    /// What is then added.
    pub offset: f64,
}

impl Mimic {
    pub(crate) fn value_for(self, leader_value: f64) -> f64 {
        self.multiplier * leader_value + self.offset
    }
}

impl Joint {
    /// Whether it has a value of its own, which means that it moves and follows no other joint.
    pub fn is_free(&self) -> bool {
        self.kind != JointKind::Fixed && self.mimic.is_none()
    }

    /// The link's frame in its parent's.
    pub(crate) fn transform_at(&self, value: f64) -> Transform {
        self.kind.moved(self.origin, self.axis, value)
    }
}

impl JointKind {
    /// Turns a frame about one of its own axes, or slides it along that.
    pub(crate) fn moved(self, frame: Transform, axis: DVec3, value: f64) -> Transform {
        match self {
            Self::Fixed => frame,
            Self::Revolute | Self::Continuous => {
                frame.with_rotation(frame.rotation * DQuat::from_axis_angle(axis, value))
            }
            Self::Prismatic => Transform { translation: frame.translation + frame.rotation * axis * value, ..frame },
        }
    }
}
