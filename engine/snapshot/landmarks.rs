use glam::DVec3;

/// Fixed points of the world, one where content first appeared in each far-flung region.
///
/// Shadow texels are laid out from the nearest one. It never moves, so shadows do not shimmer; and it
/// comes with the content, so a scene has the same shadows wherever it is put.
#[derive(Clone, Default)]
pub(crate) struct Landmarks(Vec<DVec3>);

impl Landmarks {
    const REGION_METRES: f64 = 1e5;
    /// Any landmark keeps shadows still, so further regions can share one.
    const MOST: usize = 32;

    pub fn lacks(&self, position: DVec3) -> bool {
        let is_far = |landmark: &DVec3| landmark.distance_squared(position) > Self::REGION_METRES.powi(2);
        self.0.iter().all(is_far) && self.0.len() < Self::MOST && position.is_finite()
    }

    pub fn cover(&mut self, position: DVec3) {
        if self.lacks(position) {
            self.0.push(position);
        }
    }

    pub fn nearest(&self, position: DVec3) -> DVec3 {
        let distance = |landmark: &DVec3| landmark.distance_squared(position);
        self.0.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default()
    }
}
