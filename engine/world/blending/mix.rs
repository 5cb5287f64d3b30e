//! The arithmetic of blending. The values that meet in one function are all of the same property.

use crate::assets::Property;
use glam::{BVec3, DQuat, DVec3};

/// The mean of a few rotations converges in fewer steps than this, unless they are spread all round.
const MAX_MEAN_STEPS: u32 = 32;
const CONVERGED_RADIANS: f64 = 1e-12;

/// The value that is the fraction `t` of the way from one to another. A rotation takes the shortest path.
pub fn interpolate(from: &Property, to: &Property, t: f64) -> Property {
    if t >= 1.0 {
        return to.clone();
    }
    add_difference(from, from, to, t, ScaleBy::Difference)
}

/// The weighted mean, whatever the order of the samples. There is at least one, and their weights are positive.
pub fn mean(samples: &[(f64, Property)]) -> Property {
    let (first_weight, first) = &samples[0];
    if samples.len() > 1 && matches!(first, Property::Rotation(_)) {
        return Property::Rotation(mean_rotation(samples));
    }
    let mut total = *first_weight;
    let mut mean = first.clone();
    for (weight, value) in &samples[1..] {
        total += weight;
        mean = interpolate(&mean, value, weight / total);
    }
    mean
}

/// Changes `base` in the way that `value` differs from `reference`, `weight` times. If that overflows, `base` stays.
pub fn add(base: &Property, reference: &Property, value: &Property, weight: f64) -> Property {
    let sum = add_difference(base, reference, value, weight, ScaleBy::Ratio);
    let is_finite = match &sum {
        Property::Translation(vector) | Property::Scale(vector) => vector.is_finite(),
        Property::Rotation(rotation) => rotation.is_finite(),
        Property::Weights(weights) => weights.iter().all(|weight| weight.is_finite()),
    };
    if is_finite { sum } else { base.clone() }
}

/// How two scales are compared.
#[derive(PartialEq)]
enum ScaleBy {
    Difference,
    Ratio,
}

fn add_difference(base: &Property, from: &Property, to: &Property, weight: f64, scale_by: ScaleBy) -> Property {
    use Property::{Rotation, Scale, Translation, Weights};
    match (base, from, to) {
        (Translation(base), Translation(from), Translation(to)) => Translation(base + (to - from) * weight),
        (Rotation(base), Rotation(from), Rotation(to)) => Rotation(turned(*base, turn_between(*from, *to) * weight)),
        (Scale(base), Scale(from), Scale(to)) => {
            // There is no ratio to a scale of zero, so such an axis takes the difference.
            let has_ratio = from.cmpne(DVec3::ZERO) & BVec3::splat(scale_by == ScaleBy::Ratio);
            let gain = DVec3::select(has_ratio, base / from, DVec3::ONE);
            Scale(base + (to - from) * gain * weight)
        }
        (Weights(base), Weights(from), Weights(to)) => {
            // A scene's override may list fewer weights than the mesh has targets.
            let at = |weights: &[f32], target: usize| f64::from(weights.get(target).copied().unwrap_or(0.0));
            let sum = |target| (at(base, target) + (at(to, target) - at(from, target)) * weight) as f32;
            Weights((0..base.len().max(to.len())).map(sum).collect())
        }
        _ => unreachable!("only values of the same property are mixed"),
    }
}

/// The Karcher mean: the rotation from which the weighted turns to all the samples cancel. For two it is their slerp.
fn mean_rotation(samples: &[(f64, Property)]) -> DQuat {
    let rotations = samples.iter().filter_map(|(weight, value)| match value {
        Property::Rotation(rotation) => Some((*weight, *rotation)),
        _ => None,
    });
    // Rotations that are far apart have several means. Starting from the heaviest, with ties broken by value, finds the
    // same one in any order.
    let mut rotations = Vec::from_iter(rotations);
    let key = |&(weight, rotation): &(f64, DQuat)| (weight, rotation.to_array());
    rotations.sort_by(|a, b| key(b).partial_cmp(&key(a)).unwrap_or(std::cmp::Ordering::Equal));
    let total: f64 = rotations.iter().map(|(weight, _)| weight).sum();
    let mut mean = rotations[0].1;
    for _ in 0..MAX_MEAN_STEPS {
        let step: DVec3 = rotations.iter().map(|&(weight, to)| turn_between(mean, to) * (weight / total)).sum();
        mean = turned(mean, step);
        if step.length() < CONVERGED_RADIANS {
            break;
        }
    }
    mean
}

/// The shortest turn from one rotation to another, as an axis in the first one's frame times the angle.
fn turn_between(from: DQuat, to: DQuat) -> DVec3 {
    let turn = from.conjugate() * to;
    let turn = if turn.w < 0.0 { -turn } else { turn };
    turn.xyz().normalize_or_zero() * (2.0 * turn.xyz().length().atan2(turn.w))
}

fn turned(rotation: DQuat, turn: DVec3) -> DQuat {
    (rotation * DQuat::from_scaled_axis(turn)).normalize()
}
