//! Short ways to write the transforms of shapes.

use farview::{
    Transform,
    glam::{DQuat, DVec3},
};

/// A shape that is `size` metres across, with its centre at a point.
pub fn placed(x: f64, y: f64, z: f64, size: f64) -> Transform {
    Transform::from_xyz(x, y, z).with_scale(DVec3::splat(size))
}

/// The same, but turned so that no face is parallel to an axis. Each `turn` gives another orientation.
pub fn askew(x: f64, y: f64, z: f64, size: f64, turn: f64) -> Transform {
    placed(x, y, z, size).with_rotation(DQuat::from_axis_angle(DVec3::new(0.48, 0.8, 0.36), turn))
}

/// A square that stands up to face +Z, and is then turned about the Y axis by `yaw` radians.
pub fn upright(x: f64, y: f64, z: f64, size: f64, yaw: f64) -> Transform {
    let stand_up = DQuat::from_rotation_x(90_f64.to_radians());
    placed(x, y, z, size).with_rotation(DQuat::from_rotation_y(yaw) * stand_up)
}
