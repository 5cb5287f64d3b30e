//! The translation, rotation and scale of a coordinate frame, in f64.

use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// A frame's place in its parent's: scaled, then rotated, then translated.
///
/// ```
/// # use farview::prelude::*;
/// let camera = Transform::from_xyz(0.0, 0.0, 5.0).looking_at(DVec3::ZERO, DVec3::Y);
/// assert!(camera.forward().abs_diff_eq(DVec3::NEG_Z, 1e-12));
///
/// let doubled = Transform::from_xyz(1e9, 0.0, 0.0).with_scale(DVec3::splat(2.0));
/// assert_eq!(doubled.to_affine().transform_point3(DVec3::X * 0.25).x, 1e9 + 0.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Transform {
    /// In metres.
    pub translation: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// Along the frame's own axes. A negative factor mirrors.
    pub scale: DVec3,
}

impl Transform {
    /// The parent's own frame.
    pub const IDENTITY: Self = Self::from_translation(DVec3::ZERO);

    /// A frame that is only moved.
    pub const fn from_translation(translation: DVec3) -> Self {
        Self { translation, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }

    /// A frame that is only moved, by coordinates.
    pub const fn from_xyz(x: f64, y: f64, z: f64) -> Self {
        Self::from_translation(DVec3::new(x, y, z))
    }

    /// A copy with another rotation.
    #[must_use]
    pub const fn with_rotation(self, rotation: DQuat) -> Self {
        Self { rotation, ..self }
    }

    /// A copy with another scale.
    #[must_use]
    pub const fn with_scale(self, scale: DVec3) -> Self {
        Self { scale, ..self }
    }

    /// A copy that is turned so that -Z points at `target` and +Y leans towards `up`.
    ///
    /// If the target lies along `up`, some roll is chosen. If it is the frame's own position, nothing changes.
    #[must_use]
    pub fn looking_at(self, target: DVec3, up: DVec3) -> Self {
        let Some(back) = (self.translation - target).try_normalize() else { return self };
        let across = |axis: DVec3| Some(axis.normalize_or_zero().cross(back)).filter(|side| side.length() > 1e-9);
        let right = across(up).or(across(DVec3::NEG_Z * back.y.signum())).unwrap_or(DVec3::X).normalize();
        self.with_rotation(DQuat::from_rotation_axes(right, back.cross(right), back).normalize())
    }

    /// Where -Z points: the direction in which a camera looks or a light shines.
    pub fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    /// As a matrix, from this frame to its parent's.
    #[inline]
    pub fn to_affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The rigid pose of a frame: its origin, its -Z and its +Y, without scale, shear or mirroring.
    pub(crate) fn pose_of(frame: &DAffine3) -> Self {
        let rotation = Self::IDENTITY.looking_at(-frame.matrix3.z_axis, frame.matrix3.y_axis).rotation;
        Self::from_translation(frame.translation).with_rotation(rotation)
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// Normalises a quaternion from a file. Files round their quaternions, and some write zeros to mean no rotation.
pub(crate) fn unit_rotation(xyzw: glam::DVec4) -> DQuat {
    xyzw.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}
