//! What a scene's formula says that one ray sees.

use farview::{Entity, glam::DVec3};

#[derive(Clone, Copy)]
pub struct Answer {
    /// `None` is the background.
    pub object: Option<Entity>,
    /// In metres along the view's axis. It is `None` on a ball, whose mesh only approximates the formula.
    pub depth: Option<f64>,
    /// The shading normal. It is `None` on a ball too.
    pub normal: Option<DVec3>,
    /// In nits.
    pub radiance: DVec3,
    /// Tells apart the regions of an object that meet in a sharp edge, such as two faces, or light and shadow.
    pub region: u64,
}

impl Answer {
    pub const BACKGROUND: Self =
        Self { object: None, depth: Some(f64::INFINITY), normal: Some(DVec3::ZERO), radiance: DVec3::ZERO, region: 0 };

    /// Splits the answer's region by one more fact, such as whether a light is hidden.
    pub fn divide_region(&mut self, fact: u64) {
        // This is a step of the FNV-1a hash.
        self.region = (self.region ^ fact).wrapping_add(1).wrapping_mul(0x100_0000_01b3);
    }

    pub fn is_in_region_of(&self, other: &Self) -> bool {
        self.object == other.object && self.region == other.region
    }
}
