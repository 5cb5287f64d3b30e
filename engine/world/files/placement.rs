//! Converts between a `Transform` and the three fields that a file has for it.

use super::schema::{EntityRecord, PartRecord, Rotation};
use crate::assets::Transform;
use glam::{DQuat, DVec3, EulerRot};

/// The fields `translation`, `rotation` and `scale` of an entity or a model's part.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub translation: Option<DVec3>,
    pub rotation: Option<Rotation>,
    pub scale: Option<DVec3>,
}

impl EntityRecord {
    pub fn placement(&self) -> Placement {
        Placement { translation: self.translation, rotation: self.rotation, scale: self.scale }
    }
}

impl PartRecord {
    pub fn placement(&self) -> Placement {
        Placement { translation: self.translation, rotation: self.rotation, scale: self.scale }
    }
}

impl Placement {
    /// The fields that turn `base` into `transform`. Those of `written` that are still right stay as they are.
    pub fn of(transform: Transform, base: Transform, written: Self) -> Self {
        let loaded = written.applied_to(base);
        let vector = |now: DVec3, base: DVec3, written: Option<DVec3>| {
            let is_now = |other: DVec3| is_same(now.to_array(), other.to_array());
            (written.is_some_and(is_now) || !is_now(base)).then_some(now)
        };
        let is_right = |rotation: &Rotation| {
            is_same(quaternion(*rotation, transform.translation).to_array(), transform.rotation.to_array())
        };
        let is_turned = !is_same(transform.rotation.to_array(), base.rotation.to_array());
        let rewritten = || {
            let [x, y, z, w] = transform.rotation.to_array();
            let readable = readable_forms(transform, written.rotation, loaded.translation);
            readable.into_iter().find(is_right).unwrap_or(Rotation::Quaternion(x, y, z, w))
        };
        Self {
            translation: vector(transform.translation, base.translation, written.translation),
            rotation: written.rotation.filter(is_right).or_else(|| is_turned.then(rewritten)),
            scale: vector(transform.scale, base.scale, written.scale),
        }
    }

    /// `base`, with each field that is given in the place of its own.
    pub fn applied_to(self, base: Transform) -> Transform {
        let translation = self.translation.unwrap_or(base.translation);
        Transform {
            translation,
            rotation: self.rotation.map_or(base.rotation, |rotation| quaternion(rotation, translation)),
            scale: self.scale.unwrap_or(base.scale),
        }
    }
}

fn quaternion(rotation: Rotation, translation: DVec3) -> DQuat {
    match rotation {
        Rotation::LookAt(x, y, z) => {
            Transform::from_translation(translation).looking_at(DVec3::new(x, y, z), DVec3::Y).rotation
        }
        Rotation::Euler(x, y, z) => DQuat::from_euler(EulerRot::YXZ, y.to_radians(), x.to_radians(), z.to_radians()),
        Rotation::Quaternion(x, y, z, w) => {
            // A typed quaternion is rounded and must be normalised. One that a program saved keeps its exact bits.
            let given = DQuat::from_xyzw(x, y, z, w);
            if (given.length() - 1.0).abs() < 1e-6 { given } else { given.normalize() }
        }
    }
}

/// Ways to write a changed rotation that are nearer to the `written` one than a quaternion is. Any of them may be off
/// by a rounding error. `old_translation` is where the entity was loaded.
fn readable_forms(transform: Transform, written: Option<Rotation>, old_translation: DVec3) -> Vec<Rotation> {
    let rounded = |vector: DVec3| (vector * 1e6).round() / 1e6 + 0.0;
    let euler = |degrees: DVec3| {
        let [x, y, z] = rounded(degrees).to_array();
        Rotation::Euler(x, y, z)
    };
    let (yaw, pitch, roll) = transform.rotation.to_euler(EulerRot::YXZ);
    let degrees = DVec3::new(pitch, yaw, roll).map(f64::to_degrees);
    // A user may have typed 270 degrees, where the decomposition gives -90.
    let positive = rounded(degrees).map(|angle| angle.rem_euclid(360.0));
    match written {
        Some(Rotation::Quaternion(..)) => Vec::new(),
        Some(Rotation::Euler(x, y, z)) => {
            let whole_turns = ((DVec3::new(x, y, z) - degrees) / 360.0).round();
            vec![euler(degrees + whole_turns * 360.0), euler(degrees), euler(positive)]
        }
        Some(Rotation::LookAt(x, y, z)) => {
            let [x, y, z] = rounded(DVec3::new(x, y, z) + (transform.translation - old_translation)).to_array();
            vec![Rotation::LookAt(x, y, z), euler(degrees), euler(positive)]
        }
        None => vec![euler(degrees), euler(positive)],
    }
}

/// Compares bits and not values, so that -0 is saved.
fn is_same<const N: usize>(a: [f64; N], b: [f64; N]) -> bool {
    a.map(f64::to_bits) == b.map(f64::to_bits)
}
