//! Axis-aligned bounding boxes (AABBs) in f64.

use glam::{DAffine3, DVec3};

/// An axis-aligned box.
///
/// ```
/// # use farview::prelude::*;
/// let bounds = Mesh::cube().bounds().union(Mesh::plane(4.0).bounds());
/// assert_eq!(bounds.size(), DVec3::new(4.0, 1.0, 4.0));
/// assert_eq!(bounds.center(), DVec3::ZERO);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the smallest coordinates.
    pub min: DVec3,
    /// The corner with the largest coordinates.
    pub max: DVec3,
}

impl Bounds {
    /// The box from one corner to the opposite one.
    pub fn between(a: DVec3, b: DVec3) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    pub(crate) fn widened(self, margin: f64) -> Self {
        if self.is_empty() { self } else { Self { min: self.min - margin, max: self.max + margin } }
    }

    /// The box around nothing.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    #[inline]
    pub(crate) fn around(center: DVec3, half_size: DVec3) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    /// Whether the box holds no point.
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// The middle of the box.
    #[inline]
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// The lengths of its sides.
    #[inline]
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    /// The smallest box that holds both.
    #[must_use]
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// A coordinate that is NaN is passed over. `DVec3::min` would let it replace the box's.
    #[inline]
    pub(crate) fn including(self, point: DVec3) -> Self {
        let min = DVec3::select(point.cmplt(self.min), point, self.min);
        let max = DVec3::select(point.cmpgt(self.max), point, self.max);
        Self { min, max }
    }

    pub(crate) fn transformed(&self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        Self::around(transform.transform_point3(self.center()), transform.matrix3.abs() * (self.size() * 0.5))
    }
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

#[cfg(test)]
#[test]
fn a_point_that_is_nan_does_not_lose_the_earlier_ones() {
    let bounds =
        [DVec3::NEG_ONE, DVec3::NAN, DVec3::ONE, DVec3::NAN].into_iter().fold(Bounds::EMPTY, Bounds::including);
    assert_eq!(bounds, Bounds::between(DVec3::NEG_ONE, DVec3::ONE));
}
