//! Turns a node's placement into frames, which have no shear of their own.

use super::schema::Node;
use crate::assets::{Transform, components::unit_rotation};
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};

/// Axes this close to square, as a cosine, were only rounded to f32 by the exporter.
const ROUNDING: f64 = 1e-6;
const AXIS_PAIRS: [(usize, usize); 3] = [(0, 1), (0, 2), (1, 2)];

/// The node's own frame, after an extra parent frame where its matrix shears.
pub fn frames(node: &Node) -> (Option<Transform>, Transform) {
    let Some(matrix) = &node.matrix else {
        let rotation = node.rotation.map_or(DQuat::IDENTITY, |xyzw| unit_rotation(xyzw.into()));
        let scale = node.scale.map_or(DVec3::ONE, DVec3::from);
        return (None, Transform { translation: node.translation.into(), rotation, scale });
    };
    let DAffine3 { matrix3, translation } = DAffine3::from_mat4(DMat4::from_cols_array(matrix));
    let axes = [matrix3.x_axis, matrix3.y_axis, matrix3.z_axis];
    if AXIS_PAIRS.iter().all(|&(a, b)| are_square(axes[a], axes[b], ROUNDING)) {
        return (None, from_square_axes(axes, translation));
    }
    let (axes, turn) = square_up(axes);
    (Some(from_square_axes(axes, translation)), Transform::IDENTITY.with_rotation(turn.inverse()))
}

fn are_square(a: DVec3, b: DVec3, tolerance: f64) -> bool {
    a.dot(b).abs() <= tolerance * a.length() * b.length()
}

/// Finds the rotation `turn` for which `axes * turn` has perpendicular columns, and returns both: a singular
/// value decomposition by one-sided Jacobi rotations.
fn square_up(mut axes: [DVec3; 3]) -> ([DVec3; 3], DQuat) {
    // Convergence is quadratic; three columns need about five.
    const SWEEPS: usize = 12;
    let mut turn = DVec3::AXES;
    for (a, b) in std::iter::repeat_n(AXIS_PAIRS, SWEEPS).flatten() {
        if are_square(axes[a], axes[b], f64::EPSILON) {
            continue;
        }
        let difference = axes[a].length_squared() - axes[b].length_squared();
        let (sin, cos) = (0.5 * (2.0 * axes[a].dot(axes[b]) / difference).atan()).sin_cos();
        for columns in [&mut axes, &mut turn] {
            (columns[a], columns[b]) = (cos * columns[a] + sin * columns[b], cos * columns[b] - sin * columns[a]);
        }
    }
    (axes, rotation_of(turn))
}

/// Any of the axes may be zero, so the rotation is built from the longest down.
fn from_square_axes(axes: [DVec3; 3], translation: DVec3) -> Transform {
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| axes[b].length_squared().total_cmp(&axes[a].length_squared()));
    let [longest, middle, shortest] = order;

    let mut units = DVec3::AXES;
    let first = axes[longest].normalize_or(units[longest]);
    let across = axes[middle].normalize_or(units[middle]).reject_from_normalized(first);
    units[longest] = first;
    units[middle] = if across.length() > 0.5 { across.normalize() } else { first.any_orthonormal_vector() };
    units[shortest] = units[(shortest + 1) % 3].cross(units[(shortest + 2) % 3]);
    let scale = DVec3::from_array(std::array::from_fn(|axis| axes[axis].dot(units[axis])));
    Transform { translation, rotation: rotation_of(units), scale }
}

fn rotation_of([x, y, z]: [DVec3; 3]) -> DQuat {
    DQuat::from_mat3(&DMat3::from_cols(x, y, z)).normalize()
}
