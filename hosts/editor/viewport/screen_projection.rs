//! Projects between a viewport's pixels and the world, all in f64.

use farview::{
    Color, Overlay, ViewProjection,
    glam::{DVec2, DVec3},
};
use std::f64::consts::TAU;

/// Two points of a ray this far apart give its direction exactly, even a billion metres out.
const RAY_LENGTH: f64 = 1e7;

pub struct ScreenProjection {
    projection: ViewProjection,
    /// The pixels in one point of the UI.
    pub scale: f64,
}

impl ScreenProjection {
    pub fn new(projection: ViewProjection, scale: f32) -> Self {
        Self { projection, scale: scale.into() }
    }

    /// The pixel of a point in the world, or `None` if it is behind the camera.
    pub fn pixel(&self, point: DVec3) -> Option<DVec2> {
        self.projection.project(point).map(DVec3::truncate).filter(|pixel| pixel.is_finite())
    }

    pub fn shows(&self, pixel: DVec2) -> bool {
        pixel.min_element() >= 0.0 && pixel.cmplt(self.projection.size().as_dvec2()).all()
    }

    /// The ray through a pixel: its start, measured from `origin`, and its direction.
    pub fn ray(&self, pixel: DVec2, origin: DVec3) -> (DVec3, DVec3) {
        let [start, end] = [0.0, RAY_LENGTH].map(|depth| self.projection.unproject(pixel, depth));
        (start - origin, (end - start).normalize())
    }

    pub fn is_parallel(&self) -> bool {
        self.projection.projection_matrix().w_axis.w != 0.0
    }

    /// The metres that one point of the UI covers there; `None` at or behind the camera.
    pub fn metres_per_point(&self, at: DVec3) -> Option<f64> {
        let depth = if self.is_parallel() { 1.0 } else { self.projection.project(at)?.z };
        let focal = self.projection.projection_matrix().y_axis.y.abs() * f64::from(self.projection.size().y) / 2.0;
        Some(depth / focal * self.scale).filter(|_| depth > 1e-5)
    }

    /// The screen's right and up directions, in the world.
    pub fn screen_axes(&self) -> [DVec3; 2] {
        [DVec3::X, DVec3::Y].map(|axis| self.projection.pose().rotation * axis)
    }

    /// Draws a polyline. `width` is in points of the UI.
    pub fn stroke(&self, overlay: &mut Overlay, points: &[DVec3], color: Color, width: f32) {
        points.windows(2).for_each(|ends| overlay.line(ends[0], ends[1], color, width * self.scale as f32));
    }
}

/// The corners of a regular polygon, with the first repeated at the end. `u` and `v` are two radii at right angles.
pub fn circle(middle: DVec3, u: DVec3, v: DVec3, sides: u32) -> Vec<DVec3> {
    let corner = |index| DVec2::from_angle(TAU * f64::from(index) / f64::from(sides));
    (0..=sides).map(corner).map(|corner| middle + (u * corner.x + v * corner.y)).collect()
}

pub fn fan(overlay: &mut Overlay, apex: DVec3, rim: &[DVec3], color: Color) {
    rim.windows(2).for_each(|edge| overlay.triangle([apex, edge[0], edge[1]], color));
}
