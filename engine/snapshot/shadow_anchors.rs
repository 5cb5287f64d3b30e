//! Anchors for the texel grids of the suns' shadow maps, which keep cascaded shadows stable (texel snapping).

use crate::assets::Bounds;
use glam::DVec3;

/// Fixed points in the world. One is placed where content first appears in each distant region.
///
/// The shadow texel grid starts from the nearest point. That point never moves, so shadows do not shimmer. It also lies
/// in the content, so a scene has the same shadows wherever it is put.
#[derive(Clone, Default)]
pub(crate) struct ShadowAnchors(Vec<DVec3>);

impl ShadowAnchors {
    const REGION_METRES: f64 = 1e5;
    /// Any fixed point keeps shadows stable, so regions beyond this count use the nearest existing one.
    const MAX_COUNT: usize = 32;

    /// Whether `position` is in a region that should get a point and has none yet.
    pub fn lacks(&self, position: DVec3) -> bool {
        let is_far = |anchor: &DVec3| anchor.distance_squared(position) > Self::REGION_METRES.powi(2);
        self.0.iter().all(is_far) && self.0.len() < Self::MAX_COUNT && position.is_finite()
    }

    /// Whether the whole box is in one point's region.
    pub fn covers(&self, bounds: Bounds) -> bool {
        let to_far_corner = |&anchor: &DVec3| (anchor - bounds.min).max(bounds.max - anchor);
        self.0.iter().map(to_far_corner).any(|offset| offset.length_squared() <= Self::REGION_METRES.powi(2))
    }

    /// Adds a point at `position` if its region needs one.
    pub fn cover(&mut self, position: DVec3) {
        if self.lacks(position) {
            self.0.push(position);
        }
    }

    pub fn nearest(&self, position: DVec3) -> DVec3 {
        let distance = |anchor: &DVec3| anchor.distance_squared(position);
        self.0.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default()
    }
}

#[cfg(test)]
#[test]
fn a_box_is_covered_only_if_none_of_its_points_lacks_an_anchor() {
    let mut anchors = ShadowAnchors::default();
    let far = DVec3::splat(1e9);
    let from_far = |corner: DVec3| Bounds::between(far, far + corner);
    assert!(!anchors.covers(from_far(DVec3::ONE)));
    anchors.cover(DVec3::ZERO);
    anchors.cover(far);
    assert!(anchors.covers(from_far(DVec3::new(5e4, -5e4, 5e4))));
    assert!(!anchors.covers(from_far(DVec3::new(6e4, -6e4, 6e4))));
    assert!(!anchors.covers(from_far(-far)), "its ends have anchors, and its middle has none");
}
