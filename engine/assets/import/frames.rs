//! Converts a node's matrix to translation, rotation and scale. A matrix with shear becomes two nested frames, by
//! singular value decomposition (SVD).

use crate::assets::Transform;
use glam::{DAffine3, DMat3, DQuat, DVec3};

/// Axes whose cosine is below this count as perpendicular. The difference comes from the exporter's rounding to f32.
const ROUNDING: f64 = 1e-6;
const AXIS_PAIRS: [(usize, usize); 3] = [(0, 1), (0, 2), (1, 2)];

/// Returns an extra parent frame if the matrix shears, and the node's own frame.
pub fn frames_of(DAffine3 { matrix3, translation }: DAffine3) -> (Option<Transform>, Transform) {
    let axes = [matrix3.x_axis, matrix3.y_axis, matrix3.z_axis];
    if AXIS_PAIRS.iter().all(|&(a, b)| are_perpendicular(axes[a], axes[b], ROUNDING)) {
        return (None, from_perpendicular_axes(axes, translation));
    }
    let (axes, turn) = orthogonalize(axes);
    (Some(from_perpendicular_axes(axes, translation)), Transform::IDENTITY.with_rotation(turn.inverse()))
}

fn are_perpendicular(a: DVec3, b: DVec3, tolerance: f64) -> bool {
    a.dot(b).abs() <= tolerance * a.length() * b.length()
}

/// Finds the rotation `turn` for which `axes * turn` has perpendicular columns, and returns both: a singular
/// value decomposition by one-sided Jacobi rotations.
fn orthogonalize(mut axes: [DVec3; 3]) -> ([DVec3; 3], DQuat) {
    // Convergence is quadratic, and three columns need about five sweeps.
    const SWEEPS: usize = 12;
    let mut turn = DVec3::AXES;
    for (a, b) in std::iter::repeat_n(AXIS_PAIRS, SWEEPS).flatten() {
        if are_perpendicular(axes[a], axes[b], f64::EPSILON) {
            continue;
        }
        let difference = axes[a].length_squared() - axes[b].length_squared();
        let (sin, cos) = (0.5 * (2.0 * axes[a].dot(axes[b]) / difference).atan()).sin_cos();
        for columns in [&mut axes, &mut turn] {
            let rotated = cos * columns[a] + sin * columns[b];
            columns[b] = cos * columns[b] - sin * columns[a];
            columns[a] = rotated;
        }
    }
    (axes, rotation_of(turn))
}

/// Any of the axes may be zero, so the rotation is built from the longest axis first.
fn from_perpendicular_axes(axes: [DVec3; 3], translation: DVec3) -> Transform {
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
