//! Which of a file's axes points up.

use super::Transform;
use glam::DQuat;
use serde::{Deserialize, Serialize};
use std::f64::consts::FRAC_PI_2;

/// The axis of a file that points up. The model is turned so that it becomes +Y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UpAxis {
    /// The file's +X becomes +Y, and its +Y becomes -X.
    X,
    /// The model is not turned.
    Y,
    /// The file's +Z becomes +Y, and its +Y becomes -Z.
    Z,
}

impl UpAxis {
    pub(super) fn to_y_up(self) -> Transform {
        Transform::IDENTITY.with_rotation(match self {
            Self::X => DQuat::from_rotation_z(FRAC_PI_2),
            Self::Y => DQuat::IDENTITY,
            Self::Z => DQuat::from_rotation_x(-FRAC_PI_2),
        })
    }
}
